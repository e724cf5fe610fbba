"""Deciding whether a trajectory meets its rubric."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from gui_gym.controllers.protocol import Pixels
from gui_gym.errors import ConfigError, ServiceError, SetupError
from gui_gym.rewards.judge import Judge, shared_judge
from gui_gym.rewards.milestones import State
from gui_gym.rewards.shaping import Step
from gui_gym.rewards.trajectories import questions
from gui_gym.rewards.trajectories.exhibits import Exhibit, exhibits_of, present
from gui_gym.rewards.trajectories.ocr import missing_components
from gui_gym.rewards.trajectories.questions import Decision
from gui_gym.rewards.trajectories.rubric import Method, Rubric, Subtask, Verdict


@dataclass(frozen=True)
class JudgedBy:
    """The evaluator of a task with a rubric. With no `method`, it leaves judging for later."""

    rubric: Rubric
    method: Method | None

    def __call__(self, state: State) -> Verdict:
        if self.method is None:
            raise ServiceError("the env was made with judge=later")
        try:
            return judge_trajectory(self.rubric, state.steps, self.method)
        except (SetupError, ConfigError) as error:
            # The episode has been played, so a run keeps it and goes on.
            raise ServiceError(str(error)) from error


def judge_trajectory(rubric: Rubric, steps: Sequence[Step], method: Method) -> Verdict:
    """Judge an episode, from its reset to its last step.

    A judge that is down or unreadable raises `ServiceError`, and one that is not set `SetupError`.
    """
    judge, began = shared_judge(), time.monotonic()
    hearing, exhibits = _Hearing(judge, method), exhibits_of(steps)
    components = () if method.skip_key_components else rubric.key_components
    if missing := missing_components(components, [each.screenshot for each in exhibits]):
        lacks = ", ".join(map(repr, missing))
        decision = Decision(False, f"No screenshot has every key component; the best lacks {lacks}")
    elif rubric.subtasks:
        decision = hearing.decide_each(rubric.subtasks, exhibits)
    else:
        decision = hearing.decide(rubric.description, exhibits, {})
    given, made = hearing.spent["input_tokens"], hearing.spent["output_tokens"]
    settings = judge.settings
    cost = (given * settings.input_price + made * settings.output_price) / 1e6
    return Verdict(*decision, settings.model, method, time.monotonic() - began, given, made, cost)


class _Hearing:
    """The questions about one trajectory, and what they cost."""

    def __init__(self, judge: Judge, method: Method) -> None:
        self._judge, self._method = judge, method
        self.spent: Counter[str] = Counter()

    def decide(self, task: str, exhibits: Sequence[Exhibit], notes: Mapping[str, str]) -> Decision:
        known = [f"Note from an earlier app on {{{label}}}: {x}" for label, x in notes.items()]
        shown = present(exhibits, self._method.action_mode)
        material = ["\n".join([f"Task: {task}", *known]), *shown]
        return self._ask(questions.decision_prompt(self._method), material, questions.read_decision)

    def decide_each(self, subtasks: Sequence[Subtask], exhibits: Sequence[Exhibit]) -> Decision:
        visits = self._visits(subtasks, exhibits)
        for subtask, visit in zip(subtasks, visits, strict=True):
            if not visit:
                return Decision(False, f"{subtask.app} was not visited for: {subtask.description}")
        if any(first.stop > second.start for first, second in pairwise(visits)):
            return Decision(False, "The apps were not visited one after the other, in order")
        needed = {label for subtask in subtasks for label in subtask.recalls}
        notes: dict[str, str] = {}
        reasons = []
        for subtask, visit in zip(subtasks, visits, strict=True):
            seen = exhibits[visit.start : visit.stop]
            recalled = {label: notes[label] for label in subtask.recalls if label in notes}
            success, reason = self.decide(subtask.description, seen, recalled)
            outcome = "done" if success else "not done"
            place = f"{subtask.app}, screenshots {visit.start + 1}-{visit.stop}"
            reasons.append(f"{place}: {outcome}. {reason}".strip())
            if not success:
                return Decision(False, " ".join(reasons))
            if subtask.memory in needed:
                notes[subtask.memory] = self._note(subtask.memory, seen)
        return Decision(True, " ".join(reasons))

    def _visits(self, subtasks: Sequence[Subtask], exhibits: Sequence[Exhibit]) -> list[range]:
        stages = [f"Stage {n}, in {x.app}: {x.description}" for n, x in enumerate(subtasks, 1)]
        read = partial(questions.read_ranges, stages=len(subtasks), screenshots=len(exhibits))
        material = ["\n".join(stages), *present(exhibits, "no_action")]
        return self._ask(questions.RANGES_PROMPT, material, read)

    def _note(self, topic: str, exhibits: Sequence[Exhibit]) -> str:
        material = [f"Topic: {topic}", *present(exhibits, "no_action")]
        return self._ask(questions.MEMORY_PROMPT, material, questions.read_note)

    def _ask[T](
        self, prompt: str, material: Sequence[str | Pixels], read: Callable[[str], T | None]
    ) -> T:
        return self._judge.ask(prompt, material, read, bill=self.spent)
