"""A guest that only pretends to be Windows: its files lie in a folder, and it runs no command."""

import json
import re
import sys
import types
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import mock

import numpy as np

from gui_gym.controllers.protocol import Screen
from gui_gym.controllers.vm import Completed, Reply
from gui_gym.elements import Size
from gui_gym.rewards.getters import Look, Reading
from gui_gym.rewards.getters.spec import Loading

NO = Reply(400, b'{"status": "error", "message": "No"}')
YES = Reply(200, b'{"status": "success"}')


class PaperGuest:
    """`printed` maps a part of a command to its outcome. `log` lists what changed the guest.

    `devtools` maps verbs to answers. With a `port` instead, the real script asks that port.
    """

    screen_size = Size(1920, 1080)

    def __init__(self, folder, platform="windows"):
        self.folder, self.platform = Path(folder), platform
        self.home = "C:\\Users\\Docker" if platform == "windows" else "/home/user"
        self.registry, self.routes, self.printed, self.devtools = {}, {}, {}, {}
        self.titles, self.log, self.xml, self.port = [""], [], "<desktop/>", None

    def place(self, path):
        inner = re.sub(r"^(~|C:/Users/Docker|/home/user)", "", path.replace("\\", "/"))
        place = (self.folder / inner.lstrip("/")).resolve()
        assert place.is_relative_to(self.folder.resolve())
        return place

    def read_file(self, path):
        return self.place(path).read_bytes() if self.place(path).is_file() else None

    def write_file(self, path, content):
        self.place(path).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            content = json.dumps(content)
        self.place(path).write_bytes(content.encode() if isinstance(content, str) else content)

    def list_folder(self, path, *, recursive=False):
        if not (folder := self.place(path)).is_dir():
            return None
        entries = folder.glob("**/*" if recursive else "*")
        return sorted(f"{each.relative_to(folder)}{'/' * each.is_dir()}" for each in entries)

    def run(self, command, *, shell=False):
        self.log.append(("run", command, shell))
        found = next((out for part, out in self.printed.items() if part in str(command)), "")
        found = found() if callable(found) else found
        return Completed(found, "", 0) if isinstance(found, str) else found

    def python(self, source, *arguments):
        if "class Browser" in source:
            if self.port is None:
                return self.devtools.get(arguments[1])
            assert arguments[0] == self.port
        elif arguments[0] == "hidden":
            arguments = ("hidden", str(self.place(arguments[1])))
        scope = {}
        with mock.patch.dict(sys.modules, winreg=self._winreg()):
            exec(source, scope)
            return json.loads(json.dumps(scope["main"](*arguments)))

    def request(self, route, *, method="POST", json=None, form=None):
        self.log.append(("request", route, json))
        if route == "/setup/create_folder":
            self.place(json["path"]).mkdir(parents=True, exist_ok=True)
        elif route == "/setup/recycle":
            self.place(json["path"]).unlink()
        return self.routes.get(route, YES if route.startswith("/setup/") else NO)

    def launch(self, command, *, shell=False):
        self.log.append(("launch", command, shell))

    def open_file(self, path):
        self.log.append(("open", path))

    def activate_window(self, name, *, strict=False, by_class=False):
        self.log.append(("activate", name))
        return self.titles == [""] or name in self.titles

    def close_window(self, name, *, strict=False, by_class=False):
        self.log.append(("close", name))

    def pause(self, seconds):
        if seconds:
            self.log.append(("pause", seconds))

    def window_titles(self):
        return self.titles

    def accessibility_xml(self):
        return self.xml

    def settle(self):
        pass

    def _winreg(self):
        def query(key, name):
            if f"{key}\\{name}" not in self.registry:
                raise FileNotFoundError
            return self.registry[f"{key}\\{name}"], 0

        return types.SimpleNamespace(
            HKEY_CURRENT_USER="HKCU",
            HKEY_LOCAL_MACHINE="HKLM",
            OpenKey=lambda root, key: nullcontext(f"{root}\\{key}"),
            QueryValueEx=query,
        )


def read(guest, getter, upstream=False, **parameters):
    """Call a getter as a task file would."""
    look = Look(guest, guest.port or 1)
    reading = Reading.of({"type": getter, **parameters}, Loading(guest.folder))
    return reading(look.as_upstream() if upstream else look)


@dataclass(frozen=True)
class PaperStart:
    """Runs a task's real set-up on a `PaperGuest`, behind a screen that shows `elements`."""

    guest: PaperGuest
    set_up: object

    def make_controller(self, size, settings):
        return PaperController(size)


class PaperController:
    backend = "paper"

    def __init__(self, size):
        self.elements, self.pixels = (), np.zeros((size.height, size.width, 3), np.uint8)

    def reset(self, start):
        self.guest = start.guest
        start.set_up(self.guest)

    def observe(self, *, screenshot, tree):
        return Screen(self.pixels.copy(), self.elements)

    def prepare(self, _):
        pass

    perform = prepare

    def close(self):
        pass


def on_paper(task, guest):
    start = getattr(task.start, "on_vm", task.start)
    return replace(task, start=PaperStart(guest, start.set_up))
