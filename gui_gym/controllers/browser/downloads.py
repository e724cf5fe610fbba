"""The files that an episode has downloaded."""

import itertools
import shutil
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from gui_gym.controllers.browser.devtools import Message

MAX_FILE_BYTES = 32 << 20
"""For all of an episode's downloads together, and again for a task's own files."""

MAX_DOWNLOADS = 100


class Downloads:
    """Keeps finished downloads in memory. The browser writes them to `folder` on their way."""

    def __init__(self, folder: Path, cancel: Callable[[str], None]) -> None:
        self.folder = folder
        self.files: dict[str, bytes] = {}
        self.news = ""
        """What to tell the agent of the latest download."""
        self.is_untouched = True
        self.awaited: set[str] = set()
        """Those that the step is still waiting for."""
        self._cancel = cancel
        self._names: dict[str, str] = {}
        self._sizes: dict[str, float] = {}

    def begin(self, event: Message, *, is_wanted: bool) -> None:
        """Take in a new download."""
        key, self.is_untouched = event["guid"], False
        if not is_wanted:
            self._cancel(key)
        elif len(self._sizes) >= MAX_DOWNLOADS:
            self._cancel(key)
            self.news = f"No more than {MAX_DOWNLOADS} files can be downloaded"
        else:
            self._names[key], self._sizes[key] = event["suggestedFilename"], 0
            self.awaited.add(key)

    def note(self, progress: Message) -> None:
        """Take in the progress of a download, which outlasts its tab."""
        key = progress["guid"]
        if key in self._names:
            self._follow(key, progress)
        if key not in self._names:
            self.awaited.discard(key)
        if progress["state"] == "completed":
            (self.folder / key).unlink(missing_ok=True)

    def close(self) -> None:
        """Remove what is unfinished."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def _follow(self, key: str, progress: Message) -> None:
        self._sizes[key] = max(progress["totalBytes"], progress["receivedBytes"])
        if sum(self._sizes.values()) > MAX_FILE_BYTES:
            self._cancel(key)
            self.news = f"{self._names.pop(key)} is too large to download"
            del self._sizes[key]
        elif progress["state"] == "canceled":
            self.news = f"{self._names.pop(key)} could not be downloaded"
            del self._sizes[key]
        elif progress["state"] == "completed":
            name = unused_name(self._names.pop(key), self.files)
            self.files[name] = (self.folder / key).read_bytes()
            self.news = f"Downloaded {name}"


def unused_name(name: str, files: dict[str, bytes]) -> str:
    """Number a name that is taken, as a browser does: `report (1).csv`."""
    path = PurePosixPath(name)
    numbered = (f"{path.stem} ({number}){path.suffix}" for number in itertools.count(1))
    return next(each for each in itertools.chain([name], numbered) if each not in files)
