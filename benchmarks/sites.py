"""Time `env.step` and `env.reset` on our own sites, beside tuned BrowserGym on the same sites.

    python benchmarks/sites.py --peer-bench ../shared/tools/peer_bench.py --peer-python PYTHON

PYTHON has BrowserGym installed, as the head of peer_bench.py describes. An episode is ten clicks at
seeded random points, which is that file's method, or a task's reference solution. BrowserGym
repeats each of ours on a fresh copy of the site, served on loopback, and must solve the task too.
The tasks have no drop-down list, whose options it cannot click.
"""

import argparse
import contextlib
import http.server
import itertools
import json
import random
import statistics
import subprocess
import threading
import time
from collections import defaultdict
from pathlib import Path

import gymnasium as gym

from gui_gym import actions
from gui_gym.controllers.browser import Request
from gui_gym.parsing import parse_action

TASKS = {
    "shop": "place-order",
    "mail": "forward-invoice",
    "admin": "change-price",
    "calendar": "move-event",
}
CLICKS = 10
WHEEL_NOTCH_PIXELS = 40


class Handler(http.server.BaseHTTPRequestHandler):
    """Passes requests on to the server's current `site`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site = self.server.site
        response = site(Request(self.command, site.origin + self.path, body))
        self.send_response(response.status)
        sizes = {"Content-Type": response.content_type, "Content-Length": len(response.body)}
        for name, value in {**sizes, **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)

    do_GET = do_POST = answer  # noqa: N815

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def browsergym(arguments):
    """Yield a function that resets the peer on a site, does actions, and returns the seconds."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        script, url = (
            Path(__file__).with_name("sites_peer.py"),
            f"http://127.0.0.1:{server.server_port}/",
        )
        command = [arguments.peer_python, script, arguments.peer_bench, url]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as peer:

            def play(site, moves):
                server.site = site
                print(json.dumps(moves), file=peer.stdin, flush=True)
                return json.loads(peer.stdout.readline())

            yield play
        server.shutdown()


def in_browsergym(step):
    match parse_action(step.action):
        case actions.Click():
            return "mouse_click({}, {})".format(*step.points[0])
        case actions.Type(text=text):
            return f"keyboard_type({text!r})"
        case actions.Key(keys="ctrl+a"):
            return "keyboard_press('Control+a')"
        case actions.Scroll(direction="down", amount=amount):
            return "scroll_at({}, {}, 0, {})".format(*step.points[0], amount * WHEEL_NOTCH_PIXELS)
    raise ValueError(f"{step.action} has no translation")


def random_clicks(env, seed):
    rng = random.Random(seed)
    return [
        f"click(x={rng.randrange(env.size[0])}, y={rng.randrange(env.size[1])})"
        for _ in range(CLICKS)
    ]


def play_ours(env, seed, kind):
    """Return the seconds of the reset and of each step, but for the one that ends the episode."""
    start = time.perf_counter()
    env.reset(seed=seed)
    seconds = [time.perf_counter() - start]
    for action in env.solution() if kind == "solution" else [*random_clicks(env, seed), "done()"]:
        start = time.perf_counter()
        env.step(action)
        seconds.append(time.perf_counter() - start)
    return seconds[:-1]


def measure(site, seeds, play_peer):
    """Return milliseconds by player and kind of step."""
    times = defaultdict(list)
    with gym.make(f"gui/Web-{site}-v0", task=TASKS[site]) as env:

        def fresh_copy(seed):
            env.reset(seed=seed)
            return next(iter(env.task.start.sites.values()))

        play_ours(env, 0, "solution")
        if play_peer:
            play_peer(fresh_copy(0), [])
        for seed, kind in itertools.product(range(1, seeds + 1), ("random", "solution")):
            episodes = {"gui-gym": play_ours(env, seed, kind)}
            if play_peer:
                moves = [in_browsergym(step) for step in env.steps[1:-1]]
                episodes["BrowserGym"] = play_peer(fresh_copy(seed), moves)
                assert kind == "random" or env.task.evaluator(env.state), "BrowserGym went astray"
            for player, (reset, *steps) in episodes.items():
                times[player, "reset"].append(1000 * reset)
                times[player, kind] += [1000 * step for step in steps]
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-bench", type=Path)
    parser.add_argument("--peer-python", help="without it, only gui-gym is timed")
    parser.add_argument("--seeds", type=int, default=3, help="episodes on each site")
    arguments = parser.parse_args()
    with browsergym(arguments) if arguments.peer_python else contextlib.nullcontext() as play_peer:
        rows = {site: measure(site, arguments.seeds, play_peer) for site in TASKS}
    rows["all"] = {key: [ms for row in rows.values() for ms in row[key]] for key in rows["shop"]}
    for site, row in rows.items():
        for kind in ("random", "solution", "reset"):
            ours = row["gui-gym", kind]
            line = f"{site:9}{kind:9} n={len(ours):<4}"
            for average in (statistics.median, statistics.mean):
                line += f"  {average.__name__} {average(ours):5.1f} ms"
                if theirs := row.get(("BrowserGym", kind)):
                    line += (
                        f" against {average(theirs):4.0f} ({average(theirs) / average(ours):.1f}x)"
                    )
            print(line)


if __name__ == "__main__":
    main()
