"""Looking at the front tab once it has settled."""

import itertools
import struct
import time
from collections.abc import Callable
from typing import Any

import imagecodecs
import numpy as np

from gui_gym.controllers.browser import runtime
from gui_gym.controllers.browser.devtools import Message
from gui_gym.controllers.browser.tabs import Tabs
from gui_gym.controllers.protocol import Pixels
from gui_gym.errors import BackendError

_MOST_AFTERMATHS = 2
_MOST_RETAKES = 50


class Camera:
    """Draws frames until the page is at rest, and keeps the last one."""

    def __init__(self, tabs: Tabs, pass_time: Callable[[int], None], aftermath: int) -> None:
        self.needs_frame = True
        """Whether anything has happened since the last look."""
        self.app: Any = None
        """What the probe last gave."""
        self._tabs = tabs
        self._pass_time = pass_time
        self._aftermath_milliseconds = aftermath
        self._picture: bytes | None = None
        self._decoded: tuple[bytes, Pixels] | None = None

    @property
    def png(self) -> bytes | None:
        """The last picture, if it is the whole screen."""
        return self._picture if self._picture_size == self._tabs.display.size else None

    def pixels(self) -> Pixels | None:
        """Decode the last picture, below blank room for the tab strip."""
        if not self._picture:
            return None
        (width, height), top = self._tabs.display.size, self._tabs.strip_height
        if self._decoded is None or self._decoded[0] != self._picture:
            self._decoded = (self._picture, imagecodecs.spng_decode(self._picture))
        page = self._decoded[1][: height - top, :width, :3]
        if len(page) == height:
            return page.copy()
        return np.pad(page, ((top, height - top - len(page)), (0, 0), (0, 0)), constant_values=255)

    def look(self, screenshot: bool, tree: bool) -> tuple[Pixels | None, Message]:
        """Return the pixels, and what the page's runtime saw."""
        aftermaths, deadline = 0, time.monotonic() + self._tabs.shared.timeout
        for round_number in itertools.count():
            if round_number > _MOST_RETAKES and time.monotonic() > deadline:
                break
            tab = self._tabs.front
            tab.await_loading()
            activity = tab.traffic.activity
            pixels, look = self._take(screenshot, tree)
            is_outdated = tab is not self._tabs.front or not self._tabs.is_tidy
            is_undrawn = not tab.has_drawn or (screenshot and pixels is None)
            if look is None or is_undrawn or is_outdated:
                self._picture = None
                self._pass_time(0)
                continue
            if self.needs_frame and round_number < _MOST_RETAKES:
                # Drawing fires scroll and animation events, and loads what the styles refer to.
                if look["stirred"] and aftermaths < _MOST_AFTERMATHS:
                    aftermaths += 1
                    self._pass_time(self._aftermath_milliseconds)
                    continue
                if tab.traffic.activity != activity:
                    self._pass_time(0)
                    continue
            self.needs_frame, self.app = False, look.get("app", self.app)
            return pixels, look
        raise BackendError("the browser drew no frame")

    @property
    def _picture_size(self) -> tuple[int, ...]:
        return struct.unpack_from(">II", self._picture, 16) if self._picture else ()

    def _take(self, screenshot: bool, tree: bool) -> tuple[Pixels | None, Message | None]:
        tab, (width, height), top = (
            self._tabs.front,
            self._tabs.display.size,
            self._tabs.strip_height,
        )
        looking = tab.send(runtime.call("look", tree, width, height - top, top))
        if self.needs_frame or not tab.has_drawn or (screenshot and not self._picture):
            self._picture = tab.draw(screenshot=screenshot)
        if not tab.has_answered(looking):
            tab.post(runtime.call("endFrame"))
        pixels = self.pixels() if screenshot else None
        return pixels, runtime.returned(tab.replies(looking)[0])
