"""The tabs of one private browser context."""

import contextlib
import json
import math
import time
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from gui_gym.controllers.browser import runtime
from gui_gym.controllers.browser.devtools import Command, Inbox, Mailbox, Message, result_of
from gui_gym.controllers.browser.downloads import Downloads
from gui_gym.controllers.browser.polls import Polls
from gui_gym.controllers.browser.process import Browser
from gui_gym.controllers.browser.sites import Site
from gui_gym.controllers.browser.tab import Shared, Tab
from gui_gym.controllers.browser.traffic import Gate
from gui_gym.elements import Size
from gui_gym.errors import ApplicationLostError, BackendError
from gui_gym.settings import Settings

MAX_TABS = 8
STRIP_HEIGHT = 30
_MOST_REFUSED_TABS = 20
_PHONE_AGENT = (
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/{} Mobile Safari/537.36"
)
_LISTENING: tuple[Command, ...] = (
    ("Page.enable", {}),
    ("Runtime.enable", {}),
    ("Runtime.addBinding", {"name": "__guiGymReport"}),
    ("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0}),
    ("Fetch.enable", {}),
    ("Performance.enable", {}),
    # An overlay makes the page take pointer moves at once, not at its next frame.
    ("DOM.enable", {}),
    ("Overlay.enable", {}),
    ("Page.setInterceptFileChooserDialog", {"enabled": True}),
    ("Emulation.setFocusEmulationEnabled", {"enabled": True}),
)


class Display(NamedTuple):
    """The screen that tabs are shown on."""

    size: Size
    scale: float
    touch: bool

    def viewport(self, strip_height: int = 0) -> Message:
        """Return the room below the tab strip, in CSS pixels."""
        width, height = self.size.width, self.size.height - strip_height
        return {"width": math.ceil(width / self.scale), "height": math.ceil(height / self.scale)}


class Tabs:
    """Tabs that share storage with each other and with nothing else.

    The browser holds each new tab until it has been given the gate and the runtime.
    """

    def __init__(self, settings: Settings, display: Display, origins: Collection[str]) -> None:
        self.display = display
        self.gate = Gate(origins)
        self.listed: list[Tab] = []
        """The agent's tabs, from left to right."""
        self.most = MAX_TABS
        self.strip_height = 0
        """The room that the tab strip takes. There is none for a single tab."""
        self._has_had_several = False
        self._settings = settings
        self._scripts = {"runtime": runtime.runtime_script(touch=display.touch)}
        self._browser: Browser | None = None
        self._context = ""
        self._hidden: Tab | None = None
        self._own_target = ""
        self._arrived: Message | None = None
        self._refused = 0

    def open(self) -> None:
        """Create the context and its first tab."""
        self._browser = browser = Browser.acquire(self._settings, self.display.scale)
        connection, mailbox = browser.connection, Mailbox(browser.connection)
        created = connection.call("Target.createBrowserContext", **self.gate.proxy_settings)
        self._context = created["browserContextId"]
        downloads = Downloads(Path(browser.folder, self._context), self._cancel_download)
        self.shared = Shared(
            browser, mailbox, self.gate, downloads, self._settings.timeout, self._forbid_code
        )
        connection.event_inboxes[self._context] = mailbox.inbox
        mailbox.listeners[""] = self._hear
        saving = {"behavior": "allowAndName", "downloadPath": str(downloads.folder)}
        self.call("Browser.setDownloadBehavior", eventsEnabled=True, **saving)
        try:
            self.front = self.add()
        except BackendError as error:
            # No page is to blame, so every later tab would fail too.
            raise connection.fail(f"the browser cannot open a tab: {error}") from error

    def close(self) -> None:
        """Throw the tabs and everything that they stored away."""
        browser, self._browser = self._browser, None
        if browser and self._context:
            inboxes = browser.connection.event_inboxes
            for key, inbox in inboxes.copy().items():
                if inbox is self.shared.mailbox.inbox:
                    inboxes.pop(key, None)
            with contextlib.suppress(BackendError):
                self._post(browser, "Target.disposeBrowserContext")
            self.shared.downloads.close()
        if browser:
            browser.release()

    @property
    def is_plain(self) -> bool:
        """Whether there has only been one tab, with no real server and no download."""
        is_alone = not self._has_had_several and self._hidden is None
        return is_alone and not self.gate.origins and self.shared.downloads.is_untouched

    @property
    def is_tidy(self) -> bool:
        """Whether no tab has come or gone in a way that the strip does not show yet."""
        has_room = self.strip_height == self._strip_height_for(len(self.listed))
        return has_room and not any(tab.is_closed for tab in self.listed)

    def begin_episode(self, sites: Mapping[str, Site], most_tabs: int) -> None:
        """Forget what is kept here of the last episode."""
        self.gate.sites, self.most, self.shared.clipboard = sites, most_tabs, ""
        self.front.traffic.polls = Polls()
        self.begin_step()

    def begin_step(self) -> None:
        """Renew the limits that hold for one step."""
        self.shared.downloads.news, self._refused = "", 0
        self.shared.renew_patience()

    def call(self, method: str, **parameters: object) -> Message:
        """Run a command of the browser on this context."""
        connection = self.shared.browser.connection
        return connection.call(method, browserContextId=self._context, **parameters)

    def add(self) -> Tab:
        """Open a blank tab on the right."""
        self._list(tab := self._create(is_hidden=False))
        return tab

    @property
    def hidden(self) -> Tab:
        """A tab that the agent neither sees nor reaches."""
        if self._hidden is None or self._hidden.is_closed:
            self._hidden = self._create(is_hidden=True)
        return self._hidden

    def install(self, **scripts: str) -> None:
        """Have every new document of the agent's tabs run these scripts."""
        self._scripts.update(scripts)
        for tab in self.listed[:]:
            tab.install(scripts)

    def bring_to_front(self, tab: Tab) -> None:
        """Show a tab, and send input to it."""
        if tab is not self.front:
            self.front = tab
            tab.post(("Page.bringToFront", {}))

    def pass_time(self, milliseconds: int) -> None:
        """Run the clock of every tab, and see which tabs are left."""
        runtime.run_clocks(self.shared, self._front_first, milliseconds)
        for _ in range(MAX_TABS):
            if len(self.listed) == 1 and self.is_tidy:
                return
            if not self._tidy():
                return
            runtime.run_clocks(self.shared, self._front_first, 0)

    def _front_first(self) -> list[Tab]:
        tabs = [tab for tab in self.listed if not tab.is_closed]
        return sorted(tabs, key=lambda tab: tab is not self.front)

    def _tidy(self) -> bool:
        """Drop closed tabs and make room for the strip. Returns whether anything changed."""
        for tab in self.listed[:]:
            tab.title = runtime.ask(tab, "visit", self.shared.clipboard) or ""
            # Its address was outside the task, or a download.
            if not tab.url and tab.is_quiet:
                tab.close()
        closed = [tab for tab in self.listed if tab.is_closed]
        for tab in closed:
            tab.await_gone()
            self._unlist(tab)
        wanted = self._strip_height_for(len(self.listed))
        is_resized, self.strip_height = wanted != self.strip_height, wanted
        if is_resized or closed:
            for tab in self.listed[:]:
                tab.replies(tab.send(self._metrics(wanted)))
        return is_resized or bool(closed)

    def _strip_height_for(self, count: int) -> int:
        return min(STRIP_HEIGHT, self.display.size.height // 2) if count > 1 else 0

    def _list(self, tab: Tab) -> None:
        self._has_had_several |= bool(self.listed)
        self.listed.append(tab)

    def _unlist(self, tab: Tab) -> None:
        if self.listed == [tab]:
            raise ApplicationLostError("the last tab was closed")
        place = self.listed.index(tab)
        del self.listed[place]
        if tab is self.front:
            neighbour = self.listed[min(place, len(self.listed) - 1)]
            openers = (each for each in self.listed if each.id == tab.opener_id)
            self.bring_to_front(next(openers, neighbour))

    def _create(self, *, is_hidden: bool) -> Tab:
        browser = self.shared.browser
        control = {"enableBeginFrameControl": True} if browser.frames_on_request else {}
        window = {"url": "about:blank", "newWindow": True, **self.display.viewport(), **control}
        self._own_target = self.call("Target.createTarget", **window)["targetId"]
        deadline, self._arrived = time.monotonic() + self._settings.timeout, None
        while self._arrived is None:
            if not self.shared.mailbox.take(deadline):
                raise BackendError("the browser did not open a tab")
        tab = Tab(self.shared, self._arrived, is_hidden=is_hidden)
        tab.url = "about:blank"
        strip_height = 0 if is_hidden else self._strip_height_for(len(self.listed) + 1)
        equipping = tab.send(*self._equipment(strip_height))
        tab.install({"runtime": self._scripts["runtime"]} if is_hidden else self._scripts)
        tab.run(("Runtime.runIfWaitingForDebugger", {}))
        for reply in tab.replies(equipping):
            result_of(reply)
        return tab

    def _hear(self, method: str, event: Message) -> None:
        if method == "Browser.downloadProgress":
            self.shared.downloads.note(event)
        else:
            self._admit(event)

    def _admit(self, attached: Message) -> None:
        if attached["targetInfo"]["targetId"] == self._own_target:
            self._arrived = attached
            return
        tab = Tab(self.shared, attached)
        open_tabs = self._front_first()
        is_unwanted = len(open_tabs) >= self.most or (
            self._hidden is not None and tab.opener_id == self._hidden.id
        )
        tab.post(*self._equipment(self._strip_height_for(2)))
        tab.install(self._scripts, at_once=True)
        if is_unwanted:
            tab.post(("Network.setBlockedURLs", {"urls": ["*"]}))
        tab.post(("Runtime.runIfWaitingForDebugger", {}))
        if is_unwanted:
            self._refuse(tab)
            return
        self._list(tab)
        # A middle click, or one with ctrl held, opens a tab behind.
        if tab.opener_id:
            self.bring_to_front(tab)
        elif not tab.browser.frames_on_request and self.gate.admits(self.shared.link_to_open):
            # Ordinary Chromium does not hold such a tab, so it may have loaded without the runtime.
            tab.url = self.shared.link_to_open
            tab.post(("Page.navigate", {"url": tab.url}))

    def _refuse(self, tab: Tab) -> None:
        tab.close()
        self._has_had_several = True
        self._refused += 1
        if self._refused > _MOST_REFUSED_TABS:
            raise ApplicationLostError("the page opens tabs without end")

    def _equipment(self, strip_height: int) -> list[Command]:
        agent = _PHONE_AGENT.format(self.shared.browser.version)
        phone: list[Command] = [
            ("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 1}),
            # A phone's scrollbars fade on real time.
            ("Emulation.setScrollbarsHidden", {"hidden": True}),
            ("Emulation.setUserAgentOverride", {"userAgent": agent}),
        ]
        return [*_LISTENING, self._metrics(strip_height), *(phone if self.display.touch else ())]

    def _metrics(self, strip_height: int) -> Command:
        return "Emulation.setDeviceMetricsOverride", {
            **self.display.viewport(strip_height),
            "deviceScaleFactor": self.display.scale,
            "mobile": self.display.touch,
        }

    def _forbid_code(self, code: str) -> None:
        """Keep a `javascript:` address that the agent has typed from running anywhere."""
        self.shared.has_stored = True
        script = {f"typed {code}": f"__guiGym.functions.forbidCode({json.dumps(code)})"}
        if not script.keys() <= self._scripts.keys():
            self._scripts.update(script)
            for tab in self.listed:
                tab.install(script, at_once=True)

    def _cancel_download(self, guid: str) -> None:
        self._post(self.shared.browser, "Browser.cancelDownload", guid=guid)

    def _post(self, browser: Browser, method: str, **parameters: object) -> None:
        command = (method, {"browserContextId": self._context, **parameters})
        browser.connection.send([command], Inbox())
