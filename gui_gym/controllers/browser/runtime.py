"""The JavaScript that runs in every document before the page's own."""

import functools
import json
from pathlib import Path
from typing import Any

from gui_gym.controllers.browser.devtools import Command, Message
from gui_gym.controllers.browser.tab import Tab
from gui_gym.elements import MAX_ELEMENTS, Box, Element
from gui_gym.errors import BackendError, TaskError

_MODULES = (
    "base",
    "frames",
    "clock",
    "isolation",
    "touch",
    "pickers",
    "scrolling",
    "positioned",
    "roles",
    "tree",
    "main",
)
_GONE = ("context was destroyed", "navigated or closed", "Cannot find", "Promise was collected")


@functools.cache
def runtime_script(*, touch: bool) -> Command:
    """Return the command that installs the modules of `js/`, in one scope."""
    folder = Path(__file__).parent / "js"
    modules = "\n".join((folder / f"{name}.js").read_text() for name in _MODULES)
    constants = f"const MAX_ELEMENTS={MAX_ELEMENTS},HAS_TOUCH={json.dumps(touch)}"
    return _on_new_document(f"(() => {{'use strict';{constants};{modules}}})()")


def episode_script(script: str, probe: str) -> Command:
    """Return the command that gives each top document a task's script and probe."""
    return _on_new_document(
        f"if (window === top) {{\n{script}\n;__guiGym.probe = () => ({probe}\n)}}"
    )


def carry_script(**carried: object) -> Command:
    """Return the command that tells new documents the time, the seed and the clipboard."""
    return _on_new_document(f"__guiGym.begin({json.dumps(carried)})")


def _on_new_document(source: str) -> Command:
    return "Page.addScriptToEvaluateOnNewDocument", {"source": source}


def call(function: str, *arguments: object) -> Command:
    """Return the command that calls a function of `js/main.js`."""
    expression = f"__guiGym.call({json.dumps(function)}, {json.dumps(arguments)})"
    return "Runtime.evaluate", {"expression": expression, "awaitPromise": True}


def ask(tab: Tab, function: str, *arguments: object) -> Any:
    """Make a `call`, and return what it `returned`."""
    return returned(tab.replies(tab.send(call(function, *arguments)))[0])


def returned(reply: Message) -> Any:
    """Return what a `call` gave, or `None` if its document was replaced meanwhile."""
    if "error" in reply:
        if any(phrase in reply["error"]["message"] for phrase in _GONE):
            return None
        raise BackendError(f"the page could not be read: {reply['error']['message']}")
    if failure := reply["result"].get("exceptionDetails"):
        description = failure.get("exception", {}).get("description", failure["text"])
        if "__guiGym.probe" in description:
            raise TaskError(f"the task's probe failed: {description.splitlines()[0]}")
        raise BackendError(f"the page could not be read: {description}")
    return json.loads(reply["result"]["result"]["value"])


def read_elements(rows: list[list[Any]]) -> tuple[Element, ...]:
    """Turn the rows of `js/tree.js` into elements."""
    return tuple(
        [
            Element(number, role, name, Box(*box), value, tuple(states), depth, at and tuple(at))
            for number, (role, name, box, value, states, depth, at) in enumerate(rows, 1)
        ]
    )
