"""Events, and some weeks of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, time, timedelta

from gui_gym.envs.web.sites.world import Person, World

_TITLES = {
    "Work": ("{} review", "{} planning", "{} demo", "{} sync", "{} budget", "{} interviews"),
    "Focus": ("Write {} report", "{} research", "Inbox zero", "Prepare {} slides"),
    "Personal": ("Dentist", "Swimming", "Piano lesson", "Haircut", "Bike repair", "Yoga"),
}
_ROOMS = ("Room 2A", "Room 3C", "The library", "Video call", "Boardroom")
_SLOTS = (9 * 60, 10 * 60 + 30, 12 * 60, 13 * 60 + 30, 15 * 60, 16 * 60 + 30)
"""Starts, in minutes, at which events of up to 90 minutes do not overlap."""

CALENDARS = tuple(_TITLES)
USUAL_LENGTHS = (30, 60, 60, 90)


@dataclass(frozen=True)
class Event:
    """The user's own event, or, if it has an organiser, an invitation that they can only answer."""

    title: str
    day: date
    start: time
    end: time
    calendar: str = "Work"
    place: str = ""
    guests: frozenset[str] = frozenset()
    organiser: str = ""
    reply: str = ""

    @property
    def text(self) -> str:
        """What a search looks in."""
        return " ".join([self.title, self.place, self.organiser, *sorted(self.guests)])

    @property
    def span(self) -> range:
        """Its minutes of the day."""
        return range(minutes(self.start), minutes(self.end))


def minutes(moment: time) -> int:
    """Return the minutes since midnight."""
    return 60 * moment.hour + moment.minute


def at_minute(minute: int) -> time:
    """Return the time of day."""
    return time(*divmod(minute, 60))


def draw_event(world: World, day: date, start: int, length: int, calendar: str = "Work") -> Event:
    """Draw one of the user's own events, with no guests."""
    title = world.draw.choice(_TITLES[calendar]).format(world.draw.choice(world.projects))
    return Event(title, day, at_minute(start), at_minute(start + length), calendar)


def draw_weeks(world: World, people: Sequence[Person]) -> Iterator[Event]:
    """Draw events from two weeks ago to five weeks ahead. No two overlap."""
    draw = world.draw
    for distance in range(-14, 36):
        day = world.today + timedelta(days=distance)
        is_workday = day.weekday() < 5
        for start in draw.sample(_SLOTS, draw.randint(2, 3) if is_workday else draw.randint(0, 1)):
            [calendar] = draw.choices(CALENDARS, (4, 1, 1)) if is_workday else ["Personal"]
            event = draw_event(world, day, start, draw.choice(USUAL_LENGTHS), calendar)
            if calendar == "Work":
                host, *guests = map(str, draw.sample(people, 3))
                event = replace(event, place=draw.choice(_ROOMS), guests=frozenset(guests))
                if draw.random() < 0.3:
                    event = replace(event, organiser=host, reply="Accepted")
            yield event


def side_by_side(events: Sequence[Event]) -> list[tuple[int, int]]:
    """For events in order of their start, return each one's lane and its cluster's lanes."""
    places: list[tuple[int, int]] = []
    lanes: list[int] = []
    ends: list[time] = []
    for event in events:
        if ends and event.start >= max(ends):
            places += [(lane, len(ends)) for lane in lanes]
            lanes, ends = [], []
        lane = next((n for n, end in enumerate(ends) if end <= event.start), len(ends))
        ends[lane : lane + 1] = [event.end]
        lanes.append(lane)
    return places + [(lane, len(ends)) for lane in lanes]
