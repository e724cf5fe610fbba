"""The processes of one episode, from their start to their end."""

import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Protocol

from gui_gym import actions
from gui_gym.controllers.desktop.activity import Activity
from gui_gym.controllers.desktop.application import Application
from gui_gym.controllers.desktop.clock import Clock
from gui_gym.controllers.desktop.display import Display
from gui_gym.controllers.desktop.editor import Editor
from gui_gym.controllers.desktop.home import Home
from gui_gym.controllers.desktop.input import Hands
from gui_gym.controllers.desktop.isolation import choose_isolation
from gui_gym.controllers.desktop.office import Office
from gui_gym.controllers.desktop.programs import find_faketime, require_programs
from gui_gym.controllers.desktop.sandbox import Sandbox
from gui_gym.controllers.desktop.tree import Window, read_elements
from gui_gym.controllers.protocol import Screen
from gui_gym.elements import Size
from gui_gym.errors import ApplicationLostError, BackendError
from gui_gym.settings import Settings

STEP_MILLISECONDS = 8000
_HOP_MILLISECONDS = 250
_QUIET_HOPS = 6
_MOST_HOPS = 30
_FRAME_MILLISECONDS = 100
_GLIB_REST_SECONDS = 0.11
_START_MILLISECONDS = -3_000_000
_SCRATCH_VARIABLES = ("TMPDIR", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR")
_GTK = {
    "DBUS_SESSION_BUS_ADDRESS": "disabled:",
    "GDK_GL": "disable",
    "GDK_RENDERING": "image",
    "GIO_USE_VFS": "local",
    "GIO_USE_VOLUME_MONITOR": "unix",
    "GSETTINGS_BACKEND": "keyfile",
    "GTK_IM_MODULE": "gtk-im-context-simple",
    "USER": "user",
}
_PROFILE = Path(__file__).with_name("profile")


class Program(Protocol):
    """An application, and our line to it. A line that is dead or silent raises `OSError`."""

    command: Sequence[str]
    environment: dict[str, str]
    descriptors: Sequence[int]

    def has_started(self) -> bool:
        """Whether it can be looked at. Asked over and over once it has been launched."""

    def look(self, tree: bool) -> tuple[Sequence[Window], Any]:
        """Return its windows, if `tree`, and its state."""


class Desktop:
    """Shows one application. Its time passes only in `perform`."""

    def __init__(self, start: Application, size: Size, settings: Settings) -> None:
        require_programs(start.name)
        self.start, self.size, self.settings = start, size, settings
        self._cleanup = ExitStack()
        self._activity = Activity()
        self._cleanup.callback(self._activity.close)
        with _breakage():
            self.sandbox = Sandbox(choose_isolation(settings), settings.timeout)
        self.home = Home(self.sandbox.folder / "home")
        self._step_time = -STEP_MILLISECONDS
        self.has_settled = True
        """False if the screen was still changing when the last step's time ran out."""

    def open(self) -> None:
        """Start everything, and wait until the application has drawn its first screen."""
        try:
            with _breakage():
                self._launch()
                self._await_window()
        except (ApplicationLostError, BackendError) as error:
            raise BackendError(
                f"{self.start.name} did not start: {error}. {self.sandbox.log}"
            ) from error

    def perform(self, action: actions.Action) -> None:
        """Do an action, and pass time until the screen is still."""
        with _breakage():
            self._deadline = time.monotonic() + self.settings.timeout
            self.home.restore_real_times()
            # However many hops the last step took, this one begins at the same time.
            self._step_time += STEP_MILLISECONDS
            self._hop(self._step_time - self._clock.milliseconds)
            if isinstance(action, actions.Wait):
                self._hop(round(action.seconds * 1000))
            else:
                for milliseconds in self._hands.perform(action):
                    self._catch_up()
                    if milliseconds:
                        self._hop(milliseconds)
                self._catch_up()
            self._step_time = self._clock.milliseconds
            self._settle()
            if not self._display.shows_file_dialog():
                self.home.date_folders()
            elif self.home.hide_real_times():
                self._await_file_list()

    def observe(self, *, screenshot: bool, tree: bool) -> Screen:
        """Look at the screen."""
        with _breakage():
            pixels = self._display.screenshot() if screenshot else None
            try:
                windows, app = self._program.look(tree)
            except OSError as error:
                self._display.server.sync()  # An application also ends when its X server does.
                what = "stopped responding" if isinstance(error, TimeoutError) else "was closed"
                raise ApplicationLostError(f"the application {what}") from error
            if len(windows) > 1:
                order = {window: n for n, window in enumerate(self._display.stacking())}
                windows = sorted(windows, key=lambda each: order.get(each[0], 0))
        elements, cut = read_elements(windows, self.size) if tree else (None, False)
        return Screen(pixels, elements, cut, app)

    def close(self) -> None:
        """Have everything ended, without waiting for that."""
        self.sandbox.close()
        self._cleanup.close()

    def _launch(self) -> None:
        sandbox, timeout = self.sandbox, self.settings.timeout
        self._deadline = time.monotonic() + timeout
        self.home.fill(self.start.files)
        shutil.copytree(_PROFILE, sandbox.folder / "fixed/profile")
        self._clock = Clock(sandbox.folder / "fixed/clock", _START_MILLISECONDS)
        self._cleanup.callback(self._clock.close)
        fixed, state, display = map(sandbox.inside, ("fixed", "state", "display"))
        plain = {"PATH": "/nowhere", "LANG": "C.UTF-8", "TZ": "UTC0", "HOME": display}
        plain["FONTCONFIG_FILE"] = f"{fixed}/profile/fonts.conf"
        frozen = plain | {
            "LD_PRELOAD": find_faketime(),
            "FAKETIME_TIMESTAMP_FILE": f"{fixed}/clock",
            "FAKETIME_NO_CACHE": "1",
            "NO_FAKE_STAT": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
        }
        self._display = Display(sandbox, self._activity, self.size, frozen, timeout, self._cleanup)
        self._hands = Hands(self._display.server)
        openbox = (
            "/usr/bin/openbox",
            "--sm-disable",
            "--config-file",
            f"{fixed}/profile/openbox.xml",
        )
        self._activity.watch(sandbox.start(openbox, plain | self._display.environment))
        self._catch_up()
        kind = Editor if self.start.name == "notepad" else Office
        self._program: Program = kind(self.start, sandbox, timeout, self._cleanup)
        environment = frozen | self._display.environment | self._program.environment
        if kind is Office:
            environment["FAKETIME"] = self._clock.reading
        environment |= _GTK | {"HOME": sandbox.inside("home"), "XDG_CONFIG_HOME": f"{state}/config"}
        environment |= dict.fromkeys(_SCRATCH_VARIABLES, state)
        shutil.copytree(_PROFILE / "config", sandbox.folder / "state/config")
        program = self._program
        self._activity.watch(
            sandbox.start(program.command, environment, program.descriptors, faces_agent=True)
        )

    def _await_window(self) -> None:
        server = self._display.server
        self._leader = 0
        while True:
            self._catch_up()
            if self._program.has_started() and server.windows(server.root, "_NET_CLIENT_LIST"):
                break
            if time.monotonic() > self._deadline:
                raise TimeoutError
            self._hop(10)
        [window, *_] = server.windows(server.root, "_NET_CLIENT_LIST")
        [self._leader] = server.windows(window, "WM_CLIENT_LEADER")
        for moment in (self._step_time - STEP_MILLISECONDS, self._step_time):
            self._hop(moment - self._clock.milliseconds)
            self._settle()
        self._program.look(tree=True)  # The first look is the slow one.
        self._catch_up()

    def _await_file_list(self) -> None:
        """The dialog hears of new file times at once, unless GLib is resting from such news."""
        self._display.remember()
        for rest in (0, _GLIB_REST_SECONDS):
            time.sleep(rest)
            self._hop(0)
            self._hop(_FRAME_MILLISECONDS)
            if self._display.has_changed():
                break
        self._settle()

    def _settle(self) -> None:
        """Toolbars are redrawn by timers long after an action, so quiet alone proves nothing."""
        quiet = 0
        self._display.remember()
        for _ in range(_MOST_HOPS):
            self._hop(_HOP_MILLISECONDS)
            quiet = 0 if self._display.has_changed() else quiet + 1
            if quiet == _QUIET_HOPS:
                break
        self.has_settled = quiet == _QUIET_HOPS

    def _hop(self, milliseconds: int) -> None:
        self._clock.set(self._clock.milliseconds + milliseconds)
        self._display.server.nudge(self._leader)
        self._catch_up()

    def _catch_up(self) -> None:
        self._display.server.sync()
        if not self._activity.await_idle(self._deadline - time.monotonic()):
            self._display.server.sync()
            raise ApplicationLostError("the application stopped responding")


@contextmanager
def _breakage() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BackendError(f"the desktop broke: {str(error) or 'it timed out'}") from error
