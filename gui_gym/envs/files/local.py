"""Task files on the local desktop, which has one application, a home folder and no shell."""

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import cast

from gui_gym.actions import Action
from gui_gym.controllers.desktop import Application, DesktopController, application_for
from gui_gym.controllers.desktop.application import Name
from gui_gym.controllers.machines import has_vm
from gui_gym.controllers.protocol import Screen
from gui_gym.controllers.scaling import rescale_action
from gui_gym.controllers.vm import Completed, Guest, VmStart
from gui_gym.elements import Size
from gui_gym.envs.files.gestures import gestures_of
from gui_gym.envs.files.steps import SetUpStep, Stage, downloads_of, run_steps
from gui_gym.envs.task import Task
from gui_gym.errors import ConfigError, SetupError
from gui_gym.rewards.getters import Look, Reading
from gui_gym.rewards.getters.downloads import Resource
from gui_gym.rewards.office.files import UnreadableError
from gui_gym.settings import Settings

OSWORLD_SCREEN = Size(1920, 1080)
_HOME = re.compile(r"^(/home/user|~)(/+|$)")
_OFFICE = ("libreoffice", "soffice")
_CSV = "csv:Text - txt - csv (StarCalc):44,34,UTF-8,,,,false,true,true,false,false,"
_FILE_GETTERS = {"vm_file": "path", "audio_in_slide": "ppt_file_path", "list_directory": "path"}
_GIVEN_GETTERS = ("rule", "rule_relativeTime", "cloud_file")


class NeedsVmError(Exception):
    """Says what a task does that the local desktop cannot."""


def below_home(path: str) -> str | None:
    """Return a guest's path from the home, or `None` if it lies elsewhere."""
    relative = PurePosixPath(_HOME.sub("", path))
    is_outside = relative.is_absolute() or ".." in relative.parts or "\0" in path
    return None if is_outside else str(relative)


def require_local(path: str) -> str:
    """Return a path from the home. The application's profile is not kept there."""
    if (relative := below_home(path)) is None or relative.startswith(".config/"):
        raise NeedsVmError(f"uses {path}")
    return relative


@dataclass(frozen=True)
class LocalStart:
    """An application whose files may have to be downloaded, and steps to run once it is open."""

    name: Name = "calc"
    files: Mapping[str, Resource] = field(default_factory=dict)
    opens: str | None = None
    probe: str = field(default="", repr=False)
    steps: Sequence[SetUpStep] = field(default=(), repr=False)
    on_vm: VmStart | None = field(default=None, repr=False)
    """The same start, for an env that has a VM."""

    obstacle: str = ""
    """Why it needs that VM, if it does."""

    def application(self) -> Application:
        """Fetch the files."""
        contents = {path: file.read() for path, file in self.files.items()}
        return Application(self.name, contents, self.opens, self.probe)

    def make_controller(self, size: Size, settings: Settings) -> LocalController:
        return LocalController(size, settings)


def placed(task: Task, settings: Settings) -> Task:
    """Move an imported task to the VM, if there is one."""
    if has_vm(settings) and isinstance(task.start, LocalStart) and task.start.on_vm:
        return replace(task, start=task.start.on_vm)
    return task


def local_start(
    config: Sequence[SetUpStep], postconfig: Sequence[SetUpStep], readings: Iterable[Reading]
) -> LocalStart:
    """Recast an OSWorld task's set-up: downloads, one `open` or `launch`, and then gestures."""
    files = {require_local(each.path): each.url for each in downloads_of(config)}
    steps = [step for step in config if step.type not in ("sleep", "download")]
    name, opens = _opened(steps.pop(0) if steps else None, files)
    for step in (*steps, *postconfig):
        _require_step(step)
    for reading in readings:
        if reading.type in _FILE_GETTERS:
            paths = reading.arguments[_FILE_GETTERS[reading.type]]
            for path in [paths] if isinstance(paths, str) else paths:
                require_local(path)
        elif reading.type not in _GIVEN_GETTERS:
            raise NeedsVmError(f"is scored with {reading.type}")
    return LocalStart(name, files, opens, steps=steps)


def _opened(step: SetUpStep | None, files: Mapping[str, Resource]) -> tuple[Name, str | None]:
    if step and step.type == "open" and (path := below_home(step.arguments["path"])) in files:
        with contextlib.suppress(ConfigError):
            return application_for(str(path)), path
    if step and step.type == "launch":
        command = step.arguments["command"]
        match command.split() if isinstance(command, str) else command:
            case [program, "--calc" | "--writer" | "--impress" as part] if program in _OFFICE:
                return cast(Name, part.removeprefix("--")), None
    raise NeedsVmError("does not begin by opening LibreOffice")


def _require_step(step: SetUpStep) -> None:
    if step.type in ("execute", "command"):
        command = step.arguments["command"]
        is_known = gestures_of(command) is not None or _csv_export(command)
        if not is_known or step.arguments["until"]:
            raise NeedsVmError("runs a command")
    elif step.type not in ("sleep", "activate_window"):
        raise NeedsVmError(f"has a further `{step.type}` step")


def _csv_export(command: str | Sequence[str]) -> tuple[str, int, str] | None:
    """Return the workbook, the sheet's index and the folder, if a command is the usual export."""
    match command:
        case [program, "--convert-to", kind, "--outdir", folder, book] if program in _OFFICE:
            number = kind.removeprefix(_CSV)
            if number.isdecimal() and int(number) and below_home(book) and below_home(folder):
                return book, int(number) - 1, folder
    return None


class LocalGuest:
    """The part of `Guest` that `local_start` lets a task use."""

    platform, home = "linux", "/home/user"

    def __init__(self, desktop: DesktopController, size: Size) -> None:
        self._desktop, self.screen_size = desktop, size
        self._exports: dict[str | None, bytes | None] = {}

    def read_file(self, path: str) -> bytes | None:
        if (relative := below_home(path)) in self._exports:
            return self._exports[relative]
        return self._desktop.read_file(relative) if relative and relative != "." else None

    def list_folder(self, path: str, *, recursive: bool = False) -> list[str] | None:
        """The desktop lists only files, so an empty folder is as if it were not there."""
        folder = PurePosixPath(below_home(path) or "/")
        names = set()
        for file in map(PurePosixPath, self._desktop.list_files()):
            if folder in file.parents:
                inner = file.relative_to(folder)
                names |= {str(inner), *(f"{parent}/" for parent in inner.parents[:-1])}
        return sorted(name for name in names if recursive or "/" not in name[:-1]) or None

    def run(self, command: str | Sequence[str], *, shell: bool = False) -> Completed:
        if export := _csv_export(command):
            self._export(*export)
        for action in gestures_of(command) or ():
            self._desktop.perform(rescale_action(action, OSWORLD_SCREEN, self.screen_size))
        return Completed("", "", 0)

    def window_titles(self) -> list[str]:
        elements = self._desktop.observe(screenshot=False, tree=True).elements or ()
        return [each.name for each in elements if not each.depth and each.role != "menu"]

    def activate_window(self, name: str, *, strict: bool = False, by_class: bool = False) -> bool:
        """The one application is always in front."""
        return True

    def settle(self) -> None:
        """Every action has."""

    def pause(self, seconds: float) -> None:
        """The application's clock stands still between actions, so a sleep would change nothing."""

    def _export(self, book: str, index: int, folder: str) -> None:
        from gui_gym.rewards.office.printing import export_csv
        from gui_gym.rewards.office.workbook import Workbook

        with contextlib.suppress(UnreadableError):
            if sheet := Workbook(self.read_file(book)).sheet(index):
                path = below_home(f"{folder}/{PurePosixPath(book).stem}-{sheet.name}.csv")
                self._exports[path] = export_csv(sheet)[0].encode()


class LocalController:
    """The desktop controller, with a `guest` for steps and getters."""

    def __init__(self, size: Size, settings: Settings) -> None:
        self._size = size
        self._desktop = DesktopController(size, settings)
        self.read_file, self.list_files = self._desktop.read_file, self._desktop.list_files

    @property
    def backend(self) -> str:
        return self._desktop.backend

    def prepare(self, start: LocalStart) -> None:
        if not start.obstacle and all(file.is_at_hand for file in start.files.values()):
            self._desktop.prepare(start.application())

    def reset(self, start: LocalStart) -> None:
        if start.obstacle:
            raise SetupError(start.obstacle)
        self._desktop.reset(start.application())
        self.guest = cast(Guest, LocalGuest(self._desktop, self._size))
        run_steps(start.steps, Stage(Look(self.guest)))

    def perform(self, action: Action) -> None:
        self._desktop.perform(action)

    def observe(self, *, screenshot: bool, tree: bool) -> Screen:
        return self._desktop.observe(screenshot=screenshot, tree=tree)

    def close(self) -> None:
        self._desktop.close()
