"""Processes are killed and stopped at random under an evaluation, whose results must not change."""

import contextlib
import re
import signal
import time
from pathlib import Path
from random import Random

import psutil
import pytest

from gui_gym.agents.solution import SolutionAgent
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.folder import RunFolder

TIMEOUT = 8


def alive(processes):
    found = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


class Saboteur(SolutionAgent):
    """Plays the solution, and once in each episode harms one of the run's own processes."""

    def __init__(self):
        super().__init__()
        self.dice, self.harmed, self.seen, self.named = Random(0), [], set(), set()
        self.others = set(psutil.Process().children(recursive=True))

    def reply(self, turn):
        action = super().reply(turn)
        if not turn.replies:
            self.step = self.dice.randrange(2)
        # Those whose parent was killed are no longer among our descendants.
        for parent in alive({psutil.Process(), *self.seen}):
            with contextlib.suppress(psutil.NoSuchProcess):
                self.seen.update(set(parent.children(recursive=True)) - self.others)
        self.seen = running = set(alive(self.seen))
        for process in running:
            with contextlib.suppress(psutil.NoSuchProcess):
                self.named.update([*process.cmdline(), f"/dev/shm/faketime_shm_{process.pid}"])
        while len(turn.replies) == self.step:
            victim = self.dice.choice(sorted(running, key=lambda each: each.pid))
            harm = self.dice.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGSTOP])
            with contextlib.suppress(psutil.NoSuchProcess):
                name = victim.name()
                victim.send_signal(harm)
                self.harmed.append((name, harm.name))
                break
        return action


@pytest.mark.parametrize(
    ("env_id", "task", "sample", "full"),
    [
        ("gui/MiniWoB-login-user-v0", None, 5, 250),
        ("gui/WAA-notepad-v0", "append-line", 4, 200),
        ("gui/LibreOffice-writer-v0", "align-title", 1, 50),
    ],
)
def test_no_fault_becomes_a_reward_hangs_or_leaves_anything(
    env_id, task, sample, full, count, tmp_path
):
    faults, agent = count(sample, full), Saboteur()
    evaluate(env_id, agent, tmp_path, episodes=faults, num_envs=1, task=task, timeout=TIMEOUT)
    episodes = list(RunFolder(tmp_path).episodes())
    assert len(agent.harmed) == faults
    for episode, harm in zip(episodes, agent.harmed, strict=True):
        assert (episode.unscored, episode.total_reward) == ("", pytest.approx(1)), harm
        assert episode.seconds < 10 * TIMEOUT, harm
    deadline = time.monotonic() + TIMEOUT
    while alive(agent.seen) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert alive(agent.seen) == []
    temporary = [word for word in agent.named if re.search(r"/(gui-gym-|faketime_shm_)\w+$", word)]
    assert temporary
    assert [path for path in temporary if Path(path).exists()] == []
