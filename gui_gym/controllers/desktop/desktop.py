"""The processes of one episode, from their start to their end."""

import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, Protocol

from gui_gym import actions
from gui_gym.controllers.desktop import environment
from gui_gym.controllers.desktop.activity import Activity
from gui_gym.controllers.desktop.application import Application
from gui_gym.controllers.desktop.clock import Clock
from gui_gym.controllers.desktop.display import Display
from gui_gym.controllers.desktop.editor import Editor
from gui_gym.controllers.desktop.home import Home
from gui_gym.controllers.desktop.input import Hands
from gui_gym.controllers.desktop.isolation import choose_isolation
from gui_gym.controllers.desktop.office import Office
from gui_gym.controllers.desktop.pace import STEP_MILLISECONDS, Pace
from gui_gym.controllers.desktop.programs import require_programs
from gui_gym.controllers.desktop.sandbox import Sandbox
from gui_gym.controllers.desktop.tree import Window, read_elements
from gui_gym.controllers.protocol import Screen
from gui_gym.elements import Size
from gui_gym.errors import ApplicationLostError, BackendError
from gui_gym.settings import Settings

_FRAME_MILLISECONDS = 100
_GLIB_REST_SECONDS = 0.11
_START_MILLISECONDS = -3_000_000
_KILLED = 128
_OPENBOX = ("/usr/bin/openbox", "--sm-disable")
_PROFILE = Path(__file__).with_name("profile")


class Program(Protocol):
    """An application, and our line to it. A line that is dead or silent raises `OSError`."""

    command: Sequence[str]
    variables: dict[str, str]
    descriptors: Sequence[int]

    def has_started(self) -> bool:
        """Whether it can be looked at. Asked over and over once it has been launched."""

    def is_working(self) -> bool:
        """Whether it is in the middle of work that needs more time to pass."""

    def look(self, tree: bool) -> tuple[Sequence[Window], Any]:
        """Return its windows, if `tree`, and its state."""


class Desktop:
    """Shows one application. Its time passes only in `perform`."""

    def __init__(self, start: Application, size: Size, settings: Settings) -> None:
        require_programs(start.name)
        self.start, self.size, self.settings = start, size, settings
        self._cleanup = ExitStack()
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
            self.home.restore_real_times()
            # However many hops the last step took, this one begins at the same time.
            self._pace.hop_to(self._step_time + STEP_MILLISECONDS)
            for milliseconds in self._hands.perform(action):
                self._catch_up()
                if milliseconds:
                    self._pace.hop(milliseconds)
            self._catch_up()
            self._step_time = self._clock.milliseconds
            self.has_settled = self._settle()
            if self._focus_new_file_dialog():
                self.has_settled = self._settle()
            if not self._display.file_dialogs:
                self.home.date_folders()
            elif self.home.hide_real_times():
                self._await_file_list()

    def observe(self, *, screenshot: bool, tree: bool) -> Screen:
        """Look at the screen."""
        with _breakage():
            if self.sandbox.exit_status(self._window_manager) is not None:
                raise ConnectionError("its X server or window manager has ended")
            pixels = self._display.screenshot() if screenshot else None
            windows, app = self._look(tree)
            windows = self._display.stacked(windows)
        elements, cut = read_elements(windows, self.size) if tree else (None, False)
        return Screen(pixels, elements, cut, app)

    def close(self) -> None:
        """Have everything ended, without waiting for that."""
        self.sandbox.close()
        self._cleanup.close()

    def _launch(self) -> None:
        sandbox, timeout, cleanup = self.sandbox, self.settings.timeout, self._cleanup
        self.home.fill(self.start.files)
        shutil.copytree(_PROFILE, sandbox.folder / "fixed/profile")
        shutil.copytree(_PROFILE / "config", sandbox.folder / "state/config")
        self._clock = Clock(sandbox.folder / "fixed/clock", _START_MILLISECONDS)
        self._activity = activity = cleanup.enter_context(closing(Activity()))
        cleanup.callback(self._clock.close)
        plain, frozen = environment.plain(sandbox), environment.frozen_time(sandbox)
        self._display = Display(sandbox, activity, self.size, plain | frozen, timeout, cleanup)
        self._hands = Hands(self._display.server)
        self._pace = Pace(self._clock, self._display, activity, timeout)
        plain |= self._display.variables
        rules = f"{sandbox.inside('fixed')}/profile/openbox.xml"
        self._window_manager = sandbox.start((*_OPENBOX, "--config-file", rules), plain)
        activity.watch(self._window_manager)
        self._pace.catch_up()
        self._program: Program = (
            Editor(self.start, sandbox, timeout, cleanup)
            if self.start.name == "notepad"
            else Office(self.start, sandbox, self._clock, timeout, cleanup)
        )
        variables = plain | frozen | environment.gtk_session(sandbox) | self._program.variables
        self._application = sandbox.start(
            self._program.command, variables, self._program.descriptors, faces_agent=True
        )
        activity.watch(self._application)

    def _await_window(self) -> None:
        deadline = time.monotonic() + self.settings.timeout
        self._pace.catch_up()
        while not (self._program.has_started() and (leader := self._display.leader())):
            if (status := self.sandbox.exit_status(self._application)) is not None:
                raise ConnectionError(f"it ended with status {status}")
            if time.monotonic() > deadline:
                raise TimeoutError
            self._pace.hop(10)
        self._pace.doorbell = leader
        for moment in (self._step_time - STEP_MILLISECONDS, self._step_time):
            self._pace.hop_to(moment)
            self._settle()
        self._look(tree=True)  # The first look is the slow one.
        self._pace.catch_up()

    def _catch_up(self) -> None:
        self._pace.catch_up()
        self._focus_new_file_dialog()

    def _focus_new_file_dialog(self) -> bool:
        if is_new := self._display.focus_new_file_dialog():
            self._pace.catch_up()
        return is_new

    def _settle(self) -> bool:
        return self._pace.settle(self._is_working)

    def _is_working(self) -> bool:
        with self._loss():
            return self._program.is_working()

    def _look(self, tree: bool) -> tuple[Sequence[Window], Any]:
        with self._loss():
            return self._program.look(tree)

    @contextmanager
    def _loss(self) -> Iterator[None]:
        """Say whose fault it is that the application does not answer."""
        try:
            yield
        except TimeoutError as error:
            self._activity.await_idle(0)  # Raises if a signal has stopped it in mid-answer.
            self._display.server.sync()
            raise ApplicationLostError("the application stopped responding") from error
        except ConnectionError as error:
            status = self.sandbox.await_exit(self._application)
            self._display.server.sync()  # An application also ends when its X server does.
            if status > _KILLED:  # Perhaps for want of memory. A replay shows whose fault it is.
                raise BackendError(f"the application died of signal {status - _KILLED}") from error
            raise ApplicationLostError("the application was closed") from error

    def _await_file_list(self) -> None:
        """The dialog hears of new file times at once, unless GLib is resting from such news."""
        self._display.remember()
        for rest in (0, _GLIB_REST_SECONDS):
            time.sleep(rest)
            self._pace.catch_up()
            self._pace.hop(_FRAME_MILLISECONDS)
            if self._display.has_changed():
                break
        self._settle()


@contextmanager
def _breakage() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BackendError(f"the desktop broke: {str(error) or 'it timed out'}") from error
