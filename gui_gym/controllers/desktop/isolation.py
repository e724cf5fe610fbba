"""The ways to keep a program from the user's files and from the network."""

import functools
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from gui_gym.errors import SetupError
from gui_gym.settings import Settings

Isolation = Literal["bubblewrap", "landlock", "none"]

# Not all of /usr: /usr/local and /usr/src often hold the user's own code, and so the checkers.
_SYSTEM = (
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/share", "/bin", "/lib", "/lib64"),
    *("/etc/ld.so.cache", "/etc/alternatives", "/etc/fonts", "/etc/libreoffice"),
    *("/var/cache/fontconfig", "/var/lib/libreoffice", "/var/spool/libreoffice"),
)


def choose_isolation(settings: Settings) -> Isolation:
    """Return the strongest isolation that the settings allow and this machine offers."""
    if settings.isolation not in ("auto", "bubblewrap") or not _bubblewrap_works():
        raise SetupError("bubblewrap does not work here. Run `gui-gym setup desktop`")
    return "bubblewrap"


def describe_isolation(settings: Settings) -> str:
    """Say which isolation holds for the local desktop, or raise `SetupError`."""
    return choose_isolation(settings)


def bubblewrap(readable: Mapping[str, Path], writable: Mapping[str, Path], proc: bool) -> list[str]:
    """Return the start of a command that sees the system, and each folder at its key."""
    command = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user"]
    command += ["--uid", "1000", "--gid", "1000", "--hostname", "desktop", "--cap-drop", "ALL"]
    command += ["--die-with-parent", "--dev", "/dev", "--tmpfs", "/tmp"]
    command += ["--proc", "/proc"] if proc else []
    for path in _SYSTEM:
        command += ["--ro-bind-try", path, path]
    for option, folders in (("--ro-bind", readable), ("--bind", writable)):
        for inside, outside in folders.items():
            command += [option, str(outside), inside]
    return [*command, "--remount-ro", "/", "--"]


@functools.cache
def _bubblewrap_works() -> bool:
    if not shutil.which("bwrap"):
        return False
    trial = [*bubblewrap({}, {}, proc=True), "/bin/true"]
    return subprocess.run(trial, capture_output=True, check=False).returncode == 0
