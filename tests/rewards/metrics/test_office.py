"""The office metrics, on files that LibreOffice saved."""

import shutil

import pytest

from gui_gym import SetupError, TaskError
from gui_gym.rewards import compare_table
from gui_gym.rewards.metrics import METRICS
from gui_gym.rewards.office.deck import Deck
from gui_gym.rewards.office.document import Document
from gui_gym.rewards.office.printing import export_csv
from gui_gym.rewards.office.text import spans
from gui_gym.rewards.office.workbook import Workbook
from tests.rewards.metrics import decks, documents, sheets
from tests.rewards.metrics.corpus import File, each_of, needs_libreoffice

pytestmark = needs_libreoffice
CASES = sheets.CASES + documents.CASES + decks.CASES
ONE_OF_EACH = list({case.metric: case for case in CASES if case.score == 1}.values())
PRINT = [sheets.pair("sheet_print")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    for family in (sheets, documents, decks):
        family.build(folder)
    return folder


@each_of(CASES)
def test_score(case, folder):
    case.verify(folder)


@each_of(ONE_OF_EACH)
def test_a_bad_result_scores_0_and_a_bad_golden_raises(case, folder):
    content = (folder / case.result).read_bytes()
    another_kind = File("base.docx" if case.result.endswith("pptx") else "base.pptx")
    assert case._replace(result=content).run(folder) == 1
    for bad in (None, File("absent"), File("drafts"), b"", content[:200], another_kind):
        assert case._replace(result=bad).run(folder) == 0
        for result in (case.result, None) if isinstance(case.expected, File) and bad else ():
            with pytest.raises(TaskError, match="expected file"):
                case._replace(result=result, expected=bad).run(folder)


def test_the_exported_csv_is_what_libreoffice_gives_for_the_file_itself(folder, tmp_path):
    names = ["decimals", "padded", "typed_values", "row_hidden", "extra"]
    sheets.export_first_sheets([folder / f"{name}.xlsx" for name in names], tmp_path)
    exported = export_csv(*(Workbook(folder / f"{name}.xlsx").sheets[0] for name in names))
    assert exported == [(tmp_path / f"{name}-Data.csv").read_text() for name in names]


@pytest.mark.parametrize(
    ("result", "score"), [("padded", 1), pytest.param("unpadded", 0, marks=pytest.mark.full)]
)
def test_sheet_print_needs_no_csv(folder, result, score):
    assert compare_table(folder / f"{result}.xlsx", folder / "base.xlsx", rules=PRINT) == score


def test_sheet_print_takes_the_csv_beside_each_file(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    files = [shutil.copy(folder / f"{name}.xlsx", tmp_path) for name in ("typo", "base")]
    with pytest.raises(SetupError, match="gui-gym setup desktop"):
        compare_table(*files, rules=PRINT)
    (tmp_path / "typo-Data.csv").write_bytes(b"\xef\xbb\xbfA,1 M \r\n\r\n")
    (tmp_path / "base-Data.csv").write_bytes(b"A,1 m\n")
    assert compare_table(*files, rules=PRINT) == 0
    assert compare_table(*files, rules=[PRINT[0] | {"ignore_case": True}]) == 1


def test_split_rules_score_one_by_one(folder):
    metric, options = METRICS["compare_table"], {"rules": [sheets.DATA, sheets.CHART]}
    parts = metric.split(folder / "bars.xlsx", options)
    scores = {x.label: metric(folder / "base.xlsx", x.expected, **x.options) for x in parts}
    assert scores == {"sheet_data": 1, "chart": 0}


def test_what_the_workbook_reader_gives(folder):
    def sheet(name, index=0):
        return Workbook((folder / f"{name}.xlsx").read_bytes()).sheets[index]

    assert sheet("base").grid("A2:F2") == [["North", "Pen", 10, 45352, "0000123", 20]]
    assert (sheet("base")["F3"].formula, sheet("base")["C3"].formula) == ("=C3*2", "")
    assert [sheet("weekend").shown(f"D{row}").fill for row in (2, 3)] == [None, "FF0000"]
    assert [str(area) for area in sheet("merged").merged] == ["A7:C7"]
    assert (sheet("frozen_more").freeze, sheet("base").freeze) == ("B2", None)
    (chart,), (pivot,) = sheet("bars").charts, sheet("pivot_count", 1).pivots
    assert (chart.type, chart.title, chart.series[0].values) == (
        "barChart",
        "Sales",
        "Data!$C$2:$C$5",
    )
    assert (pivot.fields[pivot.rows[0]], pivot.data[0].function) == ("Region", "count")


@pytest.mark.parametrize("saved_by", ["drafts", "."])
def test_readers_see_the_same_whoever_saved_the_file(folder, saved_by):
    document = Document(folder / saved_by / "italic_14.docx")
    assert spans(document.paragraphs[1:2], lambda font: (font.italic, font.size)) == [
        ("IceisH2Oand", (False, 11)),
        ("steam", (True, 14)),
        ("istoo.", (False, 11)),
    ]
    assert Document(folder / saved_by / "table.docx").tables[0].texts == [documents.WORDS]
    assert len(Document(folder / saved_by / "pictured.docx").images) == 1
    _, slide, last = Deck(folder / saved_by / "blue.pptx").slides
    title = slide.shapes[0].paragraphs[0]
    assert (slide.title, slide.background) == ("Product Comparison", "0000FF")
    assert (title.layout.alignment, title.runs[0].font.size) == ("center", 44)
    assert (slide.shapes[0].left, last.shapes[0].table.texts) == (457200, [["Name", "Score"]])
