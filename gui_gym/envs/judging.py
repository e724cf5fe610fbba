"""The rules that decide an episode's progress, ending and score."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import SupportsFloat

from gui_gym.actions import Action, Done, Fail
from gui_gym.envs.task import Task
from gui_gym.errors import BackendError, ServiceError, TaskError
from gui_gym.rewards.milestones import Progress, State
from gui_gym.rewards.shaping import Ending, Step
from gui_gym.rewards.trajectories.rubric import Verdict


class Referee:
    """Judges one episode of a task, step by step."""

    def __init__(self, task: Task, at_reset: State, max_steps: int) -> None:
        self._task = task
        self._steps_left = max_steps
        self._progress = Progress(task.milestones, task.guards, at_reset)

    def judge(
        self, action: Action | None, state: State, taken: Step, earlier: Sequence[Step]
    ) -> Step:
        """Add its outcome to the record of an action, which is `None` if it was refused."""
        self._steps_left -= 1
        self._progress.update(state)
        ending = self._ending(action, state)
        step = replace(
            taken,
            milestones=self._progress.reached,
            broken_guards=self._progress.broken,
            progress=self._progress.share,
            ending=ending,
        )
        if ending is None:
            return step
        task, state.steps = self._task, (*earlier, step)
        if task.upstream_evaluator:
            upstream_score, _ = self._score(task.upstream_evaluator, ending, state)
            step = replace(step, upstream_score=upstream_score)
        score, verdict = (
            (0.0, None) if step.broken_guards else self._score(task.evaluator, ending, state)
        )
        step = replace(step, score=score, verdict=verdict)
        if score >= task.pass_at:
            return replace(step, success=True, progress=1.0)
        return replace(step, progress=0.0 if ending == "fail" else step.progress)

    def _ending(self, action: Action | None, state: State) -> Ending | None:
        if isinstance(action, Done):
            return "done"
        if isinstance(action, Fail):
            return "fail"
        if self._task.ends_when and self._task.ends_when(state):
            return "application"
        return "budget" if self._steps_left <= 0 else None

    def _score(
        self, evaluator: Callable[[State], SupportsFloat], ending: Ending, state: State
    ) -> tuple[float, Verdict | None]:
        if not self._task.judges_fail and (ending == "fail" or not self._task.feasible):
            return float(ending == "fail" and not self._task.feasible), None
        try:
            score = evaluator(state)
        except BackendError as error:
            # Otherwise a replay would meet it at the same action, and blame the agent.
            raise ServiceError(f"the episode could not be scored: {error}") from error
        if not hasattr(score, "__float__") or math.isnan(score):
            raise TaskError(f"{self._task.name}: the evaluator returned {score!r}, not a number")
        return min(max(float(score), 0.0), 1.0), score if isinstance(score, Verdict) else None
