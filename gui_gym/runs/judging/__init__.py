"""Judging the trajectories of a run folder, with no device."""

import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from gui_gym.errors import ConfigError, ServiceError
from gui_gym.rewards.judge import shared_judge
from gui_gym.rewards.shaping import Shaping, last_reward, load_shaping
from gui_gym.rewards.trajectories.judging import judge_trajectory
from gui_gym.rewards.trajectories.rubric import Method
from gui_gym.runs.episode import AWAITING
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.records import EpisodeRecord
from gui_gym.runs.results import write_results
from gui_gym.runs.summary import Summary

_MOST_FAILURES_IN_A_ROW = 10
_TRIED = f"{AWAITING}: the last try failed"


def judge_run(
    path: str | Path,
    method: Method | None = None,
    *,
    again: bool = False,
    reward: str | Shaping | None = None,
    workers: int = 4,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """Judge the episodes that await it, and write the run's summary, results and report.

    Args:
        path: The run folder.
        method: By default, the one that the run was made with.
        again: Whether to replace the verdicts of another model or method, which are else refused.
        reward: What pays the last step. Needed only if the run had a shaping of the user's.
        workers: How many episodes are judged at once.
        on_progress: Told how many episodes are done, and how many there are.
    """
    with RunFolder.writing(path, RunFolder(path).run) as folder, contextlib.ExitStack() as stack:
        method, shaping = method or method_of(folder), _shaping(folder, reward)
        waiting = _waiting(folder, method, again)
        stack.callback(write_results, folder)
        pool = ThreadPoolExecutor(workers, "gui-gym-judge")
        stack.callback(pool.shutdown, cancel_futures=True)
        on_progress(0, len(waiting))
        outcomes = [pool.submit(_judge, folder, name, method, shaping) for name in waiting]
        failures = 0
        for done, outcome in enumerate(as_completed(outcomes), 1):
            on_progress(done, len(waiting))
            failures = failures + 1 if (problem := outcome.result()) else 0
            if failures == _MOST_FAILURES_IN_A_ROW and done < len(waiting):
                raise ServiceError(
                    f"stopped after {failures} episodes in a row got no verdict: {problem}. "
                    "Mend that, and repeat the command to go on"
                )
    return Summary.model_validate_json((folder.path / "summary.json").read_bytes())


def method_of(folder: RunFolder) -> Method:
    """Return the method that a run's env arguments ask for."""
    given = folder.run.arguments
    return Method(**{key: given[key] for key in ("reasoning_mode", "action_mode") if key in given})


def _shaping(folder: RunFolder, reward: str | Shaping | None) -> Shaping:
    """A folder may come from anywhere, so code that it names runs only if the user names it too."""
    recorded = folder.run.arguments.get("reward", "dense")
    if reward is None and ":" in str(recorded):
        raise ConfigError(f"this run has its own shaping; name it with --reward {recorded}")
    return load_shaping(reward or recorded)


def _waiting(folder: RunFolder, method: Method, again: bool) -> list[str]:
    """Name the episodes to judge. No run is left with the verdicts of two judges."""
    episodes = [each for each in folder.episodes() if each.rubric]
    if not episodes:
        raise ConfigError(f"{folder.path} has no episode of a task that is judged by screenshots")
    model = shared_judge().settings.model
    for episode in episodes:
        old = episode.verdict
        if old and not episode.unscored and not old.is_by(model, method):
            if not again:
                raise ConfigError(
                    f"{folder.path} has verdicts by {old.model} ({old.method}), and this is "
                    f"{model} ({method}). Go on with that judge, or replace them with --again"
                )
            # The old verdict stays in the record until a new one has come.
            blank = {"success": False, "score": 0.0, "unscored": AWAITING}
            folder.put(_ended(episode, progress=0.0, reward=0.0).model_copy(update=blank))
    waiting = [each for each in folder.episodes() if each.awaits_judgement]
    # Those that failed before go last, so that they cannot stop every later try.
    return [each.name for each in sorted(waiting, key=lambda x: x.unscored.startswith(_TRIED))]


def _judge(folder: RunFolder, name: str, method: Method, shaping: Shaping) -> str:
    """Store an episode's verdict, or else return why it has none."""
    episode = folder.episode(name)
    assert episode.rubric
    try:
        *earlier, last = folder.steps(episode)
        verdict, model = episode.verdict, shared_judge().settings.model
        if not (verdict and verdict.is_by(model, method)):
            verdict = judge_trajectory(episode.rubric, [*earlier, last], method)
    except (ServiceError, ConfigError) as error:
        folder.put(episode.model_copy(update={"unscored": f"{_TRIED}: {error}"}))
        return str(error)
    score = float(verdict)
    last = replace(last, score=score, success=verdict.success, progress=score, verdict=verdict)
    reward = last_reward(shaping, [*earlier, last]) if earlier else 0.0
    outcome = {"verdict": verdict, "success": verdict.success, "score": score, "unscored": ""}
    folder.put(_ended(episode, progress=score, reward=reward).model_copy(update=outcome))
    return ""


def _ended(episode: EpisodeRecord, **last: float) -> EpisodeRecord:
    steps = [*episode.steps[:-1], episode.steps[-1].model_copy(update=last)]
    return episode.model_copy(update={"steps": steps})
