"""Pointer and keyboard actions on a tab."""

import itertools
import re
from collections.abc import Callable
from typing import Any

from gui_gym import actions
from gui_gym.controllers.browser import runtime
from gui_gym.controllers.browser.devtools import Command
from gui_gym.controllers.browser.keyboard import Keyboard
from gui_gym.controllers.browser.tab import Tab
from gui_gym.controllers.browser.tabs import Tabs
from gui_gym.errors import ActionError

WHEEL_NOTCH_PIXELS = 40
_DRAG_MOVES = 5
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
_WHEEL_SIGNS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
# Enter and Tab go alone, since the keys after them may belong to another page or to a dialog.
_BURSTS = re.compile(r"[^\n\t]{1,64}|[\n\t]")


class Hands:
    """One episode's pointer and keyboard.

    The wheel and scrollbars are worked by `js/scrolling.js`. The compositor's own scrolling runs on
    real time, and leaves it in a state in which a requested frame never comes.
    """

    def __init__(self, tabs: Tabs, scale: float) -> None:
        self._tabs = tabs
        self.tab = tabs.front
        """The tab that was in front when the action began."""
        self._scale = scale
        self._zoom = 1.0
        self._keyboard = Keyboard()
        self._pixel = (0, 0)
        self._buttons: dict[str, None] = {}
        self._holds_scrollbar = False

    @property
    def holds_a_button(self) -> bool:
        """Whether a drag may be under way."""
        return bool(self._buttons)

    def chord(self, keys: str) -> frozenset[str]:
        """Return the keys that pressing `keys` now amounts to, with the held ones."""
        return frozenset([*keys.split("+"), *self._keyboard.held])

    @property
    def _point(self) -> tuple[float, float]:
        """The pointer's place in the page's CSS pixels."""
        scale = self._scale * self._zoom
        return self._pixel[0] / scale, (self._pixel[1] - self._tabs.strip_height) / scale

    def leave(self) -> None:
        """Take the pointer off the page, which would otherwise hover where it last was."""
        self.tab.post(self._mouse_event("mouseMoved", x=-1, y=-1))

    def perform(self, action: actions.Action, hold: Callable[[], None]) -> None:
        """Do an action, and wait until the page has taken it. `hold` lets a long press last."""
        self._take_up(self._tabs.front)
        if isinstance(action, actions.PointerAction):
            self._move(*action.point)
        match action:
            case actions.Move():
                pass
            case actions.Click():
                for count in range(1, action.count + 1):
                    self._send(
                        *self._press(action.button, count), *self._lift(action.button, count)
                    )
            case actions.LongPress() | actions.Drag():
                self._send(*self._press("left"))
                self._glide(action.to_x, action.to_y) if isinstance(
                    action, actions.Drag
                ) else hold()
                self._send(*self._lift("left"))
            case actions.Scroll():
                distance = action.amount * WHEEL_NOTCH_PIXELS
                self._scroll(*(sign * distance for sign in _WHEEL_SIGNS[action.direction]))
            case actions.MouseDown():
                self._send(*self._press(action.button))
            case actions.MouseUp():
                self._send(*self._lift(action.button))
            case _:
                self._use_keyboard(action)

    def _take_up(self, tab: Tab) -> None:
        self.tab = tab

    def _use_keyboard(self, action: actions.Action) -> None:
        event = self._keyboard.event
        match action:
            case actions.KeyDown() | actions.KeyUp():
                self._send(event(action.key, isinstance(action, actions.KeyDown)))
            case actions.Key():
                keys = [key for key in action.keys.split("+") if key not in self._keyboard.held]
                presses = [event(key, True) for key in keys]
                self._send(*presses, *(event(key, False) for key in reversed(keys)))
            case actions.Type():
                for before, burst in itertools.pairwise(["", *_BURSTS.findall(action.text)]):
                    if before == "\n":  # Otherwise the rest would race a form that it has sent.
                        self._tabs.pass_time(0)
                    self._send(*(event(each, down) for each in burst for down in (True, False)))
            case _:
                raise ActionError(f"a browser cannot {action.verb}")

    def _scroll(self, delta_x: int, delta_y: int) -> None:
        self._ask("wheel", delta_x, delta_y, sorted(self._keyboard.held))

    def _glide(self, to_x: float, to_y: float) -> None:
        (x, y), to_x, to_y = self._pixel, int(to_x), int(to_y)
        for move in range(1, _DRAG_MOVES + 1):
            share = move / _DRAG_MOVES
            self._move(round(x + (to_x - x) * share), round(y + (to_y - y) * share))

    def _move(self, x: int, y: int) -> None:
        self._pixel = (x, y)
        if self._holds_scrollbar:
            self._ask("dragScrollbar")
        else:
            self._send(self._mouse_event("mouseMoved", button=next(iter(self._buttons), "none")))

    def _press(self, button: str, count: int = 1) -> list[Command]:
        if self._ask("pressScrollbar", button):
            self._holds_scrollbar = True
            return []
        # What hovering has begun to load may move things about.
        self.tab.await_loading()
        self._holds_scrollbar, self._buttons[button] = False, None
        return [self._mouse_event("mousePressed", button=button, clickCount=count)]

    def _lift(self, button: str, count: int = 1) -> list[Command]:
        self._holds_scrollbar = False
        if button not in self._buttons:
            return []
        del self._buttons[button]
        return [self._mouse_event("mouseReleased", button=button, clickCount=count)]

    def _mouse_event(self, kind: str, **details: Any) -> Command:
        return "Input.dispatchMouseEvent", {
            "type": kind,
            "x": self._point[0],
            "y": self._point[1],
            "buttons": sum(_BUTTON_BITS[button] for button in self._buttons),
            "modifiers": self._keyboard.modifier_bits,
            **details,
        }

    def _send(self, *events: Command) -> None:
        """An event may be answered with an error, if it closes the document that it reaches."""
        self.tab.replies(self.tab.send(*events))

    def _ask(self, function: str, *arguments: object) -> Any:
        return runtime.ask(self.tab, function, *self._point, *arguments)
