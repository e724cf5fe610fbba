"""An evaluation that is killed at some instant after it has stored an episode."""

import os
import signal
import sys
import threading

from gui_gym.agents.random import RandomAgent
from gui_gym.runs.evaluation import evaluate
from tests.switchboard import switch_task

MOST_EPISODES = 8


def play(folder, episodes, **options):
    how = {"task": switch_task(max_steps=4), "size": (40, 30), "num_envs": 2}
    evaluate("Task", RandomAgent(), folder, episodes=episodes, **how, **options)


if __name__ == "__main__":
    folder, episodes, delay = sys.argv[1:]
    killer, told = threading.Timer(float(delay), os.kill, (os.getpid(), signal.SIGKILL)), []

    def on_progress(done, _):
        told.append(done)
        if done == told[0] + 1:
            killer.start()
        if done == told[0] + MOST_EPISODES:
            killer.join()

    play(folder, int(episodes), on_progress=on_progress)
