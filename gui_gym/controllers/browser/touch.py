"""Pointer actions as touches."""

import math
from collections.abc import Callable

from gui_gym import actions
from gui_gym.controllers.browser import runtime
from gui_gym.controllers.browser.devtools import Command
from gui_gym.controllers.browser.input import Hands
from gui_gym.controllers.browser.tab import Tab
from gui_gym.errors import ActionError

_TAP_SLOP_PIXELS = 10


class Fingers(Hands):
    """One episode's finger and keyboard. `js/touch.js` is the other half."""

    _landed: tuple[float, float] | None = None
    """Where the finger came down, while it is on the screen."""

    @property
    def holds_a_button(self) -> bool:
        return self._landed is not None or super().holds_a_button

    def perform(self, action: actions.Action, hold: Callable[[], None]) -> None:
        if getattr(action, "button", "left") != "left":
            raise ActionError("a touch screen has no such button; try long_press")

        def hold_finger() -> None:
            hold()
            self._is_tap = False
            self._ask("holdTouch")

        super().perform(action, hold_finger)

    def _take_up(self, tab: Tab) -> None:
        if tab is not self.tab:
            self._landed = None
        self.tab, self._zoom = tab, runtime.ask(tab, "zoom") or 1

    def _scroll(self, delta_x: int, delta_y: int) -> None:
        x, y = self._pixel
        self._land(is_swipe=True)
        self._glide(x - delta_x, y - delta_y)
        self._send(*self._lift("left"))
        self._pixel = (x, y)

    def _move(self, x: int, y: int) -> None:
        if self._buttons:
            super()._move(x, y)
            return
        self._pixel = (x, y)
        if self._landed is None:
            return
        if self._is_tap and math.dist(self._landed, self._point) <= _TAP_SLOP_PIXELS:
            return
        if self._is_heard:
            self._touch("touchMove")
        deltas = [before - now for before, now in zip(self._landed, self._point, strict=True)]
        self._landed, self._is_tap = self._point, False
        runtime.ask(self.tab, "pan", *deltas)

    def _press(self, button: str, count: int = 1) -> list[Command]:
        self._land(is_swipe=False)
        return [] if self._landed else super()._press(button, count)

    def _land(self, *, is_swipe: bool) -> None:
        if self._landed:
            self._is_tap = False
            self._send(*self._lift("left"))
        self._is_heard, self._is_tap = bool(self._ask("beginTouch", is_swipe)), not is_swipe
        self._landed = self._point if self._is_heard or is_swipe else None
        if self._is_heard:
            self._touch("touchStart")

    def _lift(self, button: str, count: int = 1) -> list[Command]:
        if self._landed is None:
            return super()._lift(button, count)
        self._landed = None
        if self._is_heard:
            self._touch("touchEnd")
        if not (self._is_tap and self._ask("allowsTap")):
            return []
        super()._move(*self._pixel)
        return [*super()._press(button, count), *super()._lift(button, count)]

    def _touch(self, kind: str) -> None:
        points = [] if kind == "touchEnd" else [{"x": self._point[0], "y": self._point[1]}]
        event = {"type": kind, "touchPoints": points, "modifiers": self._keyboard.modifier_bits}
        self.tab.run_with_frames(("Input.dispatchTouchEvent", event))
