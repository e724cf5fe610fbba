"""Sockets and polling that end by a deadline."""

import socket
import time
from collections.abc import Iterator
from typing import Any

from gui_gym.controllers.machines import split_address


class _Socket(socket.socket):
    """An ordinary timeout starts anew with each byte, so a trickle never ends it."""

    deadline: float

    def recv(self, *arguments: Any) -> bytes:
        self._count_down()
        return super().recv(*arguments)

    def recv_into(self, *arguments: Any, **keywords: Any) -> int:
        self._count_down()
        return super().recv_into(*arguments, **keywords)

    def _count_down(self) -> None:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError("timed out")
        self.settimeout(left)


def open_socket(address: str, seconds: float) -> socket.socket:
    """Connect to "host:port". All reads together get `seconds`."""
    deadline = time.monotonic() + seconds
    opened = _Socket(fileno=socket.create_connection(split_address(address), seconds).detach())
    opened.deadline = deadline
    opened.settimeout(seconds)
    opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return opened


def polling(seconds: float) -> Iterator[None]:
    """Yield at once, and then at growing intervals until the time is up."""
    deadline, pause = time.monotonic() + seconds, 0.005
    while True:
        yield
        if (left := deadline - time.monotonic()) <= 0:
            return
        time.sleep(min(pause, left))
        pause = min(2 * pause, 0.25)
