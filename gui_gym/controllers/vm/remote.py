"""A `Guest` behind the stock server of WAA or OSWorld."""

import base64
import io
import json
import secrets
import zlib
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal

import imagecodecs
import numpy as np
from PIL import Image

from gui_gym.controllers.protocol import Pixels
from gui_gym.controllers.vm.guest import Command, Completed, Platform, Reply
from gui_gym.controllers.vm.inside import sources_of
from gui_gym.controllers.vm.server import Server, TooLargeError, describe
from gui_gym.elements import Size
from gui_gym.settings import Settings

PROBE_SECONDS = 5
_SETTLE_SECONDS = 5
_WINDOWS_TREE_SECONDS = 300
"""What WAA's client allows. A healthy server can take minutes, since it walks every window."""

_QUIET_SECONDS = {"linux": 0.1, "windows": 0.3}
_PLATFORMS: dict[bytes, Platform] = {b"Linux": "linux", b"Windows": "windows"}
_EIGHT_BIT_RGB = b"\x08\x02"
_MOST_ARGUMENT_CHARACTERS = 30_000
"""A Windows command line has at most 32,767."""

_BOOTSTRAP = """
import sys
sys.path[:] = filter(None, sys.path)
import binascii, json, os, zlib
packed = sys.argv[1]
if packed[0] == '@':
    with open(packed[1:]) as file:
        packed = file.read()
    os.remove(file.name)
sources, function, arguments = json.loads(zlib.decompress(binascii.a2b_base64(packed)))
scope = {'__name__': 'script'}
for source in sources:
    exec(source, scope)
print('\\n' + json.dumps({zlib.crc32(packed.encode()): scope[function](*arguments)}))
"""


class RemoteGuest:
    """Constructing one contacts the server, to learn what it is."""

    def __init__(self, url: str, settings: Settings) -> None:
        self.server = Server(url, settings.timeout)
        reply = self.server.ask("GET", "/platform", min(PROBE_SECONDS, settings.timeout))
        if reply.status != 200 or reply.content not in _PLATFORMS:
            raise self.server.failure(
                f"is no working WAA or OSWorld server: /platform gave {describe(reply)}"
            )
        self.platform = _PLATFORMS[reply.content]
        self.is_waa = self.server.ask("GET", "/probe").status == 200
        places: list[str] = self.on_system("places")
        self.home, self.own_folder = places
        self.patience = settings.timeout * 0.8
        """How long a script may wait, so that its own message arrives before the deadline."""
        is_slow = self.platform == "windows" and "timeout" not in settings.model_fields_set
        self._tree_seconds = _WINDOWS_TREE_SECONDS if is_slow else None
        quiet = _QUIET_SECONDS[self.platform] if settings.quiet is None else settings.quiet
        self.settling = (quiet, min(quiet + _SETTLE_SECONDS, settings.timeout / 3))
        """For how long the screen must stand still, and the longest wait for that."""

    @property
    def screen_size(self) -> Size:
        return Size(*self.on_screen("act", [], 0, 0))

    def run(self, command: Command, *, shell: bool = False) -> Completed:
        return Completed(*self.on_system("run", command, shell, self.patience))

    def python(self, source: str, *arguments: Any) -> Any:
        return self.call([source], "main", *arguments)

    def launch(self, command: Command, *, shell: bool = False) -> None:
        self.server.fetch("POST", "/setup/launch", bytes, json={"command": command, "shell": shell})

    def open_file(self, path: str) -> None:
        self.on_screen("open_file", path, self.patience)
        self.settle()

    def read_file(self, path: str) -> bytes | None:
        try:
            reply = self.server.ask("POST", "/file", data={"file_path": path})
        except TooLargeError:
            return None
        if reply.status == 200:
            return reply.content
        is_missing = reply.status == 404 and b"File not found" in reply.content
        # A folder and a locked file both give 500.
        if is_missing or not self.on_system("is_file", path):
            return None
        raise self.server.failure(f"could not read {path}: {describe(reply)}")

    def write_file(self, path: str, content: bytes) -> None:
        self.on_system("make_parents", path)
        upload: dict[str, Any] = {
            "data": {"file_path": path},
            "files": {"file_data": ("file", content)},
        }
        self.server.fetch("POST", "/setup/upload", lambda text: text.index(b"Uploaded"), **upload)

    def list_folder(self, path: str, *, recursive: bool = False) -> list[str] | None:
        names: list[str] | None = self.on_system("list_folder", path, recursive)
        return names

    def window_titles(self) -> list[str]:
        return list(self.on_screen("titles"))

    def activate_window(self, name: str, *, strict: bool = False, by_class: bool = False) -> bool:
        return bool(self.on_screen("activate", name, strict, by_class, min(2, self.patience)))

    def close_window(self, name: str, *, strict: bool = False, by_class: bool = False) -> bool:
        return bool(self.on_screen("close", name, strict, by_class))

    def settle(self) -> None:
        self.on_screen("act", [], *self.settling)

    def accessibility_xml(self) -> str:
        uia = {"backend": "uia"}
        return self.server.fetch("GET", "/accessibility", _tree_of, self._tree_seconds, params=uia)

    def screenshot(self) -> Pixels:
        """Return the screen at its real size."""
        return self.server.fetch("GET", "/screenshot", _pixels_of)

    def request(
        self,
        route: str,
        *,
        method: Literal["GET", "POST"] = "POST",
        json: Mapping[str, Any] | None = None,
        form: Mapping[str, str] | None = None,
    ) -> Reply:
        reply = self.server.ask(method, route, json=json, data=form)
        if reply.status >= 500:
            raise self.server.failure(f"answered {route} with {describe(reply)}")
        return reply

    def on_screen(self, function: str, *arguments: Any) -> Any:
        """Call a function of `inside.screen`."""
        if self.platform == "windows":
            return self.call(sources_of("win32", "screen"), function, *arguments)
        # It needs no installed package, and Python starts in half the time without them.
        return self.call(sources_of("x11", "screen"), function, *arguments, flags=["-S"])

    def on_system(self, function: str, *arguments: Any) -> Any:
        """Call a function of `inside.system`."""
        return self.call(sources_of("system"), function, *arguments)

    def on_chores(self, function: str, *arguments: Any) -> Any:
        """Call a function of `inside.chores`."""
        return self.call(sources_of("chores"), function, *arguments)

    def call(
        self, sources: Sequence[str], function: str, *arguments: Any, flags: Sequence[str] = ()
    ) -> Any:
        """Call a function that `sources` define, in a new process of the guest's Python."""
        packed = base64.b64encode(
            zlib.compress(json.dumps([sources, function, arguments]).encode())
        )
        argument = packed.decode()
        if len(argument) > _MOST_ARGUMENT_CHARACTERS:
            path = f"{self.own_folder}/{secrets.token_hex(8)}.call"
            self.write_file(path, packed)
            argument = f"@{path}"
        command: Sequence[str] = ("python", *flags, "-c", _BOOTSTRAP, argument)
        return self.server.fetch(
            "POST",
            "/execute",
            partial(self._result_of, packed),
            json={"command": command, "shell": False},
        )

    def _result_of(self, call: bytes, content: bytes) -> Any:
        """The servers say "success" whatever the exit code. A result is keyed by its call."""
        ended = json.loads(content)
        if ended["returncode"] != 0:
            last_line = str(ended["error"]).strip().rpartition("\n")[2][:500]
            raise self.server.failure(f"failed: {last_line or ended['returncode']}")
        return json.loads(str(ended["output"]).rstrip().rpartition("\n")[2])[str(zlib.crc32(call))]


def _tree_of(content: bytes) -> str:
    tree = json.loads(content)["AT"]
    if not isinstance(tree, str):
        raise TypeError(f"the tree is {tree!r}")
    return tree


def _pixels_of(content: bytes) -> Pixels:
    try:
        with Image.open(io.BytesIO(content), formats=["PNG"]) as image:
            if content[24:26] == _EIGHT_BIT_RGB:  # In a fifth of Pillow's time.
                return imagecodecs.spng_decode(content)[..., :3]
            return np.array(image.convert("RGB"))
    except (Image.DecompressionBombError, imagecodecs.SpngError) as error:
        raise ValueError(error) from None
