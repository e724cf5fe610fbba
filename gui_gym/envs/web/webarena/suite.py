"""Choosing among the tasks of WebArena's files."""

from dataclasses import replace

from gui_gym.config import unknown
from gui_gym.envs.files import PathLike, load_tasks
from gui_gym.envs.registry import MissingDomainError
from gui_gym.envs.task import Suite, Template
from gui_gym.envs.web.webarena.sites import SITES, ArenaStart
from gui_gym.errors import ConfigError


def suite(tasks: PathLike, site: str | None = None, read_only: bool | str = False) -> Suite:
    """Play the tasks at `tasks`.

    Args:
        tasks: WebArena's or Lite-v2's `test.raw.json`, or a folder of such files.
        site: Play only those that need this site and no other.
        read_only: Play only those that can be repeated without a reset of the sites.
    """
    if site not in (None, *SITES):
        raise ConfigError(unknown("site", site, SITES))
    if (choice := str(read_only).lower()) not in ("true", "false"):
        raise ConfigError(f"read_only is true or false, not {read_only!r}")
    templates = [
        replace(Template.of(task), split="train" if start.family % 4 else "test")
        for task in load_tasks(tasks)
        if isinstance(start := task.start, ArenaStart)
        and (not site or start.sites == (site,))
        and not (choice == "true" and start.is_lasting)
    ]
    if not templates:
        raise MissingDomainError(f"{tasks} holds no WebArena task of the kind that was asked for")
    return Suite(templates)
