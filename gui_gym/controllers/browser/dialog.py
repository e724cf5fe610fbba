"""`alert`, `confirm` and `prompt`. They stop the page, so they are drawn and operated here."""

import json
from typing import Any

from gui_gym import actions
from gui_gym.controllers.browser.devtools import Command
from gui_gym.controllers.browser.overlay import Modal, row
from gui_gym.controllers.browser.tab import DialogOpened
from gui_gym.elements import Element, Size

_MOST_CHARACTERS = 2_000


class Dialog(Modal):
    """An open dialog."""

    def __init__(self, opened: DialogOpened, screen: Size, app: Any) -> None:
        super().__init__(opened.tab, screen)
        self.app = json.loads(opened.probed).get("app", app)
        """The page's probe."""
        self._kind = opened.event["type"]
        self._message = " ".join(opened.event["message"][:_MOST_CHARACTERS].split())
        self._text = opened.event.get("defaultPrompt", "")
        self._text_is_selected = True

    @property
    def elements(self) -> tuple[Element, ...]:
        rows = [row("textbox", "", self._text, ("focused",))] if self._kind == "prompt" else []
        buttons = ["OK"] if self._kind == "alert" else ["OK", "Cancel"]
        return self._laid_out("alertdialog", self._message, rows, buttons)

    def respond(self, action: actions.Action) -> Command | None:
        if (clicked := self._clicked(action)) and clicked.role == "button":
            return self._close(accept=clicked.name == "OK")
        match action:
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
