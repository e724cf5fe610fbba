"""SPA-Bench's rows, and its splits of cross-app tasks, as tasks."""

import ast
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, model_validator

from gui_gym.controllers.android import AndroidStart
from gui_gym.envs.android.spa.table import has_header, read_rows
from gui_gym.envs.files.source import TaskFile
from gui_gym.envs.task import Task
from gui_gym.rewards.trajectories.judging import JudgedBy
from gui_gym.rewards.trajectories.rubric import Method, Rubric, Subtask
from gui_gym.yaml_files import validated

SPLITS = "cross-app-split"
"""The folder beside a CSV that has a JSON file for each cross-app task."""

recognises = has_header


def _list_of_texts(cell: str) -> object:
    try:
        texts = ast.literal_eval(cell)
    except SyntaxError, ValueError, TypeError, MemoryError, RecursionError:
        texts = None
    if not isinstance(texts, list) or not all(isinstance(x, str) and x.strip() for x in texts):
        raise ValueError(f"write a list such as ['8', 'alarm'], or [] for none, not {cell!r:.80}")
    return texts


class _Row(BaseModel):
    task_identifier: str = Field(pattern=r"^\w[\w.-]*$", max_length=100)
    task_language: Annotated[Literal["ENG", "CHN"], BeforeValidator(str.upper)]
    task_description: str
    golden_steps: int = Field(ge=1, le=1000)
    is_cross_app: bool
    task_app: str | None = None
    task_app_chn: str | None = None
    key_component_final: Annotated[tuple[str, ...] | None, BeforeValidator(_list_of_texts)] = None
    adb_app: str | None = Field(None, pattern=r"^\w+(\.\w+)*$")
    adb_home_page: str | None = Field(None, pattern=r"^[\w.$]+$")

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name in () if self.is_cross_app else ("task_app", "key_component_final", "adb_app"):
            if getattr(self, name) is None:
                raise ValueError(f"{name}: a single-app task needs this")
        text = self.task_description
        if self.task_language == "CHN" and "??" in text and not re.search("[\u4e00-\u9fff]", text):
            raise ValueError("its Chinese has become question marks. Save the original as UTF-8")
        return self

    @property
    def instruction(self) -> str:
        """A single-app description leaves unsaid which app it is about."""
        if self.is_cross_app:
            return self.task_description
        if self.task_language == "CHN":
            return f"“{self.task_app_chn or self.task_app}”应用已经打开。{self.task_description}"
        return f'The app "{self.task_app}" is open. {self.task_description}'


class _Stage(BaseModel, str_strip_whitespace=True):
    app: str = Field(min_length=1)
    task: str = Field(min_length=1)
    history: bool
    memory: str | None


_STAGES = TypeAdapter(dict[str, _Stage])


def load(file: TaskFile) -> list[Task]:
    """Return a CSV's tasks, each named by its language and its identifier."""
    splits = {path.stem.lower(): path for path in (file.path.parent / SPLITS).glob("*.json")}
    tasks: dict[str, Task] = {}
    for line, cells in read_rows(file):
        row = validated(_Row, cells, f"{file.path}: line {line}")
        split = splits.get(row.task_identifier.lower())
        if row.is_cross_app and not split:
            cause = f"a cross-app task needs {SPLITS}/{row.task_identifier}.json beside the CSV"
            file.refuse(cause, f"line {line}")
        task = _task(row, _subtasks(split) if row.is_cross_app and split else ())
        if tasks.setdefault(task.name.lower(), task) is not task:
            file.refuse(f"{row.task_identifier} is given twice", f"line {line}")
    if not tasks:
        file.refuse("there is no task below the header")
    return list(tasks.values())


def _task(row: _Row, subtasks: tuple[Subtask, ...]) -> Task:
    components = () if subtasks else row.key_component_final or ()
    rubric = Rubric(row.task_description, row.golden_steps, components, subtasks)
    app = None if subtasks else "/".join(filter(None, (row.adb_app, row.adb_home_page)))
    return Task(
        name=f"{row.task_language}/{row.task_identifier}",
        start=AndroidStart(app, checks_tree=False),
        instruction=row.instruction,
        rubric=rubric,
        evaluator=JudgedBy(rubric, Method()),
        max_steps=2 * row.golden_steps + 1,
    )


def _subtasks(path: Path) -> tuple[Subtask, ...]:
    file = TaskFile(path)
    entries = file.data.items() if isinstance(file.data, dict) else ()
    stages = file.validate(_STAGES, {k: v for k, v in entries if k.lower().startswith("subtask")})
    names = [f"subtask_{number}" for number in range(1, len(stages) + 1)]
    if not stages or stages.keys() != set(names):
        file.refuse("its keys must be subtask_1, subtask_2 and so on, with none left out")
    subtasks: list[Subtask] = []
    remembered: set[str | None] = set()
    for name in names:
        stage = stages[name]
        memory = None if stage.memory in ("None", "") else stage.memory
        subtasks.append(Subtask(stage.app, stage.task, stage.history, memory))
        for label in set(subtasks[-1].recalls) - remembered:
            file.refuse(f"no earlier subtask has the memory {label!r}", name)
        remembered.add(memory)
    return tuple(subtasks)
