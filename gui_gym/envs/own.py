"""`gui/Task-v0`: the user's own tasks."""

import os
from collections.abc import Sequence

from gui_gym.controllers import android
from gui_gym.envs.task import Suite, Task, Template
from gui_gym.errors import ConfigError
from gui_gym.settings import Settings

Given = Task | Template | str | os.PathLike[str]


def suite(task: Given | Sequence[Given], settings: Settings) -> Suite:
    """Play a `Task`, a `Template`, a file or folder of tasks, or a list of those."""
    given = task if isinstance(task, Sequence) and not isinstance(task, str) else [task]
    if not given or not all(isinstance(x, Task | Template | str | os.PathLike) for x in given):
        raise ConfigError(
            f"task= must be a Task, a Template, a path or a list of them, got {task!r:.80}"
        )
    templates = [each for one in given for each in _templates(one, settings)]
    if all(isinstance(each.draw(0).start, android.AndroidStart) for each in templates):
        return Suite(templates, android.SIZE, is_from_task_argument=True)
    return Suite(templates, is_from_task_argument=True)


def _templates(given: Given, settings: Settings) -> list[Template]:
    if isinstance(given, Template):
        return [given]
    if isinstance(given, Task) and not hasattr(given.start, "on_vm"):
        return [Template.of(given)]
    # Only now, so that tasks written in Python do not wait for the readers to be imported.
    from gui_gym.envs.files import load_tasks
    from gui_gym.envs.files.local import placed

    tasks = [given] if isinstance(given, Task) else load_tasks(given)
    return [Template.of(placed(each, settings)) for each in tasks]
