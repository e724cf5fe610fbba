"""Finding a free VM that works, among those that the settings name."""

import time
from collections.abc import Iterable, Sequence
from functools import partial

from gui_gym.controllers.machines import Lease, Vm, free_leases, load_machines
from gui_gym.controllers.vm.remote import RemoteGuest
from gui_gym.controllers.vm.restoring import restore
from gui_gym.controllers.vm.server import UnreachableError, in_background
from gui_gym.controllers.vm.start import VmStart
from gui_gym.errors import BackendError, SetupError
from gui_gym.settings import Settings

HOW_TO_RESTORE = (
    "Give the VM a qmp address and run `gui-gym doctor --snapshot`, or give it a reset_command"
)
HOW_TO_REACH = "Start the VM and its SSH tunnel, as docs/vm.md shows"


def vms_of(settings: Settings) -> Sequence[Vm]:
    """Return the VMs that the settings name. There must be one."""
    if vms := load_machines(settings).vms:
        return vms
    raise SetupError(
        "this task needs a VM. Give its server as url= (GUI_GYM_URL), "
        "or list VMs in a file given as machines= (GUI_GYM_MACHINES); see docs/vm.md"
    )


def can_repeat(start: object, settings: Settings) -> bool:
    """Say, without contacting anything, whether every VM can undo an episode of this start."""
    is_lasting = isinstance(start, VmStart) and not start.clean_up
    return not is_lasting or all(vm.can_be_restored for vm in vms_of(settings))


def require_repeatable(starts: Iterable[object], settings: Settings) -> None:
    """Refuse to play tasks again and again that some VM cannot undo."""
    lasting = (each for each in starts if isinstance(each, VmStart) and not each.clean_up)
    if (start := next(lasting, None)) and not can_repeat(start, settings):
        url = next(vm.url for vm in vms_of(settings) if not vm.can_be_restored)
        raise SetupError(
            f"the VM at {url} cannot be restored, so one episode of {start.name} "
            f"would make the next pass. {HOW_TO_RESTORE}"
        )


def count_vms(settings: Settings) -> int:
    """Return how many envs can run now: one on each free VM that answers or can be restored."""
    leases = list(free_leases(vms_of(settings)))
    probes = [in_background(partial(RemoteGuest, it.machine.url, settings)) for it in leases]
    count = 0
    for lease, probe in zip(leases, probes, strict=True):
        has_failed = probe.exception() is not None
        count += not has_failed or lease.machine.can_be_restored
        lease.release(has_failed=has_failed)
    return count


class Pool:
    """Holds one VM for one env, and swaps it for another once it fails."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lease: Lease[Vm] | None = None
        self._has_worked = False
        self.guest: RemoteGuest | None = None

    def bring_up(self) -> tuple[Vm, RemoteGuest]:
        """Return a VM that answers, restored if it can be."""
        if self.guest and self.guest.server.has_failed:
            self.release()
        if self._lease:
            return self._open(self._lease)
        vms = vms_of(self._settings)
        deadline = time.monotonic() + self._settings.timeout
        failures: list[BackendError] = []
        for lease in free_leases(vms):
            try:
                return self._open(lease)
            except BackendError as error:
                failures.append(error)
            if time.monotonic() > deadline:
                break
        raise self._why_none(len(vms), failures) from next(iter(failures), None)

    def release(self) -> None:
        """Give the VM back."""
        if self._lease:
            self._lease.release(has_failed=not self.guest or self.guest.server.has_failed)
        self._lease = self.guest = None

    def _open(self, lease: Lease[Vm]) -> tuple[Vm, RemoteGuest]:
        vm, guest = lease.machine, self.guest
        self._lease, self.guest = lease, None
        try:
            if vm.can_be_restored:
                guest = restore(vm, self._settings)
            self.guest = guest or RemoteGuest(vm.url, self._settings)
        finally:
            if self.guest is None:
                self.release()
        self._has_worked = True
        return vm, self.guest

    def _why_none(self, listed: int, failures: Sequence[BackendError]) -> Exception:
        causes = "; ".join(map(str, failures[:5]))
        unreachable = sum(isinstance(each, UnreachableError) for each in failures)
        if not self._has_worked and unreachable == listed:
            return SetupError(f"{causes}. {HOW_TO_REACH}")
        if failures:
            return BackendError(causes)
        kind = BackendError if self._has_worked else SetupError
        return kind(
            f"every VM ({listed}) is in use by another env, and none is ever shared. "
            "Run fewer envs, or list more VMs in a machines file"
        )
