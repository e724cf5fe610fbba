"""A US keyboard, as DevTools key events."""

import string
from typing import NamedTuple

from gui_gym.controllers.browser.devtools import Command

_MODIFIER_BITS = {"alt": 1, "ctrl": 2, "meta": 4, "shift": 8}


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


class Keyboard:
    """Remembers which modifiers are held, which DevTools does not."""

    def __init__(self) -> None:
        self.held: set[str] = set()

    @property
    def modifier_bits(self) -> int:
        """The held modifiers, as DevTools writes them."""
        return sum(_MODIFIER_BITS[key] for key in self.held)

    def event(self, name: str, down: bool) -> Command:
        """Return the event of a key or character going down or up."""
        name = _NAME_OF_CHARACTER.get(name, name)
        if name in _MODIFIER_BITS:
            (self.held.add if down else self.held.discard)(name)
        modifiers = self.held | {"shift"} if name in _UNSHIFTED else self.held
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
