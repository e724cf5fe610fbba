"""The tabs, pages and cookies of a Chrome or Edge that has a debugging port."""

from __future__ import annotations

import contextlib
import http.client
import json
import socket
import struct
import time
from collections.abc import Callable, Iterator
from typing import Any

_START_SECONDS, _LOAD_SECONDS, _QUIET_SECONDS, _POLL_SECONDS = 15, 12, 0.5, 0.1
_BLANK = ("about:blank", "chrome://newtab/", "chrome://new-tab-page/", "edge://newtab/")
_STATE = "[location.href, document.readyState, performance.getEntriesByType('resource').length]"
_PAGE = "({title: document.title, url: location.href, content: document.documentElement.outerHTML})"


class Browser:
    """A WebSocket to the browser, with just as much of the protocol as DevTools uses."""

    def __init__(self, port: int) -> None:
        self._port = port
        path = "/" + self._get("version")["webSocketDebuggerUrl"].split("/", 3)[3]
        self._socket = socket.create_connection(("127.0.0.1", port), 2 * _LOAD_SECONDS)
        self._replies = self._socket.makefile("rb")
        self._socket.sendall(
            f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nConnection: Upgrade\r\n"
            f"Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
        )
        while self._replies.readline().strip():
            pass
        self._last_id = 0

    def close(self) -> None:
        """Hang up."""
        self._replies.close()
        self._socket.close()

    def call(self, method: str, session: str = "", **parameters: Any) -> Any:
        """Send a command, and return its result."""
        self._last_id += 1
        message = {"id": self._last_id, "method": method, "params": parameters}
        body = json.dumps({**message, "sessionId": session} if session else message).encode()
        size = bytes([0x80 + len(body)]) if len(body) < 126 else struct.pack("!BH", 254, len(body))
        self._socket.sendall(b"\x81" + size + bytes(4) + body)  # A mask of zeros changes nothing.
        while (reply := self._receive()).get("id") != self._last_id:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def tabs(self) -> list[dict[str, str]]:
        """Return the tabs, the one that was last shown first."""
        return [
            {key: each[key] for key in ("id", "title", "url")}
            for each in self._get("list")
            if each["type"] == "page" and ".top-chrome/" not in each["url"]
        ]

    def cookies(self) -> list[str]:
        """Return the host of each cookie."""
        return [each["domain"] for each in self.call("Storage.getCookies")["cookies"]]

    def open_tab(self, url: str) -> bool:
        """Show an address in a new tab, and close any blank one. Say whether it loaded."""
        blank = [tab["id"] for tab in self.tabs() if tab["url"] in _BLANK]
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        session = self._load(target, url)
        for each in blank:
            self.call("Target.closeTarget", targetId=each)
        return bool(session)

    def close_tab(self, url: str) -> bool:
        """Close the first tab at an address. Say whether there was one."""
        found = [tab["id"] for tab in self.tabs() if _bare(tab["url"]) == _bare(url)]
        if found:
            self.call("Target.closeTarget", targetId=found[0])
            _until(lambda: all(tab["id"] != found[0] for tab in self.tabs()), _LOAD_SECONDS)
        return bool(found)

    def page(self, url: str) -> Any:
        """Load an address apart from the user's tabs, and return its title, address and HTML."""
        with self._aside(url) as session:
            return self._evaluate(session, _PAGE)

    def pdf(self, url: str) -> Any:
        """Print an address, in Base64."""
        with self._aside(url) as session:
            return self.call("Page.printToPDF", session)["data"]

    @contextlib.contextmanager
    def _aside(self, url: str) -> Iterator[str]:
        target = self.call("Target.createTarget", url="about:blank", background=True)["targetId"]
        try:
            if not (session := self._load(target, url)):
                raise RuntimeError("the browser could not load the page")
            yield session
        finally:
            self.call("Target.closeTarget", targetId=target)
            _until(lambda: all(tab["id"] != target for tab in self.tabs()), _LOAD_SECONDS)

    def _load(self, target: str, url: str) -> str:
        """Wait for a page to load and stop fetching. Return its session, or "" if it failed."""
        session = str(
            self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        )
        if self.call("Page.navigate", session, url=url).get("errorText"):
            return ""
        seen: dict[str, float] = {}

        def is_quiet() -> bool:
            with contextlib.suppress(RuntimeError):  # The page is between two documents.
                state = self._evaluate(session, _STATE)
                since = seen.setdefault(str(state), time.monotonic())
                return "complete" in (state or ()) and time.monotonic() - since > _QUIET_SECONDS
            return False

        _until(is_quiet, _LOAD_SECONDS)
        return session

    def _evaluate(self, session: str, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", session, expression=expression, returnByValue=True)
        return reply["result"].get("value")

    def _get(self, name: str) -> Any:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self._port, 10)) as line:
            line.request("GET", f"/json/{name}")
            return json.load(line.getresponse())

    def _receive(self) -> Any:
        body, is_last = b"", False
        while not is_last:
            flags, size = self._replies.read(2)
            if size >= 126:
                size = int.from_bytes(self._replies.read(2 if size == 126 else 8), "big")
            body, is_last = body + self._replies.read(size), flags >= 0x80
        return json.loads(body)


def _bare(url: str) -> str:
    return url.lower().replace("://www.", "://").rstrip("/")


def _until(condition: Callable[[], object], seconds: float) -> Any:
    deadline = time.monotonic() + seconds
    while not (found := condition()) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return found


def _connect(port: int) -> Browser | None:
    try:
        return Browser(port)
    except ConnectionError:
        return None


def main(port: int, verb: str, *arguments: str) -> Any:
    """Call a method of `Browser`, or "start" to await it. `None` says that no browser listens."""
    browser = _until(lambda: _connect(port), _START_SECONDS if verb == "start" else 0)
    if browser is None:
        return None
    with contextlib.closing(browser):
        return True if verb == "start" else getattr(browser, verb)(*arguments)
