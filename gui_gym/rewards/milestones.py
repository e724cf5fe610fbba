"""Checks of application state, and the progress that they add up to."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gui_gym.controllers.protocol import Observer, Pixels, Screen
from gui_gym.elements import Element
from gui_gym.errors import TaskError
from gui_gym.rewards.shaping import Step


class State:
    """What a check may read after a step. Checks never change the application."""

    steps: Sequence[Step] = ()
    """For an evaluator: the whole episode, from its reset to the step that ended it."""

    def __init__(
        self,
        controller: Observer,
        screen: Screen,
        answer: str = "",
        reason: str | None = None,
    ) -> None:
        self.controller: Any = controller
        """For reads that only one platform offers, such as a file's content."""
        self.app = screen.app
        """What the task's start asked to have read at every step, such as a page's `probe`."""
        self.answer = answer
        """The text given to `done`."""
        self.reason = reason
        """The text given to `fail`, or `None` unless the agent gave up."""
        self._screen = screen

    @cached_property
    def elements(self) -> tuple[Element, ...]:
        """The visible elements, read on demand if the tree is not being observed."""
        if self._screen.elements is not None:
            return self._screen.elements
        return self.controller.observe(screenshot=False, tree=True).elements or ()

    @cached_property
    def screenshot(self) -> Pixels:
        """The screen's pixels, read on demand if they are not being observed."""
        pixels = self._screen.screenshot
        if pixels is None:
            pixels = self.controller.observe(screenshot=True, tree=False).screenshot
        assert pixels is not None
        return pixels


Check = Callable[[State], object]


@dataclass(frozen=True)
class Milestone:
    """A part of the work. It counts while its check holds; a `sticky` one, once it has held."""

    name: str
    check: Check
    weight: float = 1.0
    sticky: bool = False

    def __post_init__(self) -> None:
        if not self.name or "," in self.name:
            raise TaskError(f"a milestone needs a name without commas, got {self.name!r}")
        if not 0 < self.weight < math.inf:
            raise TaskError(f"milestone {self.name!r} needs a positive weight, got {self.weight}")


@dataclass(frozen=True)
class Guard:
    """Something that holds at reset and must not be damaged."""

    name: str
    check: Check


class Progress:
    """Follows one episode's milestones and guards, from the state at reset."""

    def __init__(
        self, milestones: Sequence[Milestone], guards: Sequence[Guard], at_reset: State
    ) -> None:
        self._guards = guards
        self._milestones = [each for each in milestones if not each.check(at_reset)]
        self._reached: list[Milestone] = []
        self.broken = self._broken_guards(at_reset)
        """The names of the guards that do not hold now."""
        if self.broken:
            raise TaskError(f"guards must hold at reset, but these do not: {self.broken}")

    def update(self, state: State) -> None:
        """Run every check on the state after a step."""
        kept = {each.name for each in self._reached if each.sticky}
        self._reached = [
            each for each in self._milestones if each.name in kept or each.check(state)
        ]
        self.broken = self._broken_guards(state)

    @property
    def reached(self) -> tuple[str, ...]:
        """The names of the milestones that hold."""
        return tuple(each.name for each in self._reached)

    @property
    def share(self) -> float:
        """The weighted share of milestones that hold, or 0 while a guard is broken."""
        if self.broken or not self._reached:
            return 0.0
        return _weight(self._reached) / _weight(self._milestones)

    def _broken_guards(self, state: State) -> tuple[str, ...]:
        return tuple(guard.name for guard in self._guards if not guard.check(state))


def _weight(milestones: Sequence[Milestone]) -> float:
    return math.fsum(each.weight for each in milestones)
