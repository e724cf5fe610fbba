"""An episode to play, and one that has been played."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from gui_gym.agents.protocol import Reply
from gui_gym.rewards import Step
from gui_gym.rewards.trajectories.rubric import Rubric

AWAITING = "awaiting judgement"
"""How `unscored` begins for an episode that was played to its end and lacks only its verdict."""


@dataclass(frozen=True)
class Job:
    """An episode to play. Those of a group differ only in `attempt`."""

    seed: int
    task: str | None = None
    attempt: int = 0
    env: str = field(default="", repr=False)
    """The id to play it in, where a run has several."""


@dataclass
class Episode:
    """A played job."""

    job: Job
    task: str = ""
    backend: str = ""
    milestones: tuple[str, ...] = ()
    """The names of all the task's milestones."""

    steps: list[Step] = field(default_factory=list)
    """The env's record: the reset, then one entry for each reply."""

    replies: list[Reply] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)
    seconds: float = 0.0
    faults: int = 0
    unscored: str = ""
    """Why the episode has no score, if it has none. It then belongs in no mean and no group."""

    is_demonstration: bool = False
    """Whether a person has offered it as one, whatever its score."""

    rubric: Rubric | None = None

    @property
    def is_over(self) -> bool:
        """Whether it has ended or was given up."""
        return bool(self.unscored or (self.steps and self.steps[-1].ending))

    @property
    def success(self) -> bool:
        """Whether the task was done."""
        return not self.unscored and self.steps[-1].success

    @property
    def total_reward(self) -> float:
        """The return."""
        return math.fsum(self.rewards)

    def _repr_html_(self) -> str:
        from gui_gym.runs.recording import record_of
        from gui_gym.runs.viewer import episode_html

        encoders: dict[str, Callable[[], bytes]] = {}
        record = record_of(self, encoders.__setitem__)
        return episode_html(record, lambda frame: encoders[frame]())
