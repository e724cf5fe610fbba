"""Keeping one env in step with an episode's replies, through faults of its backend."""

import hashlib
import logging
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import gymnasium as gym

from gui_gym.agents.protocol import Turn
from gui_gym.controllers.vm import AlreadyPlayedError, VmStart
from gui_gym.envs.env import core_of
from gui_gym.errors import BackendError, ServiceError
from gui_gym.rewards import Step
from gui_gym.runs.episode import AWAITING, Episode, Job

REPLAYS = 2
"""How often an episode is replayed, in a row, before it is given up as unscored."""

Seat = gym.Env[Any, Any] | Callable[[Job], gym.Env[Any, Any]]
"""An env, or what gives the env for each job."""

logger = logging.getLogger(__name__)


class SharedSeat:
    """One env at a time, of whichever id its job names. `make` is given the id and any options."""

    def __init__(self, make: Callable[..., gym.Env[Any, Any]]) -> None:
        self._make = make
        self._envs: dict[Hashable, gym.Env[Any, Any]] = {}

    def __call__(self, job: Job, **options: Hashable) -> gym.Env[Any, Any]:
        if (key := (job.env, *options.items())) not in self._envs:
            self.close()
            self._envs[key] = self._make(job.env, **options)
        return self._envs[key]

    def close(self) -> None:
        """Close the env that it holds."""
        while self._envs:
            self._envs.popitem()[1].close()


@dataclass(frozen=True)
class Fault:
    """A backend's failure, after a number of replies or else during the reset."""

    error: BackendError
    at_reply: int | None


class Player:
    """Plays one episode after another in one seat."""

    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._episode: Episode | None = None

    @property
    def episode(self) -> Episode:
        """The latest episode."""
        assert self._episode
        return self._episode

    @property
    def is_playing(self) -> bool:
        """Whether its episode is still going."""
        return self._episode is not None and not self._episode.is_over

    @property
    def is_asking(self) -> bool:
        """Whether its env has done every reply, and needs another."""
        return self.is_playing and self._replies_done == len(self.episode.replies)

    def take(self, job: Job, probably_next: Job | None) -> None:
        """Begin an episode. Getting the env and resetting it are left to `catch_up`."""
        self._episode = Episode(job)
        self._began = self._acted = time.monotonic()
        self._replies_done: int | None = None
        self._next = probably_next if probably_next and probably_next.env == job.env else None

    def turn(self) -> Turn:
        """Return the request for the next reply."""
        place = repr((self.episode.job, len(self.episode.replies))).encode()
        seed = int.from_bytes(hashlib.blake2b(place, digest_size=7).digest())
        return Turn(self._observation, tuple(self.episode.replies), seed, self._env)

    def catch_up(self) -> Fault | None:
        """Reset if need be, and do every reply that the env has not seen."""
        episode = self.episode
        try:
            if self._replies_done is None:
                self._reset()
                self._replies_done = 0
            while self._replies_done < len(episode.replies) and not episode.unscored:
                action = episode.replies[self._replies_done].action
                self._acted = time.monotonic()
                self._observation, reward, *_ = self._env.step(action)
                self._doubt_a_loss()
                self._replies_done += 1
                self._note(self._replies_done, self._core.steps[-1], float(reward))
        except (ServiceError, AlreadyPlayedError) as error:
            episode.unscored = str(error)
            # Only an episode that has reached its evaluator has these steps.
            if episode.rubric and self._replies_done is not None and self._core.state.steps:
                episode.unscored = f"{AWAITING}: {error.__cause__ or error}"
                self._note(self._replies_done + 1, self._core.state.steps[-1], 0.0)
        except BackendError as error:
            fault, self._replies_done = Fault(error, self._replies_done), None
            episode.faults += 1
            logger.warning("%s (%s): %s", episode.task or "reset", episode.job, error)
            return fault
        return None

    def recover(self, first: Fault) -> None:
        """Replay on a fresh backend. A fault that returns at the same action is the agent's."""
        episode = self.episode
        for _ in range(REPLAYS):
            fault = self.catch_up()
            if fault is None:
                return
            # An action that once went well is not to blame.
            if fault.at_reply == first.at_reply == len(episode.rewards):
                reason = f"the action broke the backend twice: {fault.error}"
                _, reward, *_ = self._core.forfeit(episode.replies[-1].action, reason)
                self._note(len(episode.replies), self._core.steps[-1], reward)
                return
        episode.unscored = str(first.error)

    def _reset(self) -> None:
        episode, options = self.episode, {"task": self.episode.job.task}
        self._env = self._seat if isinstance(self._seat, gym.Env) else self._seat(episode.job)
        self._core = core_of(self._env)
        self._observation, info = self._env.reset(seed=episode.job.seed, options=options)
        episode.task, episode.backend = info["task"], info["backend"]
        episode.milestones = tuple(each.name for each in self._core.task.milestones)
        episode.rubric = self._core.task.rubric
        episode.steps = episode.steps or self._core.steps[:1]
        upcoming, self._next = self._next, None
        if upcoming:
            self._core.announce(upcoming.seed, upcoming.task)

    def _doubt_a_loss(self) -> None:
        """A VM does not say why an application ended, so only a replay shows whose fault it is."""
        step = self._core.steps[-1]
        if step.ending == "lost" and isinstance(self._core.task.start, VmStart):
            raise BackendError(step.error)

    def _note(self, number: int, step: Step, reward: float) -> None:
        episode = self.episode
        # A judge's time is not the agent's.
        episode.seconds = (self._acted if episode.rubric else time.monotonic()) - self._began
        if number == len(episode.steps):
            episode.steps.append(step)
            episode.rewards.append(reward)
        elif step.ending or step.milestones != episode.steps[number].milestones:
            episode.unscored = "the backend broke, and the replay went another way"
