"""Getters of what Chrome and Edge keep in their profile."""

import contextlib
import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from gui_gym.rewards.getters.files import spelt
from gui_gym.rewards.getters.look import Look

Reader = Callable[[Look], Any]

_MOST_SQL_STEPS = 10_000_000
_SESSION_ONLY = 4
_BUILT_IN_ENGINE = "485bf7d3-0215-45af-87dc-5388680000"
_EDGE_CLEARS = {
    **dict.fromkeys(("browsing_history", "cache", "cookies", "download_history"), True),
    **dict.fromkeys(("form_data", "passwords", "site_settings"), True),
    "hosted_apps_data": False,
}


class Browser(NamedTuple):
    """Where a browser keeps its data, and how it names its search engines."""

    program: str
    windows_folder: str
    linux_folder: str
    engine_key: str
    engines: dict[str, str]
    usual_engine: str

    def path(self, look: Look, name: str) -> str:
        """Return the path of a file below its data folder."""
        if look.guest.platform == "windows":
            return f"~/AppData/Local/{self.windows_folder}/User Data/{name}"
        return f"~/.config/{self.linux_folder}/{name.replace('Network/', '')}"

    def setting(self, look: Look, key: str, file: str = "Default/Preferences") -> Any:
        """Return the value at a dotted key of a JSON file, or `None`."""
        try:
            value = json.loads(look.text(self.path(look, file)) or "")
        except ValueError, RecursionError:
            return None
        for name in key.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def reads(
        self, key: str, convert: Callable[[Any], object] = lambda value: value, **place: str
    ) -> Reader:
        """A setting, in the form that the tasks expect."""
        return lambda look: convert(self.setting(look, key, **place))

    def search_engine(self, look: Look) -> str:
        """The name of the default search engine."""
        guid = str(self.setting(look, f"default_search_provider.{self.engine_key}"))
        name = self.engines.get(guid.removeprefix(_BUILT_IN_ENGINE))
        if not (look.is_upstream and self is EDGE):
            key = "default_search_provider_data.template_url_data.short_name"
            name = name or self.setting(look, key)
        return str(name or self.usual_engine)

    def history(self, look: Look) -> list[Any] | None:
        """Rows of address, title and time."""
        return self._rows(look, "Default/History", "SELECT url, title, last_visit_time FROM urls")

    def cookies(self, look: Look) -> list[Any] | None:
        """Rows whose second item is a cookie's host. The file lags by half a minute."""
        hosts = look.devtools("cookies")
        if hosts is not None and not look.is_upstream:
            return [(0, host) for host in hosts]
        if look.is_upstream and self is EDGE:
            look.run(["taskkill", "/IM", self.program, "/F"])  # The look keeps `hosts` for us.
        query = "SELECT creation_utc, host_key FROM cookies"
        return self._rows(look, "Default/Network/Cookies", query)

    def _rows(self, look: Look, file: str, query: str) -> list[Any] | None:
        try:
            with database(look.file(self.path(look, file)) or b"") as connection:
                return [tuple(map(str, row)) for row in connection.execute(query)]
        except sqlite3.Error:
            return None


CHROME = Browser(
    *("chrome.exe", "Google/Chrome", "google-chrome", "guid"),
    {"01": "Google", "02": "Yahoo!", "03": "Bing", "92": "DuckDuckGo"},
    "Google",
)
EDGE = Browser(
    *("msedge.exe", "Microsoft/Edge", "microsoft-edge", "synced_guid"),
    {"01": "Bing", "02": "Yahoo!", "03": "Google", "15": "Yandex", "92": "DuckDuckGo"},
    "Unknown",
)


@contextlib.contextmanager
def database(content: bytes) -> Iterator[sqlite3.Connection]:
    """Open a copy of an SQLite file in memory. A query that never ends is cut short."""
    with contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
        connection.deserialize(content[:18] + b"\1\1" + content[20:])
        connection.execute("PRAGMA trusted_schema = OFF")
        connection.set_progress_handler(lambda: 1, _MOST_SQL_STEPS)
        yield connection


def chrome_forgets_sites(look: Look) -> str:
    """Whether Chrome deletes site data when it closes."""
    key = "profile.default_content_setting_values"
    if look.is_upstream:
        return spelt(CHROME.setting(look, key) is not None)
    return spelt(CHROME.setting(look, f"{key}.cookies") == _SESSION_ONLY)


def edge_forgets_sites(look: Look) -> float:
    """Whether Edge deletes cookies and site data when it closes."""
    key = "browser.clear_data_on_exit"
    if look.is_upstream:
        return float(EDGE.setting(look, key) == _EDGE_CLEARS)
    return float(EDGE.setting(look, f"{key}.cookies") is True)


def bare_address(address: object) -> str:
    """Leave out the scheme and every slash."""
    return re.sub(r"^https?://|/", "", str(address)) if address else "False"
