"""A whole run: checks, held-out episodes, training, and the same held-out episodes again."""

import contextlib
import itertools
import logging
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import yaml
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from gui_gym.config import require_extra
from gui_gym.envs.env import core_of
from gui_gym.envs.task import Split
from gui_gym.errors import ConfigError, SetupError
from gui_gym.runs.capacity import usable_envs
from gui_gym.runs.rollout import Job, play
from gui_gym.training.config import TrainConfig

if TYPE_CHECKING:
    from gui_gym.training.policy import Policy
    from gui_gym.training.report import Summary

OUTPUTS = Path("outputs")

logger = logging.getLogger(__name__)


def train(config: TrainConfig, name: str = "run") -> "Summary":
    """Train a model. With no `output_dir`, results go to a new folder `outputs/<name>-<number>`."""
    started = time.monotonic()
    _check_before_loading(config)

    # Imported late, so that a mistake is reported without the seconds that these take.
    from gui_gym.training.models import load_model
    from gui_gym.training.report import Summary, UpdateLog
    from gui_gym.training.trainer import GuiGRPOTrainer

    model, processor = load_model(config)
    folder = _new_folder(config.output_dir, name)
    settings = config.model_dump(mode="json", exclude={"output_dir"}, fallback=repr)
    (folder / "config.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))
    config = config.model_copy(update={"output_dir": folder})
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    console.print(f"Training {config.model} on {config.env}, into {folder}")
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True) as progress:
        log = UpdateLog(progress, folder / "metrics.jsonl")
        with _envs(config, "train") as envs:
            trainer = GuiGRPOTrainer(model, processor, config, envs, [log])
            before = _evaluate(trainer.policy, config, progress, "before")
            trainer.train()
        trainer.save_model(str(folder / "adapter"))
        after = _evaluate(trainer.policy, config, progress, "after")
    summary = Summary(
        env=config.env,
        model=config.model,
        success_before=fmean(before),
        success_after=fmean(after),
        heldout_episodes=config.heldout_episodes,
        unscored_before=config.heldout_episodes - len(before),
        unscored_after=config.heldout_episodes - len(after),
        training_episodes=config.updates * config.groups_per_update * config.num_generations,
        unscored_in_training=round(sum(entry["unscored"] for entry in log.history)),
        seconds=round(time.monotonic() - started, 1),
        output_dir=folder,
    )
    summary.save(log.history)
    return summary


def make_env(config: TrainConfig, split: Split) -> gym.Env[Any, Any]:
    """Make an env as a run with this config sees it."""
    env = gym.make(
        config.env,
        split=split,
        max_steps=config.max_episode_steps,
        observe=("screenshot", "a11y") if config.screenshot else "a11y",
        **config.env_args,
    )
    return config.wrap(env)


def _check_before_loading(config: TrainConfig) -> None:
    require_extra("train", "torch", "transformers", "trl", "peft", "outlines_core", "matplotlib")
    if config.output_dir:
        _require_unused(config.output_dir)
    if config.device == "cuda":
        import torch

        if not torch.cuda.is_available():
            raise SetupError(
                "this config needs an NVIDIA GPU, and torch finds none. "
                "To train on this machine, use --config cpu.yaml"
            )
    for split in ("test", "train"):
        with _envs(config, split) as envs:
            envs[0].reset(seed=0)
    templates = core_of(envs[0]).templates
    if names := [each.name for each in templates if not each.outline().has_milestones]:
        logger.warning("Without milestones, so paid only for success: %s", ", ".join(names))


def _require_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ConfigError(f"{folder} is in use; give another output_dir, or remove it")


def _new_folder(chosen: Path | None, name: str) -> Path:
    try:
        if chosen:
            _require_unused(chosen)
            chosen.mkdir(parents=True, exist_ok=True)
            return chosen
        OUTPUTS.mkdir(exist_ok=True)
        numbers = itertools.count(1)
        while True:
            with contextlib.suppress(FileExistsError):
                (folder := OUTPUTS / f"{name}-{next(numbers)}").mkdir()
                return folder
    except OSError as error:
        raise ConfigError(
            f"cannot make the folder {error.filename}: {error.strerror}; give another output_dir"
        ) from None


@contextlib.contextmanager
def _envs(config: TrainConfig, split: Split) -> Iterator[list[gym.Env[Any, Any]]]:
    with contextlib.ExitStack() as stack:
        first = stack.enter_context(make_env(config, split))
        others = range(usable_envs(first, config.num_envs) - 1)
        yield [first, *(stack.enter_context(make_env(config, split)) for _ in others)]


def _evaluate(policy: "Policy", config: TrainConfig, progress: Progress, when: str) -> list[bool]:
    """Play the held-out episodes, and return whether each scored one succeeded."""
    from gui_gym.training.policy import Sampler
    from gui_gym.training.trainer import keep_scored

    jobs = [Job(seed) for seed in range(config.heldout_episodes)]
    bar = progress.add_task(f"Held out, {when}", total=len(jobs))
    episodes = []
    with _envs(config, "test") as envs:
        for episode in play(envs, Sampler(policy, config.heldout_temperature), jobs):
            # Only the outcome is needed, and the rest holds screenshots and their features.
            del episode.steps[:-1], episode.replies[:]
            episodes.append(episode)
            progress.advance(bar)
    successes = [episode.success for episode in keep_scored(episodes, config.max_unscored)]
    progress.console.print(f"Held out, {when} training: {sum(successes)} of {len(successes)}")
    return successes
