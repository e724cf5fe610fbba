"""The moves of reference solutions. They go by the screen alone, so they suit every layout."""

import re
from collections.abc import Generator, Iterator, Sequence
from datetime import date, time
from decimal import Decimal
from typing import Literal

from gui_gym.actions import Action, Done, Key, Scroll, Type
from gui_gym.elements import Element
from gui_gym.envs.parts import route
from gui_gym.envs.task import Solution, View, click_on
from gui_gym.envs.web.sites.app import App
from gui_gym.errors import TaskError

Value = str | int | Decimal | date | time

_DIRECTIONS: Sequence[Literal["down", "up"]] = ("down", "up")
_NOTCHES = 12
_SLIVER_PIXELS = 8
_FIELDS = ("textbox", "spinbutton", "searchbox")


def _seek(view: View, roles: Sequence[str], pattern: str) -> Generator[Action, None, list[Element]]:
    """Scroll until elements with one of the roles, if any, and such a name are on screen."""

    def found() -> list[Element]:
        return [
            each
            for each in view.elements
            if (not roles or each.role in roles)
            and each.box.height > _SLIVER_PIXELS
            and re.search(pattern, each.name)
        ]

    for direction in _DIRECTIONS:
        before = None
        while not found() and view.elements != before:
            before = view.elements
            yield Scroll(direction=direction, amount=_NOTCHES)
    if not found():
        raise TaskError(f"this page has no {' or '.join(roles) or 'text'} like {pattern!r}")
    return found()


def _mentioning(texts: Sequence[object]) -> str:
    return "^" + "".join(rf"(?=.*(?<!\w){re.escape(str(text))}(?!\w))" for text in texts)


def tap(role: str, *texts: object) -> Solution:
    """Click the element with the shortest name that mentions all the texts."""

    def follow(view: View) -> Iterator[Action]:
        found = yield from _seek(view, [role], _mentioning(texts))
        yield click_on(min(found, key=lambda each: len(each.name)))

    return follow


def see(*texts: object) -> Solution:
    """Bring something that mentions all the texts on screen, which proves that it can be read."""

    def follow(view: View) -> Iterator[Action]:
        yield from _seek(view, (), _mentioning(texts))

    return follow


def fill(label: str, value: Value) -> Solution:
    """Replace what a field holds."""

    def follow(view: View) -> Iterator[Action]:
        field, *_ = yield from _seek(view, _FIELDS, _mentioning([label]))
        yield click_on(field)
        if isinstance(value, date | time):
            yield Type(text=value.strftime("%m%d%Y" if isinstance(value, date) else "%I%M%p"))
        else:
            yield from [Key(keys="ctrl+a")] if field.value else []
            yield Type(text=str(value))

    return follow


def choose(label: str, option: object) -> Solution:
    """Pick an option of a drop-down list."""
    return route(tap("combobox", label), tap("option", option))


def search(text: object) -> Solution:
    """Use the search box in the header."""
    return fill("Search", f"{text}\n")


def go(label: str) -> Solution:
    """Follow a link of the navigation, which a phone may keep in a drawer."""

    def follow(view: View) -> Iterator[Action]:
        yield from map(click_on, view.find_all("button", "Menu"))
        yield from tap("link", label)(view)

    return follow


def switch_to(site: App) -> Solution:
    """Go to another site of the episode."""
    return route(tap("button", "Apps"), tap("link", site.brand))


def report(pattern: str, *ways: Solution) -> Solution:
    """Take each way, read what the pattern's group matches there, and answer: several, summed."""

    def follow(view: View) -> Iterator[Action]:
        readings: list[str] = []
        for way in ways:
            yield from way(view)
            for each in (yield from _seek(view, (), pattern)):
                readings += re.findall(pattern, each.name)
        amounts = (Decimal(reading.replace(",", "")) for reading in readings)
        yield Done(answer=readings[0] if len(readings) == 1 else str(sum(amounts)))

    return follow
