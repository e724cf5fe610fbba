"""`gui/Task-v0`: the user's own tasks."""

from collections.abc import Sequence

from gui_gym.envs.task import Suite, Task, Template
from gui_gym.errors import ConfigError


def suite(task: Task | Template | Sequence[Task | Template]) -> Suite:
    """Play a `Task`, a `Template` or a list of them."""
    tasks = task if isinstance(task, Sequence) else [task]
    if not tasks or not all(isinstance(each, Task | Template) for each in tasks):
        raise ConfigError(f"task= must be a Task, a Template or a list of them, got {task!r:.80}")
    return Suite([Template.of(each) for each in tasks], is_from_task_argument=True)
