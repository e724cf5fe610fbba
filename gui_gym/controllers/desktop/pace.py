"""Passing a desktop's time in hops, each as soon as it has finished with the last."""

from collections.abc import Callable

from gui_gym.controllers.desktop.activity import Activity
from gui_gym.controllers.desktop.clock import Clock
from gui_gym.controllers.desktop.display import Display
from gui_gym.errors import ApplicationLostError

STEP_MILLISECONDS = 8000
_HOP_MILLISECONDS = 250
_QUIET_HOPS = 6
_MOST_HOPS = 30


class Pace:
    """Moves the clock, and wakes the application to see it."""

    def __init__(self, clock: Clock, display: Display, activity: Activity, timeout: float) -> None:
        self._clock, self._display, self._activity = clock, display, activity
        self._timeout = timeout
        self.doorbell = display.server.root
        """A window that the application owns for as long as it runs."""

    def catch_up(self) -> None:
        """Wait until all input has been dealt with. No time passes."""
        self._display.server.sync()
        if not self._activity.await_idle(self._timeout):
            self._display.server.sync()
            raise ApplicationLostError("the application stopped responding")

    def hop(self, milliseconds: int) -> None:
        """Pass time, and wait for whatever falls due."""
        self.hop_to(self._clock.milliseconds + milliseconds)

    def hop_to(self, milliseconds: int) -> None:
        """Hop to a reading of the clock."""
        self._clock.set(milliseconds)
        self._display.server.nudge(self.doorbell)
        self.catch_up()

    def settle(self, is_working: Callable[[], bool]) -> bool:
        """Hop until the screen is still, and say whether it came to that.

        Timers redraw the toolbars long after an action, so one quiet hop proves nothing.
        """
        quiet = 0
        self._display.remember()
        for _ in range(_MOST_HOPS):
            self.hop(_HOP_MILLISECONDS)
            quiet = 0 if self._display.has_changed() else quiet + 1
            if quiet >= _QUIET_HOPS and not is_working():
                return True
        return False
