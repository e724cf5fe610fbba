"""One tab: commands that cannot hang, and frames."""

import base64
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from gui_gym.controllers.browser.devtools import Command, Inbox, Mailbox, Message, result_of
from gui_gym.controllers.browser.downloads import Downloads
from gui_gym.controllers.browser.process import Browser
from gui_gym.controllers.browser.traffic import Gate, Traffic
from gui_gym.errors import ApplicationLostError, BackendError

HANG_CPU_SECONDS = 5
"""A page that computes this long without answering has hung. Load does not add to CPU time."""

LOADING_PATIENCE_SECONDS = 5
_PATIENCES_IN_A_STEP = 3
_CHECK_INTERVAL_SECONDS = 0.25
_FIRST_TOUCH_PATIENCE_SECONDS = 0.004
_PNG = {"format": "png", "optimizeForSpeed": True}
_CLOSED = {"error": {"message": "Inspected target navigated or closed"}}


class DialogOpened(Exception):  # noqa: N818
    """`alert`, `confirm` or `prompt` has stopped a page, and perhaps its neighbours."""

    def __init__(self, tab: Tab, event: Message, probed: str) -> None:
        self.tab = tab
        self.event = event
        self.probed = probed
        """The probe as JSON, which the runtime sent ahead since it cannot be asked now."""


class FilesWanted(NamedTuple):
    """A page has asked for the file chooser."""

    tab: Tab
    event: Message


@dataclass
class Shared:
    """What the tabs of one browser context have in common."""

    browser: Browser
    mailbox: Mailbox
    gate: Gate
    downloads: Downloads
    timeout: float
    forbid_code: Callable[[str], None]
    has_stored: bool = False
    clipboard: str = ""
    dialogs: deque[DialogOpened] = field(default_factory=deque)
    files_wanted: FilesWanted | None = None
    link_to_open: str = ""
    seconds_waited: float = 0
    """For the network, in this step."""
    stops: int = 0
    """How often the clocks have stood still for it, in this step."""

    def renew_patience(self) -> None:
        """Wait for the network as at the start of a step."""
        self.seconds_waited = self.stops = 0


class Tab:
    """A tab's session. A hidden tab is the checks' own, and nothing in it reaches the agent."""

    def __init__(self, shared: Shared, attached: Message, *, is_hidden: bool = False) -> None:
        self.browser = shared.browser
        self.id: str = attached["targetInfo"]["targetId"]
        self.opener_id: str = attached["targetInfo"].get("openerId", "")
        self.traffic = Traffic()
        self.url = ""
        """The address that it shows. Empty until it has shown anything."""
        self.title = ""
        self.has_drawn = True
        """Whether its document has made a frame. Until then, the browser may drop its input."""
        self.is_closed = False
        self.is_hidden = is_hidden
        self._shared = shared
        self._mailbox = shared.mailbox
        self._connection = shared.mailbox.connection
        self._session: str = attached["sessionId"]
        self._scripts: dict[str, int] = {}
        self._probed = "{}"
        self._mailbox.listeners[self._session] = self._hear

    @property
    def is_quiet(self) -> bool:
        """Whether nothing is loading."""
        return (self.is_closed or self.traffic.is_quiet) and not self._shared.downloads.awaited

    def close(self) -> None:
        """Close it, without asking its page."""
        if not self.is_closed:
            self.is_closed = True
            self._connection.send([("Target.closeTarget", {"targetId": self.id})], Inbox())

    def await_gone(self) -> None:
        """After `close`, wait until other tabs can tell."""
        self._await(lambda: self._session not in self._mailbox.listeners)

    def install(self, scripts: dict[str, str], *, at_once: bool = False) -> None:
        """Have new documents run these scripts, in place of earlier ones of the same names."""
        stale = self.replies([self._scripts[name] for name in scripts if name in self._scripts])
        removals = [
            ("Page.removeScriptToEvaluateOnNewDocument", reply["result"])
            for reply in stale
            if "result" in reply
        ]
        additions = [
            ("Page.addScriptToEvaluateOnNewDocument", {"source": source, "runImmediately": at_once})
            for source in scripts.values()
        ]
        self.post(*removals)
        self._scripts.update(zip(scripts, self.send(*additions), strict=True))

    def send(self, *commands: Command) -> list[int]:
        """Start commands, for `replies` to await."""
        return self._connection.send(commands, self._mailbox.inbox, self._session)

    def post(self, *commands: Command) -> None:
        """Start commands whose outcome does not matter."""
        self._connection.send(commands, Inbox(), self._session)

    def has_answered(self, ids: list[int]) -> bool:
        """Whether these commands' replies are in, or will never come."""
        return self.is_closed or all(each in self._mailbox.replies for each in ids)

    def replies(self, ids: list[int]) -> list[Message]:
        """Await commands. A reply may hold an error."""
        self._await(lambda: self.has_answered(ids))
        return [self._mailbox.replies.pop(each, _CLOSED) for each in ids]

    def run(self, *commands: Command) -> list[Message]:
        """Run commands in order, and return their results."""
        return [result_of(reply) for reply in self.replies(self.send(*commands))]

    def run_with_frames(self, command: Command) -> None:
        """Run a command that the browser holds back until the page has drawn."""
        ids = self.send(command)
        deadline, patience = time.monotonic() + self._shared.timeout, _FIRST_TOUCH_PATIENCE_SECONDS
        while self.browser.frames_on_request and time.monotonic() < deadline:
            self.draw(screenshot=False)
            until = time.monotonic() + min(patience, _CHECK_INTERVAL_SECONDS)
            while not self.has_answered(ids) and self._mailbox.take(until):
                pass
            if self.has_answered(ids) or self._shared.dialogs:
                break
            patience *= 2
        self.replies(ids)

    def await_loading(self) -> None:
        """Wait for navigations and requests, except those that a server holds open."""
        shared, start = self._shared, time.monotonic()
        in_step = _PATIENCES_IN_A_STEP * LOADING_PATIENCE_SECONDS - shared.seconds_waited

        def has_waited_enough() -> bool:
            # Python's own sites always answer, however busy the machine is.
            if not shared.gate.origins and self.traffic.downloads_expected <= 0:
                return False
            return time.monotonic() - start > min(LOADING_PATIENCE_SECONDS, in_step)

        if not self.is_quiet:
            self._await(lambda: self.is_quiet or has_waited_enough())
            shared.seconds_waited += time.monotonic() - start
            shared.downloads.awaited.clear()
        self.traffic.stop_waiting(had_its_time=in_step >= LOADING_PATIENCE_SECONDS)

    def draw(self, *, screenshot: bool) -> bytes | None:
        """Let the page draw one frame. Around a navigation there may be no picture yet."""
        if self.is_closed:
            return None
        if self.browser.frames_on_request:
            frame = self._begin_frame(screenshot)
            self.has_drawn |= not screenshot and frame.get("hasDamage", False)
            if not (screenshot or self.has_drawn):
                # Only a picture proves that there is no more to it.
                frame = self._begin_frame(screenshot=True)
            picture = frame.get("screenshotData")
        else:
            reply = self.replies(self.send(("Page.captureScreenshot", _PNG)))[0]
            picture = reply.get("result", {}).get("data")
        self.has_drawn |= bool(picture)
        return base64.b64decode(picture) if picture else None

    def _begin_frame(self, screenshot: bool) -> Message:
        if not self.browser.drawing.acquire(timeout=2 * self._shared.timeout):
            raise self._connection.fail("the browser stopped drawing")
        finished = False
        try:
            parameters = {"screenshot": _PNG} if screenshot else {}
            frame = self.send(("HeadlessExperimental.beginFrame", parameters))
            try:
                self._await(lambda: self.has_answered(frame), drawing=True)
            except ApplicationLostError:
                self._await(lambda: self.has_answered(frame), drawing=True)
                finished = True
                raise
            finished = True
            return {} if self.is_closed else result_of(self._mailbox.replies.pop(frame[0]))
        finally:
            if not finished:
                self._connection.fail("the browser did not finish a frame")
            self.browser.drawing.release()

    def _await(self, condition: Callable[[], bool], *, drawing: bool = False) -> None:
        shared = self._shared
        deadline = time.monotonic() + shared.timeout
        next_check = time.monotonic() + _CHECK_INTERVAL_SECONDS
        cpu_queries: list[int] = []
        while not condition():
            if shared.dialogs and not drawing and not self.is_hidden:
                raise shared.dialogs.popleft()
            self._mailbox.take(next_check)
            if time.monotonic() >= next_check and not condition():
                # A frame cannot stay unfinished while the agent thinks: other envs wait for it.
                while drawing and shared.dialogs and not self.is_hidden:
                    shared.dialogs.popleft().tab.post(_answer_dialog(accept=False))
                self._check_for_hang(cpu_queries)
                if time.monotonic() > deadline:
                    self._connection.call("Browser.getVersion")
                    raise BackendError(f"the page did not answer in {shared.timeout:g} s")
                cpu_queries += self.send(("Performance.getMetrics", {}))
                next_check = time.monotonic() + _CHECK_INTERVAL_SECONDS

    def _check_for_hang(self, cpu_queries: list[int]) -> None:
        seconds = [
            metric["value"]
            for query in cpu_queries
            for metric in self._mailbox.replies.get(query, {}).get("result", {}).get("metrics", ())
            if metric["name"] == "ThreadTime"
        ]
        if seconds and seconds[-1] - seconds[0] >= HANG_CPU_SECONDS:
            self.post(
                ("Emulation.setScriptExecutionDisabled", {"value": True}),
                ("Runtime.terminateExecution", {}),
            )
            raise ApplicationLostError("the page stopped responding")

    def _hear(self, method: str, event: Message) -> None:
        shared = self._shared
        match method:
            case "Fetch.requestPaused":
                self.post(shared.gate.answer(event))
            case "Runtime.bindingCalled":
                self._take_report(*event["payload"].partition(":")[::2])
            case "Page.javascriptDialogOpening":
                self._meet_dialog(event)
            case "Page.fileChooserOpened" if not self.is_hidden and "backendNodeId" in event:
                shared.files_wanted = FilesWanted(self, event)
            case "Page.frameNavigated" if event["frame"]["id"] == self.id:
                frame = event["frame"]
                shown = frame["url"] + frame.get("urlFragment", "")
                self.url = frame.get("unreachableUrl") or shown or "about:blank"
                self.has_drawn = False
            case "Page.frameRequestedNavigation" if event["disposition"] != "currentTab":
                shared.link_to_open = event["url"]
            case "Page.navigatedWithinDocument" if event["frameId"] == self.id:
                self.url = event["url"]
            case "Page.downloadWillBegin":
                shared.downloads.begin(event, is_wanted=not self.is_hidden)
            case "Target.detachedFromTarget":
                self.is_closed = True
                del self._mailbox.listeners[self._session]
            case "Inspector.targetCrashed" if not self.is_closed:
                raise BackendError("the page's process crashed")
        self.traffic.note(method, event)

    def _meet_dialog(self, event: Message) -> None:
        is_leaving = event["type"] == "beforeunload"
        if is_leaving or self.is_hidden or self.is_closed:
            self.post(_answer_dialog(accept=is_leaving))
        else:
            self._shared.dialogs.append(DialogOpened(self, event, self._probed))

    def _take_report(self, kind: str, text: str) -> None:
        match kind:
            case "stored":
                self._shared.has_stored = True
            case "clipboard" if not self.is_hidden:
                self._shared.clipboard = text
            case "probed":
                self._probed = text
            case "typed":
                self._shared.forbid_code(text)
            case "download":
                self.traffic.downloads_expected += 1
            case "closed":
                self.close()


def _answer_dialog(*, accept: bool) -> Command:
    return "Page.handleJavaScriptDialog", {"accept": accept}
