"""Replaying a demonstration, and showing one to an agent."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym

from gui_gym import actions
from gui_gym.agents.protocol import Reply, Turn
from gui_gym.controllers.protocol import Pixels
from gui_gym.envs.env import Observation
from gui_gym.envs.spaces import MAX_INSTRUCTION_CHARACTERS
from gui_gym.runs.demonstrations.library import Library, Move, Target

Locate = Callable[[Pixels, str], tuple[int, int] | None]
"""A grounder: finds a described thing on a screenshot."""


class ReplayAgent:
    """Repeats the closest demonstration, finding each target by role and name, then by `locate`.

    It gives up, with `done`, on a target that it cannot find, and never clicks blindly.
    """

    def __init__(self, library: Library, locate: Locate | None = None) -> None:
        self._library, self._locate = library, locate
        self.description = {"agent": "replay", "demonstrations": library.fingerprint}

    def reply(self, turn: Turn) -> Reply:
        if turn.replies:
            moves = turn.replies[0].sample
        else:
            moves = self._library.closest(turn.observation["instruction"]).moves
        if len(turn.replies) >= len(moves):
            return Reply(actions.Done(), moves)
        move = moves[len(turn.replies)]
        if action := self._aimed(move, turn):
            return Reply(action, moves, text=str(move))
        # Not `fail`, which would pass a task that happens to be infeasible.
        return Reply(actions.Done(), moves, text=f"Nothing to be found for: {move}")

    def _aimed(self, move: Move, turn: Turn) -> actions.Action | None:
        action = move.action
        if not isinstance(action, actions.PointerAction):
            return action
        if action.x is None and action.id is None and action.name is None:
            return action
        update: dict[str, Any] = {"name": None, "id": None}
        for fields, target in zip((("x", "y"), ("to_x", "to_y")), move.targets, strict=False):
            # An action that named an element goes to wherever that element is best reached now.
            is_exact = action.x is not None or fields[0] == "to_x"
            if (point := self._point_of(target, turn, is_exact)) is None:
                return None
            update |= zip(fields, point, strict=True)
        return action.model_copy(update=update)

    def _point_of(self, target: Target, turn: Turn, is_exact: bool) -> tuple[int, int] | None:
        if target.place and (element := target.place.find(turn.elements)):
            return target.place.point_in(element) if is_exact else element.point
        if self._locate and "screenshot" in turn.observation:
            return self._locate(turn.observation["screenshot"], target.description)
        return None


class Prompted(gym.ObservationWrapper[Observation, Any, Observation]):
    """Adds the closest demonstration to the instruction, and so to any agent's prompt."""

    def __init__(self, env: gym.Env[Observation, Any], library: Library) -> None:
        super().__init__(env)
        self._library = library
        self._instruction = self._extended = ""

    def observation(self, observation: Observation) -> Observation:
        if observation["instruction"] != self._instruction:
            self._instruction = observation["instruction"]
            example = self._library.closest(self._instruction)
            self._extended = f"{self._instruction}\n\nA similar task was done like this.\n{example}"
        return {**observation, "instruction": self._extended[:MAX_INSTRUCTION_CHARACTERS]}
