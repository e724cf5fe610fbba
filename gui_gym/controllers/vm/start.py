"""Where an episode on a VM starts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from gui_gym.config import unknown
from gui_gym.controllers.protocol import Controller
from gui_gym.controllers.vm.applications import APPLICATIONS
from gui_gym.controllers.vm.guest import Guest, Platform
from gui_gym.elements import Size
from gui_gym.errors import ConfigError
from gui_gym.settings import Settings

Probe = Callable[[Guest, Callable[[], str]], Any]


@dataclass(frozen=True)
class VmStart:
    """What to do to a VM before the agent sees it."""

    name: str
    """Tells this task from all others. A VM remembers the names that were played on it."""

    set_up: Callable[[Guest], object] | None = field(default=None, repr=False)
    applications: Sequence[str] = ()
    """What must be installed, by the names in `gui_gym.controllers.vm.APPLICATIONS`."""

    platform: Platform | None = None
    """The one that it needs, if it does not run on both."""

    clean_up: Callable[[Guest], object] | None = field(default=None, repr=False)
    """Undoes an episode. Without it, only a VM that can be reset plays this task twice."""

    probe: Probe | None = field(default=None, repr=False)
    """Reads `state.app` after each step, given the guest and a getter of that step's XML tree."""

    window_classes: Mapping[Platform, str] = field(default_factory=dict, repr=False, hash=False)
    """The application's. If it has no window when an action begins, the backend has failed."""

    def __post_init__(self) -> None:
        for name in set(self.applications).difference(APPLICATIONS):
            raise ConfigError(unknown("application", name, APPLICATIONS))

    def make_controller(self, size: Size, settings: Settings) -> Controller[Any]:
        from gui_gym.controllers.vm.controller import VmController

        return VmController(size, settings)

    @classmethod
    def usable_at_once(
        cls, starts: Sequence[Self], settings: Settings, repeats: bool
    ) -> int | None:
        from gui_gym.controllers.vm.pool import count_vms, require_repeatable

        if repeats:
            require_repeatable(starts, settings)
        return count_vms(settings)
