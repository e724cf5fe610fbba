"""Small pages in the real browser, for tests."""

import contextlib
import http.server
import threading

import gymnasium as gym
import numpy as np
import psutil
import pytest

from gui_gym import Page, Task
from gui_gym.controllers.browser import Response
from gui_gym.elements import find_all

ORIGIN = "https://page.test"
OTHER_ORIGIN = "https://other.test"


def sampled(names, cases, every, **options):
    """`parametrize`, with all but every so many cases left to `make test-full`."""
    marked = [
        pytest.param(
            *([case] if isinstance(names, str) else case),
            marks=[pytest.mark.full] * bool(number % every),
        )
        for number, case in enumerate(cases)
    ]
    return pytest.mark.parametrize(names, marked, **options)


def page_task(html, *, probe="window.seen ?? null", others=None, page=None, **fields):
    """A task that shows `html`. `others` maps further paths to their HTML; `page` is for `Page`."""
    documents = {"/": html, **(others or {})}

    def site(request):
        if request.path not in documents:
            return Response(status=404)
        return Response(f"<!doctype html>{documents[request.path]}".encode())

    start = Page(f"{ORIGIN}/", {ORIGIN: site, OTHER_ORIGIN: site}, probe=probe, **(page or {}))
    return Task(**{"start": start, "instruction": "Try.", "evaluator": lambda _: 0, **fields})


class Played:
    """An env after its reset, with short ways to act and look."""

    def __init__(self, env, seed=0):
        self.env = env
        self.reset(seed)

    def reset(self, seed=0):
        self.observation, self.info = self.env.reset(seed=seed)
        return self

    def do(self, *actions):
        for action in actions:
            self.try_to(action)
            assert self.observation["last_error"] == ""
        return self

    def try_to(self, action):
        self.observation, self.reward, self.terminated, self.truncated, self.info = self.env.step(
            action
        )
        return self.observation["last_error"]

    def find(self, role=None, name=None):
        [element] = find_all(self.env.get_wrapper_attr("elements"), role, name)
        return element

    def names(self, role=None):
        return [each.name for each in find_all(self.env.get_wrapper_attr("elements"), role)]

    @property
    def seen(self):
        """The page's probe."""
        return self.env.unwrapped.state.app

    @property
    def pixels(self):
        return self.observation["screenshot"]

    @property
    def tree(self):
        return self.observation["a11y"]


def same(first, second):
    return first.keys() == second.keys() and all(np.array_equal(first[k], second[k]) for k in first)


def browser_processes(env):
    """The launcher of an env's browser, and all below it."""
    launcher = psutil.Process(env.unwrapped.state.controller.tab.browser.process.pid)
    return [launcher, *launcher.children(recursive=True)]


def kill_browser(env):
    for process in browser_processes(env)[1:]:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


@contextlib.contextmanager
def loopback_server(answer, port=0):
    """Serve `answer(path)`'s HTML on loopback. Yields the origin and the paths asked for."""
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            body = answer(self.path).encode()
            with contextlib.suppress(ConnectionError):
                self.send_response(200)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


@contextlib.contextmanager
def browser_kept_open():
    """Saves starting a browser for each env."""
    with gym.make("gui/Task-v0", task=page_task("")) as env:
        env.reset()
        yield
