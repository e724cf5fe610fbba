"""Ports for servers that cannot be given port 0, or that must come back at the same one."""

import contextlib
import socket


@contextlib.contextmanager
def reserved_port():
    """It refuses connections until a server of ours listens there, and no one else is given it."""
    with socket.socket() as held:
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
