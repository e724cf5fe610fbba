"""Probes each Android device that the settings name. No task's set-up is run."""

import contextlib
from collections.abc import Iterator
from typing import Any

from gui_gym.controllers.android import SIZE, AndroidStart
from gui_gym.controllers.machines import Device, devices_in
from gui_gym.errors import GuiGymError, SetupError
from gui_gym.runs.doctor import Finding
from gui_gym.settings import Settings

_FIX = "See `adb devices`. On a slow device, raise GUI_GYM_TIMEOUT"


def examine_devices(settings: Settings, *, snapshot: bool = False) -> Iterator[Finding]:
    """With `snapshot`, make each emulator's if it has none, and prove it by loading it."""
    for device in devices_in(settings):
        name = device.serial or device.avd or "Android"
        own = device.model_dump(exclude_unset=True) | {"machines": None}
        own["console_token"] = device.console_token and device.console_token.get_secret_value()
        alone = settings.model_copy(update=own)
        try:
            if snapshot:
                _make_snapshot(device, alone)
            for probe, detail in _facts(alone):
                yield Finding(name, probe, True, detail)
        except GuiGymError as error:
            fix = str(error) if isinstance(error, SetupError) else _FIX
            yield Finding(name, "device", False, str(error), fix)


@contextlib.contextmanager
def _at_home(settings: Settings) -> Iterator[Any]:
    with contextlib.closing(AndroidStart().make_controller(SIZE, settings)) as controller:
        controller.reset(AndroidStart())
        yield controller


def _facts(settings: Settings) -> list[tuple[str, str]]:
    with _at_home(settings) as controller:
        elements = controller.observe(screenshot=True, tree=True).elements
        android = controller.android
        typing = "any text" if controller.automator.has_server else "only ASCII"
        without_root = "none, so the alarm and messages tasks cannot run"
        without_snapshot = "none, so only each task's own set-up undoes the last episode"
        return [
            ("device", controller.backend),
            ("tree", f"{len(elements)} elements; {typing} can be typed"),
            ("root", "`su 0` works" if android.has_root else without_root),
            ("snapshot", f"{android.snapshot} loads" if android.snapshot else without_snapshot),
        ]


def _make_snapshot(device: Device, settings: Settings) -> None:
    # A snapshot that is named must exist, and one must not hold a server that has no owner.
    with _at_home(settings.model_copy(update={"snapshot": None, "uiautomator2": False})) as home:
        console = home.android.console
        if not console:
            raise SetupError(f"{home.android.serial} has no console. Give its address as console=")
        if device.snapshot not in console.snapshots():
            console.send(f"avd snapshot save {device.snapshot}", settings.reset_timeout)
