"""`gui/Android-files-v0`. The tasks keep to a folder of their own, and erase nothing else."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gui_gym.controllers.android import SIZE, Android, AndroidStart
from gui_gym.envs.android.records import Goal, changing, having, lacking
from gui_gym.envs.task import Draw, Suite, Task, template
from gui_gym.envs.words import CITIES
from gui_gym.errors import ServiceError

FOLDER = "Documents/gui-gym"
ROOT = f"/sdcard/{FOLDER}"

_ENTRY = re.compile(rf"(\S)\S+ (\d+) {ROOT}/?(.*)")
_KINDS = ("notes", "budget", "route", "packing", "tickets", "agenda")


class Entry(NamedTuple):
    """A file or a folder below `ROOT`."""

    path: str
    size: int | None
    """No two files of a task have the same. A folder has none."""


def suite() -> Suite:
    """Play all files tasks."""
    return Suite([create_folder, delete_file, rename_file, move_file, delete_by_type], SIZE)


def read_entries(android: Android) -> list[Entry]:
    """A file in the bin is deleted. The agent may also have deleted the folder itself."""
    done = android.attempt("find", ROOT, "-exec", "stat", "-c", "%A %s %n", "{}", "+")
    if not done.stdout and "No such file" in done.stderr:
        android.read("stat", "/sdcard/Android")  # Unless the whole storage is away.
        return []
    rows = [row for row in map(_ENTRY.fullmatch, done.stdout.splitlines()) if row]
    if done.returncode or not rows:
        raise ServiceError(f"{android.serial} did not list {ROOT}: {done.stderr.strip():.200}")
    entries = (Entry(row[3], None if row[1] == "d" else int(row[2])) for row in rows)
    return [each for each in entries if ".trashed-" not in each.path]


def _start(files: Sequence[Entry], folders: Sequence[str] = ()) -> AndroidStart:
    def set_up(android: Android) -> None:
        android.run("rm", "-rf", ROOT)
        android.afterwards("rm", "-rf", ROOT)
        for path, size in files:
            android.write(f"{ROOT}/{path}", b"Nothing to see.".ljust(size or 0))
        for folder in folders:
            android.run("mkdir", "-p", f"{ROOT}/{folder}")

    return AndroidStart("files", set_up=set_up, probe=read_entries)


def _files(draw: Draw, suffixes: Sequence[str] = ("txt",) * 4) -> list[Entry]:
    """Their names are alike: each shares a half with the first."""
    cities, kinds = draw.words(CITIES, len(suffixes)), draw.sample(_KINDS, len(suffixes))
    sizes = draw.sample(range(100, 900), len(suffixes))
    return [
        Entry(f"{cities[n * (n % 2)]}-{kinds[n * (1 - n % 2)]}.{suffix}".lower(), size)
        for n, (suffix, size) in enumerate(zip(suffixes, sizes, strict=True))
    ]


def _moved(file: Entry, path: str) -> dict[str, Goal]:
    arrived, left = having(path=path, size=file.size), lacking(path=file.path)
    return {"in place": arrived, "only there": lambda entries: arrived(entries) and left(entries)}


@template("train")
def create_folder(draw: Draw) -> Task:
    """Name something new."""
    name = f"{draw.word(CITIES)} {draw.randint(2015, 2030)}"
    request = draw.choice(['Create a folder called "{}" in {}.', 'Make a new folder, "{}", in {}.'])
    goals = {"created": having(path=name, size=None)}
    return changing(_start(_files(draw)), request.format(name, FOLDER), goals, most_new=1)


@template("train")
def delete_file(draw: Draw) -> Task:
    """Delete one of several files whose names are alike."""
    files = _files(draw)
    request = f"{draw.choice(['Delete', 'Remove'])} the file {files[0].path} from {FOLDER}."
    goals = {"deleted": lacking(path=files[0].path)}
    return changing(_start(files), request, goals, may_change=files[:1].__contains__)


@template("train")
def rename_file(draw: Draw) -> Task:
    """Overwrite a name."""
    files = _files(draw)
    name = f"{draw.choice(['old', 'final', 'draft'])}-{draw.randint(1, 99)}.txt"
    request = f"In {FOLDER}, rename {files[0].path} to {name}."
    goals = _moved(files[0], name)
    return changing(_start(files), request, goals, may_change=files[:1].__contains__, most_new=1)


@template("test")
def move_file(draw: Draw) -> Task:
    """Pick a destination."""
    files, folders = _files(draw), draw.sample(["Archive", "Archived", "Trips", "Work"], 3)
    request = f"In {FOLDER}, move {files[0].path} into the folder {folders[0]}."
    goals = _moved(files[0], f"{folders[0]}/{files[0].path}")
    start = _start(files, folders)
    return changing(start, request, goals, may_change=files[:1].__contains__, most_new=1)


@template("test")
def delete_by_type(draw: Draw) -> Task:
    """Select several files."""
    suffix, other = draw.sample(["log", "csv", "txt", "md"], 2)
    files = _files(draw, draw.sample([suffix] * 3 + [other] * 3, 6))
    doomed = [each for each in files if each.path.endswith(suffix)]
    request = f"Delete every .{suffix} file in {FOLDER}, and keep the others."
    goals = {each.path: lacking(path=each.path) for each in doomed}
    return changing(_start(files), request, goals, may_change=doomed.__contains__, max_steps=30)
