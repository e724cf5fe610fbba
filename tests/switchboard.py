"""A backend in memory: a row of switches, which `type(text="3")` toggles. It can be made to fail."""

from dataclasses import dataclass, field

import gymnasium as gym
import numpy as np

from gui_gym import BackendError, Box, Element, Guard, Milestone, Task, actions
from gui_gym.controllers.protocol import Screen


@dataclass
class Switchboard:
    on_at_reset: frozenset = frozenset()
    faults: list = field(default_factory=list)
    """What fails, once for each entry: "reset", or the text of a `type`."""

    backend = "switchboard"

    def make_controller(self, size, settings):
        controller = Switchboard(self.on_at_reset, self.faults)
        controller.size = size
        return controller

    def prepare(self, start):
        pass

    def reset(self, start):
        self._maybe_fail("reset")
        self.on = set(start.on_at_reset)

    def perform(self, action):
        if isinstance(action, actions.Type):
            self._maybe_fail(action.text)
            self.on ^= {action.text}

    def observe(self, *, screenshot, tree):
        elements = tuple(
            Element(n, "switch", name, Box(0, 0, 1, 1)) for n, name in enumerate(sorted(self.on), 1)
        )
        pixels = np.full((self.size.height, self.size.width, 3), len(self.on), np.uint8)
        return Screen(pixels, elements, app=frozenset(self.on))

    def close(self):
        pass

    def _maybe_fail(self, what):
        if what in self.faults:
            self.faults.remove(what)
            raise BackendError(f"broke at {what}")


def toggle(switch):
    return str(actions.Type(text=switch))


def is_on(switch):
    return lambda state: switch in state.app


def switch_task(**fields):
    """Turn on a and b, and leave x off."""
    defaults = {
        "start": Switchboard(),
        "instruction": "Turn on a and b.",
        "milestones": [Milestone("a", is_on("a")), Milestone("b", is_on("b"))],
        "guards": [Guard("x is off", lambda state: "x" not in state.app)],
        "evaluator": lambda state: len(state.app & {"a", "b"}) / 2,
        "solution": lambda view: iter(
            [actions.Type(text="a"), actions.Type(text="b"), actions.Done()]
        ),
    }
    return Task(**defaults | fields)


def switch_env(task=None, **arguments):
    return gym.make(
        "gui/Task-v0",
        task=task or switch_task(),
        size=(4, 3),
        disable_env_checker=True,
        **arguments,
    )
