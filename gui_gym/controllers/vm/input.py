"""Actions as the events that `inside.screen` plays. They are data, and never become code."""

import re
from collections.abc import Iterator

from gui_gym import actions
from gui_gym.errors import ActionError

Event = tuple[str | float, ...]

MOST_CHARACTERS = 500
"""Longer text goes in several requests, so that typing it cannot outlast a deadline."""

_DRAG_MOVES = 5
_HOVER, _HOLD = ("pause", 0.01), ("pause", 0.05)
_CATCH_UP = ("catch_up", 5)
_BEFORE_ENTER = ("pause", 0.25)
"""A file dialog ignores Enter until it has checked the name, 150 ms after the last key."""

_TYPED_KEYS = {"\n": "enter", "\t": "tab"}
_PRESSING_KEYS = frozenset({"enter", "space", "alt"})


def batches_of(action: actions.Action) -> list[list[Event]]:
    """Return the events of each request that an action takes."""
    if isinstance(action, actions.Type):
        starts = range(0, len(action.text) or 1, MOST_CHARACTERS)
        return [list(_typing(action.text[at : at + MOST_CHARACTERS])) for at in starts]
    return [_events(action)]


def may_press_a_button(action: actions.Action) -> bool:
    """Whether its keys can press a button, which GTK holds down for 250 ms before it acts."""
    if isinstance(action, actions.Type):
        return action.text.endswith(("\n", " "))
    return isinstance(action, actions.Key) and not _PRESSING_KEYS.isdisjoint(action.keys.split("+"))


def _events(action: actions.Action) -> list[Event]:
    match action:
        case actions.PointerAction():
            return [("move", *action.point), _HOVER, *_at_pointer(action)]
        case actions.MouseDown() | actions.MouseUp():
            return [("button", action.button, isinstance(action, actions.MouseDown))]
        case actions.KeyDown() | actions.KeyUp():
            return [("key", action.key, isinstance(action, actions.KeyDown))]
        case actions.Key():
            return _chord(*action.keys.split("+"))
        case actions.Wait():
            return []
    raise ActionError(f"{action.verb} is not possible on a VM")


def _at_pointer(action: actions.PointerAction) -> list[Event]:
    match action:
        case actions.Click():
            return _press(action.button) * action.count
        case actions.LongPress():
            return _press("left", ("pause", 1))
        case actions.Scroll():
            return [("wheel", action.direction)] * action.amount
        case actions.Drag():
            return _press("left", _HOLD, *_path(action))
    return []


def _press(button: str, *meanwhile: Event) -> list[Event]:
    return [("button", button, True), *meanwhile, ("button", button, False)]


def _path(drag: actions.Drag) -> Iterator[Event]:
    x, y = drag.point
    for share in (move / _DRAG_MOVES for move in range(1, _DRAG_MOVES + 1)):
        yield (
            "move",
            round(x + (int(drag.to_x) - x) * share),
            round(y + (int(drag.to_y) - y) * share),
        )
        yield _HOLD


def _chord(*keys: str) -> list[Event]:
    return [*(("key", key, True) for key in keys), *(("key", key, False) for key in keys[::-1])]


def _typing(text: str) -> Iterator[Event]:
    first_enter = text.find("\n")
    for match in re.finditer(r"[^\n\t]+|[\n\t]", text):
        part = match[0]
        if 0 < match.start() == first_enter:
            yield from (_CATCH_UP, _BEFORE_ENTER, _CATCH_UP)
        if part in _TYPED_KEYS:
            yield from (*_chord(_TYPED_KEYS[part]), _CATCH_UP)
        else:
            yield "text", part
