"""Tasks that ask for a change to a device's records: its settings, contacts, alarms or files."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from gui_gym.controllers.android import AndroidStart
from gui_gym.envs.task import Draw, Task
from gui_gym.errors import ServiceError
from gui_gym.rewards import Guard, Milestone, State

Records = Sequence[Any]
Goal = Callable[[Records], object]

_AREA_CODES = ("202", "206", "212", "303", "312", "404", "415", "503", "512", "617", "702", "808")


def changing(
    start: AndroidStart,
    instruction: str,
    goals: Mapping[str, Goal],
    *,
    may_change: Callable[[Any], bool] = lambda _: False,
    most_new: int = 0,
    max_steps: int = 20,
) -> Task:
    """Ask for all `goals`, of the records that the start's probe reads.

    Each goal is a milestone. Records must stay as they were at reset, but for those that
    `may_change`, and at most `most_new` may be added or changed. So trying it all earns nothing.
    """

    def is_done(state: State) -> bool:
        return all(goal(state.app) for goal in goals.values())

    def guarded(task: Task, at_reset: State) -> Task:
        if is_done(at_reset):
            raise ServiceError(f"the set-up of {task.name} had no effect: its goal holds already")
        before: Counter[Hashable] = Counter(at_reset.app)
        kept = Guard(
            "the rest is kept", lambda now: all(map(may_change, before - Counter(now.app)))
        )
        spare = Guard("no extras", lambda now: (Counter(now.app) - before).total() <= most_new)
        return replace(task, guards=[kept, spare])

    return Task(
        start=replace(start, checks_tree=False),
        instruction=instruction,
        evaluator=is_done,
        milestones=[Milestone(name, _of_records(goal)) for name, goal in goals.items()],
        max_steps=max_steps,
        complete=guarded,
    )


def _of_records(goal: Goal) -> Callable[[State], object]:
    return lambda state: goal(state.app)


def having(**fields: object) -> Goal:
    """Return the goal that one record has all these values."""
    return lambda records: any(
        all(getattr(each, name) == value for name, value in fields.items()) for each in records
    )


def lacking(**fields: object) -> Goal:
    """Return the goal that no record has all these values."""
    return lambda records: not having(**fields)(records)


def phone_numbers(draw: Draw, count: int) -> list[str]:
    """Draw from 555-0100 to 555-0199, which are kept for fiction."""
    lines = draw.sample(range(100), count)
    return [f"{draw.word(_AREA_CODES)}-555-01{line:02}" for line in lines]


def dialled(number: str) -> str:
    """Return a number's digits, without the country code that an app may add."""
    return "".join(filter(str.isdecimal, number)).removeprefix("1")
