"""Conditional formats, and the cells that they change."""

import collections
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from gui_gym.errors import BackendError
from gui_gym.rewards.office.cells import Area, Position, Value, address, areas
from gui_gym.rewards.office.formulas import Calculator
from gui_gym.rewards.office.functions import comparable
from gui_gym.rewards.office.package import Node, find_all, is_on
from gui_gym.rewards.office.styles import Changes

_CELL_IS = {
    "equal": "{0}=({1})",
    "notEqual": "{0}<>({1})",
    "lessThan": "{0}<({1})",
    "lessThanOrEqual": "{0}<=({1})",
    "greaterThan": "{0}>({1})",
    "greaterThanOrEqual": "{0}>=({1})",
    "between": "AND({0}>=MIN({1},{2}),{0}<=MAX({1},{2}))",
    "notBetween": "OR({0}<MIN({1},{2}),{0}>MAX({1},{2}))",
}
_BY_TYPE = {
    "containsText": "ISNUMBER(SEARCH({text},{0}))",
    "notContainsText": "ISERROR(SEARCH({text},{0}))",
    "beginsWith": "LEFT({0},LEN({text}))={text}",
    "endsWith": "RIGHT({0},LEN({text}))={text}",
    "containsErrors": "ISERROR({0})",
    "notContainsErrors": "NOT(ISERROR({0}))",
}


@dataclass(frozen=True)
class ConditionalFormat:
    """One condition. Its formulas are written for the first cell of its ranges."""

    ranges: tuple[Area, ...]
    type: str
    """`cellIs`, `expression`, `top10`, `colorScale`, ..."""
    operator: str
    formulas: tuple[str, ...]
    changes: Changes
    """The fields of `Style` that it sets."""
    settings: dict[str, str]
    """All stored attributes, such as `rank` and `text`."""


def read_formats(groups: Iterable[Node], changes: Sequence[Changes]) -> list[ConditionalFormat]:
    """Return a sheet's conditions, strongest first."""
    formats = [
        ConditionalFormat(
            ranges=ranges,
            type=rule.get("type", ""),
            operator=rule.get("operator", ""),
            formulas=tuple(node.text or "" for node in find_all(rule, "formula")),
            changes=changes[int(index)] if (index := rule.get("dxfId")) else {},
            settings=dict(rule.items()),
        )
        for group in groups
        if (ranges := areas(group.attrib["sqref"]))
        for rule in find_all(group, "cfRule")
    ]
    return sorted(formats, key=lambda each: int(each.settings.get("priority", 0)))


def highlights(formats: Iterable[ConditionalFormat], sheet: Calculator) -> dict[Position, Changes]:
    """Return what `formats` change. As in LibreOffice, a range's first true condition wins."""
    changed: dict[Position, Changes] = {}
    decided: dict[tuple[Area, ...], set[Position]] = collections.defaultdict(set)
    for each in formats:
        if not each.changes:
            continue
        values = {at: value for area in each.ranges for at, value in sheet.within(area).items()}
        holds, done = _test(each, values, sheet), decided[each.ranges]
        for position in values:
            if position not in done and holds(position):
                done.add(position)
                changed[position] = each.changes | changed.get(position, {})
    return changed


def _test(
    rule: ConditionalFormat, values: dict[Position, Value], sheet: Calculator
) -> Callable[[Position], bool]:
    if rule.type in ("duplicateValues", "uniqueValues"):
        counts = collections.Counter(map(comparable, values.values()))
        return lambda at: (counts[comparable(values[at])] == 1) == (rule.type == "uniqueValues")
    if rule.type in ("top10", "aboveAverage"):
        numbers = {at: value for at, value in values.items() if isinstance(value, float)}
        return (_outstanding(rule, numbers) if numbers else set()).__contains__
    origin = min(area[:2] for area in rule.ranges)
    if template := _CELL_IS[rule.operator] if rule.type == "cellIs" else _BY_TYPE.get(rule.type):
        text = '"{}"'.format(rule.settings.get("text", "").replace('"', '""'))
        return sheet.condition(template.format(address(origin), *rule.formulas, text=text), origin)
    if not rule.formulas:
        raise BackendError(f"conditional formats of type {rule.type!r:.40} cannot be evaluated")
    return sheet.condition(rule.formulas[0], origin)


def _outstanding(rule: ConditionalFormat, numbers: dict[Position, float]) -> set[Position]:
    setting = rule.settings.get
    is_ranked = rule.type == "top10"
    is_low = is_on(setting("bottom")) if is_ranked else not is_on(setting("aboveAverage", "1"))
    signed = {at: -number if is_low else number for at, number in numbers.items()}
    if is_ranked:
        rank = int(setting("rank", 10))
        count = len(signed) * rank // 100 if is_on(setting("percent")) else rank
        limit, inclusive = sorted(signed.values())[-max(count, 1) :][0], True
    else:
        limit, inclusive = statistics.fmean(signed.values()), is_on(setting("equalAverage"))
    return {
        at for at, number in signed.items() if number > limit or (inclusive and number == limit)
    }
