"""What a trajectory is judged by, and what came of it. Run folders store both."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from gui_gym.config import unknown
from gui_gym.errors import ConfigError

ReasoningMode = Literal["direct", "result_only"]
ActionMode = Literal["with_action", "text_action", "no_action"]


@dataclass(frozen=True)
class Subtask:
    """The part of a task that is done in one visit to an app."""

    app: str
    description: str
    history: bool = False
    """Whether each `{label}` in the description stands for an earlier subtask's memory."""

    memory: str | None = None
    """The label of what its screens show that later subtasks need."""

    @property
    def recalls(self) -> list[str]:
        """The labels of the memories that it is judged with."""
        return re.findall(r"\{([^{}]*)\}", self.description) if self.history else []


@dataclass(frozen=True)
class Rubric:
    """All that is needed to judge a trajectory, with no device and no task file."""

    description: str
    golden_steps: int
    """How many actions a person needed."""

    key_components: tuple[str, ...] = ()
    """Texts that must all be on one screenshot."""

    subtasks: tuple[Subtask, ...] = ()
    """If there are any, each is judged alone, and the description is not."""


@dataclass(frozen=True)
class Method:
    """How the judge is asked."""

    reasoning_mode: ReasoningMode = "direct"
    action_mode: ActionMode = "with_action"
    skip_key_components: bool = False

    def __post_init__(self) -> None:
        for name, kind in (("reasoning_mode", ReasoningMode), ("action_mode", ActionMode)):
            if getattr(self, name) not in get_args(kind):
                raise ConfigError(unknown(name, getattr(self, name), get_args(kind)))

    def __str__(self) -> str:
        skipped = ", no key components" * self.skip_key_components
        return f"{self.reasoning_mode}, {self.action_mode}{skipped}"


@dataclass(frozen=True)
class Verdict:
    """A trajectory's score with its grounds. An evaluator may return one in place of a number."""

    success: bool
    reason: str
    model: str
    method: Method
    seconds: float = 0.0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0

    def __float__(self) -> float:
        return float(self.success)

    def is_by(self, model: str, method: Method) -> bool:
        """Whether it may be counted together with that judge's verdicts."""
        return (self.model, self.method) == (model, method)
