"""Telling from /proc when a tree of processes has nothing left to do."""

import contextlib
import os
import resource
import time
from collections.abc import Iterator

from gui_gym.errors import BackendError

_BUSY_STATES = b"RD"
_STOPPED = ord("T")
_LONGEST_NAP = 0.016
_LONGEST_ABSENCE = 0.5
_OPEN_FILES = 16_384
"""Each watched thread takes two, so the usual soft limit of 1024 is too low for 32 desktops."""


class _Thread:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.seen = b""
        self._files: list[int] = []
        try:
            for name in ("stat", "schedstat"):
                self._files.append(os.open(f"{folder}/{name}", os.O_RDONLY))
        except OSError:
            self.close()
            raise

    def state(self) -> int:
        status = os.pread(self._files[0], 64, 0)
        return status[status.rindex(b")") + 2]

    def has_run(self) -> bool:
        """Whether it has been on a processor since this was last asked."""
        before, self.seen = self.seen, os.pread(self._files[1], 96, 0)
        return self.seen != before

    def close(self) -> None:
        while self._files:
            os.close(self._files.pop())


class Activity:
    """Watches every thread of some processes and of their descendants."""

    def __init__(self) -> None:
        self._threads: dict[str, _Thread] = {}
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(_OPEN_FILES, hard)), hard))

    def watch(self, pid: int | str) -> None:
        """Add the threads of a process that are not watched yet."""
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            for entry in os.scandir(f"/proc/{pid}/task"):
                if entry.path not in self._threads:
                    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                        self._threads[entry.path] = _Thread(entry.path)

    def await_idle(self, seconds: float) -> bool:
        """Wait for a moment at which every thread sleeps. Returns whether it came in time."""
        watched = _seconds_watched()
        while True:
            while busy := self._first_busy():
                while self._is_busy(busy):
                    waited = next(watched)
                    if waited > seconds:
                        return False
                    time.sleep(min(waited / 32, _LONGEST_NAP))
            # One thread may have woken another, and gone to sleep, behind the scan's back.
            if not self._any_has_run():
                return True
            if next(watched) > seconds:
                return False

    def close(self) -> None:
        """Stop watching."""
        while self._threads:
            self._threads.popitem()[1].close()

    def _first_busy(self) -> _Thread | None:
        return next(filter(self._is_busy, reversed(self._threads.values())), None)

    def _is_busy(self, thread: _Thread) -> bool:
        try:
            state = thread.state()
        except ProcessLookupError:
            return False
        if state == _STOPPED:  # Which no action can cause, so it is no hang of the agent's.
            raise BackendError("one of the desktop's programs was stopped by a signal")
        return state in _BUSY_STATES

    def _any_has_run(self) -> bool:
        ran = False
        for folder, thread in list(self._threads.items()):
            try:
                if thread.has_run():
                    ran = True
                    self._watch_offspring(folder)
            except FileNotFoundError, ProcessLookupError:
                ran = True
                self._threads.pop(folder).close()
                self.watch(folder.split("/")[2])
        return ran

    def _watch_offspring(self, folder: str) -> None:
        with open(f"{folder}/children", "rb", buffering=0) as children:  # noqa: PTH123
            for pid in (folder.split("/")[2], *children.read().decode().split()):
                self.watch(pid)


def _seconds_watched() -> Iterator[float]:
    """Leave out the time for which we were stopped, as by Ctrl-Z: it is no hang of the agent's."""
    seconds, last = 0.0, time.monotonic()
    while True:
        yield seconds
        before, last = last, time.monotonic()
        seconds += min(last - before, _LONGEST_ABSENCE)
