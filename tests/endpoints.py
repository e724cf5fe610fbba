"""A scripted HTTP server on loopback, which stands in for model endpoints and file hosts."""

import contextlib
import http.server
import json
import threading
import time
from typing import NamedTuple

from gui_gym.rewards import judge


class Asked(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Answer(NamedTuple):
    """`body` is bytes, JSON, or a function that is given the socket's file to write to."""

    body: object = b""
    status: int = 200
    headers: dict = {}  # noqa: RUF012


def completion(text):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}}
    return Answer({"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 2}})


def trickle(file):
    for _ in range(600):
        file.write(b" ")
        time.sleep(0.05)


def in_turn(*answers):
    """Give each answer once, and the last from then on."""
    left = list(answers)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


@contextlib.contextmanager
def endpoint(answer):
    """Serve `answer(asked)`. `None` keeps silent. Yields the origin and all that was asked."""
    history, closing = [], threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            history.append(Asked(self.path, {k.lower(): v for k, v in self.headers.items()}, body))
            if (reply := answer(history[-1])) is None:
                closing.wait()
                return
            with contextlib.suppress(ConnectionError):
                self.send_response(reply.status)
                for name, value in {"Content-Type": "application/json", **reply.headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                if callable(reply.body):
                    reply.body(self.wfile)
                else:
                    is_raw = isinstance(reply.body, bytes)
                    self.wfile.write(reply.body if is_raw else json.dumps(reply.body).encode())

        do_GET = do_POST  # noqa: N815

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", history
        finally:
            closing.set()
            server.shutdown()


@contextlib.contextmanager
def judged_by(answer, monkeypatch, timeout=20):
    """Make the shared judge a scripted one. Yields all that it was asked."""
    judge._judge_for.cache_clear()  # An earlier one at the same port would remember its replies.
    with endpoint(answer) as (origin, history):
        monkeypatch.setenv("GUI_GYM_JUDGE_URL", f"{origin}/v1")
        monkeypatch.setenv("GUI_GYM_JUDGE_MODEL", "scripted")
        monkeypatch.setenv("GUI_GYM_JUDGE_TIMEOUT", str(timeout))
        yield history
