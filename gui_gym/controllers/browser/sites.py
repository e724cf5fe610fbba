"""Sites that Python serves to the browser directly, with no socket, and origins."""

import functools
import mimetypes
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

MAX_RESPONSE_BYTES = 64 << 20
"""The browser closes its pipe on a message of 100 MB, and a body travels as base64."""

_DEFAULT_PORTS = {"http": 80, "https": 443}


class Request(NamedTuple):
    """What a page asked of a site."""

    method: str
    url: str
    body: bytes = b""
    headers: Mapping[str, str] = {}

    @property
    def path(self) -> str:
        """The address's path, decoded."""
        return unquote(urlsplit(self.url).path)


@dataclass(frozen=True)
class Response:
    """A site's answer."""

    body: bytes = b""
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: Mapping[str, str] = field(default_factory=dict)


Site = Callable[[Request], Response]


@dataclass(frozen=True)
class Folder:
    """A site that serves the files below `root`, and nothing outside it."""

    root: Path

    def __call__(self, request: Request) -> Response:
        try:
            path = (self.root / request.path.lstrip("/")).resolve()
            path.relative_to(self.root.resolve())
            with path.open("rb") as file:
                body = file.read(min(path.stat().st_size, MAX_RESPONSE_BYTES + 1))
        except OSError, ValueError:
            return Response(status=404)
        content_type = mimetypes.guess_type(path)[0] or "application/octet-stream"
        cache = "no-store" if content_type == "text/html" else "max-age=31536000, immutable"
        return Response(body, 200, f"{content_type}; charset=utf-8", {"Cache-Control": cache})


@functools.lru_cache
def origin_of(url: str) -> str | None:
    """Return an http or https address's `scheme://host:port`, or `None` for any other text."""
    try:
        parts = urlsplit(url)
        port = parts.port or _DEFAULT_PORTS.get(parts.scheme)
        host = (parts.hostname or "").encode("idna").decode()
    except ValueError:
        return None
    # Browsers read a backslash as a slash, and so see another host than Python does.
    if parts.scheme not in _DEFAULT_PORTS or not host or "\\" in parts.netloc:
        return None
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}:{port}"
