"""The machines file, and the leases that keep two envs off one machine."""

import contextlib
import hashlib
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Protocol, Self
from urllib.parse import urlsplit

import filelock
from pydantic import AfterValidator, ConfigDict, Field, SecretStr, model_validator

from gui_gym.errors import BackendError, ConfigError, SetupError
from gui_gym.settings import Settings
from gui_gym.yaml_files import Section, read_mapping, validated

_LOOPBACK_NAMES = ("localhost", "::1")


class UnreachableError(BackendError):
    """Nothing answers at an address."""


def split_address(address: str) -> tuple[str, int]:
    """Return the two parts of "host:port"."""
    host, _, port = address.rpartition(":")
    return host.strip("[]"), int(port)


def plain_address(address: str) -> str:
    """Spell every name of this machine in the same way."""
    host, _, port = address.rpartition(":")
    return f"127.0.0.1:{port}" if host.strip("[]").lower() in _LOOPBACK_NAMES else address


def _address(address: str) -> str:
    parts = re.fullmatch(r"(?:tcp:)?(?:([\w.-]+|\[[\da-fA-F:]+\]):)?(\d{1,5})", address)
    if not parts or not 0 < int(parts[2]) < 2**16:
        raise ValueError("give a host and a port, such as 127.0.0.1:5037, or a port alone")
    return f"{parts[1] or '127.0.0.1'}:{parts[2]}"


def _one_word(token: SecretStr) -> SecretStr:
    if len(words := token.get_secret_value().split()) != 1:
        raise ValueError("a token is one word")
    return SecretStr(words[0])


Address = Annotated[str, AfterValidator(_address)]
Snapshot = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_.-]*$")]


def _server_url(url: str) -> str:
    parts = urlsplit(url if "://" in url else f"http://{url}")
    if parts.scheme not in ("http", "https") or not parts.hostname or not parts.port:
        raise ValueError("give the server's host and port, such as http://127.0.0.1:5000")
    return parts.geturl().rstrip("/")


class Vm(Section):
    """How to reach one VM, and how to restore it. The fields are those of `Settings`."""

    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    url: Annotated[str, AfterValidator(_server_url)]
    qmp: str | None = None
    snapshot: Snapshot = "gui-gym"
    reset_command: str | None = None

    @model_validator(mode="after")
    def _check_reset(self) -> Self:
        if self.qmp and self.reset_command:
            raise ValueError("give either qmp or reset_command, not both")
        if "snapshot" in self.model_fields_set and not self.qmp:
            raise ValueError("a snapshot needs qmp, the address of QEMU's monitor")
        return self

    @property
    def can_be_restored(self) -> bool:
        """Whether an episode can be undone."""
        return bool(self.qmp or self.reset_command)

    @property
    def identity(self) -> str:
        """The same for every spelling of the address."""
        parts = urlsplit(self.url)
        host = "127.0.0.1" if parts.hostname in _LOOPBACK_NAMES else parts.hostname
        return f"{host}:{parts.port}{parts.path}"


class Device(Section):
    """How to reach one Android device, or start it. The fields are those of `Settings`."""

    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    serial: str | None = Field(None, pattern=r"^[!-~]{1,200}$")
    avd: str | None = None
    adb: Address | None = None
    console: Address | None = None
    console_token: Annotated[SecretStr, AfterValidator(_one_word)] | None = None
    snapshot: Snapshot = "gui-gym"
    allow_erase: bool = False

    @model_validator(mode="after")
    def _check_avd(self) -> Self:
        if self.avd and (self.serial or self.console):
            raise ValueError("an avd is started on free ports, so it takes no serial or console")
        if self.avd and not self._server.startswith("127.0.0.1:"):
            raise ValueError("an avd is started on this machine, so its adb server must be here")
        return self

    @property
    def identity(self) -> str:
        """The same for every spelling of the addresses."""
        if self.avd:
            return f"the AVD {self.avd}"
        return f"{plain_address(self.serial or 'the only device')} at {self._server}"

    @property
    def _server(self) -> str:
        host = os.environ.get("ANDROID_ADB_SERVER_HOST", "127.0.0.1")
        return plain_address(
            self.adb or f"{host}:{os.environ.get('ANDROID_ADB_SERVER_PORT', 5037)}"
        )


class Machines(Section):
    """What a machines file lists."""

    vms: tuple[Vm, ...] = ()
    devices: tuple[Device, ...] = ()

    @model_validator(mode="after")
    def _check_apart(self) -> Self:
        owned: dict[str, list[tuple[str | None, ...]]] = {
            "VMs": [(each.identity, each.qmp, each.reset_command) for each in self.vms],
            "devices": [
                (each.identity, plain_address(each.console or "")) for each in self.devices
            ],
        }
        for kind, machines in owned.items():
            seen: set[str] = set()
            for own in filter(None, itertools.chain(*machines)):
                if own in seen:
                    raise ValueError(f"two {kind} have {own!r}; each needs its own")
                seen.add(own)
        return self


def vms_in(settings: Settings) -> Sequence[Vm]:
    """Return the VMs that the settings name: those of the file, or the one at `url`."""
    listed = _listed(settings).vms
    own = _own_settings(Vm, settings, listed)
    return (validated(Vm, own, "the VM"),) if settings.url else listed


def devices_in(settings: Settings) -> Sequence[Device]:
    """Return the devices of the file, or else the one that the other settings describe."""
    listed = _listed(settings)
    own = _own_settings(Device, settings, listed.devices)
    return listed.devices or (validated(Device, own, "the device"),)


def has_vm(settings: Settings) -> bool:
    """Whether a VM is named, or a machines file that is not for devices alone."""
    if not settings.machines or settings.url:
        return bool(settings.url)
    listed = _listed(settings)
    return bool(listed.vms or not listed.devices)


def has_device(settings: Settings) -> bool:
    """Whether an Android device is named."""
    return bool(settings.serial or settings.avd or settings.adb or _listed(settings).devices)


def _listed(settings: Settings) -> Machines:
    if not settings.machines:
        return Machines()
    path = settings.machines.expanduser()
    return validated(Machines, read_mapping(path), path)


def _own_settings(
    kind: type[Section], settings: Settings, listed: Sequence[Section]
) -> dict[str, object]:
    own = settings.model_dump(include=set(kind.model_fields), exclude_defaults=True)
    if own and listed:
        key = next(iter(own))
        raise ConfigError(
            f"both machines and {key} (GUI_GYM_{key.upper()}) are set; move {key} into the file"
        )
    return own


class Machine(Protocol):
    """Anything that can be leased."""

    @property
    def identity(self) -> str:
        """Tells it from all others."""


class Lease[MachineT: Machine]:
    """Sole use of a machine among this user's processes. It ends with its holder."""

    def __init__(self, machine: MachineT) -> None:
        self.machine = machine
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        name = hashlib.blake2b(machine.identity.encode(), digest_size=12).hexdigest()
        self._aside = cache / "gui-gym" / "machines" / f"{name}.aside"
        self._lock = filelock.FileLock(self._aside.with_suffix(".lock"), thread_local=False)

    def take(self) -> bool:
        """Take the machine if it is free, and say whether it was."""
        try:
            self._lock.acquire(blocking=False)
        except filelock.Timeout:
            return False
        except OSError as error:
            raise SetupError(f"{error}. Set XDG_CACHE_HOME to a folder for the leases") from None
        return True

    def release(self, *, has_failed: bool = False) -> None:
        """Give the machine back. One that has failed is set aside until no other is free."""
        if has_failed:
            self._aside.touch()
        else:
            self._aside.unlink(missing_ok=True)
        self._lock.release()

    @property
    def failed_at(self) -> int:
        """When it was set aside, or 0."""
        with contextlib.suppress(OSError):
            return self._aside.stat().st_mtime_ns
        return 0


def free_leases[MachineT: Machine](machines: Sequence[MachineT]) -> Iterator[Lease[MachineT]]:
    """Take each free machine in turn: the sound ones, then the longest set aside."""
    leases = sorted(map(Lease, machines), key=lambda lease: lease.failed_at)
    return (lease for lease in leases if lease.take())
