"""Actions as `input` commands, and as calls to uiautomator2 for what those cannot do."""

import math
import re
import string
from collections.abc import Callable, Iterator
from functools import partial

from gui_gym import actions
from gui_gym.controllers.android.automator import Automator
from gui_gym.elements import Size
from gui_gym.errors import ActionError

Stroke = Callable[[], object]

HOME, BACK, WAKE_UP = 3, 4, 224

_MODIFIERS = {"ctrl": (113, 0x3000), "alt": (57, 0x12), "shift": (59, 0x41), "meta": (117, 0x30000)}
"""The left key's code, and its bits of the meta state."""

_KEY_CODES = {
    **{name: code for name, (code, _) in _MODIFIERS.items()},
    **{digit: 7 + number for number, digit in enumerate(string.digits)},
    **{letter: 29 + number for number, letter in enumerate(string.ascii_lowercase)},
    **{sign: 68 + number for number, sign in enumerate("`-=[]\\;'/@")},
    **{f"f{number}": 130 + number for number in range(1, 13)},
    "up": 19,
    "down": 20,
    "left": 21,
    "right": 22,
    ",": 55,
    ".": 56,
    "tab": 61,
    "space": 62,
    "enter": 66,
    "backspace": 67,
    "plus": 81,
    "menu": 82,
    "pageup": 92,
    "pagedown": 93,
    "escape": 111,
    "delete": 112,
    "home": 122,
    "end": 123,
    "insert": 124,
}
_TYPED_KEYS = {"\n": "enter", "\t": "tab"}
_PIECES = re.compile(r"(?:[^%]|%(?!s)){1,500}%?|%")
"""`input text` turns "%s" into a space and has no escape, so no piece holds one."""

_API_WITH_CHORDS = 33
_LONG_PRESS_MS, _SWIPE_MS = 1000, 500
_NOTCHES_PER_SCREEN = 10
_MOST_SWIPES = 10


def strokes_of(action: actions.Action, size: Size, automator: Automator) -> list[Stroke]:
    """Return what there is to send. An `ActionError` comes before any of it."""
    send = partial(_input, automator)
    match action:
        case actions.Click(button="left"):
            return [send("tap", *action.point)] * action.count
        case actions.Click():
            raise ActionError(f"a touch screen has no {action.button} click; use long_press")
        case actions.LongPress():
            return [send("swipe", *action.point, *action.point, _LONG_PRESS_MS)]
        case actions.Drag():
            return [send("swipe", *action.point, int(action.to_x), int(action.to_y), _SWIPE_MS)]
        case actions.Scroll():
            path, count = _swipes(action, size)
            return [send("swipe", *path, _SWIPE_MS)] * count
        case actions.Type():
            return list(_typing(action.text, automator))
        case actions.Key():
            return [_chord(action.keys, automator)]
        case actions.Back() | actions.Home():
            return [send("keyevent", BACK if isinstance(action, actions.Back) else HOME)]
    raise ActionError(f"{action.verb} is not possible on Android")


def _input(automator: Automator, *arguments: object) -> Stroke:
    return partial(automator.android.run, "input", *arguments)


def _swipes(scroll: actions.Scroll, size: Size) -> tuple[tuple[int, ...], int]:
    """Return a finger's path, and how often it is taken."""
    axis = int(scroll.direction in ("up", "down"))
    notch = size[axis] / _NOTCHES_PER_SCREEN
    # From an edge a swipe would be the system's gesture, and towards one it would be a tap.
    start = min(max(scroll.point[axis], notch), size[axis] - notch)
    room = -start if scroll.direction in ("down", "right") else size[axis] - 1 - start
    distance = min(scroll.amount * notch, _MOST_SWIPES * abs(room))
    count = min(math.ceil(distance / abs(room)), _MOST_SWIPES)
    first, last = list(scroll.point), list(scroll.point)
    first[axis], last[axis] = round(start), round(start + math.copysign(distance / count, room))
    return (*first, *last), count


def _typing(text: str, automator: Automator) -> Iterator[Stroke]:
    for part in re.findall(r"[^\n\t]+|[\n\t]", text):
        if part in _TYPED_KEYS:
            yield _chord(_TYPED_KEYS[part], automator)
        elif part.isascii():
            yield from (_input(automator, "text", piece) for piece in _PIECES.findall(part))
        elif automator.has_server:
            yield partial(automator.paste, part)
        else:
            first = next(each for each in part if not each.isascii())
            raise ActionError(
                f"{first!r} cannot be typed without uiautomator2, so nothing was; ASCII can be"
            )


def _chord(chord: str, automator: Automator) -> Stroke:
    *held, key = chord.split("+")
    if key not in _KEY_CODES:
        if held:
            raise ActionError(f"Android has no {key!r} key for a chord")
        return _input(automator, "text", key)
    if not held:
        return _input(automator, "keyevent", _KEY_CODES[key])
    if automator.has_server:
        meta_state = sum(_MODIFIERS[each][1] for each in held)
        return partial(automator.call, "pressKeyCode", _KEY_CODES[key], meta_state)
    if automator.android.api_level < _API_WITH_CHORDS:
        raise ActionError("before Android 13, a key chord needs uiautomator2")
    return _input(automator, "keycombination", *(_KEY_CODES[each] for each in (*held, key)))
