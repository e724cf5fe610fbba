"""What runs on a `Host`, and harms itself at a chosen moment."""

import os
import signal
import sys
import tempfile
import threading
import time

import gymnasium as gym
import numpy as np
import psutil
import pytest

from gui_gym import cli
from gui_gym.agents.solution import SolutionAgent
from tests.faults.host import fill
from tests.faults.processes import alive, descendants, signal_all
from tests.faults.shares import TASKS


def _kill_everything():
    """As a scheduler does, which gives no watcher the time to clean up."""
    family = descendants(psutil.Process())
    signal_all(family, signal.SIGSTOP)
    signal_all([*family, psutil.Process()], signal.SIGKILL)


def _ctrl_c():
    os.killpg(0, signal.SIGINT)


_HARMS = {
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "kill everything": _kill_everything,
    "stall": lambda: os.kill(os.getpid(), signal.SIGSTOP),
    "ctrl-c": _ctrl_c,
    "fill": lambda: fill("/tmp"),
}


class Solver(SolutionAgent):
    """Sets `harm` off during its reply number `at`, or for 0 during the first reset."""

    harm, at = None, None

    def __init__(self):
        super().__init__()
        self.replies = 0

    def wrap(self, env):
        self._set_off_if_due()
        return env

    def reply(self, turn):
        if self.harm and self.harm.ident:
            self.harm.join()
        self.replies += 1
        self._set_off_if_due()
        return super().reply(turn)

    def _set_off_if_due(self):
        if self.replies == self.at:
            self.harm.start()
            if not self.harm.interval:
                self.harm.join()


def evaluation(backend, out, timeout, episodes=1, harm=None, at=0, delay=0):
    tempfile.gettempdir()  # Asked only once /tmp is full, Python would pick another place.
    if harm:
        Solver.harm, Solver.at = threading.Timer(delay, _HARMS[harm]), at
    env_id, task = TASKS[backend]
    sys.argv = ["gui-gym", "eval", env_id, "--agent", f"{__name__}:Solver", "--out", out]
    sys.argv += ["--episodes", str(episodes), "--num-envs", "1", "--with", f"timeout={timeout}"]
    sys.argv += ["--with", f"task={task}"] * bool(task)
    cli.main()


def interrupted_reset(backend, timeout, delay):
    env_id, task = TASKS[backend]
    with gym.make(env_id, task=task, timeout=timeout) as env:

        def reset_until_interrupted():
            threading.Timer(delay, _ctrl_c).start()
            while True:
                env.reset(seed=0)

        with pytest.raises(KeyboardInterrupt):
            reset_until_interrupted()
        env.reset(seed=0)
        assert sum(env.step(each)[1] for each in env.unwrapped.solution()) == pytest.approx(1)


def harmed_worker(backend, timeout, delay, stall=None):
    """Two workers play one episode. The first is killed, or else stalls for `stall` seconds."""
    env_id, task = TASKS[backend]
    envs = gym.make_vec(env_id, 2, "async", task=task, timeout=timeout)
    envs.reset(seed=[0, 0])
    worker = psutil.Process(envs.processes[0].pid)
    envs.step_async(["wait()"] * 2)
    time.sleep(delay)
    if stall is None:
        worker.kill()
        envs.processes[0].join()

        def go_on():
            assert not envs.step_wait(10 * timeout)[2].any()
            envs.step(["wait()"] * 2)

        with pytest.raises((EOFError, ConnectionError)):
            go_on()
        return  # Gymnasium's `close` would raise that again.
    worker.suspend()
    time.sleep(stall)
    worker.resume()
    observations, rewards, terminated, truncated, _ = envs.step_wait(10 * timeout)
    assert not np.any([rewards, terminated, truncated])
    assert all(np.array_equal(*pair) for pair in observations.values())
    envs.close()
    assert not alive([worker])
