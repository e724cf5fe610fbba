"""Pointer and keyboard actions as XTEST events."""

import re
from collections.abc import Iterator

from gui_gym import actions
from gui_gym.controllers.desktop import x11
from gui_gym.errors import ActionError

_BUTTONS = {"left": 1, "middle": 2, "right": 3}
_WHEEL_BUTTONS = {"up": 4, "down": 5, "left": 6, "right": 7}
_DRAG_MOVES = 5
_DRAG_PAUSES = (250,) * 4
"""Enough to show each passing selection. The status bar keeps the width of those that it showed."""

_BEFORE_ENTER_MILLISECONDS = 250
"""A file dialog enables its Save button only 150 ms after a name is typed."""

_SPARE_KEYCODES = range(208, 256)
"""Media keys, which are bound to the characters that the US layout lacks."""

_BURSTS = re.compile(rf"[^\n\t]{{1,{len(_SPARE_KEYCODES)}}}|[\n\t]")
_KEYSYMS = {
    "ctrl": 0xFFE3,
    "alt": 0xFFE9,
    "shift": 0xFFE1,
    "meta": 0xFFEB,
    "menu": 0xFF67,
    "enter": 0xFF0D,
    "\n": 0xFF0D,
    "tab": 0xFF09,
    "\t": 0xFF09,
    "space": 0x20,
    "plus": 0x2B,
    "backspace": 0xFF08,
    "delete": 0xFFFF,
    "insert": 0xFF63,
    "escape": 0xFF1B,
    "left": 0xFF51,
    "up": 0xFF52,
    "right": 0xFF53,
    "down": 0xFF54,
    "home": 0xFF50,
    "end": 0xFF57,
    "pageup": 0xFF55,
    "pagedown": 0xFF56,
    **{f"f{number}": 0xFFBD + number for number in range(1, 13)},
}

Pauses = Iterator[int]
"""Each item asks that the application catch up, and then have that many milliseconds."""


class Hands:
    """Sends the events of actions, and remembers which keys are held."""

    def __init__(self, server: x11.Connection) -> None:
        self._server = server
        self._held: set[int] = set()
        self._bound: dict[int, int] = {}
        self._layout: dict[int, tuple[int, bool]] = {}
        for keycode, (plain, shifted) in reversed(server.keysyms().items()):
            if keycode not in _SPARE_KEYCODES:
                self._layout |= {shifted: (keycode, True), plain: (keycode, False)}

    def perform(self, action: actions.Action) -> Pauses:
        """Send an action's events, a burst at a time."""
        match action:
            case actions.PointerAction():
                self._move(*action.point)
                yield 0
                yield from self._at_pointer(action)
            case actions.MouseDown() | actions.MouseUp():
                is_down = isinstance(action, actions.MouseDown)
                kind = x11.BUTTON_PRESS if is_down else x11.BUTTON_RELEASE
                self._server.fake_input(kind, _BUTTONS[action.button])
            case actions.Wait():
                yield round(action.seconds * 1000)
            case actions.Type():
                yield from self._type(action.text)
            case actions.Key():
                self._tap(*action.keys.split("+"))
            case actions.KeyDown():
                self._held.update(self._press(action.key))
            case actions.KeyUp():
                self._release([code for code in self._keycodes(action.key) if code in self._held])
            case _:
                raise ActionError(f"{action.verb} is not possible on this desktop")

    def _at_pointer(self, action: actions.PointerAction) -> Pauses:
        match action:
            case actions.Click():
                for _ in range(action.count):
                    yield from self._click(_BUTTONS[action.button], 0)
            case actions.LongPress():
                yield from self._click(_BUTTONS["left"], 1000)
            case actions.Scroll():
                for _ in range(action.amount):
                    self._server.fake_input(x11.BUTTON_PRESS, _WHEEL_BUTTONS[action.direction])
                    self._server.fake_input(x11.BUTTON_RELEASE, _WHEEL_BUTTONS[action.direction])
                    yield 0
            case actions.Drag():
                yield from self._drag(action)

    def _move(self, x: float, y: float) -> None:
        self._server.fake_input(x11.MOTION, x=int(x), y=int(y))

    def _click(self, button: int, milliseconds: int) -> Pauses:
        self._server.fake_input(x11.BUTTON_PRESS, button)
        yield milliseconds
        self._server.fake_input(x11.BUTTON_RELEASE, button)
        yield 0

    def _drag(self, action: actions.Drag) -> Pauses:
        x, y = action.point
        self._server.fake_input(x11.BUTTON_PRESS, _BUTTONS["left"])
        yield 100
        for share in (move / _DRAG_MOVES for move in range(1, _DRAG_MOVES + 1)):
            self._move(x + (int(action.to_x) - x) * share, y + (int(action.to_y) - y) * share)
            yield from _DRAG_PAUSES
        self._server.fake_input(x11.BUTTON_RELEASE, _BUTTONS["left"])

    def _type(self, text: str) -> Pauses:
        for burst in _BURSTS.findall(text):
            foreign = [
                each for each in dict.fromkeys(map(_keysym, burst)) if each not in self._layout
            ]
            if not self._bound.keys() >= set(foreign):
                self._bound = dict(zip(foreign, _SPARE_KEYCODES, strict=False))
                self._server.bind(_SPARE_KEYCODES[0], foreign)
                yield 0
            if burst == "\n":
                yield _BEFORE_ENTER_MILLISECONDS
            for character in burst:
                self._tap(character)
            yield 0

    def _tap(self, *keys: str) -> None:
        self._release(self._press(*keys))

    def _press(self, *keys: str) -> list[int]:
        """Press what is not held already, and return its keycodes."""
        keycodes = dict.fromkeys(code for key in keys for code in self._keycodes(key))
        pressed = [keycode for keycode in keycodes if keycode not in self._held]
        for keycode in pressed:
            self._server.fake_input(x11.KEY_PRESS, keycode)
        return pressed

    def _release(self, keycodes: list[int]) -> None:
        self._held.difference_update(keycodes)
        for keycode in reversed(keycodes):
            self._server.fake_input(x11.KEY_RELEASE, keycode)

    def _keycodes(self, key: str) -> list[int]:
        keysym = _keysym(key)
        keycode, needs_shift = self._layout.get(keysym) or (self._bound[keysym], False)
        return [*self._keycodes("shift"), keycode] if needs_shift else [keycode]


def _keysym(key: str) -> int:
    if key in _KEYSYMS:
        return _KEYSYMS[key]
    return ord(key) if ord(key) < 0x100 else 0x1000000 + ord(key)
