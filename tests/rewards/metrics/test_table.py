"""`compare_table` on bad rules and on files that are made to hurt."""

import pytest
from openpyxl.formatting.rule import FormulaRule

from gui_gym import BackendError, SetupError, TaskError
from gui_gym.rewards import compare_table
from gui_gym.rewards.office import files, formulas, package
from tests.rewards.metrics import sheets
from tests.rewards.metrics.sheets import DATA, FILL, cell, match, pair, put
from tests.rewards.office import samples
from tests.rewards.office.samples import SHEET
from tests.rewards.office.samples import workbook as saved


def rewritten(change, part=SHEET, content=None):
    return samples.rewritten(content or BASE, part, change)


def highlighted(formula):
    return saved(sheets.conditional("C2:C1048576", FormulaRule([formula], fill=sheets.RED)))


BASE = saved()


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"type": "sheet_dat"}, "did you mean 'sheet_data'"),
        ({"type": "sheet_data", "sheet_idx0": 0}, "needs 'sheet_idx1'"),
        ("sheet_name", "must be a mapping"),
        (pair("sheet_data", "Sheet1"), "RN<name>"),
        (pair("sheet_data", 0, "ENSheet9"), "no sheet 'Sheet9'"),
        (pair("sheet_data", precision="2"), "must be of type int"),
        (pair("style", props=["font_colour"]), "did you mean 'font_color'"),
        (pair("chart", chart_props="type"), "must be of type list"),
        (pair("pivot_table", pivot_props=["rows"]), "unknown pivot property"),
        (pair("sheet_fuzzy", rules=[{"type": "includes", "range": ["1A"]}]), "cannot be used"),
        (cell("A1"), "always hold"),
        (cell("A1", value=match("equals", 1)), "unknown match method"),
        *(
            (cell("A1", value=match(*rule)), "cannot be used")
            for rule in [
                ("re", "("),
                ("re.Q", "a"),
                ("approx", 1),
                ("range.ex", [1, 2]),
                ("lt", None),
            ]
        ),
    ],
)
def test_a_bad_rule_raises_whatever_the_result(rule, message):
    for result in (BASE, None):
        with pytest.raises(TaskError, match=message):
            compare_table(result, BASE, rules=[cell("A1", value=match("eq", 0)), rule])


def test_no_rules_or_no_golden_is_an_error():
    with pytest.raises(TaskError, match="at least one rule"):
        compare_table(BASE, BASE, rules=[])
    with pytest.raises(TaskError, match="none was given"):
        compare_table(BASE, rules=[DATA])
    assert compare_table(BASE, rules=[cell("A1", value=match("eq", "Region"))]) == 1


def test_a_corrupt_sheet_is_blamed_on_its_own_file():
    corrupt = rewritten(lambda sheet: sheet.replace(b"<v>10</v>", b"<v>ten</v>"))
    assert compare_table(corrupt, BASE, rules=[DATA]) == 0
    with pytest.raises(TaskError, match="expected file"):
        compare_table(BASE, corrupt, rules=[DATA])


def test_a_formula_saved_without_its_value_is_never_taken_for_a_blank():
    assert compare_table(BASE, saved(), rules=[DATA]) == 1
    assert compare_table(saved(put(F2=None)), BASE, rules=[DATA]) == 0
    with pytest.raises(TaskError, match="Data!F2 was saved without its value"):
        compare_table(saved(put(F2=20)), BASE, rules=[DATA])


@pytest.mark.parametrize(("one", "other"), [("12", 12), (0.12345, 0.12344999999999999), ("", None)])
def test_equal_values_spelt_differently(one, other):
    assert compare_table(saved(put(C2=one)), saved(put(C2=other)), rules=[DATA]) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("entity", ['"Region"', 'SYSTEM "{secret}"'])
def test_entities_are_refused(entity, encoding, tmp_path):
    (secret := tmp_path / "secret").write_text("Region")
    declaration = f"<!DOCTYPE worksheet [<!ENTITY x {entity.format(secret=secret.as_uri())}>]>"

    def declare(sheet):
        return (declaration + sheet.decode().replace("Region", "Region&x;")).encode(encoding)

    assert compare_table(rewritten(declare), BASE, rules=[DATA]) == 0


@pytest.mark.parametrize(
    ("module", "limit", "padding"),
    [(files, "MOST_BYTES", b" "), (package, "MOST_MARKUP", b"<!---->")],
)
def test_a_result_past_a_limit_scores_0(module, limit, padding, monkeypatch):
    padded = rewritten(lambda sheet: sheet + padding * 100_000)
    assert compare_table(padded, BASE, rules=[DATA]) == 1
    monkeypatch.setattr(module, limit, 90_000)
    assert compare_table(padded, BASE, rules=[DATA]) == 0


def test_a_huge_sparse_sheet_costs_only_its_cells():
    everything = b'<mergeCells><mergeCell ref="G1:XFD1048576"/></mergeCells></worksheet>'
    corner = saved(put(XFD1048576=1))
    result = rewritten(lambda sheet: sheet.replace(b"</worksheet>", everything), content=corner)
    wide = pair("sheet_fuzzy", rules=[{"type": "exact_match", "range": ["A1:XFD1048576"]}])
    for rule in (DATA, wide, pair("style", props=["merge", "font_size"]), pair("sheet_print")):
        assert compare_table(result, BASE, rules=[rule]) == 0
    assert compare_table(result, corner, rules=[DATA, FILL, wide]) == 1


def test_conditions_have_a_budget_and_one_that_is_not_understood_is_not_a_score(monkeypatch):
    with pytest.raises(BackendError, match="TODAY"):
        compare_table(highlighted("C2>TODAY()"), BASE, rules=[FILL])
    never = highlighted("SUM(A2:XFD999)<0")
    assert compare_table(never, BASE, rules=[FILL]) == 1
    monkeypatch.setattr(formulas, "MOST_STEPS", 80)
    assert compare_table(never, BASE, rules=[FILL]) == 0


def test_a_sheet_name_cannot_point_at_another_csv(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "a-").mkdir()
    (tmp_path / "b.xlsx").write_bytes(BASE)
    (tmp_path / "b-Data.csv").write_text("right")
    renamed = rewritten(lambda book: book.replace(b'"Data"', b'"/../b-Data"'), "xl/workbook.xml")
    (tmp_path / "a.xlsx").write_bytes(renamed)
    with pytest.raises(SetupError, match="needs LibreOffice"):
        compare_table(tmp_path / "a.xlsx", tmp_path / "b.xlsx", rules=[pair("sheet_print")])
