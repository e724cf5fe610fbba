"""The one rollout loop, for training and evaluation."""

import hashlib
import logging
import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym

from gui_gym.agents.protocol import Agent, Reply, Turn
from gui_gym.envs.env import core_of
from gui_gym.envs.vector import run_together
from gui_gym.errors import BackendError, ServiceError
from gui_gym.rewards import Step

REPLAYS = 2
"""How often an episode is replayed, in a row, before it is given up as unscored."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """An episode to play. Those of a group differ only in `attempt`."""

    seed: int
    task: str | None = None
    attempt: int = 0


@dataclass
class Episode:
    """A played job."""

    job: Job
    task: str = ""
    backend: str = ""
    steps: list[Step] = field(default_factory=list)
    """The env's record: the reset, then one entry for each reply."""

    replies: list[Reply] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)
    faults: int = 0
    unscored: str = ""
    """Why the episode has no score, if it has none. It then belongs in no mean and no group."""

    @property
    def is_over(self) -> bool:
        """Whether it has ended or was given up."""
        return bool(self.unscored or (self.steps and self.steps[-1].ending))

    @property
    def success(self) -> bool:
        """Whether the task was done."""
        return not self.unscored and self.steps[-1].success

    @property
    def total_reward(self) -> float:
        """The return."""
        return math.fsum(self.rewards)


def play(envs: Sequence[gym.Env[Any, Any]], agent: Agent, jobs: Iterable[Job]) -> Iterator[Episode]:
    """Play jobs on envs side by side, and yield each episode as it ends.

    The agent is asked about all running episodes at once, in an order that timing does not affect.
    """
    waiting = deque(jobs)
    players = [_Player(env) for env in envs]
    with ThreadPoolExecutor(len(envs), "gui-gym") as pool:
        while True:
            idle = [player for player in players if not player.is_playing]
            for player in idle[: len(waiting)]:
                player.take(waiting.popleft())
            if not (playing := [player for player in players if player.is_playing]):
                return
            for player, job in zip(playing, waiting, strict=False):
                player.announce(job)
            _catch_up(pool, playing)
            if asking := [player for player in playing if player.is_playing]:
                replies = agent.act([player.turn() for player in asking])
                for player, reply in zip(asking, replies, strict=True):
                    player.episode.replies.append(reply)
                _catch_up(pool, asking)
            yield from (player.episode for player in playing if not player.is_playing)


def _catch_up(pool: ThreadPoolExecutor, players: Sequence["_Player"]) -> None:
    faults = run_together(pool, _Player.try_to_catch_up, players)
    # One at a time: envs may share a backend, and one must not be blamed for another's crash.
    for player, fault in zip(players, faults, strict=True):
        if fault:
            player.recover(fault)


@dataclass(frozen=True)
class _Fault:
    error: BackendError
    at_reply: int | None


class _Player:
    """Keeps one env in step with the replies of its episode."""

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        self._env = env
        self._core = core_of(env)
        self._episode: Episode | None = None
        self._announced: Job | None = None
        self._replies_done: int | None = None

    @property
    def episode(self) -> Episode:
        assert self._episode
        return self._episode

    @property
    def is_playing(self) -> bool:
        return self._episode is not None and not self._episode.is_over

    def take(self, job: Job) -> None:
        self._episode, self._replies_done, self._announced = Episode(job), None, None

    def announce(self, job: Job) -> None:
        if self._announced is None:
            self._announced = job
            self._core.announce(job.seed, job.task)

    def turn(self) -> Turn:
        place = repr((self.episode.job, len(self.episode.replies))).encode()
        seed = int.from_bytes(hashlib.blake2b(place, digest_size=7).digest())
        return Turn(self._observation, tuple(self.episode.replies), seed, self._env)

    def try_to_catch_up(self) -> _Fault | None:
        """Reset if need be, and do every reply that the env has not seen."""
        episode = self.episode
        try:
            if self._replies_done is None:
                options = {"task": episode.job.task}
                self._observation, info = self._env.reset(seed=episode.job.seed, options=options)
                episode.task, episode.backend = info["task"], info["backend"]
                episode.steps = episode.steps or self._core.steps[:1]
                self._replies_done = 0
            while self._replies_done < len(episode.replies) and not episode.unscored:
                self._observation, reward, *_ = self._env.step(
                    episode.replies[self._replies_done].action
                )
                self._replies_done += 1
                self._note(self._replies_done, float(reward))
        except ServiceError as error:
            episode.unscored = str(error)
        except BackendError as error:
            fault, self._replies_done = _Fault(error, self._replies_done), None
            episode.faults += 1
            logger.warning("%s (%s): %s", episode.task or "reset", episode.job, error)
            return fault
        return None

    def recover(self, first: _Fault) -> None:
        """Replay on a fresh backend. A fault that returns at the same action is the agent's."""
        episode = self.episode
        for _ in range(REPLAYS):
            fault = self.try_to_catch_up()
            if fault is None:
                return
            # An action that once went well is not to blame.
            if fault.at_reply == first.at_reply == len(episode.rewards):
                reason = f"the action broke the backend twice: {fault.error}"
                _, reward, *_ = self._core.forfeit(episode.replies[-1].action, reason)
                self._note(len(episode.replies), reward)
                return
        episode.unscored = str(first.error)

    def _note(self, number: int, reward: float) -> None:
        episode, step = self.episode, self._core.steps[-1]
        if number == len(episode.steps):
            episode.steps.append(step)
            episode.rewards.append(reward)
        elif step.ending or step.milestones != episode.steps[number].milestones:
            episode.unscored = "the backend broke, and the replay went another way"
