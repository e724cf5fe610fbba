"""The calendar's pages and forms."""

import math
from calendar import Calendar as Months
from collections.abc import Sequence
from datetime import date, time, timedelta
from typing import Literal

from gui_gym.envs.web.sites.app import App, Link
from gui_gym.envs.web.sites.calendar.data import CALENDARS, Event, draw_weeks, side_by_side
from gui_gym.envs.web.sites.listing import Listing, given
from gui_gym.envs.web.sites.routing import Day, RefusedError, Router, Saved, Shown
from gui_gym.envs.web.sites.tables import Table
from gui_gym.envs.web.sites.world import World

_WEEK = timedelta(weeks=1)
_USUAL_HOURS = (8, 18)


class Calendar(App):
    """A week, a month and an agenda of events, with guests and invitations."""

    name, icon, router = "calendar", "calendar", Router()
    wording = {  # noqa: RUF012
        "brand": ("{} Calendar", "{} Planner", "{} Days"),
        "new": ("New event", "Create event", "Add event"),
        "agenda": ("Agenda", "Schedule"),
        "invitations": ("Invitations", "Requests"),
        "save": ("Save", "Save event"),
    }

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.action = Link(self.say["new"], "/new", "plus")
        self.people = world.people(8)
        self.events = Table(draw_weeks(world, self.people))
        coming = [key for key, event in self.events.items() if event.day > world.today]
        meetings = [key for key in coming if self.events[key].guests]
        for key, host in zip(world.draw.sample(meetings, 3), world.people(3), strict=True):
            self.events.change(key, organiser=str(host), reply="Pending")

    def links(self) -> Sequence[Link]:
        pending = len(self.events.where(reply="Pending"))
        return (
            Link("Week", "/", "columns"),
            Link("Month", "/month", "calendar"),
            Link(self.say["agenda"], "/agenda", "list", search="Search events"),
            Link(self.say["invitations"], "/invitations", "inbox", pending),
        )

    def on(self, day: date) -> list[tuple[int, Event]]:
        """Return a day's events in order, with their keys."""
        return sorted(self.events.where(day=day).items(), key=lambda item: _when(item[1]))

    @router.get("/")
    def _week(self, day: Day | None = None) -> Shown:
        monday = monday_of(day or self.world.today)
        days = {each: self.on(each) for each in (monday + timedelta(n) for n in range(7))}
        spans = [event.span for rows in days.values() for _, event in rows]
        first = min([_USUAL_HOURS[0], *(span.start // 60 for span in spans)])
        last = max([_USUAL_HOURS[1], *(math.ceil(span.stop / 60) for span in spans)])
        values = {
            "days": days,
            "lanes": {each: side_by_side([e for _, e in rows]) for each, rows in days.items()},
            "hours": [time(hour) for hour in range(first, last)],
            "turns": (monday - _WEEK, monday + _WEEK),
        }
        sunday = monday + timedelta(days=6)
        return Shown("week", f"{monday:%b} {monday.day} to {sunday:%b} {sunday.day}", "/", values)

    @router.get("/month")
    def _month(self, day: Day | None = None) -> Shown:
        first = (day or self.world.today).replace(day=1)
        values = {
            "days": {
                each: self.on(each) for each in Months().itermonthdates(first.year, first.month)
            },
            "month": first.month,
            "turns": (first - timedelta(days=1), first + timedelta(days=31)),
        }
        return Shown("month", f"{first:%B %Y}", "/month", values)

    @router.get("/agenda")
    def _agenda(self, q: str = "", calendar: str = "", period: str = "", page: int = 1) -> Shown:
        rows, today = self.events.where(**given(calendar=calendar)), self.world.today
        rows = {key: e for key, e in rows.items() if (e.day < today) == (period == "Past")}
        values = {
            "listing": Listing(rows, q, _when, page),
            "calendars": ("All calendars", *CALENDARS),
        }
        return Shown("agenda", self.say["agenda"], "/agenda", values)

    @router.get("/invitations")
    def _invitations(self) -> Shown:
        rows = sorted(self.events.where(reply="Pending").items(), key=lambda item: _when(item[1]))
        return Shown("invitations", self.say["invitations"], "/invitations", {"rows": rows})

    @router.get("/events/{key}")
    def _event(self, key: int) -> Shown:
        event = self.events.open(key)
        return Shown("event", event.title, "", {"key": key, "event": event})

    @router.get("/new")
    @router.get("/events/{key}/edit")
    def _form(self, key: int = 0) -> Shown:
        event = self.events[key] if key else Event("", self.world.today, time(8), time(9))
        if event.organiser:
            return self._event(key)
        values = {"key": key, "event": event, "calendars": CALENDARS}
        return Shown("form", "Edit event" if key else self.say["new"], "", values)

    @router.post("/new")
    @router.post("/events/{key}/edit")
    def _save(
        self,
        title: str,
        day: Day,
        start: time,
        end: time,
        calendar: str,
        place: str = "",
        key: int = 0,
    ) -> Saved:
        if end <= start:
            raise RefusedError("An event must end after it starts.")
        guests = self._own(key).guests if key else frozenset()
        event = Event(title, day, start, end, calendar, place, guests)
        if key:
            self.events[key] = event
        return Saved("Event saved", f"/events/{key or self.events.add(event)}")

    @router.post("/events/{key}/delete")
    def _delete(self, key: int) -> Saved:
        self._own(key)
        return Saved("Event deleted", f"/?day={self.events.remove(key).day}")

    @router.post("/events/{key}/invite")
    def _invite(self, key: int, guest: str) -> Saved:
        self.events.change(key, guests=self._own(key).guests | {guest})
        return Saved(f"{guest} is invited")

    @router.post("/events/{key}/uninvite")
    def _uninvite(self, key: int, guest: str) -> Saved:
        self.events.change(key, guests=self._own(key).guests - {guest})
        return Saved(f"{guest} is no longer invited")

    @router.post("/events/{key}/answer/{reply}")
    def _answer(self, key: int, reply: Literal["Accepted", "Declined"]) -> Saved:
        if not self.events[key].organiser:
            raise RefusedError("This is your own event.")
        return Saved(f"{self.events.change(key, reply=reply).title}: {reply.lower()}")

    def _own(self, key: int) -> Event:
        if self.events[key].organiser:
            raise RefusedError("Only the organiser can change this event.")
        return self.events[key]


def monday_of(day: date) -> date:
    """Return the day on which a day's week begins."""
    return day - timedelta(days=day.weekday())


def _when(event: Event) -> tuple[date, time]:
    return event.day, event.start
