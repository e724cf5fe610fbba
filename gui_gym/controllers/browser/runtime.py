"""The JavaScript that runs in every document before the page's own."""

import functools
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from gui_gym.controllers.browser.devtools import Command, Message
from gui_gym.controllers.browser.tab import Shared, Tab
from gui_gym.elements import MAX_ELEMENTS, Box, Element
from gui_gym.errors import BackendError, TaskError

MOST_STOPS = 1000
"""How often the clocks stand still for the network in one step. Then they run on regardless."""

_MODULES = (
    "base",
    "frames",
    "clock",
    "isolation",
    "files",
    "typed",
    "touch",
    "pickers",
    "scrolling",
    "positioned",
    "roles",
    "tree",
    "main",
)
_GONE = (
    "context was destroyed",
    "navigated or closed",
    "Cannot find",
    "Promise was collected",
    "given id not found",
)


@functools.cache
def runtime_script(*, touch: bool) -> str:
    """Return the modules of `js/`, in one scope."""
    folder = Path(__file__).parent / "js"
    modules = "\n".join((folder / f"{name}.js").read_text() for name in _MODULES)
    constants = f"const MAX_ELEMENTS={MAX_ELEMENTS},HAS_TOUCH={json.dumps(touch)}"
    return f"(() => {{'use strict';{constants};{modules}}})()"


def episode_script(script: str, probe: str) -> str:
    """Return the script that gives each top document a task's script and probe."""
    return f"if (window === top) {{\n{script}\n;__guiGym.probe = () => ({probe}\n)}}"


def carry_script(**carried: object) -> str:
    """Return the script that tells new documents the time, the seed and the clipboard."""
    return f"__guiGym.begin({json.dumps(carried)})"


def call(function: str, *arguments: object) -> Command:
    """Return the command that calls a function of `js/main.js`."""
    expression = f"__guiGym.call({json.dumps(function)}, {json.dumps(arguments)})"
    return "Runtime.evaluate", {"expression": expression, "awaitPromise": True}


def ask(tab: Tab, function: str, *arguments: object) -> Any:
    """Make a `call`, and return what it `returned`."""
    return returned(tab.replies(tab.send(call(function, *arguments)))[0])


def run_clocks(shared: Shared, tabs: Callable[[], Sequence[Tab]], milliseconds: int) -> None:
    """Let time pass in tabs, also in any that open meanwhile. It stands still while one loads."""
    left: dict[Tab, int | bool] = {}
    while unfinished := [tab for tab in tabs() if left.get(tab) is not False or not tab.is_quiet]:
        shared.stops += bool(left)
        may_stop = shared.stops < MOST_STOPS
        for tab in unfinished:
            tab.await_loading()
            wanted = int(left.get(tab, milliseconds))
            answer = ask(tab, "advance", wanted, may_stop)
            left[tab] = wanted if answer is None else answer and int(answer)
            tab.traffic.polls.pass_time(wanted - left[tab])
        if not may_stop:
            return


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


def read_elements(rows: list[list[Any]], first_id: int) -> tuple[Element, ...]:
    """Turn the rows of `js/tree.js` into elements."""
    return tuple(
        [
            Element(number, role, name, Box(*box), value, tuple(states), depth, at and tuple(at))
            for number, (role, name, box, value, states, depth, at) in enumerate(rows, first_id)
        ]
    )
