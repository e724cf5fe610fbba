"""The calendar's tasks."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

from gui_gym.actions import Done
from gui_gym.envs.parts import Part, route
from gui_gym.envs.task import Draw, Solution, Suite, Task, template
from gui_gym.envs.web.sites.calendar.data import (
    CALENDARS,
    USUAL_LENGTHS,
    Event,
    at_minute,
    draw_event,
)
from gui_gym.envs.web.sites.calendar.site import Calendar, monday_of
from gui_gym.envs.web.sites.changes import Change, added, edited
from gui_gym.envs.web.sites.jobs import entering, impossible, job, opening, question, suite_on
from gui_gym.envs.web.sites.mail.site import Mail
from gui_gym.envs.web.sites.moves import go, report, search, see, switch_to, tap
from gui_gym.envs.web.sites.world import World, clock, short_date

_LENGTHS = {
    30: "half an hour",
    45: "45 minutes",
    60: "one hour",
    90: "90 minutes",
    120: "two hours",
}
_OCCASIONS = ("kickoff", "retrospective", "handover", "rehearsal", "walkthrough")


def suite(device: str = "desktop") -> Suite:
    """Play the calendar's tasks on "desktop" or "phone"."""
    train = [create_event, move_event, move_others_event, find_next_meeting, event_from_mail]
    return suite_on(device, [*train, decline_clash, book_free_slot])


def _new_event(world: World) -> Event:
    """Draw a coming event whose title no other has."""
    draw = world.draw
    start, length = draw.randrange(9 * 60, 16 * 60, 15), draw.choice(list(_LENGTHS))
    title = f"{draw.choice(world.projects)} {draw.choice(_OCCASIONS)}"
    return Event(title, world.workday(2, 20), at_minute(start), at_minute(start + length))


def _shifted(event: Event, minutes: int) -> Event:
    start, end = event.span.start + minutes, event.span.stop + minutes
    return replace(event, start=at_minute(start), end=at_minute(end))


def _booked(site: Calendar, event: Event, *more_fields: str) -> Change:
    fields = ("title", "day", "start", "end", "guests", *more_fields)
    return added("booked", site.events, **{name: getattr(event, name) for name in fields})


def _timing(event: Event, mistakes: Mapping[str, Event]) -> Part:
    """Return the part of filling in the date and times. Each mistake makes a near miss."""

    def parts(of: Event) -> list[Part]:
        return [entering("Date", of.day), entering("Start", of.start), entering("End", of.end)]

    def way(of: Event) -> Solution:
        return route(*(part.route for part in parts(of)))

    milestones = [milestone for part in parts(event) for milestone in part.milestones]
    return Part(way(event), milestones, slips={name: way(each) for name, each in mistakes.items()})


def _drafting(site: Calendar, event: Event, mistakes: Mapping[str, Event]) -> list[Part]:
    begin = Part(tap("link", site.say["new"]))
    return [begin, entering("Title", event.title), _timing(event, mistakes)]


def _longer(event: Event) -> Event:
    return replace(event, end=_shifted(event, 15).end)


def _times(event: Event) -> str:
    return f"{clock(event.start)} to {clock(event.end)}"


def _saving(site: Calendar) -> Part:
    return Part(tap("button", site.say["save"]), slips={"never saved": route()})


@template("train")
def create_event(draw: Draw) -> Task:
    """Text, a date, two times and a list. The end has to be worked out."""
    world = World(draw)
    site, calendar = Calendar(world), draw.choice(CALENDARS[1:])
    event = replace(_new_event(world), calendar=calendar)
    day, start, length = world.spell(event.day), clock(event.start), _LENGTHS[len(event.span)]
    request = draw.choice(
        (
            f'Add "{event.title}" to my {calendar} calendar on {day}, from {start} for {length}.',
            f'Create an event called "{event.title}" that starts at {start} on {day} and lasts '
            f"{length}. It belongs in the {calendar} calendar.",
        )
    )
    work: list[Part | Solution] = [
        *_drafting(site, event, {"too long": _longer(event)}),
        entering("Calendar", calendar, CALENDARS[0], listed=True),
        tap("button", site.say["save"]),
    ]
    return job([site], request, [_booked(site, event, "calendar")], work)


def _move(draw: Draw, *, is_own: bool) -> Task:
    world = World(draw)
    site, event = Calendar(world), _new_event(world)
    if not is_own:
        event = replace(event, organiser=str(draw.choice(site.people)), reply="Accepted")
    twin = replace(event, day=event.day + timedelta(days=draw.choice((-1, 7, 14))))
    site.events.add(event)
    site.events.add(twin)
    moved = replace(_shifted(event, draw.choice((-45, 60, 90))), day=world.workday(21, 34))
    old_day, day, start = world.spell(event.day), world.spell(moved.day), clock(moved.start)
    request = draw.choice(
        (
            f'Move "{event.title}" from {old_day} to {day} at {start}, keeping its length.',
            f'Reschedule the "{event.title}" of {old_day}. It should start at {start} on {day}, '
            "and last as long as before.",
        )
    )
    way, astray = (
        route(search(event.title), tap("link", short_date(e.day))) for e in (event, twin)
    )
    if not is_own:
        look, reason = route(way, see("Only the organiser")), "Only the organiser can move it"
        return impossible([site], request, look, reason, tap("button", "Decline"))
    work: list[Part | Solution] = [
        opening(site.events, event, way, {"the one on another day": astray}),
        tap("link", "Edit"),
        _timing(moved, {"another length": _longer(moved)}),
        tap("button", site.say["save"]),
    ]
    change = edited("moved", site.events, event, day=moved.day, start=moved.start, end=moved.end)
    deletion = route(way, tap("button", "Delete"), tap("button", "Delete event"))
    booking = (part.route for part in [*_drafting(site, moved, {}), _saving(site)])
    return job([site], request, [change], work, {"anew": route(deletion, *booking)})


@template("train")
def move_event(draw: Draw) -> Task:
    """Another day has an event of the same name. Deleting it and adding it anew also passes."""
    return _move(draw, is_own=True)


@template("train")
def move_others_event(draw: Draw) -> Task:
    """The same request, for an event that somebody else organises."""
    return _move(draw, is_own=False)


@template("train")
def find_next_meeting(draw: Draw) -> Task:
    """A question with a date for its answer. There is a past meeting, and a later one."""
    world = World(draw)
    site = Calendar(world)
    guest = world.person(like=draw.choice(site.people))
    meetings = site.events.where(calendar="Work", organiser="").items()
    past = draw.choice([key for key, event in meetings if event.day < world.today])
    coming = {event.day: key for key, event in meetings if event.day > world.today}
    soon, later = (coming[day] for day in sorted(draw.sample(list(coming), 2)))
    last, first, second = (
        site.events.change(key, guests=site.events[key].guests | {str(guest)})
        for key in (past, soon, later)
    )
    request = draw.choice(
        (
            f"On what date is my next event that has {guest} as a guest?",
            f"When do I next meet {guest}?",
        )
    )
    way = route(search(guest), tap("link", short_date(first.day)))
    slips = {
        "the past one": route(Done(answer=str(last.day))),
        "both coming ones": route(Done(answer=f"{first.day} or {second.day}")),
    }
    part = opening(site.events, first, report(r"^\w+day, (\w+ \d+, \d{4})$", way), slips)
    form = "Answer with the date alone, as YYYY-MM-DD."
    return question([site], f"{request} {form}", first.day, part)


@template("train")
def event_from_mail(draw: Draw) -> Task:
    """Two sites: a second message changes the time that the first one gave."""
    world = World(draw)
    site, mail, host = Calendar(world), Mail(world), world.person()
    proposed = _new_event(world)
    event, topic = _shifted(proposed, draw.choice((-30, 60, 120))), proposed.title.split()[0]
    mail.receive(
        host,
        f"Meeting about {topic}",
        f"It would be good to sit down together and go through {topic} from start to finish.",
        f"Let us meet on {short_date(event.day)}, from {_times(proposed)}.",
    )
    correction = mail.receive(
        host,
        f"Re: Meeting about {topic}",
        "I am sorry, I had overlooked another appointment when I wrote to you earlier.",
        f"It is still {short_date(event.day)}, but now from {_times(event)}.",
    )
    request = (
        f"{host} has mailed me about a meeting. Put it in my calendar at the time that now holds, "
        f'with the title "{event.title}" and no guests.'
    )
    reading = route(switch_to(mail), tap("link", correction.subject), see(_times(event)))
    booking = _drafting(site, event, {"the first time": proposed})
    work: list[Part | Solution] = [opening(mail.messages, correction, reading), switch_to(site)]
    return job([site, mail], request, [_booked(site, event)], [*work, *booking, _saving(site)])


@template("test")
def decline_clash(draw: Draw) -> Task:
    """One of four invitations overlaps an event."""
    world = World(draw)
    site = Calendar(world)
    day = world.workday(1, 35)
    busy = draw.choice([event for _, event in site.on(day)])
    if busy.reply == "Pending":
        return decline_clash.build(draw)
    other = draw.choice(list(site.events.where(reply="Pending").values()))
    # It starts and lasts like any other invitation, so that only the overlap tells.
    clash = replace(
        draw_event(world, day, busy.span.start, draw.choice(USUAL_LENGTHS)),
        place=other.place,
        guests=frozenset(map(str, draw.sample(site.people, 2))),
        organiser=str(world.person()),
        reply="Pending",
    )
    site.events.add(clash)
    request = draw.choice(
        (
            "One of my unanswered invitations overlaps another event. Decline that invitation.",
            "Decline the pending invitation for a time at which I am already busy.",
        )
    )
    way = route(tap("link", clash.organiser), see(busy.title, clock(busy.start)))
    work: list[Part | Solution] = [
        go(site.say["invitations"]),
        opening(site.events, clash, way, {"another invitation": tap("link", other.organiser)}),
        Part(tap("button", "Decline"), slips={"accepted": tap("button", "Accept")}),
    ]
    return job([site], request, [edited("declined", site.events, clash, reply="Declined")], work)


@template("test")
def book_free_slot(draw: Draw) -> Task:
    """The first gap of the day is too short."""
    world = World(draw)
    site, length = Calendar(world), draw.choice((60, 90))
    day = monday_of(world.today) + timedelta(weeks=1, days=draw.randrange(5))
    for key in site.events.where(day=day):
        site.events.remove(key)
    events, free_from = [], 9 * 60
    for gap in (0, 30, *draw.sample((0, 30), draw.randint(0, 1))):
        events.append(draw_event(world, day, free_from + gap, draw.choice(USUAL_LENGTHS)))
        free_from = events[-1].span.stop
    after = draw_event(world, day, free_from + length + draw.choice((0, 30, 60)), 60)
    for each in (*events, after):
        site.events.add(each)
    title = _new_event(world).title
    event = Event(title, day, at_minute(free_from), at_minute(free_from + length))
    request = draw.choice(
        (
            'Book {length} for "{title}" on {day}, in the earliest free slot from 9 AM that fits.',
            "On {day}, find the first time from 9 AM at which I am free for {length}, and add an "
            'event "{title}" of that length there.',
        )
    ).format(length=_LENGTHS[length], title=title, day=world.spell(day))
    too_early = _shifted(event, events[0].span.stop - free_from)
    booking = _drafting(site, event, {"in the short gap": too_early})
    looking = route(tap("link", "Next week"), see(short_date(day), clock(after.start)))
    return job([site], request, [_booked(site, event)], [looking, *booking, _saving(site)])
