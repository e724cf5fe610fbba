"""The proof that a task's rewards are right."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np

from gui_gym.actions import Done, Fail, Wait
from gui_gym.controllers.android import AndroidStart
from gui_gym.controllers.vm import VmStart
from gui_gym.envs.env import core_of
from gui_gym.envs.task import Solution
from gui_gym.errors import TaskError
from gui_gym.rewards.shaping import Step, return_of


@dataclass(frozen=True)
class Proof:
    """What `verify` found for one task and seed."""

    task: str
    seed: int
    has_solution: bool
    problems: tuple[str, ...]


def verify(env: gym.Env[Any, Any], task: str, seed: int) -> Proof:
    """Play one seed of a task in every way whose outcome is known. A broken backend raises."""
    trial = _Trial(env, task, seed)
    problems: list[str] = []
    try:
        problems.extend(trial.problems())
    except TaskError as error:
        problems.append(f"{trial.playing}: {error}")
    return Proof(task, seed, trial.has_solution, tuple(problems))


class _Trial:
    def __init__(self, env: gym.Env[Any, Any], task: str, seed: int) -> None:
        self._env, self._task, self._seed = core_of(env), task, seed
        self.has_solution = False
        self.playing = ""

    def problems(self) -> Iterator[str]:
        nothing = self._play("doing nothing", [str(Wait())])
        task = self._env.task
        self.has_solution = task.solution is not None
        yield from self._expect_return(nothing, 0)
        if task.solution:
            solved = self._play("the solution", task.solution)
            yield from self._expect_solved(solved)
            yield from self._check_replay(solved)
        if task.feasible and not (task.solution and solved[-1].ending == "done"):
            yield from self._expect_return(self._play("fail", [str(Fail())]), 0)
        for name, solution in task.other_solutions.items():
            yield from self._expect_solved(self._play(f"the route {name!r}", solution))
        for name, near_miss in task.near_misses.items():
            steps = self._play(f"the near miss {name!r}", near_miss)
            yield from self._refusals(steps)
            if steps[-1].success:
                yield f"{self.playing} succeeds"

    def _play(self, name: str, actions: Solution | Iterable[str]) -> list[Step]:
        """Play actions until the episode ends, with `done` after them if it has not."""
        self.playing = name
        self._env.reset(seed=self._seed, options={"task": self._task})
        for action in actions(self._env.view) if callable(actions) else actions:
            self._env.step(str(action))
            if self._env.steps[-1].ending:
                return self._env.steps
        self._env.step(Done())
        return self._env.steps

    def _check_replay(self, solved: Sequence[Step]) -> Iterator[str]:
        """Repeat the solution. Its `done` becomes `fail`, which must take all progress back."""
        gives_up = solved[-1].ending == "done"
        actions = [step.action for step in solved[1:]]
        replayed = self._play("the replay", [*actions[:-1], str(Fail())] if gives_up else actions)
        # A VM or a device runs on real time, and shows a clock.
        is_repeatable = not isinstance(self._env.task.start, VmStart | AndroidStart)
        compared = solved[:-1] if gives_up else solved
        for number, (first, second) in enumerate(zip(compared, replayed, strict=False)):
            if differing := _differences(first, second, is_repeatable):
                yield f"the replay differs at step {number} {first.action}: {differing}"
                return
        if gives_up:
            self.playing = "fail after the solution's work"
            yield from self._expect_return(replayed, 0)

    def _expect_solved(self, steps: Sequence[Step]) -> Iterator[str]:
        yield from self._refusals(steps)
        yield from self._expect_return(steps, 1)
        if steps[-1].ending == "budget":
            yield f"{self.playing} does not end within the step budget"

    def _expect_return(self, steps: Sequence[Step], expected: float) -> Iterator[str]:
        total, last = return_of(steps), steps[-1]
        if not math.isclose(total, expected, abs_tol=1e-9):
            yield (
                f"{self.playing} returns {total:.3g}, not {expected} (score {last.score:.3g}, "
                f"milestones {list(last.milestones)}, broken guards {list(last.broken_guards)})"
            )

    def _refusals(self, steps: Sequence[Step]) -> Iterator[str]:
        for step in steps:
            if step.error and step.ending != "lost":
                yield f"{self.playing} is refused at {step.action}: {step.error}"


def _differences(first: Step, second: Step, with_screens: bool) -> str:
    seen = first.observation if with_screens else {}
    parts = [key for key in seen if not np.array_equal(seen[key], second.observation[key])]
    fields = ("milestones", "progress", "ending", "score")
    return ", ".join(parts + [key for key in fields if getattr(first, key) != getattr(second, key)])
