"""The file chooser. It offers the task's files and the episode's downloads, and no others."""

import base64
import mimetypes
from collections.abc import Mapping

from gui_gym import actions
from gui_gym.controllers.browser.devtools import Command
from gui_gym.controllers.browser.overlay import Modal, row
from gui_gym.controllers.browser.tab import FilesWanted
from gui_gym.elements import Element, Size

_HAND_OVER = "function (chosen) { __guiGym.functions.chooseFiles(this, chosen) }"
_ROWS_FOR_THE_REST = 5
_TYPES = mimetypes.MimeTypes()


class Chooser(Modal):
    """An open file chooser. A click or a typed name selects, and Open or Enter hands over."""

    def __init__(self, wanted: FilesWanted, screen: Size, files: Mapping[str, bytes]) -> None:
        super().__init__(wanted.tab, screen)
        resolve = ("DOM.resolveNode", {"backendNodeId": wanted.event["backendNodeId"]})
        [reply] = self.tab.replies(self.tab.send(resolve))
        self._field = reply.get("result", {}).get("object", {}).get("objectId", "")
        self._takes_several = wanted.event["mode"] == "selectMultiple"
        self._files = files
        self._names = sorted(files)
        self._selected: list[str] = []
        self._first = 0
        self._room = max(1, screen.height // (2 * self._unit) - _ROWS_FOR_THE_REST)

    @property
    def elements(self) -> tuple[Element, ...]:
        shown = self._names[self._first : self._first + self._room]
        rows = [row("option", name, "", ("selected",) * (name in self._selected)) for name in shown]
        message = "Choose files" if self._takes_several else "Choose a file"
        if not shown:
            message += ": there are none"
        elif len(shown) < len(self._names):
            message += f" ({len(shown)} of {len(self._names)}; scroll for more)"
        return self._laid_out("dialog", message, rows, ["Open", "Cancel"])

    def respond(self, action: actions.Action) -> Command | None:
        clicked = self._clicked(action)
        match action:
            case actions.Click() if clicked and clicked.role == "option":
                self._select(clicked.name, toggle=action.count == 1)
                return self._open() if action.count > 1 else None
            case actions.Click() if clicked:
                return self._open() if clicked.name == "Open" else self._hand_over([])
            case actions.Key(keys="enter" | "escape"):
                return self._open() if action.keys == "enter" else self._hand_over([])
            case actions.Scroll(direction="up" | "down"):
                self._show_from(self._first + action.amount * (-1) ** (action.direction == "up"))
            case actions.Type():
                name, enter, _ = action.text.partition("\n")
                if name in self._files:
                    self._select(name, toggle=False)
                    self._show_from(self._names.index(name))
                return self._open() if enter and (not name or name in self._files) else None
        return None

    def _show_from(self, place: int) -> None:
        self._first = max(0, min(place, len(self._names) - self._room))

    def _select(self, name: str, *, toggle: bool) -> None:
        others = [each for each in self._selected if each != name and self._takes_several]
        is_dropped = toggle and self._takes_several and name in self._selected
        self._selected = others if is_dropped else [*others, name]

    def _open(self) -> Command | None:
        return self._hand_over(self._selected) if self._selected else None

    def _hand_over(self, names: list[str]) -> Command:
        chosen = [
            (name, _TYPES.guess_type(name)[0] or "", base64.b64encode(self._files[name]).decode())
            for name in names
        ]
        return "Runtime.callFunctionOn", {
            "objectId": self._field,
            "functionDeclaration": _HAND_OVER,
            "arguments": [{"value": chosen}],
        }
