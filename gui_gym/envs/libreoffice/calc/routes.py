"""Ways of getting about a sheet, for reference solutions."""

from collections.abc import Iterator

from gui_gym.actions import Action, Key, Type
from gui_gym.envs.libreoffice.shared import fill
from gui_gym.envs.parts import at, press, route
from gui_gym.envs.task import Solution, View
from gui_gym.rewards.office.cells import Area


def select(cells: Area | str) -> Solution:
    """Return the route that clicks a cell in sight, or else goes through the Name Box."""

    def follow(view: View) -> Iterator[Action]:
        if view.find_all("cell", str(cells)):
            yield view.click("cell", str(cells))
        else:
            yield from fill("textbox", "Name Box", f"{cells}\n")(view)

    return follow


def enter(cells: Area | str, text: object) -> Solution:
    """Return the route that types into a cell, or into the first of a range and fills down."""
    area = Area.parse(str(cells))
    first = route(select(area._replace(bottom=area.top)), Type(text=f"{text}\n"))
    return first if area.size == 1 else route(first, select(area), Key(keys="ctrl+d"))


def enter_at_once(area: Area, text: str) -> Solution:
    """Return the route that types into all cells of a range with Alt+Enter."""
    return route(select(area), Type(text=text), Key(keys="alt+enter"))


def tab(name: str) -> Solution:
    """Return the route to a sheet, or to a page of a dialog."""
    return press(at("tab", name))
