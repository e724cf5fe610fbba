"""One episode's private folder, and the confined programs that run in it."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from gui_gym.controllers.desktop.confine import memory_file
from gui_gym.controllers.desktop.isolation import (
    Isolation,
    bubblewrap,
    confined,
    landlock_rules,
    throwaway_uid,
)
from gui_gym.controllers.desktop.seccomp import system_call_filter
from gui_gym.disk import Scratch

_WARDEN = str(Path(__file__).with_name("warden.py"))
_POLL_SECONDS = 0.002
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

    _open: ClassVar[weakref.WeakSet[Sandbox]] = weakref.WeakSet()

    def __init__(self, isolation: Isolation, timeout: float) -> None:
        self.isolation, self._timeout = isolation, timeout
        self._uid = throwaway_uid() if isolation == "landlock" else 0
        # Not TMPDIR, which may be closed to that user, or too long a path for a socket.
        self._scratch = Scratch("/tmp")
        self.folder = self._scratch.path
        self._warden, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._warden.settimeout(timeout)
        self._programs: list[int] = []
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
        return _PLACES[place] if self.isolation == "bubblewrap" else str(self.folder / place)

    def x_socket(self, display: str) -> str:
        """Return the address of an X server in here. The second kind leaves no file behind."""
        is_private = self.isolation == "bubblewrap"
        return f"{self.folder}/x11/X{display}" if is_private else f"\0{_PLACES['x11']}/X{display}"

    def start(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        descriptors: Sequence[int] = (),
        *,
        faces_agent: bool = False,
    ) -> int:
        """Start a program, with `descriptors` numbered from 3. Returns its process id."""
        folder = f"{self.inside('home')}/Documents" if faces_agent else "/"
        variables = (f"{name}={value}" for name, value in environment.items())
        confinement = self._confinement(3 + len(descriptors), faces_agent)
        words = (*confinement, "/usr/bin/env", "-i", "-C", folder, *variables, *command)
        for path in (self.folder, *self.folder.rglob("*")) if self._uid else ():
            os.chown(path, self._uid, self._uid, follow_symlinks=False)
        with os.fdopen(memory_file("filter"), "wb") as rules:
            os.pwrite(rules.fileno(), system_call_filter(faces_agent=faces_agent), 0)
            message = b"\0".join(map(os.fsencode, words))
            socket.send_fds(self._warden, [message], [*descriptors, rules.fileno()])
        self._programs.append(self._reply())
        return self._programs[-1]

    def exit_status(self, pid: int) -> int | None:
        """Return how a program ended, which is above 128 if by a signal, or `None` if it runs."""
        self._warden.send(b"%d" % pid)
        return status if (status := self._reply()) >= 0 else None

    def await_exit(self, pid: int) -> int:
        """Return the status of a program that is ending."""
        deadline = time.monotonic() + self._timeout
        while (status := self.exit_status(pid)) is None:
            if time.monotonic() > deadline:
                raise TimeoutError
            time.sleep(_POLL_SECONDS)
        return status

    @property
    def log(self) -> str:
        """The last words that the programs wrote."""
        try:
            return (self.folder / "log").read_text(errors="replace")[-1000:].strip()
        except OSError:
            return ""

    def close(self) -> None:
        """Have everything killed and removed, without waiting for that."""
        self._warden.close()
        self._scratch.disown()

    def is_gone(self, *, wait: bool = False) -> bool:
        """After `close`, say whether nothing is left. A warden that was killed is stood in for."""
        self.process.send_signal(signal.SIGCONT)
        status = self.process.wait() if wait else self.process.poll()
        if status:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self._scratch.remove()
            for pid in self._programs:
                for file in Path("/dev/shm").glob(f"*faketime_*_{pid}"):
                    file.unlink(missing_ok=True)
        return status is not None

    def _reply(self) -> int:
        if not (reply := self._warden.recv(32)):
            raise ConnectionError("its processes have ended")
        return int(reply)

    def _confinement(self, filter_descriptor: int, faces_agent: bool) -> list[str]:
        readable = self._mounts(("fixed", "x11") if faces_agent else ("fixed",))
        writable = self._mounts(("home", "state") if faces_agent else ("display", "x11"))
        if self.isolation == "bubblewrap":
            readable["/etc/passwd"] = self.folder / "fixed/passwd"
            proc = () if faces_agent else ("--proc", "/proc")
            return bubblewrap(readable, writable, "--seccomp", str(filter_descriptor), *proc)
        has_rules = faces_agent and self.isolation == "landlock"
        rules = landlock_rules(readable.values(), writable.values()) if has_rules else []
        return confined(self._uid, filter_descriptor, rules)

    def _mounts(self, places: Sequence[str]) -> dict[str, Path]:
        return {self.inside(place): self.folder / place for place in places}

    @classmethod
    def _disown_all(cls) -> None:
        """In a forked child, let go of the parent's desktops so that they still die with it."""
        for sandbox in list(cls._open):
            sandbox.close()


os.register_at_fork(after_in_child=Sandbox._disown_all)
