"""Probes each VM that the settings name, and prepares it for tasks."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gui_gym.background import in_background
from gui_gym.config import unknown
from gui_gym.controllers.machines import Lease, Vm
from gui_gym.controllers.vm.applications import APPLICATIONS, install, missing_applications
from gui_gym.controllers.vm.pool import HOW_TO_REACH, HOW_TO_RESTORE, vms_of
from gui_gym.controllers.vm.remote import RemoteGuest
from gui_gym.controllers.vm.restoring import Monitor, restore
from gui_gym.controllers.vm.tree import read_tree
from gui_gym.errors import ConfigError, GuiGymError, SetupError
from gui_gym.runs.doctor import Finding
from gui_gym.settings import Settings

_INSTALL_SECONDS = 1800


@dataclass(frozen=True)
class Preparation:
    """What to change in each VM. By default nothing is."""

    install: Sequence[str] = ()
    """Applications to install where they are missing."""

    snapshot: bool = False
    """Whether to make the snapshot if there is none, and to prove the restore by doing one."""

    sudo_password: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for name in set(self.install).difference(APPLICATIONS):
            raise ConfigError(unknown("application", name, APPLICATIONS))


class _Probe(NamedTuple):
    run: Callable[[_Examination], str]
    fix: str


def examine_vms(
    settings: Settings, needed: Sequence[str] = (), preparation: Preparation | None = None
) -> Iterator[Finding]:
    """Probe all VMs side by side. Each must have the `needed` applications."""
    examinations = [
        _Examination(vm, settings, needed, preparation or Preparation()) for vm in vms_of(settings)
    ]
    for findings in [in_background(each.findings) for each in examinations]:
        yield from findings.result()


@dataclass
class _Examination:
    vm: Vm
    settings: Settings
    needed: Sequence[str]
    preparation: Preparation
    found: list[Finding] = field(default_factory=list)

    def findings(self) -> list[Finding]:
        lease, url = Lease(self.vm), self.vm.url
        if not lease.take():
            return [Finding(url, "server", False, "an env is using it", "Let that run end first")]
        found = self.found
        try:
            for name, (run, fix) in _PROBES.items():
                try:
                    found.append(Finding(url, name, True, run(self)))
                except GuiGymError as error:
                    fix = str(error) if isinstance(error, SetupError) else fix
                    found.append(Finding(url, name, False, str(error), fix))
                    if name == "server":
                        break
        finally:
            lease.release(has_failed=not (found and found[0].ok))
        return found

    def server(self) -> str:
        self.guest = RemoteGuest(self.vm.url, self.settings)
        return f"{'WAA' if self.guest.is_waa else 'OSWorld'} on {self.guest.platform}"

    def screenshot(self) -> str:
        pixels, size = self.guest.screenshot(), self.guest.screen_size
        if pixels.shape[1::-1] != size:
            raise GuiGymError(f"the screenshot is {pixels.shape[1::-1]}, the screen {tuple(size)}")
        if (pixels == pixels[0, 0]).all():
            raise GuiGymError("the screenshot is one flat colour")
        return f"{size.width}x{size.height}"

    def tree(self) -> str:
        elements, _ = read_tree(self.guest.accessibility_xml(), self.guest.screen_size)
        if not elements:
            raise GuiGymError("the tree is empty")
        return f"{len(elements)} elements"

    def action(self) -> str:
        width, height = self.guest.screen_size
        self.guest.on_screen("act", [("move", width // 2, height // 2)], *self.guest.settling)
        return "moved the pointer"

    def applications(self) -> str:
        wanted = self.preparation.install
        if missing_applications(self.guest, wanted) and self._has_snapshot():
            raise SetupError(
                f"the next restore would undo an install. Give a new snapshot name in place of "
                f"{self.vm.snapshot!r}, and add --snapshot"
            )
        for name in missing_applications(self.guest, wanted):
            install(self.guest, name, _INSTALL_SECONDS, self.preparation.sudo_password)
        absent = missing_applications(self.guest, list(APPLICATIONS))
        if lacking := [name for name in absent if name in self.needed]:
            options = " ".join(f"--install {name}" for name in lacking)
            raise SetupError(f"missing: {', '.join(lacking)}. Run `gui-gym doctor {options}`")
        return ", ".join(name for name in APPLICATIONS if name not in absent) or "none"

    def reset(self) -> str:
        vm = self.vm
        if not vm.can_be_restored:
            if self.preparation.snapshot:
                raise SetupError(f"it cannot be restored. {HOW_TO_RESTORE}")
            return "none, so each imported task can be played once, and none trained on"
        means = f"the snapshot {vm.snapshot!r}" if vm.qmp else "reset_command"
        if not self.preparation.snapshot:
            if vm.qmp and not self._has_snapshot():
                raise SetupError(f"{means} is missing. Run `gui-gym doctor --snapshot`")
            return f"{means}; `gui-gym doctor --snapshot` proves it"
        if vm.qmp and not self._has_snapshot():
            if not all(each.ok for each in self.found):
                raise SetupError("no snapshot was made. Mend what failed above first")
            self._require_clean()
            Monitor(vm.qmp, self.settings.reset_timeout).save(vm.snapshot)
        trace = f"{self.guest.own_folder}/{secrets.token_hex(8)}.trace"
        self.guest.write_file(trace, b"")
        self.guest = restore(vm, self.settings)
        if self.guest.read_file(trace) is not None:
            raise SetupError(f"a new file outlived {means}. Check that it belongs to this VM")
        self._require_clean()
        return f"{means} removed a new file"

    def _has_snapshot(self) -> bool:
        qmp = self.vm.qmp
        return bool(qmp and self.vm.snapshot in Monitor(qmp, self.settings.timeout).snapshots())

    def _require_clean(self) -> None:
        if played := self.guest.on_system("read_record", self.guest.own_folder)[1]:
            raise SetupError(
                f"the VM has the traces of {len(played)} played tasks. Start from a clean disk"
            )


_LOG_IN = "Log in to the VM's desktop, and turn off its screen lock"
_PROBES = {
    "server": _Probe(_Examination.server, HOW_TO_REACH),
    "screenshot": _Probe(_Examination.screenshot, f"{_LOG_IN} and display scaling"),
    "tree": _Probe(_Examination.tree, f"{_LOG_IN}. If the tree is slow, raise GUI_GYM_TIMEOUT"),
    "action": _Probe(_Examination.action, _LOG_IN),
    "applications": _Probe(_Examination.applications, "Install it in the VM by hand"),
    "reset": _Probe(_Examination.reset, "Check qmp or reset_command, as docs/vm.md shows"),
}
