"""One look at a guest, which all the getters of a step share."""

import copy
import functools
import json
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from gui_gym.controllers.vm import Completed, Guest, Reply
from gui_gym.disk import Scratch
from gui_gym.errors import BackendError

DEVTOOLS_PORT = 9222
CANNOT_START = 127

_kept: weakref.WeakKeyDictionary[Guest, dict[str, bytes]] = weakref.WeakKeyDictionary()


class Look:
    """Asks the guest for each thing once."""

    def __init__(self, guest: Guest, devtools_port: int = DEVTOOLS_PORT) -> None:
        self.guest = guest
        self.is_upstream = False
        """Whether getters keep the faults that they have in the benchmarks."""
        self.kept = _kept.setdefault(guest, {})
        """The output that this episode's steps stored by name."""
        self._devtools_port = devtools_port
        self._answers: dict[str, Any] = {}

    def as_upstream(self) -> Self:
        """Return the same look, for getters that keep their faults."""
        twin = copy.copy(self)
        twin.is_upstream = True
        return twin

    def anew(self) -> Look:
        """Return a later look at the same guest."""
        return Look(self.guest, self._devtools_port)

    def once[T](self, ask: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
        """Call a method of the guest, unless it has been called with these arguments."""
        key = json.dumps([ask.__name__, arguments, keywords])
        if key not in self._answers:
            self._answers[key] = ask(*arguments, **keywords)
        answer: T = self._answers[key]
        return answer

    def file(self, path: str) -> bytes | None:
        """Return a file's content."""
        return self.once(self.guest.read_file, path)

    def text(self, path: str) -> str | None:
        """Return a file's text, with Unix line ends."""
        return as_text(self.file(path))

    def names(self, folder: str, *, recursive: bool = False) -> list[str] | None:
        """Return what a folder holds. The name of a folder ends with "/"."""
        return self.once(self.guest.list_folder, folder, recursive=recursive)

    def has(self, folder: str, name: str) -> bool:
        """Whether a folder holds `name`, in any letter case on Windows."""
        spell = str.lower if self.guest.platform == "windows" else str
        return spell(name) in map(spell, self.names(folder) or ())

    def run(self, command: str | list[str], shell: bool = False) -> Completed:
        """Run a command."""
        return self.once(self.guest.run, command, shell=shell)

    def route(self, route: str, **fields: Any) -> Reply:
        """Call one of the server's routes."""
        return self.once(self.guest.request, route, json=fields)

    def inside(self, script: str, *arguments: Any) -> Any:
        """Call the `main` of one of the modules in `inside/`, in the guest."""
        return self.once(self.guest.python, _source(script), *arguments)

    def devtools(self, verb: str, *arguments: Any) -> Any:
        """Ask the guest's browser. `None` says that it does not listen."""
        return self.inside("devtools", self._devtools_port, verb, *arguments)

    def scratch_folder(self) -> Path:
        """Make a folder on this machine that lasts as long as the look."""
        scratch = Scratch()
        weakref.finalize(self, scratch.remove)
        return scratch.path


def as_text(content: bytes | None) -> str | None:
    """Decode a file of the guest's."""
    return None if content is None else content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def json_of(reply: Reply, route: str) -> dict[str, Any]:
    """Return the object that a route answered with."""
    try:
        answer = json.loads(reply.content)
    except ValueError, RecursionError:
        answer = None
    if not isinstance(answer, dict):
        raise BackendError(f"{route} answered {reply.status} {reply.content!r:.80}")
    return answer


@functools.cache
def _source(script: str) -> str:
    return (Path(__file__).with_name("inside") / f"{script}.py").read_text(encoding="utf-8")
