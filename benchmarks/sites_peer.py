"""BrowserGym's side of sites.py, for the interpreter that has it: `PEER_BENCH URL`.

For each line of actions that it reads, it prints the seconds of a reset and of each step.
"""

import json
import os
import runpy
import shutil
import sys
import tempfile
from pathlib import Path

import browsergym.core  # noqa: F401
import gymnasium as gym
from browsergym.core.action.highlevel import HighLevelActionSet


def main(peer_bench_path, url):
    peer_bench = runpy.run_path(peer_bench_path)
    timed = peer_bench["timed"]
    browser = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    # Between its screenshots, a page falls back to the size of the window.
    os.environ["PEER_BENCH_FLAGS"] = "--window-size=1280,720"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        peer_bench["prepare"](Path(folder), browser, "")
        with gym.make(
            "browsergym/openended",
            task_kwargs={"start_url": url, "goal": "Follow the solution."},
            action_mapping=HighLevelActionSet(["bid", "coord"]).to_python_code,
            slow_mo=0,
            pre_observation_delay=0.0,
        ) as env:
            for line in sys.stdin:
                seconds = [timed(env.reset, seed=0)[0]]
                for action in json.loads(line):
                    took, (observation, *_) = timed(env.step, action)
                    assert not observation["last_action_error"], observation["last_action_error"]
                    seconds.append(took)
                print(json.dumps(seconds), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
