"""The run folder. Every file appears whole or not at all, so a run can be killed at any moment."""

import contextlib
import json
import threading
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError
from pydantic.json_schema import models_json_schema

from gui_gym.controllers.protocol import Pixels
from gui_gym.errors import ConfigError
from gui_gym.rewards import Step
from gui_gym.runs.episode import Episode, Job
from gui_gym.runs.frames import decode_frame
from gui_gym.runs.recording import record_of
from gui_gym.runs.records import FORMAT_VERSION, EpisodeRecord, RunRecord, StepRecord, name_of

MOST_FILE_BYTES = 512 * 2**20

_LOCK, _UNFINISHED = ".lock", ".unfinished"
_OUTCOME = ("ending", "score", "success", "upstream_score", "verdict")


class RunFolder:
    """Episodes on disk, with each distinct frame stored once."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if not (self.path / "run.json").is_file():
            raise ConfigError(f"{self.path} is not a run folder; `gui-gym eval --out` makes one")
        self.run = read_record(self.path / "run.json", RunRecord)

    @classmethod
    @contextlib.contextmanager
    def writing(cls, path: str | Path, run: RunRecord) -> Iterator[Self]:
        """Begin a run in a new or empty folder, or go on with the same run in its own."""
        path = Path(path)
        try:
            path.mkdir(parents=True, exist_ok=True)
            if not (path / "run.json").exists() and set(path.iterdir()) - _own_files(path):
                raise ConfigError(f"{path} holds other files; give a new or empty folder")
            lock = FileLock(path / _LOCK, blocking=False).acquire()
        except Timeout:
            raise ConfigError(f"another run is writing to {path}; let it end first") from None
        except OSError as error:
            raise ConfigError(f"cannot write to {path}: {error.strerror}") from None
        with lock:
            for leftover in path.glob(f"{_UNFINISHED}-*"):
                leftover.unlink(missing_ok=True)
            if not (path / "run.json").exists():
                _write_whole(path, "run.json", run.model_dump_json(indent=1).encode())
            folder = cls(path)
            folder._require_same(run)
            _, schema = models_json_schema(
                [(RunRecord, "validation"), (EpisodeRecord, "validation")]
            )
            folder.write("schema.json", json.dumps(schema, indent=1).encode())
            yield folder

    def episodes(self) -> Iterator[EpisodeRecord]:
        """Yield the stored episodes, in the order of the run's jobs."""
        order = {name_of(job): place for place, job in enumerate(self.run.jobs)}
        files = self.path.glob("episodes/[!.]*.json")  # macOS adds hidden ones to archives.
        for file in sorted(files, key=lambda each: (order.get(each.stem, 0), each.stem)):
            yield _read_episode(file)

    def demonstrated(self) -> Iterator[EpisodeRecord]:
        """Yield the episodes that are worth imitating."""
        return (each for each in self.episodes() if each.success or each.is_demonstration)

    def has(self, name: str) -> bool:
        """Whether an episode of this name is stored."""
        return self._episode_file(name).is_file()

    def episode(self, name: str) -> EpisodeRecord:
        """Return one episode, by its name in `results.csv`."""
        if not self.has(name):
            raise ConfigError(f"{self.path} has no episode {name!r}; results.csv lists them")
        return _read_episode(self._episode_file(name))

    def unfinished(self) -> list[Job]:
        """Return the jobs that have no episode yet, then those whose episode cannot be scored.

        In that order, tasks that always break cannot keep a resumed run from the others.
        """
        finished = {x.job for x in self.episodes() if not x.unscored or x.awaits_judgement}
        waiting = (job for job in self.run.jobs if job not in finished)
        return sorted(waiting, key=lambda job: self.has(name_of(job)))

    def add(self, episode: Episode) -> EpisodeRecord:
        """Store an episode, in place of an earlier one of the same job."""
        return self.put(record_of(episode, self._store_frame))

    def put(self, record: EpisodeRecord) -> EpisodeRecord:
        """Store the record of an episode whose frames are here."""
        self.write(f"episodes/{record.name}.json", record.model_dump_json().encode())
        return record

    def frame(self, step: StepRecord) -> Pixels | None:
        """Return a step's screenshot, if the run observed them."""
        if step.frame is None:
            return None
        file = self.frame_file(step.frame)
        return decode_frame(read_file(file), file)

    def frame_file(self, frame: str) -> Path:
        """Return a frame's file. A record from elsewhere cannot name one outside the folder."""
        return self.path / "frames" / Path(frame).name

    def steps(self, episode: EpisodeRecord) -> list[Step]:
        """Return an episode as the env recorded it, for `gui_gym.rewards.rewards_of`."""
        steps = []
        for record in episode.steps:
            texts = {
                "a11y": record.a11y,
                "instruction": episode.instruction,
                "last_error": record.error,
            }
            observation = _StoredObservation(
                texts, partial(self.frame, record) if record.frame else None
            )
            outcome: dict[str, Any] = {}
            if record is episode.steps[-1]:
                outcome = {name: getattr(episode, name) for name in _OUTCOME}
            steps.append(
                Step(
                    observation,
                    record.action,
                    record.error,
                    tuple(record.milestones),
                    tuple(record.broken_guards),
                    record.progress,
                    points=tuple(record.points),
                    **outcome,
                )
            )
        return steps

    def write(self, name: str, content: bytes) -> None:
        """Put a file into the folder."""
        _write_whole(self.path, name, content)

    def _episode_file(self, name: str) -> Path:
        return self.path / "episodes" / f"{Path(name).name}.json"

    def _store_frame(self, name: str, encode: Callable[[], bytes]) -> None:
        if not (self.path / name).exists():
            self.write(name, encode())

    def _require_same(self, run: RunRecord) -> None:
        stored, asked = self.run.model_dump(mode="json"), run.model_dump(mode="json")
        for key, what in (
            ("agent", "agent"),
            ("arguments", "env arguments"),
            ("jobs", "task list"),
        ):
            if stored[key] != asked[key]:
                raise ConfigError(
                    f"{self.path} holds a run with another {what}; see its run.json. "
                    "Repeat that run's command to resume it, or give another folder"
                )


class _StoredObservation(Mapping[str, Any]):
    """Decodes its screenshot only if asked, which few shapings do."""

    def __init__(
        self, texts: Mapping[str, str | None], decode: Callable[[], object] | None
    ) -> None:
        self._texts = {key: text for key, text in texts.items() if text is not None}
        self._decode = decode and cache(decode)

    def __getitem__(self, key: str) -> Any:
        return self._decode() if key == "screenshot" and self._decode else self._texts[key]

    def __iter__(self) -> Iterator[str]:
        return iter(["screenshot", *self._texts] if self._decode else self._texts)

    def __len__(self) -> int:
        return len(self._texts) + bool(self._decode)


def read_file(file: Path) -> bytes:
    """Return a file of a run's, which may have come from anywhere."""
    try:
        if not file.is_file():
            raise ConfigError(f"{file} is missing or damaged; restore it")
        if file.stat().st_size > MOST_FILE_BYTES:
            raise ConfigError(f"{file} has over {MOST_FILE_BYTES >> 20} MB, more than can be read")
        return file.read_bytes()
    except OSError as error:
        raise ConfigError(f"cannot read {file}: {error.strerror}") from None


def _own_files(path: Path) -> set[Path]:
    return {path / _LOCK, *path.glob(f"{_UNFINISHED}-*")}


def _write_whole(folder: Path, name: str, content: bytes) -> None:
    unfinished = folder / f"{_UNFINISHED}-{threading.get_native_id()}"
    try:
        (folder / name).parent.mkdir(exist_ok=True)
        unfinished.write_bytes(content)
        unfinished.replace(folder / name)
    except OSError as error:
        raise ConfigError(
            f"cannot write {folder / name}: {error.strerror}. What was stored is whole; "
            "mend that and repeat the command to go on"
        ) from None


def _read_episode(file: Path) -> EpisodeRecord:
    episode = read_record(file, EpisodeRecord)
    if episode.name != file.stem:
        raise ConfigError(
            f"{file} is a copy of {episode.name}.json, and would count twice; remove or rename it"
        )
    return episode


def read_record[RecordT: BaseModel](file: Path, kind: type[RecordT]) -> RecordT:
    """Return what a JSON file of a run's holds, or say what is wrong with it."""
    try:
        return kind.model_validate_json(read_file(file))
    except ValidationError as error:
        problem = error.errors()[0]
    if problem["loc"] == ("format_version",):
        raise ConfigError(
            f"{file} has format {problem['input']}, and this gui-gym reads up to {FORMAT_VERSION}; "
            "upgrade it"
        )
    place = ".".join(map(str, problem["loc"]))
    raise ConfigError(f"{file} is damaged ({place} {problem['msg']}); restore or remove it")
