"""The browser's own furniture, which is drawn over the page's picture and listed in the tree."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gui_gym import actions
from gui_gym.controllers.browser.devtools import Command
from gui_gym.controllers.browser.tab import Tab
from gui_gym.controllers.protocol import Pixels
from gui_gym.elements import Box, Element, Size

_MOST_LINES = 8
_BLUE, _GRAY, _DARK = "#0b57d0", "#dee1e6", "#303134"


def unit_of(screen: Size) -> int:
    """Return the height of a line of text."""
    return max(10, min(16, screen.width // 16))


def notice(text: str, screen: Size, identifier: int) -> Element:
    """Return a message at the foot of the screen. Clicks pass through it."""
    unit = unit_of(screen)
    width, height = min(screen.width, (len(text) + 3) * unit * 5 // 9), min(screen.height, 2 * unit)
    return Element(identifier, "status", text, Box(0, screen.height - height, width, height))


def paint(picture: Pixels, elements: Iterable[Element]) -> Pixels:
    """Draw elements over a picture."""
    image = Image.fromarray(picture)
    canvas, unit = ImageDraw.Draw(image), unit_of(Size(*image.size))
    font = ImageFont.load_default(unit)
    for element in elements:
        x, y, width, height = element.box
        fill, ink = _colours(element)
        corners = (x, y, x + max(0, width - 1), y + max(0, height - 1))
        if element.role == "tablist":
            canvas.rectangle(corners, fill)
        elif element.name.startswith("Close ") and element.depth == 2:
            canvas.text(element.box.center, "x", ink, font, anchor="mm")
        else:
            canvas.rounded_rectangle(corners, unit // 3, fill, "#777")
            _write(canvas, element, ink, font, unit)
    return np.array(image)


def _colours(element: Element) -> tuple[str, str]:
    is_selected = "selected" in element.states
    if element.role == "status":
        return _DARK, "white"
    if element.role in ("tablist", "tab"):
        return "white" if is_selected else _GRAY, "black"
    is_default = element.role == "button" and element.name in ("OK", "Open")
    return (_BLUE, "white") if is_selected or is_default else ("white", "black")


def _write(
    canvas: ImageDraw.ImageDraw,
    element: Element,
    ink: str,
    font: ImageFont.ImageFont | ImageFont.FreeTypeFont,
    unit: int,
) -> None:
    x, y, width, height = element.box
    if element.role == "button":
        canvas.text(element.box.center, element.name, ink, font, anchor="mm")
    elif element.role.endswith("dialog"):
        for number, line in enumerate(_lines(element.name, width, unit)):
            canvas.text((x + unit, y + unit * (1 + 1.3 * number)), line, ink, font)
    else:
        room = width - unit - (height if element.role == "tab" else 0)
        is_typed = element.role == "textbox"
        shown = element.value[-width:] if is_typed else " ".join(element.name[:width].split())
        while shown and font.getlength(shown) > room:
            shown = shown[1:] if is_typed else shown[:-1]
        canvas.text((x + unit // 2, y + height // 2), shown, ink, font, anchor="lm")


def _lines(message: str, width: int, unit: int) -> list[str]:
    return textwrap.wrap(message, max(1, 2 * width // unit - 6))[:_MOST_LINES]


class Modal(ABC):
    """A window that takes all input until it is answered: a message, rows and buttons."""

    def __init__(self, tab: Tab, screen: Size) -> None:
        self.tab = tab
        self._screen = screen
        self._unit = unit_of(screen)

    @property
    @abstractmethod
    def elements(self) -> tuple[Element, ...]:
        """The window, then what is in it."""

    @abstractmethod
    def respond(self, action: actions.Action) -> Command | None:
        """Take an action, and return the command that closes the window if it does."""

    def paint(self, page: Pixels | None) -> Pixels:
        """Draw the window over the page's last frame."""
        blank = np.full((self._screen.height, self._screen.width, 3), 255, np.uint8)
        return paint((blank if page is None else page) // 2, self.elements)

    def _clicked(self, action: actions.Action) -> Element | None:
        if not isinstance(action, actions.Click) or action.button != "left":
            return None
        return next((each for each in self.elements[1:] if each.box.contains(*action.point)), None)

    def _laid_out(
        self, role: str, message: str, rows: Sequence[Element], buttons: Sequence[str]
    ) -> tuple[Element, ...]:
        """Give ids and boxes to a window, its rows from the top, and its buttons from the right."""
        unit = self._unit
        width = min(self._screen.width - unit, 28 * unit)
        x = (self._screen.width - width) // 2
        top = unit + round((1.3 * len(_lines(message, width, unit)) + 1.5) * unit)
        bottom = top + 2 * unit * len(rows) + (unit // 2 if rows else 0)
        elements = [Element(1, role, message, Box(x, unit, width, bottom + 2 * unit))]
        for place, each in enumerate(rows):
            box = Box(x + unit, top + 2 * unit * place, width - 2 * unit, 2 * unit)
            elements.append(each._replace(id=len(elements) + 1, box=box, depth=1))
        for place, name in enumerate(buttons, 1):
            box = Box(x + width - 6 * unit * place, bottom, 5 * unit, 2 * unit)
            elements.append(Element(len(elements) + 1, "button", name, box, depth=1))
        return tuple(elements)


def row(role: str, name: str, value: str = "", states: tuple[str, ...] = ()) -> Element:
    """Return a row of a `Modal`, which has no place yet."""
    return Element(0, role, name, Box(0, 0, 0, 0), value, states)
