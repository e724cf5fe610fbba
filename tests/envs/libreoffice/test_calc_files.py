"""Calc's evaluators on files that are made here from the instruction alone, without LibreOffice."""

import csv
import io
import re
from datetime import datetime

import openpyxl
import pytest
from openpyxl.chart import AreaChart, BarChart, LineChart, PieChart, Reference, Series
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.datavalidation import DataValidation

from gui_gym.envs.libreoffice.calc import suite
from gui_gym.envs.libreoffice.calc.domains import DOMAINS
from gui_gym.envs.libreoffice.calc.workbooks import HIGHLIGHTS
from gui_gym.envs.libreoffice.shared import stable_bytes
from gui_gym.envs.task import Draw
from tests.envs.revisions import state_with

TEMPLATES = {template.name: template for template in suite().templates}
RED = PatternFill("solid", fgColor="FF0000", bgColor="FF0000")


class Copy:
    """A task's workbook, to be edited and handed in."""

    def __init__(self, name, seed):
        self.task = TEMPLATES[name].draw(seed)
        self.text, self.path = self.task.instruction, self.task.start.opens
        self.quoted = re.findall(r'"(.*?)"', self.text)
        self.book = openpyxl.load_workbook(io.BytesIO(self.task.start.files[self.path]))
        self.sheet = self.book.active
        lines = [[cell for cell in row if cell.value is not None] for row in self.sheet.rows]
        self.header, *self.rows = [line for line in lines if len(line) > 1]
        self.titles = [cell.value for cell in self.header]

    def column(self, title=None):
        title = title or next(each for each in self.quoted if each in self.titles)
        return [row[self.titles.index(title)] for row in self.rows]

    def passes(self, path=None, content=None):
        files = {path or self.path: stable_bytes(self.book.save) if content is None else content}
        return self.task.evaluator(state_with(files))


def span(cells):
    return f"{cells[0].coordinate}:{cells[-1].coordinate}"


def correct(copy, wrong=""):
    key, value = (
        re.search(r"[A-Z]+-\d+", copy.text)[0],
        re.findall(r'(?:to|be) ("[^"]+"|[\d.]*\d)', copy.text)[-1],
    )
    index = [row[0].value for row in copy.rows].index(key) - (wrong == "the row above")
    value = value.strip('"') if value[0] == '"' else float(value)
    copy.column()[index].value = f"{value} " if wrong == "text with a space" else value


def emphasize(copy, wrong=""):
    look = {
        "b": "bold" in copy.text,
        "i": "italic" in copy.text,
        "u": "single" if "underlined" in copy.text else None,
    }
    for cell in copy.header[wrong == "a heading short" :]:
        cell.font = Font("Calibri", 11, strike=wrong == "struck too", **look)


def sort(copy, wrong=""):
    falls = bool(re.search("from (Z|largest|latest)", copy.text)) != (wrong == "the other way")
    at = copy.titles.index(copy.quoted[0])
    values = sorted(
        ([cell.value for cell in row] for row in copy.rows[::-1]),
        key=lambda row: row[at],
        reverse=falls,
    )
    if wrong == "a row doubled":
        values[1] = values[0]
    for row, line in zip(copy.rows, values, strict=True):
        for cell, value in list(zip(row, line, strict=True))[wrong == "the keys left behind" :]:
            cell.value = value


def freeze(copy, wrong=""):
    column = copy.header[0].column * ("and column" in copy.text) + 1 + (wrong == "a column more")
    copy.sheet.freeze_panes = copy.sheet.cell(
        copy.header[0].row + 1 + (wrong == "a row more"), column
    )


def format_numbers(copy, wrong=""):
    codes = {
        "dollars": ("[$$-409]#,##0.00;[RED]\\-[$$-409]#,##0.00", "[$€-407]#,##0.00"),
        "percentages": ("0.0%", "0.00%"),
        "month/day": ("mm\\/dd\\/yyyy;@", "dd/mm/yyyy"),
    }
    for title, look in re.findall(r'"(.*?)".*?(dollars|percentages|month/day)', copy.text):
        for cell in copy.column(title)[wrong == "a row short" :]:
            cell.number_format = codes[look][wrong == "another format"]


def highlight(copy, wrong=""):
    side, equal, limit = re.search(r"(greater|less) than( or equal to)? (\d+)", copy.text).groups()
    sign = {"greater": ">", "less": "<"}[side] + "=" * (bool(equal) != (wrong == "on the limit"))
    color = next(HIGHLIGHTS[each] for each in copy.quoted if each in HIGHLIGHTS)
    fill = RED if wrong == "another color" else PatternFill("solid", fgColor=color, bgColor=color)
    cells = copy.column()[wrong == "a row short" :]
    if not wrong.startswith("by hand"):
        rule = FormulaRule([f"{cells[0].coordinate}{sign}{limit}"], fill=fill)
        return copy.sheet.conditional_formatting.add(span(cells), rule)
    chosen = [cell for cell in cells if (cell.value > int(limit)) == (side == "greater")]
    for cell in chosen:
        copy.sheet.conditional_formatting.add(cell.coordinate, FormulaRule(["1"], fill=fill))
    return None


def restrict(copy, wrong=""):
    rule = DataValidation(
        showErrorMessage=wrong != "silent", errorStyle="warning" if wrong == "a warning" else None
    )
    if bounds := re.search(r"from (\d+) to (\d+)", copy.text):
        rule.type, rule.formula1, rule.formula2 = (
            "whole",
            bounds[1],
            bounds[2] + "0" * (wrong == "too much allowed"),
        )
    else:
        entries = re.search(r"list: (.*?)\.", copy.text)[1].split(", ")[::-1]
        rule.type, rule.formula1 = (
            "list",
            '"{}"'.format(",".join(entries + ["x"] * (wrong == "too much allowed"))),
        )
    rule.add(span(copy.column()[wrong == "a row short" :]))
    copy.sheet.add_data_validation(rule)


def chart(copy, wrong=""):
    kind = re.search(r"(\w+) chart", copy.text)[1]
    drawn = {"line": LineChart, "pie": PieChart, "area": AreaChart}.get(kind, BarChart)()
    if wrong == "another type":
        drawn = PieChart() if kind == "line" else LineChart()
    elif kind == "bar":
        drawn.type = "bar"
    top, left = copy.rows[0][0].row, copy.header[0].column
    bottom, figures = (
        copy.rows[-1][0].row - (wrong == "a row short"),
        left + 1 + (wrong == "the other column"),
    )
    drawn.series.append(Series(Reference(copy.sheet, figures, top, figures, bottom)))
    drawn.set_categories(Reference(copy.sheet, left, top, left, bottom))
    drawn.title = (
        None
        if wrong == "untitled"
        else next(each for each in copy.quoted if each not in copy.titles)
    )
    copy.sheet.add_chart(drawn)


def keep_rows(copy, wrong=""):
    cells = copy.column()
    for cell in cells:
        copy.sheet.row_dimensions[cell.row].hidden = cell.value not in copy.quoted
    copy.sheet.auto_filter.ref = span([copy.header[0], copy.rows[-1][-1]])
    if wrong != "hidden by hand":
        copy.sheet.auto_filter.add_filter_column(copy.titles.index(copy.quoted[0]), copy.quoted[1:])


def organize(copy, wrong=""):
    _, new, stale, empty = copy.quoted
    kept, dropped = (copy.book[stale], copy.sheet)[:: 1 if wrong == "the stale one kept" else -1]
    copy.book.remove(dropped)
    kept.title = new
    copy.book.create_sheet(empty, 0 if wrong == "added first" else None)["A1"] = (
        "x" if wrong == "not empty" else None
    )


EDITS = {
    "correct-entry": (correct, "the row above", "text with a space"),
    "emphasize-header": (emphasize, "a heading short", "struck too"),
    "sort-rows": (sort, "the other way", "a row doubled", "the keys left behind"),
    "freeze-panes": (freeze, "a row more", "a column more"),
    "format-numbers": (format_numbers, "a row short", "another format"),
    "highlight-values": (highlight, "on the limit", "another color", "a row short", "by hand"),
    "restrict-entries": (restrict, "silent", "a warning", "too much allowed", "a row short"),
    "draw-chart": (chart, "another type", "a row short", "the other column", "untitled"),
    "filter-rows": (keep_rows, "hidden by hand"),
    "organize-sheets": (organize, "the stale one kept", "added first", "not empty"),
}


def on_a_key(**settings):
    return lambda copy: [setattr(copy.rows[2][0], *each) for each in settings.items()]


DAMAGE = {
    "a changed value": on_a_key(value="x"),
    "a lost value": on_a_key(value=None),
    "bold": on_a_key(font=Font("Calibri", 11, b=True)),
    "a font": on_a_key(font=Font("Arial", 11)),
    "a size": on_a_key(font=Font("Calibri", 12)),
    "a text color": on_a_key(font=Font("Calibri", 11, color="FF0000")),
    "a fill": on_a_key(fill=RED),
    "alignment": on_a_key(alignment=Alignment("center")),
    "a border": on_a_key(border=Border(top=Side("thin"))),
    "a stray value": lambda copy: copy.sheet.cell(5000, 300, 1),
    "a merge": lambda copy: copy.sheet.merge_cells("Y1:Z2"),
    "a hidden column": lambda copy: setattr(copy.sheet.column_dimensions["B"], "hidden", True),
    "another sheet": lambda copy: copy.book.create_sheet("Extra"),
    "a renamed sheet": lambda copy: setattr(copy.sheet, "title", "Other"),
    "a condition": lambda copy: copy.sheet.conditional_formatting.add(
        copy.rows[2][0].coordinate, CellIsRule("equal", ["1"], fill=RED)
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_right_files_pass_and_almost_right_ones_fail(count, name):
    edit, *slips = EDITS[name]
    for seed in range(count(2, 30)):
        verdicts = {}
        for wrong in ("", *slips):
            edit(copy := Copy(name, seed), wrong)
            verdicts[wrong] = copy.passes()
        assert verdicts == {"": True, **dict.fromkeys(slips, False)}, copy.text


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_beside_right_work_fails(count, damage):
    for name in list(EDITS)[: count(1, len(EDITS))]:
        EDITS[name][0](copy := Copy(name, 0))
        DAMAGE[damage](copy)
        assert not copy.passes(), name


@pytest.mark.parametrize(
    "name", [name for name in TEMPLATES if not name.endswith(("record", "records"))]
)
def test_untouched_missing_and_corrupt_files_fail(name):
    copy = Copy(name, 0)
    exported = re.search(r"\w+\.(csv|pdf)", copy.text)
    path = f"Documents/{exported[0]}" if exported else copy.path
    assert not copy.passes(path)
    assert not copy.passes("Documents/other.xlsx")
    assert not copy.passes(path, copy.task.start.files[copy.path][:900])


@pytest.mark.parametrize("seed", range(3))
def test_a_csv_must_hold_the_sheet_with_the_separator_asked_for(seed):
    copy = Copy("export-csv", seed)
    path = "Documents/" + re.search(r"\w+\.csv", copy.text)[0]
    right, other = ";,"[:: 1 if "semicolons" in copy.text else -1]

    def passes(rows, **dialect):
        text = io.StringIO()
        lines = ([v.date() if isinstance(v, datetime) else v for v in row] for row in rows)
        csv.writer(text, **{"delimiter": right, **dialect}).writerows(lines)
        return copy.passes(path, text.getvalue().encode("utf-8-sig"))

    rows = list(copy.book[copy.quoted[0]].values)
    assert passes(rows)
    assert passes(rows, quoting=csv.QUOTE_ALL, lineterminator="\n")
    assert not passes(rows, delimiter=other)
    assert not passes(rows[1:])
    assert not passes(rows[:-1])
    assert not passes(copy.sheet.values)


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_seed_gives_the_same_start_and_other_seeds_another(count, name):
    template = TEMPLATES[name]
    tasks = [template.draw(seed, template.split) for seed in range(count(2, 100))]
    assert template.draw(0, template.split).start == tasks[0].start
    assert len({task.start.files[task.start.opens] for task in tasks}) == len(tasks)
    assert all(task.milestones and task.guards and task.near_misses for task in tasks)


def test_the_splits_share_no_template_and_no_domain():
    assert len(TEMPLATES) == 24
    assert {template.split for template in TEMPLATES.values()} == {"train", "test"}
    train, test = (set(Draw(0, split).vocabulary(list(DOMAINS))) for split in ("train", "test"))
    assert min(len(train), len(test)) >= 2
    assert not train & test
