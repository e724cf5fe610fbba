"""The DevTools protocol over a pipe, shared by threads.

There is no reader thread. Whichever caller is waiting reads the pipe and sorts what arrives into
the inboxes of all, which saves a thread switch on every message.
"""

import itertools
import json
import os
import select
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

import orjson

from gui_gym.errors import BackendError

Message = dict[str, Any]
Command = tuple[str, dict[str, Any]]
Inbox = deque[Message]

_READ_SIZE = 1 << 16


class CommandError(BackendError):
    """The browser answered a command with an error."""


def result_of(reply: Message) -> Message:
    """Return a reply's result, or raise its error."""
    if "error" in reply:
        raise CommandError(f"the browser refused a command: {reply['error']['message']}")
    result: Message = reply["result"]
    return result


class Connection:
    """Sends commands to one browser and routes its replies and events."""

    def __init__(self, write_descriptor: int, read_descriptor: int, timeout: float) -> None:
        self._write_descriptor = write_descriptor
        self._read_descriptor = read_descriptor
        os.set_blocking(write_descriptor, False)
        self._timeout = timeout
        self._ids = itertools.count(1)
        self._writing = threading.Lock()
        self._arrival = threading.Condition()
        self._someone_is_reading = False
        self._unfinished = bytearray()
        self._reply_inboxes: dict[int, Inbox] = {}
        self.event_inboxes: dict[str, Inbox] = {}
        """Where the events of each session, browser context and download go."""
        self.failure = ""
        """Why the connection is of no more use, if so."""

    def send(self, commands: Iterable[Command], inbox: Inbox, session: str = "") -> list[int]:
        """Write commands at once, and return the ids that their replies in `inbox` will have."""
        address = {"sessionId": session} if session else {}
        messages = [
            {"id": next(self._ids), "method": method, "params": parameters, **address}
            for method, parameters in commands
        ]
        ids: list[Any] = [message["id"] for message in messages]
        self._reply_inboxes.update(dict.fromkeys(ids, inbox))
        with self._writing:
            self._write(memoryview(b"".join([orjson.dumps(each) + b"\0" for each in messages])))
        return ids

    def call(self, method: str, **parameters: Any) -> Message:
        """Run a command of the browser itself, which no page can hold up."""
        inbox = Inbox()
        self.send([(method, parameters)], inbox)
        reply = self.receive(inbox, time.monotonic() + self._timeout)
        if reply is None:
            raise self.fail(f"the browser did not answer within {self._timeout:g} s")
        return result_of(reply)

    def receive(self, inbox: Inbox, deadline: float) -> Message | None:
        """Return the next message of `inbox`, or `None` if there is none by `deadline`."""
        while not inbox:
            with self._arrival:
                if inbox:
                    break
                if self.failure:
                    raise BackendError(self.failure)
                if self._someone_is_reading:
                    if not self._arrival.wait(max(0, deadline - time.monotonic())) and not inbox:
                        return None
                    continue
                self._someone_is_reading = True
            try:
                if not self._read(deadline) or (not inbox and time.monotonic() > deadline):
                    return None
            finally:
                with self._arrival:
                    self._someone_is_reading = False
                    self._arrival.notify_all()
        return inbox.popleft()

    def fail(self, reason: str) -> BackendError:
        """Give up on this browser, for all who share it."""
        self.failure = self.failure or reason
        return BackendError(self.failure)

    def _write(self, data: memoryview) -> None:
        if self.failure:
            raise BackendError(self.failure)
        try:
            while data:
                try:
                    data = data[os.write(self._write_descriptor, data) :]
                except BlockingIOError:
                    if not _is_ready(self._write_descriptor, select.POLLOUT, self._timeout):
                        raise self.fail("the browser stopped reading its commands") from None
        except BrokenPipeError:
            raise self.fail("the browser exited") from None
        except KeyboardInterrupt:
            self.fail("a command to the browser was interrupted")
            raise

    def _read(self, deadline: float) -> bool:
        if not _is_ready(self._read_descriptor, select.POLLIN, deadline - time.monotonic()):
            return False
        try:
            chunk = os.read(self._read_descriptor, _READ_SIZE)
            if not chunk:
                raise self.fail("the browser exited")
            self._unfinished += chunk
            if b"\0" in chunk:
                *finished, self._unfinished = self._unfinished.split(b"\0")
                for encoded in finished:
                    self._route(_decode(encoded))
        except KeyboardInterrupt:
            self.fail("reading from the browser was interrupted")
            raise
        return True

    def _route(self, message: Message) -> None:
        inbox = (
            self._reply_inboxes.pop(message["id"], None)
            if "id" in message
            else self._inbox_for(message)
        )
        if inbox is not None:
            inbox.append(message)

    def _inbox_for(self, event: Message) -> Inbox | None:
        """The browser's own events go to the context whose tab or download they are about."""
        inboxes, details = self.event_inboxes, event.get("params", {})
        match event["method"]:
            case "Target.attachedToTarget":
                key, heir = details["targetInfo"].get("browserContextId"), details["sessionId"]
            case "Page.downloadWillBegin":
                key, heir = event["sessionId"], details["guid"]
            case "Target.detachedFromTarget":
                event["sessionId"] = details["sessionId"]
                return inboxes.pop(details["sessionId"], None)
            case "Browser.downloadProgress":
                is_over = details["state"] != "inProgress"
                return (inboxes.pop if is_over else inboxes.get)(details["guid"], None)
            case _:
                return inboxes.get(event.get("sessionId", ""))
        if (inbox := inboxes.get(key)) is not None:
            inboxes[heir] = inbox
        return inbox


class Mailbox:
    """The replies and events of one browser context, whose tabs can all hold each other up."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.inbox = Inbox()
        self.replies: dict[int, Message] = {}
        self.listeners: dict[str, Callable[[str, Message], None]] = {}
        """Who hears the events of each session. The browser's own session is ""."""

    def take(self, deadline: float) -> bool:
        """Deliver one message, and return whether one came by `deadline`."""
        message = self.connection.receive(self.inbox, deadline)
        if message is None:
            return False
        if "id" in message:
            self.replies[message["id"]] = message
        elif listener := self.listeners.get(message.get("sessionId", "")):
            listener(message["method"], message["params"])
        return True


def _is_ready(descriptor: int, event: int, seconds: float) -> bool:
    poll = select.poll()
    poll.register(descriptor, event)
    return bool(poll.poll(max(0, seconds) * 1000))


def _decode(encoded: bytes | bytearray) -> Message:
    try:
        message: Message = orjson.loads(encoded)
    except orjson.JSONDecodeError:
        # A page's strings may hold half of a surrogate pair, which orjson refuses.
        text = json.dumps(json.loads(encoded), ensure_ascii=False)
        message = orjson.loads(text.encode(errors="replace"))
    return message
