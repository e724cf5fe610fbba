"""`gui-gym eval`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gui_gym.agents.grounder import Grounder
from gui_gym.agents.loading import load_agent
from gui_gym.agents.protocol import Agent, BatchAgent
from gui_gym.cli.report import awaiting_in, compare, print_summary
from gui_gym.cli.shared import (
    EnvArguments,
    episodes_bar,
    read_env_arguments,
)
from gui_gym.errors import ConfigError
from gui_gym.runs.demonstrations import Library, ReplayAgent
from gui_gym.runs.demonstrations.uses import Locate
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.summary import Summary
from gui_gym.yaml_files import read_mapping, validated


def run_evaluation(
    ids: Annotated[list[str], typer.Argument(help="Ids, or patterns such as 'MiniWoB-*'.")],
    agent: Annotated[str, typer.Option(help="A built-in name, a YAML file or module:Class.")],
    out: Annotated[Path, typer.Option(help="The run folder. Repeat the command to resume.")],
    episodes: Annotated[
        int | None, typer.Option(min=1, help="For each id. By default, one for each task.")
    ] = None,
    attempts: Annotated[int, typer.Option(min=1, help="Plays of each episode, for pass@k.")] = 1,
    seed: Annotated[int, typer.Option(min=0, help="The first seed.")] = 0,
    num_envs: Annotated[int, typer.Option(min=1, help="How many episodes run at once.")] = 8,
    demos: Annotated[
        Path | None, typer.Option(help="A run folder, whose closest demonstration is shown.")
    ] = None,
    grounder: Annotated[
        Path | None, typer.Option(help="For the agent replay: a grounder's YAML file.")
    ] = None,
    baseline: Annotated[
        bool, typer.Option("--baseline", help="Also run without --demos, and compare.")
    ] = False,
    arguments: EnvArguments = None,
) -> None:
    """Score an agent. Exits with 1 if no episode was scored or awaits judgement."""
    if demos is None and (baseline or agent == "replay"):
        raise ConfigError("--baseline and the agent replay need --demos FOLDER")
    library = Library(demos) if demos else None
    player: Agent | BatchAgent
    if library and agent == "replay":
        player, library = ReplayAgent(library, _load_grounder(grounder) if grounder else None), None
    else:
        player = load_agent(agent)
    options = {"episodes": episodes, "attempts": attempts, "seed": seed, "num_envs": num_envs}
    runs = {out / "without": None, out / "with": library} if baseline else {out: library}
    made = [
        _run(ids, player, folder, demonstrations=shown, **options, **read_env_arguments(arguments))
        for folder, shown in runs.items()
    ]
    if baseline and all(each.scored for each in made):
        compare(*runs)
    raise typer.Exit(0 if all(each.scored or awaiting_in(each) for each in made) else 1)


def _load_grounder(file: Path) -> Locate:
    model = validated(Grounder, read_mapping(file), file)
    return lambda screenshot, description: model.ground(screenshot, description).point


def _run(ids: list[str], agent: Agent | BatchAgent, out: Path, **options: Any) -> Summary:
    with episodes_bar() as show:
        summary = evaluate(ids, agent, out, on_progress=show, **options)
    print_summary(summary, out, "Repeat the command to retry")
    return summary
