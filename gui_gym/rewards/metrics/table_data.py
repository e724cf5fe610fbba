"""The rules of `compare_table` that compare what cells hold."""

import collections
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from rapidfuzz import fuzz

from gui_gym.errors import TaskError
from gui_gym.rewards.metrics.metric import Rules, choose
from gui_gym.rewards.metrics.upstream import Quirk
from gui_gym.rewards.office.cells import Cell, Position, Value, address, areas
from gui_gym.rewards.office.files import read_text
from gui_gym.rewards.office.printing import export_csv, printable
from gui_gym.rewards.office.workbook import Sheet

PairTest = Callable[[Sheet, Sheet], bool]

_PLAIN_NUMBER = re.compile(r"\s*[-+]?(0|[1-9]\d{0,14})(\.\d+)?\s*", re.ASCII)
_PANDAS_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", re.ASCII)
_PANDAS_BLANKS = {
    *("#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN"),
    *("<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"),
}
_MILLISECONDS_PER_DAY = 86_400_000
_DAYS_FROM_1900_TO_1904 = 1462


def sheet_data(rule: Rules) -> PairTest:
    """Both sheets hold the same values in the same places."""
    scale = 10.0 ** rule.typed("precision", int, 4)

    def same(first: Sheet, second: Sheet) -> bool:
        if Quirk.PANDAS_FRAMES.applies:
            return _frame(first, scale) == _frame(second, scale)
        if len(filled := _filled(first)) != len(others := _filled(second)) or filled != others:
            return False
        return all(_same_cell(first, second, position, scale) for position in filled)

    return same


def _filled(sheet: Sheet) -> set[Position]:
    return {
        position
        for position, cell in sheet.cells.items()
        if (cell.formula if cell.value is None else cell.value != "")
    }


def _same_cell(first: Sheet, second: Sheet, position: Position, scale: float) -> bool:
    one, other = first.cells[position], second.cells[position]
    if one.value is None or other.value is None:
        if other.value is None and one.value is not None and one.formula != other.formula:
            raise TaskError(
                f"the formula in {second.name}!{address(position)} was saved without its value. "
                "Open the expected file in a spreadsheet application and save it"
            )
        return one.formula == other.formula
    left, right = _meaning(one, first), _meaning(other, second)
    if left == right or not (isinstance(left, float) and isinstance(right, float)):
        return bool(left == right)
    # Two routes to 0.12345 can land a hair apart, on either side of the rounding.
    return round(left * scale, 0) == round(right * scale, 0) or abs(left - right) * scale < 1e-6


def _meaning(cell: Cell, sheet: Sheet) -> Any:
    value = cell.value
    if isinstance(value, str):
        return float(value) if _PLAIN_NUMBER.fullmatch(value) else value
    if isinstance(value, float) and not cell.style.is_date:
        digits = cell.style.number_format
        if digits.startswith("00") and not digits.strip("0") and value.is_integer():
            padded = f"{value:0{len(digits)}.0f}"
            return value if _PLAIN_NUMBER.fullmatch(padded) else padded
    return _typed(cell, sheet)


def _typed(cell: Cell, sheet: Sheet) -> Any:
    """Keep truth values and dates apart from the numbers that they are stored as."""
    value = cell.value
    if isinstance(value, float) and cell.style.is_date:
        shift = _DAYS_FROM_1900_TO_1904 if sheet.book.epoch.year == 1904 and value >= 1 else 0
        return "date", round((value + shift) * _MILLISECONDS_PER_DAY, 0)
    return ("truth", value) if isinstance(value, bool) else value


def _frame(sheet: Sheet, scale: float) -> object:
    """Return what decides whether pandas finds two sheets equal."""
    size = [max(each) for each in zip((0, 0), *sheet.values, strict=True)]
    header = {}
    columns: dict[int, dict[int, Any]] = collections.defaultdict(dict)
    for (row, column), value in sheet.values.items():
        cell = sheet.cells[row, column]
        if row == 1:
            header[column] = _typed(cell, sheet)
        elif cell.stored_as != "e" and value not in _PANDAS_BLANKS:
            columns[column][row] = _typed(cell, sheet)
    return size, header, {n: _column(cells, size[0] - 1, scale) for n, cells in columns.items()}


def _column(cells: dict[int, Any], height: int, scale: float) -> object:
    if not all(
        _PANDAS_NUMBER.fullmatch(value) if isinstance(value, str) else isinstance(value, float)
        for value in cells.values()
    ):
        return cells
    is_whole = len(cells) == height and all(
        value.strip(" +-").isdigit() if isinstance(value, str) else value.is_integer()
        for value in cells.values()
    )
    return is_whole, {row: round(float(value) * scale, 0) for row, value in cells.items()}


def sheet_print(rule: Rules) -> PairTest:
    """Both sheets give the same CSV: the one beside the file, or else one exported now."""

    def same(*sheets: Sheet) -> bool:
        texts = {sheet: text for sheet in sheets if (text := _csv_beside(sheet)) is not None}
        if Quirk.MISSING_CSV.applies and sheets[0] not in texts:
            return False
        if not texts and printable(sheets[0]) == printable(sheets[1]):
            return True
        if missing := [sheet for sheet in sheets if sheet not in texts]:
            texts.update(zip(missing, export_csv(*missing), strict=True))
        first, second = (_lines(texts[sheet], rule.get("ignore_case", False)) for sheet in sheets)
        return first == second

    return same


def _csv_beside(sheet: Sheet) -> str | None:
    source = sheet.package.source
    # The agent names sheets, so a name must not be able to point at another folder.
    if not isinstance(source, str | os.PathLike) or not re.fullmatch(r"[^/\\]{1,60}", sheet.name):
        return None
    path = Path(source).with_name(f"{Path(source).stem}-{sheet.name}.csv")
    return read_text(path) if path.exists() else None


def _lines(text: str, ignore_case: bool) -> list[str]:
    return [line.strip() for line in (text.lower() if ignore_case else text).rstrip().splitlines()]


def value_of(cell: Cell) -> Value:
    """Return a cell's value as `check_cell` and `sheet_fuzzy` see it."""
    if cell.stored_as == "b" and Quirk.UNREAD_BOOLEANS.applies:
        return None
    if cell.stored_as in ("inlineStr", "e") and Quirk.UNREAD_TEXT_CELLS.applies:
        return None
    return None if cell.value == "" else cell.value


def sheet_fuzzy(rule: Rules) -> PairTest:
    """In the ranges of each inner rule, the cells' texts are alike."""
    tests = [_alike(Rules.of(inner)) for inner in rule.typed("rules", list)]
    return lambda first, second: all(test(first, second) for test in tests)


def _alike(rule: Rules) -> PairTest:
    threshold = rule.typed("threshold", float, 85.0)
    cutoff = min(max(threshold - 1, 0), 100)  # A text of quite another length then costs nothing.
    relations: dict[str, Callable[[str, str], bool]] = {
        "exact_match": lambda one, other: one == other,
        "includes": lambda one, other: other in one,
        "included_by": lambda one, other: one in other,
        "fuzzy_match": lambda one, other: fuzz.ratio(one, other, score_cutoff=cutoff) >= threshold,
    }
    related = choose("sheet_fuzzy type", rule["type"], relations)
    listed: Iterable[str] = [rule["range"]] if isinstance(rule["range"], str) else rule["range"]
    ranges = areas(" ".join(listed))
    replacements = [(old, new) for old, new in rule.get("normalization", ())]
    ignored = dict.fromkeys(map(ord, rule.get("ignore_chars", "")))
    leading, trailing = (rule.typed(key, str, "") for key in ("trim_leadings", "trim_trailings"))

    def text(cell: Cell) -> str:
        text = str(value_of(cell))
        for old, new in replacements:
            text = text.replace(old, new)
        text = text.lstrip(leading).rstrip(trailing).translate(ignored)
        return text.lower() if rule.get("ignore_case") else text

    def alike(first: Sheet, second: Sheet) -> bool:
        filled = first.values.keys() | second.values.keys()
        positions = (position for area in ranges for position in area.among(filled))
        return all(related(text(first[at]), text(second[at])) for at in positions)

    return alike
