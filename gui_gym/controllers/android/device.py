"""What set-ups and checks can do on a device."""

import base64
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from gui_gym.controllers.android.apps import packages_named
from gui_gym.controllers.android.console import Console
from gui_gym.controllers.android.sockets import polling
from gui_gym.controllers.vm import Completed
from gui_gym.errors import BackendError, ServiceError, SetupError

if TYPE_CHECKING:
    from gui_gym.controllers.android.adb import Link

_LAUNCHER = ("-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER")
_AS_FROM_THE_LAUNCHER = ("-f", "0x10200000")
_COMPLAINT = re.compile(r"^(Error|Exception|Failed|Security exception|java\.)", re.MULTILINE)
_EMULATED_HARDWARE = ("ranchu", "goldfish", "cutf_cvm")
_KEYGUARD = re.compile(r"(isKeyguardShowing|mShowingLockscreen|mDreamingLockscreen)=true")
_CANNOT_RUN = (126, 127)
_NO_ROWS = "No result found."


class MissingAppError(SetupError):
    """No one app on the device has the name that a task gives."""


class Android:
    """One device. A read that fails raises `ServiceError`, and is never taken for "nothing"."""

    def __init__(self, link: Link, console: Console | None, undo: list[Sequence[object]]) -> None:
        self.link = link
        self.serial = link.serial
        self.console = console
        """The emulator's console, if it is known."""
        self.snapshot: str | None = None
        """The snapshot that was loaded for this episode."""
        self.is_blind = False
        """Whether it has stopped giving frames or trees, though it answers."""
        self._undo = undo

    def attempt(self, *command: object) -> Completed:
        """Run a program, and return its output and status whatever they are."""
        return self.link.run(command)

    def run(self, *command: object) -> str:
        """Run a program that changes something. It must not complain, as many do with status 0."""
        done = self.attempt(*command)
        if done.returncode or _COMPLAINT.search(done.stderr):
            raise BackendError(self._failure(command, done))
        return done.stdout

    def read(self, *command: object) -> str:
        """Return what a program prints."""
        done = self.attempt(*command)
        if done.returncode or _COMPLAINT.search(done.stderr):
            raise ServiceError(self._failure(command, done))
        return done.stdout

    def write(self, path: str, content: bytes) -> None:
        """Write a file, and the folders above it."""
        self.link.push(path, content)

    def wait_until(self, condition: Callable[[], object], what: str) -> None:
        """Wait for something that a command has only begun. Reads may fail meanwhile."""
        cause = ""
        for _ in polling(self.link.server.timeout):
            try:
                if condition():
                    return
            except ServiceError as error:
                cause = f": {error}"
        raise ServiceError(f"{self.serial} waited in vain for {what}{cause}")

    def afterwards(self, *command: object) -> None:
        """Have a command run when the episode is over."""
        self._undo.append(command)

    def undo(self) -> None:
        """Run those commands, the latest first."""
        while self._undo:
            self.attempt(*self._undo[-1])
            self._undo.pop()

    def property_(self, name: str) -> str:
        """Return a system property, or "" if it is not set."""
        return self.read("getprop", name).strip()

    @cached_property
    def api_level(self) -> int:
        """33 for Android 13."""
        level = self.property_("ro.build.version.sdk")
        return int(level) if level.isdecimal() else 0

    @cached_property
    def is_emulator(self) -> bool:
        """Whatever does not say so is taken for someone's phone."""
        is_qemu = "1" in map(self.property_, ("ro.kernel.qemu", "ro.boot.qemu"))
        return is_qemu or self.property_("ro.hardware") in _EMULATED_HARDWARE

    @cached_property
    def has_root(self) -> bool:
        """Whether `su 0 COMMAND` works."""
        return self.attempt("su", 0, "id", "-u").stdout.strip() == "0"

    def require_root(self, purpose: str) -> None:
        """Raise `SetupError` if it does not."""
        if not self.has_root:
            raise SetupError(
                f"{purpose} needs root, which {self.serial} does not give. "
                "Use an emulator with a Google APIs image, not a Google Play one"
            )

    def settings(self, namespace: str) -> dict[str, str]:
        """Return all of "system", "secure" or "global"."""
        lines = self.read("settings", "list", namespace).splitlines()
        if values := dict(line.split("=", 1) for line in lines if "=" in line):
            return values
        raise ServiceError(f"{self.serial} listed no {namespace} settings")

    def change_setting(self, namespace: str, key: str, value: object) -> None:
        """Set one until the episode is over."""
        old = self.read("settings", "get", namespace, key).strip()
        back = ("delete", namespace, key) if old == "null" else ("put", namespace, key, old)
        self.afterwards("settings", *back)
        if old != str(value):
            self.run("settings", "put", namespace, key, value)

    def query(
        self, uri: str, *columns: str, where: str = "1", as_root: bool = False
    ) -> list[tuple[str, ...]]:
        """Return a content provider's rows. Only the last column may hold free text."""
        # Values are printed unescaped, so one that spells out a row would pass for one.
        where = f"({where}) AND IFNULL({columns[-1]}, '') NOT LIKE '%Row: %'"
        command = ("content", "query", "--uri", uri, "--projection", ":".join(columns))
        text = self.read(*("su", 0) * as_root, *command, "--where", where).removesuffix("\n")
        if text == _NO_ROWS:
            return []
        row = re.compile(", ".join(f"{re.escape(each)}=(.*?)" for each in columns), re.DOTALL)
        before, *lines = re.split(r"(?:^|\n)Row: \d+ ", text)
        rows = [match.groups() for line in lines if (match := row.fullmatch(line))]
        if before or not rows or len(rows) < len(lines):
            raise ServiceError(f"{uri} on {self.serial} answered {text!r:.200}")
        return rows

    def read_file(self, path: str) -> bytes | None:
        """Return a file's content, or `None` if there is no such file."""
        if self.attempt("test", "-f", path).returncode == 1:
            return None
        try:
            return base64.b64decode(self.read("base64", path))
        except ValueError as error:
            raise ServiceError(f"{self.serial} garbled {path}: {error}") from None

    def printed(self, *command: object) -> str:
        """Return what a program prints, whatever its status, provided that it could do its work."""
        done = self.attempt(*command)
        if done.returncode in _CANNOT_RUN or _COMPLAINT.search(done.stderr):
            raise ServiceError(self._failure(command, done))
        return done.stdout

    def app_in_front(self) -> str | None:
        """Return the package whose activity has the focus."""
        focus = re.search(
            r"mCurrentFocus=Window\{\S+ \S+ ([\w.]+)/", self.read("dumpsys", "window")
        )
        return focus[1] if focus else None

    def is_locked(self) -> bool:
        """Some builds go on reporting a keyguard that has gone, so no app may have the focus."""
        return bool(_KEYGUARD.search(self.read("dumpsys", "window"))) and not self.app_in_front()

    def launchers(self) -> dict[str, str]:
        """Return the "package/activity" that each app's icon opens, by package."""
        listing = self.read("cmd", "package", "query-activities", "--brief", *_LAUNCHER)
        found = re.findall(r"^[ \t]*(([\w.]+)/[\w.$]+)$", listing, re.MULTILINE)
        return {package: component for component, package in reversed(found)}

    def package(self, app: str) -> str:
        """Return the package of an app that a task needs."""
        packages = packages_named(app, self.launchers())
        if len(packages) != 1:
            state = f"could be {' or '.join(packages)}" if packages else "is not installed"
            raise MissingAppError(
                f"this task needs the app {app!r}, which on {self.serial} {state}"
            )
        return packages[0]

    def launch(self, component: str) -> bool:
        """Open an activity as its icon would, and say whether that was allowed."""
        done = self.attempt(
            "am", "start", "-W", *_LAUNCHER, *_AS_FROM_THE_LAUNCHER, "-n", component
        )
        return not (done.returncode or _COMPLAINT.search(f"{done.stdout}\n{done.stderr}"))

    def erase(self, package: str) -> None:
        """Delete all of an app's data. The task's start must say so in `erases`."""
        if "Success" not in (said := self.run("pm", "clear", package)):
            raise BackendError(f"{self.serial} did not clear {package}: {said.strip():.200}")

    def _failure(self, command: Sequence[object], done: Completed) -> str:
        words = " ".join(map(str, command[:4]))
        said = (done.stderr or done.stdout).strip()
        return f"`{words:.80}` failed on {self.serial} with status {done.returncode}: {said:.300}"
