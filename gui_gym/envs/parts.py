"""A task's work as a list of parts, from which its milestones, guards and routes all follow."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gui_gym.actions import Action
from gui_gym.elements import Element
from gui_gym.envs.task import Solution, Task, View, click_on
from gui_gym.rewards import Guard, Milestone
from gui_gym.rewards.milestones import Check

Locator = Callable[[View], Element]


@dataclass(frozen=True)
class Part:
    """One piece of the work, such as filling in a field."""

    route: Solution
    milestones: Sequence[Milestone] = ()
    guards: Sequence[Guard] = ()
    slips: Mapping[str, Solution] = field(default_factory=dict)
    """Wrong routes by name. Each makes a near miss, in which all other parts are done right."""


def with_parts(task: Task, parts: Sequence[Part]) -> Task:
    """Give a task the milestones, guards, solution and near misses of its parts."""
    routes = [part.route for part in parts]
    return replace(
        task,
        milestones=[milestone for part in parts for milestone in part.milestones],
        guards=[guard for part in parts for guard in part.guards],
        solution=route(*routes),
        near_misses={
            name: route(*routes[:index], slip, *routes[index + 1 :])
            for index, part in enumerate(parts)
            for name, slip in part.slips.items()
        },
    )


def route(*steps: Action | Solution) -> Solution:
    """Join actions and shorter routes into one."""

    def follow(view: View) -> Iterator[Action]:
        for step in steps:
            yield from [step] if isinstance(step, Action) else step(view)

    return follow


def at(role: str | None = None, name: str | None = None, index: int = 0) -> Locator:
    """Describe an element, to be found when its turn comes."""
    return lambda view: view.find(role, name, index)


def press(target: Locator) -> Solution:
    """Return the route of one click."""
    return lambda view: iter([click_on(target(view))])


def passing(name: str, check: Check) -> Milestone:
    """Return a small, sticky milestone for a state on the way, such as a focused field."""
    return Milestone(name, check, weight=0.25, sticky=True)
