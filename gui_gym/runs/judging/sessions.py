"""A results folder of SPA-Bench's own runner, copied into run folders. It is never changed."""

import hashlib
import io
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, NonNegativeInt, TypeAdapter

from gui_gym.elements import encodable
from gui_gym.envs.android.spa import tasks as spa
from gui_gym.envs.android.spa.table import KEY, column_name, read_rows
from gui_gym.envs.files.source import TaskFile
from gui_gym.envs.task import Task
from gui_gym.errors import ConfigError
from gui_gym.runs.episode import AWAITING, Job
from gui_gym.runs.folder import RunFolder, read_file
from gui_gym.runs.frames import is_frame, read_picture
from gui_gym.runs.records import EpisodeRecord, RunRecord, StepRecord

NO_AGENT = "trajectories"
"""Stands for the agent of screenshots that lie directly in their task's folder."""

MOST_SCREENSHOTS = 500
_PICTURES = (".png", ".jpg", ".jpeg")
_MARKED_COPIES = ("tap_only", "tap_and_text")
_PROMPT_PRICE, _COMPLETION_PRICE = 5e-6, 1.5e-5
"""Dollars for a token. SPA-Bench reports every agent's cost at these."""

_Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class _Detail(BaseModel):
    detail_type: str = "string"
    detail: Any = ""


class _Entry(BaseModel):
    """A step of `log.json`, or the totals at its end."""

    action: tuple[str | None, _Detail] | None = None
    total_steps: int | None = None
    finish_signal: bool = True
    elapsed_time_initial: _Seconds = 0
    elapsed_time_exec: _Seconds = 0
    total_prompt_tokens: NonNegativeInt = 0
    total_completion_tokens: NonNegativeInt = 0


_LOG = TypeAdapter(list[_Entry])


def import_session(session: Path, out: Path, tasks: Path | None = None) -> list[Path]:
    """Make a run folder below `out` for each agent. An unchanged trajectory keeps its verdict.

    `tasks` is the CSV that the session was run on. By default, its own `results.csv`.
    """
    if not session.is_dir():
        raise ConfigError(f"there is no folder at {session}")
    results = TaskFile(session / "results.csv")
    listed = _tasks(results, tasks)
    rows = [row for _, row in read_rows(results)] if results.path.is_file() else []
    row_of = {row.get(KEY, "").lower(): row for row in rows}
    jobs = {task.name: Job(0, task.name, env="gui/SPA-v0") for task in listed.values()}
    runs = []
    for agent, trajectories in sorted(_find(session, listed).items()):
        run = RunRecord(agent={"agent": agent}, jobs=list(jobs.values()))
        with RunFolder.writing(out / agent, run) as folder:
            for identifier, source in trajectories.items():
                task, row = listed[identifier], row_of.get(identifier, {})
                is_whole = row.get(column_name(f"{agent}_completion"), "").upper() != "N"
                _store(folder, _episode(folder, jobs[task.name], task, source, is_whole))
        runs.append(folder.path)
    if not runs:
        raise ConfigError(f"{session} has no <task>/<agent>/0.png or <task>/0.png of these tasks")
    return runs


def _tasks(results: TaskFile, given: Path | None) -> dict[str, Task]:
    """Return the tasks by the names of their folders, in lower case."""
    if given is None and not results.path.is_file():
        raise ConfigError(
            f"{results.path.parent} has neither a run.json nor SPA-Bench's results.csv. Give a run "
            "folder or a session's folder; if that has only the tasks' folders, add --tasks CSV"
        )
    try:
        loaded = spa.load(TaskFile(given) if given else results)
    except ConfigError as error:
        hint = "" if given else ". --tasks names the session's CSV in SPA-Bench's data folder"
        raise ConfigError(f"{error}{hint}") from None
    by_folder: dict[str, Task] = {}
    for task in loaded:
        if by_folder.setdefault(task.name.partition("/")[2].lower(), task) is not task:
            raise ConfigError(f"{task.name} is also a task of the other language; list only one")
    return by_folder


def _find(session: Path, tasks: Mapping[str, Task]) -> dict[str, dict[str, Path]]:
    found: dict[str, dict[str, Path]] = defaultdict(dict)
    for folder in _folders(session):
        if (identifier := folder.name.lower()) in tasks:
            if _screenshots(folder):
                found[NO_AGENT][identifier] = folder
            for agent in _folders(folder):
                found[agent.name][identifier] = agent
    return found


def _folders(parent: Path) -> Iterator[Path]:
    visible = (each for each in sorted(parent.iterdir()) if not each.name.startswith("."))
    return (each for each in visible if each.is_dir() and each.name not in _MARKED_COPIES)


def _screenshots(folder: Path) -> list[Path]:
    files = (x for x in folder.iterdir() if x.stem.isdecimal() and x.suffix.lower() in _PICTURES)
    return sorted(files, key=lambda each: int(each.stem))


def _store(folder: RunFolder, episode: EpisodeRecord) -> None:
    def evidence(record: EpisodeRecord) -> object:
        return record.rubric, record.ending, [(x.frame, x.action, x.points) for x in record.steps]

    known = folder.has(episode.name) and evidence(folder.episode(episode.name)) == evidence(episode)
    if not (known and episode.awaits_judgement):
        folder.put(episode)


def _episode(
    folder: RunFolder, job: Job, task: Task, source: Path, is_whole: bool
) -> EpisodeRecord:
    """One damaged trajectory is unscored, and does not keep the others from being judged."""
    blank = EpisodeRecord(
        job=job,
        task=task.name,
        backend="SPA-Bench's runner",
        instruction=task.instruction,
        rubric=task.rubric,
        milestones=[],
        steps=[],
        ending=None,
        score=0,
        success=False,
        unscored="the session's results.csv says that it did not run to its end",
    )
    try:
        return blank.model_copy(update=_trajectory(folder, source) if is_whole else {})
    except ConfigError as error:
        return blank.model_copy(update={"unscored": str(error)})


def _trajectory(folder: RunFolder, source: Path) -> dict[str, Any]:
    files = _screenshots(source)
    if not 0 < len(files) <= MOST_SCREENSHOTS:
        raise ConfigError(f"{source} has {len(files)} screenshots, not 1 to {MOST_SCREENSHOTS}")
    for number, file in enumerate(files):
        if int(file.stem) != number:
            raise ConfigError(f"{source} must have one screenshot {number}, to count on from 0")
    log = TaskFile(source / "log.json")
    entries = log.validate(_LOG, log.data) if log.path.exists() else []
    totals = entries.pop() if entries and entries[-1].total_steps is not None else _Entry()
    leading_to = dict(enumerate(entries, 1))
    steps = [
        _step(_stored(folder, file), leading_to.get(number)) for number, file in enumerate(files)
    ]
    if totals.finish_signal:
        steps.append(StepRecord(frame=steps[-1].frame, action="done()"))
    given, made = totals.total_prompt_tokens, totals.total_completion_tokens
    return {
        "steps": steps,
        "ending": "done" if totals.finish_signal else "budget",
        "unscored": AWAITING,
        "seconds": totals.elapsed_time_initial + totals.elapsed_time_exec,
        "input_tokens": given,
        "output_tokens": made,
        "cost": given * _PROMPT_PRICE + made * _COMPLETION_PRICE,
    }


def _step(frame: str, entry: _Entry | None) -> StepRecord:
    """Each agent has its own names for actions, so they stay in its words."""
    if not entry or not entry.action:
        return StepRecord(frame=frame)
    name, how = entry.action
    match how.detail_type, how.detail:
        case "coordinates", [int(x) | float(x), int(y) | float(y)] if 0 <= x < 1e5 and 0 <= y < 1e5:
            words, points = name or "", [(int(x), int(y))]
        case _:
            words, points = ": ".join(map(str, filter(None, (name, how.detail)))), []
    return StepRecord(frame=frame, action=encodable(words), points=points)


def _stored(folder: RunFolder, file: Path) -> str:
    """Copy a screenshot into the run, as a PNG of 8-bit RGB or RGBA."""
    content = read_file(file)
    name = f"frames/{hashlib.sha256(content).hexdigest()[:24]}.png"
    if folder.frame_file(name).exists():
        return name
    colors = read_picture(content, file)
    if not is_frame(content):
        colors.save(converted := io.BytesIO(), "PNG", compress_level=1)
        content = converted.getvalue()
    folder.write(name, content)
    return name
