"""Starts a desktop's programs, and removes every trace of them once its owner is gone.

A script, run as `warden.py FOLDER`. Its standard input is a socket, which closes however the owner
ends. A message is a command line, with the descriptors that the program gets from 3 upwards, or
the id of such a program, to ask for its exit status.
"""

import ctypes
import os
import resource
import signal
import socket
import sys

MOST_MEMORY = 8 << 30
"""Of each program. Pasting over a whole sheet would otherwise take all of the machine's."""

_PR_SET_CHILD_SUBREAPER = 36


def _serve(owner: socket.socket, leftovers: list[str]) -> None:
    while True:
        message, descriptors, *_ = socket.recv_fds(owner, 2**17, 8)
        if not message:
            return
        if message.isdigit():
            owner.send(b"%d" % _exit_status(int(message)))
            continue
        command = message.split(b"\0")
        no_input = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)]
        pid = os.posix_spawn(
            command[0], command, {}, file_actions=no_input, setsigdef=[signal.SIGPIPE]
        )
        leftovers += (f"/dev/shm/faketime_shm_{pid}", f"/dev/shm/sem.faketime_sem_{pid}")
        for descriptor in descriptors:
            os.close(descriptor)
        owner.send(b"%d" % pid)


def _exit_status(pid: int) -> int:
    """Return it as a shell would, or -1 while the program runs."""
    ended = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    return ended.si_status + 128 * (ended.si_code != os.CLD_EXITED) if ended else -1


def _kill_descendants() -> None:
    """Orphans become our children, so this ends only when all are dead."""
    while True:
        with open(f"/proc/self/task/{os.getpid()}/children") as listing:  # noqa: PTH123
            children = list(map(int, listing.read().split()))
        if not children:
            return
        for child in children:
            os.kill(child, signal.SIGKILL)
        for child in children:
            os.waitpid(child, 0)


def _main(folder: str) -> None:
    leftovers = [folder]
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    ours = resource.getrlimit(resource.RLIMIT_DATA)[0]
    most = MOST_MEMORY if ours == resource.RLIM_INFINITY else min(ours, MOST_MEMORY)
    resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        _serve(socket.socket(fileno=0), leftovers)
    finally:
        _kill_descendants()
        os.execv("/bin/rm", ["rm", "-rf", "--", *leftovers])


if __name__ == "__main__":
    _main(*sys.argv[1:])
