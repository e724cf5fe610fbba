"""`gui-gym train`."""

from pathlib import Path
from typing import Annotated

import typer

from gui_gym.cli.shared import console
from gui_gym.training import run
from gui_gym.training.config import load_config, read_overrides

PASS_ON_OPTIONS = {"allow_extra_args": True, "ignore_unknown_options": True}


def train(
    context: typer.Context,
    config: Annotated[str, typer.Option(help="A YAML file, or a shipped one such as cpu.yaml.")],
) -> None:
    """Train a model with GRPO. Any key of the config can be overridden as --key value."""
    summary = run.train(load_config(config, read_overrides(context.args)), Path(config).stem)
    console.print(
        f"Finished in {summary.seconds:.0f} s. Adapter: {summary.adapter}", soft_wrap=True
    )
    episodes = summary.heldout_episodes
    for when, success, unscored in (
        ("before", summary.success_before, summary.unscored_before),
        ("after", summary.success_after, summary.unscored_after),
    ):
        line = f"Held-out success {when} training: {success:.0%} of {episodes - unscored} episodes"
        if unscored:
            line += f" ({success * (1 - unscored / episodes):.0%} if {unscored} unscored failed)"
        console.print(line, soft_wrap=True)
    console.print(f"Learning curve: {summary.curve}", soft_wrap=True)
