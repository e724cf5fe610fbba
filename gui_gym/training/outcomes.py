"""Played episodes, reduced to what processes exchange and what the metrics need."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from gui_gym.errors import BackendError
from gui_gym.rewards import Step
from gui_gym.runs.episode import Episode, Job
from gui_gym.training.encoding import frame_hash
from gui_gym.training.tasks import Source


@dataclass(frozen=True)
class Outcome:
    """An episode without its screens and tokens. Each list has an entry for every reply."""

    job: Job
    rewards: Sequence[float]
    states: Sequence[Hashable]
    prompts: Sequence[Hashable] = ()
    choices: int = 0
    entropy: float = 0.0
    """Summed over its choices."""

    success: bool = False
    milestones: dict[str, bool] = field(default_factory=dict)
    """Whether each was reached at some step."""

    unscored: str = ""

    @classmethod
    def of(cls, episode: Episode) -> Outcome:
        """Reduce an episode that a policy played."""
        samples = [reply.sample for reply in episode.replies]
        reached = {name for step in episode.steps for name in step.milestones}
        return cls(
            episode.job,
            episode.rewards,
            list(map(_state, episode.steps[:-1])),
            [(each.context.opening.frame, hash(each.context.tokens)) for each in samples],
            sum(len(each.choices) for each in samples),
            sum(choice.entropy for each in samples for choice in each.choices),
            episode.success,
            {name: name in reached for name in episode.milestones},
            episode.unscored,
        )

    @property
    def total_reward(self) -> float:
        """The return."""
        return math.fsum(self.rewards)

    @property
    def task(self) -> str:
        """Its task, as metrics name it."""
        return Source(self.job.env, self.job.task).label


def keep_scored(outcomes: Sequence[Outcome], max_unscored: float) -> list[Outcome]:
    """Return those that have a score, or raise `BackendError` if too many have none."""
    causes = [each.unscored for each in outcomes if each.unscored]
    if len(causes) > max_unscored * len(outcomes):
        raise BackendError(
            f"training stopped: {len(causes)} of {len(outcomes)} episodes could not be scored, "
            f"more than max_unscored ({max_unscored:.0%}). Run `gui-gym doctor`. "
            f"The commonest cause: {max(causes, key=causes.count)}"
        )
    return [each for each in outcomes if not each.unscored]


def milestone_rates(scored: Sequence[Outcome]) -> dict[str, float]:
    """Return, by `task/milestone`, the share of the task's episodes that reached it."""
    return means(
        (f"{each.task}/{name}", is_reached)
        for each in scored
        for name, is_reached in each.milestones.items()
    )


def means(pairs: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Average the values of each name."""
    values = defaultdict(list)
    for name, value in pairs:
        values[name].append(value)
    return {name: fmean(each) for name, each in values.items()}


def _state(step: Step) -> Hashable:
    seen = step.observation
    tree = hashlib.sha256(seen.get("a11y", "").encode(errors="replace")).digest()
    return tree, frame_hash(seen.get("screenshot")), step.milestones
