"""Input, pixels and windows of a Windows desktop."""

import ctypes
import struct
import subprocess
import time
from ctypes import byref, c_size_t, c_ulong, c_void_p
from typing import Any

_BUTTON_FLAGS = {"left": 0x2, "right": 0x8, "middle": 0x20}
"""For a press. That of a release is twice as much."""

_BUTTON_KEYS = {"left": 1, "right": 2, "middle": 4}
_WHEELS = {
    "up": (0x800, 120),
    "down": (0x800, -120),
    "left": (0x1000, -120),
    "right": (0x1000, 120),
}
_KEYS = {
    "ctrl": 0x11,
    "alt": 0x12,
    "shift": 0x10,
    "enter": 0x0D,
    "tab": 0x09,
    "space": 0x20,
    "backspace": 0x08,
    "escape": 0x1B,
    **{f"f{number}": 0x6F + number for number in range(1, 13)},
}
_EXTENDED_KEYS = {
    "pageup": 0x21,
    "pagedown": 0x22,
    "end": 0x23,
    "home": 0x24,
    "insert": 0x2D,
    "delete": 0x2E,
    "left": 0x25,
    "up": 0x26,
    "right": 0x27,
    "down": 0x28,
    "meta": 0x5B,
    "menu": 0x5D,
}
_EXTENDED, _KEY_UP, _UNICODE = 1, 2, 4
_WM_NULL, _WM_GETTEXT, _WM_GETTEXTLENGTH, _WM_CLOSE = 0, 0xD, 0xE, 0x10
_SW_RESTORE, _DWMWA_CLOAKED, _UNASSIGNED_KEY = 9, 14, 0xE8
_SECONDS_A_CHARACTER = 0.015
"""Windows 11's own text boxes mix up characters that arrive all at once."""

_windows: Any = ctypes


class Desktop:
    """The desktop of the user that the benchmark's server runs as."""

    def __init__(self) -> None:
        self._user = _windows.WinDLL("user32", use_last_error=True)
        self._user.SetProcessDPIAware()

    def size(self) -> tuple[int, int]:
        return self._user.GetSystemMetrics(0), self._user.GetSystemMetrics(1)

    def frame(self) -> tuple[bytes, int]:
        """Return the pixels, and the bytes in one row of them."""
        from PIL import ImageGrab

        image = ImageGrab.grab()
        return image.tobytes(), image.width * len(image.getbands())

    def move(self, x: int, y: int) -> None:
        if not self._user.SetCursorPos(x, y):
            raise _windows.WinError(_windows.get_last_error())

    def button(self, name: str, is_down: bool) -> None:
        self._mouse(_BUTTON_FLAGS[name] * (1 if is_down else 2), 0)

    def wheel(self, direction: str) -> None:
        self._mouse(*_WHEELS[direction])

    def key(self, name: str, is_down: bool) -> None:
        codes = [_KEYS.get(name) or _EXTENDED_KEYS.get(name, 0)]
        if not codes[0]:
            found = self._user.VkKeyScanW(ord("+" if name == "plus" else name))
            codes = [_KEYS["shift"]] * (found >> 8 & 1) + [found & 0xFF]
        for code in codes[:: 1 if is_down else -1]:
            self._key(code, is_down)

    def text(self, text: str) -> None:
        """Type characters, whatever the layout."""
        for character in text:
            for (unit,) in struct.iter_unpack("<H", character.encode("utf-16-le")):
                self._keyboard(0, unit, _UNICODE)
                self._keyboard(0, unit, _UNICODE | _KEY_UP)
            time.sleep(_SECONDS_A_CHARACTER)

    def let_go(self) -> None:
        """Release every key and button, and empty the clipboard."""
        for name, code in _BUTTON_KEYS.items():
            if self._user.GetAsyncKeyState(code) & 0x8000:
                self.button(name, False)
        for code in range(8, 255):
            if self._user.GetAsyncKeyState(code) & 0x8000:
                self._key(code, False)
        if self._user.OpenClipboard(None):
            self._user.EmptyClipboard()
            self._user.CloseClipboard()

    def catch_up(self, seconds: float) -> bool:
        """Wait until the active window takes messages. Say whether it does."""
        return self._ask(self.active_window(), _WM_NULL, seconds=seconds) is not None

    def active_window(self) -> int:
        return int(self._user.GetForegroundWindow())

    def windows(self) -> list[tuple[int, str, str]]:
        """Return each titled window with its title and class, from the top down."""
        shown = filter(self._is_shown, self._children(0))
        return [each for each in map(self._describe, shown) if each[1]]

    def activate(self, window: int) -> None:
        if self._user.IsIconic(c_void_p(window)):
            self._user.ShowWindow(c_void_p(window), _SW_RESTORE)
        # Only the program that sent the last input may change the foreground window.
        for is_down in (True, False):
            self._key(_UNASSIGNED_KEY, is_down)
        self._user.SetForegroundWindow(c_void_p(window))

    def close(self, window: int) -> None:
        self._user.PostMessageW(c_void_p(window), _WM_CLOSE, None, None)

    def kill(self, window: int) -> None:
        process = c_ulong()
        self._user.GetWindowThreadProcessId(c_void_p(window), byref(process))
        subprocess.run(["taskkill", "/F", "/PID", str(process.value)], capture_output=True)

    def edited_text(self, window: int) -> str:
        """Return the text of the window's visible edit control."""
        for child, _, kind in map(self._describe, self._children(window)):
            if kind in ("Edit", "RichEditD2DPT") and self._user.IsWindowVisible(c_void_p(child)):
                text = ctypes.create_unicode_buffer((self._ask(child, _WM_GETTEXTLENGTH) or 0) + 1)
                if self._ask(child, _WM_GETTEXT, len(text), text) is None:
                    raise TimeoutError("the editor does not answer")
                return text.value
        raise LookupError("the editor has no text box")

    def _ask(
        self, window: int, message: int, size: int = 0, buffer: Any = None, seconds: float = 5
    ) -> int | None:
        answer = c_size_t()
        sent = (c_void_p(window), message, c_size_t(size), buffer, 0, int(seconds * 1000))
        return answer.value if self._user.SendMessageTimeoutW(*sent, byref(answer)) else None

    def _children(self, parent: int) -> list[int]:
        found: list[int] = []

        def note(window: int, _: int) -> bool:
            found.append(window)
            return True

        callback = _windows.WINFUNCTYPE(ctypes.c_int, c_void_p, c_void_p)(note)
        if parent:
            self._user.EnumChildWindows(c_void_p(parent), callback, None)
        else:
            self._user.EnumWindows(callback, None)
        return found

    def _is_shown(self, window: int) -> bool:
        """A suspended Store app keeps a window that is visible, but cloaked."""
        cloaked = c_ulong()
        asked = (c_void_p(window), _DWMWA_CLOAKED, byref(cloaked), ctypes.sizeof(cloaked))
        _windows.windll.dwmapi.DwmGetWindowAttribute(*asked)
        return bool(self._user.IsWindowVisible(c_void_p(window))) and not cloaked.value

    def _describe(self, window: int) -> tuple[int, str, str]:
        title, kind = ctypes.create_unicode_buffer(1024), ctypes.create_unicode_buffer(256)
        self._user.GetWindowTextW(c_void_p(window), title, len(title))
        self._user.GetClassNameW(c_void_p(window), kind, len(kind))
        return window, title.value, kind.value

    def _key(self, code: int, is_down: bool) -> None:
        flags = _EXTENDED * (code in _EXTENDED_KEYS.values()) | _KEY_UP * (not is_down)
        self._keyboard(code, self._user.MapVirtualKeyW(code, 0), flags)

    def _keyboard(self, code: int, scan: int, flags: int) -> None:
        self._input(struct.pack("I0PHHIIP8x", 1, code, scan, flags, 0, 0))

    def _mouse(self, flags: int, turn: int) -> None:
        self._input(struct.pack("I0PiiiIIP", 0, 0, 0, turn, flags, 0, 0))

    def _input(self, record: bytes) -> None:
        if not self._user.SendInput(1, record, len(record)):
            raise _windows.WinError(_windows.get_last_error())
