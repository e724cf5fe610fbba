"""`gui/Android-clock-v0`. Each set-up erases the Clock app's data."""

import re
import string
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gui_gym.controllers.android import SIZE, Android, AndroidStart
from gui_gym.envs.android.records import changing, having, lacking
from gui_gym.envs.task import Draw, Suite, Task, template
from gui_gym.envs.words import CITIES
from gui_gym.errors import ApplicationLostError, ServiceError
from gui_gym.rewards import Milestone, State

_ERASES = "all alarms and timers"
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_QUERY = "SELECT hour, minutes, daysofweek, enabled, hex(label) FROM alarm_templates"
_ROW = re.compile(r"(\d+)\|(\d+)\|(\d+)\|([01])\|((?:[0-9A-F]{2})*)")
_EXTRA = "android.intent.extra.alarm"
_ONE_AT_NIGHT = "01150100"
"""As `date` takes it. An alarm that rang would change itself, and none is set before five."""


class Alarm(NamedTuple):
    """One row of the app's list."""

    time: tuple[int, int]
    days: int
    """Monday is 1, Tuesday 2 and Sunday 64."""

    is_on: bool
    label: str


def suite() -> Suite:
    """Play all clock tasks."""
    return Suite([set_alarm, delete_alarm, enter_timer, run_stopwatch, weekly_alarm], SIZE)


def database_of(package: str) -> str:
    """Return the path of the alarms, which only root can read."""
    return f"/data/user_de/0/{package}/databases/alarms.db"


def read_alarms(android: Android) -> list[Alarm]:
    """Without `-readonly`, root would make a database that the app cannot open."""
    path = database_of(android.package("clock"))
    alarms = []
    for line in android.read("su", 0, "sqlite3", "-readonly", path, _QUERY).splitlines():
        if not (row := _ROW.fullmatch(line)):
            raise ServiceError(f"the alarms of {android.serial} read {line!r:.200}")
        hour, minute, days, enabled = map(int, row.groups()[:4])
        label = bytes.fromhex(row[5]).decode(errors="replace").strip()
        alarms.append(Alarm((hour, minute), days, bool(enabled), label))
    return alarms


def _probe_alarms(android: Android) -> list[Alarm]:
    try:
        return read_alarms(android)
    except ServiceError:
        test = android.attempt("su", 0, "test", "-f", database_of(android.package("clock")))
        if (test.returncode, test.stderr) == (1, ""):
            raise ApplicationLostError("the clock's data was erased") from None
        raise


def _erase(android: Android) -> None:
    package = android.package("clock")
    android.erase(package)
    android.afterwards("pm", "clear", package)


def _with_alarms(alarms: Sequence[Alarm] = ()) -> AndroidStart:
    def set_up(android: Android) -> None:
        android.require_root("reading the alarms")
        android.change_setting("global", "auto_time", 0)
        android.run("su", 0, "date", _ONE_AT_NIGHT)
        _erase(android)
        package = android.package("clock")
        android.launch(android.launchers()[package])
        android.wait_until(lambda: read_alarms(android) is not None, "the list of alarms")
        for alarm in sorted(alarms):
            _add(android, package, alarm)

    return AndroidStart("clock", set_up=set_up, erases=_ERASES, probe=_probe_alarms)


def _add(android: Android, package: str, alarm: Alarm) -> None:
    android.run(
        *("am", "start", "-W", "-a", "android.intent.action.SET_ALARM", "-p", package),
        *("--ei", f"{_EXTRA}.HOUR", alarm.time[0], "--ei", f"{_EXTRA}.MINUTES", alarm.time[1]),
        *("--es", f"{_EXTRA}.MESSAGE", alarm.label, "--ez", f"{_EXTRA}.SKIP_UI", "true"),
    )
    android.wait_until(lambda: alarm in read_alarms(android), f"the alarm {alarm.label}")


def _times(draw: Draw, count: int) -> list[tuple[int, int]]:
    """The app comes with alarms at 8:30 and 9:00."""
    minutes = [minute for minute in range(5, 60, 5) if minute != 30]
    return [(hour, draw.choice(minutes)) for hour in draw.sample(range(5, 23), count)]


def _spoken(time: tuple[int, int]) -> str:
    hour, minute = time
    return f"{hour % 12 or 12}:{minute:02} {'AM' if hour < 12 else 'PM'}"


def _showing(
    instruction: str, buttons: Iterable[str], text: str = "", *, is_moving: bool = False
) -> Task:
    """Timers and the stopwatch are stored nowhere that the shell can read."""

    def is_shown(state: State) -> bool:
        # The buttons tell the right screen from an alarm that was given the text as its label.
        names = {each.name for each in state.elements if each.role == "button"}
        has_text = not text or any(text in (each.name, each.value) for each in state.elements)
        return bool(state.app) and has_text and names.issuperset(buttons)

    start = AndroidStart(
        "clock",
        set_up=_erase,
        erases=_ERASES,
        probe=lambda android: android.app_in_front() == android.package("clock"),
        needs_uiautomator2=is_moving,
    )
    milestones = [Milestone("shown", is_shown)]
    return Task(
        start=start,
        instruction=instruction,
        evaluator=is_shown,
        milestones=milestones,
        max_steps=15,
    )


@template("train")
def set_alarm(draw: Draw) -> Task:
    """Pick a time on a dial."""
    [time] = _times(draw, 1)
    request = draw.choice(["Add a new alarm for {}.", "Create an alarm that rings once, at {}."])
    goals = {"the time": having(time=time), "on once": having(time=time, days=0, is_on=True)}
    return changing(_with_alarms(), request.format(_spoken(time)), goals, most_new=1)


@template("train")
def delete_alarm(draw: Draw) -> Task:
    """Find an alarm by its label."""
    labels = [f"Call {city}" for city in draw.words(CITIES, 3)]
    alarms = [Alarm(time, 0, True, it) for time, it in zip(_times(draw, 3), labels, strict=True)]
    request = draw.choice(
        ['Delete the alarm labelled "{}".', 'Remove the "{}" alarm from the list.']
    )
    return changing(
        _with_alarms(alarms),
        request.format(labels[0]),
        {"deleted": lacking(label=labels[0])},
        may_change=lambda alarm: alarm.label == labels[0],
    )


@template("train")
def enter_timer(draw: Draw) -> Task:
    """Use a keypad."""
    hours, minutes, seconds = draw.randint(2, 9), draw.randint(2, 59), draw.randint(2, 59)
    return _showing(
        f"{draw.choice(['Enter', 'Key in'])} a timer of {hours} hours, {minutes} minutes and "
        f"{seconds} seconds. Do not start it.",
        string.digits,
        f"{hours:02}h {minutes:02}m {seconds:02}s",
    )


@template("test")
def run_stopwatch(draw: Draw) -> Task:
    """Change tabs and press a button."""
    request = draw.choice(["Start the stopwatch", "Get the stopwatch running"])
    return _showing(f"{request}, and leave it on the screen.", ["Pause", "Lap"], is_moving=True)


@template("test")
def weekly_alarm(draw: Draw) -> Task:
    """Give an alarm a time, days and a label."""
    [time], label = _times(draw, 1), f"Train to {draw.word(CITIES)}"
    numbers = sorted(draw.sample(range(7), 2))
    days, names = sum(2**each for each in numbers), " and ".join(_DAYS[each] for each in numbers)
    return changing(
        _with_alarms(),
        f'Add a new alarm for {_spoken(time)} that repeats on {names}, with the label "{label}".',
        {
            "the time": having(time=time, is_on=True),
            "the days": having(time=time, days=days),
            "the label": having(time=time, label=label),
        },
        most_new=1,
        max_steps=30,
    )
