"""A training run's folder: making it, writing to it, and going on in it. Imports no torch."""

import contextlib
import itertools
import json
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from gui_gym.disk import full_disk_explained
from gui_gym.errors import ConfigError
from gui_gym.settings import Settings
from gui_gym.training.config import PolicySettings, TrainConfig, load_config
from gui_gym.training.results import METRICS, SUMMARY, Results
from gui_gym.yaml_files import read_mapping

OUTPUTS = Path("outputs")
WEIGHTS = "adapter_model.safetensors"

_CONFIG, _LOCK = "config.yaml", ".lock"
_OF_THE_MACHINE = {"device", "pack_tokens"}
_FREE_ON_RESUMING = {
    *_OF_THE_MACHINE,
    *("updates", "sft_updates", "num_envs", "cohorts", "max_unscored", "activation_checkpointing"),
    *("heldout_every", "save_steps", "sample_episodes", "report_to"),
    *(key for key in TrainConfig.model_fields if key.startswith("vllm_")),
}

logger = logging.getLogger(__name__)


def is_first_process() -> bool:
    """Say whether this is the one of a launcher's processes that writes and reports."""
    return os.environ.get("RANK", "0") == "0"


def name_of(source: str | Path | TrainConfig) -> str:
    """Return the name that a config gives to its runs' folders."""
    return "run" if isinstance(source, TrainConfig) else Path(source).stem


def finished_run(config: TrainConfig) -> Results | None:
    """Return the results in a config's `output_dir`, if no update is left to make."""
    if not (config.output_dir and (config.output_dir / SUMMARY).exists()):
        return None
    results = Results.load(config.output_dir)
    return None if results.interrupted or len(results.history) < config.updates else results


def settings_of(folder: Path) -> TrainConfig:
    """Return the config that a run was made with."""
    return load_config(folder / _CONFIG)


def find_adapter(folder: Path) -> Path:
    """Return the adapter of a run's folder, or the folder itself if it is one of a run."""
    folder = folder.expanduser().resolve()
    for adapter in (folder / "adapter", folder):
        if (adapter / WEIGHTS).is_file() and (adapter.parent / _CONFIG).is_file():
            return adapter
    raise ConfigError(
        f"{folder} is not a finished training run, nor an adapter or checkpoint beside its "
        "run's config.yaml. A plain model is given as `model:` in a YAML file"
    )


def starting_adapter(config: TrainConfig) -> Path | None:
    """Return the adapter that `warm_start` names, if it fits the config."""
    if not config.warm_start:
        return None
    adapter = find_adapter(config.warm_start)
    theirs, ours = settings_of(adapter.parent).as_written(), config.as_written()
    for key in ("model", "lora_rank", "lora_alpha"):
        if theirs[key] != ours[key]:
            raise ConfigError(f"{adapter} was trained with {key} {theirs[key]}, not {ours[key]}")
    shaping = PolicySettings.model_fields.keys() - _OF_THE_MACHINE
    if others := sorted(key for key in shaping if theirs[key] != ours[key]):
        logger.warning("%s was trained with other settings of: %s", adapter, ", ".join(others))
    return adapter


def check_folder(config: TrainConfig, method: str) -> None:
    """Refuse an `output_dir` that holds anything but, with `resume`, this very run."""
    folder = config.output_dir
    if not folder or not folder.exists():
        return
    if folder.is_dir() and not set(folder.iterdir()) - {folder / _LOCK}:
        return
    is_run = (folder / _CONFIG).is_file() and folder.is_dir()
    if not (config.resume and is_run):
        also = ". To go on with its run, add --resume" * is_run
        raise ConfigError(f"{folder} is in use; give another output_dir, or remove it{also}")
    if (folder / SUMMARY).exists() and (other := Results.load(folder).method) != method:
        raise ConfigError(f"{folder} holds a run of {other}; to build on it, give it as warm_start")
    theirs, ours = _decisive(read_mapping(folder / _CONFIG)), _decisive(config.as_written())
    for key, value in theirs.items():
        if value != ours.get(key):
            raise ConfigError(
                f"{folder} was begun with {key} {value!r}, not {ours.get(key)!r}. Resume it with "
                f"--config {folder / _CONFIG}, or give another output_dir"
            )
    updates = config.sft_updates if method == "sft" else config.updates
    if (done := latest_checkpoint(folder)[0]) > updates:
        raise ConfigError(f"{folder} has made {done} updates already, more than {updates}")


@contextlib.contextmanager
def claimed(config: TrainConfig, method: str, name: str) -> Iterator[Path]:
    """Hold the run's folder, with its settings written. By default it is `outputs/<name>-<n>`."""
    try:
        folder = config.output_dir or _numbered(name)
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / _LOCK, blocking=False).acquire()
    except Timeout:
        raise ConfigError(f"another run is writing to {folder}; let it end first") from None
    except OSError as error:
        raise ConfigError(
            f"cannot make the folder {error.filename}: {error.strerror}; give another output_dir"
        ) from None
    with lock, full_disk_explained(folder, f"go on with --output_dir {folder} --resume"):
        check_folder(config, method)
        _replace(folder / _CONFIG, yaml.safe_dump(config.as_written(), sort_keys=False))
        yield folder


def latest_checkpoint(folder: Path) -> tuple[int, Path | None]:
    """Return the latest whole checkpoint and its update. Its state is what is written last."""
    whole: list[tuple[int, Path | None]] = [(0, None)]
    for state in folder.glob("checkpoint-*/trainer_state.json"):
        with contextlib.suppress(json.JSONDecodeError):
            whole.append((json.loads(state.read_bytes())["global_step"], state.parent))
    return max(whole, key=lambda each: each[0])


def results_so_far(config: TrainConfig, method: Any, folder: Path, update: int) -> Results:
    """Return what the run had found by an update. A new run has found nothing."""
    if not (folder / SUMMARY).exists():
        return Results(
            method=method,
            env=list(config.env),
            model=config.model,
            heldout_episodes=config.heldout_episodes,
            output_dir=folder,
        )
    results = Results.load(folder)
    results.history = [entry for entry in results.history if entry["update"] <= update]
    results.heldout = [each for each in results.heldout if each.update <= update]
    results.interrupted = True
    return results


def save(results: Results) -> None:
    """Write the metrics and the summary, each whole or not at all."""
    lines = (json.dumps(entry) + "\n" for entry in results.history)
    _replace(results.output_dir / METRICS, "".join(lines))
    _replace(results.output_dir / SUMMARY, results.model_dump_json(indent=2) + "\n")


def append_latest_update(results: Results) -> None:
    """Add a line to the metrics."""
    with (results.output_dir / METRICS).open("a") as file:
        print(json.dumps(results.history[-1]), file=file)


def _decisive(settings: dict[str, Any]) -> dict[str, Any]:
    """Leave out what may change on resuming, such as a machine's addresses."""

    def without_machine(arguments: dict[str, Any]) -> dict[str, Any]:
        return {key: it for key, it in arguments.items() if key not in Settings.model_fields}

    by_id = settings.get("env_args_by_id", {})
    return {key: value for key, value in settings.items() if key not in _FREE_ON_RESUMING} | {
        "env_args": without_machine(settings.get("env_args", {})),
        "env_args_by_id": {key: without_machine(each) for key, each in by_id.items()},
    }


def _numbered(name: str) -> Path:
    OUTPUTS.mkdir(exist_ok=True)
    numbers = itertools.count(1)
    while True:
        with contextlib.suppress(FileExistsError):
            (folder := OUTPUTS / f"{name}-{next(numbers)}").mkdir()
            return folder


def _replace(file: Path, text: str) -> None:
    unfinished = file.with_name(f".{file.name}")
    unfinished.write_text(text, encoding="utf-8")
    unfinished.replace(file)
