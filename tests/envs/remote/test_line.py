import contextlib
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from gui_gym.envs.remote.line import Line, LineDownError


@pytest.fixture
def ends(monkeypatch):
    """Open a line whose guest holds an invitation with these changes."""
    monkeypatch.setattr("gui_gym.envs.remote.line.OPENING_SECONDS", 300)
    with ThreadPoolExecutor(1) as pool, contextlib.ExitStack() as stack:

        def ends(**changes):
            guests = []

            def invite(sent):
                guests.append(pool.submit(Line.accept, sent._replace(**changes)))

            host = stack.enter_context(contextlib.closing(Line.offer("127.0.0.1", invite)))
            return host, stack.enter_context(contextlib.closing(guests[0].result()))

        yield ends


def test_a_line_carries_objects_and_notices_its_end(ends):
    host, guest = ends()
    assert not host.has_news(0.01)
    guest.send({"twice": lambda number: 2 * number})
    assert host.has_news(300)
    assert host.receive()["twice"](4) == 8
    guest.close()
    with pytest.raises(LineDownError):
        host.receive()


@pytest.mark.parametrize("key", ["guests_key", "hosts_key"])
def test_each_end_must_show_its_key(ends, key):
    with pytest.raises(LineDownError, match="key"):
        ends(**{key: bytes(32)})


def test_nothing_listens_once_the_line_is_open(ends):
    host, guest = ends()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(guest._connection.getpeername())
    host.send(1)
    assert guest.receive() == 1
