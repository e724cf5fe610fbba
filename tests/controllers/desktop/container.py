"""A sandbox like a rented GPU container: no new namespaces, and 64 MB of /dev/shm."""

import contextlib
import errno
import os
import platform
import sys
from pathlib import Path

from gui_gym.controllers.desktop import seccomp
from gui_gym.controllers.desktop.confine import memory_file
from gui_gym.controllers.desktop.seccomp import _fail, _statement

ROOT = Path(__file__).parents[3]
NOBODY = "65534"
NEW_NAMESPACES = 0x7E020000
UNSHARE_AND_CLONE = {"x86_64": (272, 56), "aarch64": (97, 220)}


def no_namespaces():
    """The part of Docker's default filter that matters here."""
    unshare, clone = UNSHARE_AND_CLONE[platform.machine()]
    program = _statement(seccomp._LOAD, seccomp._NUMBER)
    for call, error in ((unshare, errno.EPERM), (seccomp._EVERYWHERE["clone3"], errno.ENOSYS)):
        program += _statement(seccomp._IF_EQUAL, call, otherwise=1) + _fail(error)
    program += _statement(seccomp._IF_EQUAL, clone, otherwise=3)
    program += _statement(seccomp._LOAD, seccomp._FIRST_ARGUMENT)
    program += _statement(seccomp._IF_ANY_BIT, NEW_NAMESPACES, otherwise=1) + _fail(errno.EPERM)
    return program + _statement(seccomp._RETURN, seccomp._ALLOW)


def open_to_all(folders):
    """Put an open folder in the place of each closed one on the way to these."""
    closed = {up for folder in folders for up in folder.parents if not up.stat().st_mode & 1}
    options = [word for up in sorted(closed) for word in ("--tmpfs", str(up))]
    for folder in folders:
        for up in reversed(folder.parents[:-1]):
            options += ["--perms", "0755", "--dir", str(up)]
        options += ["--ro-bind", str(folder), str(folder)]
    return options


@contextlib.contextmanager
def restricted_container(as_root):
    """Yields the start of a command, and a descriptor that it must inherit."""
    with os.fdopen(memory_file("filter"), "wb") as rules:
        os.pwrite(rules.fileno(), no_namespaces(), 0)
        command = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent", "--setenv", "HOME", "/tmp"]
        command += ["--perms", "1777", "--size", str(64 * 2**20), "--tmpfs", "/dev/shm"]
        command += ["--seccomp", str(rules.fileno())]
        if os.geteuid() == 0:
            command += ["--cap-add", "ALL", "--cap-drop", "CAP_SYS_ADMIN"]
        if os.geteuid() == 0 and not as_root:
            command += open_to_all([Path(sys.base_prefix), Path(sys.prefix), ROOT])
            command += ["setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"]
        yield command, rules.fileno()
