"""Match rules: `{"method": ..., "ref": ...}`."""

import functools
import operator
import re
from collections.abc import Callable
from typing import Any

from gui_gym.errors import TaskError
from gui_gym.rewards.metrics.metric import Rules, choose
from gui_gym.rewards.office.cells import Area, areas

Matcher = Callable[[Any], bool]


def matcher(rule: object) -> Matcher:
    """Turn a match rule into a test. A value of another type than the rule's does not match."""
    rule = Rules.of(rule)
    name, *arguments = re.split("[.:]", rule.typed("method", str), maxsplit=1)
    build = choose("match method", name, _METHODS)
    try:
        test = build(rule["ref"], *arguments)
    except (AttributeError, LookupError, TypeError, ValueError, re.error) as error:
        raise TaskError(f"the match rule {rule!r:.200} cannot be used: {error}") from error

    def matches(value: Any) -> bool:
        try:
            return bool(test(value))
        except AttributeError, TypeError, ValueError:
            return False

    return matches


def _comparison(name: str, ref: Any) -> Matcher:
    if name not in ("eq", "ne") and not isinstance(ref, int | float | str):
        raise TypeError("ref must be a number or text")
    return lambda value: getattr(operator, name)(value, ref)


def _pattern(ref: str, flags: str = "NOFLAG") -> Matcher:
    pattern = re.compile(ref, functools.reduce(operator.or_, map(_flag, flags.split("."))))
    return lambda value: pattern.search(value) is not None


def _flag(name: str) -> re.RegexFlag:
    return re.RegexFlag[name]


def _near(ref: float, tolerance: str) -> Matcher:
    middle, margin = float(ref), float(tolerance)
    return lambda value: abs(float(value) - middle) <= margin


def _between(ref: list[Any], ends: str) -> Matcher:
    low, high = ref
    above, below = ({"e": operator.le, "t": operator.lt}[end] for end in ends)
    return lambda value: above(low, value) and below(value, high)


def _listing(kind: Callable[[Any], Any], ref: list[str]) -> Matcher:
    if not isinstance(ref, list):
        raise TypeError("ref must be a list")
    return lambda value: kind(value.strip("\"'").split(",")) == kind(ref)


def _covering(ref: list[str]) -> Matcher:
    least, most = map(areas, ref)
    return lambda value: _inside(least, areas(str(value))) and _inside(areas(str(value)), most)


def _inside(inner: tuple[Area, ...], outer: tuple[Area, ...]) -> bool:
    return all(any(big.holds(each[:2]) and big.holds(each[2:]) for big in outer) for each in inner)


_METHODS: dict[str, Callable[..., Matcher]] = {
    **{name: functools.partial(_comparison, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    "re": _pattern,
    "approx": _near,
    "range": _between,
    "str_list_eq": functools.partial(_listing, list),
    "str_set_eq": functools.partial(_listing, set),
    "spreadsheet_range": _covering,
}
