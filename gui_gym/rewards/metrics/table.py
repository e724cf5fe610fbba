"""`compare_table`: rules over a spreadsheet and, where they name one, its golden file."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from gui_gym.errors import TaskError
from gui_gym.rewards.metrics import table_data, table_looks, table_objects
from gui_gym.rewards.metrics.metric import Rules, choose
from gui_gym.rewards.metrics.table_data import PairTest
from gui_gym.rewards.metrics.table_looks import View
from gui_gym.rewards.metrics.upstream import Quirk
from gui_gym.rewards.office.files import Source
from gui_gym.rewards.office.workbook import Sheet, Workbook


def _equal(build: Callable[[Rules], View]) -> Callable[[Rules], PairTest]:
    def pair_test(rule: Rules) -> PairTest:
        view = build(rule)
        return lambda first, second: bool(view(first) == view(second))

    return pair_test


_OF_ONE_SHEET = {
    "check_cell": table_looks.check_cell,
    "data_validation": table_looks.data_validation,
    "zoom": table_looks.zoom,
}
_OF_TWO_SHEETS: dict[str, Callable[[Rules], PairTest]] = {
    "sheet_name": lambda _: lambda first, second: first.book.names == second.book.names,
    "sheet_data": table_data.sheet_data,
    "sheet_print": table_data.sheet_print,
    "sheet_fuzzy": table_data.sheet_fuzzy,
    "chart": table_objects.chart,
    "pivot_table": table_objects.pivot_table,
    "style": _equal(table_looks.style),
    "freeze": _equal(table_looks.freeze),
    "row_props": _equal(table_looks.lines),
    "col_props": _equal(table_looks.lines),
    "filter": _equal(table_looks.autofilter),
    "sparkline": _equal(table_looks.sparkline),
}
_BUILDERS: dict[str, Callable[[Rules], Callable[..., bool]]] = {**_OF_ONE_SHEET, **_OF_TWO_SHEETS}
_COLLECTIONS = {"chart": "charts", "pivot_table": "pivots"}


class _Reference(NamedTuple):
    in_golden: bool
    key: str | int


class _Rule(NamedTuple):
    type: str
    test: Callable[..., bool]
    sheets: list[_Reference]


def compare(result: Source, golden: Source = None, *, rules: Sequence[Mapping[str, Any]]) -> bool:
    """Whether every rule holds."""
    parsed = parse_rules(rules)
    wanted = [sheet.key for rule in parsed for sheet in rule.sheets if sheet.in_golden]
    if wanted and golden is None:
        raise TaskError("a rule names the expected file, but none was given")
    books = {} if golden is None else {True: Workbook(golden)}
    for key in wanted:
        if books[True].sheet(key) is None:
            raise TaskError(f"the expected file has no sheet {key!r}, only {books[True].names}")
    books[False] = Workbook(result)
    return all(
        _holds(rule, [books[in_golden].sheet(key) for in_golden, key in rule.sheets])
        for rule in parsed
    )


def _holds(rule: _Rule, sheets: list[Sheet | None]) -> bool:
    if None not in sheets:
        return rule.test(*sheets)
    if rule.type in _COLLECTIONS and Quirk.EMPTY_COLLECTIONS.applies:
        return not any(getattr(sheet, _COLLECTIONS[rule.type]) for sheet in sheets if sheet)
    return False


def parse_rules(rules: object) -> list[_Rule]:
    """Check every rule before any file is read, so that a bad one is never hidden by a 0."""
    if not isinstance(rules, list | tuple) or not rules:
        raise TaskError(f"compare_table needs a list of at least one rule, got {rules!r:.80}")
    return [_parse(Rules.of(rule)) for rule in rules]


def _parse(rule: Rules) -> _Rule:
    build = choose("rule type", rule["type"], _BUILDERS)
    keys = ["sheet_idx"] if rule["type"] in _OF_ONE_SHEET else ["sheet_idx0", "sheet_idx1"]
    references = ["RI0", "EI0"] if rule["type"] == "sheet_name" else [rule[key] for key in keys]
    try:
        return _Rule(rule["type"], build(rule), [_reference(each) for each in references])
    except (TypeError, ValueError, OverflowError) as error:
        raise TaskError(f"the rule {rule!r:.200} cannot be used: {error}") from error


def _reference(text: object) -> _Reference:
    if isinstance(text, int):
        return _Reference(False, text)
    if match := re.fullmatch(r"([RE])(?:I(-?\d+)|N(.+))", str(text)):
        return _Reference(match[1] == "E", match[3] or int(match[2]))
    raise TaskError(f"a sheet is a number, RI<n>, RN<name>, EI<n> or EN<name>, not {text!r:.80}")
