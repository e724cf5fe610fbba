"""The ways to keep a program from the user's files and from the network."""

import functools
import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from gui_gym.controllers.desktop import confine
from gui_gym.controllers.desktop.programs import require_linux
from gui_gym.errors import SetupError
from gui_gym.settings import Settings

Isolation = Literal["bubblewrap", "landlock", "none"]

# Not all of /usr: /usr/local and /usr/src often hold the user's own code, and so the checkers.
_SYSTEM = (
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/share", "/bin", "/lib", "/lib64"),
    *("/etc/ld.so.cache", "/etc/alternatives", "/etc/fonts", "/etc/libreoffice"),
    *("/var/cache/fontconfig", "/var/lib/libreoffice", "/var/spool/libreoffice"),
)
_UNUSED_UIDS = range(61184, 65520)
"""What systemd sets aside for users that exist only while they run."""

_OBSTACLES = {
    "bubblewrap": "bubblewrap is not installed or may not make user namespaces",
    "landlock": "Landlock (Linux 5.13 and later) is not available",
}


def choose_isolation(settings: Settings) -> Isolation:
    """Return the strongest isolation that the settings allow and this machine offers."""
    require_linux()
    if settings.isolation == "none":
        return "none"
    if any(Path(__file__).resolve().is_relative_to(folder) for folder in _SYSTEM):
        raise SetupError(
            "the agent could read gui-gym among the system's files. Install it in a venv"
        )
    wanted = [name for name in _OBSTACLES if settings.isolation in ("auto", name)]
    if "bubblewrap" in wanted and _bubblewrap_works():
        return "bubblewrap"
    if "landlock" in wanted and confine.landlock_version():
        return "landlock"
    raise SetupError(
        f"the desktop cannot be isolated: {', and '.join(map(_OBSTACLES.__getitem__, wanted))}. "
        "Run `gui-gym setup desktop`. If the agent may read and change all of your files, "
        "set GUI_GYM_ISOLATION=none"
    )


def describe_isolation(settings: Settings) -> str:
    """Say which isolation holds for the local desktop, or raise `SetupError`."""
    match choose_isolation(settings):
        case "bubblewrap":
            return "bubblewrap and seccomp"
        case "landlock":
            return "Landlock and seccomp" + (", as a throw-away user" if throwaway_uid() else "")
        case "none":
            return "none: the agent can read and change your files"


def throwaway_uid() -> int:
    """Return a user id that we may become and that owns nothing, or 0 if there is none."""
    return secrets.choice(_UNUSED_UIDS) if _may_change_user() else 0


def bubblewrap(
    readable: Mapping[str, Path], writable: Mapping[str, Path], *options: str
) -> list[str]:
    """Return the start of a command that sees the system, and each folder at its key."""
    command = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user"]
    command += ["--uid", "1000", "--gid", "1000", "--hostname", "desktop", "--cap-drop", "ALL"]
    command += ["--die-with-parent", "--dev", "/dev", "--tmpfs", "/tmp", *options]
    for path in _SYSTEM:
        command += ["--ro-bind-try", path, path]
    for option, folders in (("--ro-bind", readable), ("--bind", writable)):
        for inside, outside in folders.items():
            command += [option, str(outside), inside]
    return [*command, "--remount-ro", "/", "--"]


def landlock_rules(readable: Iterable[Path], writable: Iterable[Path]) -> list[str]:
    """Return the arguments of `confine.py` for a program that sees the system and these folders."""
    system = filter(os.path.exists, (*_SYSTEM, "/dev/urandom"))
    reading = [f"r:{path}" for path in (*system, *readable)]
    return reading + [f"w:{path}" for path in (os.devnull, *writable)]


def confined(uid: int, filter_descriptor: int, rules: Iterable[str]) -> list[str]:
    """Return the start of a command that needs no namespaces."""
    return [sys.executable, "-IS", confine.__file__, str(uid), str(filter_descriptor), *rules, "--"]


@functools.cache
def _bubblewrap_works() -> bool:
    trial = [*bubblewrap({}, {}, "--proc", "/proc"), "/bin/true"]
    try:
        return subprocess.run(trial, capture_output=True, check=False).returncode == 0
    except OSError:
        return False


@functools.cache
def _may_change_user() -> bool:
    uid = _UNUSED_UIDS[-1]
    try:
        subprocess.run(["/bin/true"], user=uid, group=uid, extra_groups=[], cwd="/", check=False)
    except OSError:
        return False
    return True
