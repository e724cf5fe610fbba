"""Our own YAML task files, for a page, a local application, a VM or an Android device."""

import json
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Annotated, Literal, Self
from urllib.parse import urljoin

from pydantic import Field, PlainValidator, TypeAdapter, model_validator

from gui_gym.actions import Action
from gui_gym.config import unknown
from gui_gym.controllers.android import Android, AndroidStart
from gui_gym.controllers.browser import Page, Response
from gui_gym.controllers.browser.sites import Folder, Request, origin_of
from gui_gym.controllers.desktop import Application, application_for
from gui_gym.controllers.desktop.application import Name
from gui_gym.controllers.protocol import Start
from gui_gym.controllers.vm.applications import APPLICATIONS
from gui_gym.envs.files import episode
from gui_gym.envs.files.checks import (
    KINDS,
    Check,
    Checklist,
    Place,
    Text,
    device_command,
    device_path,
)
from gui_gym.envs.files.local import LocalStart
from gui_gym.envs.files.source import TaskFile
from gui_gym.envs.files.steps import ShortStep
from gui_gym.envs.task import Solution, Task
from gui_gym.errors import ConfigError
from gui_gym.parsing import parse_action
from gui_gym.rewards.getters.downloads import GivenFile, file_beside
from gui_gym.rewards.getters.spec import ANY_CASE, Spec, plain

_KEYS_OF_START = {
    "page": {"origins", "more_tabs", "storage_state", "files", "touch"},
    "application": {"files", "open"},
    "vm": {"setup", "applications"},
    "android": {"files", "commands"},
}
_OFFICE_PROBE = """
def probe(document):
    found = {"text": document.Text.String if hasattr(document, "Text") else None}
    for name in CELLS if hasattr(document, "Sheets") else ():
        sheet, _, address = name.rpartition(".")
        if not sheet or document.Sheets.hasByName(sheet):
            cell = document.Sheets[sheet or 0].getCellRangeByName(address)
            found[name] = (cell.String, cell.Formula)
    return found
"""

Actions = list[Annotated[Action, PlainValidator(lambda text: parse_action(str(text)))]]


@dataclass(frozen=True)
class _SiteFolder(Folder):
    """Task files hold the expected values, so they are not served with the page beside them."""

    def __call__(self, request: Request) -> Response:
        is_task = re.search(r"\.ya?ml(/|$)", request.path, re.IGNORECASE)
        return Response(status=404) if is_task else super().__call__(request)


class _Start(Spec):
    page: Text | None = None
    origins: list[str] = []  # noqa: RUF012
    more_tabs: list[str] = []  # noqa: RUF012
    storage_state: Text | None = None
    touch: bool = False
    application: Annotated[Name, ANY_CASE] | None = None
    files: dict[str, GivenFile] = {}  # noqa: RUF012
    open: str | None = None
    vm: Annotated[Literal["windows", "linux", "any"], ANY_CASE] | None = None
    setup: list[ShortStep] = []  # noqa: RUF012
    applications: list[str] = []  # noqa: RUF012
    android: Text | None = None
    commands: list[Text | Annotated[list[str], Field(min_length=1)]] = []  # noqa: RUF012

    @property
    def place(self) -> Place:
        if self.android:
            return "device"
        return "page" if self.page else "vm" if self.vm else "desktop"

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = self.model_fields_set | ({"application"} if self.open else set())
        if len(kinds := given & _KEYS_OF_START.keys()) != 1:
            raise ConfigError(f"a start needs exactly one of {', '.join(_KEYS_OF_START)}")
        [kind] = kinds
        for key in given - _KEYS_OF_START[kind] - kinds:
            raise ConfigError(f"`{key}` does not go with `{kind}`")
        for name in set(self.applications) - APPLICATIONS.keys():
            raise ConfigError(unknown("application", name, APPLICATIONS))
        return self


class _Task(Checklist):
    name: Text | None = None
    instruction: Text
    start: _Start
    feasible: bool = True
    max_steps: int = Field(30, ge=1)
    solution: Actions | None = None
    near_misses: dict[str, Actions] = {}  # noqa: RUF012

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.feasible != bool(self.success):
            raise ConfigError("a task needs either `success` or `feasible: false`")
        for check in self.walk():
            if check.at and self.start.place != "page":
                raise ConfigError("`at` needs a task on a page")
            if self.start.place not in KINDS[check.kind].places:
                places = " or ".join(KINDS[check.kind].places)
                raise ConfigError(f"a `{check.kind}` check needs a task on a {places}")
        return self


_ONE, _MANY = TypeAdapter(_Task), TypeAdapter(list[_Task])


def recognises(file: TaskFile) -> bool:
    """Whether a file is meant as one such task, or several."""
    first = file.data[0] if isinstance(file.data, list) and file.data else file.data
    return isinstance(first, dict) and bool(set(map(plain, first)) & {"instruction", "start"})


def load(file: TaskFile) -> list[Task]:
    """Read the tasks. Those without a name are named after the file."""
    stem = file.path.stem
    if isinstance(file.data, dict):
        return [_task(file, file.validate(_ONE, file.data), stem)]
    written = file.validate(_MANY, file.data)
    return [_task(file, each, f"{stem}-{number}") for number, each in enumerate(written, 1)]


def _task(file: TaskFile, written: _Task, unnamed: str) -> Task:
    name, checks = written.name or unnamed, list(written.walk())
    try:
        start = _start(file, name, written.start, checks)
    except ConfigError as error:
        file.refuse(str(error), f"the start of {name}")
    task = Task(
        name=name,
        start=start,
        instruction=written.instruction.strip(),
        evaluator=written.succeeds,
        milestones=[each.as_milestone() for each in written.milestones],
        guards=[each.as_guard() for each in written.guards],
        feasible=written.feasible,
        max_steps=written.max_steps,
        solution=_playing(written.solution) if written.solution else None,
        near_misses={label: _playing(actions) for label, actions in written.near_misses.items()},
    )
    return episode.begun(task, file, [each.note for each in checks], written.succeeds)


def _playing(actions: list[Action]) -> Solution:
    return lambda _: iter(actions)


def _start(file: TaskFile, name: str, start: _Start, checks: list[Check]) -> Start:
    if start.page:
        return _page_start(file, start.page, start, checks)
    if start.android:
        return _android_start(start.android, start, checks)
    if start.vm:
        platform = None if start.vm == "any" else start.vm
        key = f"{file.name}/{name}"
        return episode.vm_start(file, key, start.setup, start.applications, platform)
    application = start.application or application_for(start.open or "")
    cells = sorted({cell for each in checks if (cell := each.cell or each.formula)})
    if cells and application != "calc":
        raise ConfigError("only Calc has cells to check")
    is_probed = application != "notepad" and (cells or any(each.document for each in checks))
    probe = f"CELLS = {cells!r}{_OFFICE_PROBE}" if is_probed else ""
    Application(application, dict.fromkeys(start.files, b""), start.open)  # Checks the paths.
    return LocalStart(application, start.files, start.open, probe)


def _android_start(app: str, start: _Start, checks: list[Check]) -> AndroidStart:
    def set_up(android: Android) -> None:
        for path, file in start.files.items():
            android.write(device_path(path), file.read())
        for command in start.commands:
            android.run(*device_command(command))

    erases = "whatever its commands and files overwrite" if start.commands or start.files else ""
    return AndroidStart(
        None if plain(app) == "home" else app,
        set_up=set_up,
        erases=erases,
        checks_tree=any(each.element or each.shows for each in checks),
    )


def _page(file: TaskFile, address: str) -> Page:
    if "://" in address:
        return Page(address, now=datetime.now(UTC))
    path = file_beside(address, file.loading)
    page = Page.of_file(path)
    return replace(page, sites=dict.fromkeys(page.sites, _SiteFolder(path.parent)))


def _page_start(file: TaskFile, address: str, start: _Start, checks: list[Check]) -> Page:
    if any(isinstance(each.source, str) for each in start.files.values()):
        raise ConfigError("a page's `files` are paths or {text: ...}, and not addresses")
    page = _page(file, address)
    probed = {x.script or "text": x.page_script for x in checks if x.page_script and not x.at}
    page = replace(
        page,
        origins=start.origins,
        more_tabs=[urljoin(page.url, each) for each in start.more_tabs],
        storage_state=start.storage_state and file_beside(start.storage_state, file.loading),
        files={name: each.read() for name, each in start.files.items()},
        touch=start.touch,
        probe=f"({{{', '.join(f'{json.dumps(key)}: {each}' for key, each in probed.items())}}})",
    )
    reachable = set(map(origin_of, (page.url, *page.more_tabs, *page.origins)))
    for each in checks:
        if each.at and origin_of(urljoin(page.url, each.at)) not in reachable:
            raise ConfigError(f"a check reads {each.at}, which is not among the `origins`")
    return page
