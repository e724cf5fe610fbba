"""`gui/WAA-notepad-v0`: WAA's own Notepad tasks if their files are given, and ours otherwise."""

import os

from gui_gym.envs.task import Suite
from gui_gym.errors import ConfigError
from gui_gym.settings import Settings

PathLike = str | os.PathLike[str]


def notepad(
    settings: Settings, tasks: PathLike | None = None, milestones: PathLike | None = None
) -> Suite:
    """Neither kind of task loads the other's libraries."""
    if tasks is not None:
        from gui_gym.envs.files.benchmark import waa

        return waa("notepad", tasks, settings, milestones)
    if milestones is not None:
        raise ConfigError("milestones= adds to the task files at tasks=, which is not given")
    from gui_gym.envs.waa.notepad import suite

    return suite(settings)
