"""`gui/WAA-<domain>-v0` and `gui/OSWorld-<domain>-v0`: one domain of a benchmark's task files."""

import logging
import re
from dataclasses import replace

from gui_gym.controllers.machines import has_vm
from gui_gym.controllers.protocol import Start
from gui_gym.controllers.vm import VmStart
from gui_gym.elements import Size
from gui_gym.envs.files import PathLike, additions_for, find_files, read_tasks, task_files
from gui_gym.envs.files.local import OSWORLD_SCREEN, LocalStart, placed
from gui_gym.envs.registry import OSWORLD_DOMAINS, WAA_DOMAINS, MissingDomainError
from gui_gym.envs.task import Split, Suite, Task, Template
from gui_gym.settings import Settings

WAA_SCREEN = Size(1440, 900)
"""What WAA's image sets."""

logger = logging.getLogger(__name__)


def waa(
    domain: str, tasks: PathLike, settings: Settings, milestones: PathLike | None = None
) -> Suite:
    """Play a domain of WAA, on a Windows VM."""
    loaded = _of_domain(domain, tasks, milestones)
    if all(_platform(each) == "linux" for each in loaded):
        raise MissingDomainError(f"the tasks at {tasks} are for Linux: use gui/OSWorld-{domain}-v0")
    return Suite(_split([replace(task, start=_on_vm(task)) for task in loaded]), WAA_SCREEN)


def osworld(
    domain: str,
    tasks: PathLike,
    settings: Settings,
    milestones: PathLike | None = None,
    task: object = None,
) -> Suite:
    """Play a domain of OSWorld: on the VM if there is one, else what the local desktop can."""
    loaded = _of_domain(domain, tasks, milestones)
    if all(_platform(each) == "windows" for each in loaded):
        raise MissingDomainError(f"the tasks at {tasks} are for Windows: use gui/WAA-{domain}-v0")
    left_out = {
        each.name
        for each in loaded
        if isinstance(each.start, LocalStart) and each.start.obstacle and each.name != task
    }
    templates = _split([placed(each, settings) for each in loaded])
    if not has_vm(settings) and 0 < len(left_out) < len(loaded):
        logger.warning("left out, as they need a VM: %s", ", ".join(sorted(left_out)))
        templates = [each for each in templates if each.name not in left_out]
    return Suite(templates, OSWORLD_SCREEN)


def _on_vm(task: Task) -> Start:
    return (task.start.on_vm if isinstance(task.start, LocalStart) else None) or task.start


def _platform(task: Task) -> object:
    return start.platform if isinstance(start := _on_vm(task), VmStart) else None


def _split(tasks: list[Task]) -> list[Template]:
    """Hold every fourth task out, with its variants: their names share an id."""
    family = {task.name: re.sub(r"(?i)(/[0-9a-f]{8})-.*", r"\1", task.name) for task in tasks}
    held_out = sorted(families := set(family.values()))[::4]
    splits: dict[bool, Split] = {True: "test", False: "train"} if len(families) > 1 else {}
    return [replace(Template.of(x), split=splits.get(family[x.name] in held_out)) for x in tasks]


def _of_domain(domain: str, path: PathLike, milestones: PathLike | None) -> list[Task]:
    """Files that are not sorted into the benchmarks' folders all count as the domain's."""
    files = find_files(path)
    folders = {file.name.partition("/")[0] for file in files}
    chosen = [file for file in files if file.name.startswith(f"{domain}/")]
    if not chosen and folders & {*WAA_DOMAINS, *OSWORLD_DOMAINS}:
        raise MissingDomainError(f"{path} has no {domain}, only {', '.join(sorted(folders))}")
    found = [each for each in task_files(chosen or files, path) if each[1].may_be_for_desktop]
    tasks = read_tasks(found, additions_for(files, milestones))
    if not any(isinstance(task.start, VmStart | LocalStart) for task in tasks):
        raise MissingDomainError(f"the tasks at {path} are not for a desktop: use gui/Task-v0")
    return tasks
