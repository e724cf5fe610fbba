"""Where an episode on an Android device starts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from gui_gym.config import require_extra
from gui_gym.controllers.android.device import Android
from gui_gym.controllers.protocol import Controller
from gui_gym.elements import Size
from gui_gym.settings import Settings

SIZE = Size(540, 1200)
"""Half of a Pixel 6's screen."""


@dataclass(frozen=True)
class AndroidStart:
    """What to do to a device before the agent sees it."""

    app: str | None = None
    """The app to stop and open afresh: a name such as "clock", a package, or "package/activity".

    By default, the episode starts on the home screen.
    """

    stop: Sequence[str] = ()
    """Further packages to stop first. Stopping erases nothing."""

    set_up: Callable[[Android], object] | None = field(default=None, repr=False)
    """Runs before the app is opened."""

    erases: str = ""
    """What `set_up` erases, such as "all contacts". A phone then needs `allow_erase`."""

    probe: Callable[[Android], Any] | None = field(default=None, repr=False)
    """Reads `state.app` after each step."""

    needs_uiautomator2: bool = False
    """Whether the task's screen keeps moving, which `uiautomator dump` cannot read."""

    checks_tree: bool = True
    """Whether a check may read `state.elements`.

    Without uiautomator2, a screen that keeps moving then ends the episode as a failure.
    Otherwise the episode goes on, with a tree that says that it was cut.
    """

    def make_controller(self, size: Size, settings: Settings) -> Controller[Any]:
        require_libraries()
        from gui_gym.controllers.android.controller import AndroidController

        return AndroidController(size, settings)

    @classmethod
    def usable_at_once(
        cls, starts: Sequence[Self], settings: Settings, repeats: bool
    ) -> int | None:
        """One on each free device that answers or is an AVD."""
        require_libraries()
        from gui_gym.controllers.android.pool import Pool

        return Pool(settings).count()


def require_libraries() -> None:
    """Name the extra if it is missing."""
    require_extra("android", "adbutils", "uiautomator2")
