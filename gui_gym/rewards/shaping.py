"""Rewards as pure functions of an episode's recorded steps."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from gui_gym.config import load_object, unknown
from gui_gym.errors import ConfigError
from gui_gym.rewards.trajectories.rubric import Verdict

Ending = Literal["done", "fail", "application", "lost", "budget"]
"""The agent said `done` or `fail`, the application ended or was lost, or the steps ran out."""


@dataclass(frozen=True)
class Step:
    """The record of one step. An episode's first record is its reset, which has no action."""

    observation: Mapping[str, Any]
    action: str = ""
    error: str = ""
    milestones: tuple[str, ...] = ()
    broken_guards: tuple[str, ...] = ()
    progress: float = 0.0
    ending: Ending | None = None
    score: float = 0.0
    success: bool = False
    upstream_score: float | None = None
    points: tuple[tuple[int, int], ...] = ()
    """Where the action was aimed: its target, and the end of a drag."""

    png: bytes | None = field(default=None, repr=False)
    """The screenshot as a file, if the backend had one."""

    verdict: Verdict | None = None
    """The grounds for the score, if the whole trajectory was judged."""


Shaping = Callable[[Sequence[Step]], float]
"""Given the reset and every step so far, return the reward of the last step."""


@dataclass(frozen=True)
class Dense:
    """Pay `weight` for progress as it changes, and the rest of 1 for success."""

    weight: float = 0.5

    def __post_init__(self) -> None:
        if not 0 <= self.weight < 1:
            raise ConfigError(f"weight must be in [0, 1) for success to win, got {self.weight}")

    def __call__(self, steps: Sequence[Step]) -> float:
        before, now = steps[-2:]
        return self.weight * (now.progress - before.progress) + (1 - self.weight) * now.success


def sparse(steps: Sequence[Step]) -> float:
    """Pay 1 for success and nothing else."""
    return float(steps[-1].success)


@dataclass(frozen=True)
class Potential:
    """Pay for success, and shape with progress as a potential that is 0 at the end."""

    gamma: float = 1.0
    """Below 1, a failure's undiscounted return falls with its progress, which misleads GRPO."""

    def __call__(self, steps: Sequence[Step]) -> float:
        before, now = steps[-2:]
        potential = 0.0 if now.ending else now.progress
        return sparse(steps) + self.gamma * potential - before.progress


_BUILT_IN: dict[str, Shaping] = {"dense": Dense(), "sparse": sparse, "potential": Potential()}


def load_shaping(reward: str | Shaping) -> Shaping:
    """Resolve a built-in name, `module:function` or a callable."""
    shaping = reward
    if isinstance(reward, str):
        shaping = load_object(reward) if ":" in reward else _BUILT_IN.get(reward, reward)
    if not callable(shaping):
        raise ConfigError(unknown("reward", reward, [*_BUILT_IN, "module:function"]))
    return shaping


def last_reward(shaping: Shaping, steps: Sequence[Step]) -> float:
    """Return what `shaping` pays for the last step, which must be a finite number."""
    reward = shaping(steps)
    if not hasattr(reward, "__float__") or not math.isfinite(reward):
        raise ConfigError(f"the shaping {shaping!r} returned {reward!r}, not a finite number")
    return float(reward)


def rewards_of(steps: Sequence[Step], reward: str | Shaping = "dense") -> list[float]:
    """Score a recorded episode under any shaping, with no backend."""
    shaping = load_shaping(reward)
    return [last_reward(shaping, steps[:end]) for end in range(2, len(steps) + 1)]


def return_of(steps: Sequence[Step], reward: str | Shaping = "dense") -> float:
    """Return the sum of a recorded episode's rewards."""
    return math.fsum(rewards_of(steps, reward))
