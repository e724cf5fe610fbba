"""What the rollout loop needs from an agent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import gymnasium as gym

from gui_gym.elements import Element, Size


@dataclass(frozen=True)
class Reply:
    """An agent's answer for one step."""

    action: str
    sample: Any = None
    """Whatever the agent wants kept with the step, such as the tokens that it drew."""


@dataclass(frozen=True)
class Turn:
    """One episode's request for an action."""

    observation: Mapping[str, Any]
    replies: Sequence[Reply]
    """The agent's earlier replies in this episode."""

    seed: int
    """Different for every step of every episode, and the same when a run is repeated."""

    env: gym.Env[Any, Any]

    @property
    def elements(self) -> Sequence[Element]:
        """The visible elements, in the observation's coordinates."""
        elements: Sequence[Element] = self.env.get_wrapper_attr("elements")
        return elements

    @property
    def size(self) -> Size:
        """The size of the screen that the agent is shown."""
        size: Size = self.env.get_wrapper_attr("size")
        return size


class Agent(Protocol):
    """Chooses the next action of several episodes at once."""

    def act(self, turns: Sequence[Turn]) -> Sequence[Reply]:
        """Return one reply for each turn."""
