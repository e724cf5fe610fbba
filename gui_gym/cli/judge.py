"""`gui-gym judge`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from gui_gym.cli.report import print_summary
from gui_gym.cli.shared import console, episodes_bar
from gui_gym.errors import ConfigError
from gui_gym.rewards.judge import shared_judge
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.judging import judge_run, method_of


def judge(
    folder: Annotated[Path, typer.Argument(help="A run folder, or a session of SPA-Bench's.")],
    reasoning_mode: Annotated[
        str | None, typer.Option(help="direct (the default) or result_only.")
    ] = None,
    action_mode: Annotated[
        str | None, typer.Option(help="with_action (the default), text_action or no_action.")
    ] = None,
    skip_key_components: Annotated[
        bool, typer.Option("--skip-key-components", help="Ask the model about every episode.")
    ] = False,
    again: Annotated[
        bool, typer.Option("--again", help="Replace the verdicts of another model or mode.")
    ] = False,
    workers: Annotated[int, typer.Option(min=1, help="How many are judged at once.")] = 4,
    reward: Annotated[str | None, typer.Option(help="The run's shaping, if it is yours.")] = None,
    tasks: Annotated[
        Path | None, typer.Option(help="For a session: its CSV. By default, its results.csv.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="For a session: where to write. By default, FOLDER/gui-gym.")
    ] = None,
) -> None:
    """Score stored trajectories, with no device. Exits with 1 if any is left unscored."""
    modes = {"reasoning_mode": reasoning_mode, "action_mode": action_mode}
    chosen: dict[str, Any] = {key: value for key, value in modes.items() if value is not None}
    shared_judge()  # If none is set, say so before a session is copied.
    if (folder / "run.json").is_file():
        if tasks or out:
            raise ConfigError("a run folder is judged in place, so leave --tasks and --out out")
        runs, remedy = [folder], "Repeat its `gui-gym eval` to play the broken ones again"
    else:
        from gui_gym.runs.judging.sessions import import_session

        runs = import_session(folder, out or folder / "gui-gym", tasks)
        remedy = "Mend the broken ones, and repeat the command"
    unscored = 0
    for run in runs:
        method = replace(
            method_of(RunFolder(run)), **chosen, skip_key_components=skip_key_components
        )
        with episodes_bar() as show:
            summary = judge_run(
                run, method, again=again, reward=reward, workers=workers, on_progress=show
            )
        if run != folder:
            listed = len(RunFolder(run).run.jobs)
            console.print(f"{run.name} has {summary.episodes} of the {listed} tasks", style="bold")
        print_summary(summary, run, remedy)
        unscored += summary.unscored
    raise typer.Exit(1 if unscored else 0)
