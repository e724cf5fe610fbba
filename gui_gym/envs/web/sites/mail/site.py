"""The mail client's pages and forms."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Literal

from gui_gym.envs.web.sites.app import App, Link
from gui_gym.envs.web.sites.listing import Listing, given
from gui_gym.envs.web.sites.mail import data
from gui_gym.envs.web.sites.mail.data import Message
from gui_gym.envs.web.sites.routing import RefusedError, Router, Saved, Shown
from gui_gym.envs.web.sites.tables import Table
from gui_gym.envs.web.sites.world import Person, World
from gui_gym.envs.words import COMPANIES

_ADDRESS = re.compile(r"[^@\s,;<>]+@[^@\s,;<>]+")
_ICONS = {"Starred": "star", "Sent": "send", "Archive": "archive", "Trash": "trash"}
_MONTHS_BILLED = range(1, 5)


class Mail(App):
    """Folders with search and bulk actions, and writing, replying and forwarding."""

    name, icon, router = "mail", "mail", Router()
    wording = {  # noqa: RUF012
        "brand": ("{} Mail", "{} Post", "{} Letters"),
        "compose": ("Compose", "New message", "Write"),
        "send": ("Send", "Send now", "Send message"),
        "delete": ("Delete", "Move to trash"),
    }

    def __init__(self, world: World) -> None:
        super().__init__(world)
        draw = world.draw
        self.action = Link(self.say["compose"], "/compose", "pen")
        self.people = world.people(7)
        self.messages = Table(data.draw_letters(world, self.people))
        self.companies = draw.words(COMPANIES, 3)
        self.invoices: dict[Message, Decimal] = {}
        """Each invoice's amount. Every company has a quote instead in a month of its own."""
        for company, quoted in zip(self.companies, draw.sample(_MONTHS_BILLED, 3), strict=True):
            for month in _MONTHS_BILLED:
                kind = "Quote" if month == quoted else "Invoice"
                message, amount = data.bill(world, company, kind, month)
                self.messages.add(message)
                self.invoices |= {} if month == quoted else {message: amount}
        self._now = datetime.combine(world.today, time(8))
        self._last_arrival = self._now - timedelta(hours=draw.randint(11, 36))

    def receive(self, sender: Person, subject: str, *paragraphs: str) -> Message:
        """Put an unread message on the inbox's first page, later than the last that was put."""
        self._last_arrival += timedelta(minutes=self.world.draw.randrange(30, 300))
        message = data.letter(self.world, sender, subject, paragraphs, self._last_arrival)
        return self.messages[self.messages.add(replace(message, is_unread=True))]

    def links(self) -> Sequence[Link]:
        unread = len(self.messages.where(folder="Inbox", is_unread=True))
        others = (
            Link(folder, _path(folder), icon, search=f"Search {folder.lower()}")
            for folder, icon in _ICONS.items()
        )
        return (Link("Inbox", "/", "inbox", unread, "Search inbox"), *others)

    @router.get("/")
    @router.get("/folders/{folder}")
    def _folder(
        self,
        folder: Literal["Inbox", "Starred", "Sent", "Archive", "Trash"] = "Inbox",
        q: str = "",
        label: str = "",
        page: int = 1,
    ) -> Shown:
        place = {"is_starred": True} if folder == "Starred" else {"folder": folder}
        rows = self.messages.where(**place, **given(label=label))
        listing = Listing(rows, q, lambda message: self._now - message.sent, page)
        values = {"listing": listing, "labels": ("All labels", *data.LABELS)}
        return Shown("folder", folder, _path(folder), values)

    @router.get("/messages/{key}")
    def _message(self, key: int) -> Shown:
        self.messages.open(key)
        message = self.messages.change(key, is_unread=False)
        values = {"key": key, "message": message}
        return Shown("message", message.subject, _path(message.folder), values)

    @router.post("/messages/{key}/star")
    def _toggle_star(self, key: int) -> Saved:
        message = self.messages.change(key, is_starred=not self.messages[key].is_starred)
        return Saved("Starred" if message.is_starred else "Star removed")

    @router.post("/move/{folder}")
    def _move(
        self, folder: Literal["Inbox", "Archive", "Trash"], keys: list[int], then: str = ""
    ) -> Saved:
        for key, message in [(key, self.messages[key]) for key in keys]:
            is_going_home = folder == "Inbox" and message.address == self.world.me.email
            self.messages.change(key, folder="Sent" if is_going_home else folder)
        moved = "restored" if folder == "Inbox" else f"moved to {folder}"
        return Saved(f"{len(keys)} message{'s' * (len(keys) > 1)} {moved}", then)

    @router.get("/compose")
    def _compose(self) -> Shown:
        return Shown("compose", "New message", "", {})

    @router.post("/compose")
    def _write(self, to: str, subject: str, body: str) -> Saved:
        return self._send(data.outgoing(self.world, to, subject, body, self._now), "/")

    @router.post("/messages/{key}/reply")
    def _reply(self, key: int, body: str) -> Saved:
        return self._send(data.answer(self.world, self.messages[key], body, self._now))

    @router.post("/messages/{key}/forward")
    def _forward(self, key: int, to: str, body: str = "") -> Saved:
        original = self.messages[key]
        message = data.outgoing(self.world, to, f"Fwd: {original.subject}", body, self._now)
        return self._send(replace(message, quoted=original.body, attachment=original.attachment))

    def _send(self, message: Message, then: str = "") -> Saved:
        if not _ADDRESS.fullmatch(message.to):
            raise RefusedError("Give one address, such as name@example.com.")
        self.messages.add(message)
        return Saved(f"Sent to {message.to}", then)


def _path(folder: str) -> str:
    return "/" if folder == "Inbox" else f"/folders/{folder}"
