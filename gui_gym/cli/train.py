"""`gui-gym train`, `warm-start` and `compare-rewards`."""

from collections.abc import Callable
from typing import Annotated

import typer
from rich.table import Table

from gui_gym import training
from gui_gym.cli.shared import console
from gui_gym.training import Comparison, HeldOut, Results
from gui_gym.training.config import load_config, read_overrides
from gui_gym.training.folder import is_first_process

_INTERRUPTED = 130

Config = Annotated[str, typer.Option(help="A YAML file, or a shipped one such as cpu.yaml.")]


def train(context: typer.Context, config: Config) -> None:
    """Train a model with GRPO. Any key of the config can be overridden as --key value."""
    _run(training.train, config, context.args)


def warm_start(context: typer.Context, config: Config) -> None:
    """Train a model on reference solutions or --demonstrations, with the same config as train."""
    _run(training.warm_start, config, context.args)


def compare_rewards(
    context: typer.Context,
    config: Config,
    rewards: Annotated[str, typer.Option(help="Names or module:function.")] = "dense,sparse",
    seeds: Annotated[int, typer.Option(min=1, help="How many runs each reward gets.")] = 3,
    target: Annotated[
        float, typer.Option(min=0, max=1, help="The held-out success to count episodes to.")
    ] = 0.6,
) -> None:
    """Train a config under each reward and seed, and plot the held-out curves together."""
    names = [name.strip() for name in rewards.split(",") if name.strip()]
    found = training.compare_rewards(config, names, seeds=seeds, **read_overrides(context.args))
    if found.interrupted:
        console.print("Interrupted. To go on, add: --resume")
        raise typer.Exit(_INTERRUPTED)
    if is_first_process():
        console.print(_table(found, target))
        console.print(f"Learning curves: {found.curves}", soft_wrap=True)


def _table(comparison: Comparison, target: float) -> Table:
    table = Table("Run", f"Episodes to {target:.0%}", "At the end", "95% interval", box=None)
    for run in (each for runs in comparison.runs.values() for each in runs):
        needed, last = run.episodes_to_reach(target), run.heldout[-1]
        table.add_row(
            run.output_dir.name,
            f"not in {run.training_episodes}" if needed is None else str(needed),
            f"{last.successes} of {last.scored}",
            "{:.0%} to {:.0%}".format(*last.interval),
        )
    return table


def _run(method: Callable[..., Results], config: str, words: list[str]) -> None:
    overrides = read_overrides(words)
    settings = load_config(config, overrides)
    results = method(config, **overrides)
    if is_first_process():
        for line in _report(results, settings.dry_run):
            console.print(line, soft_wrap=True)
    if results.interrupted:
        raise typer.Exit(_INTERRUPTED)


def _report(results: Results, is_dry_run: bool) -> list[str]:
    if is_dry_run:
        return [] if results.interrupted else ["The dry run passed. No weights were fetched."]
    if results.interrupted:
        return [f"Interrupted. To go on, add: --output_dir {results.output_dir} --resume"]
    return [
        f"Finished in {results.seconds:.0f} s. Adapter: {results.adapter}",
        _success("before", results.heldout[0]),
        _success("after", results.heldout[-1]),
        f"Learning curve: {results.curve}",
    ]


def _success(when: str, found: HeldOut) -> str:
    line = f"Held-out success {when} training: {found.success:.0%} of {found.scored} episodes"
    if found.unscored:
        at_worst = found.successes / (found.scored + found.unscored)
        line += f" ({at_worst:.0%} if {found.unscored} unscored failed)"
    return line
