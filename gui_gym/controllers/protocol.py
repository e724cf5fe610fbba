"""What the env needs from a backend."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from gui_gym.actions import Action
from gui_gym.elements import Element, Size
from gui_gym.settings import Settings

Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class Screen:
    """One look at a settled screen. What was not asked for may be `None`."""

    screenshot: Pixels | None
    """Height x width x RGB, in an array that nothing else holds."""

    elements: tuple[Element, ...] | None
    cut: bool = False
    """Whether more was visible than `MAX_ELEMENTS`."""

    app: Any = None
    """Application state that the start asked to have read at every step."""

    png: bytes | None = None
    """The screenshot as a file, if the backend has one anyway."""


class Observer(Protocol):
    """What shows a screen."""

    def observe(self, *, screenshot: bool, tree: bool) -> Screen:
        """Look at the screen, without changing it."""


class Controller[StartT](Observer, Protocol):
    """A screen with a pointer and a keyboard. Constructing one starts and contacts nothing.

    Every method ends within the `timeout` setting, or raises `BackendError`; the next `reset`
    then recovers. `ApplicationLostError` says that the agent closed or hung the application.
    """

    @property
    def backend(self) -> str:
        """What really runs, as `info["backend"]` reports it."""

    def prepare(self, start: StartT) -> None:
        """Hear that an equal `start` will probably be next. Returns at once."""

    def reset(self, start: StartT) -> None:
        """Show `start`, with nothing left of earlier episodes. May raise `SetupError`."""

    def perform(self, action: Action) -> None:
        """Do an action whose points are on the screen, and let the application's time pass.

        One that this backend cannot do raises `ActionError` before any of it is done.
        """

    def close(self) -> None:
        """Free everything. Safe at any time, and more than once."""


class Start(Protocol):
    """Where an episode begins, as plain data: a page, or an application and its files."""

    def make_controller(self, size: Size, settings: Settings) -> Controller[Any]:
        """Construct the controller that can show this."""


@runtime_checkable
class Scarce(Protocol):
    """A start whose envs may each need a machine or a site to themselves."""

    @classmethod
    def usable_at_once(
        cls, starts: Sequence[Self], settings: Settings, repeats: bool
    ) -> int | None:
        """Return how many envs can play these now, or `None` for any number.

        With `repeats`, what cannot be undone raises `SetupError`.
        """
