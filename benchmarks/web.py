"""Time `env.step` and `env.reset` through `gym.make`, beside `miniwob` and BrowserGym.

    python benchmarks/web.py --peer-bench ../shared/tools/peer_bench.py --peer-python PYTHON

PYTHON is an interpreter that has the peers installed, as the head of peer_bench.py describes. We
are measured by its method: clicks at seeded random points, episodes of up to ten steps, steps that
end an episode left out, and memory as the PSS of the child processes.
"""

import argparse
import importlib.util
import json
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import gymnasium as gym

import gui_gym  # noqa: F401

ENVS = 8
THROUGHPUT_TASK = "click-checkboxes"


def load_module(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def make_heavy(peer_bench, folder):
    """The peers' page of 5,000 elements, with the one script that it loads put beside it."""
    core = peer_bench.miniwob_html() / "core" / "core.js"
    shutil.copy(core, folder)
    page = folder / "heavy.html"
    page.write_text(peer_bench.heavy_page().replace(core.as_uri(), core.name))
    return gym.make("gui/Web-page-v0", url=page, instruction="Archive order 1003.")


def click(rng, area):
    return f"click(x={rng.randrange(area[0])}, y={rng.randrange(area[1])})"


def measure_latency(peer_bench, env, area, seconds):
    rng, resets, steps = random.Random(0), [], []
    with env:
        env.reset(seed=0)
        while sum(resets) < seconds / 2:
            resets.append(peer_bench.timed(env.reset, seed=len(resets))[0])
        while sum(steps) < seconds / 2:
            env.reset(seed=len(steps) + rng.randrange(1000))
            for _ in range(peer_bench.STEPS_PER_EPISODE):
                took, (_, _, terminated, _, _) = peer_bench.timed(env.step, click(rng, area))
                if terminated:
                    break
                steps.append(took)
    return {"warm_reset_ms": peer_bench.summary(resets), "step_ms": peer_bench.summary(steps)}


def measure_throughput(peer_bench, seconds):
    rng, steps = random.Random(0), 0
    budget = peer_bench.STEPS_PER_EPISODE
    envs = gym.make_vec(f"gui/MiniWoB-{THROUGHPUT_TASK}-v0", ENVS, max_steps=budget)
    envs.reset(seed=0)
    memory = peer_bench.pss_mb()
    start = time.perf_counter()
    while time.perf_counter() - start < seconds:
        steps += int(envs.live.sum())
        envs.step([click(rng, (160, 210)) for _ in range(ENVS)])
    rate = steps / (time.perf_counter() - start)
    memory_after = peer_bench.pss_mb()
    envs.close()
    return {
        "steps_per_s": round(rate, 1),
        "pss_mb_per_env": round(memory / ENVS),
        "pss_mb_per_env_at_the_end": round(memory_after / ENVS),
    }


def measure_ours(peer_bench, task, seconds):
    if task == "parallel":
        return measure_throughput(peer_bench, 2 * seconds)
    if task != "heavy":
        return measure_latency(peer_bench, gym.make(f"gui/MiniWoB-{task}-v0"), (160, 210), seconds)
    with tempfile.TemporaryDirectory() as folder:
        env = make_heavy(peer_bench, Path(folder))
        return measure_latency(peer_bench, env, (1260, 560), seconds)


def measure_peer(arguments, name, task):
    seconds, options = arguments.seconds, []
    if task == "parallel":
        seconds, task, options = 2 * seconds, THROUGHPUT_TASK, ["--parallel", str(ENVS)]
    command = [arguments.peer_python, arguments.peer_bench, "--peers", name, "--tasks", task]
    command += ["--seconds", str(seconds), *options]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return json.loads(printed)["results"][name][task]


def headline(results, pages):
    def median(key):
        return statistics.median(results[page][key]["median"] for page in pages)

    return {
        "MiniWoB step, ms": median("step_ms"),
        "Step on 5,000 elements, ms": results["heavy"]["step_ms"]["median"],
        "MiniWoB reset, ms": median("warm_reset_ms"),
        f"Steps/s of {ENVS} envs": results["parallel"]["steps_per_s"],
        "Memory per env, MB": results["parallel"]["pss_mb_per_env"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-bench", type=Path, required=True)
    parser.add_argument("--peer-python", help="without it, only gui-gym is timed")
    parser.add_argument("--peers", nargs="+", default=["miniwob", "browsergym-tuned"])
    parser.add_argument("--seconds", type=float, default=4, help="timed seconds per task")
    arguments = parser.parse_args()
    peer_bench = load_module(arguments.peer_bench)
    peers = arguments.peers if arguments.peer_python else []
    results = {name: {} for name in ("gui-gym", *peers)}
    # They take turns on each task, since a shared machine's speed drifts within minutes.
    for task in (*peer_bench.TASKS, "heavy", "parallel"):
        results["gui-gym"][task] = measure_ours(peer_bench, task, arguments.seconds)
        for name in peers:
            results[name][task] = measure_peer(arguments, name, task)
        for name, by_task in results.items():
            print(name, task, json.dumps(by_task[task]))
    columns = {name: headline(by_task, peer_bench.TASKS) for name, by_task in results.items()}
    print(f"\n{'':28}" + "".join(f"{name:>24}" for name in columns))
    for row, ours in columns["gui-gym"].items():
        figures = [column[row] for column in columns.values()]
        gains = [ours / each if row.startswith("Steps/s") else each / ours for each in figures]
        cells = (f"{each:g} ({gain:.1f}x)" for each, gain in zip(figures, gains, strict=True))
        print(f"{row:28}" + "".join(f"{cell:>24}" for cell in cells))


if __name__ == "__main__":
    main()
