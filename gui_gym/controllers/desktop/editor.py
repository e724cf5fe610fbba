"""Mousepad, which stands in for Notepad."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from gui_gym.controllers.desktop import atspi
from gui_gym.controllers.desktop.application import Application
from gui_gym.controllers.desktop.bus import Bus
from gui_gym.controllers.desktop.sandbox import Sandbox
from gui_gym.controllers.desktop.tree import Window


class Editor:
    """Is read from outside, as any GTK program can be."""

    descriptors: Sequence[int] = ()

    def __init__(
        self, start: Application, sandbox: Sandbox, timeout: float, cleanup: ExitStack
    ) -> None:
        self._bus = Bus(sandbox.folder / "state/bus", timeout, cleanup)
        files = [f"{sandbox.inside('home')}/{start.opens}"] if start.opens else []
        self.command: Sequence[str] = ("/usr/bin/mousepad", "--disable-server", *files)
        self.variables = {"AT_SPI_BUS_ADDRESS": f"unix:path={sandbox.inside('state')}/bus"}

    def has_started(self) -> bool:
        self._bus.serve()
        return self._bus.is_registered

    def is_working(self) -> bool:
        return False

    def look(self, tree: bool) -> tuple[Sequence[Window], Any]:
        tops = atspi.walk(self._bus)
        state = {"title": "", "text": ""}
        for top in tops:
            if areas := [node for node in top.descendants() if node.is_text_area]:
                areas[0].name = "Text Editor"
                state = {"title": top.name, "text": atspi.text_of(self._bus, areas[0])}
                break
        return atspi.as_windows(tops) if tree else [], state
