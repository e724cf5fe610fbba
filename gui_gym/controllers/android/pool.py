"""Finding a device, starting it if it is an AVD, and loading its snapshot."""

import contextlib
import os
import re
import secrets
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from gui_gym.controllers import pool
from gui_gym.controllers.android.adb import Link, Server
from gui_gym.controllers.android.console import Console
from gui_gym.controllers.android.device import Android
from gui_gym.controllers.android.emulator import Emulator
from gui_gym.controllers.android.sockets import polling
from gui_gym.controllers.machines import Device, Lease, UnreachableError, devices_in
from gui_gym.errors import BackendError, SetupError
from gui_gym.settings import Settings

EPISODE = "debug.gui_gym.episode"
"""A property that a restart or a snapshot takes away."""

_HINTS = {"unauthorized": " (allow USB debugging on its screen)"}


class Pool(pool.Pool[Device, Android]):
    """The devices that the settings name, or else the one that adb sees."""

    noun = "device"
    how_to_reach = "Start an emulator, plug in a phone or give avd=, as docs/android.md shows"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._emulator: Emulator | None = None
        self._started = contextlib.ExitStack()
        self._undo: dict[str, list[Sequence[object]]] = defaultdict(list)

    def machines(self) -> Sequence[Device]:
        return self._devices

    def release(self) -> None:
        try:
            self._started.close()
        finally:
            self._emulator = None
            super().release()

    @cached_property
    def _devices(self) -> Sequence[Device]:
        return [
            each
            if each.serial or each.avd
            else each.model_copy(update={"serial": self._only(each)})
            for each in devices_in(self._settings)
        ]

    def _only(self, device: Device) -> str:
        if serial := os.environ.get("ANDROID_SERIAL"):
            return serial
        server = self._server(device)
        try:
            states = server.states()
        except UnreachableError as error:
            raise SetupError(f"{error}. Start it, or its tunnel") from error
        if len(states) == 1:
            return next(iter(states))
        fix = "Choose with serial= (GUI_GYM_SERIAL), or list them in a machines file"
        raise SetupError(f"{_seen(server, states)}. {fix if states else self.how_to_reach}")

    def _connect(self, machine: Device, held: Android | None) -> Android:
        android = held or self._reach(machine)
        android.snapshot = self._snapshot_to_load(machine, android)
        if android.snapshot:
            self._load(android)
            self._undo[machine.identity].clear()
        return android

    def _has_failed(self, guest: Android) -> bool:
        return guest.link.has_failed or guest.is_blind

    def _answers(self, machine: Device) -> bool:
        try:
            if machine.serial:
                self._attach(self._server(machine), machine.serial)
        except BackendError, SetupError:
            return False
        return bool(machine.serial)

    def _can_be_revived(self, machine: Device) -> bool:
        return bool(machine.avd)

    def _server(self, device: Device) -> Server:
        return Server(device.adb, self._settings.timeout)

    def _reach(self, device: Device) -> Android:
        server, serial, address = self._server(device), str(device.serial), device.console
        if device.avd:
            serial, address = self._start(device, server)
        else:
            # Behind another server, this machine's port of that number is another emulator's.
            if not address and server.is_own and re.fullmatch(r"emulator-\d+", serial):
                address = f"127.0.0.1:{serial.removeprefix('emulator-')}"
        token = device.console_token.get_secret_value() if device.console_token else None
        console = Console(address, token, self._settings.timeout) if address else None
        android = Android(Link(server, serial), console, self._undo[device.identity])
        self._wait_for_boot(android)
        return android

    def _start(self, device: Device, server: Server) -> tuple[str, str]:
        server.states()  # The server must run before the emulator announces itself.
        emulator = self._emulator = Emulator(str(device.avd), server.port, self._settings.timeout)
        # An env that looks for the only device must not take this one.
        lease = Lease(Device(serial=emulator.serial, adb=device.adb))
        if lease.take():
            self._started.callback(lease.release)
        self._started.callback(emulator.close)
        return emulator.serial, emulator.console

    def _attach(self, server: Server, serial: str) -> None:
        # The server reconnects an offline device itself. To disconnect it meanwhile crashes adb 29.
        for _ in polling(self._settings.timeout / 2):
            if serial not in (states := server.states()) and re.fullmatch(r".+:\d+", serial):
                server.attach(serial)
                states = server.states()
            if states.get(serial) not in ("offline", "connecting", "authorizing"):
                break
        if states.get(serial) != "device":
            raise UnreachableError(f"{serial} is not ready: {_seen(server, states)}")

    def _wait_for_boot(self, android: Android) -> None:
        link, cause = android.link, "it is still booting"
        for _ in polling(self._settings.reset_timeout):
            if self._emulator:
                self._emulator.require_running()
            try:
                self._attach(link.server, link.serial)
                if "shell_v2" not in link.features():
                    raise SetupError(f"{link.serial} is too old: Android 7 or later is needed")
                if android.property_("sys.boot_completed") == "1":
                    link.has_failed = False
                    return
            except BackendError as error:
                # Only an emulator that starts or loads a snapshot is expected to be away.
                if not (self._emulator or android.snapshot):
                    raise
                cause = str(error)
        raise BackendError(
            f"{link.serial} was not up in {self._settings.reset_timeout:g} s: {cause}"
        )

    def _snapshot_to_load(self, device: Device, android: Android) -> str | None:
        if android.console and device.snapshot in android.console.snapshots():
            return device.snapshot
        if "snapshot" not in device.model_fields_set:
            return None
        fix = "Run `gui-gym doctor ID --snapshot`" if android.console else "Give its console="
        raise SetupError(f"{android.serial} has no snapshot {device.snapshot!r} to load. {fix}")

    def _load(self, android: Android) -> None:
        assert android.console
        mark = secrets.token_hex(8)
        android.run("setprop", EPISODE, mark)
        command = f"avd snapshot load {android.snapshot}"
        android.console.send(command, self._settings.reset_timeout)
        self._wait_for_boot(android)
        if android.property_(EPISODE) == mark:
            raise SetupError(
                f"{android.serial} is unchanged by the snapshot, so the console at "
                f"{android.console.address} is another emulator's"
            )


def _seen(server: Server, states: dict[str, str]) -> str:
    devices = (f"{serial} is {state}{_HINTS.get(state, '')}" for serial, state in states.items())
    listed = ", ".join(each.replace(" is device", "") for each in devices)
    return f"the adb server at {server.address} sees {listed or 'no device'}"
