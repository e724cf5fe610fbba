"""One tab in a private browser context: commands that cannot hang, and frames."""

import base64
import contextlib
import time
from collections.abc import Callable, Collection
from typing import Any

from gui_gym.controllers.browser.devtools import Command, Inbox, Message, result_of
from gui_gym.controllers.browser.process import Browser
from gui_gym.controllers.browser.traffic import Traffic, proxy_settings
from gui_gym.errors import ApplicationLostError, BackendError
from gui_gym.settings import Settings

HANG_CPU_SECONDS = 5
"""A page that computes this long without answering has hung. Load does not add to CPU time."""

LOADING_PATIENCE_SECONDS = 5
_CHECK_INTERVAL_SECONDS = 0.25
_FIRST_PATIENCE_SECONDS = 0.004
_PNG = {"format": "png", "optimizeForSpeed": True}


class DialogOpened(Exception):  # noqa: N818
    """`alert`, `confirm` or `prompt` has stopped the page."""

    def __init__(self, event: Message) -> None:
        self.event = event


def _phone_commands(version: str) -> list[Command]:
    agent = (
        "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) "
        f"Chrome/{version} Mobile Safari/537.36"
    )
    return [
        ("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 1}),
        # A phone's scrollbars fade on real time.
        ("Emulation.setScrollbarsHidden", {"hidden": True}),
        ("Emulation.setUserAgentOverride", {"userAgent": agent}),
    ]


class Tab:
    """A tab that shares no storage with any other, and reaches only `origins` and its sites."""

    def __init__(self, settings: Settings, origins: Collection[str]) -> None:
        self.traffic = Traffic(origins)
        self.reports: dict[str, str] = {}
        """The latest of each kind of note from the page's runtime."""
        self._settings = settings
        self._inbox = Inbox()
        self._replies: dict[int, Message] = {}
        self._context = self._session = ""
        self.browser: Browser | None = None

    def open(self, width: int, height: int, scale: float, *, touch: bool) -> None:
        """Create the tab, with a viewport in CSS pixels."""
        self.browser = Browser.acquire(self._settings, scale)
        self._connection = connection = self.browser.connection
        proxy = proxy_settings(self.traffic.origins)
        self._context = connection.call("Target.createBrowserContext", **proxy)["browserContextId"]
        context = {"browserContextId": self._context}
        connection.call("Browser.setDownloadBehavior", behavior="deny", **context)
        viewport = {"width": width, "height": height}
        control = {"enableBeginFrameControl": True} if self.browser.frames_on_request else {}
        target = connection.call(
            "Target.createTarget",
            url="about:blank",
            newWindow=True,
            **viewport,
            **context,
            **control,
        )
        self._session = connection.call("Target.attachToTarget", flatten=True, **target)[
            "sessionId"
        ]
        connection.event_inboxes[self._session] = self._inbox
        metrics = {**viewport, "deviceScaleFactor": scale, "mobile": touch}
        self.run(
            ("Page.enable", {}),
            ("Runtime.enable", {}),
            ("Runtime.addBinding", {"name": "__guiGymReport"}),
            ("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0}),
            ("Fetch.enable", {}),
            ("Performance.enable", {}),
            # An overlay makes the page take pointer moves at once, not at its next frame.
            ("DOM.enable", {}),
            ("Overlay.enable", {}),
            ("Page.setInterceptFileChooserDialog", {"enabled": True, "cancel": True}),
            ("Emulation.setFocusEmulationEnabled", {"enabled": True}),
            ("Emulation.setDeviceMetricsOverride", metrics),
            *(_phone_commands(self.browser.version) if touch else ()),
        )

    def close(self) -> None:
        """Throw the tab and everything it stored away."""
        browser, self.browser = self.browser, None
        if browser:
            browser.connection.event_inboxes.pop(self._session, None)
            dispose = ("Target.disposeBrowserContext", {"browserContextId": self._context})
            with contextlib.suppress(BackendError):
                browser.connection.send([dispose], Inbox())
            browser.release()

    def send(self, *commands: Command) -> list[int]:
        """Start commands, for `replies` to await."""
        return self._connection.send(commands, self._inbox, self._session)

    def post(self, *commands: Command) -> None:
        """Start commands whose outcome does not matter."""
        self._connection.send(commands, Inbox(), self._session)

    def has_answered(self, ids: list[int]) -> bool:
        """Whether these commands' replies are in."""
        return all(each in self._replies for each in ids)

    def replies(self, ids: list[int]) -> list[Message]:
        """Await commands. A reply may hold an error."""
        self._await(lambda: self.has_answered(ids))
        return [self._replies.pop(each) for each in ids]

    def run(self, *commands: Command) -> list[Message]:
        """Run commands in order, and return their results."""
        return [result_of(reply) for reply in self.replies(self.send(*commands))]

    def await_loading(self) -> None:
        """Wait for navigations and requests, except those that a server holds open."""
        deadline = time.monotonic() + self._settings.timeout
        if self.traffic.origins:
            deadline = min(deadline, time.monotonic() + LOADING_PATIENCE_SECONDS)
        self._await(lambda: self.traffic.is_quiet or time.monotonic() > deadline)
        self.traffic.stop_waiting()

    def draw(self, *, screenshot: bool) -> bytes | None:
        """Let the page draw one frame. Around a navigation there may be no picture yet."""
        assert self.browser
        if not self.browser.frames_on_request:
            reply = self.replies(self.send(("Page.captureScreenshot", _PNG)))[0]
            picture = reply.get("result", {}).get("data")
        else:
            picture = self._begin_frame(self.browser, screenshot).get("screenshotData")
        return base64.b64decode(picture) if picture else None

    def run_with_frames(self, command: Command) -> None:
        """Run a command that the browser holds back until the page has drawn."""
        assert self.browser
        ids = self.send(command)
        give_up, patience = time.monotonic() + self._settings.timeout, _FIRST_PATIENCE_SECONDS
        while self.browser.frames_on_request and not self.has_answered(ids):
            if time.monotonic() > give_up:
                raise BackendError("the page did not take a touch")
            self.draw(screenshot=False)
            until, patience = time.monotonic() + patience, 2 * patience
            while not self.has_answered(ids):
                if not (message := self._connection.receive(self._inbox, until)):
                    break
                self._handle(message, drawing=False)
        self.replies(ids)

    def _begin_frame(self, browser: Browser, screenshot: bool) -> Message:
        if not browser.drawing.acquire(timeout=2 * self._settings.timeout):
            raise self._connection.fail("the browser stopped drawing")
        finished = False
        try:
            parameters = {"screenshot": _PNG} if screenshot else {}
            [frame] = self.send(("HeadlessExperimental.beginFrame", parameters))
            try:
                self._await(lambda: frame in self._replies, drawing=True)
            except ApplicationLostError:
                self._await(lambda: frame in self._replies, drawing=True)
                finished = True
                raise
            finished = True
            return result_of(self._replies.pop(frame))
        finally:
            if not finished:
                self._connection.fail("the browser did not finish a frame")
            browser.drawing.release()

    def _await(self, condition: Callable[[], bool], *, drawing: bool = False) -> None:
        deadline = time.monotonic() + self._settings.timeout
        next_check = time.monotonic() + _CHECK_INTERVAL_SECONDS
        cpu_queries: list[int] = []
        while not condition():
            if message := self._connection.receive(self._inbox, next_check):
                self._handle(message, drawing)
            if time.monotonic() >= next_check and not condition():
                self._check_for_hang(cpu_queries)
                if time.monotonic() > deadline:
                    self._connection.call("Browser.getVersion")
                    raise BackendError(f"the page did not answer in {self._settings.timeout:g} s")
                cpu_queries += self.send(("Performance.getMetrics", {}))
                next_check = time.monotonic() + _CHECK_INTERVAL_SECONDS

    def _check_for_hang(self, cpu_queries: list[int]) -> None:
        seconds = [
            metric["value"]
            for query in cpu_queries
            for metric in self._replies.get(query, {}).get("result", {}).get("metrics", ())
            if metric["name"] == "ThreadTime"
        ]
        if seconds and seconds[-1] - seconds[0] >= HANG_CPU_SECONDS:
            self.post(
                ("Emulation.setScriptExecutionDisabled", {"value": True}),
                ("Runtime.terminateExecution", {}),
            )
            raise ApplicationLostError("the page stopped responding")

    def _handle(self, message: Message, drawing: bool) -> None:
        if "id" in message:
            self._replies[message["id"]] = message
            return
        event: Any = message["params"]
        match message["method"]:
            case "Fetch.requestPaused":
                self.post(self.traffic.answer(event))
            case "Runtime.bindingCalled":
                kind, _, text = event["payload"].partition(":")
                self.reports[kind] = text
            case "Page.javascriptDialogOpening":
                is_leaving = event["type"] == "beforeunload"
                # A frame cannot stay unfinished while the agent thinks: other tabs wait for it.
                if not is_leaving and not drawing:
                    raise DialogOpened(event)
                self.post(("Page.handleJavaScriptDialog", {"accept": is_leaving}))
            case "Inspector.targetCrashed" | "Inspector.detached":
                raise BackendError("the page's process crashed")
            case method:
                self.traffic.note(method, event)
