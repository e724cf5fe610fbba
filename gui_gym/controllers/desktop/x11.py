"""The few X11 requests that drive a desktop.

Written out here because the Python bindings have no deadlines, and find a server only by its
display number, which means nothing outside a sandbox.
"""

import socket
import struct
from collections.abc import Sequence

KEY_PRESS, KEY_RELEASE, BUTTON_PRESS, BUTTON_RELEASE, MOTION = range(2, 7)
FIRST_KEYCODE, LAST_KEYCODE = 8, 255
_AUTHORIZATION = b"MIT-MAGIC-COOKIE-1"
_QUERY_TREE, _INTERN_ATOM, _GET_PROPERTY, _SEND_EVENT, _GET_INPUT_FOCUS = 15, 16, 20, 25, 43
_QUERY_EXTENSION, _CHANGE_KEYBOARD_MAPPING, _GET_KEYBOARD_MAPPING = 98, 100, 101
_CHANGE_KEYBOARD_CONTROL, _AUTO_REPEAT_MODE = 102, 0x80
_XTEST_FAKE_INPUT, _CLIENT_MESSAGE, _REPLY = 2, 33, 1
_SUBSTRUCTURE_REDIRECT, _FROM_A_PAGER = 1 << 20, 2


def authority_file(cookie: bytes) -> bytes:
    """Return an Xauthority file that offers `cookie` to any display."""
    fields = (b"", b"", _AUTHORIZATION, cookie)
    return b"\xff\xff" + b"".join(struct.pack(">H", len(each)) + each for each in fields)


class Connection:
    """Requests are gathered, and sent together by the next one that has a reply."""

    def __init__(self, server: socket.socket, cookie: bytes) -> None:
        self._server = server
        self._replies = server.makefile("rb")
        self._unsent = bytearray()
        self._atoms: dict[str, int] = {}
        hello = struct.pack("<2sHHHH2x", b"l", 11, 0, len(_AUTHORIZATION), len(cookie))
        server.sendall(hello + _padded(_AUTHORIZATION) + _padded(cookie))
        accepted, length = struct.unpack("<B5xH", self._read(8))
        setup = self._read(4 * length)
        if accepted != 1:
            raise ConnectionError(f"the X server refused us: {setup!r}")
        vendor_length, formats = struct.unpack_from("<H3xB", setup, 16)
        screen = 32 + (vendor_length + 3) // 4 * 4 + 8 * formats
        self.root: int = struct.unpack_from("<I", setup, screen)[0]
        self._xtest = self._ask(_QUERY_EXTENSION, _counted("XTEST"))[9]
        self._tell(_CHANGE_KEYBOARD_CONTROL, struct.pack("<II", _AUTO_REPEAT_MODE, 0))

    def fake_input(self, kind: int, detail: int = 0, x: int = 0, y: int = 0) -> None:
        """Press or release a keycode or a button, or move the pointer."""
        event = struct.pack("<BB2xII8xhh8x", kind, detail, 0, self.root, x, y)
        self._tell(self._xtest, event, _XTEST_FAKE_INPUT)

    def nudge(self, window: int) -> None:
        """Send an empty message to the window's owner, which then looks at its timers."""
        event = struct.pack("<BB2xII20x", _CLIENT_MESSAGE, 32, window, 0)
        self._tell(_SEND_EVENT, struct.pack("<II", window, 0) + event)

    def activate(self, window: int) -> None:
        """Have the window manager focus a window, as for a pager."""
        kind = self._atom("_NET_ACTIVE_WINDOW")
        event = struct.pack("<BB2xIII16x", _CLIENT_MESSAGE, 32, window, kind, _FROM_A_PAGER)
        self._tell(_SEND_EVENT, struct.pack("<II", self.root, _SUBSTRUCTURE_REDIRECT) + event)

    def sync(self) -> None:
        """Wait until the server has done everything so far."""
        self._ask(_GET_INPUT_FOCUS)

    def keysyms(self) -> dict[int, tuple[int, ...]]:
        """Return each keycode's keysyms without and with Shift."""
        keycodes = range(FIRST_KEYCODE, LAST_KEYCODE + 1)
        reply = self._ask(_GET_KEYBOARD_MAPPING, bytes([FIRST_KEYCODE, len(keycodes)]))
        rows = struct.iter_unpack(f"<{reply[1]}I", reply[32:])
        return {keycode: row[:2] for keycode, row in zip(keycodes, rows, strict=True)}

    def bind(self, first_keycode: int, keysyms: Sequence[int]) -> None:
        """Make a run of keycodes give these keysyms, whether or not Shift is held."""
        table = b"".join(struct.pack("<II", keysym, keysym) for keysym in keysyms)
        self._tell(_CHANGE_KEYBOARD_MAPPING, bytes([first_keycode, 2, 0, 0]) + table, len(keysyms))

    def children(self, window: int) -> list[int]:
        """Return a window's children, from the bottom up."""
        return _numbers(self._ask(_QUERY_TREE, struct.pack("<I", window))[32:])

    def windows(self, window: int, name: str) -> list[int]:
        """Return the windows that a property lists."""
        return _numbers(self.property(window, name))

    def property(self, window: int, name: str) -> bytes:
        """Return a property's value, or nothing if it or the window does not exist."""
        reply = self._ask(_GET_PROPERTY, struct.pack("<5I", window, self._atom(name), 0, 0, 1024))
        return reply[32 : 32 + reply[1] // 8 * _numbers(reply[16:20])[0]]

    def close(self) -> None:
        """Hang up."""
        self._replies.close()
        self._server.close()

    def _atom(self, name: str) -> int:
        if name not in self._atoms:
            self._atoms[name] = _numbers(self._ask(_INTERN_ATOM, _counted(name))[8:12])[0]
        return self._atoms[name]

    def _tell(self, opcode: int, body: bytes = b"", detail: int = 0) -> None:
        body = _padded(body)
        self._unsent += struct.pack("<BBH", opcode, detail, 1 + len(body) // 4) + body

    def _ask(self, opcode: int, body: bytes = b"") -> bytes:
        """Return the reply, or the error in its place. Events and other errors are dropped."""
        self._tell(opcode, body)
        self._server.sendall(self._unsent)
        self._unsent.clear()
        while True:
            message = self._read(32)
            if message[0] == _REPLY:
                return message + self._read(4 * _numbers(message[4:8])[0])
            if message[0] == 0 and message[10] == opcode:
                return message

    def _read(self, count: int) -> bytes:
        data = self._replies.read(count)
        if len(data) < count:
            raise ConnectionError("the X server has ended")
        return data


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)


def _counted(name: str) -> bytes:
    return struct.pack("<H2x", len(name)) + name.encode()


def _numbers(data: bytes) -> list[int]:
    return [number for (number,) in struct.iter_unpack("<I", data)]
