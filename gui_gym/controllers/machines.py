"""The machines file, and the leases that keep two envs off one machine."""

import contextlib
import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Generic, Protocol, Self, TypeVar
from urllib.parse import urlsplit

import filelock
from pydantic import AfterValidator, ConfigDict, Field, model_validator

from gui_gym.errors import ConfigError, SetupError
from gui_gym.settings import Settings
from gui_gym.yaml_files import Section, read_mapping, validated

MAX_FILE_BYTES = 2**20
_LOOPBACK_NAMES = ("localhost", "::1")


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
    snapshot: str = Field("gui-gym", pattern=r"^[A-Za-z][A-Za-z0-9_.-]*$")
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


class Machines(Section):
    """What a machines file lists."""

    vms: tuple[Vm, ...] = ()

    @model_validator(mode="after")
    def _check_apart(self) -> Self:
        seen: set[str] = set()
        for vm in self.vms:
            for own in filter(None, (vm.identity, vm.qmp, vm.reset_command)):
                if own in seen:
                    raise ValueError(f"two VMs have {own!r}; each needs its own")
                seen.add(own)
        return self


def load_machines(settings: Settings) -> Machines:
    """Return the machines that the settings name: those of the file, or the one at `url`."""
    own = settings.model_dump(include=set(Vm.model_fields), exclude_none=True)
    if own and settings.machines:
        key = next(iter(own))
        raise ConfigError(
            f"both machines and {key} (GUI_GYM_{key.upper()}) are set; move {key} into the file"
        )
    if not settings.machines:
        return Machines(vms=(validated(Vm, own, "the VM"),) if settings.url else ())
    path = settings.machines.expanduser()
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise ConfigError(f"{path}: a machines file may have at most {MAX_FILE_BYTES} bytes")
    return validated(Machines, read_mapping(path), path)


class Machine(Protocol):
    """Anything that can be leased."""

    @property
    def identity(self) -> str:
        """Tells it from all others."""


MachineT = TypeVar("MachineT", bound=Machine)


class Lease(Generic[MachineT]):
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


def free_leases(machines: Sequence[MachineT]) -> Iterator[Lease[MachineT]]:
    """Take each free machine in turn: the sound ones, then the longest set aside."""
    leases = sorted(map(Lease, machines), key=lambda lease: lease.failed_at)
    return (lease for lease in leases if lease.take())
