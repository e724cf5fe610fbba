"""The browser controller, and the page at which an episode starts."""

import math
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

import imagecodecs
import numpy as np

from gui_gym import actions
from gui_gym.controllers.browser import runtime
from gui_gym.controllers.browser.devtools import Command, Message
from gui_gym.controllers.browser.dialog import Dialog
from gui_gym.controllers.browser.input import Hands
from gui_gym.controllers.browser.sites import Folder, Site, origin_of
from gui_gym.controllers.browser.tab import DialogOpened, Tab
from gui_gym.controllers.browser.touch import Fingers
from gui_gym.controllers.protocol import Pixels, Screen
from gui_gym.elements import Size
from gui_gym.errors import ActionError, BackendError, ConfigError, SetupError
from gui_gym.settings import Settings

_LONG_PRESS_MILLISECONDS = 1000
_MOST_AFTERMATHS = 2
_MOST_ROUNDS = 100
_LEAST_SCALE = 0.5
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
    """Whether `goto`, `back` and `home` are allowed."""

    touch: bool = False
    """Whether the screen is a phone's: a mobile viewport, worked by a finger."""

    def __post_init__(self) -> None:
        for address in (self.url, *self.sites, *self.origins):
            if origin_of(address) is None:
                raise ConfigError(f"{address!r} is not an address that starts http:// or https://")

    @classmethod
    def of_file(cls, path: str | Path, root: str | Path | None = None, **fields: Any) -> "Page":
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

    def make_controller(self, size: Size, settings: Settings) -> "BrowserController":
        return BrowserController(size, settings)


class BrowserController:
    """Shows pages in one tab of a shared Chromium. Their time passes only in `perform`."""

    backend = "chromium"

    def __init__(self, size: Size, settings: Settings) -> None:
        self._size = size
        self._settings = settings
        self._tab: Tab | None = None
        self._tab_serves: object = None
        self._scripts: dict[str, str] = {}
        self._dialog: Dialog | None = None
        self._is_sound = False

    def prepare(self, start: Page) -> None:
        """A page loads quickly enough without."""

    def reset(self, start: Page) -> None:
        sites = {str(origin_of(origin)): site for origin, site in start.sites.items()}
        origins = {str(origin_of(each)) for each in (start.url, *start.origins)} - sites.keys()
        layout = start.layout or self._size
        self._scale = min(self._size.width / layout.width, self._size.height / layout.height)
        if self._scale < _LEAST_SCALE:
            raise ConfigError(
                f"size must be at least half of this page's {layout.width}x{layout.height}. "
                "For less, use the Resize wrapper"
            )
        folders = {origin: site for origin, site in sites.items() if isinstance(site, Folder)}
        serves = (self._scale, start.touch, folders, origins)
        if not self._can_reuse_tab or serves != self._tab_serves:
            self._replace_tab(origins, start.touch)
        is_reused = bool(self._scripts.get("episode"))
        self._is_sound, self._tab_serves = False, serves
        self._page, self._elapsed = start, 0
        self._hands = (Fingers if start.touch else Hands)(self.tab, self._scale)
        self._picture: bytes | None = None
        self._app: Any = None
        self._needs_frame = True
        self.tab.traffic.sites = sites
        self.tab.reports.clear()
        try:
            self._load(start)
        except DialogOpened as opened:
            self._show_dialog(opened)
        # The last page may have stored something, or opened a dialog, on its way out.
        if is_reused and (self._has_stored or self._dialog):
            self.reset(start)

    def perform(self, action: actions.Action) -> None:
        self._is_sound, self._needs_frame = False, True
        try:
            if self._dialog:
                if not (closing := self._dialog.respond(action)):
                    return None
                self._dialog = None
                self.tab.run(closing)
            elif isinstance(action, actions.Wait):
                return self._pass_time(round(action.seconds * 1000))
            else:
                self._act(action)
            self._pass_time(self._page.step_milliseconds)
        except DialogOpened as opened:
            self._show_dialog(opened)

    def observe(self, *, screenshot: bool, tree: bool) -> Screen:
        if not self._dialog:
            try:
                screen = self._settled_screen(screenshot, tree)
            except DialogOpened as opened:
                self._show_dialog(opened)
            else:
                self._is_sound, self._app = True, screen.app
                return screen
        assert self._dialog
        pixels = self._dialog.paint(self._decode_picture()) if screenshot else None
        return Screen(pixels, self._dialog.elements, app=self._dialog.app)

    def close(self) -> None:
        tab, self._tab, self._is_sound = self._tab, None, False
        if tab:
            tab.close()

    @property
    def tab(self) -> Tab:
        """The open tab."""
        if self._tab is None:
            raise BackendError("the browser is closed")
        return self._tab

    @property
    def _has_stored(self) -> bool:
        return "stored" in self.tab.reports or self.tab.traffic.cookie_was_set

    @property
    def _can_reuse_tab(self) -> bool:
        """Whether loading another page leaves nothing of this one. A real server may have."""
        if not self._is_sound or self._dialog or self._hands.holds_a_button:
            return False
        return not self._has_stored and not self.tab.traffic.origins

    def _replace_tab(self, origins: set[str], touch: bool) -> None:
        # Opening first keeps the browser alive, if this env is its only user.
        old, self._tab = self._tab, Tab(self._settings, origins)
        self._scripts, self._dialog, self._is_sound = {}, None, False
        try:
            width, height = (math.ceil(side / self._scale) for side in self._size)
            self._tab.open(width, height, self._scale, touch=touch)
        finally:
            if old:
                old.close()
        self._install(runtime=runtime.runtime_script(touch=touch))

    def _install(self, *then: Command, **scripts: Command) -> list[Message]:
        """Replace scripts that new documents run, and return the results of the commands `then`."""
        removal = "Page.removeScriptToEvaluateOnNewDocument"
        stale = [(removal, {"identifier": self._scripts[k]}) for k in scripts if k in self._scripts]
        results = self.tab.run(*stale, *scripts.values(), *then)[len(stale) :]
        added = (each["identifier"] for each in results[: len(scripts)])
        self._scripts.update(zip(scripts, added, strict=True))
        return results[len(scripts) :]

    def _carry_script(self) -> Command:
        return runtime.carry_script(
            seed=(self._page.seed + self._elapsed) % 2**32,
            date=round(self._page.now.timestamp() * 1000) + self._elapsed,
            clipboard=self.tab.reports.get("clipboard", ""),
        )

    def _load(self, page: Page) -> None:
        self._hands.leave()
        if "#" in page.url:  # Otherwise the document that is showing would only scroll.
            self.tab.run(("Page.navigate", {"url": "about:blank"}))
        [navigation] = self._install(
            ("Page.navigate", {"url": page.url}),
            carry=self._carry_script(),
            episode=runtime.episode_script(page.script, page.probe),
        )
        if error := navigation.get("errorText"):
            raise SetupError(
                f"{page.url} could not be opened ({error}). Check that its server is running, "
                "and list any origin that it redirects to in origins="
            )
        self.tab.await_loading()
        self.tab.post(("Page.resetNavigationHistory", {}))
        self._pass_time(self._page.step_milliseconds)

    def _act(self, action: actions.Action) -> None:
        if self._page.navigable:
            self._install(carry=self._carry_script())
        if isinstance(action, actions.Goto | actions.Back | actions.Home):
            self.tab.run(self._navigation(action))
        else:
            self._hands.perform(action, hold=lambda: self._pass_time(_LONG_PRESS_MILLISECONDS))

    def _navigation(self, action: actions.Goto | actions.Back | actions.Home) -> Command:
        if not self._page.navigable:
            raise ActionError(f"{action.verb} is not allowed in this task")
        if isinstance(action, actions.Back):
            [history] = self.tab.run(("Page.getNavigationHistory", {}))
            if history["currentIndex"] < 1:
                raise ActionError("there is no earlier page")
            entry = history["entries"][history["currentIndex"] - 1]
            return "Page.navigateToHistoryEntry", {"entryId": entry["id"]}
        url = action.url if isinstance(action, actions.Goto) else self._page.url
        origin, traffic = origin_of(url), self.tab.traffic
        # A folder may hold files that no page links to.
        open_sites = [key for key, site in traffic.sites.items() if not isinstance(site, Folder)]
        if url != self._page.url and origin not in (*traffic.origins, *open_sites):
            raise ActionError(f"{url!r:.200} is outside this task")
        return "Page.navigate", {"url": url}

    def _pass_time(self, milliseconds: int) -> None:
        """Run the page's clock. It stands still while the page waits for the network."""
        self._elapsed += milliseconds
        for _ in range(_MOST_ROUNDS):
            self.tab.await_loading()
            left = runtime.ask(self.tab, "advance", milliseconds)
            if left is False and self.tab.traffic.is_quiet:
                return
            milliseconds = milliseconds if left is None else int(left)

    def _settled_screen(self, screenshot: bool, tree: bool) -> Screen:
        aftermaths = 0
        for round_number in range(_MOST_ROUNDS):
            self.tab.await_loading()
            activity = self.tab.traffic.activity
            looking = self.tab.send(runtime.call("look", tree, *self._size))
            if self._needs_frame or (screenshot and not self._picture):
                self._picture = self.tab.draw(screenshot=screenshot)
            if not self.tab.has_answered(looking):
                self.tab.post(runtime.call("endFrame"))
            pixels = self._decode_picture() if screenshot else None
            look = runtime.returned(self.tab.replies(looking)[0])
            if look is None or (screenshot and pixels is None):
                self._pass_time(0)
                continue
            if self._needs_frame and round_number < _MOST_ROUNDS // 2:
                # Drawing fires scroll and animation events, and loads what the styles refer to.
                if look["stirred"] and aftermaths < _MOST_AFTERMATHS:
                    aftermaths += 1
                    self._pass_time(self._page.step_milliseconds // 2)
                    continue
                if self.tab.traffic.activity != activity:
                    self._pass_time(0)
                    continue
            self._needs_frame = False
            elements = runtime.read_elements(look["rows"]) if tree else None
            return Screen(
                pixels, elements, look.get("cut", False), look.get("app"), self._uncropped_png()
            )
        raise BackendError("the browser drew no frame")

    def _decode_picture(self) -> Pixels | None:
        if not self._picture:
            return None
        pixels = imagecodecs.spng_decode(self._picture)
        return np.ascontiguousarray(pixels[: self._size.height, : self._size.width, :3])

    def _uncropped_png(self) -> bytes | None:
        is_exact = self._picture and struct.unpack_from(">II", self._picture, 16) == self._size
        return self._picture if is_exact else None

    def _show_dialog(self, opened: DialogOpened) -> None:
        self._dialog = Dialog(opened.event, self._size, self._app)
