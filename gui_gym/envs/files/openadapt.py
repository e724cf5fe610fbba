"""The YAML task files of openadapt-evals, recast as checks of our own."""

import re
from difflib import SequenceMatcher
from typing import Annotated, Literal, Self

from pydantic import Field, TypeAdapter, model_validator

from gui_gym.envs.files import episode
from gui_gym.envs.files.checks import KINDS, Check
from gui_gym.envs.files.source import TaskFile
from gui_gym.envs.files.steps import ShortStep
from gui_gym.envs.task import Task
from gui_gym.errors import ConfigError
from gui_gym.rewards import Milestone, State
from gui_gym.rewards.getters.spec import ANY_CASE, Spec, plain

_FUZZY = 0.8
_MOST_FUZZY_CHARACTERS = 10_000
_NEEDS = {"command": "run", "screenshot": "description", "file": "path", "python": "code"}


class _Written(Spec):
    check: Annotated[Literal["command", "screenshot", "file", "python"], ANY_CASE]
    name: str = ""
    run: str = ""
    expect: str = ""
    match: Annotated[Literal["exact", "contains", "regex", "fuzzy"], ANY_CASE] = "exact"
    description: str = ""
    path: str = ""
    exists: bool = True
    contains: str = ""
    code: str = ""

    _ours: Check

    @model_validator(mode="after")
    def _recast(self) -> Self:
        if not getattr(self, _NEEDS[self.check]):
            raise ConfigError(f"a {self.check} check needs `{_NEEDS[self.check]}`")
        file = {"file": self.path} | ({"contains": self.contains} if self.contains else {})
        ours = {
            "command": {"command": self.run, **self._test()},
            "screenshot": {"screenshot": self.description},
            "file": file if self.exists else {"not": {"file": self.path}},
            "python": {"command": ["python", "-c", self.code], "equals": "True"},
        }
        self._ours = Check.model_validate(ours[self.check])
        return self

    def __call__(self, state: State) -> bool:
        if (self.check, self.match) != ("command", "fuzzy"):
            return self._ours(state)
        printed = KINDS["command"].read(state, self.run).strip()[:_MOST_FUZZY_CHARACTERS]
        return SequenceMatcher(None, printed, self.expect.strip()).ratio() >= _FUZZY

    def note(self, state: State) -> None:
        self._ours.note(state)

    def _test(self) -> dict[str, str]:
        wanted = self.expect.strip()
        if wanted == "1" and re.search(r"Get-Process.*Count", self.run):
            return {"matches": r"\A\s*[1-9]\d*\s*\Z"}  # Browsers and LibreOffice run several.
        if self.match == "contains":
            before, after = (r"\b" if re.match(r"\w", x) else "" for x in (wanted[:1], wanted[-1:]))
            return {"matches": before + re.escape(wanted) + after}  # "not_cleared" is no "cleared".
        return {"matches": self.expect} if self.match == "regex" else {"equals": wanted}


class _Task(Spec):
    name: str = ""
    setup: list[ShortStep] = []  # noqa: RUF012
    evaluate: list[_Written] = Field(min_length=1)
    combine: Annotated[Literal["and", "or"], ANY_CASE] = "and"
    milestones: list[_Written] = []  # noqa: RUF012
    max_steps: int = Field(15, ge=1)


_TASK = TypeAdapter(_Task)


def recognises(file: TaskFile) -> bool:
    """Whether a file is meant as such a task. Its instruction is called `name`."""
    keys = set(map(plain, file.data)) if isinstance(file.data, dict) else set()
    return "instruction" not in keys and bool(keys & {"evaluate", "setup"})


def load(file: TaskFile) -> list[Task]:
    """Read one task. Screens on the way stay reached; the last milestone and facts must hold."""
    written, name = file.validate(_TASK, file.data), file.path.stem
    needs = all if written.combine == "and" else any

    def succeeds(state: State) -> bool:
        return needs(check(state) for check in written.evaluate)

    milestones = [
        Milestone(
            each.name.replace(",", "") or f"milestone {number}",
            each,
            sticky=each.check == "screenshot" and number < len(written.milestones),
        )
        for number, each in enumerate(written.milestones, 1)
    ]
    task = Task(
        name=name,
        start=episode.vm_start(file, file.name, written.setup),
        instruction=written.name or name,
        evaluator=succeeds,
        milestones=milestones,
        max_steps=written.max_steps,
    )
    note = [each.note for each in (*written.evaluate, *written.milestones)]
    return [episode.begun(task, file, note, succeeds)]
