"""`gui-gym train` and `gui-gym warm-start`."""

import os
from collections.abc import Callable
from typing import Annotated

import typer

from gui_gym import training
from gui_gym.cli.shared import console
from gui_gym.training import HeldOut, Results
from gui_gym.training.config import load_config, read_overrides

PASS_ON_OPTIONS = {"allow_extra_args": True, "ignore_unknown_options": True}
_INTERRUPTED = 130

Config = Annotated[str, typer.Option(help="A YAML file, or a shipped one such as cpu.yaml.")]


def train(context: typer.Context, config: Config) -> None:
    """Train a model with GRPO. Any key of the config can be overridden as --key value."""
    _run(training.train, config, context.args)


def warm_start(context: typer.Context, config: Config) -> None:
    """Train a model on reference solutions or --demonstrations, with the same config as train."""
    _run(training.warm_start, config, context.args)


def _run(method: Callable[..., Results], config: str, words: list[str]) -> None:
    overrides = read_overrides(words)
    settings = load_config(config, overrides)
    results = method(config, **overrides)
    if os.environ.get("RANK", "0") == "0":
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
