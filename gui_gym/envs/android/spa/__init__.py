"""`gui/SPA-v0`: SPA-Bench's tasks, which are judged by their screenshots."""

from dataclasses import replace
from typing import Literal

from gui_gym.config import unknown
from gui_gym.controllers.android import SIZE, AndroidStart
from gui_gym.envs.files import PathLike, load_tasks
from gui_gym.envs.registry import MissingDomainError
from gui_gym.envs.task import Draw, Suite, Task, Template
from gui_gym.errors import ConfigError
from gui_gym.rewards.trajectories.judging import JudgedBy
from gui_gym.rewards.trajectories.rubric import ActionMode, Method, ReasoningMode


def suite(
    tasks: PathLike,
    reasoning_mode: ReasoningMode = Method.reasoning_mode,
    action_mode: ActionMode = Method.action_mode,
    judge: Literal["now", "later"] = "now",
) -> Suite:
    """Play a CSV of SPA-Bench, or a folder of them. About one app in four is held out."""
    if judge not in ("now", "later"):
        raise ConfigError(unknown("time to judge", judge, ("now", "later")))
    method = Method(reasoning_mode, action_mode)
    played = [
        replace(task, evaluator=JudgedBy(task.rubric, method if judge == "now" else None))
        for task in load_tasks(tasks)
        if task.rubric
    ]
    if not played:
        raise MissingDomainError(f"{tasks} holds no CSV of SPA-Bench")
    held_out = set(Draw(0, "test").vocabulary([_family(task) for task in played]))
    templates = [
        replace(Template.of(task), split="test" if _family(task) in held_out else "train")
        for task in played
    ]
    return Suite(templates, SIZE)


def _family(task: Task) -> str:
    """An app's harder tasks contain its easier ones, so they must not be split."""
    assert isinstance(task.start, AndroidStart)
    return task.start.app.partition("/")[0] if task.start.app else task.name
