"""The score under a benchmark's own rules, for comparison with published figures."""

import hashlib
import json
import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from gui_gym.envs.files import PathLike, arena, find_files
from gui_gym.envs.web.webarena import files as webarena


class Finished(Protocol):
    """What is read of an episode."""

    @property
    def task(self) -> str: ...
    @property
    def backend(self) -> str: ...
    @property
    def unscored(self) -> str: ...
    @property
    def upstream_score(self) -> float | None: ...


def upstream_report(
    episodes: Iterable[Finished], tasks: PathLike, *, max_steps: int, size: Sequence[int]
) -> dict[str, Any] | None:
    """Return the mean score over every task at `tasks`, or `None` if no episode played one.

    A task with several episodes counts with their mean. One that was not played or not scored
    counts as 0, and is named. An episode that lost its application scores 0.
    """
    written = _tasks_at(tasks)
    played: dict[str, list[float]] = {}
    backends, names = set(), written.keys()
    for episode in episodes:
        if episode.task in names:
            scores = played.setdefault(episode.task, [])
            backends.add(episode.backend)
            if not episode.unscored:
                scores.append(episode.upstream_score or 0.0)
    if not played:
        return None
    by_domain: defaultdict[str, list[float]] = defaultdict(list)
    for name in sorted(names):
        by_domain[name.partition("/")[0]].append(statistics.fmean(played.get(name) or [0]))
    # The data is hashed and not the bytes, so that line ends and indentation do not matter.
    content = json.dumps(written, sort_keys=True)
    return {
        **_share([score for scores in by_domain.values() for score in scores]),
        "domains": {domain: _share(scores) for domain, scores in by_domain.items()},
        "is_complete": all(played.get(name) for name in names),
        "unscored": sorted(name for name, scores in played.items() if not scores),
        "not_played": sorted(names - played.keys()),
        "max_steps": max_steps,
        "size": list(size),
        "backends": sorted(backends - {""}),
        "tasks_sha256": hashlib.sha256(content.encode()).hexdigest(),
    }


def _tasks_at(path: PathLike) -> dict[str, Any]:
    written = {}
    for file in (each for each in find_files(path) if each.path.suffix.lower() == ".json"):
        if arena.recognises(file):
            written[file.name] = arena.normal_form(file.data)
        elif webarena.recognises(file):
            written |= webarena.content_by_name(file)
    return written


def _share(scores: Sequence[float]) -> dict[str, Any]:
    return {"score": statistics.fmean(scores), "points": math.fsum(scores), "tasks": len(scores)}
