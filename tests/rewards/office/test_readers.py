import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pptx
import pytest
import xlsxwriter
from openpyxl.styles import Font, PatternFill
from openpyxl.styles.colors import Color as StoredColor

from gui_gym.rewards.office.colors import Color, difference
from gui_gym.rewards.office.deck import Deck
from gui_gym.rewards.office.files import Archive, UnreadableError
from gui_gym.rewards.office.pdf import Pdf
from gui_gym.rewards.office.workbook import Workbook
from tests.rewards.office import samples


def test_shared_formulas_are_moved_to_their_cells():
    def share(sheet):
        first = sheet.replace(b"<f>C2*2</f>", b'<f t="shared" si="0" ref="F2:F3">C2*$A$1</f>')
        return first.replace(b"<f>C3*2</f>", b'<f t="shared" si="0"/>')

    shared = samples.rewritten(samples.workbook(), samples.SHEET, share)
    assert Workbook(shared).sheets[0]["F3"].formula == "=C3*$A$1"
    unclosed = samples.rewritten(shared, samples.SHEET, lambda x: x.replace(b"$A$1", b'"'))
    with pytest.raises(UnreadableError, match="Tokenizer"):
        Workbook(unclosed).sheets[0]["F3"].formula  # noqa: B018


def test_rich_and_escaped_text_is_read_whole():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_rich_string("A1", "plain ", book.add_format({"bold": True}), "bold")
        sheet.write("B1", "a\x01_x0041_")
    assert Workbook(content.getvalue()).sheets[0].grid("A1:B1") == [["plain bold", "a\x01_x0041_"]]


def test_theme_and_palette_colours_are_resolved():
    def paint(sheet):
        sheet["A1"].font = Font(color=StoredColor(indexed=10))
        sheet["A1"].fill = PatternFill("solid", StoredColor(theme=0, tint=-0.5))
        sheet["B1"].fill = PatternFill("solid", StoredColor(theme=4))

    sheet = Workbook(samples.workbook(paint)).sheets[0]
    colors = sheet["A1"].style.font_color, sheet["A1"].style.fill, sheet["B1"].style.fill
    assert colors == ("FF0000", "808080", "4F81BD")


def test_a_member_that_understates_its_size_is_not_unpacked():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as made:
        made.writestr("a", bytes(1 << 20))
        made.infolist()[0].file_size = 10
    with pytest.raises(UnreadableError, match="CRC"):
        Archive(content.getvalue()).read("a")


def test_an_error_names_the_file_and_the_cause(tmp_path):
    with pytest.raises(UnreadableError, match=r"b\.xlsx: it does not exist"):
        Workbook(tmp_path / "b.xlsx")


@pytest.mark.parametrize(
    ("one", "other", "distance"), [("FF0000", "0000FF", 52.88), ("000000", "FFFFFF", 100)]
)
def test_colour_difference(one, other, distance):
    assert difference(Color(one), Color(other)) == pytest.approx(distance, abs=0.01)


def test_a_tinted_colour_is_the_one_that_libreoffice_shows():
    deck, file = pptx.Presentation(), io.BytesIO()
    deck.slides.add_slide(deck.slide_layouts[0]).placeholders[1].text = "Subtitle"
    deck.save(file)
    assert Deck(file.getvalue()).slides[0].shapes[1].paragraphs[0].runs[0].font.color == "8B8B8B"


def test_a_pdf_is_read_whole_with_its_forms_and_hyphens_by_threads_at_once():
    pages = samples.lines(b"A well-", b"kept book"), b"", b"/X0 Do"
    content = samples.pdf(*pages, forms=[samples.lines(b"In a form")])
    with ThreadPoolExecutor(4) as pool:
        texts = set(pool.map(lambda _: Pdf(content).text, range(20)))
    assert texts == {"A well- kept book In a form"}
    assert Pdf(content).page_sizes == [(612, 792)] * 3
