"""Playing on real sites, whose addresses and logins are settings and not part of a task."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from gui_gym.actions import Action
from gui_gym.controllers.browser import BrowserController, Page, Response, UnreachablePageError
from gui_gym.controllers.protocol import Screen
from gui_gym.elements import Size
from gui_gym.errors import ServiceError
from gui_gym.settings import Settings

_BLANK = "https://blank.test"


class LiveController[StartT](ABC):
    """The browser, for a start that becomes a `Page` only at reset."""

    def __init__(self, size: Size, settings: Settings) -> None:
        self.browser = BrowserController(size, settings)
        self.backend = self.browser.backend
        self._settings = settings

    def prepare(self, start: StartT) -> None:  # noqa: B027
        """A site may change until the reset, so nothing is loaded ahead."""

    @abstractmethod
    def reset(self, start: StartT) -> None: ...

    def perform(self, action: Action) -> None:
        self.browser.perform(action)

    def observe(self, *, screenshot: bool, tree: bool) -> Screen:
        return self.browser.observe(screenshot=screenshot, tree=tree)

    def close(self) -> None:
        self.browser.close()

    def _open(self, *tabs: str, origins: Iterable[str], login: Path | None) -> None:
        page = Page(
            tabs[0] if tabs else _BLANK,
            {_BLANK: lambda _: Response()},
            more_tabs=tabs[1:],
            origins=(*origins, *self._settings.more_origins.replace(",", " ").split()),
            storage_state=login,
            now=datetime.now(UTC),  # Cookies and tokens need today's date.
        )
        try:
            self.browser.reset(page)
        except UnreachablePageError as error:
            raise ServiceError(str(error).replace(" origins=", " more_origins=")) from error
