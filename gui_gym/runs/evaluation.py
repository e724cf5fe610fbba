"""Running an agent on tasks, into a run folder that can be resumed."""

import contextlib
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
from pydantic_core import to_jsonable_python

from gui_gym.agents.protocol import Agent, BatchAgent
from gui_gym.envs.env import core_of
from gui_gym.envs.registry import matching_ids
from gui_gym.errors import BackendError, ConfigError
from gui_gym.runs.capacity import usable_envs
from gui_gym.runs.demonstrations import Library, Prompted
from gui_gym.runs.episode import Job
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.player import SharedSeat
from gui_gym.runs.records import RunRecord
from gui_gym.runs.results import write_results
from gui_gym.runs.rollout import play
from gui_gym.runs.summary import Summary
from gui_gym.settings import Settings

MOST_EPISODES = 1_000_000
_MOST_UNSCORED_IN_A_ROW = 25
_SHAPES_THE_RESULTS = {"clean_desktop"}


def evaluate(
    ids: str | Sequence[str],
    agent: Agent | BatchAgent,
    out: str | Path,
    *,
    episodes: int | None = None,
    attempts: int = 1,
    seed: int = 0,
    num_envs: int = 8,
    demonstrations: Library | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    **arguments: Any,
) -> Summary:
    """Play what `out` does not hold yet, and write its summary, results and report.

    Args:
        ids: Ids, or patterns of them.
        agent: Its `description`, if it has one, is recorded and must match on resuming.
        out: The run folder.
        episodes: How many seeds of each id, spread evenly over its tasks. By default one a task.
        attempts: How often each is played, for pass@k.
        seed: The first seed.
        num_envs: How many episodes run at once.
        demonstrations: The closest of these is added to each instruction.
        on_progress: Told how many episodes are done, and how many there are.
        **arguments: Those of `gym.make`.
    """
    envs = {each: gym.make(each, **arguments) for each in matching_ids(_listed(ids))}
    jobs = _plan(envs, episodes, attempts, seed, arguments.get("task"))
    run = RunRecord(
        agent=_describe(agent, demonstrations), arguments=_recorded(arguments, envs), jobs=jobs
    )
    with RunFolder.writing(out, run) as folder, contextlib.ExitStack() as stack:
        stack.callback(write_results, folder)
        if tasks := arguments.get("tasks"):
            stack.callback(_write_upstream, folder, tasks, envs, arguments.get("max_steps"))
        waiting = folder.unfinished()
        make = partial(_make, agent, demonstrations, arguments)
        seats = [
            stack.enter_context(contextlib.closing(SharedSeat(make)))
            for _ in range(_seats_for(waiting, envs, num_envs))
        ]
        done, unscored_in_a_row = len(jobs) - len(waiting), 0
        on_progress(done, len(jobs))
        for episode in stack.enter_context(contextlib.closing(play(seats, agent, waiting))):
            record = folder.add(episode)
            on_progress(done := done + 1, len(jobs))
            is_lost = record.unscored and not record.awaits_judgement
            unscored_in_a_row = unscored_in_a_row + 1 if is_lost else 0
            # Tasks that were refused before their start cost no time, and others may follow.
            if unscored_in_a_row >= _MOST_UNSCORED_IN_A_ROW and (episode.steps or episode.faults):
                raise BackendError(
                    f"stopped after {unscored_in_a_row} unscored episodes in a row: "
                    f"{episode.unscored}. Mend that, and repeat the command to go on"
                )
    return Summary.model_validate_json((folder.path / "summary.json").read_bytes())


def _write_upstream(
    folder: RunFolder, tasks: Path, envs: Mapping[str, gym.Env[Any, Any]], max_steps: int | None
) -> None:
    """This needs the task files, so it cannot be derived from the run folder later."""
    from gui_gym.runs.upstream import upstream_report

    core = core_of(next(iter(envs.values())))
    max_steps = max_steps or core.templates[0].draw(0).max_steps
    if report := upstream_report(folder.episodes(), tasks, max_steps=max_steps, size=core.size):
        folder.write("upstream.json", json.dumps(report).encode())


def _listed(ids: str | Sequence[str]) -> Sequence[str]:
    return [ids] if isinstance(ids, str) else ids


def _plan(
    envs: Mapping[str, gym.Env[Any, Any]],
    episodes: int | None,
    attempts: int,
    first_seed: int,
    task: object,
) -> list[Job]:
    if not 1 <= (1 if episodes is None else episodes) * attempts * len(envs) <= MOST_EPISODES:
        raise ConfigError(f"a run has from 1 to {MOST_EPISODES} episodes")
    jobs = []
    for env_id, env in envs.items():
        names = core_of(env).task_names
        names = [str(task)] if task in names else names
        for number in range(episodes or len(names)):
            seed, name = first_seed + number // len(names), names[number % len(names)]
            jobs += [Job(seed, name, attempt, env_id) for attempt in range(attempts)]
    return jobs


def _seats_for(jobs: Sequence[Job], envs: Mapping[str, gym.Env[Any, Any]], wanted: int) -> int:
    plays = Counter((job.env, job.task) for job in jobs)
    repeated = {env for (env, _), count in plays.items() if count > 1}
    for env in dict.fromkeys(env for env, _ in plays):
        wanted = usable_envs(envs[env], wanted, repeats=env in repeated)
    return max(1, min(wanted, len(jobs)))


def _describe(agent: object, shown: Library | None) -> dict[str, Any]:
    description: dict[str, Any] = getattr(agent, "description", None) or {"agent": _name_of(agent)}
    return {**description, "demonstrations": shown.fingerprint} if shown else description


def _recorded(arguments: Mapping[str, Any], envs: Mapping[str, gym.Env[Any, Any]]) -> Any:
    """Keep what decides the results. A machine's addresses and limits may change on resuming."""
    settings = core_of(next(iter(envs.values()))).settings
    kept = {key: value for key, value in arguments.items() if key not in Settings.model_fields}
    if "url" in arguments and arguments["url"] != getattr(settings, "url", None):
        kept["url"] = arguments["url"]
    kept |= settings.model_dump(include=_SHAPES_THE_RESULTS, exclude_defaults=True)
    return to_jsonable_python({key: _plain(value) for key, value in kept.items()})


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value if isinstance(value, str | int | float | Path | None) else _name_of(value)


def _name_of(thing: Any) -> str:
    named = thing if hasattr(thing, "__qualname__") else type(thing)
    return str(getattr(thing, "name", None) or f"{named.__module__}:{named.__qualname__}")


def _make(
    agent: object, shown: Library | None, arguments: Mapping[str, Any], env_id: str
) -> gym.Env[Any, Any]:
    wrap = getattr(agent, "wrap", lambda env: env)
    env: gym.Env[Any, Any] = wrap(gym.make(env_id, **arguments))
    return Prompted(env, shown) if shown else env
