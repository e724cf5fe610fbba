"""Time a step here, on Ray and through `gui-gym serve`, taking turns on the same actions.

    python benchmarks/remote.py --ray auto --server 127.0.0.1:8770

Start the cluster and the server first, and set GUI_GYM_TOKEN. Either can be left out.
"""

import argparse
import contextlib
import statistics

import gymnasium as gym
from desktop import clicks, mixed, timed

import gui_gym  # noqa: F401

CASES = {
    "Calc, clicks": ("gui/LibreOffice-calc-v0", clicks),
    "Calc, mixed actions": ("gui/LibreOffice-calc-v0", mixed),
    "Shop, waiting": ("gui/Web-shop-v0", lambda count: ["wait()"] * count),
}


def measure(env_id, actions, places):
    times = {name: [] for name in places}
    with contextlib.ExitStack() as stack:
        envs = {
            name: stack.enter_context(gym.make(env_id, max_steps=len(actions) + 1, **settings))
            for name, settings in places.items()
        }
        for env in envs.values():
            env.reset(seed=0)
        for action in actions:
            for name, env in envs.items():
                times[name].append(timed(env.step, action))
    return {name: statistics.median(each) for name, each in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ray")
    parser.add_argument("--server")
    parser.add_argument("--steps", type=int, default=100)
    arguments = parser.parse_args()
    here = {"ray": None, "server": None}
    places = {"here": here}
    places |= {key: here | {key: value} for key in here if (value := getattr(arguments, key))}
    for case, (env_id, actions) in CASES.items():
        medians = measure(env_id, actions(arguments.steps), places)
        cells = (f"{k} {ms:.1f} ms ({ms / medians['here'] - 1:+.0%})" for k, ms in medians.items())
        print(f"{case:22}", *cells, sep="  ")


if __name__ == "__main__":
    main()
