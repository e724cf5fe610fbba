"""A connection of an actor's own. A Ray call would add a tenth to a desktop's step."""

import contextlib
import pickle
import secrets
import socket
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ray import cloudpickle

OPENING_SECONDS = 5
_KEY_BYTES = 32


class LineDownError(Exception):
    """The line could not be opened, or has ended or stalled."""


class Invitation(NamedTuple):
    """Where to connect, and the key that each end must show before anything of its is read."""

    address: tuple[str, int]
    guests_key: bytes
    hosts_key: bytes


class Line:
    """Carries objects by turns."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection, self._incoming = connection, connection.makefile("rb")
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    @classmethod
    def offer(cls, host: str, invite: Callable[[Invitation], object]) -> Line:
        """Listen for one connection, which must be that of whoever was invited."""
        keys = [secrets.token_bytes(_KEY_BYTES) for _ in range(2)]
        with _as_line_down(), socket.create_server((host, 0)) as listener:
            invite(invitation := Invitation(listener.getsockname(), *keys))
            listener.settimeout(OPENING_SECONDS)
            line = cls(listener.accept()[0])
            line._expect(invitation.guests_key, OPENING_SECONDS)
            line._connection.sendall(invitation.hosts_key)
        return line

    @classmethod
    def accept(cls, invitation: Invitation) -> Line:
        """Connect to whoever has invited us."""
        with _as_line_down():
            line = cls(socket.create_connection(invitation.address, OPENING_SECONDS))
            line._connection.sendall(invitation.guests_key)
        # With no limit, so that a host who has the line never finds that its guest gave up.
        line._expect(invitation.hosts_key, timeout=None)
        return line

    def send(self, message: object, timeout: float | None = None) -> None:
        """Send one object."""
        data = cloudpickle.dumps(message)  # type: ignore[no-untyped-call]
        self._connection.settimeout(timeout)
        with _as_line_down():
            self._connection.sendall(data)

    def has_news(self, timeout: float) -> bool:
        """Wait until an object begins to arrive or the line ends, and say whether it has."""
        self._connection.settimeout(timeout)
        with _as_line_down(), contextlib.suppress(TimeoutError):
            self._connection.recv(1, socket.MSG_PEEK)
            return True
        return False

    def receive(self, timeout: float | None = None) -> Any:
        """Return the next object."""
        self._connection.settimeout(timeout)
        with _as_line_down():
            return pickle.load(self._incoming)

    def close(self) -> None:
        """Hang up."""
        self._incoming.close()
        self._connection.close()

    def _expect(self, key: bytes, timeout: float | None) -> None:
        self._connection.settimeout(timeout)
        with contextlib.suppress(OSError):
            if secrets.compare_digest(self._incoming.read(len(key)), key):
                return
        self.close()
        raise LineDownError("the other end did not show its key")


@contextlib.contextmanager
def _as_line_down() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, pickle.UnpicklingError) as error:
        raise LineDownError(error) from None
