"""The steps of `config` and `postconfig`. Every one runs in the guest."""

import logging
import re
import sqlite3
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from pydantic import Field, PlainValidator, ValidationInfo

from gui_gym.config import unknown
from gui_gym.errors import BackendError, ConfigError, ServiceError
from gui_gym.rewards.getters import Look
from gui_gym.rewards.getters.downloads import GivenFile
from gui_gym.rewards.getters.look import CANNOT_START
from gui_gym.rewards.getters.profile import CHROME, EDGE, Browser, database
from gui_gym.rewards.getters.spec import Loading, Spec, arguments_for

Command = Annotated[str | list[str], Field(min_length=1)]

_WINDOW_SECONDS, _UNTIL_SECONDS, _POLL_SECONDS = 5, 60, 0.3
_SECONDS_FROM_1601_TO_1970 = 11_644_473_600
_LINK_FOLLOWED = 0x30000000
_PYAUTOGUI = "import pyautogui;"

logger = logging.getLogger(__name__)


class Stage(NamedTuple):
    """Where steps run."""

    look: Look
    is_closing: bool = False
    """After the agent, a missing file or window is its doing, and the score will say so."""

    def pause(self, seconds: float) -> None:
        """Wait for something that gives no sign. A guest with a clock of its own has `pause`."""
        getattr(self.look.guest, "pause", time.sleep)(seconds)


class Download(Spec):
    """A file to put in the guest."""

    url: GivenFile
    path: str


class _Upload(Spec):
    local_path: GivenFile
    path: str


class _Until(Spec):
    returncode: int | None = None
    stdout: str | None = None
    stderr: str | None = None


class _Visit(Spec):
    url: str
    title: str = ""
    visit_time_from_now_in_seconds: float = 0


def _download(stage: Stage, *, files: list[Download]) -> None:
    for file in files:
        stage.look.guest.write_file(file.path, file.url.read())


def _upload(stage: Stage, *, files: list[_Upload]) -> None:
    for file in files:
        stage.look.guest.write_file(file.path, file.local_path.read())


def _open(stage: Stage, *, path: str) -> None:
    guest = stage.look.guest
    if not stage.is_closing:
        guest.open_file(path)
    elif guest.read_file(path) is not None:
        # The agent may have it open already, so there may be no new window to wait for.
        guest.request("/setup/open_file", json={"path": path})
        guest.settle()


def _filled(stage: Stage, command: Command) -> Any:
    if isinstance(command, list):
        return [_filled(stage, word) for word in command]
    if "{SCREEN_" in command:
        for side, pixels in zip(("WIDTH", "HEIGHT"), stage.look.guest.screen_size, strict=True):
            command = command.replace(f"{{SCREEN_{side}}}", str(pixels))
            command = command.replace(f"{{SCREEN_{side}_HALF}}", str(pixels // 2))
    if command.startswith(_PYAUTOGUI):
        # Otherwise nothing is saved by a line that ends in ";;", or with the pointer in a corner.
        command = command.rstrip("; ")
        command = command.replace(_PYAUTOGUI, f"{_PYAUTOGUI} pyautogui.FAILSAFE = False;", 1)
    return command.replace("{CLIENT_PASSWORD}", "password")


def _launch(stage: Stage, *, command: Command, shell: bool = False) -> None:
    words = command.split() if isinstance(command, str) and not shell else command
    stage.look.guest.launch(_filled(stage, words), shell=shell)


def _execute(
    stage: Stage,
    *,
    command: Command,
    shell: bool = False,
    stdout: str = "",
    stderr: str = "",
    until: _Until | None = None,
) -> None:
    """Most exit codes mean nothing, as tasks remove and stop things that may not be there."""
    guest, deadline = stage.look.guest, time.monotonic() + _UNTIL_SECONDS
    while not _has_ended(ended := guest.run(_filled(stage, command), shell=shell), until):
        if time.monotonic() > deadline:
            raise BackendError(f"`until` did not come true in {_UNTIL_SECONDS} s")
        time.sleep(_POLL_SECONDS)
    stage.look.kept.update({stdout: ended.stdout.encode(), stderr: ended.stderr.encode()})
    is_input = any(word.startswith(_PYAUTOGUI) for word in command)
    never_ran = ended.returncode == CANNOT_START and not (shell or stage.is_closing)
    if never_ran or (is_input and ended.returncode):
        raise BackendError(f"a step's command failed: {ended.stderr[-200:].strip()}")
    if ended.returncode:
        logger.info("a step's command ended with %d: %.200s", ended.returncode, ended.stderr)
    if stage.is_closing:
        guest.settle()


def _has_ended(ended: tuple[str, str, int], until: _Until | None) -> bool:
    if until is None or not until.model_fields_set:
        return True
    texts = zip((until.stdout, until.stderr), ended[:2], strict=True)
    return until.returncode == ended[2] or any(part is not None and part in x for part, x in texts)


def _sleep(stage: Stage, *, seconds: Annotated[float, Field(ge=0, le=600)]) -> None:
    stage.pause(seconds)


def _activate(
    stage: Stage, *, window_name: str, strict: bool = False, by_class: bool = False
) -> None:
    """LibreOffice's titles have a hyphen or an em dash, depending on its version."""
    names = dict.fromkeys(
        [window_name, *(re.sub(" [-—] ", x, window_name) for x in (" - ", " — "))]
    )
    deadline = time.monotonic() + (0 if stage.is_closing else _WINDOW_SECONDS)
    activate = stage.look.guest.activate_window
    while not any(activate(name, strict=strict, by_class=by_class) for name in names):
        if time.monotonic() >= deadline:
            logger.info("there is no window %r to activate", window_name)
            return
        time.sleep(_POLL_SECONDS)


def _close(stage: Stage, *, window_name: str, strict: bool = False, by_class: bool = False) -> None:
    stage.look.guest.close_window(window_name, strict=strict, by_class=by_class)


def _post(stage: Stage, route: str, **fields: str) -> None:
    reply = stage.look.guest.request(f"/setup/{route}", json=fields)
    if reply.status != 200 and not stage.is_closing:
        raise BackendError(f"/setup/{route} answered {reply.status} {reply.content!r:.200}")


def _route(route: str) -> Callable[[Stage], None]:
    return lambda stage: _post(stage, route)


def _route_on_path(route: str) -> Callable[..., None]:
    def run(stage: Stage, *, path: str) -> None:
        _post(stage, route, path=path)

    return run


def _create_file(stage: Stage, *, path: str, content: str = "") -> None:
    stage.look.guest.write_file(path, content.encode())


def _open_tabs(stage: Stage, *, urls_to_open: list[str]) -> None:
    if not stage.look.anew().devtools("start"):
        raise BackendError("the browser did not open its debugging port")
    for url in urls_to_open:
        if not stage.look.anew().devtools("open_tab", url):
            raise ServiceError(f"the guest's browser cannot load {url}")


def _close_tabs(stage: Stage, *, urls_to_close: list[str]) -> None:
    for url in urls_to_close:
        if not stage.look.anew().devtools("close_tab", url):
            logger.warning("there is no tab at %s to close", url)


def _history_of(browser: Browser) -> Callable[..., None]:
    def run(stage: Stage, *, history: list[_Visit]) -> None:
        guest, path = stage.look.guest, browser.path(stage.look, "Default/History")
        if guest.platform == "windows":
            guest.run(["taskkill", "/IM", browser.program, "/F"])
        try:
            guest.write_file(path, _with_visits(guest.read_file(path) or b"", history))
        except sqlite3.Error as error:
            raise ServiceError(
                f"cannot fill {path}: {error}. Start that browser once before saving the VM"
            ) from error
        guest.write_file(f"{path}-journal", b"")

    return run


def _with_visits(content: bytes, history: Iterable[_Visit]) -> bytes:
    """The profile's own file is refilled, as its tables differ from one version to the next."""
    with database(content) as connection:
        connection.executescript("DELETE FROM visits; DELETE FROM urls")
        for visit in history:
            seconds = (
                time.time() + _SECONDS_FROM_1601_TO_1970 - visit.visit_time_from_now_in_seconds
            )
            moment = round(seconds * 1e6)
            row = connection.execute(
                "INSERT INTO urls (url, title, visit_count, last_visit_time) VALUES (?, ?, 1, ?)",
                (visit.url, visit.title, moment),
            ).lastrowid
            connection.execute(
                "INSERT INTO visits (url, visit_time, from_visit, transition) VALUES (?, ?, 0, ?)",
                (row, moment, _LINK_FOLLOWED),
            )
        return connection.serialize()


def _checked_before(_: Stage, *, apps: list[str]) -> None:
    """The controller looks for a task's applications before any step."""


STEPS: dict[str, Callable[..., None]] = {
    "download": _download,
    "upload_file": _upload,
    "create_file": _create_file,
    "open": _open,
    "launch": _launch,
    "execute": _execute,
    "command": _execute,
    "sleep": _sleep,
    "activate_window": _activate,
    "close_window": _close,
    "create_folder": _route_on_path("create_folder"),
    "recycle_file": _route_on_path("recycle"),
    "change_wallpaper": _route_on_path("change_wallpaper"),
    "close_all": _route("close_all"),
    "clear_task_files": _route("clear_task_files"),
    "chrome_open_tabs": _open_tabs,
    "edge_open_tabs": _open_tabs,
    "chrome_close_tabs": _close_tabs,
    "update_browse_history": _history_of(CHROME),
    "update_browse_history_edge": _history_of(EDGE),
    "verify_apps": _checked_before,
    "install_apps": _checked_before,
}


@dataclass(frozen=True)
class SetUpStep:
    """A step with its parameters."""

    type: str
    arguments: Mapping[str, Any]


class _Written(Spec):
    type: str
    parameters: dict[str, Any] = Field(default_factory=dict)


def read_step(written: object, info: ValidationInfo) -> SetUpStep:
    """Check a task file's `{"type": ..., "parameters": ...}`."""
    assert isinstance(info.context, Loading)
    step = _Written.model_validate(written)
    if step.type not in STEPS:
        raise ConfigError(unknown("step", step.type, STEPS))
    return SetUpStep(step.type, arguments_for(STEPS[step.type], step.parameters, info.context))


_SHORT_FORMS = {"open": "path", "launch": "command", "execute": "command", "sleep": "seconds"}


def shell_line(line: str) -> dict[str, Any]:
    """Return how to run a line. cmd.exe would garble the quotes of a script and cut its lines."""
    is_script = re.match(r"\s*(powershell|pwsh|python)(\.exe)?\s+-c", line, re.IGNORECASE)
    return {"command": line.strip(), "shell": not is_script}


def _read_short_step(written: object, info: ValidationInfo) -> SetUpStep:
    written = {"execute": written} if isinstance(written, str) else written
    if isinstance(written, dict) and len(written) == 1 and "type" not in written:
        [(kind, value)] = written.items()
        if kind == "download" and isinstance(value, dict) and "files" not in value:
            value = {
                "files": [{"url": value.get("url"), "path": value.get("dest") or value.get("path")}]
            }
        elif kind in ("execute", "launch") and isinstance(value, str):
            value = shell_line(value) | ({"shell": True} if kind == "launch" else {})
        elif not isinstance(value, dict):
            value = {_SHORT_FORMS.get(kind, "path"): value}
        written = {"type": kind, "parameters": value}
    return read_step(written, info)


WrittenStep = Annotated[SetUpStep, PlainValidator(read_step)]
ShortStep = Annotated[SetUpStep, PlainValidator(_read_short_step)]
"""In YAML, also `launch: notepad` and the like."""


def downloads_of(steps: Iterable[SetUpStep]) -> list[Download]:
    """Return the files that steps put in the guest."""
    return [file for step in steps if step.type == "download" for file in step.arguments["files"]]


def run_steps(steps: Iterable[SetUpStep], stage: Stage) -> None:
    """Run steps in order."""
    for step in steps:
        STEPS[step.type](stage, **step.arguments)
