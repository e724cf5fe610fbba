"""Key names, the same on every platform."""

from gui_gym.config import unknown

MODIFIERS = ("ctrl", "alt", "shift", "meta")
NAMED_KEYS = (
    *MODIFIERS,
    *("enter", "tab", "space", "backspace", "delete", "insert", "escape", "menu"),
    *("up", "down", "left", "right", "home", "end", "pageup", "pagedown"),
    *(f"f{number}" for number in range(1, 13)),
)
_ALIASES = {
    **dict.fromkeys(("cmd", "command", "super", "win", "windows"), "meta"),
    **{f"arrow{side}": side for side in ("up", "down", "left", "right")},
    "control": "ctrl",
    "option": "alt",
    "return": "enter",
    "esc": "escape",
    "del": "delete",
    "ins": "insert",
    "pgup": "pageup",
    "pgdn": "pagedown",
    "contextmenu": "menu",
    "+": "plus",
    "minus": "-",
    " ": "space",
}


def canonical_key(name: str) -> str:
    """Return one of `NAMED_KEYS`, "plus", or a lower-case printable ASCII character."""
    key = name.lower() if len(name) == 1 else name.lower().replace("_", "").replace(" ", "")
    key = _ALIASES.get(key, key)
    if key in NAMED_KEYS or key == "plus" or (len(key) == 1 and "!" <= key <= "~"):
        return key
    if len(key) == 1:
        raise ValueError(f"{name!r} is not a key; enter it with type(text=...)")
    raise ValueError(unknown("key", name, NAMED_KEYS))


def canonical_chord(chord: str) -> str:
    """Spell a chord such as "Control + S" as "ctrl+s"."""
    if chord.removesuffix("+")[-1:] in ("", "+"):
        chord = chord.replace("++", "+plus") if len(chord) > 1 else chord.replace("+", "plus")
    keys = [canonical_key(name) for name in chord.split("+")]
    if len(set(keys)) < len(keys) or any(key not in MODIFIERS for key in keys[:-1]):
        raise ValueError("a chord is modifiers and then one key, such as 'ctrl+shift+s'")
    return "+".join(keys)
