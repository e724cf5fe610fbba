"""The baseline that a trained agent has to beat."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

from gui_gym.agents.protocol import Reply, Turn
from gui_gym.agents.syntax import Syntax


@dataclass(frozen=True)
class RandomAgent:
    """Picks a verb, and then each of its arguments, uniformly."""

    syntax: Syntax = field(default_factory=Syntax)

    def act(self, turns: Sequence[Turn]) -> list[Reply]:
        return [
            Reply(self.syntax.rule(turn.elements, turn.size).draw(Random(turn.seed)))
            for turn in turns
        ]
