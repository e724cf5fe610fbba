"""HTTP to a benchmark's server, with one deadline for each call."""

import time
from collections.abc import Callable
from typing import Any

import requests
import urllib3

from gui_gym.background import in_background
from gui_gym.controllers.machines import UnreachableError
from gui_gym.controllers.vm.guest import Reply
from gui_gym.errors import BackendError

MAX_REPLY_BYTES = 256 * 2**20
_READ_ATTEMPTS = 3
_GARBLED = (ValueError, LookupError, TypeError, SyntaxError, OSError, RecursionError)


class TooLargeError(BackendError):
    """A reply is over `MAX_REPLY_BYTES`."""


class Server:
    """Sends each request once, and never through a proxy, which could repeat or read it."""

    def __init__(self, url: str, timeout: float) -> None:
        self.url = url
        self.timeout = timeout
        self.has_failed = False

    def ask(self, method: str, route: str, timeout: float | None = None, **body: Any) -> Reply:
        """Return the reply, whatever its status."""
        seconds = self.timeout if timeout is None else timeout
        try:
            # The timeout of `requests` starts anew with each byte, so a trickle never ends it.
            exchange = in_background(lambda: self._exchange(method, route, seconds, body))
            return exchange.result(seconds)
        except TimeoutError, requests.Timeout, urllib3.exceptions.TimeoutError:
            raise self.failure(f"did not answer {route} in {seconds:.3g} s") from None
        except requests.ConnectionError as error:
            raise self.failure(f"cannot be reached: {_cause(error)}", UnreachableError) from error
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise self.failure(f"broke off its reply to {route}: {_cause(error)}") from error

    def fetch[T](
        self,
        method: str,
        route: str,
        decode: Callable[[bytes], T],
        timeout: float | None = None,
        **body: Any,
    ) -> T:
        """Decode a good reply. Only a GET, which changes nothing, is tried again."""
        deadline = time.monotonic() + (timeout or self.timeout)
        for _ in range(_READ_ATTEMPTS if method == "GET" else 1):
            reply = self.ask(method, route, max(deadline - time.monotonic(), 0.01), **body)
            problem = f"answered {route} with {describe(reply)}"
            if reply.status == 200:
                try:
                    return decode(reply.content)
                except _GARBLED as error:
                    problem = f"garbled its reply to {route}: {error!r:.200}"
        raise self.failure(problem)

    def failure(self, what: str, kind: type[BackendError] = BackendError) -> BackendError:
        """Return the error that says what the VM did wrong."""
        self.has_failed = True
        return kind(f"the VM at {self.url} {what}")

    def _exchange(self, method: str, route: str, seconds: float, body: dict[str, Any]) -> Reply:
        deadline = time.monotonic() + seconds
        with requests.Session() as session:
            session.trust_env = False
            options = {"timeout": seconds, "stream": True, "allow_redirects": False, **body}
            with session.request(method, self.url + route, **options) as response:
                content = bytearray()
                while chunk := response.raw.read1(2**20, decode_content=True):
                    content += chunk
                    if len(content) + (response.raw.length_remaining or 0) > MAX_REPLY_BYTES:
                        raise TooLargeError(
                            f"the VM at {self.url} sent over {MAX_REPLY_BYTES} bytes for {route}"
                        )
                    if time.monotonic() > deadline:
                        raise TimeoutError
                return Reply(response.status_code, bytes(content))


def describe(reply: Reply) -> str:
    """Quote the beginning of a reply."""
    return f"status {reply.status}: {reply.content[:300].decode(errors='replace').strip()!r}"


def _cause(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return repr(error)[:200]
