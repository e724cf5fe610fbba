"""Whether long runs stay flat, and whether many envs run at once. Exits with 1 on a miss.

Each id keeps one env for the whole run. The first and the last tenth play the very same episodes,
and the others are all different. Memory is the PSS of this process and all below it.
"""

import argparse
import contextlib
import math
import statistics
import time
from typing import NamedTuple

import gymnasium as gym
import psutil
from rich.console import Console
from rich.table import Table

import gui_gym  # noqa: F401

MOST_GROWTH = 1.1
SAMPLES_PER_TENTH = 10

_PAGES = ("click-option", "click-checkboxes", "enter-text", "login-user")
WEB = [f"gui/MiniWoB-{page}-v0" for page in _PAGES] * 12 + ["gui/Web-form-v0", "gui/Web-shop-v0"]
_OFFICE = [f"gui/LibreOffice-{name}-v0" for name in ("calc", "writer", "impress")]
DESKTOP = ["gui/WAA-notepad-v0"] * 7 + _OFFICE
"""One round of each run. Those with short episodes come more often."""

WEB_CROWD, DESKTOP_CROWD = "gui/Web-form-v0", "gui/LibreOffice-calc-v0"


class Use(NamedTuple):
    """What a process and all below it hold."""

    megabytes: float
    open_files: float
    processes: float
    threads: float


def measure():
    this, parts = psutil.Process(), []
    for each in (this, *this.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            parts.append((each.memory_full_info().pss / 1e6, each.num_fds(), 1, each.num_threads()))
    return Use(*map(sum, zip(*parts, strict=True)))


def solve(env, seed):
    """Play the solution, and return the time of each step."""
    env.reset(seed=seed)
    times, total = [], 0
    for action in env.unwrapped.solution():
        began = time.perf_counter()
        total += env.step(action)[1]
        times.append(time.perf_counter() - began)
    if not math.isclose(total, 1):
        raise SystemExit(f"{env.spec.id} returned {total} for its solution of seed {seed}")
    return times


def play_tenth(envs, ids, length):
    times, uses = [], []
    for seed in range(length):
        times += solve(envs[ids[seed % len(ids)]], seed)
        if seed % math.ceil(length / SAMPLES_PER_TENTH) == 0:
            uses.append(measure())
    use = Use(*map(statistics.median, zip(*uses, strict=True)))
    return {"step, ms": 1000 * statistics.geometric_mean(times), **use._asdict()}


def soak(ids, episodes):
    """Return the figures of the first tenth and of the last."""
    tenth = max(1, episodes // 10)
    with contextlib.ExitStack() as stack:
        envs = {each: stack.enter_context(gym.make(each)) for each in dict.fromkeys(ids)}
        for env in envs.values():  # So that the first tenth pays for no start.
            solve(env, episodes)
        first = play_tenth(envs, ids, tenth)
        for seed in range(tenth, episodes - tenth):
            solve(envs[ids[seed % len(ids)]], seed)
        return first, play_tenth(envs, ids, tenth)


def crowd(env_id, count):
    """Return how many of `count` envs, stepped together, end with 1, and what they all use."""
    with contextlib.closing(gym.make_vec(env_id, count, autoreset_mode="Disabled")) as envs:
        envs.reset(seed=0)
        use, routes, returns = measure(), [env.solution() for env in envs.envs], 0
        while envs.live.any():
            actions = [next(it) if on else None for it, on in zip(routes, envs.live, strict=True)]
            returns = returns + envs.step(actions)[1]
    return sum(math.isclose(each, 1) for each in returns), use


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="A count of 0 leaves a part out.")
    defaults = {"web-episodes": 5000, "desktop-episodes": 300, "web-envs": 64, "desktops": 32}
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    counts, misses = parser.parse_args(), 0
    table = Table("", "", "First tenth", "Last tenth", "Ratio", "", box=None)
    for name, ids, episodes in (
        ("web", WEB, counts.web_episodes),
        ("desktop", DESKTOP, counts.desktop_episodes),
    ):
        first, last = soak(ids, episodes) if episodes else ({}, {})
        for key, before in first.items():
            misses += (is_miss := last[key] > MOST_GROWTH * before)
            figures = f"{before:.1f}", f"{last[key]:.1f}", f"{last[key] / before:.2f}"
            label = key.replace("_", " ")
            table.add_row(f"{episodes} {name} episodes", label, *figures, "MISS" * is_miss)
    if table.rows:
        Console().print(table)
    for env_id, count in ((WEB_CROWD, counts.web_envs), (DESKTOP_CROWD, counts.desktops)):
        if count:
            began = time.monotonic()
            right, use = crowd(env_id, count)
            misses += right < count
            print(
                f"{count} of {env_id} at once: {right} right, in {time.monotonic() - began:.0f} s, "
                f"with {use.megabytes:,.0f} MB, {use.processes} processes and "
                f"{use.open_files:,} open files" + " MISS" * (right < count)
            )
    raise SystemExit(1 if misses else 0)


if __name__ == "__main__":
    main()
