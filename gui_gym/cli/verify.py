"""`gui-gym verify`."""

from collections import Counter
from typing import Annotated

import gymnasium as gym
import typer

from gui_gym.cli.shared import EnvArguments, console, read_env_arguments
from gui_gym.envs.env import core_of
from gui_gym.envs.registry import matching_ids
from gui_gym.runs import verify as proofs
from gui_gym.runs.capacity import usable_envs

_STYLES = {"proved": "green", "unproved": "yellow", "FAILED": "red"}


def verify(
    ids: Annotated[list[str], typer.Argument(help="Ids, or patterns such as 'MiniWoB-*'.")],
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds of each task.")] = 5,
    first_seed: Annotated[int, typer.Option(min=0)] = 0,
    tasks: Annotated[list[str] | None, typer.Option("--task", help="Only this task.")] = None,
    arguments: EnvArguments = None,
) -> None:
    """Prove that tasks give the right rewards. Exits with 1 if one does not."""
    verdicts: Counter[str] = Counter()
    for env_id in matching_ids(ids):
        with gym.make(env_id, **read_env_arguments(arguments)) as env:
            usable_envs(env, 1)  # Refuses tasks that a VM cannot undo.
            for task in tasks or core_of(env).task_names:
                found = [proofs.verify(env, task, first_seed + index) for index in range(seeds)]
                verdicts[_report(env_id, found)] += 1
    console.print(
        f"{verdicts['proved']} proved, {verdicts['FAILED']} failed, "
        f"{verdicts['unproved']} without a reference solution; {seeds} seeds each"
    )
    raise typer.Exit(1 if verdicts["FAILED"] else 0)


def _report(env_id: str, found: list[proofs.Proof]) -> str:
    problems = [f"seed {proof.seed}: {problem}" for proof in found for problem in proof.problems]
    is_solved = all(proof.has_solution for proof in found)
    verdict = "FAILED" if problems else "proved" if is_solved else "unproved"
    console.print(f"{verdict:9}", style=_STYLES[verdict], end="")
    console.print("\n           ".join([f"{env_id} {found[0].task}", *problems]), soft_wrap=True)
    return verdict
