"""The network: serving sites, refusing other origins, and knowing when a tab has loaded."""

import base64
import re
from collections import Counter
from collections.abc import Collection, Mapping

from gui_gym.controllers.browser.devtools import Command, Message
from gui_gym.controllers.browser.process import UNREACHABLE_HOST
from gui_gym.controllers.browser.sites import Request, Site, origin_of

_ENDLESS_KINDS = ("EventSource", "Media", "WebSocket", "Ping")
_SCRIPTED_KINDS = ("XHR", "Fetch")
_REFUSED = "net::ERR_CONNECTION_REFUSED"
_REPEATS_OF_A_POLL = 50
_OVERSTAYS_OF_A_POLL = 2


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
        self._requests: dict[str, Message] = {}
        self._loading: set[str] = set()
        self._polls: set[str] = set()
        self._repeats = Counter[str]()
        self._overstays = Counter[str]()

    @property
    def is_quiet(self) -> bool:
        """Whether nothing is loading."""
        return not self._requests and not self._loading and self.downloads_expected <= 0

    def stop_waiting(self) -> None:
        """Treat what is still loading as background work, such as a long poll."""
        for gist in {each["gist"] for each in self._requests.values()} - {""}:
            self._overstays[gist] += 1
            if self._overstays[gist] >= _OVERSTAYS_OF_A_POLL:
                self._polls.add(gist)
        self._requests.clear()
        self._loading.clear()
        self._repeats.clear()
        self.downloads_expected = 0

    def forget_polls(self) -> None:
        """Await every request again."""
        self._polls.clear()
        self._overstays.clear()

    def note(self, method: str, event: Message) -> None:
        """Take in one DevTools event."""
        match method:
            case "Network.requestWillBeSent":
                self._begin(event)
            case "Network.responseReceived" if event["type"] == "Document":
                self._requests.get(event["requestId"], {})["is_file"] = _is_file(event["response"])
            case "Network.loadingFinished":
                self._requests.pop(event["requestId"], None)
            case "Network.loadingFailed":
                # A navigation that turns into a download is reported as cancelled.
                request = self._requests.pop(event["requestId"], {})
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
        if gist := event.setdefault("gist", _gist(event)):
            self._repeats[gist] += all(each["gist"] != gist for each in self._requests.values())
            if self._repeats[gist] > _REPEATS_OF_A_POLL:
                self._polls.add(gist)
            if gist in self._polls:
                return
        self.activity += 1
        is_remote = event["request"]["url"].startswith("http")
        # A worker's script is requested here, but finishes in the worker's own session.
        if is_remote and event["loaderId"] and event.get("type") not in _ENDLESS_KINDS:
            self._requests[event["requestId"]] = event
            # A new tab has started loading before it can tell us.
            if event.get("type") == "Document":
                self._loading.add(event["frameId"])

    def _forget_document(self, frame: str, current_loader: str | None) -> None:
        self._requests = {
            key: request
            for key, request in self._requests.items()
            if request.get("frameId") != frame or request["loaderId"] == current_loader
        }


def _gist(event: Message) -> str:
    """What the rounds of a poll have in common: all but the numbers in its query and body."""
    if event.get("type") not in _SCRIPTED_KINDS:
        return ""
    path, _, query = str(event["request"]["url"]).partition("?")
    return path + re.sub(r"\d+", "", f"?{query} {event['request'].get('postData', '')[:500]}")


def _is_file(response: Message) -> bool:
    headers = {name.lower(): value for name, value in response["headers"].items()}
    is_attached = headers.get("content-disposition", "").lower().startswith("attachment")
    return response["status"] not in (204, 205) and (
        is_attached or "html" not in response["mimeType"]
    )
