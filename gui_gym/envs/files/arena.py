"""The JSON task files of Windows Agent Arena and OSWorld."""

import copy
import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field, TypeAdapter

from gui_gym.controllers.protocol import Start
from gui_gym.controllers.vm import VmStart
from gui_gym.envs.files import episode
from gui_gym.envs.files.checks import KINDS, Checklist, NamedCheck
from gui_gym.envs.files.local import LocalStart, NeedsVmError, local_start
from gui_gym.envs.files.scoring import Evaluator, Scorer
from gui_gym.envs.files.source import TaskFile
from gui_gym.envs.files.steps import WrittenStep, downloads_of
from gui_gym.envs.task import Task
from gui_gym.rewards import Milestone
from gui_gym.rewards.getters.spec import Spec, plain

WAA_STEPS, OSWORLD_STEPS = 50, 15
"""The limits with which ScaleCUA runs the two benchmarks."""

_WAA_MILESTONES = Path(__file__).parents[1] / "waa" / "milestones.yaml"
_PRIVATE_PROXY = re.compile(r"--proxy-server=\S{0,500}@\S*")
_TITLES = {
    "chrome": "Google Chrome$",
    "msedge": r"Microsoft\W*Edge$",
    "libreoffice": r"LibreOffice \w+$",
    "vlc": "VLC media player$",
    "vscode": "Visual Studio Code",
    "notepad": "Notepad$",
    "paint": "Paint$",
    "calculator": "^Calculator$",
    "clock": "^Clock$",
    "settings": "^Settings$",
    "fileexplorer": "File Explorer$|^(Home|This PC|Desktop|Documents|Downloads|Pictures)$",
}

Additions = Mapping[str, Checklist]
"""By the stem of a task's file, in lower case."""


class _Written(Spec):
    instruction: str = Field(min_length=1)
    evaluator: Evaluator
    config: list[WrittenStep] = []  # noqa: RUF012
    related_apps: list[str] = []  # noqa: RUF012


_TASK, _ADDITIONS = TypeAdapter(_Written), TypeAdapter(dict[str, Checklist])


def recognises(file: TaskFile) -> bool:
    """Whether a file is meant as such a task, even if it lacks a part."""
    keys = set(map(plain, file.data)) if isinstance(file.data, dict) else set()
    return bool(keys & {"instruction", "evaluator"})


def read_additions(path: Path) -> Additions:
    """Read a YAML file of milestones, guards and further conditions of success, by task name."""
    file = TaskFile(path)
    additions = file.validate(_ADDITIONS, file.data or {})
    for name, checklist in additions.items():
        for kind in {each.kind for each in checklist.walk() if "vm" not in KINDS[each.kind].places}:
            file.refuse(f"`{kind}` cannot be read in an imported task", name)
    return {name.rpartition("/")[2].lower(): checks for name, checks in additions.items()}


@functools.cache
def _built_in() -> Additions:
    return read_additions(_WAA_MILESTONES)


def normal_form(data: Any) -> Any:
    """Drop the private proxy and its login, which one copy of WAA gives to Chrome."""
    if isinstance(data, dict):
        return {key: normal_form(value) for key, value in data.items()}
    if isinstance(data, list):
        return [normal_form(each) for each in data if not _PRIVATE_PROXY.fullmatch(str(each))]
    return _PRIVATE_PROXY.sub("", data) if isinstance(data, str) else data


def load(file: TaskFile, additions: Additions) -> list[Task]:
    """Read one task."""
    data, stem = normal_form(file.data), file.path.stem.lower()
    if "result" in data and isinstance(data.get("evaluator"), dict):  # As in WAA's guide.
        data["evaluator"] = {"result": data.pop("result"), **data["evaluator"]}
    written = published = file.validate(_TASK, data)
    if repair := _REPAIRS.get(stem):
        written = file.validate(_TASK, _repaired(data, repair))
    added = _merged(_built_in().get(stem), additions.get(stem))
    is_waa = bool(re.search(r'(?i)-w[o0]s(-\d)?"|"[a-z]:[\\/]', file.text))
    scorer = Scorer(written.evaluator)
    upstream = Scorer(published.evaluator.model_copy(update={"postconfig": scorer.postconfig}))
    is_feasible = written.evaluator.is_feasible
    milestones = [*_derived(written, scorer), *(each.as_milestone() for each in added.milestones)]
    task = Task(
        name=file.name,
        start=_start(file, written, scorer, added, is_waa),
        instruction=written.instruction,
        evaluator=lambda state: scorer.score(state) * added.succeeds(state),
        upstream_evaluator=upstream.upstream_score,
        milestones=list({each.name: each for each in milestones}.values()) if is_feasible else (),
        guards=[each.as_guard() for each in added.guards],
        feasible=is_feasible,
        max_steps=WAA_STEPS if is_waa else OSWORLD_STEPS,
    )
    note = [*(each.note_given for each in scorer.comparisons), *(x.note for x in added.walk())]
    return [episode.begun(task, file, note, lambda x: scorer.is_solved(x) and added.succeeds(x))]


def _merged(*checklists: Checklist | None) -> Checklist:
    given = [each for each in checklists if each]
    return Checklist.model_construct(
        success=[check for each in given for check in each.success],
        milestones=[check for each in given for check in each.milestones],
        guards=[check for each in given for check in each.guards],
    )


def _derived(written: _Written, scorer: Scorer) -> Iterator[Milestone]:
    # What the set-up starts might come to the front late, and so pay for doing nothing.
    if not any(step.type in ("open", "launch") for step in written.config):
        names = [
            *episode.applications_named(written.related_apps),
            *map(plain, written.related_apps),
        ]
        for name in dict.fromkeys(name for name in names if name in _TITLES):
            check = {"name": f"{name} is in front", "window": _TITLES[name], "sticky": True}
            yield NamedCheck.model_validate(check).as_milestone()
    yield from scorer.milestones(given={file.path for file in downloads_of(written.config)})


def _start(
    file: TaskFile, written: _Written, scorer: Scorer, added: Checklist, is_waa: bool
) -> Start:
    is_linux = "/home/user" in file.text
    on_vm: VmStart = episode.vm_start(
        file,
        file.name,
        written.config,
        written.related_apps,
        "windows" if is_waa else "linux" if is_linux else None,
    )
    if is_waa:
        return on_vm
    readings = [x for each in scorer.comparisons for x in (each.result, each.expected) if x]
    try:
        for check in added.walk():
            if "desktop" not in KINDS[check.kind].places:
                raise NeedsVmError(f"has a `{check.kind}` check")
        start = local_start(written.config, written.evaluator.postconfig, readings)
    except NeedsVmError as reason:
        start = LocalStart(
            obstacle=f"{file.name} cannot run on the local desktop, because it {reason}. "
            "Give the address of an OSWorld VM as url=; docs/vm.md says how to start one"
        )
    return replace(start, on_vm=on_vm)


def _repaired(data: Any, repair: Callable[[Any], None]) -> Any:
    """A file that has been changed since may no longer have the fault."""
    changed = copy.deepcopy(data)
    try:
        repair(changed)
    except LookupError, TypeError, AttributeError, StopIteration:
        return data
    return changed


def _downloads(steps: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    for step in steps:
        if step["type"] == "download":
            yield from ((step, file) for file in step["parameters"]["files"])


def _spell_as_the_instruction(task: Any) -> None:
    result = task["evaluator"]["result"]
    result["path"] = result["path"].replace("DownloadssBackup", "DownloadsBackup")


def _expect_the_download(task: Any) -> None:
    """The expected file lay in the guest, where the agent could make it equal its own."""
    path = task["evaluator"]["expected"]["path"]
    url = next(file["url"] for _, file in _downloads(task["config"]) if file["path"] == path)
    task["evaluator"]["expected"] = {"type": "cloud_file", "path": url}


def _withhold_the_checker(task: Any) -> None:
    """The script that scores the task lay in the guest, for the agent to read and edit."""
    step = next(step for step, file in _downloads(task["config"]) if file["path"] == "eval.sh")
    task["config"].remove(step)
    task["evaluator"].setdefault("postconfig", []).append(step)


_REPAIRS: dict[str, Callable[[Any], None]] = {
    "5548314e-d807-4e9e-97e9-b3a4f9fd634f-wos": _spell_as_the_instruction,
    "b8ab0ae1-d2b4-4e6f-b609-df7d76b456d7-wos": _expect_the_download,
    "c59742c0-4323-4b9d-8a02-723c251deaa0": _expect_the_download,
    "5c1075ca-bb34-46a3-a7a0-029bd7463e79": _withhold_the_checker,
}
