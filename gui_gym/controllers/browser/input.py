"""Pointer and keyboard actions as DevTools input events."""

import re
import string
from collections.abc import Iterator
from typing import Any, NamedTuple

from gui_gym import actions
from gui_gym.controllers.browser.devtools import Command
from gui_gym.errors import ActionError

WHEEL_NOTCH_PIXELS = 40
_DRAG_MOVES = 5
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
_MODIFIER_BITS = {"alt": 1, "ctrl": 2, "meta": 4, "shift": 8}
_WHEEL_SIGNS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_BURSTS = re.compile(r"[^\n\t]{1,64}|[\n\t]")


class _Key(NamedTuple):
    key: str
    code: str = ""
    number: int = 0
    text: str = ""


_SHIFTED = dict(
    zip(
        string.ascii_lowercase + "1234567890;=,-./`[\\]'",
        string.ascii_uppercase + '!@#$%^&*():+<_>?~{|}"',
        strict=True,
    )
)
_UNSHIFTED = {shifted: plain for plain, shifted in _SHIFTED.items()}
_PUNCTUATION = zip(
    ";=,-./`[\\]'",
    (
        *("Semicolon", "Equal", "Comma", "Minus", "Period", "Slash", "Backquote"),
        *("BracketLeft", "Backslash", "BracketRight", "Quote"),
    ),
    (*range(186, 193), *range(219, 223)),
    strict=True,
)
_NAMED = {
    "Backspace": 8,
    "Tab": 9,
    "Escape": 27,
    "PageUp": 33,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
    "Insert": 45,
    "Delete": 46,
    **{f"F{number}": 111 + number for number in range(1, 13)},
}
_KEYS = {
    **{name.lower().removeprefix("arrow"): _Key(name, name, code) for name, code in _NAMED.items()},
    **{c: _Key(c, f"Key{c.upper()}", ord(c.upper()), c) for c in string.ascii_lowercase},
    **{c: _Key(c, f"Digit{c}", ord(c), c) for c in string.digits},
    **{c: _Key(c, code, number, c) for c, code, number in _PUNCTUATION},
    "enter": _Key("Enter", "Enter", 13, "\r"),
    "space": _Key(" ", "Space", 32, " "),
    "menu": _Key("ContextMenu", "ContextMenu", 93),
    "shift": _Key("Shift", "ShiftLeft", 16),
    "ctrl": _Key("Control", "ControlLeft", 17),
    "alt": _Key("Alt", "AltLeft", 18),
    "meta": _Key("Meta", "MetaLeft", 91),
}
_NAME_OF_CHARACTER = {"\n": "enter", "\t": "tab", " ": "space", "plus": "+"}


class Hands:
    """The pointer's place and what is held down, which DevTools does not remember."""

    def __init__(self, scale: float) -> None:
        self._scale = scale
        self._point = (0.0, 0.0)
        self._buttons: dict[str, None] = {}
        self._modifiers: set[str] = set()

    @property
    def holds_a_button(self) -> bool:
        """Whether a drag may be under way."""
        return bool(self._buttons)

    def bursts(self, action: actions.Action) -> Iterator[list[Command]]:
        """Yield an action's events in groups. The page must take each before the next is sent."""
        match action:
            case actions.Click():
                move = [self._move(*action.point)]
                for count in range(1, action.count + 1):
                    yield [*move, *(self._button(action.button, d, count) for d in (True, False))]
                    move = []
            case actions.Move():
                yield [self._move(*action.point)]
            case actions.Drag():
                yield from self._drag(action)
            case actions.Scroll():
                x, y = (
                    sign * action.amount * WHEEL_NOTCH_PIXELS
                    for sign in _WHEEL_SIGNS[action.direction]
                )
                yield [self._move(*action.point)]
                yield [self._mouse("mouseWheel", deltaX=x, deltaY=y)]
            case actions.MouseDown() | actions.MouseUp():
                yield [self._button(action.button, isinstance(action, actions.MouseDown))]
            case actions.KeyDown() | actions.KeyUp():
                yield [self._key(action.key, isinstance(action, actions.KeyDown))]
            case actions.Key():
                keys = [key for key in action.keys.split("+") if key not in self._modifiers]
                presses = [self._key(key, True) for key in keys]
                yield presses + [self._key(key, False) for key in reversed(keys)]
            case actions.Type():
                for burst in _BURSTS.findall(action.text):
                    yield [self._key(each, down) for each in burst for down in (True, False)]
            case _:
                raise ActionError(f"a browser cannot {action.verb}")

    def _drag(self, drag: actions.Drag) -> Iterator[list[Command]]:
        (x, y), to_x, to_y = drag.point, int(drag.to_x), int(drag.to_y)
        yield [self._move(x, y), self._button("left", True)]
        # One at a time, or the browser would merge them as its timing happens to allow.
        for move in range(1, _DRAG_MOVES + 1):
            share = move / _DRAG_MOVES
            yield [self._move(round(x + (to_x - x) * share), round(y + (to_y - y) * share))]
        yield [self._button("left", False)]

    def _move(self, x: int, y: int) -> Command:
        self._point = (x / self._scale, y / self._scale)
        return self._mouse("mouseMoved", button=next(iter(self._buttons), "none"))

    def _button(self, button: str, down: bool, count: int = 1) -> Command:
        if down:
            self._buttons[button] = None
        else:
            self._buttons.pop(button, None)
        kind = "mousePressed" if down else "mouseReleased"
        return self._mouse(kind, button=button, clickCount=count)

    def _mouse(self, kind: str, **details: Any) -> Command:
        return "Input.dispatchMouseEvent", {
            "type": kind,
            "x": self._point[0],
            "y": self._point[1],
            "buttons": sum(_BUTTON_BITS[button] for button in self._buttons),
            "modifiers": sum(_MODIFIER_BITS[key] for key in self._modifiers),
            **details,
        }

    def _key(self, name: str, down: bool) -> Command:
        name = _NAME_OF_CHARACTER.get(name, name)
        if name in _MODIFIER_BITS:
            (self._modifiers.add if down else self._modifiers.discard)(name)
        modifiers = self._modifiers | {"shift"} if name in _UNSHIFTED else self._modifiers
        name = _UNSHIFTED.get(name, name)
        key = _KEYS.get(name) or _Key(name, text=name)
        if "shift" in modifiers and name in _SHIFTED:
            key = key._replace(key=_SHIFTED[name], text=_SHIFTED[name])
        text = key.text if down and modifiers <= {"shift"} else ""
        return "Input.dispatchKeyEvent", {
            "type": "keyUp" if not down else "keyDown" if text else "rawKeyDown",
            "key": key.key,
            "code": key.code,
            "windowsVirtualKeyCode": key.number,
            "text": text,
            "modifiers": sum(_MODIFIER_BITS[each] for each in modifiers),
        }
