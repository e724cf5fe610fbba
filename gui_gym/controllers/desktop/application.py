"""Where a desktop episode starts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, Literal, get_args

from gui_gym.config import unknown
from gui_gym.controllers.desktop.home import require_writable
from gui_gym.controllers.protocol import Controller
from gui_gym.elements import Size
from gui_gym.errors import ConfigError
from gui_gym.settings import Settings

Name = Literal["calc", "writer", "impress", "notepad"]
_EXTENSIONS: dict[Name, tuple[str, ...]] = {
    "calc": (".xlsx", ".xlsm", ".xls", ".ods", ".fods", ".csv", ".tsv"),
    "writer": (".docx", ".docm", ".doc", ".odt", ".fodt", ".rtf", ".txt"),
    "impress": (".pptx", ".pptm", ".ppt", ".odp", ".fodp"),
}


@dataclass(frozen=True)
class Application:
    """An application, and the files in the home of its user."""

    name: Name
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """Contents by path below the home, such as "Documents/sales.xlsx"."""

    opens: str | None = None
    """The one of `files` that is open at reset. By default, a new document is."""

    probe: str = field(default="", repr=False)
    """For LibreOffice: Python source that defines `probe(document)`.

    It runs inside LibreOffice after each step, on the live UNO document, and must change nothing.
    What it returns travels as JSON and is the checks' `state.app`. For "notepad", `state.app` is
    always `{"title": ..., "text": ...}`.
    """

    def __post_init__(self) -> None:
        if self.name not in get_args(Name):
            raise ConfigError(unknown("application", self.name, get_args(Name)))
        require_writable(self.files)
        if self.opens is not None and self.opens not in self.files:
            raise ConfigError(
                f"opens= must be one of files=: {unknown('file', self.opens, self.files)}"
            )
        if self.probe and self.name == "notepad":
            raise ConfigError("only LibreOffice runs a probe; the editor's text is always read")

    def make_controller(self, size: Size, settings: Settings) -> Controller[Any]:
        from gui_gym.controllers.desktop.controller import DesktopController

        return DesktopController(size, settings)


def application_for(file_name: str) -> Name:
    """Return the part of LibreOffice that opens a file, by its extension."""
    extension = PurePosixPath(file_name).suffix.lower()
    for name, extensions in _EXTENSIONS.items():
        if extension in extensions:
            return name
    known = ", ".join(each for extensions in _EXTENSIONS.values() for each in extensions)
    raise ConfigError(
        f"{file_name!r} is not a document that we can open. Save it as one of {known}"
    )
