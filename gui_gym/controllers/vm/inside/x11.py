"""Input, pixels and windows of an X server, through the libraries that every desktop has."""

import ctypes
import select
import time
from collections.abc import Iterator
from ctypes import POINTER, byref, c_int, c_long, c_ulong, c_void_p

_BUTTONS = {"left": 1, "middle": 2, "right": 3}
_WHEEL_BUTTONS = {"up": 4, "down": 5, "left": 6, "right": 7}
_KEYSYM_NAMES = {
    "ctrl": "Control_L",
    "alt": "Alt_L",
    "shift": "Shift_L",
    "meta": "Super_L",
    "enter": "Return",
    "backspace": "BackSpace",
    "pageup": "Prior",
    "pagedown": "Next",
    "space": "space",
    "plus": "plus",
}
_SPARE_KEYCODES = range(208, 256)
"""Media keys, in one run: each change of the layout is slow for every program."""

_PROPERTY_NOTIFY, _CLIENT_MESSAGE = 28, 33
_Z_PIXMAP, _CORE_KEYBOARD, _CAPS_LOCK = 2, 0x100, 2
_SUBSTRUCTURE_NOTIFY, _SUBSTRUCTURE_REDIRECT, _PROPERTY_CHANGE = 1 << 19, 1 << 20, 1 << 22
_FROM_A_PAGER = 2
_IGNORE_ERRORS = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)(lambda *_: 0)


class _Message(ctypes.Structure):
    _fields_ = (
        *(("type", c_int), ("serial", c_ulong), ("sent", c_int), ("display", c_void_p)),
        *(("window", c_ulong), ("kind", c_ulong), ("format", c_int), ("data", c_long * 18)),
    )


class _Image(ctypes.Structure):
    _fields_ = (("head", c_int * 4), ("data", c_void_p), ("layout", c_int * 5), ("stride", c_int))


class Desktop:
    """The X server of the benchmark server's `DISPLAY`."""

    def __init__(self) -> None:
        self._x, self._test = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
        self._x.XOpenDisplay.restype = c_void_p
        self._x.XGetKeyboardMapping.restype = POINTER(c_ulong)
        self._x.XGetImage.restype = POINTER(_Image)
        self._display = c_void_p(self._x.XOpenDisplay(None))
        if not self._display:
            raise OSError("the X display cannot be opened")
        # A window may be gone by the time that it is asked about.
        self._x.XSetErrorHandler(_IGNORE_ERRORS)
        self._root = c_ulong(self._x.XDefaultRootWindow(self._display))
        self._x.XSelectInput(self._display, self._root, c_long(_SUBSTRUCTURE_NOTIFY))
        self._pings = time.monotonic_ns() // 10**3 % 2**30
        self._layout = self._read_layout()

    def size(self) -> tuple[int, int]:
        return self._x.XDisplayWidth(self._display, 0), self._x.XDisplayHeight(self._display, 0)

    def frame(self) -> tuple[bytes, int]:
        """Return the pixels, and the bytes in one row of them."""
        width, height = self.size()
        area = (0, 0, width, height, c_ulong(-1), _Z_PIXMAP)
        image = self._x.XGetImage(self._display, self._root, *area)
        stride = image.contents.stride
        pixels = ctypes.string_at(image.contents.data, stride * height)
        self._x.XDestroyImage(image)
        return pixels, stride

    def move(self, x: int, y: int) -> None:
        self._test.XTestFakeMotionEvent(self._display, -1, x, y, c_ulong(0))
        self._sync()

    def button(self, name: str, is_down: bool) -> None:
        self._button(_BUTTONS[name], is_down)

    def wheel(self, direction: str) -> None:
        for is_down in (True, False):
            self._button(_WHEEL_BUTTONS[direction], is_down)

    def key(self, name: str, is_down: bool) -> None:
        spelled = _KEYSYM_NAMES.get(name, name.title()).encode()
        keysym = ord(name) if len(name) == 1 else self._x.XStringToKeysym(spelled)
        self._keys(self._layout[keysym], is_down)

    def text(self, text: str) -> None:
        """Type characters. Those that the layout lacks are put on spare keys."""
        self._x.XkbLockModifiers(self._display, _CORE_KEYBOARD, _CAPS_LOCK, 0)
        keysyms = [ord(each) + 0x1000000 * (ord(each) > 0xFF) for each in text]
        bound: dict[int, list[int]] = {}
        for index, keysym in enumerate(keysyms):
            if keysym not in self._layout and keysym not in bound:
                bound = self._bind([each for each in keysyms[index:] if each not in self._layout])
            for is_down in (True, False):
                self._keys(self._layout.get(keysym) or bound[keysym], is_down)

    def let_go(self) -> None:
        """Release every key and button, and empty the clipboard."""
        held = ctypes.create_string_buffer(32)
        self._x.XQueryKeymap(self._display, held)
        for keycode in range(8, 256):
            if held.raw[keycode // 8] >> keycode % 8 & 1:
                self._keys([keycode], False)
        for name in _BUTTONS:
            self.button(name, False)
        for selection in map(self._atom, ("CLIPBOARD", "PRIMARY")):
            self._x.XSetSelectionOwner(self._display, selection, c_ulong(0), c_ulong(0))
        self._sync()

    def catch_up(self, seconds: float) -> bool:
        """Wait until the active window has handled all input. Say whether it could be asked."""
        deadline = time.monotonic() + seconds
        self._await_manager(deadline)
        window, ping = self.active_window(), self._atom("_NET_WM_PING").value
        if ping not in self._numbers(window, "WM_PROTOCOLS"):
            return False
        self._pings += 1
        self._send(window, "WM_PROTOCOLS", ping, self._pings, window, to_manager=False)
        for event in self._events(deadline):
            if event.type == _CLIENT_MESSAGE and event.data[:2] == [ping, self._pings]:
                return True
            if self.active_window() != window:
                break
        return False

    def active_window(self) -> int:
        return next(iter(self._numbers(self._root.value, "_NET_ACTIVE_WINDOW")), 0)

    def windows(self) -> list[tuple[int, str, str]]:
        """Return each window with its title and class, from the top down."""
        found = []
        for window in reversed(self._numbers(self._root.value, "_NET_CLIENT_LIST_STACKING")):
            title = self._read(window, "_NET_WM_NAME") or self._read(window, "WM_NAME")
            kind = self._read(window, "WM_CLASS").strip(b"\0").replace(b"\0", b".")
            found.append((window, title.decode(errors="replace"), kind.decode(errors="replace")))
        return found

    def activate(self, window: int) -> None:
        self._send(window, "_NET_ACTIVE_WINDOW", _FROM_A_PAGER)

    def close(self, window: int) -> None:
        self._send(window, "_NET_CLOSE_WINDOW", 0, _FROM_A_PAGER)

    def kill(self, window: int) -> None:
        self._x.XKillClient(self._display, c_ulong(window))
        self._sync()

    def _read_layout(self) -> dict[int, list[int]]:
        levels, keycodes = c_int(), range(8, _SPARE_KEYCODES[0])
        keysyms = self._x.XGetKeyboardMapping(self._display, 8, len(keycodes), byref(levels))
        shift = self._x.XKeysymToKeycode(self._display, c_ulong(0xFFE1)) & 0xFF
        layout: dict[int, list[int]] = {}
        for keycode in reversed(keycodes):
            at = keycodes.index(keycode) * levels.value
            layout.update({keysyms[at + 1]: [shift, keycode], keysyms[at]: [keycode]})
        return layout

    def _bind(self, wanted: list[int]) -> dict[int, list[int]]:
        # A program looks a key up when it handles it, which may be long after it was pressed.
        if not self.catch_up(10):
            time.sleep(0.2)
        keysyms = list(dict.fromkeys(wanted))[: len(_SPARE_KEYCODES)]
        rows = (c_ulong * (2 * len(keysyms)))(*(each for each in keysyms for _ in range(2)))
        self._x.XChangeKeyboardMapping(self._display, _SPARE_KEYCODES[0], 2, rows, len(keysyms))
        self._await_manager(time.monotonic() + 10)
        return {keysym: [_SPARE_KEYCODES[index]] for index, keysym in enumerate(keysyms)}

    def _await_manager(self, deadline: float) -> None:
        """Input waits for the window manager, which sees each click first. Ask it something."""
        question = "_NET_REQUEST_FRAME_EXTENTS"
        if self._atom(question).value in self._numbers(self._root.value, "_NET_SUPPORTED"):
            black = c_ulong(0)
            own = self._x.XCreateSimpleWindow(
                self._display, self._root, 0, 0, 1, 1, 0, black, black
            )
            self._x.XSelectInput(self._display, c_ulong(own), c_long(_PROPERTY_CHANGE))
            self._send(own, question)
            any(
                each.type == _PROPERTY_NOTIFY and each.window == own
                for each in self._events(deadline)
            )

    def _events(self, deadline: float) -> Iterator[_Message]:
        """Yield events as they come, and an empty one now and then."""
        while time.monotonic() < deadline:
            event = _Message()
            if self._x.XPending(self._display):
                self._x.XNextEvent(self._display, byref(event))
            else:
                select.select([self._x.XConnectionNumber(self._display)], [], [], 0.02)
            yield event

    def _button(self, number: int, is_down: bool) -> None:
        self._test.XTestFakeButtonEvent(self._display, number, is_down, c_ulong(0))
        self._sync()

    def _keys(self, keycodes: list[int], is_down: bool) -> None:
        for keycode in keycodes[:: 1 if is_down else -1]:
            self._test.XTestFakeKeyEvent(self._display, keycode, is_down, c_ulong(0))
        self._sync()

    def _sync(self) -> None:
        self._x.XSync(self._display, False)

    def _atom(self, name: str) -> c_ulong:
        return c_ulong(self._x.XInternAtom(self._display, name.encode(), False))

    def _send(self, window: int, kind: str, *data: int, to_manager: bool = True) -> None:
        message = _Message(_CLIENT_MESSAGE, 0, 1, None, window, self._atom(kind), 32, data)
        target = self._root if to_manager else c_ulong(window)
        mask = c_long((_SUBSTRUCTURE_NOTIFY | _SUBSTRUCTURE_REDIRECT) * to_manager)
        self._x.XSendEvent(self._display, target, False, mask, byref(message))
        self._sync()

    def _read(self, window: int, name: str) -> bytes:
        kind, bits, count, rest, data = c_ulong(), c_int(), c_ulong(), c_ulong(), c_void_p()
        asked = (c_ulong(window), self._atom(name), c_long(0), c_long(4096), False, c_ulong(0))
        found = map(byref, (kind, bits, count, rest, data))
        self._x.XGetWindowProperty(self._display, *asked, *found)
        width = ctypes.sizeof(c_ulong) if bits.value == 32 else 1
        return ctypes.string_at(data, count.value * width) if data else b""

    def _numbers(self, window: int, name: str) -> list[int]:
        return list(memoryview(self._read(window, name)).cast("L"))
