"""A tab's network: serving sites, refusing other origins, and knowing when all has loaded."""

import base64
from collections.abc import Collection, Mapping

from gui_gym.controllers.browser.devtools import Command, Message
from gui_gym.controllers.browser.process import UNREACHABLE_HOST
from gui_gym.controllers.browser.sites import Request, Site, origin_of

_ENDLESS_KINDS = ("EventSource", "Media", "WebSocket", "Ping")


def proxy_settings(origins: Collection[str]) -> Message:
    """Send all but `origins` to a proxy that does not exist. This also stops WebSockets."""
    sockets = [origin.replace("http", "ws", 1) for origin in origins]
    bypass = ";".join(["<-loopback>", *origins, *sockets])
    return {"proxyServer": UNREACHABLE_HOST, "proxyBypassList": bypass}


class Traffic:
    """Follows the requests and navigations of one tab."""

    def __init__(self, origins: Collection[str]) -> None:
        self.origins = origins
        self.sites: Mapping[str, Site] = {}
        self.activity = 0
        """Grows whenever something starts to load."""
        self.cookie_was_set = False
        self._requests: dict[str, Message] = {}
        self._loading_frames: set[str] = set()

    @property
    def is_quiet(self) -> bool:
        """Whether nothing is loading."""
        return not self._requests and not self._loading_frames

    def stop_waiting(self) -> None:
        """Treat what is still loading as background work, such as a long poll."""
        self._requests.clear()
        self._loading_frames.clear()

    def note(self, method: str, event: Message) -> None:
        """Take in one DevTools event."""
        match method:
            case "Network.requestWillBeSent":
                is_remote = event["request"]["url"].startswith("http")
                # A worker's script is requested here, but finishes in the worker's own session.
                if is_remote and event["loaderId"] and event.get("type") not in _ENDLESS_KINDS:
                    self._requests[event["requestId"]] = event
                self.activity += 1
            case "Network.loadingFinished" | "Network.loadingFailed":
                self._requests.pop(event["requestId"], None)
            case "Page.frameStartedLoading":
                self._loading_frames.add(event["frameId"])
                self.activity += 1
            case "Page.frameStoppedLoading":
                self._loading_frames.discard(event["frameId"])
            case "Page.frameDetached":
                self._loading_frames.discard(event["frameId"])
                self._forget_document(event["frameId"], None)
            case "Page.frameNavigated":
                self._forget_document(event["frame"]["id"], event["frame"]["loaderId"])

    def answer(self, paused: Message) -> Command:
        """Decide about a paused request."""
        request, ticket = paused["request"], {"requestId": paused["requestId"]}
        origin = origin_of(request["url"]) or ""
        if origin in self.origins:
            return "Fetch.continueRequest", ticket
        if origin not in self.sites:
            # An aborted navigation leaves the current page showing.
            return "Fetch.failRequest", {**ticket, "errorReason": "Aborted"}
        parts = request.get("postDataEntries", ())
        body = b"".join(base64.b64decode(part.get("bytes", "")) for part in parts)
        response = self.sites[origin](Request(request["method"], request["url"], body))
        headers = {"Content-Type": response.content_type, **response.headers}
        self.cookie_was_set |= "set-cookie" in map(str.lower, headers)
        return "Fetch.fulfillRequest", {
            **ticket,
            "responseCode": response.status,
            "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
            "body": base64.b64encode(response.body).decode(),
        }

    def _forget_document(self, frame: str, current_loader: str | None) -> None:
        self._requests = {
            key: request
            for key, request in self._requests.items()
            if request.get("frameId") != frame or request["loaderId"] == current_loader
        }
