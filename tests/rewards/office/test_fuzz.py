"""Whatever a result holds, it gets a score or one of our own errors."""

import contextlib
import functools
import io
import re
import zipfile
from datetime import date

import pytest
from hypothesis import strategies as st

from gui_gym import BackendError
from gui_gym.envs.libreoffice.calc.exports import export_csv
from gui_gym.rewards import answer_matches
from gui_gym.rewards.getters.files import _describe
from gui_gym.rewards.metrics import METRICS
from gui_gym.rewards.office.files import UnreadableError
from gui_gym.rewards.office.formulas import Calculator
from gui_gym.rewards.office.functions import FUNCTIONS, OPERATORS
from gui_gym.rewards.office.workbook import Workbook
from tests.damage import damaged, fuzz, reshaped
from tests.envs.revisions import state_with
from tests.rewards.fuzzing import for_all
from tests.rewards.metrics import decks, documents, sheets
from tests.rewards.metrics.corpus import File
from tests.rewards.office import samples
from tests.rewards.office.test_formulas import FORMULAS

JUNK = [b"", b"-1", b"x", b"0", b"99999999999", b"nan", b"inf"]
SHEET_RULES = [
    *(sheets.DATA, sheets.FILL, sheets.CHART, sheets.ZOOM, sheets.COLUMN_HIDDEN),
    *(sheets.pair("filter"), sheets.listing(sheets.COVERED)),
]
OPERANDS = ["A2", "$C$2:$C$5", "A:B", "D2", "Z9", "0", "-1", "1E+308", '"x"', '""', "TRUE", "#N/A"]


def _call(name, arguments):
    return f"{name}({','.join(arguments)})"


NAMES = st.sampled_from([*FUNCTIONS, "IF", "ISERROR", "ROW", "COLUMN", ""])
WELL_FORMED = st.recursive(
    st.sampled_from(OPERANDS),
    lambda inner: (
        st.builds(_call, NAMES, st.lists(inner, max_size=3))
        | st.tuples(inner, st.sampled_from(list(OPERATORS)), inner).map("".join)
    ),
    max_leaves=5,
)


@functools.cache
def plain_sheet():
    return Workbook(samples.workbook()).sheets[0]


@for_all(WELL_FORMED | damaged(FORMULAS, OPERANDS), sample=150, full=3000)
def test_a_formula(formula):
    with contextlib.suppress(UnreadableError, BackendError):
        assert Calculator(plain_sheet()).condition(formula, (2, 1))((3, 1)) in (True, False)


def _edits(family, *names):
    return [edit for name in names for edit in family.EDITS[name]]


def _calls(family, suffix):
    """One call of each metric that reads this kind of file."""
    cases = {case.metric: case for case in family.CASES if str(case.result).endswith(suffix)}
    return [(case.metric, case.expected, case.options) for case in cases.values()]


def rich_workbook():
    content = samples.workbook(*_edits(sheets, "bars", "max_top", "listed", "north", "heading"))
    return content, [("compare_table", File(), {"rules": [rule]}) for rule in SHEET_RULES]


def rich_document():
    edits = _edits(documents, "yellow", "double", "colored", "numbered", "styled", "pictured")
    edits.append(lambda made: made.paragraphs[2].paragraph_format.tab_stops.add_tab_stop(10**6))
    return samples.document(*edits), _calls(documents, ".docx")


def rich_deck():
    content = samples.deck(*_edits(decks, "blue", "colored", "noted"))
    return content, _calls(decks, ".pptx")


@pytest.mark.parametrize("build", [rich_workbook, rich_document, rich_deck])
def test_an_office_file_with_a_damaged_value(count, build):
    golden, calls = build()
    with zipfile.ZipFile(io.BytesIO(golden)) as archive:
        values = {
            name: [each.span() for each in re.finditer(rb'(?<==")[^"]*|(?<=>)[^<]+', content)]
            for name in archive.namelist()
            if re.search(r"(rels|xml)$", name)
            and not re.search(r"Props|custom|ettings|Types", name)
            for content in [archive.read(name)]
        }

    @fuzz(count(10, 300), st.sampled_from(list(values)), st.sampled_from(JUNK), st.data())
    def check(part, junk, data):
        start, end = data.draw(st.sampled_from(values[part]))
        result = samples.rewritten(golden, part, lambda xml: xml[:start] + junk + xml[end:])
        for metric, expected, options in calls:
            given = golden if isinstance(expected, File) else expected
            with contextlib.suppress(BackendError):  # A condition that cannot be evaluated.
                assert 0 <= METRICS[metric](result, given, **options) <= 1


WHOLE_FILES = {
    "compare_zip_files": lambda: [samples.zipped({"a": b"one" * 9, "b": b"two"})],
    "compare_images": lambda: [samples.picture(x) for x in ("PNG", "JPEG", "GIF", "TIFF", "WEBP")],
    "compare_pdfs": lambda: [samples.pdf(samples.lines(b"One") + b" /X0 Do", forms=[b"q Q"])],
    "compare_csv": lambda: [b'a,b\r\n1,"2"\r\n'],
}


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("metric", WHOLE_FILES)
def test_a_file_with_damaged_bytes(count, metric):
    goldens = WHOLE_FILES[metric]()

    @fuzz(count(40, 1000), damaged(goldens))
    def check(result):
        assert 0 <= METRICS[metric](result, goldens[0]) <= 1


@for_all(damaged([b'{"a": [1, "//"], /* c */ "b": {"c": 2,},} // d']), sample=40, full=1000)
def test_settings_with_comments(content):
    assert METRICS["check_json_settings"](content, {"expected": {"b": {"c": 2}}}) in (0, 1)
    assert METRICS["check_json_keybindings"](content, {"expected": 1}) in (0, 1)


BAR = {"bookmark_bar": {"children": [{"type": "url", "url": "a"}]}, "default_font_size": 20}


@for_all(reshaped([BAR]), sample=40, full=500)
def test_a_browsers_profile_of_another_shape(profile):
    bookmarks = {"type": "bookmark_bar_websites_urls", "urls": ["a"]}
    assert METRICS["is_expected_bookmarks"](profile, bookmarks) in (0, 1)
    assert METRICS["check_font_size"](profile, {"type": "range", "min": 1, "max": 30}) in (0, 1)


@for_all(st.binary(min_size=80, max_size=120), sample=40, full=500)
def test_a_windows_shortcut(content):
    shortcuts = {name: _describe(name, content) for name in ("a.lnk", "b.url")}
    shortcuts["c.desktop"] = '{"data": 1}'
    rule = {"type": "description", "description": "Unlikely words"}
    assert METRICS["is_shortcut_on_desktop"](shortcuts, rule) == 0


def test_an_exported_csv(count):
    task = export_csv.draw(0)
    path = "Documents/" + re.search(r"\w+\.csv", task.instruction)[0]

    @fuzz(count(40, 1000), damaged([b'a,"b ""c"""\r\n1;2\n', b'"' + b"x" * 200_000]))
    def check(content):
        assert not task.evaluator(state_with({path: content}))


@for_all(damaged(["-$1,200.50", "12.5 %", "March 4th, 2024", "21/08/2024"]), sample=100, full=2000)
def test_an_answer(answer):
    for expected in (987654321, date(1987, 6, 5), "a very unlikely text"):
        assert not answer_matches(answer, expected)
