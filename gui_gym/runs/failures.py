"""Sorting failed episodes by their likeliest cause."""

from collections import Counter
from itertools import pairwise
from typing import Literal

from gui_gym.runs.records import EpisodeRecord, StepRecord

Failure = Literal[
    "backend", "invalid action", "loop", "grounding", "budget", "early stop", "wrong result"
]

_REPEATS_OF_A_LOOP = 3


def failure_of(episode: EpisodeRecord) -> Failure | None:
    """Return the first kind that fits, or `None` for a success or a verdict to come."""
    if episode.awaits_judgement:
        return None
    if episode.unscored:
        return "backend"
    if episode.success:
        return None
    moves = list(pairwise(episode.steps))
    if 3 * sum(bool(step.error) for _, step in moves) >= len(moves) and episode.ending != "lost":
        return "invalid action"
    repeats = Counter((_screen(before), step.action) for before, step in moves)
    if max(repeats.values(), default=0) >= _REPEATS_OF_A_LOOP:
        return "loop"
    misses = [_screen(before) == _screen(step) for before, step in moves if step.points]
    if misses and 2 * sum(misses) >= len(misses) and episode.ending != "application":
        return "grounding"
    if episode.ending == "budget":
        return "budget"
    stopped_short = episode.ending in ("done", "fail") and episode.progress < 1
    return "early stop" if stopped_short and not episode.steps[-1].broken_guards else "wrong result"


def _screen(step: StepRecord) -> tuple[str | None, str | None]:
    return step.frame, step.a11y
