"""Time the local desktop through `gym.make`, beside OSWorld's own server.

    python benchmarks/desktop.py --write-document sales.xlsx
    python benchmarks/desktop.py --peer http://127.0.0.1:5000

The peer is a running OSWorld server whose 1280x720 screen shows that document in Calc. Its step is
what its client does with the pause turned off: an action, a screenshot and the tree. Both sides get
the same seeded actions. Ours also reads the sheet for a milestone and a guard at every step.
"""

import argparse
import contextlib
import io
import json
import random
import statistics
import time
from pathlib import Path

import gymnasium as gym
import openpyxl
import psutil
import requests

from gui_gym import Task
from gui_gym.actions import Click, Key, Scroll, Type
from gui_gym.controllers.desktop import Application
from gui_gym.rewards import Guard, Milestone

PATH = "Documents/sales.xlsx"
PROBE = """
def probe(document):
    return document.Sheets[0].getCellRangeByName("A1:I31").getFormulaArray()
"""
STEPS_PER_EPISODE = 10
DESKTOPS = 4


def workbook(rows, columns):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append([f"Column {column}" for column in range(columns)])
    for row in range(1, rows):
        book.active.append([f"Item {row}", *(row * column + 0.5 for column in range(1, columns))])
    book.save(file)
    return file.getvalue()


def make(document):
    task = Task(
        start=Application("calc", {PATH: document}, PATH, PROBE),
        instruction="Total column B in B31.",
        milestones=[Milestone("total", lambda state: state.app[30][1].startswith("=SUM"))],
        guards=[Guard("headings", lambda state: state.app[0][0] == "Column 0")],
        evaluator=lambda _: 0,
        max_steps=10_000,
    )
    return gym.make("gui/Task-v0", task=task)


def clicks(count):
    rng = random.Random(0)
    return [Click(x=rng.randrange(100, 520), y=rng.randrange(240, 600)) for _ in range(count)]


def mixed(count):
    """Clicks, typing, arrow keys, the wheel, and a menu that is opened and closed."""
    rng, actions = random.Random(0), []
    for click in clicks(count):
        actions += rng.choice(
            [
                [click],
                [click, Type(text=f"{rng.randrange(1000)}\n")],
                [Key(keys=rng.choice(["down", "right"]))],
                [Scroll(x=400, y=400, amount=1), Scroll(x=400, y=400, amount=1, direction="up")],
                [Click(x=click.x, y=click.y, button="right"), Key(keys="escape")],
            ]
        )
    return actions[:count]


def timed(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return (time.perf_counter() - start) * 1000


def summary(times):
    return {
        "median": round(statistics.median(times), 1),
        "max": round(max(times), 1),
        "n": len(times),
    }


def as_pyautogui(action):
    match action:
        case Click():
            return f"pyautogui.click({action.x:g}, {action.y:g}, button={action.button!r})"
        case Type():
            return f"pyautogui.typewrite({action.text!r})"
        case Key():
            return f"pyautogui.press({action.keys!r})"
        case Scroll():
            notches = action.amount * (1 if action.direction == "up" else -1)
            return f"pyautogui.scroll({notches}, {action.x:g}, {action.y:g})"


def peer_step(session, address, action):
    code = f"import pyautogui; import time; pyautogui.FAILSAFE = False; {as_pyautogui(action)}"
    done = session.post(f"{address}/execute", json={"command": ["python", "-c", code]}, timeout=90)
    picture = session.get(f"{address}/screenshot", timeout=90)
    tree = session.get(f"{address}/accessibility", timeout=90)
    if done.json().get("returncode") != 0 or not picture.ok or "Item 9" not in tree.text:
        raise SystemExit(f"the peer failed, or does not show the document: {done.text}")


def measure_steps(document, peer, peer_steps):
    results = {}
    with make(document) as env, requests.Session() as session:
        session.trust_env = False
        for name, actions in {"click": clicks, "mixed": mixed}.items():
            env.reset(seed=0)
            ours = summary([timed(env.step, action) for action in actions(50)])
            results[name] = {"step_ms": ours}
            if peer:
                theirs = summary([timed(peer_step, session, peer, a) for a in actions(peer_steps)])
                ratio = round(theirs["median"] / ours["median"], 1)
                results[name] |= {"peer_step_ms": theirs, "times_faster": ratio}
    return results


def measure_scale():
    """Both sheets are scrolled to their end, where they fill the screen alike."""
    with make(workbook(40, 10)) as small, make(workbook(10_000, 10)) as large:
        times = {small: [], large: []}
        for env in times:
            env.reset(seed=0)
            env.step(Key(keys="ctrl+end"))
        for action in clicks(30):
            for env, taken in times.items():
                taken.append(timed(env.step, action))
    few, many = map(summary, times.values())
    ratio = round(many["median"] / few["median"], 2)
    return {"400_cells_ms": few, "100000_cells_ms": many, "ratio": ratio}


def measure_resets(document, episodes=4):
    with make(document) as env:
        unannounced = [timed(env.reset) for _ in range(episodes)]
        announced = []
        for _ in range(episodes):
            env.unwrapped.announce(0)
            time.sleep(1.5 * max(unannounced) / 1000)  # The agent thinks.
            announced.append(timed(env.reset))
        start = time.perf_counter()
        for _ in range(episodes):
            env.unwrapped.announce(0)
            for action in mixed(STEPS_PER_EPISODE):
                env.step(action)
            env.reset()
        seconds = time.perf_counter() - start
    return {
        "unannounced_ms": summary(unannounced),
        "announced_ms": summary(announced),
        "sustained_episodes_per_s": round(episodes / seconds, 2),
        "sustained_steps_per_s": round(episodes * STEPS_PER_EPISODE / seconds, 1),
    }


def measure_memory(document):
    """The PSS of the desktops' processes, and what this process has grown by."""
    this = psutil.Process()
    before = this.memory_full_info().pss
    with contextlib.ExitStack() as stack:
        for _ in range(DESKTOPS):
            env = stack.enter_context(make(document))
            env.reset(seed=0)
            for action in mixed(STEPS_PER_EPISODE):
                env.step(action)
        theirs = sum(each.memory_full_info().pss for each in this.children(recursive=True))
        ours = this.memory_full_info().pss - before
    return {"desktop_mb": round(theirs / DESKTOPS / 1e6), "env_mb": round(ours / DESKTOPS / 1e6)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", help="the address of OSWorld's server")
    parser.add_argument("--peer-steps", type=int, default=10)
    parser.add_argument("--write-document", type=Path, help="write the peer's document, and stop")
    parser.add_argument("--only", nargs="+", choices=["steps", "scale", "resets", "memory"])
    arguments = parser.parse_args()
    document = workbook(30, 8)
    if arguments.write_document:
        arguments.write_document.write_bytes(document)
        return
    measures = {
        "steps": lambda: measure_steps(document, arguments.peer, arguments.peer_steps),
        "scale": measure_scale,
        "resets": lambda: measure_resets(document),
        "memory": lambda: measure_memory(document),
    }
    for name in arguments.only or measures:
        print(json.dumps({name: measures[name]()}), flush=True)


if __name__ == "__main__":
    main()
