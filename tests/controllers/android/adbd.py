"""The device's end of adb's transport protocol, and a real adb server to put in front of it."""

import contextlib
import functools
import itertools
import os
import queue
import shutil
import socket
import socketserver
import struct
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest

from gui_gym.controllers.android.adb import Server
from gui_gym.controllers.android.sockets import polling
from gui_gym.errors import BackendError
from tests.ports import reserved_port

HEADER = struct.Struct("<4sIIIII")
VERSION, MOST_BYTES = 0x01000001, 2**20
QUIET_ADB = {"ADB_EMU": "0", "ADB_MDNS": "0", "ADB_USB": "0", "ADB_LOCAL_TRANSPORT_MAX_PORT": "0"}
"""Otherwise a server looks for this user's own emulators and phones."""


def real_adb():
    return shutil.which("adb") or pytest.skip("adb is not installed")


@functools.cache
def key_of_no_user():
    """Most of a server's start would go into making one."""
    with tempfile.TemporaryDirectory() as home:
        own = {"HOME": home, "TMPDIR": home}
        subprocess.run(
            [real_adb(), "keygen", f"{home}/key"], env=own, check=True, capture_output=True
        )
        return Path(home, "key").read_bytes()


class AdbServer:
    """On a port and with a home of its own."""

    def __init__(self, port=None):
        self._held = contextlib.ExitStack()
        self.port = port or self._held.enter_context(reserved_port())
        self.address = f"127.0.0.1:{self.port}"
        self.client = Server(self.address, 30)
        home = self._held.enter_context(tempfile.TemporaryDirectory())
        Path(home, ".android").mkdir()
        Path(home, ".android", "adbkey").write_bytes(key_of_no_user())
        own = {"HOME": home, "TMPDIR": home, "PATH": os.environ["PATH"]}
        self.process = subprocess.Popen(
            [real_adb(), "-P", str(self.port), "server", "nodaemon"],
            env={**own, **QUIET_ADB, "ANDROID_ADB_SERVER_PORT": str(self.port)},
            stderr=subprocess.DEVNULL,
        )
        for _ in polling(30):
            with contextlib.suppress(BackendError):
                self.client.states()
                return
        self.close()
        raise RuntimeError("adb did not start")

    def close(self):
        self.process.kill()
        self.process.wait()
        self._held.close()


class Stream:
    """One service's two directions."""

    def __init__(self, transport, own_id, other_id):
        self._transport, self._ids = transport, (own_id, other_id)
        self.incoming = queue.SimpleQueue()
        self.acknowledged = threading.Semaphore(0)
        self.closed = threading.Event()
        self._pending = b""

    def write(self, content):
        view = memoryview(content)
        for start in range(0, len(view), MOST_BYTES):
            if self.closed.is_set():
                raise ConnectionError
            self._transport.send(b"WRTE", *self._ids, view[start : start + MOST_BYTES])
            self.acknowledged.acquire()

    def read(self, length):
        while len(self._pending) < length:
            if not (more := self.incoming.get()):
                raise ConnectionError
            self._pending += more
        content, self._pending = self._pending[:length], self._pending[length:]
        return content

    def hang_up(self):
        self.closed.set()
        self.incoming.put(b"")
        self.acknowledged.release()


class Transport(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        self._lock, self._ids, self._streams = threading.Lock(), itertools.count(1), {}
        self.server.transports.append(self)
        with contextlib.suppress(OSError):
            while len(header := self.rfile.read(HEADER.size)) == HEADER.size:
                command, other_id, own_id, length, *_ = HEADER.unpack(header)
                self._receive(command, other_id, own_id, self.rfile.read(length))
        for stream in list(self._streams.values()):
            stream.hang_up()

    def send(self, command, first, second, payload=b""):
        magic = int.from_bytes(command, "little") ^ 0xFFFFFFFF
        checksum = sum(payload) if command == b"CNXN" else 0
        with self._lock:
            self.request.sendall(HEADER.pack(command, first, second, len(payload), checksum, magic))
            self.request.sendall(payload)

    def _receive(self, command, other_id, own_id, payload):
        stream = self._streams.get(own_id)
        if command == b"CNXN":
            self.send(b"CNXN", VERSION, MOST_BYTES, self.server.device.banner)
        elif command == b"OPEN":
            self._open(other_id, self.server.device.service(payload.rstrip(b"\0").decode()))
        elif stream and command == b"OKAY":
            stream.acknowledged.release()
        elif stream and command == b"WRTE":
            stream.incoming.put(payload)
            self.send(b"OKAY", own_id, other_id)
        elif stream and command == b"CLSE":
            stream.hang_up()

    def _open(self, other_id, serve):
        if serve is None:
            return self.send(b"CLSE", 0, other_id)
        own_id = next(self._ids)
        stream = self._streams[own_id] = Stream(self, own_id, other_id)
        self.send(b"OKAY", own_id, other_id)

        def run():
            with contextlib.suppress(OSError):
                try:
                    serve(stream)
                finally:
                    del self._streams[own_id]
                    self.send(b"CLSE", own_id, other_id)

        return threading.Thread(target=run, daemon=True).start()


class Listener(socketserver.ThreadingTCPServer):
    """Serves on loopback until it is closed."""

    daemon_threads = allow_reuse_address = True

    def __init__(self, handler, device, port=0):
        super().__init__(("127.0.0.1", port), handler)
        self.device, self.transports = device, []
        self.port = self.server_address[1]
        self.address = f"127.0.0.1:{self.port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def drop(self):
        """Cut every connection, as a pulled cable does."""
        while self.transports:
            with contextlib.suppress(OSError):
                self.transports.pop().request.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.shutdown()
        self.server_close()
        self.drop()
