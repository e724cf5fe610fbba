"""Probes an id's backend part by part, and names the fix for each part that fails."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import gymnasium as gym

from gui_gym.actions import Done, Home, Move, Wait
from gui_gym.controllers.android import AndroidStart
from gui_gym.controllers.desktop import Application, describe_isolation
from gui_gym.controllers.vm import can_repeat
from gui_gym.envs.env import GuiEnv, core_of
from gui_gym.errors import GuiGymError, SetupError


@dataclass(frozen=True)
class Finding:
    """The outcome of one probe."""

    id: str
    probe: str
    ok: bool
    detail: str
    fix: str = ""


class _ProbeError(GuiGymError):
    pass


def examine(env_id: str, **arguments: Any) -> Iterator[Finding]:
    """Run every probe on a new env. If it does not start, there is nothing more to probe."""
    try:
        env = gym.make(env_id, **arguments)
    except SetupError as error:
        yield Finding(env_id, "start", False, str(error), str(error))
        return
    with env:
        for name, (probe, fix) in _PROBES.items():
            try:
                yield Finding(env_id, name, True, probe(core_of(env)))
            except GuiGymError as error:
                if isinstance(error, SetupError):
                    fix = str(error)
                yield Finding(env_id, name, False, str(error), fix)
                if name == "start":
                    return


def _start(env: GuiEnv) -> str:
    _, info = env.reset(seed=0)
    started = f"{info['task']} on {info['backend']}"
    if isinstance(env.task.start, Application):
        return f"{started}; isolation: {describe_isolation(env.settings)}"
    return started


def _screenshot(env: GuiEnv) -> str:
    pixels = env.steps[0].observation["screenshot"]
    if (pixels == pixels[0, 0]).all():
        raise _ProbeError("the screenshot is one flat colour")
    return f"{pixels.shape[1]}x{pixels.shape[0]}"


def _tree(env: GuiEnv) -> str:
    if not any(element.name for element in env.elements):
        raise _ProbeError("no element has a name")
    return f"{len(env.elements)} elements"


def _action(env: GuiEnv) -> str:
    has_solution = env.task.solution is not None
    harmless = Home() if isinstance(env.task.start, AndroidStart) else Move(x=1, y=1)
    action = next(env.solution()) if has_solution else str(harmless)
    # Any other action would use the task up.
    action = action if can_repeat(env.task.start, env.settings) else str(Wait())
    observation, *_ = env.step(action)
    if observation["last_error"]:
        raise _ProbeError(f"{action} was refused: {observation['last_error']}")
    return action


def _scoring(env: GuiEnv) -> str:
    env.reset(seed=0)
    if env.step(Done())[4]["success"]:
        raise _ProbeError("doing nothing succeeds")
    if env.task.solution is None or not can_repeat(env.task.start, env.settings):
        return "doing nothing fails; there is no solution to try"
    env.reset(seed=0)
    for action in env.solution():
        env.step(action)
        if env.steps[-1].ending:
            break
    if not env.steps[-1].success:
        raise _ProbeError(f"the solution scores {env.steps[-1].score:g}")
    return "the solution succeeds and doing nothing fails"


_REINSTALL = "Run `gui-gym setup`, which also installs the fonts"
_PROBES: dict[str, tuple[Callable[[GuiEnv], str], str]] = {
    "start": (_start, "Run `gui-gym setup`. On a slow machine, raise GUI_GYM_TIMEOUT"),
    "screenshot": (_screenshot, _REINSTALL),
    "tree": (_tree, _REINSTALL),
    "action": (_action, "On a slow machine, raise GUI_GYM_TIMEOUT"),
    "scoring": (_scoring, "Run `gui-gym verify` on this id to see the step that goes wrong"),
}
