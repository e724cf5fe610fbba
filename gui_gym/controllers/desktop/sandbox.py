"""One episode's private folder, and the confined programs that run in it."""

import os
import socket
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from gui_gym.controllers.desktop.isolation import Isolation, bubblewrap

_WARDEN = str(Path(__file__).with_name("warden.py"))
_PLACES = {
    "home": "/home/user",
    "state": "/var/desktop",
    "fixed": "/run/desktop",
    "display": "/run/display",
    "x11": "/tmp/.X11-unix",
}


class Sandbox:
    """Nothing that it starts, and nothing in its folder, outlives this process.

    The application may write to `home` and `state`, and read `fixed`. Only the X server and the
    window manager see `display`.
    """

    _open: ClassVar["weakref.WeakSet[Sandbox]"] = weakref.WeakSet()

    def __init__(self, isolation: Isolation, timeout: float) -> None:
        self.isolation = isolation
        self.folder = Path(tempfile.mkdtemp(prefix="gui-gym-"))
        self._warden, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._warden.settimeout(timeout)
        self._open.add(self)
        with theirs, (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-IS", _WARDEN, str(self.folder)],
                stdin=theirs.fileno(),
                stdout=log,
                stderr=log,
                cwd="/",
                start_new_session=True,
            )
        for place in _PLACES:
            (self.folder / place).mkdir()
        (self.folder / "fixed/passwd").write_text("user:x:1000:1000::/home/user:/bin/false\n")

    def inside(self, place: str) -> str:
        """Return the path at which programs find one of the folders."""
        return _PLACES[place]

    def start(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        descriptors: Sequence[int] = (),
        *,
        faces_agent: bool = False,
    ) -> int:
        """Start a program, with `descriptors` numbered from 3. Returns its process id."""
        writable = ("home", "state") if faces_agent else ("display", "x11")
        readable = ("fixed", "x11") if faces_agent else ("fixed",)
        confinement = bubblewrap(
            {**self._mounts(readable), "/etc/passwd": self.folder / "fixed/passwd"},
            self._mounts(writable),
            proc=not faces_agent,
        )
        variables = (f"{name}={value}" for name, value in environment.items())
        folder = f"{self.inside('home')}/Documents" if faces_agent else "/"
        launch = ("/usr/bin/env", "-i", "-C", folder, *variables, *command)
        message = b"\0".join(map(os.fsencode, (*confinement, *launch)))
        socket.send_fds(self._warden, [message], descriptors)
        return int(self._warden.recv(32) or 0)

    @property
    def log(self) -> str:
        """The last words that the programs wrote."""
        try:
            return (self.folder / "log").read_text(errors="replace")[-1000:].strip()
        except OSError:
            return ""

    def close(self) -> None:
        """Have everything killed and removed. `process` ends when that is done."""
        self._warden.close()

    def _mounts(self, places: Sequence[str]) -> dict[str, Path]:
        return {self.inside(place): self.folder / place for place in places}

    @classmethod
    def _disown_all(cls) -> None:
        """In a forked child, let go of the parent's desktops so that they still die with it."""
        for sandbox in list(cls._open):
            sandbox.close()


os.register_at_fork(after_in_child=Sandbox._disown_all)
