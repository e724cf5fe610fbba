"""uiautomator2's server on the device, and `uiautomator dump` where it cannot run.

The library's own client is not used. It repeats a failed call, which would paste twice, waits up
to ten minutes for a reply, and returns an empty tree for a dump that failed.
"""

import contextlib
import hashlib
import http.client
import importlib.util
import json
import logging
import select
import socket
from functools import cache
from pathlib import Path
from typing import Any

import adbutils

from gui_gym.controllers.android.adb import MAX_OUTPUT_BYTES, shell_service
from gui_gym.controllers.android.device import Android
from gui_gym.controllers.android.sockets import polling
from gui_gym.controllers.android.tree import Node, parse_dump
from gui_gym.errors import ApplicationLostError, BackendError, ServiceError

DUMP_ATTEMPTS = 5

_PORT = 9008
_JAR = "/data/local/tmp/u2.jar"
_LAUNCH = (f"CLASSPATH={_JAR}", "app_process", "/", "com.wetest.uia2.Main", "-p", _PORT)
_DUMP = "/data/local/tmp/gui-gym.xml"
_MOST_LEVELS = 200
_FOCUSED = {"mask": 0x20000, "focused": True, "childOrSibling": [], "childOrSiblingSelector": []}
_UNKNOWN_KEY = 0
_SECONDS_TO_END = 2

_log = logging.getLogger(__name__)


class RestlessError(ApplicationLostError):
    """`uiautomator dump` waited its 10 s for the screen to stand still, in vain."""


class Automator:
    """Reads one device's tree, and pastes into its fields."""

    def __init__(self, android: Android) -> None:
        self.android = android
        self.has_server = False
        self._link = android.link
        self._process: socket.socket | None = None

    def start(self) -> None:
        """Use the server that runs, or else start one. If it cannot run, do without."""
        obstacle = "" if self._answers() else self._launch()
        if obstacle:
            self.stop()
            _warn(self.android.serial, obstacle)
        self.has_server = not obstacle

    def stop(self) -> None:
        """adbd hangs up on the server when its connection closes, however that comes about."""
        process, self._process = self._process, None
        if process:
            process.close()
            # One that is about to end must not be taken for a server that runs.
            with contextlib.suppress(BackendError):
                any(self._link.has_failed or not self._answers() for _ in polling(_SECONDS_TO_END))

    def dump(self, *, outwait: bool = True) -> Node:
        """Return the current tree. A window that is changing has none for a moment.

        With `outwait`, a screen that keeps moving is tried again too.
        """
        failure: Exception = BackendError()
        attempts = zip(range(DUMP_ATTEMPTS), polling(self._link.server.timeout), strict=False)
        for _ in attempts:
            try:
                return self._dump_by_server() if self.has_server else self._dump_by_command()
            except (BackendError, RestlessError) as error:
                if self._link.has_failed or (isinstance(error, RestlessError) and not outwait):
                    raise
                failure = error
        if isinstance(failure, RestlessError):
            raise failure
        self.android.is_blind = True
        raise BackendError(f"{self.android.serial} gave no tree: {failure}") from failure

    def paste(self, text: str) -> None:
        """Enter any text at the caret, and leave the clipboard as it was."""
        before = self.call("getClipboard")
        self.call("setClipboard", None, text)
        if self.call("getClipboard") != text:
            raise ServiceError(f"{self.android.serial} does not let its clipboard be set")
        self.call("pasteClipboard")
        # The paste is only queued. `input` returns once a key behind it has been handled.
        self.android.run("input", "keyevent", _UNKNOWN_KEY)
        self.call("setClipboard", None, before or "")

    def call(self, method: str, *parameters: object) -> Any:
        """Call one of the server's methods, once."""
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
        answer = self._request("POST", "/jsonrpc/0", json.dumps(request))
        with contextlib.suppress(ValueError, TypeError, KeyError, RecursionError):
            return json.loads(answer)["result"]
        raise BackendError(f"uiautomator2 answered {method} with {answer!r:.200}")

    def _dump_by_server(self) -> Node:
        try:
            xml = self.call("dumpWindowHierarchy", False, _MOST_LEVELS)
        except BackendError:
            if not self._link.has_failed:
                self._restart()
            raise
        root = parse_dump(str(xml))
        # A dump spells each emoji as two dots. The field being typed in can be asked itself.
        for node in root.iterfind(".//node[@focused='true']"):
            if ".." in node.get("text", "") and node.get("class", "").endswith("EditText"):
                with contextlib.suppress(ValueError, TypeError):
                    node.set("text", self.call("getText", _FOCUSED))
        return root

    def _dump_by_command(self) -> Node:
        # A dump that fails leaves the last one's file, and its status is 0.
        self.android.run("rm", "-f", _DUMP)
        done = self.android.attempt("uiautomator", "dump", _DUMP)
        if _DUMP in done.stdout:
            return parse_dump(self.android.run("cat", _DUMP))
        said = (done.stderr or done.stdout).strip()
        if "idle state" in said:
            raise RestlessError(
                "the screen does not stand still, so its tree cannot be read without uiautomator2"
            )
        raise BackendError(f"uiautomator dump said {said!r:.200}")

    def _restart(self) -> None:
        self.stop()
        if not self._answers() and (obstacle := self._launch()):
            self.stop()
            raise BackendError(f"uiautomator2 did not start again: {obstacle}")

    def _launch(self) -> str:
        """Return why the server does not run, or "" once it does."""
        self.stop()
        if hashlib.sha1(_jar()).hexdigest() not in self.android.attempt("sha1sum", _JAR).stdout:
            self.android.write(_JAR, _jar())
        with self._link.talking("the start of uiautomator2"):
            self._process = process = self._link.open(shell_service(_LAUNCH))
            said = b""
            for _ in polling(self._link.server.timeout / 2):
                if self._answers():
                    return ""
                while select.select([process], [], [], 0)[0]:
                    if not (more := process.recv(2**16)):
                        return f"it ended with {said[-300:]!r}"
                    said = said[-300:] + more
        return "it did not answer in time"

    def _answers(self) -> bool:
        try:
            return self._request("GET", "/ping") == b"pong"
        except BackendError:
            if self._link.has_failed:
                raise
            return False

    def _request(self, method: str, path: str, body: str | None = None) -> bytes:
        connection = http.client.HTTPConnection("localhost", _PORT)
        with self._link.talking("uiautomator2's request"), contextlib.closing(connection):
            try:
                connection.sock = self._link.open(f"tcp:{_PORT}")
                connection.request(method, path, body, {"Content-Type": "application/json"})
                answer = connection.getresponse().read(MAX_OUTPUT_BYTES + 1)
            except (ConnectionResetError, BrokenPipeError, adbutils.AdbError) as error:
                # adbd says "closed" when nothing listens. Any other refusal is about the device.
                if isinstance(error, adbutils.AdbError) and str(error) != "closed":
                    raise
                raise BackendError(
                    f"uiautomator2 on {self._link.serial} is silent: {error}"
                ) from error
        if len(answer) > MAX_OUTPUT_BYTES:
            raise BackendError(f"uiautomator2 sent over {MAX_OUTPUT_BYTES} bytes")
        return answer


@cache
def _jar() -> bytes:
    package = importlib.util.find_spec("uiautomator2")
    assert package
    return Path(str(package.origin)).with_name("assets").joinpath("u2.jar").read_bytes()


@cache
def _warn(serial: str, obstacle: str) -> None:
    _log.warning(
        "uiautomator2 cannot run on %s, so trees are slow and only ASCII can be typed: %s",
        serial,
        obstacle,
    )
