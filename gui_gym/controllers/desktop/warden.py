"""Starts a desktop's programs, and removes every trace of them once its owner is gone.

A script, run as `warden.py FOLDER`. Its standard input is a socket on which each message is a
command line, with the descriptors that the program gets from 3 upwards. The socket closes however
the owner ends.
"""

import ctypes
import os
import signal
import socket
import sys

_PR_SET_CHILD_SUBREAPER = 36


def _serve(owner: socket.socket) -> None:
    no_input = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)]
    while True:
        message, descriptors, *_ = socket.recv_fds(owner, 2**17, 8)
        if not message:
            return
        command = message.split(b"\0")
        pid = os.posix_spawn(
            command[0], command, {}, file_actions=no_input, setsigdef=[signal.SIGPIPE]
        )
        for descriptor in descriptors:
            os.close(descriptor)
        owner.send(b"%d" % pid)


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


def _main(*leftovers: str) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        _serve(socket.socket(fileno=0))
    finally:
        _kill_descendants()
        os.execv("/bin/rm", ["rm", "-rf", "--", *leftovers])


if __name__ == "__main__":
    _main(*sys.argv[1:])
