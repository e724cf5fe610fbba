"""A run's figures. Unscored episodes are counted apart, and stay out of every mean."""

import csv
import io
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import NormalDist, fmean
from typing import Any, NamedTuple

from pydantic import BaseModel

from gui_gym.errors import ConfigError
from gui_gym.rewards.trajectories.rubric import Verdict
from gui_gym.runs.episode import AWAITING
from gui_gym.runs.failures import Failure, failure_of
from gui_gym.runs.records import EpisodeRecord

_Z_95 = NormalDist().inv_cdf(0.975)


class Result(NamedTuple):
    """An episode without its steps: one row of `results.csv`. Unscored, it has no outcome."""

    env: str
    task: str
    seed: int
    attempt: int
    backend: str
    success: bool | None
    score: float | None
    progress: float | None
    reward: float | None
    upstream_score: float | None
    steps: int
    ending: str | None
    failure: Failure | None
    unscored: str
    seconds: float
    input_tokens: int
    output_tokens: int
    cost: float
    instruction: str
    episode: str
    step_ratio: float | None = None
    judge: str = ""
    reason: str = ""
    judge_seconds: float | None = None
    judge_tokens: int | None = None
    judge_cost: float | None = None

    @classmethod
    def of(cls, episode: EpisodeRecord) -> Result:
        """Reduce an episode."""
        job, is_scored = episode.job, not episode.unscored
        return cls(
            env=job.env,
            seed=job.seed,
            attempt=job.attempt,
            success=episode.success if is_scored else None,
            score=episode.score if is_scored else None,
            progress=episode.progress if is_scored else None,
            reward=round(episode.total_reward, 9) if is_scored else None,
            steps=episode.actions,
            failure=failure_of(episode),
            episode=episode.name,
            step_ratio=episode.step_ratio,
            **(_columns_of(episode.verdict) if episode.verdict and is_scored else {}),
            **{name: value for name, value in episode if name in _COPIED},
        )

    @property
    def problem(self) -> tuple[str, str, int]:
        """What its attempts have in common."""
        return self.env, self.task, self.seed


_COPIED = {
    *("task", "backend", "upstream_score", "ending", "unscored", "instruction"),
    *("seconds", "input_tokens", "output_tokens", "cost"),
}


def _columns_of(verdict: Verdict) -> dict[str, Any]:
    return {
        "judge": f"{verdict.model} ({verdict.method})",
        "reason": verdict.reason,
        "judge_seconds": verdict.seconds,
        "judge_tokens": verdict.input_tokens + verdict.output_tokens,
        "judge_cost": verdict.cost,
    }


class Judging(BaseModel):
    """The figures of episodes that are judged by their screenshots."""

    awaiting: int
    """How many of the unscored lack only a verdict."""

    step_ratio: float | None
    """The mean over successes of the agent's actions for each one that a person needed."""

    judges: list[str]
    seconds: float
    tokens: int
    cost: float
    """These three are the judge's, in all."""


class Figures(BaseModel):
    """What a set of episodes adds up to. A mean of no scored episodes is `None`."""

    episodes: int
    scored: int
    unscored: int
    success_rate: float | None
    success_interval: tuple[float, float] | None
    """Wilson's, at 95%. Attempts at one seed are not independent, so it counts seeds."""

    success_rate_with_unscored_as_failures: float | None
    pass_at: dict[int, float]
    progress: float | None
    steps: float | None
    seconds: float | None
    input_tokens: int
    output_tokens: int
    cost: float
    failures: dict[Failure, int]
    backends: list[str]
    judging: Judging | None = None


class Summary(Figures):
    """`summary.json`: the whole run, then each id and each of its tasks."""

    by_env: dict[str, Figures]
    by_task: dict[str, dict[str, Figures]]
    upstream: dict[str, Any] | None = None
    """For imported tasks, the score under their benchmark's own rules."""


def summarise(results: Sequence[Result]) -> Summary:
    """Add a run up."""
    by_env = grouped(results, lambda each: each.env)
    return Summary(
        **dict(figures_of(results)),
        by_env={env: figures_of(rows) for env, rows in by_env.items()},
        by_task={
            env: {task: figures_of(each) for task, each in grouped(rows, lambda r: r.task).items()}
            for env, rows in by_env.items()
        },
    )


def figures_of(results: Sequence[Result]) -> Figures:
    """Add some episodes up."""
    scored = [each for each in results if not each.unscored]
    attempts = _attempts(scored).values()
    successes = sum(map(sum, attempts))
    rate = successes / len(scored) if scored else None
    return Figures(
        episodes=len(results),
        scored=len(scored),
        unscored=len(results) - len(scored),
        success_rate=rate,
        success_interval=None if rate is None else wilson_interval(rate, len(attempts)),
        success_rate_with_unscored_as_failures=successes / len(results) if results else None,
        pass_at={
            k: fmean(_pass_at(k, each) for each in attempts if len(each) >= k)
            for k in range(1, max(map(len, attempts), default=0) + 1)
        },
        progress=_mean([each.progress or 0 for each in scored]),
        steps=_mean([each.steps for each in scored]),
        seconds=_mean([each.seconds for each in scored]),
        input_tokens=sum(each.input_tokens for each in results),
        output_tokens=sum(each.output_tokens for each in results),
        cost=math.fsum(each.cost for each in results),
        failures=dict(Counter(each.failure for each in results if each.failure).most_common()),
        backends=sorted({each.backend for each in results} - {""}),
        judging=_judging([each for each in results if each.step_ratio is not None]),
    )


def _judging(results: Sequence[Result]) -> Judging | None:
    if not results:
        return None
    return Judging(
        awaiting=sum(each.unscored.startswith(AWAITING) for each in results),
        step_ratio=_mean([each.step_ratio or 0 for each in results if each.success]),
        judges=sorted({each.judge for each in results} - {""}),
        seconds=math.fsum(each.judge_seconds or 0 for each in results),
        tokens=sum(each.judge_tokens or 0 for each in results),
        cost=math.fsum(each.judge_cost or 0 for each in results),
    )


def wilson_interval(rate: float, trials: int) -> tuple[float, float]:
    """Return the 95% interval of a proportion."""
    weight = _Z_95**2 / trials
    middle = (rate + weight / 2) / (1 + weight)
    half = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
    return max(0.0, middle - half), min(1.0, middle + half)


class Comparison(BaseModel):
    """Two runs on the seeds that both scored."""

    pairs: int
    first_success_rate: float
    second_success_rate: float
    first_better: int
    second_better: int
    p_value: float
    """Of the exact two-sided sign test, which for one attempt each is McNemar's."""


def compare(first: Iterable[Result], second: Iterable[Result]) -> Comparison:
    """Pair two runs by id, task and seed."""
    ours, theirs = _attempts(first), _attempts(second)
    pairs = [(fmean(ours[key]), fmean(theirs[key])) for key in ours if key in theirs]
    if not pairs:
        raise ConfigError("the runs have no scored seed in common; give both the same ids and seed")
    wins, losses = sum(a > b for a, b in pairs), sum(a < b for a, b in pairs)
    tail = sum(math.comb(wins + losses, fewer) for fewer in range(min(wins, losses) + 1))
    return Comparison(
        pairs=len(pairs),
        first_success_rate=fmean(a for a, _ in pairs),
        second_success_rate=fmean(b for _, b in pairs),
        first_better=wins,
        second_better=losses,
        p_value=min(1.0, 2 * tail / 2 ** (wins + losses)),
    )


def as_csv(results: Iterable[Result]) -> bytes:
    """Write results for a spreadsheet, which must not take any of their text for a formula."""
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(Result._fields)
    writer.writerows(map(_inert, result) for result in results)
    return file.getvalue().encode()


def grouped[T, K: Hashable](items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """Sort items into lists, keeping their order."""
    groups: dict[K, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _attempts(results: Iterable[Result]) -> dict[tuple[str, str, int], list[bool]]:
    groups = grouped((each for each in results if not each.unscored), lambda each: each.problem)
    return {problem: [bool(each.success) for each in rows] for problem, rows in groups.items()}


def _pass_at(k: int, attempts: Sequence[bool]) -> float:
    """The chance that `k` of these attempts, drawn without replacement, hold a success."""
    return 1 - math.comb(attempts.count(False), k) / math.comb(len(attempts), k)


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def _inert(cell: object) -> object:
    is_risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_risky else cell
