"""The VM controller."""

import contextlib
import functools
import hashlib
import logging
import secrets
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gui_gym.actions import Action, Click, Wait
from gui_gym.background import in_background
from gui_gym.controllers.machines import Vm
from gui_gym.controllers.protocol import Screen
from gui_gym.controllers.scaling import rescale_action, rescale_element, rescale_pixels
from gui_gym.controllers.vm.applications import missing_applications
from gui_gym.controllers.vm.input import Event, batches_of, may_press_a_button
from gui_gym.controllers.vm.pool import HOW_TO_RESTORE, Pool
from gui_gym.controllers.vm.remote import RemoteGuest
from gui_gym.controllers.vm.start import VmStart
from gui_gym.controllers.vm.tree import read_tree
from gui_gym.elements import Size
from gui_gym.errors import BackendError, SetupError
from gui_gym.settings import Settings

_DOUBLE_CLICK_SECONDS = 0.55
_BUTTON_SECONDS = 0.25
_LATE_WORK_SECONDS = 1
_log = logging.getLogger(__name__)


class AlreadyPlayedError(SetupError):
    """A task has been played on a VM that was not restored since."""


class _Look(NamedTuple):
    """The first since an action. To ask for a part that it left out is still the same look."""

    parts: set[str]
    xml: Callable[[], str]


class VmController:
    """Drives one VM at a time, and shows its screen at the env's size."""

    def __init__(self, size: Size, settings: Settings) -> None:
        self._size = self._real_size = size
        self._settings = settings
        self._pool = Pool(settings)
        self._start: VmStart | None = None
        self._episode = ""
        self._look: _Look | None = None
        self._last_click = (-_DOUBLE_CLICK_SECONDS, (0, 0))
        self.backend = "VM"

    @property
    def guest(self) -> RemoteGuest:
        """The VM of this episode, for checks to read."""
        if self._pool.guest is None:
            raise BackendError("no VM is in use; call reset first")
        return self._pool.guest

    def prepare(self, start: VmStart) -> None:
        """A VM shows one task at a time, so nothing can be done ahead."""

    def reset(self, start: VmStart) -> None:
        last, self._start = self._start, None
        vm, guest = self._pool.bring_up()
        self._require_fit(start, vm)
        self._episode = secrets.token_hex(8)
        self._real_size = Size(*guest.on_screen("begin_episode", guest.own_folder, self._episode))
        if not vm.can_be_restored:
            self._tidy(last, start)
        if self._settings.clean_desktop:
            guest.on_chores("silence")
        self._start = start
        self.backend = self._describe(start, vm)
        if start.set_up:
            start.set_up(guest)
        self._act([("move", *(side // 2 for side in self._real_size))])

    def perform(self, action: Action) -> None:
        action = rescale_action(action, self._size, self._real_size)
        *earlier, last = batches_of(action)
        if isinstance(action, Wait):
            time.sleep(action.seconds)
        elif isinstance(action, Click):
            self._keep_clicks_apart(action.point)
        is_lasting = self._start and not self._start.clean_up and not isinstance(action, Wait)
        played = _mark_of(self._start) if self._start and is_lasting else ""
        for events in earlier:
            self._act(events, played, settle=False)
        self._act(last, played, longer=_BUTTON_SECONDS * may_press_a_button(action))
        if isinstance(action, Click):
            self._last_click = (time.monotonic() - self.guest.settling[0], action.point)

    def observe(self, *, screenshot: bool, tree: bool) -> Screen:
        asked = {part for part, wanted in (("screenshot", screenshot), ("tree", tree)) if wanted}
        guest, probe = self.guest, self._start and self._start.probe
        if self._look is None or not asked or asked & self._look.parts:
            # The step that is scored often sends no action. It must still notice a lost VM, and
            # work that the application finishes behind a still screen.
            if self._look:
                self._act([], longer=_LATE_WORK_SECONDS)
            self._look = _Look(asked, functools.cache(guest.accessibility_xml))
        xml = self._look.xml
        picture = in_background(
            lambda: rescale_pixels(guest.screenshot(), self._size) if screenshot else None
        )
        elements, cut = read_tree(xml(), self._real_size) if tree else (None, False)
        if elements and self._size != self._real_size:
            elements = tuple(rescale_element(it, self._real_size, self._size) for it in elements)
        app = probe(guest, xml) if probe else None
        return Screen(picture.result(), elements, cut, app)

    def read_file(self, path: str) -> bytes | None:
        """Return a file below the home, or `None` if it is missing, huge or no regular file."""
        return self.guest.read_file(f"{self.guest.home}/{path}")

    def list_files(self) -> list[str]:
        """Return the user's files, sorted. After `on_vm`, only the task's and the agent's."""
        return list(self.guest.on_chores("new_files", self.guest.own_folder))

    def close(self) -> None:
        last, self._start = self._start, None
        try:
            if last and last.clean_up and not self.guest.server.has_failed:
                with contextlib.suppress(BackendError):
                    self._act([("let_go",)], settle=False)
                    last.clean_up(self.guest)
        finally:
            self._pool.release()

    def _require_fit(self, start: VmStart, vm: Vm) -> None:
        guest = self.guest
        if start.platform not in (None, guest.platform):
            raise SetupError(
                f"{start.name} needs {start.platform}, but {vm.url} is {guest.platform}"
            )
        episode, played = guest.on_system("read_record", guest.own_folder)
        if vm.can_be_restored and episode and episode == self._episode:
            means = "snapshot" if vm.qmp else "reset_command"
            raise SetupError(
                f"the VM at {vm.url} is unchanged by its {means}, "
                "which must belong to this VM and have taken effect when it returns"
            )
        if _mark_of(start) in played:
            fix = "Restore it to an older state" if vm.can_be_restored else HOW_TO_RESTORE
            raise AlreadyPlayedError(
                f"{start.name} was already played on the VM at {vm.url}, and what was done then "
                f"could make it pass. {fix}"
            )
        if missing := missing_applications(guest, start.applications):
            raise SetupError(
                f"{start.name} needs {', '.join(missing)}, which the VM at {vm.url} lacks. "
                f"Run `gui-gym doctor {' '.join(f'--install {name}' for name in missing)}`"
            )

    def _tidy(self, last: VmStart | None, start: VmStart) -> None:
        """Do what can be done without a restore."""
        if last and last.clean_up:
            last.clean_up(self.guest)
        if self.guest.is_waa and not start.clean_up:
            for route in ("/setup/close_all", "/setup/clear_task_files"):
                self.guest.request(route, json={})
                self.guest.settle()

    def _describe(self, start: VmStart, vm: Vm) -> str:
        parts = [f"{'WAA' if self.guest.is_waa else 'OSWorld'} VM ({self.guest.platform})"]
        if "notepad" in start.applications and self.guest.platform != "windows":
            parts.append(_announce_stand_in())
        if not (vm.can_be_restored or start.clean_up):
            parts.append("not restored between tasks")
        if self._settings.clean_desktop:
            parts.append("clean desktop")
        return ", ".join(parts)

    def _keep_clicks_apart(self, point: tuple[int, int]) -> None:
        """Two single clicks must not become a double click, however quick the agent."""
        when, where = self._last_click
        if all(abs(a - b) <= 8 for a, b in zip(point, where, strict=True)):
            time.sleep(max(0, when + _DOUBLE_CLICK_SECONDS - time.monotonic()))

    def _act(
        self, events: Sequence[Event], played: str = "", *, settle: bool = True, longer: float = 0
    ) -> None:
        guest = self.guest
        quiet, limit = guest.settling
        settling = (quiet + longer, limit + longer) if settle and quiet else (0, 0)
        window_class = self._start.window_classes.get(guest.platform, "") if self._start else ""
        record = (guest.own_folder, self._episode, played, window_class)
        self._real_size = Size(*guest.on_screen("act_in_episode", *record, events, *settling))
        self._look = None


def _mark_of(start: VmStart) -> str:
    return hashlib.blake2b(start.name.encode(), digest_size=12).hexdigest()


@functools.cache
def _announce_stand_in() -> str:
    _log.warning("Notepad tasks run on mousepad, a stand-in: their scores are not WAA scores")
    return "mousepad (a stand-in for Notepad)"
