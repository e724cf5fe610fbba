"""A mount namespace with small disks of its own, in which jobs run as processes of their own."""

import errno
import itertools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil

from tests.faults.processes import alive, descendants, eventually, signal_all

ROOT = Path(__file__).parents[2]
_DISK_BYTES = 256 * 2**20


def fill(folder, leaving=0):
    """Use up a disk of a host's, and return the file that does."""
    disk = os.statvfs(folder)
    assert disk.f_blocks * disk.f_frsize == _DISK_BYTES, "that is some other disk"
    with (filler := Path(folder, "filler")).open("wb", buffering=0) as file:
        try:
            while file.write(bytes(2**20)):
                pass
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
        file.truncate(file.tell() - leaving)
    return filler


class Host:
    """Its keeper adopts every orphan, so whatever a job leaves behind can be seen."""

    def __init__(self, shared):
        command = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent"]
        for place in ("/tmp", "/dev/shm"):
            command += ["--perms", "1777", "--size", str(_DISK_BYTES), "--tmpfs", place]
        for folder in {ROOT, shared, sys.prefix, sys.base_prefix}:
            command += ["--bind", folder, folder] * Path(folder).is_relative_to("/tmp")
        self._bwrap = subprocess.Popen(
            [*command, sys.executable, "-m", "tests.faults.keeper"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=ROOT,
            env=os.environ | {"TMPDIR": "/tmp"},
        )
        self._keeper = psutil.Process(int(self._bwrap.stdout.readline()))
        self.tmp = Path(f"/proc/{self._keeper.pid}/root/tmp")
        """Its /tmp, as this process reaches it."""
        self._logs = (shared / f"job-{self._keeper.pid}-{n}.log" for n in itertools.count())
        self._own_files = self._files()

    def start(self, function, **arguments):
        """Start a function of `jobs.py`."""
        log = next(self._logs)
        return Job(self, self.ask([function.__name__, arguments, log]), log)

    def ask(self, request):
        print(json.dumps(request, default=str), file=self._bwrap.stdin, flush=True)
        return int(self._bwrap.stdout.readline())

    def processes(self):
        return descendants(self._keeper)

    def files(self):
        """What jobs have made in /tmp and /dev/shm."""
        return self._files() - self._own_files

    def assert_nothing_is_left(self):
        assert eventually(lambda: not self.processes()), self.processes()
        assert not self.files(), [(each, *each.rglob("*")) for each in self.files()]

    def close(self):
        signal_all(self.processes(), signal.SIGKILL)
        self._bwrap.communicate()

    def _files(self):
        return {*self.tmp.iterdir(), *(self.tmp.parent / "dev/shm").iterdir()}


class Job:
    def __init__(self, host, pid, log):
        self._host, self._log, self.process = host, log, psutil.Process(pid)

    @property
    def output(self):
        return self._log.read_text()

    def await_stop(self):
        eventually(lambda: self.process.status() in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE))
        assert self.process.status() == psutil.STATUS_STOPPED, self.output

    def ends_with(self, *statuses):
        assert eventually(lambda: not alive([self.process])), f"it hangs: {self.output}"
        assert self._host.ask(self.process.pid) in statuses, self.output
        return self.output
