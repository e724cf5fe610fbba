"""A test device. It speaks adbd's protocol and has Android's known failures, but is no Android."""

import collections
import contextlib
import copy
import functools
import io
import json
import re
import socketserver
import sqlite3
import struct
import threading
from pathlib import PurePosixPath

from tests.controllers.android import apps, programs, screens
from tests.controllers.android.adbd import Listener, Transport
from tests.controllers.android.programs import Result, UnknownCommandError

JAR = "/data/local/tmp/u2.jar"
LAUNCH = [f"CLASSPATH={JAR}", "app_process", "/", "com.wetest.uia2.Main", "-p", "9008"]
LAUNCHER = "test.launcher"
TOKEN = "s3cret"


class Phone:
    """`faults[NAME]` holds what happens in place of the next uses of a program or a method.

    A fault is an answer, `None` to answer as usual, or a function of the stream that gives either.
    """

    def __init__(self, adb=None, *, size=(360, 800), is_emulator=True, ports=(0, 0)):
        self.size, self.adb = size, adb
        self.features = "shell_v2,cmd"
        self.has_root = is_emulator
        self.can_run_server = True
        self.has_server = self.is_locked = False
        self.has_long_header = True
        self.picture = None
        """An RGBA image to show in place of the widgets."""

        self.faults = collections.defaultdict(list)
        self.commands, self.rejected, self.taps, self.swipes, self.keys = [], [], [], [], []
        self.apps = {package: (".Main", screen) for package, screen in apps.APPS.items()}
        self.properties = {
            "sys.boot_completed": "1",
            "ro.build.version.sdk": "33",
            "ro.product.model": "test device",
            "ro.hardware": "ranchu" if is_emulator else "oriole",
        }
        self.values = copy.deepcopy(apps.FIRST_SETTINGS)
        self.files, self.snapshots = {}, {}
        self.database = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
        self.database.executescript(apps.SCHEMA)
        self.clipboard = self.focus = None
        self.package, self._running, self._is_all_selected = LAUNCHER, {}, False
        self.lock, self._encoded = threading.RLock(), (None, None, None)
        self.console = Listener(Console, self, ports[0])
        self.adbd = Listener(Transport, self, ports[1])
        self.serial = self.adbd.address

    @property
    def settings(self):
        """The arguments of `gym.make` that lead to it."""
        return {"adb": self.adb.address, "serial": self.serial, "quiet": 0}

    @property
    def console_settings(self):
        return {**self.settings, "console": self.console.address, "console_token": TOKEN}

    def close(self):
        self.adbd.close()
        self.console.close()
        self.database.close()

    # Its screens.

    def install(self, package, screen, activity=".Main"):
        """Add an app. `screen(phone)` gives the widgets that it starts with."""
        self.apps[package] = (activity, screen)

    def open(self, package):
        if package not in self._running:
            self._running[package] = [self.apps[package][1](self)]
        self.package, self.focus = package, None

    def stop(self, package):
        self._running.pop(package, None)
        if self.package == package:
            self.package, self.focus = LAUNCHER, None

    def show(self, widgets):
        """Go on to another screen of the app in front."""
        self._running[self.package].append(widgets)
        self.focus = None

    def back(self):
        if len(self._running.get(self.package, ())) > 1:
            self._running[self.package].pop()
        else:
            self.stop(self.package)

    @property
    def widgets(self):
        if self.package != LAUNCHER:
            return self._running[self.package][-1]
        return [
            screens.button(package.rpartition(".")[2], functools.partial(self.open, package))
            for package in self.apps
        ]

    def tap(self, x, y):
        self.taps.append((x, y))
        for widget, (_, top, _, bottom) in zip(
            self.widgets, screens.boxes(self.size), strict=False
        ):
            if top <= y < bottom and widget.kind == "EditText":
                self.focus = widget
            elif top <= y < bottom and widget.on_tap:
                widget.on_tap()

    def enter(self, text, *, deleting=0):
        if self.focus:
            kept = "" if self._is_all_selected else self.focus.text
            self.focus.text = kept[: max(0, len(kept) - deleting)] + text
        self._is_all_selected = False

    def press(self, code, has_ctrl=False):
        self.keys.append(code)
        if has_ctrl:
            self._is_all_selected = code == 29
        elif code == 3:
            self.package, self.focus = LAUNCHER, None
        elif code == 4:
            self.back()
        elif code == 67:
            self.enter("", deleting=1)
        elif code == 66 or 29 <= code <= 54:
            self.enter("\n" if code == 66 else chr(code + 68))

    def dump(self, *, by_server):
        return screens.dump(self.size, self.package, self.widgets, self.focus, by_server=by_server)

    def image(self):
        with self.lock:
            return self.picture or screens.picture(self.size, screens.lines_of(self.widgets))

    def frame(self):
        image = self.image()
        if self._encoded[0] is not image or self._encoded[1] != self.has_long_header:
            header = struct.pack("<4I", *image.size, 1, 1)[: 16 if self.has_long_header else 12]
            self._encoded = (image, self.has_long_header, header + image.tobytes())
        return self._encoded[2]

    def png(self):
        self.image().save(file := io.BytesIO(), "PNG")
        return file.getvalue()

    # Its storage.

    def write(self, path, content):
        """Make a file or, with `None`, a folder."""
        self.files |= dict.fromkeys(map(str, PurePosixPath(path).parents)) | {path: content}

    def save(self, name):
        state = copy.deepcopy((self.properties, self.values, self.files))
        self.snapshots[name] = (state, self.database.serialize())

    def load(self, name):
        state, database = self.snapshots[name]
        self.properties, self.values, self.files = copy.deepcopy(state)
        self.database.deserialize(database)
        self.package, self.focus, self._running = LAUNCHER, None, {}
        self.adbd.drop()

    # Its services.

    @property
    def banner(self):
        return f"device::ro.product.model=test;features={self.features}".encode()

    def service(self, name):
        kind, _, line = name.partition(":")
        if kind == "shell,v2,raw":
            return functools.partial(self._shell, line)
        if name == "tcp:9008":
            return self._http if self.has_server else None
        if kind in ("exec", "shell") and line in ("screencap", "screencap 2>/dev/null"):
            return lambda stream: stream.write(self._answer("screencap", stream, self.frame))
        if name == "shell:screencap -p":
            return lambda stream: stream.write(self.png())
        if name == "sync:":
            return self._sync
        self.rejected.append(name)
        return None

    def _answer(self, name, stream, usual):
        fault = self.faults[name].pop(0) if self.faults[name] else None
        answer = fault(stream) if callable(fault) else fault
        with self.lock:
            return usual() if answer is None else answer

    def _shell(self, line, stream):
        try:
            self.commands.append(words := programs.words_of(line))
            if words == LAUNCH:
                result = self._serve(stream)
            else:
                program = words[2] if words[0] == "su" else words[0]
                result = self._answer(program, stream, lambda: programs.run(self, words))
        except UnknownCommandError:
            self.rejected.append(line)
            result = Result("", "the test device does not know this command\n", 127)
        parts = (result.stdout.encode(), result.stderr.encode(), bytes([result.status]))
        stream.write(b"".join(struct.pack("<BI", n, len(x)) + x for n, x in enumerate(parts, 1)))

    def _serve(self, stream):
        if not (self.can_run_server and self.files.get(JAR, b"").startswith(b"PK")):
            return Result("", "java.lang.IllegalStateException: already registered!\n", 1)
        self.has_server, self.server_stream = True, stream
        stream.closed.wait()
        if self.server_stream is stream:
            self.has_server = False
        return Result()

    def _http(self, stream):
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            head += stream.read(1)
        body = b"pong"
        if head.startswith(b"POST /jsonrpc/0 "):
            request = json.loads(stream.read(int(re.search(rb"Content-Length: (\d+)", head)[1])))
            method, parameters = request["method"], request["params"]
            reply = self._answer(method, stream, lambda: {"result": self._call(method, parameters)})
            body = json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}).encode()
        stream.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))

    def _call(self, method, parameters):
        match [method, *parameters]:
            case ["dumpWindowHierarchy", False, int()]:
                return self.dump(by_server=True)
            case ["getText", {"focused": True, "mask": 0x20000}]:
                return self.focus.shown
            case ["getClipboard"]:
                return self.clipboard
            case ["setClipboard", None, str(text)]:
                self.clipboard = text
            case ["pasteClipboard"]:
                self.enter(self.clipboard)
            case ["pressKeyCode", int(code), int(meta_state)]:
                self.press(code, bool(meta_state & 0x1000))
            case _:
                self.rejected.append(method)
        return None

    def _sync(self, stream):
        def message():
            kind, length = struct.unpack("<4sI", stream.read(8))
            return kind, b"" if kind == b"DONE" else stream.read(length)

        kind, name = message()
        if kind == b"STAT":
            content = self.files.get(name.decode())
            facts = (0, 0, 0) if content is None else (0o100644, len(content), 1)
            stream.write(b"STAT" + struct.pack("<III", *facts))
        elif kind == b"SEND":
            content = b"".join(part for _, part in iter(message, (b"DONE", b"")))
            self.write(name.decode().rpartition(",")[0], content)
            stream.write(b"OKAY\0\0\0\0")


class Console(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError):
            self.wfile.write(b"Android Console: Authentication required\r\nOK\r\n")
            if self.rfile.readline().split() != [b"auth", TOKEN.encode()]:
                self.wfile.write(b"KO: authentication token does not match\r\n")
                return
            self.wfile.write(b"Android Console: type 'help' for a list of commands\r\nOK\r\n")
            for line in self.rfile:
                self.wfile.write(f"{self._run(self.server.device, line.decode())}\r\n".encode())

    def _run(self, phone, line):
        match line.strip().split(" ", 3):
            case ["avd", "snapshot", "list"]:
                rows = "".join(
                    f"--  {name}  68M 2026-01-01 00:00:00\r\n" for name in phone.snapshots
                )
                title = "List of snapshots present on all disks:\r\nID  TAG  VM SIZE\r\n"
                return f"{title}{rows}OK" if rows else "There is no snapshot available.\r\nOK"
            case ["avd", "snapshot", "save", name]:
                phone.save(name)
            case ["avd", "snapshot", "load", name] if name in phone.snapshots:
                phone.load(name)
            case ["sms", "send", number, text]:
                phone.database.execute("INSERT INTO sms VALUES (NULL, 1, ?, ?)", (number, text))
            case _:
                phone.rejected.append(line)
                return "KO: unknown command, try 'help'"
        return "OK"
