"""`gui/Android-settings-v0`. What a set-up changes is put back after the episode."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from gui_gym.controllers.android import SIZE, Android, AndroidStart
from gui_gym.envs.android.records import changing, having
from gui_gym.envs.task import Draw, Suite, Task, template
from gui_gym.errors import SetupError

_ON_OFF = {"on": ("1",), "off": ("0", None)}


class Option(NamedTuple):
    """A setting, with the stored values that mean each of its states. The first is written."""

    name: str
    namespace: str
    key: str
    states: Mapping[str, Sequence[str | None]] = _ON_OFF
    command: Sequence[str] = ()
    """What takes "enable" or "disable", if writing the value would not work the radio."""

    def state_in(self, values: Mapping[str, str]) -> str | None:
        """Return its state, or the stored value if that is none of them."""
        value = values.get(self.key)
        return next((state for state, stored in self.states.items() if value in stored), value)


class Setting(NamedTuple):
    """An option's name and its state."""

    name: str
    state: str | None


# Airplane mode makes Wi-Fi 3 and Bluetooth 2. Wi-Fi that is then turned on again is 2.
WIFI = Option("Wi-Fi", "global", "wifi_on", {"on": ("1", "2"), "off": ("0", "3")}, ("svc", "wifi"))
BLUETOOTH = Option(
    "Bluetooth", "global", "bluetooth_on", {"on": ("1",), "off": ("0", "2")}, ("svc", "bluetooth")
)
AIRPLANE_MODE = Option(
    "airplane mode", "global", "airplane_mode_on", command=("cmd", "connectivity", "airplane-mode")
)
AUTO_ROTATE = Option("auto-rotate", "system", "accelerometer_rotation")
AUTO_TIME_ZONE = Option("the automatic time zone", "global", "auto_time_zone")
HOURS_24 = Option(
    "the 24-hour format", "system", "time_12_24", {"on": ("24",), "off": ("12", None)}
)
ADAPTIVE_BRIGHTNESS = Option("adaptive brightness", "system", "screen_brightness_mode")
BRIGHTNESS = Option(
    "the brightness",
    "system",
    "screen_brightness",
    {"its minimum": ("1", "0"), "the middle": ("102",), "its maximum": ("255",)},
)
TIMEOUT = Option(
    "the screen timeout",
    "system",
    "screen_off_timeout",
    {f"{minutes} minutes": (str(minutes * 60_000),) for minutes in (2, 5, 10, 30)},
)
_WATCHED = (WIFI, BLUETOOTH, AIRPLANE_MODE, AUTO_ROTATE, AUTO_TIME_ZONE, HOURS_24, TIMEOUT)
"""Not the brightness, which can follow the light."""

_OPPOSITE = {"on": "off", "off": "on"}
Choice = tuple[Option, str]


def suite() -> Suite:
    """Play all settings tasks."""
    return Suite([wifi, bluetooth, airplane_mode, brightness, screen_timeout, two_switches], SIZE)


def put(android: Android, option: Option, state: str) -> None:
    """Put an option into a state until the episode is over."""
    if not option.command:
        android.change_setting(option.namespace, option.key, option.states[state][0])
        return
    if not android.is_emulator and any(mark in android.serial for mark in (":", "._adb")):
        raise SetupError(
            f"this task works the radios, which would cut off {android.serial}. Use a USB cable"
        )

    def current() -> str | None:
        return option.state_in(android.settings(option.namespace))

    android.afterwards(*option.command, "enable" if current() == "on" else "disable")
    android.run(*option.command, "enable" if state == "on" else "disable")
    android.wait_until(lambda: current() == state, f"{option.name} to be {state}")


def _read(options: Sequence[Option], android: Android) -> list[Setting]:
    values = {namespace: android.settings(namespace) for namespace in ("global", "system")}
    return [Setting(each.name, each.state_in(values[each.namespace])) for each in options]


def _task(
    instruction: str, first: Sequence[Choice], wanted: Sequence[Choice], *side_effects: Option
) -> Task:
    def set_up(android: Android) -> None:
        for option, state in first:
            put(android, option, state)

    asked = [option for option, _ in wanted]
    free = [each.name for each in (*asked, *side_effects)]
    probe = partial(_read, [*asked, *(each for each in _WATCHED if each not in asked)])
    return changing(
        AndroidStart("settings", set_up=set_up, probe=probe),
        instruction,
        {option.name: having(name=option.name, state=state) for option, state in wanted},
        may_change=lambda setting: setting.name in free,
        most_new=len(free),
        max_steps=10 * len(wanted),
    )


def _switching(draw: Draw, wanted: Sequence[Choice], *side_effects: Option) -> Task:
    verb = draw.choice(["Turn", "Switch"])
    requests = " and ".join(f"{option.name} {state}" for option, state in wanted)
    first = [(option, _OPPOSITE[state]) for option, state in wanted]
    if any(option in (WIFI, BLUETOOTH) for option, _ in wanted):
        first.insert(0, (AIRPLANE_MODE, "off"))
    return _task(f"{verb} {requests}.", first, wanted, *side_effects)


def _either(draw: Draw, option: Option) -> Choice:
    return option, draw.choice(list(option.states))


@template("train")
def wifi(draw: Draw) -> Task:
    """Turn Wi-Fi on or off."""
    return _switching(draw, [_either(draw, WIFI)])


@template("train")
def bluetooth(draw: Draw) -> Task:
    """Turn Bluetooth on or off."""
    return _switching(draw, [_either(draw, BLUETOOTH)])


@template("train")
def airplane_mode(draw: Draw) -> Task:
    """Turn airplane mode on or off, which works the other radios too."""
    return _switching(draw, [_either(draw, AIRPLANE_MODE)], WIFI, BLUETOOTH)


@template("train")
def brightness(draw: Draw) -> Task:
    """Move a slider to one of its ends."""
    end = draw.choice(["its minimum", "its maximum"])
    first = [(ADAPTIVE_BRIGHTNESS, "off"), (BRIGHTNESS, "the middle")]
    return _task(
        f"{draw.choice(['Set', 'Move'])} the brightness to {end}.", first, [(BRIGHTNESS, end)]
    )


@template("test")
def screen_timeout(draw: Draw) -> Task:
    """Pick from a list."""
    old, new = draw.sample(list(TIMEOUT.states), 2)
    request = f"{draw.choice(['Set', 'Change'])} the screen timeout to {new}."
    return _task(request, [(TIMEOUT, old)], [(TIMEOUT, new)])


@template("test")
def two_switches(draw: Draw) -> Task:
    """Work two switches that lie deeper in the menus."""
    choices = [_either(draw, AUTO_ROTATE), (AUTO_TIME_ZONE, "off"), (HOURS_24, "on")]
    return _switching(draw, draw.sample(choices, 2))
