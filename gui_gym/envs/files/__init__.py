"""`load_tasks`, and the table of the formats that it reads."""

import logging
import os
import pkgutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gui_gym.config import unknown
from gui_gym.envs.files.source import TaskFile
from gui_gym.envs.task import Task
from gui_gym.errors import ConfigError, TaskError

PathLike = str | os.PathLike[str]

_INDEX = "test_all.json"

logger = logging.getLogger(__name__)


class Format(NamedTuple):
    """A kind of task file. Its module has `recognises(file)` and `load(file) -> list[Task]`."""

    description: str
    suffixes: tuple[str, ...]
    module: str
    takes_milestones: bool = False
    """Whether `load` also takes what the user's `milestones=` file adds."""

    may_be_for_desktop: bool = True

    def function(self, name: str) -> Any:
        """Import one of its functions."""
        return pkgutil.resolve_name(f"gui_gym.envs.{self.module}:{name}")


FORMATS = (
    Format("WAA or OSWorld JSON", (".json",), "files.arena", takes_milestones=True),
    Format("WebArena JSON", (".json",), "web.webarena.files", may_be_for_desktop=False),
    Format("web-automator JSON", (".json",), "web.automator", may_be_for_desktop=False),
    Format("SPA-Bench CSV", (".csv",), "android.spa.tasks", may_be_for_desktop=False),
    Format("openadapt-evals YAML", (".yaml", ".yml"), "files.openadapt"),
    Format("gui-gym YAML", (".yaml", ".yml"), "files.native"),
)
"""The first one that recognises a file reads it."""


def load_tasks(path: PathLike, milestones: PathLike | None = None) -> list[Task]:
    """Return the tasks of a file or folder, in any format that we read. Nothing is downloaded.

    `milestones` is a YAML file that adds checks to WAA or OSWorld tasks, by their names.
    A file that is wrong raises `ConfigError`, with the place and the cause.
    """
    files = find_files(path)
    return read_tasks(task_files(files, path), additions_for(files, milestones))


def find_files(path: PathLike) -> list[TaskFile]:
    """Return the files that may be tasks. A benchmark's index leaves its drafts out."""
    if not isinstance(path, str | os.PathLike):
        raise ConfigError(f"tasks are given as the path of a file or folder, not {path!r:.80}")
    root = Path(path).expanduser()
    if not root.exists():
        raise ConfigError(f"there is no task file or folder at {root}")
    try:
        return list(_files_below(root) if root.is_dir() else _indexed(TaskFile(root)))
    except OSError as error:
        raise ConfigError(f"{error.filename}: cannot be read: {error.strerror}") from None


def task_files(files: Iterable[TaskFile], source: PathLike) -> list[tuple[TaskFile, Format]]:
    """Pair files with their formats. Others, such as the inputs of tasks, are passed over."""
    found = []
    for file in files:
        fitting = (each for each in FORMATS if file.path.suffix.lower() in each.suffixes)
        if format_ := next((each for each in fitting if each.function("recognises")(file)), None):
            found.append((file, format_))
        else:
            logger.info("%s is not a task file", file.path)
    if not found:
        formats = ", ".join(f"{each.description} ({each.suffixes[0]})" for each in FORMATS)
        raise ConfigError(f"{source} holds no task in a format that we read: {formats}")
    return found


def additions_for(files: Iterable[TaskFile], milestones: PathLike | None) -> Mapping[str, Any]:
    """Read the user's milestones, and refuse a name that is no task's."""
    if milestones is None:
        return {}
    additions: Mapping[str, Any] = FORMATS[0].function("read_additions")(
        Path(milestones).expanduser()
    )
    stems = {file.path.stem.lower() for file in files if file.path.suffix.lower() == ".json"}
    for name in additions.keys() - stems:
        raise ConfigError(f"{milestones}: {unknown('task', name, stems)}")
    return additions


def read_tasks(
    files: Iterable[tuple[TaskFile, Format]], additions: Mapping[str, Any]
) -> list[Task]:
    """Read files whose formats are known."""
    tasks: list[Task] = []
    file_of: dict[str, TaskFile] = {}
    for file, format_ in files:
        try:
            loaded = format_.function("load")(file, *[additions] * format_.takes_milestones)
        except TaskError as error:
            file.refuse(str(error))
        for task in loaded:
            if task.name in file_of:
                file.refuse(f"{file_of[task.name].path} also has a task named {task.name!r}")
            file_of[task.name] = file
        tasks += loaded
    return tasks


def _files_below(folder: Path) -> Iterator[TaskFile]:
    if (folder / _INDEX).is_file():
        yield from _indexed(TaskFile(folder / _INDEX))
        return
    suffixes = {suffix for each in FORMATS for suffix in each.suffixes}
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith((".", "~$")) or entry.name == "node_modules":
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _files_below(entry)
        elif entry.is_file() and entry.suffix.lower() in suffixes:
            yield TaskFile(entry)


def _indexed(file: TaskFile) -> Iterator[TaskFile]:
    """Yield the files that an index of names by domain lists, or else the file itself."""
    index = file.data if file.path.suffix.lower() == ".json" else None
    lists = list(index.values()) if isinstance(index, dict) else []
    if not lists or not all(isinstance(x, list) and {*map(type, x)} <= {str} for x in lists):
        yield file
        return
    examples = file.path.parent / "examples"
    folder = examples if examples.is_dir() else file.path.parent
    for domain, names in sorted(dict(index or {}).items()):
        for name in sorted(set(names)):
            path = folder / domain / f"{name}.json"
            if domain == ".." or path.parent.parent != folder or not os.path.isfile(path):  # noqa: PTH113
                file.refuse(f"there is no {name}.json in a folder of that name in {folder}", domain)
            yield TaskFile(path)
