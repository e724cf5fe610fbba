"""The page at which a web episode starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

from gui_gym.controllers.browser.downloads import MAX_FILE_BYTES
from gui_gym.controllers.browser.sites import Folder, Site, origin_of
from gui_gym.controllers.browser.tabs import MAX_TABS
from gui_gym.controllers.protocol import Controller
from gui_gym.elements import Size
from gui_gym.errors import ConfigError
from gui_gym.settings import Settings

_FILE_ORIGIN = "https://files.test"


@dataclass(frozen=True)
class Page:
    """Where a web episode starts, and what it may reach."""

    url: str
    sites: Mapping[str, Site] = field(default_factory=dict)
    """Origins that Python serves, with no socket."""

    origins: Sequence[str] = ()
    """Real origins that may be reached, besides that of `url`."""

    script: str = ""
    """JavaScript that runs before the page's own."""

    probe: str = "null"
    """A JavaScript expression. Its value after each step is the checks' `state.app`."""

    seed: int = 0
    """Seeds `Math.random`."""

    now: datetime = datetime(2025, 1, 6, 9, tzinfo=UTC)
    """What the page's clock shows at reset."""

    step_milliseconds: int = 1000
    """How much of the page's time passes at reset and after each action."""

    layout: Size | None = None
    """For a page of fixed size: its CSS pixels, which are zoomed to fit the screen."""

    navigable: bool = True
    """Whether `goto`, the history and further tabs are allowed."""

    touch: bool = False
    """Whether the screen is a phone's: a mobile viewport, worked by a finger."""

    more_tabs: Sequence[str] = ()
    """Addresses that are open behind the first tab."""

    storage_state: str | Path | None = None
    """A Playwright auth file, whose cookies and local storage each episode starts with."""

    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """What the file chooser offers, by name, besides the episode's downloads."""

    def __post_init__(self) -> None:
        if not isinstance(self.storage_state, str | Path | None) or '"' in str(self.storage_state):
            raise ConfigError("storage_state is the path of an auth file, not its content")
        if isinstance(self.origins, str) or isinstance(self.more_tabs, str):
            raise ConfigError("origins and more_tabs are lists of addresses")
        if len(self.more_tabs) >= self.most_tabs:
            raise ConfigError(f"this page can start with at most {self.most_tabs} tabs")
        if sum(map(len, self.files.values())) > MAX_FILE_BYTES:
            raise ConfigError(f"a page's files may hold at most {MAX_FILE_BYTES >> 20} MB")
        for address in (self.url, *self.more_tabs, *self.sites, *self.origins):
            if origin_of(address) is None:
                raise ConfigError(f"{address!r} is not an address that starts http:// or https://")

    @property
    def most_tabs(self) -> int:
        """How many tabs can be open at once."""
        return MAX_TABS if self.navigable else 1

    @property
    def is_real(self) -> bool:
        """Whether it is on a server, which keeps what an episode does to it."""
        return origin_of(self.url) not in map(origin_of, self.sites)

    @classmethod
    def of_file(cls, path: str | Path, root: str | Path | None = None, **fields: Any) -> Page:
        """Open an HTML file, which may load what lies below `root`: by default, its folder."""
        suffix = ""
        if isinstance(path, str) and path.startswith("file:"):
            parts = urlsplit(path)
            path, suffix = (
                url2pathname(parts.path),
                parts._replace(scheme="", netloc="", path="").geturl(),
            )
        file = Path(path).expanduser().resolve()
        folder = Path(root or file.parent).expanduser().resolve()
        if not file.is_file() or not file.is_relative_to(folder):
            raise ConfigError(f"{file} is not a file below {folder}")
        url = f"{_FILE_ORIGIN}/{quote(file.relative_to(folder).as_posix())}{suffix}"
        return cls(url, {_FILE_ORIGIN: Folder(folder)}, **fields)

    def make_controller(self, size: Size, settings: Settings) -> Controller[Page]:
        # Both import this module, and the second loads what only real sites need.
        if settings.site_reset_command:
            from gui_gym.controllers.browser.server import ServerController

            return ServerController(size, settings)
        from gui_gym.controllers.browser.controller import BrowserController

        return BrowserController(size, settings)

    @classmethod
    def usable_at_once(
        cls, starts: Sequence[Self], settings: Settings, repeats: bool
    ) -> int | None:
        """One env's reset of a site would undo the work of the others."""
        return 1 if settings.site_reset_command and any(each.is_real for each in starts) else None
