"""Sending a link's screens as their differences, since a step changes little of one."""

import math
from itertools import zip_longest
from typing import Any

import imagecodecs
import numpy as np
import orjson
from numpy.typing import NDArray

from gui_gym.controllers.protocol import Pixels, Screen
from gui_gym.elements import Box, Element, Size
from gui_gym.envs.remote.messages import Scene


class _End:
    """What both ends remember of the last screen."""

    def __init__(self, size: Size) -> None:
        self._pixels: Pixels = np.zeros((size.height, size.width, 3), np.uint8)
        self._png: bytes | None = None
        self._elements: tuple[Element, ...] = ()


class Packer(_End):
    """The far end."""

    def pack(self, screen: Screen) -> Scene:
        """Compress all but the application's state."""
        scene = Scene(cut=screen.cut)
        if screen.screenshot is not None:
            if screen.png and screen.png != self._png:
                scene.png = screen.png
            else:
                scene.pixels, scene.keeps_png = self._change_to(screen.screenshot), bool(screen.png)
            self._pixels, self._png = screen.screenshot, screen.png
        if screen.elements is not None:
            pairs = enumerate(zip_longest(screen.elements, self._elements))
            changed = [(place, new) for place, (new, old) in pairs if new and new != old]
            rows = orjson.dumps([len(screen.elements), changed], default=tuple)
            scene.elements, self._elements = _compressed(rows), screen.elements
        return scene

    def _change_to(self, pixels: Pixels) -> bytes:
        new = _words(pixels)
        has_changed = new != _words(self._pixels)
        return _compressed(np.packbits(has_changed).tobytes() + new[has_changed].tobytes())


class Unpacker(_End):
    """The near end."""

    _next: Pixels | None = None

    def get_ready(self) -> Pixels:
        """Copy the last frame, which is most of the work and can be done while the twin acts."""
        if self._next is None:
            self._next = self._pixels.copy()
        return self._next

    def unpack(self, scene: Scene) -> Screen:
        """Undo `pack`."""
        pixels = png = elements = None
        if scene.png or scene.pixels:
            pixels, self._next = self.get_ready(), None
            png = self._png = self._png if scene.keeps_png else scene.png
            if scene.pixels:
                self._patch(pixels, scene.pixels)
            elif png:
                pixels[:] = self._pixels[:] = imagecodecs.spng_decode(png)[..., :3]
        if scene.elements:
            count, changed = orjson.loads(imagecodecs.zstd_decode(scene.elements))
            listed = list(self._elements[:count])
            for place, row in changed:
                listed[place : place + 1] = [_element(row)]
            elements = self._elements = tuple(listed)
        return Screen(pixels, elements, scene.cut, scene.app, png)

    def _patch(self, pixels: Pixels, packed: bytes) -> None:
        change, words = np.frombuffer(imagecodecs.zstd_decode(packed), np.uint8), _words(pixels)
        bits, new = np.split(change, [math.ceil(len(words) / 8)])
        places = np.flatnonzero(np.unpackbits(bits).view(bool))
        words[places] = _words(self._pixels)[places] = new.view(words.dtype)


def _words(pixels: Pixels) -> NDArray[Any]:
    """View a frame in the widest units that fit it, which numpy compares the fastest."""
    return pixels.ravel().view(f"u{math.gcd(pixels.size, 8)}")


def _compressed(data: bytes) -> bytes:
    return bytes(imagecodecs.zstd_encode(data, level=1))


def _element(row: list[Any]) -> Element:
    number, role, name, box, value, states, depth, anchor = row
    return Element(
        number, role, name, Box(*box), value, tuple(states), depth, anchor and tuple(anchor)
    )
