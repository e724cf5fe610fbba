"""The home folder of a desktop's user. Whatever is in it may have been made by the agent."""

import os
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from gui_gym.controllers.desktop.clock import EPOCH
from gui_gym.errors import ConfigError

MAX_FILE_BYTES = 256 * 2**20
_FOLDERS = ("Desktop", "Documents")
_FILE_TIME = round(EPOCH.timestamp() - 3600) * 10**9


def require_writable(files: Mapping[str, bytes]) -> None:
    """Refuse files that could not all be put in a home."""
    folders = {
        *map(PurePosixPath, _FOLDERS),
        *(up for path in files for up in PurePosixPath(path).parents),
    }
    for path, content in files.items():
        _require_inside(path)
        if not isinstance(content, bytes):
            raise ConfigError(f"the content of {path!r} must be bytes")
        if PurePosixPath(path) in folders:
            raise ConfigError(f"{path!r} cannot be both a file and a folder")


def _require_inside(path: str) -> None:
    parsed = PurePosixPath(path)
    if not parsed.parts or parsed.is_absolute() or ".." in parsed.parts or "\0" in path:
        raise ConfigError(f"{path!r} must be a path below the home, such as 'Documents/a.txt'")


class Home:
    """Fills and reads the folder, without ever following a link."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._real_times: dict[str, int] = {}

    def fill(self, files: Mapping[str, bytes]) -> None:
        """Write the files, all with one date so that file dialogs look the same every time."""
        for name in _FOLDERS:
            (self._folder / name).mkdir(parents=True)
        for path, content in files.items():
            (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / path).write_bytes(content)
        for entry in _entries(self._folder):
            _set_time(entry.path, _FILE_TIME)

    def date_folders(self) -> None:
        """Give folders that date again. A dialog that shows one would list it inside itself."""
        for entry in _redated(self._folder):
            if entry.is_dir(follow_symlinks=False):
                _set_time(entry.path, _FILE_TIME)

    def hide_real_times(self) -> bool:
        """Give that date to the files written since, and say whether there are any."""
        for entry in _redated(self._folder):
            if entry.is_file(follow_symlinks=False):
                self._real_times[entry.path] = entry.stat().st_mtime_ns
                _set_time(entry.path, _FILE_TIME)
        return bool(self._real_times)

    def restore_real_times(self) -> None:
        """Undo that, or an application would think that another had changed its file."""
        while self._real_times:
            _set_time(*self._real_times.popitem())

    def read(self, path: str) -> bytes | None:
        """Return a regular file's content, or `None` if there is none of a readable size."""
        _require_inside(path)
        file = self._folder / path
        try:
            if os.path.realpath(file) != str(file):
                return None
            status = file.lstat()
            is_readable = stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES
            return file.read_bytes() if is_readable else None
        except OSError:
            return None

    def list(self) -> list[str]:
        """Return the paths of all regular files, sorted."""
        files = (entry for entry in _entries(self._folder) if entry.is_file(follow_symlinks=False))
        return sorted(os.path.relpath(entry, self._folder) for entry in files)


def _set_time(path: str, nanoseconds: int) -> None:
    os.utime(path, ns=(nanoseconds, nanoseconds), follow_symlinks=False)


def _redated(folder: Path) -> Iterator[os.DirEntry[str]]:
    for entry in _entries(folder):
        if entry.stat(follow_symlinks=False).st_mtime_ns != _FILE_TIME:
            yield entry


def _entries(folder: str | Path) -> Iterator[os.DirEntry[str]]:
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        yield entry
        if entry.is_dir(follow_symlinks=False):
            yield from _entries(entry.path)
