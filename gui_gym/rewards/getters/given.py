"""Getters of what the task itself gives: rules and golden files."""

import calendar
import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from gui_gym.config import unknown
from gui_gym.errors import ConfigError, TaskError
from gui_gym.rewards.getters.downloads import GivenFile
from gui_gym.rewards.getters.look import Look
from gui_gym.rewards.getters.spec import Spec, as_list

Paths = Annotated[list[str], BeforeValidator(as_list), Field(min_length=1)]


def rule(_: Look, *, rules: Any) -> Any:
    """The rules as they are written."""
    return rules


def golden_files(
    look: Look,
    *,
    path: Annotated[list[GivenFile], BeforeValidator(as_list), Field(min_length=1)],
    dest: Paths | None = None,
    gives: Sequence[int] = (0,),
) -> Any:
    """Downloads, or files beside the task file."""
    return chosen(look, [each.read() for each in path], dest, gives)


def chosen(
    look: Look, contents: Sequence[bytes | None], names: Sequence[str] | None, gives: Sequence[int]
) -> Any:
    """Return one file's content. Several go into a folder, as a sheet's CSV must lie beside it."""
    if len(contents) == 1:
        return contents[0]
    if len(names or ()) != len(contents) or not set(gives) <= set(range(len(contents))):
        raise TaskError("`dest` must name each file of `path`, and `gives` must count them from 0")
    folder = look.scratch_folder()
    paths: list[Path | None] = []
    for content, name in zip(contents, names or (), strict=True):
        path = folder / ("file-" + re.sub(r"[/\\\0]", "_", name))
        if content is not None:
            path.write_bytes(content)
        paths.append(None if content is None else path)
    return paths[gives[0]] if len(gives) == 1 else [paths[index] for index in gives]


def _day_of_month(today: date, months_later: int, day: int) -> date:
    year, month = divmod(today.year * 12 + today.month - 1 + months_later, 12)
    return date(year, month + 1, day)


def _first(weekday: int, start: date) -> date:
    return start + timedelta((weekday - start.weekday()) % 7)


_DAYS: dict[str, Callable[[date], date]] = {
    "tomorrow": lambda today: today + timedelta(1),
    "this month": lambda today: today,
    "5th next month": lambda today: _day_of_month(today, 1, 5),
    "10th next month": lambda today: _day_of_month(today, 1, 10),
    "11th next month": lambda today: _day_of_month(today, 1, 11),
    "this Saturday": lambda today: today + timedelta(calendar.SATURDAY - today.weekday()),
    "this Sunday": lambda today: _first(calendar.SUNDAY, today),
    "next Monday": lambda today: _first(calendar.MONDAY, today + timedelta(1)),
    "next Friday": lambda today: _first(calendar.FRIDAY, today + timedelta(1)),
    "first monday four months later": lambda today: _first(0, _day_of_month(today, 4, 1)),
}


def _known_phrase(phrase: str) -> str:
    if phrase not in _DAYS:
        raise ConfigError(unknown("relative time", phrase, _DAYS))
    return phrase


class _Span(Spec):
    from_: Annotated[str, AfterValidator(_known_phrase)]
    to: Annotated[str, AfterValidator(_known_phrase)] | None = None


class _DatedRules(Spec):
    relative_time: _Span
    expected: dict[str, Any]
    expect_in_result: bool = False


def dated_rule(_: Look, *, rules: _DatedRules) -> Any:
    """The rules, with days counted from today put into `expected`."""
    span = rules.relative_time
    phrases = {"from": span.from_, "to": span.to} if span.to else {"time": span.from_}
    days = {key: spell_day(rules.expected.get(key, ""), phrases[key]) for key in phrases}
    return {"expected": rules.expected | days, "expect_in_result": rules.expect_in_result}


def spell_day(pattern: str, phrase: str, today: date | None = None) -> str:
    """Fill fields such as `{Year}` with the day that a phrase means."""
    day = _DAYS[phrase](today or date.today())
    fields = {
        "Year": day.year,
        "Month": f"{day:%b}",
        "MonthFull": f"{day:%B}",
        "month": f"{day:%B}".lower(),
        "Month0D": f"{day:%m}",
        "DoW": f"{day:%a}",
        "DayD": day.day,
        "Day0D": f"{day:%d}",
    }
    return re.sub(r"\{(\w+)\}", lambda field: str(fields.get(field[1], field[0])), pattern)
