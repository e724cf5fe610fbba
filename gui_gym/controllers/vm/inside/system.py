"""Commands, files, and the record of what was played."""

import contextlib
import glob
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_NOT_STARTED = 127


def _expand(path: str) -> Path:
    return Path(os.path.expandvars(path)).expanduser()


def places() -> tuple[str, str]:
    """Return the home, and our own folder in it."""
    below = "AppData/Local" if sys.platform == "win32" else ".local/state"
    return str(Path.home()), str(Path.home() / below / "gui-gym")


def read_record(folder: str) -> tuple[str, list[str]]:
    """Return the last episode, and the tasks that have been played."""
    episode = Path(folder, "episode")
    played = [each.name for each in Path(folder).glob("played/*")]
    return episode.read_text() if episode.exists() else "", played


def run(command: str | list[str], shell: bool, seconds: float) -> tuple[str, str, int]:
    """Run a command as the servers do, but survive its output, and what it leaves running."""
    if isinstance(command, str) and not shell:
        command = shlex.split(command)
    if isinstance(command, list):
        command = [str(Path.home()) + each[1:] if each[:2] == "~/" else each for each in command]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as output,
        tempfile.TemporaryFile("w+", errors="replace") as errors,
    ):
        try:
            ended = subprocess.run(
                command,
                shell=shell,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                timeout=seconds,
            )
        except OSError as error:
            return "", str(error), _NOT_STARTED
        output.seek(0)
        errors.seek(0)
        return output.read(), errors.read(), ended.returncode


def make_parents(path: str) -> None:
    """Make the folders above a file."""
    _expand(path).parent.mkdir(parents=True, exist_ok=True)


def is_file(path: str) -> bool:
    """Say whether a regular file is there."""
    return _expand(path).is_file()


def list_folder(path: str, recursive: bool) -> list[str] | None:
    """List a folder. Those below it that are links or unreadable are not entered."""
    folder = _expand(path)
    if not folder.is_dir():
        return None
    return sorted(_below(folder, "", recursive))


def _below(folder: Path, prefix: str, recursive: bool) -> list[str]:
    found = []
    for entry in list(os.scandir(folder)):
        found.append(prefix + entry.name + "/" * entry.is_dir())
        if recursive and entry.is_dir(follow_symlinks=False):
            with contextlib.suppress(PermissionError):
                found += _below(Path(entry), found[-1], recursive)
    return found


def missing(signs: dict[str, list[str]]) -> list[str]:
    """Return the applications of which no program or path pattern is found."""
    return [
        name
        for name, patterns in signs.items()
        if not any(shutil.which(each) or glob.glob(str(_expand(each))) for each in patterns)  # noqa: PTH207
    ]
