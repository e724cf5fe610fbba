"""The agent that plays each task's reference solution."""

from collections.abc import Iterator
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

import gymnasium as gym

from gui_gym.actions import Done
from gui_gym.agents.protocol import Turn


class SolutionAgent:
    """The best that can be done, and a source of demonstrations."""

    description: ClassVar = {"agent": "solution"}

    def __init__(self) -> None:
        self._routes: WeakKeyDictionary[gym.Env[Any, Any], Iterator[str]] = WeakKeyDictionary()

    def reply(self, turn: Turn) -> str:
        if not turn.replies:
            self._routes[turn.env] = turn.env.get_wrapper_attr("solution")()
        return next(self._routes[turn.env], str(Done()))
