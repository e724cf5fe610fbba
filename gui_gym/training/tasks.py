"""Which tasks a run plays, in which envs, and in what order. Imports no torch."""

import logging
from bisect import bisect
from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import accumulate
from random import Random
from typing import Any, NamedTuple

import gymnasium as gym

from gui_gym.config import unknown
from gui_gym.envs.env import core_of
from gui_gym.envs.task import Split, Template
from gui_gym.errors import ConfigError, SetupError
from gui_gym.runs.capacity import usable_envs
from gui_gym.runs.episode import Job
from gui_gym.runs.summary import grouped
from gui_gym.training.config import TrainConfig

SIGNAL = "signal/"
"""Before a task's label, the metric that says whether its groups differed."""

_SEEDS_PER_RUN = 10**9
"""Held-out episodes take the first seeds, and each `seed` of a config a later range."""

_LEAST_PROMISE = 0.1
_NEWS_WEIGHT = 0.5

logger = logging.getLogger(__name__)


class Source(NamedTuple):
    """An id and one of its tasks. The task is `None` where the env has no other."""

    env: str
    task: str | None = None

    @property
    def label(self) -> str:
        """What metrics call it."""
        env = self.env.removeprefix("gui/").removesuffix("-v0")
        return "/".join(filter(None, (env, self.task)))


def make_env(config: TrainConfig, split: Split, env_id: str) -> gym.Env[Any, Any]:
    """Make an env as a run with this config sees it."""
    env = gym.make(
        env_id,
        split=split,
        max_steps=config.max_episode_steps,
        observe=("screenshot", "a11y") if config.screenshot else "a11y",
        **config.arguments_of(env_id),
    )
    return config.wrap(env)


def choose_tasks(config: TrainConfig, *, solved: bool = False) -> tuple[list[Source], list[Source]]:
    """Return the tasks to train on, and those of the held-out episodes.

    With `solved`, only tasks that have a reference solution are trained on.
    """
    training, heldout = _offered(config, "train"), _offered(config, config.heldout_split)
    names = [template.name for template in (*training.values(), *heldout.values())]
    for pattern in (*config.task_names, *config.heldout_task_names):
        if not any(fnmatchcase(name, pattern) for name in names):
            raise ConfigError(unknown("task", pattern, names))
    wanted = config.task_names or ("*",)
    kept_out = _matching(training, config.heldout_task_names)
    trained = [each for each in _matching(training, wanted) if each not in kept_out]
    tested = _matching(heldout, config.heldout_task_names or wanted)
    if not trained:
        raise ConfigError("every chosen task is held out; `gui-gym list` shows the others")
    if solved and not (trained := [it for it in trained if training[it].outline().has_solution]):
        raise ConfigError(
            "none of these tasks has a reference solution. Record episodes with "
            "`gui-gym play --out DIR`, and give DIR as demonstrations"
        )
    if not tested:
        raise ConfigError(
            f"none of these tasks is in the {config.heldout_split} split. Name some that are in "
            "heldout_task_names, or hold out other seeds of these with `heldout_split: train`"
        )
    if same := [it.label for it in set(tested) & set(trained) if _is_fixed(training[it])]:
        logger.warning(
            "Seeds do not seem to change these tasks, so their held-out episodes are those of "
            "training: %.200s. Set some apart with heldout_task_names",
            ", ".join(sorted(same)),
        )
    return trained, tested


def _offered(config: TrainConfig, split: Split) -> dict[Source, Template]:
    offered: dict[Source, Template] = {}
    for env_id in config.env:
        pinned = config.arguments_of(env_id).get("task")
        with make_env(config, split, env_id) as env:
            templates = core_of(env).templates
        templates = [each for each in templates if each.name == pinned] or templates
        # With one task in both splits, an env needs no telling which to play.
        is_alone = len(templates) == 1 and templates[0].split is None
        offered |= {Source(env_id, None if is_alone else it.name): it for it in templates}
    return offered


def _matching(tasks: Mapping[Source, Template], patterns: Sequence[str]) -> list[Source]:
    return [
        source
        for source, template in tasks.items()
        if any(fnmatchcase(template.name, pattern) for pattern in patterns)
    ]


def _is_fixed(template: Template) -> bool:
    tasks = [template.draw(seed) for seed in range(4)]
    return not tasks[0].complete and len({each.instruction for each in tasks}) == 1


def probe(config: TrainConfig, tasks: Sequence[Source], processes: int) -> int:
    """Start each id once, and return how many envs each process can have."""
    count = config.num_envs * processes
    for env_id, its_tasks in grouped(tasks, lambda each: each.env).items():
        with make_env(config, "train", env_id) as env:
            count = usable_envs(env, count)
            env.reset(seed=0, options={"task": its_tasks[0].task})
        played = {each.task for each in its_tasks}
        templates = [it for it in core_of(env).templates if played & {None, it.name}]
        feasible = [each for each in templates if each.draw(0).feasible]
        if names := [each.name for each in feasible if not each.outline().has_milestones]:
            logger.warning("Without milestones, so paid only for success: %s", ", ".join(names))
    if count < processes:
        raise SetupError(f"{processes} processes need a machine each, and {count} are free")
    return count // processes


def spread(tasks: Sequence[Source], seeds: range) -> list[Job]:
    """Give each id the same share of the seeds, and each of its tasks the same share of those."""
    by_env = list(grouped(tasks, lambda each: each.env).values())
    return [
        Job(seed, its_tasks[place % len(its_tasks)].task, env=its_tasks[0].env)
        for first, its_tasks in enumerate(by_env)
        for place, seed in enumerate(seeds[first :: len(by_env)])
    ]


def demonstration_seeds(config: TrainConfig) -> range:
    """Return the seeds of a warm start, which neither GRPO nor the held-out episodes use."""
    end = (config.seed + 2) * _SEEDS_PER_RUN
    return range(end - config.sft_episodes, end)


class Curriculum:
    """Picks each update's groups. Every id begins with the same share, however many tasks it has.

    With `config.curriculum`, a task's share follows how often its latest groups had signal.
    """

    def __init__(self, tasks: Sequence[Source], config: TrainConfig) -> None:
        self._tasks, self._config = tasks, config
        self._promise = {each.label: 1.0 for each in tasks}

    def hear(self, metrics: Mapping[str, Any]) -> None:
        """Take in the metrics of the next update."""
        for label, promise in self._promise.items():
            if self._config.curriculum and (signal := metrics.get(SIGNAL + label)) is not None:
                self._promise[label] += _NEWS_WEIGHT * (signal - promise)

    def jobs(self, update: int) -> list[Job]:
        """Return the episodes of an update, counted from 0, group after group."""
        groups, size = self._config.groups_per_update, self._config.num_generations
        first_seed = (self._config.seed + 1) * _SEEDS_PER_RUN + update * groups
        tasks_of = Counter(each.env for each in self._tasks)
        weights = (
            max(self._promise[each.label], _LEAST_PROMISE) / tasks_of[each.env]
            for each in self._tasks
        )
        *edges, total = accumulate(weights)
        jobs = []
        for group in range(groups):
            # One draw from each equal part of the weights, so that every update is a fair mix.
            place = (group + Random(first_seed + group).random()) / groups
            env, task = self._tasks[bisect(edges, place * total)]
            jobs += [Job(first_seed + group, task, group * size + n, env) for n in range(size)]
        return jobs
