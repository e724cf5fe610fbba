"""Time a step on a VM through `gym.make`, beside OSWorld's own client on the same server.

    python benchmarks/vm.py --url http://127.0.0.1:5000 --peer-python PYTHON --trees FOLDER

The server shows a spreadsheet, in which both sides click the same seeded cells in turn. PYTHON has
`desktop-env` installed. Its step is that of `DesktopEnv.step`: the action, the pause, the picture
and perhaps the tree. Ours also waits for a stable screen, decodes the PNG and parses the tree.
FOLDER holds recorded `/accessibility` replies, as `*.xml.gz`, whose parsing is timed.
"""

import argparse
import gzip
import json
import random
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import gymnasium as gym
from desktop import summary, timed

from gui_gym import Task
from gui_gym.controllers.vm import VmStart
from gui_gym.controllers.vm.remote import RemoteGuest
from gui_gym.controllers.vm.tree import read_tree
from gui_gym.elements import Size
from gui_gym.settings import load_settings

DEFAULT_PAUSE = 2
PEER = """
import json, sys, time
from desktop_env.controllers.python import PythonController
controller = PythonController(sys.argv[1], int(sys.argv[2]))
print(flush=True)
for x, y, pause, with_tree in map(json.loads, sys.stdin):
    assert controller.execute_python_command(f"pyautogui.click({x}, {y})")["returncode"] == 0
    time.sleep(pause)
    assert controller.get_screenshot() and (not with_tree or controller.get_accessibility_tree())
    print(flush=True)
"""


def peer_step(peer, *step):
    print(json.dumps(step), file=peer.stdin, flush=True)
    if not peer.stdout.readline():
        raise SystemExit("the peer failed")


def measure_steps(url, size, peer, with_tree, count):
    start = VmStart("benchmark", clean_up=lambda _: None)
    task = Task(start=start, instruction="Click.", evaluator=lambda _: 0, max_steps=count + 1)
    observe = ("screenshot", "a11y") if with_tree else "screenshot"
    rng, times = random.Random(0), {"ours": [], "peer, no pause": [], "peer, default pause": []}
    with gym.make("gui/Task-v0", task=task, url=url, size=size, observe=observe) as env:
        env.reset()
        for index in range(count):
            x, y = rng.randrange(100, 400), rng.randrange(240, 600)
            times["ours"].append(timed(env.step, f"click(x={x}, y={y})"))
            times["peer, no pause"].append(timed(peer_step, peer, x + 200, y, 0, with_tree))
            if not with_tree and index % 4 == 0:
                paused = timed(peer_step, peer, x + 400, y, DEFAULT_PAUSE, with_tree)
                times["peer, default pause"].append(paused)
    return {name: summary(each) for name, each in times.items() if each}


def measure_parsing(xml, size):
    return {"kB": len(xml) // 1000, **summary([timed(read_tree, xml, size) for _ in range(9)])}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--url", required=True)
    parser.add_argument("--peer-python", required=True)
    parser.add_argument("--trees", type=Path)
    parser.add_argument("--steps", type=int, default=12, help="with screenshots only")
    parser.add_argument("--tree-steps", type=int, default=5)
    options = parser.parse_args()
    guest, address = RemoteGuest(options.url, load_settings()), urlsplit(options.url)
    size = guest.screen_size
    results = {"screen": size, "server's tree": summary([timed(guest.accessibility_xml)])}
    command = [options.peer_python, "-c", PEER, address.hostname, str(address.port)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:
        peer.stdout.readline()
        for name, count in (("screenshot", options.steps), ("with tree", options.tree_steps)):
            results[name] = measure_steps(options.url, size, peer, name == "with tree", count)
    for path in sorted(options.trees.glob("*.xml.gz")) if options.trees else ():
        xml = gzip.decompress(path.read_bytes()).decode()
        results[f"parsing {path.name}"] = measure_parsing(xml, Size(1920, 1080))
    print(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
