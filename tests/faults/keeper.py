"""A `Host`'s first process. It forks each job, which so has its imports done."""

import ctypes
import json
import os
import signal
import sys

from tests.faults import jobs

_PR_SET_CHILD_SUBREAPER = 36


def become(function, arguments, log):
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT), 1)
    os.dup2(1, 2)
    getattr(jobs, function)(**arguments)
    sys.exit()


if __name__ == "__main__":
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    print(os.getpid(), flush=True)
    for request in map(json.loads, sys.stdin):
        if isinstance(request, int):
            print(os.waitstatus_to_exitcode(os.waitpid(request, 0)[1]), flush=True)
        else:
            print(os.fork() or become(*request), flush=True)
