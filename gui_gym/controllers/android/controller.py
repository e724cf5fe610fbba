"""The Android controller."""

import contextlib
import secrets
import time

from gui_gym.actions import Action, Key, OpenApp, Type, Wait
from gui_gym.controllers.android.apps import packages_named
from gui_gym.controllers.android.automator import Automator, RestlessError
from gui_gym.controllers.android.device import Android, MissingAppError
from gui_gym.controllers.android.frames import Frame, capture
from gui_gym.controllers.android.input import HOME, WAKE_UP, strokes_of
from gui_gym.controllers.android.pool import EPISODE, Pool
from gui_gym.controllers.android.sockets import polling
from gui_gym.controllers.android.start import AndroidStart
from gui_gym.controllers.android.tree import Fields, read_tree
from gui_gym.controllers.machines import Device
from gui_gym.controllers.protocol import Screen
from gui_gym.controllers.scaling import rescale_action, rescale_element, rescale_pixels
from gui_gym.elements import Element, Size
from gui_gym.errors import ActionError, ApplicationLostError, BackendError, SetupError
from gui_gym.settings import Settings

QUIET_SECONDS = 0.25
RESTLESS_QUIETS = 12
"""A screen that never stands still, such as a video's, is given this many times as long."""

_FRAME_ATTEMPTS = 3
_UNLOCK_SECONDS = 2
_EMULATOR_SETTINGS = {
    "window_animation_scale": 0,
    "transition_animation_scale": 0,
    "animator_duration_scale": 0,
    "stay_on_while_plugged_in": 7,
}


class AndroidController:
    """Drives one device at a time, and shows its screen at the env's size."""

    def __init__(self, size: Size, settings: Settings) -> None:
        self._size = self._real_size = size
        self._settings = settings
        self._pool = Pool(settings)
        self._automator: Automator | None = None
        self._start = AndroidStart()
        self._episode = ""
        self._fields = Fields()
        self._settled: Frame | None = None
        self.backend = "Android"

    @property
    def automator(self) -> Automator:
        """What reads the tree of this episode's device."""
        if self._automator is None:
            raise BackendError("no device is in use; call reset first")
        return self._automator

    @property
    def android(self) -> Android:
        """The device of this episode, for checks to read."""
        return self.automator.android

    def prepare(self, start: AndroidStart) -> None:
        """A device shows one task at a time, so nothing can be done ahead."""

    def reset(self, start: AndroidStart) -> None:
        try:
            device, android = self._pool.bring_up()
        finally:
            if self._automator and self._automator.android is not self._pool.guest:
                self._stop_automator()
        self._automator = self._automator or Automator(android)
        android.undo()
        _require_consent(start, device, android)
        self._start, self._fields, self._settled = start, Fields(), None
        self._episode = secrets.token_hex(8)
        android.run("setprop", EPISODE, self._episode)
        self._tidy()
        if start.set_up:
            start.set_up(android)
        self._show(start)
        self.backend = self._describe()
        self._settle()

    def perform(self, action: Action) -> None:
        self._settled = None
        if isinstance(action, Wait):
            time.sleep(action.seconds)
        elif isinstance(action, OpenApp):
            self._open(action.name)
        else:
            action = rescale_action(action, self._size, self._real_size)
            for stroke in strokes_of(action, self._real_size, self.automator):
                stroke()
            if isinstance(action, Type):
                self._fields.note_typing(action.text)
            elif isinstance(action, Key) and len(action.keys) == 1:
                self._fields.note_typing(action.keys)
        self._settle()

    def observe(self, *, screenshot: bool, tree: bool) -> Screen:
        frame, self._settled = self._settled, None
        pixels, elements, cut = None, None, False
        if screenshot:
            pixels = rescale_pixels((frame or self._capture()).pixels(), self._size)
        if tree:
            elements, cut = self._read_tree()
        if self.android.property_(EPISODE) != self._episode:
            raise BackendError(f"{self.android.serial} was restarted or restored in mid-episode")
        return Screen(pixels, elements, cut, self._probe())

    def close(self) -> None:
        try:
            if (android := self._pool.guest) and not android.link.has_failed:
                with contextlib.suppress(BackendError):
                    android.undo()
        finally:
            self._stop_automator()
            self._pool.release()

    def _read_tree(self) -> tuple[tuple[Element, ...], bool]:
        try:
            root = self.automator.dump(outwait=self._start.checks_tree)
        except RestlessError:
            # A video is no fault, but no check may take what cannot be read for absent.
            if self._start.checks_tree:
                raise
            return (), True
        elements, cut = read_tree(root, self._real_size, self._fields)
        return tuple(rescale_element(it, self._real_size, self._size) for it in elements), cut

    def _probe(self) -> object:
        try:
            return self._start.probe(self.android) if self._start.probe else None
        except MissingAppError as error:
            raise ApplicationLostError(f"the app was removed or disabled: {error}") from error

    def _stop_automator(self) -> None:
        if self._automator:
            self._automator.stop()
        self._automator = None

    def _tidy(self) -> None:
        android, automator = self.android, self.automator
        if android.is_emulator:
            for key, value in _EMULATOR_SETTINGS.items():
                android.change_setting("global", key, value)
        android.run("input", "keyevent", WAKE_UP)
        android.attempt("wm", "dismiss-keyguard")
        if all(android.is_locked() for _ in polling(min(_UNLOCK_SECONDS, self._settings.timeout))):
            raise SetupError(f"{android.serial} is locked. Unlock it, and turn on Stay awake")
        wanted = self._settings.uiautomator2
        if android.is_emulator if wanted is None else wanted:
            automator.start()
        if self._start.needs_uiautomator2 and not automator.has_server:
            raise SetupError(
                f"this task's screen never stands still, so only uiautomator2 can read it, and "
                f"that does not run on {android.serial}. On a phone it needs uiautomator2=True"
            )
        if android.is_emulator and automator.has_server and automator.call("getClipboard"):
            automator.call("setClipboard", None, "")

    def _show(self, start: AndroidStart) -> None:
        android = self.android
        app, _, activity = (start.app or "").partition("/")
        package = app and android.package(app)
        for each in filter(None, dict.fromkeys([*start.stop, package])):
            android.run("am", "force-stop", each)
        android.run("input", "keyevent", HOME)
        # An update often renames the activity that a task names, or stops exporting it.
        if package and not (activity and android.launch(f"{package}/{activity}")):
            component = android.launchers()[package]
            if not android.launch(component):
                raise BackendError(f"{android.serial} did not open {component}")

    def _open(self, name: str) -> None:
        launchers = self.android.launchers()
        packages = packages_named(name, launchers)
        if len(packages) != 1:
            problem = "several apps are" if packages else "no app is"
            choices = ", ".join(sorted(packages or launchers))
            raise ActionError(f"{problem} named {name!r:.80}; give one of: {choices}")
        if not self.android.launch(launchers[packages[0]]):
            raise ActionError(f"{packages[0]} cannot be opened")
        self.android.afterwards("am", "force-stop", packages[0])

    def _describe(self) -> str:
        android = self.android
        kind = "emulator" if android.is_emulator else "phone"
        parts = [f"{android.property_('ro.product.model')} ({kind}, API {android.api_level})"]
        parts += ["from a snapshot"] * bool(android.snapshot)
        parts += ["without uiautomator2"] * (not self.automator.has_server)
        return ", ".join(parts)

    def _settle(self) -> None:
        quiet = QUIET_SECONDS if self._settings.quiet is None else self._settings.quiet
        began = still_since = time.monotonic()
        still = self._settled = self._capture()
        limit = began + min(RESTLESS_QUIETS * quiet, self._settings.timeout / 2)
        while time.monotonic() < limit:
            # Frames are costly, so the next is taken when it can settle the matter.
            time.sleep(max(0, still_since + quiet - time.monotonic()))
            taken_at, self._settled = time.monotonic(), self._capture()
            if self._settled.looks_like(still):
                return
            still_since, still = taken_at, self._settled

    def _capture(self) -> Frame:
        link = self.android.link
        for _ in zip(range(_FRAME_ATTEMPTS), polling(self._settings.timeout), strict=False):
            try:
                frame = capture(link)
            except BackendError as error:
                failure = error
                if link.has_failed:
                    break
            else:
                self._real_size = frame.size
                return frame
        self.android.is_blind = True
        raise failure


def _require_consent(start: AndroidStart, device: Device, android: Android) -> None:
    if start.erases and not (android.is_emulator or device.allow_erase):
        raise SetupError(
            f"this task's set-up erases {start.erases}, and {android.serial} is a physical phone. "
            "Use an emulator or, if the phone holds nothing of value, give allow_erase=True"
        )
