"""What recording costs, and how well envs overlap with a slow model."""

import argparse
import contextlib
import statistics
import tempfile
import time

import gymnasium as gym

from gui_gym.agents.solution import SolutionAgent
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.rollout import play

RECORDED = {"gui/MiniWoB-login-user-v0": 80, "gui/Web-form-v0": 20}
OVERLAPPED = "gui/MiniWoB-login-user-v0"


class SlowModel(SolutionAgent):
    """Takes a second for each call, as a model behind an API might."""

    def reply(self, turn):
        time.sleep(1)
        return super().reply(turn)


def timed_evaluation(env_id, agent, episodes, num_envs):
    """Return the seconds that a whole `evaluate` takes, and its jobs."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        summary = evaluate(env_id, agent, folder, episodes=episodes, num_envs=num_envs)
        seconds = time.perf_counter() - start
        if summary.success_rate != 1:
            raise SystemExit(f"the solution failed on {env_id}, so the timing means nothing")
        return seconds, RunFolder(folder).run.jobs


def timed_without_recording(env_id, jobs, num_envs):
    start = time.perf_counter()
    with contextlib.ExitStack() as stack:
        envs = [stack.enter_context(gym.make(env_id)) for _ in range(num_envs)]
        for _ in play(envs, SolutionAgent(), jobs):
            pass
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    for env_id, episodes in RECORDED.items():
        costs = []
        for _ in range(repeats):
            recorded, jobs = timed_evaluation(env_id, SolutionAgent(), episodes, 4)
            costs.append(1 - timed_without_recording(env_id, jobs, 4) / recorded)
        print(f"{env_id}: recording costs {statistics.median(costs):.0%} of throughput")
    rates = {
        envs: envs * each / timed_evaluation(OVERLAPPED, SlowModel(), envs * each, envs)[0]
        for envs, each in ((1, 2), (16, 4))
    }
    print(
        f"With a second for each call, 16 envs play {rates[16] / rates[1]:.1f} times as fast as 1"
    )


if __name__ == "__main__":
    main()
