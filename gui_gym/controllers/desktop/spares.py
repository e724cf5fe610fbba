"""Desktops that open in the background, for resets that were announced."""

import os
import shutil
import threading

from gui_gym.controllers.desktop.application import Application
from gui_gym.controllers.desktop.desktop import Desktop
from gui_gym.elements import Size
from gui_gym.errors import GuiGymError
from gui_gym.settings import Settings


class Spare:
    """One such desktop. Any env of this process may take it, since any may be free first."""

    _waiting: list[Spare] = []  # noqa: RUF012
    _lock = threading.Lock()

    def __init__(self, desktop: Desktop, owner: object) -> None:
        self.desktop = desktop
        self._owner = owner
        self._has_opened = False
        self._opening = threading.Thread(target=self._open, name="gui-gym-spare", daemon=True)
        self._opening.start()
        with self._lock:
            self._waiting.append(self)

    @classmethod
    def take(cls, start: Application, size: Size, settings: Settings) -> Spare | None:
        """Claim the oldest spare that shows `start`."""
        with cls._lock:
            for spare in cls._waiting:
                desktop = spare.desktop
                if (desktop.start, desktop.size, desktop.settings) == (start, size, settings):
                    cls._waiting.remove(spare)
                    return spare
        return None

    @classmethod
    def surplus(cls, owner: object, keep: int) -> list[Spare]:
        """Claim all but the newest `keep` of an owner's spares."""
        with cls._lock:
            surplus = [spare for spare in reversed(cls._waiting) if spare._owner is owner][keep:]
            cls._waiting[:] = [spare for spare in cls._waiting if spare not in surplus]
        return surplus

    def await_opening(self) -> bool:
        """Wait until it has opened or failed, and say whether it opened."""
        try:
            self._opening.join()
        except KeyboardInterrupt:
            self.abandon()
            raise
        return self._has_opened

    def abandon(self) -> Desktop:
        """Cut its opening short, and hand the desktop over to be closed."""
        self.desktop.sandbox.close()
        self._opening.join()
        shutil.rmtree(self.desktop.sandbox.folder, ignore_errors=True)  # It may have written on.
        return self.desktop

    def _open(self) -> None:
        try:
            self.desktop.open()
        except GuiGymError:
            return  # The reset starts another, and so meets the error itself.
        self._has_opened = True

    @classmethod
    def _disown_all(cls) -> None:
        cls._waiting, cls._lock = [], threading.Lock()


os.register_at_fork(after_in_child=Spare._disown_all)
