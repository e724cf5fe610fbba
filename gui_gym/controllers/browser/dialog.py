"""`alert`, `confirm` and `prompt`. They stop the page, so they are drawn and operated here."""

import json
import textwrap
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gui_gym import actions
from gui_gym.controllers.browser.devtools import Command, Message
from gui_gym.controllers.protocol import Pixels
from gui_gym.elements import Box, Element, Size

_MARK = "__guiGym:"
_MOST_LINES = 8
_MOST_CHARACTERS = 2_000


class Dialog:
    """An open dialog, which takes all input until it is answered."""

    def __init__(self, opening: Message, screen: Size, app: Any) -> None:
        message = opening["message"]
        self.app = app
        """The page's probe, which the runtime sends along since it cannot be asked now."""
        if message.startswith(_MARK):
            message, self.app = json.loads(message.removeprefix(_MARK))
        self._kind = opening["type"]
        self._message = " ".join(message[:_MOST_CHARACTERS].split())
        self._text = opening.get("defaultPrompt", "")
        self._text_is_selected = True
        self._screen = screen
        self._unit = unit = max(10, min(16, screen.width // 16))
        width = min(screen.width - unit, 28 * unit)
        self._lines = textwrap.wrap(self._message, max(1, 2 * width // unit - 6))[:_MOST_LINES]
        rows = 1.3 * len(self._lines) + (7 if self._kind == "prompt" else 4.5)
        self._box = Box((screen.width - width) // 2, unit, width, round(rows * unit))

    @property
    def elements(self) -> tuple[Element, ...]:
        """The dialog, its field and its buttons."""
        (x, y, width, height), unit = self._box, self._unit
        elements = [Element(1, "alertdialog", self._message, self._box)]
        if self._kind == "prompt":
            box = Box(x + unit, y + height - round(5.5 * unit), width - 2 * unit, 2 * unit)
            elements.append(Element(2, "textbox", "", box, self._text, ("focused",), depth=1))
        for place, name in enumerate(["OK"] if self._kind == "alert" else ["OK", "Cancel"], 1):
            box = Box(x + width - 6 * unit * place, y + height - 3 * unit, 5 * unit, 2 * unit)
            elements.append(Element(len(elements) + 1, "button", name, box, depth=1))
        return tuple(elements)

    def paint(self, page: Pixels | None) -> Pixels:
        """Draw the dialog over the page's last frame."""
        if page is None:
            image = Image.new("RGB", self._screen, "gray")
        else:
            image = Image.fromarray(page // 2)
        canvas, unit = ImageDraw.Draw(image), self._unit
        font = ImageFont.load_default(unit)
        for element in self.elements:
            x, y, width, height = element.box
            fill, ink = ("#0b57d0", "white") if element.name == "OK" else ("white", "black")
            canvas.rounded_rectangle((x, y, x + width, y + height), unit // 3, fill, "#777")
            if element.role == "button":
                canvas.text(element.box.center, element.name, ink, font, anchor="mm")
            elif element.role == "textbox":
                shown = element.value[-(2 * width // unit - 4) :]
                canvas.text((x + unit // 2, y + unit), shown, ink, font, anchor="lm")
        for row, line in enumerate(self._lines):
            canvas.text(
                (self._box.x + unit, self._box.y + unit * (1 + 1.3 * row)), line, "black", font
            )
        return np.array(image)

    def respond(self, action: actions.Action) -> Command | None:
        """Take an action, and return the command that closes the dialog if it does."""
        match action:
            case actions.Click(button="left"):
                for element in self.elements:
                    if element.role == "button" and element.box.contains(*action.point):
                        return self._close(accept=element.name == "OK")
            case actions.Key(keys="enter" | "escape"):
                return self._close(accept=action.keys == "enter")
            case actions.Key(keys="ctrl+a"):
                self._text_is_selected = True
            case actions.Key(keys="backspace"):
                self._edit(self._kept_text()[:-1])
            case actions.Type():
                typed, enter, _ = action.text.replace("\t", "").partition("\n")
                if typed:
                    self._edit(self._kept_text() + typed)
                if enter:
                    return self._close(accept=True)
        return None

    def _kept_text(self) -> str:
        return "" if self._text_is_selected else str(self._text)

    def _edit(self, text: str) -> None:
        self._text, self._text_is_selected = text, False

    def _close(self, *, accept: bool) -> Command:
        return "Page.handleJavaScriptDialog", {"accept": accept, "promptText": self._text}
