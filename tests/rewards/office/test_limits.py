"""Files that are made to take all the time or memory. Each is refused, and so scores 0."""

import struct
import zipfile
import zlib

import pytest
from openpyxl.formatting.rule import FormulaRule

from gui_gym.rewards.metrics import METRICS, likeness
from gui_gym.rewards.office import files, formulas, package, pdf
from gui_gym.rewards.office.document import Document
from gui_gym.rewards.office.files import Archive, UnreadableError
from gui_gym.rewards.office.picture import read_picture
from gui_gym.rewards.office.workbook import Workbook
from tests.rewards.metrics import documents, sheets
from tests.rewards.office import samples
from tests.rewards.office.samples import BODY, SHEET, rewritten

BOOK = samples.workbook()


def refused(cause):
    return pytest.raises(UnreadableError, match=cause)


def test_a_zip_bomb_is_not_unpacked(monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 1 << 20)
    archive = Archive(samples.zipped({"a": bytes(600_000), "b": bytes(600_000)}))
    archive.read("a")
    with refused("unpacks to over 1 MB"):
        archive.read("b")


def test_too_many_members_are_not_listed(monkeypatch):
    crowded = samples.zipped(dict.fromkeys(map(str, range(files.MOST_MEMBERS + 1)), b""))
    monkeypatch.setattr(zipfile, "ZipFile", lambda _: pytest.fail("the members were listed"))
    with refused("over 10,000 members"):
        Archive(crowded)


def test_deep_xml():
    def nested(depth):
        return b"<a>" * depth + b"</a>" * depth

    assert len(list(package.parse_xml(nested(250), None).iter())) == 250
    with refused("depth"):
        package.parse_xml(nested(100_000), None)


def test_attributes_count_like_tags(monkeypatch):
    monkeypatch.setattr(package, "MOST_MARKUP", 1000)
    with refused("tags and attributes"):
        package.parse_xml(b"<a %s/>" % b" ".join(b'a%d=""' % n for n in range(1000)), None)


def test_one_long_text_in_many_cells():
    book = Workbook(
        rewritten(
            BOOK, SHEET, lambda x: x.replace(b"</row>", b'<c t="s"><v>0</v></c>' * 99 + b"</row>")
        )
    )
    book.strings = ["x" * 1_000_000, *book.strings[1:]]
    with refused("over 256 MB of text"):
        book.sheets[0].cells  # noqa: B018


def test_one_sheet_listed_many_times():
    again = b'<sheet name="Again"/>' * 100 + b"</sheets>"
    with refused("more sheets than it holds"):
        Workbook(rewritten(BOOK, "xl/workbook.xml", lambda x: x.replace(b"</sheets>", again)))


@pytest.mark.parametrize(
    ("formula", "cause"),
    [("1+" * formulas.MOST_STEPS + "1", "steps"), ("(" * 2000 + "1" + ")" * 2000, "Recursion")],
    ids=["long", "deep"],
)
def test_a_huge_condition(formula, cause):
    with refused(cause):
        formulas.Calculator(Workbook(BOOK).sheets[0]).condition(formula, (1, 1))


def test_conditions_of_constants_spend_the_budget_too(monkeypatch):
    rule = FormulaRule(["IF(1," * 20 + "0" + ")" * 20], fill=sheets.RED)
    sheet = Workbook(samples.workbook(sheets.conditional("A1:F5", rule))).sheets[0]
    monkeypatch.setattr(formulas, "MOST_STEPS", 500)
    with refused("steps"):
        sheet.highlights  # noqa: B018


def test_a_merged_cell_that_covers_a_huge_table():
    span = b'<w:gridSpan w:val="64"/>'
    below = b"<w:tr><w:tc><w:tcPr>%s<w:vMerge/></w:tcPr></w:tc></w:tr>" % span
    table = samples.document(documents.table(words=["x" * 100_000]))
    merged = rewritten(table, BODY, lambda x: x.replace(b"</w:tbl>", below * 9 + b"</w:tbl>"))
    with refused("tables hold over"):
        Document(merged).tables  # noqa: B018


def test_a_text_too_long_to_compare(monkeypatch):
    golden = samples.document()
    longer = rewritten(golden, BODY, lambda x: x.replace(b"steam", b"steam" * 100))
    assert METRICS["compare_docx_files"](longer, golden, content_only=True) > 0
    monkeypatch.setattr(likeness, "MOST_CHARACTERS", 500)
    assert METRICS["compare_docx_files"](longer, golden, content_only=True) == 0


@pytest.mark.parametrize("side", [8000, 2**20])
def test_a_huge_picture_is_not_decoded(side):
    content = samples.picture()
    header = content[12:16] + struct.pack(">II", side, side) + content[24:29]
    with refused("pixels"):
        read_picture(
            content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:], "L"
        )


@pytest.mark.parametrize(
    "content",
    [
        samples.pdf(b" " * 100_000, repeats=200),
        samples.pdf(b"/X9 Do", forms=[b" ", *(b"/X%d Do " % n * 9 for n in range(9))]),
    ],
    ids=["one stream many times", "forms within forms"],
)
def test_a_pdf_that_draws_too_much(content):
    with refused("over 16 MB"):
        pdf.Pdf(content).text  # noqa: B018


def test_a_pdf_with_a_form_inside_itself_or_too_many_pages(monkeypatch):
    with refused("Recursion"):
        pdf.Pdf(samples.pdf(b"/X0 Do", forms=[b"/X0 Do"])).text  # noqa: B018
    monkeypatch.setattr(pdf, "MOST_PAGES", 2)
    with refused("over 2 pages"):
        pdf.Pdf(samples.pdf(b"", b"", b""))
