"""One config trained under several rewards and seeds. Imports no torch."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gui_gym.errors import ConfigError
from gui_gym.rewards.shaping import Shaping
from gui_gym.training.config import TrainConfig, load_config
from gui_gym.training.folder import OUTPUTS, finished_run, is_first_process, name_of
from gui_gym.training.plan import make_plan
from gui_gym.training.results import Results
from gui_gym.training.run import train

if TYPE_CHECKING:
    from gui_gym.runs.plots import Plot


@dataclass
class Comparison:
    """Runs that differ only in their reward and seed."""

    output_dir: Path
    runs: dict[str, list[Results]]
    """For each reward, its runs in the order of their seeds."""

    @property
    def interrupted(self) -> bool:
        """Whether Ctrl-C ended it early."""
        return any(run.interrupted for runs in self.runs.values() for run in runs)

    @property
    def curves(self) -> Path:
        """The picture that `plot` draws."""
        return self.output_dir / "comparison.png"

    def plot(self) -> Plot:
        """Draw each run's held-out success, in a band that is its 95% interval."""
        from gui_gym.runs.plots import Plot

        figure = Plot((7, 3.6), dpi=130, layout="constrained")
        axes = figure.add_share_axes()
        lines = {}
        for place, (reward, runs) in enumerate(self.runs.items()):
            for run in runs:
                episodes, colour = [each.episodes for each in run.heldout], f"C{place}"
                low, high = ([each.interval[side] for each in run.heldout] for side in (0, 1))
                axes.fill_between(episodes, low, high, color=colour, alpha=0.12, linewidth=0)
                successes = [each.success for each in run.heldout]
                name = f"{reward} ({len(runs)} seed{'s' * (len(runs) > 1)})"
                [lines[name]] = axes.plot(episodes, successes, "o-", color=colour, markersize=4)
                axes.set_title(run.title, parse_math=False)
                axes.set_ylabel(f"Success in {run.heldout_episodes} held-out episodes")
        axes.set_xlabel("Training episodes")
        for text in axes.legend(lines.values(), lines).get_texts():
            text.set_parse_math(False)
        return figure


def compare_rewards(
    config: str | Path | TrainConfig,
    rewards: Sequence[str] | Mapping[str, str | Shaping] = ("dense", "sparse"),
    *,
    seeds: int = 3,
    **overrides: Any,
) -> Comparison:
    """Train once for each reward and seed, with the same episodes for every reward.

    Args:
        config: As for `train`.
        rewards: Their names, or shapings by names of your own.
        seeds: How many, counted from the config's `seed`.
        **overrides: Any key of the config. Each run gets a folder inside `output_dir`.
    """
    names = [rewards] if isinstance(rewards, str) else rewards
    shapings = rewards if isinstance(rewards, Mapping) else {name: name for name in names}
    stems = {name: re.sub(r"[^\w.]+", "-", name).lower() for name in shapings}
    if seeds < 1 or not stems or len(set(stems.values())) < len(stems):
        raise ConfigError("give one seed or more, and rewards whose names differ in their letters")
    if "reward" in overrides or overrides.get("dry_run"):
        raise ConfigError("a comparison takes `rewards`, and neither `reward` nor `dry_run`")
    base = load_config(config, overrides)
    folder = base.output_dir or OUTPUTS / f"{name_of(config)}-comparison"

    def checked(name: str, seed: int) -> TrainConfig:
        own = {
            "reward": shapings[name],
            "seed": seed,
            "output_dir": folder / f"{stems[name]}-{seed}",
        }
        return make_plan("grpo", base, own, None, None, ()).config

    # All are checked now, so that a mistake in the last does not wait for the others.
    planned = [(name, checked(name, base.seed + n)) for n in range(seeds) for name in shapings]
    comparison = Comparison(folder, {name: [] for name in shapings})
    for name, settings in planned:
        comparison.runs[name].append(finished_run(settings) or train(settings))
        if is_first_process():
            comparison.plot().savefig(comparison.curves)
        if comparison.interrupted:
            break
    return comparison
