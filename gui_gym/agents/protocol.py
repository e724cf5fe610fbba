"""What the rollout loop needs from an agent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import gymnasium as gym

from gui_gym.actions import Action
from gui_gym.elements import Element, Size


@dataclass(frozen=True)
class Reply:
    """An agent's answer for one step."""

    action: str | Action
    sample: Any = None
    """Whatever the agent wants kept with the step, such as the tokens that it drew."""

    text: str = ""
    """The model's own words, if they are more than the action."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    """In dollars."""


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
    """Chooses an episode's next action. It is called from several threads, one for each env.

    A `ServiceError` leaves the episode unscored.
    """

    def reply(self, turn: Turn) -> Reply | str:
        """Return the action's text, or a `Reply`."""


@runtime_checkable
class BatchAgent(Protocol):
    """Chooses the next action of several episodes at once, as a local model does best."""

    def act(self, turns: Sequence[Turn]) -> Sequence[Reply]:
        """Return one reply for each turn."""


def replies_of(agent: Agent | BatchAgent, turns: Sequence[Turn]) -> list[Reply]:
    """Ask either kind of agent."""
    replies = agent.act(turns) if isinstance(agent, BatchAgent) else map(agent.reply, turns)
    return [reply if isinstance(reply, Reply) else Reply(reply) for reply in replies]
