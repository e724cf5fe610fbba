"""The desktop controller."""

import contextlib
import functools
import logging

from gui_gym.actions import Action
from gui_gym.controllers.desktop.application import Application
from gui_gym.controllers.desktop.desktop import Desktop
from gui_gym.controllers.desktop.sandbox import Sandbox
from gui_gym.controllers.desktop.spares import Spare
from gui_gym.controllers.protocol import Screen
from gui_gym.elements import Size
from gui_gym.errors import BackendError, SetupError
from gui_gym.settings import Settings

STAND_IN = "mousepad (a stand-in for Notepad)"
_log = logging.getLogger(__name__)


class DesktopController:
    """Gives each episode new processes, so that nothing can be left of the last."""

    def __init__(self, size: Size, settings: Settings) -> None:
        self._size = size
        self._settings = settings
        self._desktop: Desktop | None = None
        self._ending: list[Sandbox] = []
        self.backend = "libreoffice"

    def prepare(self, start: Application) -> None:
        """Open `start` in the background. What goes wrong is left for `reset` to raise."""
        if self._settings.spares:
            self._drop_spares(keep=self._settings.spares - 1)
            with contextlib.suppress(SetupError, BackendError):
                Spare(Desktop(start, self._size, self._settings), self)

    def reset(self, start: Application) -> None:
        self.backend = _announce_stand_in() if start.name == "notepad" else "libreoffice"
        old, self._desktop = self._desktop, None
        self._retire(old)
        if spare := Spare.take(start, self._size, self._settings):
            self._desktop = spare.desktop
            if spare.await_opening():
                return
            self._retire(spare.desktop)
        self._desktop = Desktop(start, self._size, self._settings)
        self._desktop.open()

    def perform(self, action: Action) -> None:
        self.desktop.perform(action)
        if not self.desktop.has_settled:
            _log.info("the screen was still changing at the end of %s", action)

    def observe(self, *, screenshot: bool, tree: bool) -> Screen:
        return self.desktop.observe(screenshot=screenshot, tree=tree)

    def read_file(self, path: str) -> bytes | None:
        """Return a file below the home, or `None` if it is missing, huge or no regular file."""
        return self.desktop.home.read(path)

    def list_files(self) -> list[str]:
        """Return the paths of the regular files below the home, sorted."""
        return self.desktop.home.list()

    def close(self) -> None:
        old, self._desktop = self._desktop, None
        self._retire(old)
        self._drop_spares(keep=0)
        while self._ending:
            self._ending.pop().is_gone(wait=True)

    @property
    def desktop(self) -> Desktop:
        """The desktop of this episode."""
        if self._desktop is None:
            raise BackendError("the desktop is closed")
        return self._desktop

    def _drop_spares(self, keep: int) -> None:
        for spare in Spare.surplus(self, keep):
            self._retire(spare.abandon())

    def _retire(self, desktop: Desktop | None) -> None:
        self._ending = [sandbox for sandbox in self._ending if not sandbox.is_gone()]
        if desktop:
            desktop.close()
            self._ending.append(desktop.sandbox)


@functools.cache
def _announce_stand_in() -> str:
    _log.warning("Notepad tasks run on mousepad, a stand-in: their scores are not WAA scores")
    return STAND_IN
