"""Temporary folders that cannot pile up, and what happens when a disk is full."""

import contextlib
import fcntl
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path

from gui_gym.errors import ConfigError, GuiGymError, ServiceError, SetupError

LEAST_FREE_BYTES = 16 * 2**20
"""With less room, an application may fail to save, which would look like the agent's failure."""

_PREFIX = "gui-gym-"
_places: set[Path] = set()


class Scratch:
    """A temporary folder, whose mark is locked while its owner lives.

    A process's first one in a place clears that place of those whose lock nobody holds.
    """

    def __init__(self, place: str | None = None) -> None:
        parent = Path(place or tempfile.gettempdir())
        if parent not in _places:
            _remove_abandoned(parent)
            _places.add(parent)
        if _is_full(parent):
            raise SetupError(_no_room(parent))
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
        self._removal = weakref.finalize(self, _remove_own, self.path, os.getpid())
        # Under its own name the mark is never seen unlocked.
        unlocked = self.path / ".new"
        self._mark = unlocked.open("xb", buffering=0)
        fcntl.flock(self._mark, fcntl.LOCK_EX)
        unlocked.rename(self.path / _mark_name())

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.remove()

    def disown(self) -> None:
        """Leave the folder to another process."""
        self._removal.detach()
        self._mark.close()

    def remove(self) -> None:
        """Remove the folder. Safe more than once."""
        shutil.rmtree(self.path, ignore_errors=True)
        self.disown()


def require_room() -> None:
    """Raise `ServiceError` if a disk with this process's temporary folders is full."""
    for place in filter(_is_full, tuple(_places)):
        raise ServiceError(_no_room(place))


@contextlib.contextmanager
def full_disk_explained(folder: Path, then: str) -> Iterator[None]:
    """Name a full disk as the cause, since libraries each report one with an error of their own."""
    try:
        yield
    except Exception as error:
        if isinstance(error, GuiGymError) or not _is_full(folder):
            raise
        raise ConfigError(f"{_no_room(folder)}, and {then}") from error


def _is_full(folder: Path) -> bool:
    with contextlib.suppress(OSError):
        total, _, free = shutil.disk_usage(folder)
        return free < LEAST_FREE_BYTES and total > 0  # Some file systems give no size.
    return False


def _no_room(folder: Path) -> str:
    return f"the disk of {folder} is full (under {LEAST_FREE_BYTES >> 20} MB free). Make room"


def _mark_name() -> str:
    return f".in-use-by-{os.geteuid()}"


def _remove_own(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # And not a forked child of it.
        shutil.rmtree(folder, ignore_errors=True)


def _remove_abandoned(place: Path) -> None:
    for folder in place.glob(f"{_PREFIX}*"):
        # Anyone may have put something here, such as a pipe that would block us.
        flags = os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK
        with contextlib.suppress(OSError), os.fdopen(os.open(folder / _mark_name(), flags)) as mark:
            fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder, ignore_errors=True)
