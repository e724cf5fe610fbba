"""What a run folder holds. A change that old folders do not fit needs a new `FORMAT_VERSION`."""

import hashlib
import math
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from gui_gym.rewards.shaping import Ending
from gui_gym.rewards.trajectories.rubric import Rubric, Verdict
from gui_gym.runs.episode import AWAITING, Job

FORMAT_VERSION = 1


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class RunRecord(_Record):
    """`run.json`: what was asked for. A run is resumed only if all of this is the same."""

    format_version: Literal[1] = 1
    agent: dict[str, Any]
    """The agent's name and settings, with no secret."""

    arguments: dict[str, Any] = {}
    """Those given to `gym.make`."""

    jobs: list[Job]
    """The episodes to play. Empty for recordings that a person makes."""


class StepRecord(_Record):
    """An action and the screen after it. An episode's first step is its reset, with no action."""

    frame: str | None = None
    """The screenshot's path in the run folder."""

    a11y: str | None = None
    action: str = ""
    points: list[tuple[int, int]] = []
    """Where the action was aimed, on the screen of the step before."""

    text: str = ""
    """The model's own words."""

    error: str = ""
    milestones: list[str] = []
    broken_guards: list[str] = []
    progress: float = 0.0
    reward: float = 0.0


class EpisodeRecord(_Record):
    """One file of `episodes/`."""

    job: Job
    task: str
    backend: str
    instruction: str
    milestones: list[str]
    """The names of all the task's milestones."""

    steps: list[StepRecord]
    ending: Ending | None
    score: float
    success: bool
    upstream_score: float | None = None
    """For an imported task, the score under its benchmark's own rules."""

    unscored: str = ""
    """Why the episode has no score, if it has none. `score` and `success` then mean nothing."""

    rubric: Rubric | None = None
    """What `gui-gym judge` judges it by, if its task is judged by screenshots."""

    verdict: Verdict | None = None
    is_demonstration: bool = False
    """Whether a person has offered it as one, whatever its score."""

    seconds: float = 0.0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0

    @model_validator(mode="after")
    def _check_steps(self) -> Self:
        if not self.steps and (not self.unscored or self.awaits_judgement):
            raise ValueError("an episode that was played has at least its reset among its steps")
        return self

    @property
    def name(self) -> str:
        """What tells it from the other episodes of its run."""
        return name_of(self.job)

    @property
    def actions(self) -> int:
        """How many steps the agent took."""
        return len(self.steps[1:])

    @property
    def awaits_judgement(self) -> bool:
        """Whether it is unscored only for want of a verdict, and so need not be played again."""
        return self.unscored.startswith(AWAITING)

    @property
    def step_ratio(self) -> float | None:
        """Its actions, without a closing `done` or `fail`, for each one that a person needed."""
        if not self.rubric or not self.ending:
            return None
        return (self.actions - (self.ending in ("done", "fail"))) / self.rubric.golden_steps

    @property
    def progress(self) -> float:
        """The progress at the end."""
        return self.steps[-1].progress if self.steps else 0.0

    @property
    def total_reward(self) -> float:
        """The return."""
        return math.fsum(step.reward for step in self.steps)


def name_of(job: Job) -> str:
    """Name a job's file. Task names can hold any character, so they are hashed."""
    task = hashlib.sha256(f"{job.env}\n{job.task}".encode()).hexdigest()[:12]
    return f"{task}-{job.seed}-{job.attempt}"
