"""What the office suites share: stable files, routes through menus and dialogs, saved work."""

import functools
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from typing import IO

from gui_gym.actions import Action, Key, Type
from gui_gym.envs.parts import at, press, route
from gui_gym.envs.task import Solution, View, click_on
from gui_gym.errors import TaskError
from gui_gym.rewards import State
from gui_gym.rewards.milestones import Check
from gui_gym.rewards.office.files import UnreadableError

SAVE = Key(keys="ctrl+s")
_TIMESTAMP = re.compile(rb"\d{4}-\d\d-\d\dT[\d:.]+Z?")


def stable_bytes(save: Callable[[IO[bytes]], object]) -> bytes:
    """Return the office file that `save` writes, without the time at which it did."""
    written, stable = io.BytesIO(), io.BytesIO()
    save(written)
    with zipfile.ZipFile(written) as source, zipfile.ZipFile(stable, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name == "docProps/core.xml":
                content = _TIMESTAMP.sub(b"2025-01-06T08:00:00Z", content)
            target.writestr(zipfile.ZipInfo(name), content)
    return stable.getvalue()


def file_check(path: str, judge: Callable[[bytes], object]) -> Check:
    """Return a check of a file, which fails if it is missing or corrupt.

    `judge` runs only when the content has changed, so the check is cheap enough for a milestone.
    """

    @functools.lru_cache(maxsize=1)
    def verdict(content: bytes | None) -> bool:
        try:
            return content is not None and bool(judge(content))
        except UnreadableError:
            return False

    return lambda state: verdict(state.controller.read_file(path))


def shows(role: str, name: str) -> Check:
    """Return a check that an element, such as a dialog, is visible."""

    def check(state: State) -> bool:
        return any((each.role, each.name) == (role, name) for each in state.elements)

    return check


def keys(*chords: str) -> Solution:
    """Return the route that presses each chord."""
    return route(*(Key(keys=chord) for chord in chords))


def button(name: str) -> Solution:
    """Return the route of one click on a button."""
    return press(at("button", name))


def menu(*names: str) -> Solution:
    """Return the route through a menu and its submenus, such as `menu("Data", "Sort...")`."""

    def follow(view: View) -> Iterator[Action]:
        for name in names:
            items = [each for each in view.find_all(name=name) if each.role.startswith("menuitem")]
            if not items:
                raise TaskError(f"no menu item named {name!r} is visible")
            yield click_on(items[0])

    return follow


def fill(role: str, name: str, text: str, index: int = 0) -> Solution:
    """Return the route that replaces the text of a field."""

    def follow(view: View) -> Iterator[Action]:
        yield view.click(role, name, index).model_copy(update={"count": 3})
        yield Type(text=text)

    return follow


def choose(name: str, option: str, index: int = 0) -> Solution:
    """Return the route that picks an option of a drop-down list."""
    return route(press(at("combobox", name, index)), press(at("option", option)))


def save_as(file_name: str) -> Solution:
    """Return the route that saves in Documents. The extension picks the format."""
    return route(Key(keys="ctrl+shift+s"), Type(text=f"{file_name}\n"))


def export_pdf(file_name: str) -> Solution:
    """Return the route that exports a PDF to Documents."""
    return route(button("Export Directly as PDF"), Type(text=f"{file_name}\n"))
