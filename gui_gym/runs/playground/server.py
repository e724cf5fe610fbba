"""The playground's server. It listens on loopback, and obeys only the holder of its token."""

import contextlib
import json
import secrets
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError, validate_call

from gui_gym.errors import ConfigError, GuiGymError
from gui_gym.runs.playground.session import Session

_HERE = Path(__file__).parent
_VIEWER = _HERE.parent / "viewer"
_FILES = {
    "/": (_HERE / "play.html", "text/html"),
    "/play.js": (_HERE / "play.js", "text/javascript"),
    "/play.css": (_HERE / "play.css", "text/css"),
    "/parts.js": (_VIEWER / "parts.js", "text/javascript"),
    "/viewer.css": (_VIEWER / "viewer.css", "text/css"),
}
_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'"
_ARGUMENTS = TypeAdapter(dict[str, Any])
MOST_REQUEST_BYTES = 1_000_000


class PlayServer(ThreadingHTTPServer):
    """Serves one session. Another web page can neither learn the token nor send its header."""

    def __init__(self, session: Session, port: int = 0) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise ConfigError(f"cannot use port {port}: {error.strerror}; give another") from None
        self.token = secrets.token_urlsafe()
        self._session, self._one_at_a_time = session, threading.Lock()
        self.commands: dict[str, Callable[..., None]] = {
            "/look": lambda: None,
            "/reset": session.reset,
            "/act": session.act,
            "/agent": session.ask_agent,
            "/save": session.save,
        }

    @property
    def address(self) -> str:
        """The page's address. The token is in its fragment, which browsers never send on."""
        return f"http://127.0.0.1:{self.server_port}/#{self.token}"

    def obey(self, path: str, request: bytes) -> dict[str, Any]:
        """Run a command, and return the state after it."""
        with self._one_at_a_time:
            validate_call(self.commands[path])(**_ARGUMENTS.validate_json(request))
            return self._session.state()


class _Handler(BaseHTTPRequestHandler):
    server: PlayServer
    timeout = 30

    def do_GET(self) -> None:
        if self.path in _FILES:
            file, kind = _FILES[self.path]
            self._answer(HTTPStatus.OK, file.read_bytes(), kind)
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        offered, length = self.headers.get("X-Token", ""), self.headers.get("Content-Length", "")
        if not secrets.compare_digest(offered.encode(), self.server.token.encode()):
            self._refuse(HTTPStatus.FORBIDDEN, "open the address that `gui-gym play` printed")
        elif self.path not in self.server.commands:
            self._refuse(HTTPStatus.NOT_FOUND, "there is no such command")
        elif not length.isdecimal() or float(length) > MOST_REQUEST_BYTES:
            self._refuse(
                HTTPStatus.BAD_REQUEST, f"a request has at most {MOST_REQUEST_BYTES} bytes"
            )
        else:
            try:
                state = self.server.obey(self.path, self.rfile.read(int(float(length))))
            except (GuiGymError, ValidationError) as error:
                self._refuse(HTTPStatus.BAD_REQUEST, str(error))
            else:
                self._answer(HTTPStatus.OK, json.dumps(state).encode(), "application/json")

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not worth a line each."""

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._answer(status, json.dumps({"error": reason}).encode(), "application/json")

    def _answer(self, status: HTTPStatus, body: bytes, kind: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Security-Policy", _POLICY)
        self.send_header("X-Content-Type-Options", "nosniff")
        with contextlib.suppress(ConnectionError):  # The page was closed or reloaded.
            self.end_headers()
            self.wfile.write(body)
