"""`gui-gym cost`."""

from pathlib import Path
from typing import Annotated

import typer

from gui_gym.cli.shared import console
from gui_gym.runs.cost import estimate


def cost(
    run: Annotated[Path, typer.Argument(help="A measured evaluation or training run.")],
    episodes: Annotated[int, typer.Option(min=1, help="How many the larger run has.")],
    price: Annotated[float, typer.Option(min=0, help="Dollars an hour, for all its machines.")],
    num_envs: Annotated[int | None, typer.Option(min=1, help="That of the evaluation.")] = None,
) -> None:
    """Estimate the time and cost of a larger run on the same machines."""
    hours, machines, model = estimate(run, episodes, price, num_envs)
    console.print(
        f"{episodes:,} episodes: {hours:,.1f} hours and ${machines + model:,.2f} "
        f"(${machines:,.2f} for the machines, ${model:,.2f} for the agent's model)",
        soft_wrap=True,
    )
