"""The VMs that the settings name, and which tasks they can repeat."""

from collections.abc import Iterable, Sequence

from gui_gym.controllers import pool
from gui_gym.controllers.machines import Vm, vms_in
from gui_gym.controllers.vm.remote import RemoteGuest
from gui_gym.controllers.vm.restoring import restore
from gui_gym.controllers.vm.start import VmStart
from gui_gym.errors import GuiGymError, SetupError
from gui_gym.settings import Settings

HOW_TO_RESTORE = (
    "Give the VM a qmp address and run `gui-gym doctor --snapshot`, or give it a reset_command"
)
HOW_TO_REACH = "Start the VM and its SSH tunnel, as docs/vm.md shows"


def vms_of(settings: Settings) -> Sequence[Vm]:
    """Return the VMs that the settings name. There must be one."""
    if vms := vms_in(settings):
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
    return Pool(settings).count()


class Pool(pool.Pool[Vm, RemoteGuest]):
    """The VMs that the settings name."""

    noun = "VM"
    how_to_reach = HOW_TO_REACH

    def machines(self) -> Sequence[Vm]:
        return vms_of(self._settings)

    def _connect(self, machine: Vm, held: RemoteGuest | None) -> RemoteGuest:
        if machine.can_be_restored:
            return restore(machine, self._settings)
        return held or RemoteGuest(machine.url, self._settings)

    def _has_failed(self, guest: RemoteGuest) -> bool:
        return guest.server.has_failed

    def _answers(self, machine: Vm) -> bool:
        try:
            RemoteGuest(machine.url, self._settings)
        except GuiGymError:
            return False
        return True

    def _can_be_revived(self, machine: Vm) -> bool:
        return machine.can_be_restored
