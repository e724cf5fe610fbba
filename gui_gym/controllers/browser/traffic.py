"""The network: serving sites, refusing other origins, and knowing when a tab has loaded."""

import base64
from collections.abc import Collection, Mapping

from gui_gym.controllers.browser.devtools import Command, Message
from gui_gym.controllers.browser.polls import Polls
from gui_gym.controllers.browser.process import UNREACHABLE_HOST
from gui_gym.controllers.browser.sites import MAX_RESPONSE_BYTES, Request, Site, origin_of
from gui_gym.errors import TaskError

_ENDLESS_KINDS = ("EventSource", "Media", "WebSocket", "Ping")
_REFUSED = "net::ERR_CONNECTION_REFUSED"


class Gate:
    """What the tabs of one context can reach: real `origins`, and `sites` served from Python."""

    def __init__(self, origins: Collection[str]) -> None:
        self.origins = origins
        self.sites: Mapping[str, Site] = {}
        self.cookie_was_set = False

    @property
    def proxy_settings(self) -> Message:
        """Send all but `origins` to a proxy that does not exist. This also stops WebSockets."""
        sockets = [origin.replace("http", "ws", 1) for origin in self.origins]
        bypass = ";".join(["<-loopback>", *self.origins, *sockets])
        return {"proxyServer": UNREACHABLE_HOST, "proxyBypassList": bypass}

    def admits(self, url: str) -> bool:
        """Whether an address can be reached."""
        return origin_of(url) in (*self.origins, *self.sites)

    def answer(self, paused: Message) -> Command:
        """Decide about a paused request."""
        request, ticket = paused["request"], {"requestId": paused["requestId"]}
        origin = origin_of(request["url"]) or ""
        if origin not in self.sites:
            if origin in self.origins:
                return "Fetch.continueRequest", ticket
            # An aborted navigation leaves the current page showing.
            return "Fetch.failRequest", {**ticket, "errorReason": "Aborted"}
        parts = request.get("postDataEntries", ())
        body = b"".join(base64.b64decode(part.get("bytes", "")) for part in parts)
        asked = Request(request["method"], request["url"], body, request["headers"])
        response = self.sites[origin](asked)
        if len(response.body) > MAX_RESPONSE_BYTES:
            raise TaskError(
                f"{asked.url:.200} is larger than {MAX_RESPONSE_BYTES >> 20} MB. "
                "Serve it from a web server, and list that in origins="
            )
        headers = {"Content-Type": response.content_type, **response.headers}
        self.cookie_was_set |= "set-cookie" in map(str.lower, headers)
        return "Fetch.fulfillRequest", {
            **ticket,
            "responseCode": response.status,
            "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
            "body": base64.b64encode(response.body).decode(),
        }


class Traffic:
    """Follows the requests, navigations and downloads of one tab."""

    def __init__(self) -> None:
        self.activity = 0
        """Grows whenever something starts to load."""
        self.downloads_expected = 0
        """How many are certain to begin, though the browser has not said so yet."""
        self.refused_page = ""
        """The address of a page whose server refused the connection."""
        self.polls = Polls()
        self._requests: dict[str, Message] = {}
        self._loading: set[str] = set()

    @property
    def is_quiet(self) -> bool:
        """Whether nothing is loading."""
        return not self._requests and not self._loading and self.downloads_expected <= 0

    def stop_waiting(self, *, had_its_time: bool) -> None:
        """Treat what is still loading as background work, such as a long poll."""
        self.polls.give_up(had_their_time=had_its_time)
        self._requests.clear()
        self._loading.clear()
        self.downloads_expected = 0

    def note(self, method: str, event: Message) -> None:
        """Take in one DevTools event."""
        match method:
            case "Network.requestWillBeSent":
                self._begin(event)
            case "Network.responseReceived" if event["type"] == "Document":
                self._requests.get(event["requestId"], {})["is_file"] = _is_file(event["response"])
            case "Network.loadingFinished":
                self._end(event["requestId"])
            case "Network.loadingFailed":
                # A navigation that turns into a download is reported as cancelled.
                request = self._end(event["requestId"])
                self.downloads_expected += bool(request.get("is_file") and event.get("canceled"))
                if request.get("type") == "Document" and event["errorText"] == _REFUSED:
                    self.refused_page = request["request"]["url"]
            case "Page.frameStartedLoading":
                self._loading.add(event["frameId"])
                self.activity += 1
            case "Page.frameStoppedLoading":
                self._loading.discard(event["frameId"])
            case "Page.frameDetached":
                self._loading.discard(event["frameId"])
                self._forget_document(event["frameId"], None)
            case "Page.frameNavigated":
                self._forget_document(event["frame"]["id"], event["frame"]["loaderId"])
            case "Page.downloadWillBegin":
                self.downloads_expected -= 1
                self.activity += 1

    def _begin(self, event: Message) -> None:
        is_remote = event["request"]["url"].startswith("http")
        # A worker's script is requested here, but finishes in the worker's own session.
        if is_remote and event["loaderId"] and event.get("type") not in _ENDLESS_KINDS:
            if self.polls.recognise(event):
                self._end(event["requestId"])  # It may have been redirected to the poll.
                return
            self._requests[event["requestId"]] = event
            # A new tab has started loading before it can tell us.
            if event.get("type") == "Document":
                self._loading.add(event["frameId"])
        self.activity += 1

    def _end(self, request_id: str) -> Message:
        self.polls.finish(request_id)
        return self._requests.pop(request_id, {})

    def _forget_document(self, frame: str, current_loader: str | None) -> None:
        for key, request in list(self._requests.items()):
            if request.get("frameId") == frame and request["loaderId"] != current_loader:
                self._end(key)


def _is_file(response: Message) -> bool:
    headers = {name.lower(): value for name, value in response["headers"].items()}
    is_attached = headers.get("content-disposition", "").lower().startswith("attachment")
    return response["status"] not in (204, 205) and (
        is_attached or "html" not in response["mimeType"]
    )
