"""A desktop's X server."""

import mmap
import os
import secrets
import socket
import struct
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

import numpy as np

from gui_gym.controllers.desktop import x11
from gui_gym.controllers.desktop.activity import Activity
from gui_gym.controllers.desktop.confine import memory_file
from gui_gym.controllers.desktop.sandbox import Sandbox
from gui_gym.controllers.desktop.tree import Window
from gui_gym.controllers.protocol import Pixels
from gui_gym.elements import Size

_XVFB = (
    *("/usr/bin/Xvfb", "-displayfd", "3", "-nolisten", "tcp", "-noreset"),
    *("-dpi", "96", "-nocursor", "-s", "0", "-fp", "built-ins"),
    *("-extension", "GLX", "-extension", "MIT-SHM"),
)
_XWD_COLOR_BYTES = 12


class Display:
    """Starts the X server, and reads its pixels straight from memory."""

    def __init__(
        self,
        sandbox: Sandbox,
        activity: Activity,
        size: Size,
        environment: Mapping[str, str],
        timeout: float,
        cleanup: ExitStack,
    ) -> None:
        cookie = secrets.token_bytes(16)
        (sandbox.folder / "fixed/xauthority").write_bytes(x11.authority_file(cookie))
        authority = f"{sandbox.inside('fixed')}/xauthority"
        # Anonymous memory has no name that the agent could open, and needs no room in /dev/shm.
        (sandbox.folder / "display/Xvfb_screen0").symlink_to("/proc/self/fd/4")
        ours, theirs = socket.socketpair()
        with ours, theirs, os.fdopen(memory_file("screen"), "rb") as memory:
            screen = ("-screen", "0", f"{size.width}x{size.height}x24")
            unused = () if sandbox.isolation == "bubblewrap" else ("-nolisten", "unix")
            command = (
                *_XVFB,
                *unused,
                *screen,
                "-auth",
                authority,
                "-fbdir",
                sandbox.inside("display"),
            )
            activity.watch(sandbox.start(command, environment, [theirs.fileno(), memory.fileno()]))
            theirs.close()
            ours.settimeout(timeout)
            with ours.makefile() as lines:
                if not (number := lines.readline().strip()):
                    raise ConnectionError("the X server did not start")
            self._map(mmap.mmap(memory.fileno(), 0, prot=mmap.PROT_READ), size)
        self.variables = {"DISPLAY": f":{number}", "XAUTHORITY": authority}
        """What a program needs to show itself here."""
        server = cleanup.enter_context(socket.socket(socket.AF_UNIX))
        server.settimeout(timeout)
        server.connect(sandbox.x_socket(number))
        self.server = x11.Connection(server, cookie)
        cleanup.callback(self.server.close)
        self.file_dialogs: set[int] = set()

    def leader(self) -> int | None:
        """Return the hidden window that stands for the application, once it shows another."""
        for window in self.server.windows(self.server.root, "_NET_CLIENT_LIST"):
            for leader in self.server.windows(window, "WM_CLIENT_LEADER"):
                return leader
        return None

    def stacked(self, windows: Sequence[Window]) -> Sequence[Window]:
        """Sort windows from the bottom up: those that are managed, then the menus."""
        if len(windows) < 2:
            return windows
        managed = self.server.windows(self.server.root, "_NET_CLIENT_LIST_STACKING")
        heights = {
            each: n for n, each in enumerate(managed + self.server.children(self.server.root))
        }
        return sorted(windows, key=lambda window: heights.get(window[0], 0))

    def focus_new_file_dialog(self) -> bool:
        """Focus one of GTK's that has opened since the last call, and say whether there was one.

        The window manager leaves this to us. A dialog that is focused before it has read its
        folder fills in a file's name, so the two would race.
        """
        before, self.file_dialogs = (
            self.file_dialogs,
            {
                window
                for window in self.server.windows(self.server.root, "_NET_CLIENT_LIST")[1:]
                if self.server.property(window, "WM_WINDOW_ROLE") == b"GtkFileChooserDialog"
            },
        )
        for window in self.file_dialogs - before:
            self.server.activate(window)
        return not self.file_dialogs <= before

    def remember(self) -> None:
        """Begin to watch for changes from the present frame."""
        memoryview(self._frames[0])[:] = self._memory
        self._frames_seen = 1

    def has_changed(self) -> bool:
        """Whether the frame is a new one. What blinks between two, as Impress does, is still."""
        if any(frame == self._memory for frame in self._frames[: self._frames_seen]):
            return False
        self._frames.reverse()
        memoryview(self._frames[0])[:] = self._memory
        self._frames_seen = 2
        return True

    def screenshot(self) -> Pixels:
        """Copy the screen as RGB."""
        pixels = np.empty((*self._bgrx.shape[:2], 3), np.uint8)
        for channel in range(3):  # Five times faster than one reversed slice.
            pixels[..., channel] = self._bgrx[..., 2 - channel]
        return pixels

    def _map(self, xwd: mmap.mmap, size: Size) -> None:
        header = struct.unpack_from(">20I", xwd)
        start = header[0] + header[19] * _XWD_COLOR_BYTES
        self._memory = memoryview(xwd)[start : start + size.width * size.height * 4]
        self._bgrx = np.frombuffer(self._memory, np.uint8).reshape(size.height, size.width, 4)
        self._frames = [bytearray(len(self._memory)) for _ in range(2)]
        self._frames_seen = 0
