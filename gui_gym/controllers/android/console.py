"""The emulator's text console. It is no adb service, so it has an address of its own."""

import io
from dataclasses import dataclass, field
from pathlib import Path

from gui_gym.controllers.android.sockets import open_socket
from gui_gym.controllers.machines import UnreachableError, plain_address
from gui_gym.errors import BackendError, SetupError

MAX_REPLY_BYTES = 2**20

_TOKEN_FILE = "~/.emulator_console_auth_token"


class _RefusalError(BackendError):
    pass


@dataclass(frozen=True)
class Console:
    """Opens a connection for each command."""

    address: str
    token: str | None = field(repr=False)
    timeout: float

    def send(self, command: str, timeout: float | None = None) -> list[str]:
        """Return the lines of a command's reply."""
        if not command.isprintable():
            raise ValueError(f"a console command is one line, got {command!r:.80}")
        try:
            with (
                open_socket(self.address, timeout or self.timeout) as opened,
                opened.makefile("rwb") as stream,
            ):
                if any("Authentication required" in line for line in self._reply(stream)):
                    self._authenticate(stream)
                return self._ask(stream, command)
        except OSError as error:
            raise UnreachableError(
                f"the emulator's console at {self.address} did not answer: {error}"
            ) from error

    def snapshots(self) -> list[str]:
        """Return the names of the emulator's snapshots."""
        rows = map(str.split, self.send("avd snapshot list"))
        return [row[1] for row in rows if row[1:] and (row[0] == "--" or row[0].isdecimal())]

    def _authenticate(self, stream: io.BufferedRWPair) -> None:
        own = Path(_TOKEN_FILE).expanduser()
        may_use_own = plain_address(self.address).startswith("127.0.0.1:") and own.is_file()
        token = self.token or (own.read_text().strip() if may_use_own else "")
        try:
            self._ask(stream, f"auth {token}")
        except _RefusalError:
            raise SetupError(
                f"the emulator's console at {self.address} needs its token. Give the content of "
                f"{_TOKEN_FILE} on its host as console_token (GUI_GYM_CONSOLE_TOKEN)"
            ) from None

    def _ask(self, stream: io.BufferedRWPair, command: str) -> list[str]:
        stream.write(f"{command}\n".encode())
        stream.flush()
        return self._reply(stream)

    def _reply(self, stream: io.BufferedRWPair) -> list[str]:
        lines: list[str] = []
        room = MAX_REPLY_BYTES
        while raw := stream.readline(room):
            room -= len(raw)
            line = raw.decode(errors="replace").strip()
            if line == "OK":
                return lines
            if line.startswith("KO"):
                raise _RefusalError(f"the emulator's console at {self.address} says {line:.200}")
            lines.append(line)
        raise ConnectionError(f"its reply broke off, or has over {MAX_REPLY_BYTES} bytes")
