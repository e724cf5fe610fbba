"""The rules of `compare_table` that compare formatting and views."""

from collections.abc import Callable
from typing import Any

from openpyxl.worksheet.datavalidation import DataValidation

from gui_gym.errors import TaskError
from gui_gym.rewards.metrics.matching import Matcher, matcher
from gui_gym.rewards.metrics.metric import Rules, choose
from gui_gym.rewards.metrics.table_data import value_of
from gui_gym.rewards.metrics.upstream import Quirk
from gui_gym.rewards.office.cells import Area, Cell, Position
from gui_gym.rewards.office.colors import Color
from gui_gym.rewards.office.styles import Changes
from gui_gym.rewards.office.workbook import Line, Sheet

View = Callable[[Sheet], Any]
"""What a rule sees of a sheet. Two sheets must look the same; one alone must look true."""

_NO_FILL = "00000000"
_FONT = ("name", "family", "color", "bold", "italic", "underline", "size")
_STYLE_FIELDS = {
    **{name: name for name in ("number_format", "fill_type", "hyperlink", "merge")},
    **{f"font_{name}": f"font_{name}" for name in _FONT},
    **dict.fromkeys(("bgcolor", "fgcolor"), "fill"),
}
_LINE_FIELDS = {
    **{name: name for name in ("hidden", "collapsed", "outline_level")},
    **dict.fromkeys(("height", "ht", "width"), "size"),
    **dict.fromkeys(("customHeight", "customWidth"), "is_sized"),
    "outlineLevel": "outline_level",
}
_VALIDATION_FIELDS = {
    name: name
    for name in (
        *DataValidation.__attrs__,
        *DataValidation.__elements__,
        *("ranges", "cells", "allow_blank", "hide_drop_down", "validation_type"),
    )
}


def _style(name: str, sheet: Sheet, position: Position, changes: Changes) -> Any:
    cell, field = sheet[position], _STYLE_FIELDS[name]
    if field == "merge":
        return any(area.holds(position) and area[:2] != position for area in sheet.merged)
    if not _shows(cell, field):
        return None
    if field == "hyperlink":
        return sheet.hyperlinks.get(position, "")
    if name == "bgcolor" and Quirk.PATTERN_BACKGROUND.applies:
        field = "behind_pattern"
    if changes and field not in changes and Quirk.CONDITION_REPLACES_STYLE.applies:
        return False if field in ("font_bold", "font_italic") else None
    value = changes.get(field, getattr(cell.style, field))
    if isinstance(value, Color):
        return value.stored if Quirk.STORED_STYLES.applies else f"FF{value}"
    return _NO_FILL if field in ("fill", "behind_pattern") else value


def _shows(cell: Cell, field: str) -> bool:
    """A blank cell shows only its fill, and only a number shows a number format."""
    if field != "number_format":
        return field in ("fill", "fill_type") or cell.value is not None or bool(cell.formula)
    is_skipped = Quirk.STORED_STYLES.applies and (cell.formula or cell.style.is_date)
    return isinstance(cell.value, float) and not is_skipped


def _highlights(sheet: Sheet) -> dict[Position, Changes]:
    if not Quirk.UNREAD_CONDITIONS.applies:
        return sheet.highlights
    return sheet.changed_by([each for each in sheet.conditional_formats if each.formulas])


def style(rule: Rules) -> View:
    """The named styles of every cell, after conditional formats."""
    names = rule.typed("props", list)
    for name in names:
        choose("style", name, _STYLE_FIELDS)
    by_cell = [name for name in names if name != "merge"]

    def view(sheet: Sheet) -> object:
        highlights = _highlights(sheet)

        def styles(position: Position) -> list[Any]:
            return [_style(name, sheet, position, highlights.get(position, {})) for name in by_cell]

        blank = styles((0, 0))
        seen = {position: each for position in sheet.cells if (each := styles(position)) != blank}
        used = [max(each) for each in zip((1, 1), *sheet.cells, strict=True)]
        return seen, "merge" in names and sheet.merged, Quirk.STORED_STYLES.applies and used

    return view


def check_cell(rule: Rules) -> View:
    """One cell's value and own styles match."""
    position = Area.parse(rule.typed("coordinate", str))[:2]
    tests = _matchers(rule["props"], "cell property", {"value": "", **_STYLE_FIELDS})
    return lambda sheet: all(
        test(value_of(sheet[position]) if name == "value" else _style(name, sheet, position, {}))
        for name, test in tests.items()
    )


def _matchers(rules: object, kind: str, known: dict[str, str]) -> dict[str, Matcher]:
    if not Rules.of(rules):
        raise TaskError(f"a rule needs at least one {kind}, or it would always hold")
    for name in Rules.of(rules):
        choose(kind, name, known)
    return {name: matcher(rule) for name, rule in Rules.of(rules).items()}


def data_validation(rule: Rules) -> View:
    """Each validation matches some entry, and each entry some validation."""
    entries = [
        _matchers(entry, "validation property", _VALIDATION_FIELDS)
        for entry in rule.typed("dv_props", list)
    ]

    def view(sheet: Sheet) -> bool:
        fits = [
            [all(test(getattr(each, name)) for name, test in entry.items()) for entry in entries]
            for each in sheet.validations
        ]
        all_met = Quirk.UNMATCHED_VALIDATIONS.applies or all(map(any, zip(*fits, strict=True)))
        return len(fits) >= len(entries) and all(map(any, fits)) and all_met

    return view


def zoom(rule: Rules) -> View:
    """The zoom percentage matches."""
    matches = matcher(rule)
    return lambda sheet: matches(sheet.zoom)


def freeze(_: Rules) -> View:
    """The first cell that is not frozen."""
    return lambda s: s.pane.get("topLeftCell") if Quirk.SCROLLED_FREEZE.applies else s.freeze


def lines(rule: Rules) -> View:
    """The named settings of every row, or of every column."""
    fields = [choose("line property", name, _LINE_FIELDS) for name in rule.typed("props", list)]
    of_rows = rule["type"] == "row_props"

    def chosen(line: Line) -> list[Any]:
        return [line.is_sized and line.size if f == "size" else getattr(line, f) for f in fields]

    def view(sheet: Sheet) -> object:
        if Quirk.STORED_LINES.applies:
            records = sheet.rows if of_rows else {s.start: x for s, x in sheet.column_spans.items()}
            return {at: [getattr(line, name) for name in fields] for at, line in records.items()}
        records = sheet.rows if of_rows else sheet.columns
        return {at: each for at, line in records.items() if any(each := chosen(line))}

    return view


def autofilter(_: Rules) -> View:
    """The autofilter's range, conditions and sort order."""

    def view(sheet: Sheet) -> object:
        if sheet.filter is None:
            return None
        columns = {
            column.colId: (
                column.hiddenButton,
                column.showButton,
                (listed := column.filters) and (listed.blank, set(listed.filter)),
                (custom := column.customFilters)
                and (vars(custom)["_and"], {(c.operator, c.val) for c in custom.customFilter}),
            )
            for column in sheet.filter.filterColumn
        }
        return sheet.filter.ref, columns, sheet.filter.sortState

    return view


def sparkline(_: Rules) -> View:
    """The source range of each sparkline."""
    return lambda sheet: sheet.sparklines
