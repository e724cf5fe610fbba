"""The browser controller."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urljoin

from gui_gym import actions
from gui_gym.controllers.browser import overlay, reading, runtime
from gui_gym.controllers.browser.camera import Camera
from gui_gym.controllers.browser.chooser import Chooser
from gui_gym.controllers.browser.dialog import Dialog
from gui_gym.controllers.browser.downloads import unused_name
from gui_gym.controllers.browser.input import Hands
from gui_gym.controllers.browser.login import sign_in
from gui_gym.controllers.browser.navigation import Navigator
from gui_gym.controllers.browser.page import Page
from gui_gym.controllers.browser.sites import Folder, origin_of
from gui_gym.controllers.browser.tab import DialogOpened, Tab
from gui_gym.controllers.browser.tabs import Display, Tabs
from gui_gym.controllers.browser.touch import Fingers
from gui_gym.controllers.protocol import Screen
from gui_gym.elements import MAX_ELEMENTS, Size
from gui_gym.errors import BackendError, ConfigError, ServiceError, SetupError
from gui_gym.settings import Settings

_LONG_PRESS_MILLISECONDS = 1000
_LEAST_SCALE = 0.5
_RESETS_PER_COLLECTION = 8
"""Left to itself, V8 keeps about a hundred old documents, and 300 MB, in a tab that is reused."""


class UnreachablePageError(SetupError):
    """The page that an episode starts at could not be opened."""


class BrowserController:
    """Shows pages in a private context of a shared Chromium. Their time passes in `perform`."""

    backend = "chromium"

    def __init__(self, size: Size, settings: Settings) -> None:
        self._size = size
        self._settings = settings
        self._open_tabs: Tabs | None = None
        self._tabs_serve: object = None
        self._dialog: Dialog | None = None
        self._chooser: Chooser | None = None
        self._is_sound = False
        self._resets = 0

    def prepare(self, start: Page) -> None:
        """A page loads quickly enough without."""

    def reset(self, start: Page) -> None:
        sites = {str(origin_of(origin)): site for origin, site in start.sites.items()}
        addresses = (start.url, *start.more_tabs, *start.origins)
        origins = {str(origin_of(each)) for each in addresses} - sites.keys()
        display = Display(self._size, self._scale_for(start), start.touch)
        folders = {origin: site for origin, site in sites.items() if isinstance(site, Folder)}
        serves = (display, folders, origins)
        is_reused = self._can_reuse_tab and serves == self._tabs_serve and not start.storage_state
        if not is_reused:
            self._replace_tabs(display, origins)
        tabs = self._tabs
        self._is_sound, self._tabs_serve = False, serves
        self._page, self._elapsed = start, 0
        self._hands = (Fingers if start.touch else Hands)(tabs, display.scale)
        self._navigator = Navigator(tabs, start)
        self._camera = Camera(tabs, self._pass_time, start.step_milliseconds // 2)
        tabs.begin_episode(sites, start.most_tabs)
        try:
            self._load(start)
        except DialogOpened as opened:
            self._show_dialog(opened)
        # The last page may have stored something, or opened a dialog, on its way out.
        if is_reused and (self._has_stored or self._dialog):
            self.reset(start)
        self._resets += 1
        if self._resets % _RESETS_PER_COLLECTION == 0:
            self.tab.post(("HeapProfiler.collectGarbage", {}))

    def perform(self, action: actions.Action) -> None:
        self._is_sound, self._camera.needs_frame = False, True
        self._tabs.begin_step()
        try:
            if modal := self._dialog or self._chooser:
                if not (closing := modal.respond(action)):
                    return None
                self._close_modal()
                modal.tab.replies(modal.tab.send(closing))
                return self._pass_time(self._page.step_milliseconds)
            if self._page.navigable:
                self._tabs.install(carry=self._carry_script())
            if isinstance(action, actions.Wait):
                return self._pass_time(round(action.seconds * 1000))
            if not self._navigator.perform(action, self._hands.chord):
                self._hands.perform(action, lambda: self._pass_time(_LONG_PRESS_MILLISECONDS))
            return self._pass_time(self._page.step_milliseconds)
        except DialogOpened as opened:
            return self._show_dialog(opened)

    def observe(self, *, screenshot: bool, tree: bool) -> Screen:
        modal: overlay.Modal | None = self._dialog
        if not modal:
            try:
                screen = self._page_screen(screenshot, tree)
                modal = self._chooser = self._chooser or self._wanted_chooser()
            except DialogOpened as opened:
                self._show_dialog(opened)
                modal = self._dialog
            if not modal:
                self._is_sound = True
                return screen
        pixels = self._camera.pixels() if screenshot else None
        if pixels is not None:
            pixels = overlay.paint(pixels, self._navigator.strip)
        app = self._dialog.app if self._dialog else self._camera.app
        return Screen(modal.paint(pixels) if screenshot else None, modal.elements, app=app)

    def close(self) -> None:
        tabs, self._open_tabs, self._is_sound = self._open_tabs, None, False
        if tabs:
            tabs.close()

    @property
    def tab(self) -> Tab:
        """The tab in front."""
        return self._tabs.front

    @property
    def url(self) -> str:
        """For checks: the address of the tab in front."""
        return self.tab.url

    @property
    def downloads(self) -> Mapping[str, bytes]:
        """For checks: what this episode has downloaded, by name."""
        return dict(self._tabs.shared.downloads.files)

    def evaluate(
        self,
        expression: str,
        url: str | None = None,
        prepare: Sequence[str] = (),
        *,
        any_status: bool = False,
    ) -> Any:
        """For checks: return the JSON value of JavaScript on the agent's page, or at `url`.

        `url` is loaded in a hidden tab with the agent's cookies, and gets 3 s of its own time. So
        does each script of `prepare`, which runs first; on the agent's page, keep that for the end.

        Raises:
            ScriptError: The expression threw, or a dialog stops the agent's page.
            ServiceError: `url` could not be loaded, or gave a 5xx without `any_status`.
        """
        if url is not None:
            url, carry = urljoin(self._page.url, url), self._carry_script()
            return reading.evaluate_elsewhere(
                self._tabs, url, expression, prepare, carry, any_status=any_status
            )
        if not self._dialog:
            try:
                return reading.evaluate(self.tab, expression, prepare, self._pass_time)
            except DialogOpened as opened:
                self._show_dialog(opened)
        raise reading.ScriptError("the page cannot be read while it shows a dialog")

    @property
    def _tabs(self) -> Tabs:
        if self._open_tabs is None:
            raise BackendError("the browser is closed")
        return self._open_tabs

    @property
    def _has_stored(self) -> bool:
        return self._tabs.shared.has_stored or self._tabs.gate.cookie_was_set

    @property
    def _can_reuse_tab(self) -> bool:
        """Whether loading another page leaves nothing of this one. A real server may have."""
        if not self._is_sound or self._hands.holds_a_button or self._has_stored:
            return False
        return not self._dialog and self._tabs.is_plain

    def _scale_for(self, page: Page) -> float:
        layout = page.layout or self._size
        scale = min(self._size.width / layout.width, self._size.height / layout.height)
        if scale < _LEAST_SCALE:
            raise ConfigError(
                f"size must be at least half of this page's {layout.width}x{layout.height}. "
                "For less, use the Resize wrapper"
            )
        return scale

    def _leave_pages(self) -> None:
        """Drop the last episode's tabs, which could still write to a server. Keep the browser."""
        if self._open_tabs:
            self._replace_tabs(self._open_tabs.display, set())

    def _replace_tabs(self, display: Display, origins: set[str]) -> None:
        # Opening first keeps the browser alive, if this env is its only user.
        old, self._open_tabs = self._open_tabs, Tabs(self._settings, display, origins)
        self._dialog, self._chooser, self._is_sound = None, None, False
        try:
            self._open_tabs.open()
        finally:
            if old:
                old.close()

    def _carry_script(self) -> str:
        return runtime.carry_script(
            seed=(self._page.seed + self._elapsed) % 2**32,
            date=round(self._page.now.timestamp() * 1000) + self._elapsed,
            clipboard=self._tabs.shared.clipboard,
        )

    def _load(self, page: Page) -> None:
        tabs = self._tabs
        self._hands.leave()
        if page.storage_state:
            sign_in(tabs, page.storage_state)
        if "#" in page.url:  # Otherwise the document that is showing would only scroll.
            self.tab.run(("Page.navigate", {"url": "about:blank"}))
        episode = runtime.episode_script(page.script, page.probe)
        tabs.install(carry=self._carry_script(), episode=episode)
        opened = [self.tab, *(tabs.add() for _ in page.more_tabs)]
        for tab, url in zip(opened, (page.url, *page.more_tabs), strict=True):
            if error := tab.run(("Page.navigate", {"url": url}))[0].get("errorText"):
                raise UnreachablePageError(
                    f"{url} could not be opened ({error}). Check that its server is running, "
                    "and list any origin that it redirects to in origins="
                )
        for tab in opened:
            tab.await_loading()
            tab.post(("Page.resetNavigationHistory", {}))
        self._pass_time(page.step_milliseconds)

    def _pass_time(self, milliseconds: int) -> None:
        self._elapsed += milliseconds
        self._tabs.pass_time(milliseconds)

    def _page_screen(self, screenshot: bool, tree: bool) -> Screen:
        pixels, look = self._camera.look(screenshot, tree)
        if (origin := origin_of(self.tab.traffic.refused_page)) == origin_of(self._page.url):
            raise ServiceError(f"the server at {origin} has stopped")
        furniture, app = self._navigator.strip, self._camera.app
        if news := self._tabs.shared.downloads.news:
            furniture.append(overlay.notice(news, self._size, len(furniture) + 1))
        elements = runtime.read_elements(look["rows"], len(furniture) + 1) if tree else None
        if not furniture:
            return Screen(pixels, elements, look.get("cut", False), app, self._camera.png)
        listed = (*furniture, *(elements or ()))
        return Screen(
            None if pixels is None else overlay.paint(pixels, furniture),
            listed[:MAX_ELEMENTS] if tree else None,
            look.get("cut", False) or len(listed) > MAX_ELEMENTS,
            app,
        )

    def _wanted_chooser(self) -> Chooser | None:
        shared = self._tabs.shared
        wanted, shared.files_wanted = shared.files_wanted, None
        if wanted is None or wanted.tab is not self.tab:
            return None
        files = dict(self._page.files)
        for name, content in shared.downloads.files.items():
            files[unused_name(name, files)] = content
        return Chooser(wanted, self._size, files)

    def _show_dialog(self, opened: DialogOpened) -> None:
        self._tabs.bring_to_front(opened.tab)
        self._dialog = Dialog(opened, self._size, self._camera.app)

    def _close_modal(self) -> None:
        """A dialog lies over the chooser."""
        self._dialog, self._chooser = None, self._chooser if self._dialog else None
