"""The HTTP client under a model's SDK. Importing this needs the extra `api`."""

import time
from collections.abc import Iterator
from typing import Any

import httpx2

from gui_gym.errors import ServiceError

MAX_REPLY_BYTES = 32 << 20


def client_options(*, uses_proxy: bool) -> dict[str, Any]:
    """Return the arguments of an SDK's `DefaultHttpxClient`."""
    hooks = {"response": [_bound]}
    return {"trust_env": uses_proxy, "follow_redirects": False, "event_hooks": hooks}


def _bound(response: httpx2.Response) -> None:
    response.stream = _BoundedBody(response)


class _BoundedBody(httpx2.SyncByteStream):
    """The SDKs limit each read and not their sum, so a reply with no end would be read for ever."""

    def __init__(self, response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.SyncByteStream)
        self._body, self._request = response.stream, response.request

    def __iter__(self) -> Iterator[bytes]:
        room = MAX_REPLY_BYTES
        deadline = time.monotonic() + self._request.extensions["timeout"]["read"]
        for chunk in self._body:
            if (room := room - len(chunk)) < 0:
                raise ServiceError(
                    f"the model at {self._request.url.netloc.decode()} "
                    f"sent over {MAX_REPLY_BYTES} bytes in one reply"
                )
            if time.monotonic() > deadline:
                raise TimeoutError
            yield chunk

    def close(self) -> None:
        self._body.close()
