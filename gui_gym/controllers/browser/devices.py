"""The kinds of screen that a web suite offers as `device=`."""

from typing import NamedTuple

from gui_gym.config import unknown
from gui_gym.elements import Size
from gui_gym.errors import ConfigError


class Device(NamedTuple):
    """A suite's default `size`, and its pages' `touch`."""

    size: Size
    touch: bool


DEVICES = {"desktop": Device(Size(1280, 720), False), "phone": Device(Size(390, 844), True)}


def device_named(name: str) -> Device:
    """Return one of `DEVICES`, or raise `ConfigError`."""
    if name not in DEVICES:
        raise ConfigError(unknown("device", name, DEVICES))
    return DEVICES[name]
