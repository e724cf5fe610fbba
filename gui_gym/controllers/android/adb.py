"""adbutils, with deadlines, and without its pauses, its joining and its starting of servers."""

import contextlib
import http.client
import io
import shlex
import socket
import struct
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache

import adbutils

from gui_gym.controllers.android.sockets import open_socket
from gui_gym.controllers.machines import UnreachableError, split_address
from gui_gym.controllers.vm import Completed
from gui_gym.errors import BackendError, SetupError

MAX_OUTPUT_BYTES = 32 * 2**20

_PACKET = struct.Struct("<BI")
_STDOUT, _STDERR, _EXIT = 1, 2, 3
# adbutils asserts on a reply that is cut short, and unpacks one without a look at its length.
_FAULTS = (
    adbutils.AdbError,
    OSError,
    http.client.HTTPException,
    AssertionError,
    ValueError,
    struct.error,
)


class _Connection(adbutils.AdbConnection):  # type: ignore[misc]
    def __init__(self, address: str, seconds: float) -> None:
        self._opened = open_socket(address, seconds)
        super().__init__(*split_address(address))

    def _safe_connect(self) -> socket.socket:
        """The original answers a refusal by starting a server, on the default port."""
        return self._opened

    def close(self) -> None:
        """The original sleeps for 10 ms."""
        self._opened.close()


class Server(adbutils.AdbClient):  # type: ignore[misc]
    """An adb server. With no address it is this user's own, which is started if need be."""

    def __init__(self, address: str | None, timeout: float) -> None:
        super().__init__(*split_address(address) if address else ())
        self.address = address or f"{self.host}:{self.port}"
        self.is_own = address is None and self.host == "127.0.0.1"
        self.timeout = timeout

    def make_connection(self, timeout: float | None = None) -> _Connection:
        return _Connection(self.address, self.timeout)

    def states(self) -> dict[str, str]:
        """Return "device", "offline" or "unauthorized" for each serial."""
        try:
            try:
                listed = self.list()
            except ConnectionRefusedError:
                if not self.is_own:
                    raise
                self._start()
                listed = self.list()
        except _FAULTS as error:
            raise UnreachableError(f"no adb server answers at {self.address}: {error}") from error
        return {each.serial: each.state for each in listed}

    def attach(self, serial: str) -> None:
        """Connect to a "host:port". Whether that worked shows in `states`."""
        with contextlib.suppress(*_FAULTS):
            self.connect(serial)

    def _start(self) -> None:
        try:
            command = [adbutils.adb_path(), "-P", str(self.port), "start-server"]
            subprocess.run(command, capture_output=True, timeout=self.timeout, check=True)
        except (adbutils.AdbError, OSError, subprocess.SubprocessError) as error:
            raise SetupError(f"adb did not start: {error} Run `gui-gym setup android`") from None


class Link:
    """The way to one device. Nothing is ever sent twice."""

    def __init__(self, server: Server, serial: str) -> None:
        self.server, self.serial = server, serial
        self.has_failed = False
        self.features = cache(self._read_features)

    def open(self, service: str) -> socket.socket:
        """Return a socket to one of adbd's services, or raise what `talking` catches."""
        connection = self.server.make_connection()
        try:
            for request in (f"host:transport:{self.serial}", service):
                connection.send_command(request)
                connection.check_okay()
        except BaseException:
            connection.close()
            raise
        opened: socket.socket = connection.conn
        return opened

    @contextlib.contextmanager
    def talking(self, about: str) -> Iterator[None]:
        """Turn whatever goes wrong on the way into a `BackendError`."""
        try:
            yield
        except _FAULTS as error:
            self.has_failed = True
            raise BackendError(f"{self.serial} did not answer {about}: {error}") from error

    @contextlib.contextmanager
    def reading(self, service: str, about: str) -> Iterator[io.BufferedReader]:
        """Open a service, and read its output as a file."""
        with self.talking(about), self.open(service) as opened, opened.makefile("rb") as output:
            yield output

    def run(self, command: Sequence[object]) -> Completed:
        """Run a program. No argument is anything but text to the device's shell."""
        outputs = {_STDOUT: bytearray(), _STDERR: bytearray()}
        room = MAX_OUTPUT_BYTES
        with self.reading(shell_service(command), str(command[0])) as packets:
            while len(header := packets.read(_PACKET.size)) == _PACKET.size:
                kind, length = _PACKET.unpack(header)
                if (room := room - length) < 0:
                    raise BackendError(f"{command[0]} printed over {MAX_OUTPUT_BYTES} bytes")
                content = packets.read(length)
                if kind == _EXIT and content:
                    stdout, stderr = (each.decode(errors="replace") for each in outputs.values())
                    return Completed(stdout, stderr, content[0])
                outputs.get(kind, bytearray()).extend(content)
            raise ConnectionError("the connection was dropped")

    def push(self, path: str, content: bytes) -> None:
        """Write a file, and the folders above it."""
        with self.talking(f"the writing of {path}"):
            self.server.device(self.serial).sync.push(content, path, 0o644, check=True)

    def _read_features(self) -> list[str]:
        with self.talking("the request for its features"):
            return str(self.server.device(self.serial).get_features()).split(",")


def shell_service(command: Sequence[object]) -> str:
    """Return the service that runs a command and reports its exit status."""
    return f"shell,v2,raw:{shlex.join(map(str, command))}"
