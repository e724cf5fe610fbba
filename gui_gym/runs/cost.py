"""Estimating a larger run from a measured one."""

import math
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from pydantic import BaseModel

from gui_gym.errors import ConfigError
from gui_gym.runs.folder import RunFolder, read_record


class Estimate(NamedTuple):
    """What some episodes would take on the machines of the measured run."""

    hours: float
    machine_dollars: float
    model_dollars: float


class _Summary(BaseModel):
    seconds: float | None = None
    training_episodes: int | None = None


def estimate(
    run: str | Path, episodes: int, price_per_hour: float, num_envs: int | None = None
) -> Estimate:
    """Scale a run's time and model charges to a number of episodes.

    Args:
        run: The folder of an evaluation or of a training run.
        episodes: How many the larger run has.
        price_per_hour: That of all the machines that the measured run used.
        num_envs: How many episodes the evaluation played at once.
    """
    if episodes < 1 or not 0 <= price_per_hour < math.inf:
        raise ConfigError("give at least one episode, and a price per hour from 0")
    path = Path(run)
    seconds, dollars = _of_training(path) or _of_evaluation(RunFolder(path), num_envs)
    hours = episodes * seconds / 3600
    return Estimate(hours, hours * price_per_hour, episodes * dollars)


def _of_training(folder: Path) -> tuple[float, float] | None:
    file = folder / "summary.json"
    summary = read_record(file, _Summary) if file.is_file() else _Summary()
    if summary.training_episodes is None:
        return None
    if not (summary.training_episodes and summary.seconds):
        raise ConfigError(f"{folder} has made no update yet; let it run for longer")
    return summary.seconds / summary.training_episodes, 0.0


def _of_evaluation(folder: RunFolder, num_envs: int | None) -> tuple[float, float]:
    measured = [(each.seconds, each.cost) for each in folder.episodes() if not each.unscored]
    if not measured:
        raise ConfigError(f"{folder.path} holds no scored episode to measure")
    if not num_envs:
        raise ConfigError("say how many episodes that evaluation played at once, with --num-envs")
    seconds, dollars = zip(*measured, strict=True)
    return fmean(seconds) / min(num_envs, len(measured)), fmean(dollars)
