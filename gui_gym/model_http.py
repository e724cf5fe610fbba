"""The HTTP client under a model's SDK. Importing this needs the extra `api`."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import httpx2

from gui_gym.errors import ServiceError

MAX_REPLY_BYTES = 32 << 20


def client_options(*, uses_proxy: bool) -> dict[str, Any]:
    """Return the arguments of an SDK's `DefaultHttpxClient`."""
    hooks = {"response": [_bound]}
    return {"trust_env": uses_proxy, "follow_redirects": False, "event_hooks": hooks}


def _bound(response: httpx2.Response) -> None:
    """The SDKs limit each read and not their sum, so a reply with no end would be read for ever."""
    # Once as it arrives, and once more as it is decompressed.
    for stage in ("iter_raw", "iter_bytes"):
        setattr(response, stage, partial(_bounded, getattr(response, stage), response.request))


def _bounded(
    chunks: Callable[..., Iterator[bytes]], request: httpx2.Request, *size: Any, **named_size: Any
) -> Iterator[bytes]:
    room = MAX_REPLY_BYTES
    deadline = time.monotonic() + request.extensions["timeout"]["read"]
    for chunk in chunks(*size, **named_size):
        if (room := room - len(chunk)) < 0:
            raise ServiceError(
                f"the model at {request.url.netloc.decode()} "
                f"sent over {MAX_REPLY_BYTES} bytes in one reply"
            )
        if time.monotonic() > deadline:
            raise TimeoutError
        yield chunk
