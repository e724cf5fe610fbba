"""`gui-gym play`."""

import contextlib
from pathlib import Path
from typing import Annotated

import gymnasium as gym
import typer

from gui_gym.agents.loading import load_agent
from gui_gym.cli.shared import EnvArguments, console, open_in_browser, read_env_arguments
from gui_gym.envs.registry import matching_ids
from gui_gym.errors import ConfigError
from gui_gym.runs.episode import Job
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.playground import PlayServer, Session
from gui_gym.runs.records import RunRecord


def play(
    env_id: Annotated[str, typer.Argument(metavar="ID")],
    out: Annotated[Path, typer.Option(help="Where demonstrations go.")] = Path("demonstrations"),
    agent: Annotated[str | None, typer.Option(help="An agent to watch, as for eval.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    take_over: Annotated[
        Path | None, typer.Option(help="An episode's file in a run folder, to go on from.")
    ] = None,
    step: Annotated[int, typer.Option(min=1, help="The step at which to take over.")] = 1,
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default, a free one.")] = 0,
    show: Annotated[bool, typer.Option("--open/--no-open", help="Open a browser.")] = True,
    arguments: EnvArguments = None,
) -> None:
    """Play an env in a web page, or watch an agent, and record demonstrations."""
    env_id, *others = matching_ids([env_id])
    if others:
        raise ConfigError(f"that matches {1 + len(others)} ids; name one")
    job, done, recorded = Job(seed), [], {}
    if take_over:
        source = RunFolder(take_over.parent.parent)
        episode = source.episode(take_over.stem)
        if episode.job.env != env_id or step > episode.actions:
            raise ConfigError(f"that episode is of {episode.job.env}, with {episode.actions} steps")
        job, recorded = episode.job, source.run.arguments
        done = [each.action for each in episode.steps[1:step]]
    player = load_agent(agent) if agent else None
    keywords = {**recorded, **read_env_arguments(arguments), "observe": ("screenshot", "a11y")}
    env = gym.make(env_id, **keywords)
    if not take_over:
        env = getattr(player, "wrap", lambda env: env)(env)
    with env, RunFolder.writing(out, RunRecord(agent={"agent": "playground"}, jobs=[])) as folder:
        session = Session(env, env_id, folder, player)
        session.reset(job.seed, job.task, actions=done)
        with PlayServer(session, port) as server, contextlib.suppress(KeyboardInterrupt):
            console.print(f"Recording to {out}. Press Ctrl-C to stop.", soft_wrap=True)
            open_in_browser(server.address, show)
            server.serve_forever()
