"""The spreadsheet operators and functions that conditions commonly use.

A range arrives as a tuple of its values, without blanks. A spreadsheet error is a ValueError.
"""

import functools
import math
import operator
import re
import statistics
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any

from gui_gym.errors import BackendError

_DAY_ZERO = datetime(1899, 12, 30)
_CRITERION = re.compile(r"(<>|<=|>=|<|>|=|)(.*)", re.DOTALL)
_DATE_CODES = {"ddd": "%a", "dddd": "%A", "mmm": "%b", "mmmm": "%B", "yyyy": "%Y"}
_LONGEST_TEXT = 32_767


def comparable(value: Any) -> tuple[int, Any]:
    """Return a key that orders values as a spreadsheet does: numbers, then caseless text."""
    return (1, value.casefold()) if isinstance(value, str) else (0, float(f"{value or 0:.15g}"))


def _comparison(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def compared(left: Any, right: Any) -> bool:
        if isinstance(left, str) or isinstance(right, str):
            left, right = ("" if side is None else side for side in (left, right))
        return compare(comparable(left), comparable(right))

    return compared


def _numeric(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: function(*(float(value or 0) for value in values))


def _textual(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: function(*map(_text, values))


def _over_numbers(function: Callable[[list[float]], float]) -> Callable[..., float]:
    return lambda *values: function(_numbers(*values))


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:.15g}" if isinstance(value, int | float) else (value or "")[:_LONGEST_TEXT]


def _flat(values: tuple[Any, ...]) -> Iterator[Any]:
    for value in values:
        yield from value if isinstance(value, tuple) else () if value is None else (value,)


def _numbers(*values: Any) -> list[float]:
    return [value for value in _flat(values) if not isinstance(value, str)]


def _date(serial: float) -> datetime:
    return _DAY_ZERO + timedelta(serial)


def _weekday(serial: float, numbering: float = 1) -> int:
    first = {1: 6, 2: 0, 3: 0, **{11 + day: day for day in range(7)}}[int(numbering)]
    return (_date(serial).weekday() - first) % 7 + (numbering != 3)


def _count_if(values: Any, criterion: Any) -> int:
    sign, wanted = _CRITERION.findall(_text(criterion))[0]
    if re.fullmatch(r"-?\d+(\.\d+)?", wanted):
        wanted = float(wanted)
    return sum(
        OPERATORS[sign or "="](value, wanted)
        for value in _flat((values,))
        if sign == "<>" or isinstance(value, str) == isinstance(wanted, str)
    )


def _rank(number: float, values: Any, ascending: float = 0) -> int:
    return sorted(_numbers(values), reverse=not ascending).index(number) + 1


def _ranked(values: Any, rank: float, *, from_top: bool) -> float:
    if rank < 1:
        raise ValueError("ranks count from 1")
    return sorted(_numbers(values), reverse=from_top)[int(rank) - 1]


def _serial(year: float, month: float, day: float) -> int:
    """Months and days run on past their ends, so day 0 is the last of the month before."""
    years, months = divmod(int(month) - 1, 12)
    return (datetime(int(year) + years, months + 1, 1) - _DAY_ZERO).days + int(day) - 1


def _date_text(serial: float, code: str) -> str:
    if code.lower() not in _DATE_CODES:
        raise BackendError(f"a conditional format uses TEXT with {code!r:.40}, which is not known")
    return _date(serial).strftime(_DATE_CODES[code.lower()])


def _round(number: float, digits: float = 0) -> float:
    scale = math.pow(10, int(digits))
    return math.copysign(math.floor(float(f"{abs(number) * scale:.15g}") + 0.5), number) / scale


OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "=": _comparison(operator.eq),
    "<>": _comparison(operator.ne),
    "<": _comparison(operator.lt),
    "<=": _comparison(operator.le),
    ">": _comparison(operator.gt),
    ">=": _comparison(operator.ge),
    "&": _textual(operator.add),
    "+": _numeric(operator.add),
    "-": _numeric(operator.sub),
    "*": _numeric(operator.mul),
    "/": _numeric(operator.truediv),
    "^": _numeric(math.pow),
}

FUNCTIONS: dict[str, Any] = {
    "TRUE": lambda: True,
    "FALSE": lambda: False,
    "AND": _over_numbers(all),
    "OR": _over_numbers(any),
    "NOT": _numeric(operator.not_),
    "ISBLANK": lambda value: value is None,
    "ISNUMBER": lambda value: isinstance(value, int | float),
    "ISTEXT": lambda value: isinstance(value, str),
    "ISEVEN": _numeric(lambda number: int(number) % 2 == 0),
    "ISODD": _numeric(lambda number: int(number) % 2 == 1),
    "ABS": _numeric(abs),
    "INT": _numeric(math.floor),
    "MOD": _numeric(operator.mod),
    "ROUND": _numeric(_round),
    "SUM": _over_numbers(math.fsum),
    "MAX": _over_numbers(lambda numbers: max(numbers, default=0)),
    "MIN": _over_numbers(lambda numbers: min(numbers, default=0)),
    "AVERAGE": _over_numbers(statistics.fmean),
    "MEDIAN": _over_numbers(statistics.median),
    "COUNT": _over_numbers(len),
    "COUNTA": lambda *values: len(list(_flat(values))),
    "COUNTIF": _count_if,
    "LARGE": functools.partial(_ranked, from_top=True),
    "SMALL": functools.partial(_ranked, from_top=False),
    "RANK": _rank,
    "TEXT": _date_text,
    "WEEKDAY": _numeric(_weekday),
    "YEAR": _numeric(lambda serial: _date(serial).year),
    "MONTH": _numeric(lambda serial: _date(serial).month),
    "DAY": _numeric(lambda serial: _date(serial).day),
    "DATE": _numeric(_serial),
    "LEN": _textual(len),
    "LOWER": _textual(str.lower),
    "UPPER": _textual(str.upper),
    "TRIM": _textual(lambda text: " ".join(text.split())),
    "EXACT": _textual(operator.eq),
    "LEFT": lambda text, count=1: _text(text)[: int(count)],
    "RIGHT": lambda text, count=1: _text(text)[::-1][: int(count)][::-1],
    "FIND": _textual(lambda part, text: text.index(part) + 1),
    "SEARCH": _textual(lambda part, text: text.casefold().index(part.casefold()) + 1),
}
