"""We stand in for the accessibility bus, so a program talks to us with no daemon between."""

import functools
import itertools
import select
import socket
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import jeepney  # type: ignore[import-untyped]

ROOT = "/org/a11y/atspi/accessible/root"
_NAME = ":1.1"
_ANSWERS: dict[str, tuple[str | None, tuple[Any, ...]]] = {
    "Hello": ("s", (_NAME,)),
    "AddMatch": (None, ()),
    "Embed": ("(so)", ((":1.0", ROOT),)),
    "GetRegisteredEvents": ("a(ss)", ([],)),
}
_MOST_CALLS_IN_FLIGHT = 200

Call = tuple[str, str, str, str | None, tuple[Any, ...]]
"""Path, interface, method, signature and arguments."""


class Bus:
    """Takes one connection, and then removes its address."""

    def __init__(self, address: Path, timeout: float, cleanup: ExitStack) -> None:
        self._address, self._timeout, self._cleanup = address, timeout, cleanup
        self._listener = cleanup.enter_context(socket.socket(socket.AF_UNIX))
        self._listener.bind(str(address))
        self._listener.listen()
        self._peer: socket.socket | None = None
        self._parser = jeepney.Parser()
        self._serials = itertools.count(1)
        self.is_registered = False

    def serve(self) -> None:
        """Answer whatever the program has asked so far."""
        if self._peer is None and _is_readable(self._listener):
            self._accept()
        while self._peer and _is_readable(self._peer):
            self._receive()

    def call(self, calls: Sequence[Call]) -> list[Any]:
        """Make calls side by side. Returns each reply's first value, or `None` for an error."""
        assert self._peer
        values: list[Any] = []
        for some in itertools.batched(calls, _MOST_CALLS_IN_FLIGHT, strict=False):
            batch = {next(self._serials): call for call in some}
            self._peer.sendall(b"".join(map(_serialise, batch, batch.values(), strict=True)))
            replies: dict[int, Any] = {}
            while len(replies) < len(batch):
                replies |= self._receive()
            values += map(replies.get, batch)
        return values

    def _accept(self) -> None:
        self._peer = peer = self._cleanup.enter_context(self._listener.accept()[0])
        self._address.unlink()
        peer.settimeout(self._timeout)
        with peer.makefile("rb", buffering=0) as lines:
            while (line := lines.readline()) not in (b"BEGIN\r\n", b""):
                peer.sendall(b"OK %s\r\n" % (b"0" * 32) if b"AUTH" in line else b"ERROR\r\n")

    def _receive(self) -> dict[int, Any]:
        assert self._peer
        if not (data := self._peer.recv(2**16)):
            raise ConnectionError("the program has ended")
        replies = {}
        for message in self._parser.feed(data):
            kind, fields = message.header.message_type, message.header.fields
            if kind is jeepney.MessageType.method_call:
                self._answer(message, fields[jeepney.HeaderFields.member])
            elif serial := fields.get(jeepney.HeaderFields.reply_serial):
                replies[serial] = None if kind is jeepney.MessageType.error else message.body[0]
        return replies

    def _answer(self, message: Any, method: str) -> None:
        assert self._peer
        self.is_registered |= method == "Embed"
        if method in _ANSWERS:
            reply = jeepney.new_method_return(message, *_ANSWERS[method])
        else:
            reply = jeepney.new_error(message, "org.freedesktop.DBus.Error.UnknownMethod")
        self._peer.sendall(reply.serialise(next(self._serials)))


def _serialise(serial: int, call: Call) -> bytes:
    message = _message(call)
    return message[:8] + serial.to_bytes(4, "little") + message[12:]


@functools.lru_cache(maxsize=4096)
def _message(call: Call) -> bytes:
    """Each look makes much the same calls as the last, and only their serial numbers differ."""
    path, interface, *method = call
    message = jeepney.new_method_call(jeepney.DBusAddress(path, _NAME, interface), *method)
    return bytes(message.serialise(1))


def _is_readable(connection: socket.socket) -> bool:
    poll = select.poll()
    poll.register(connection, select.POLLIN)
    return bool(poll.poll(0))
