"""The one rollout loop, for training and evaluation."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from queue import SimpleQueue

from gui_gym.agents.protocol import Agent, BatchAgent, Reply, replies_of
from gui_gym.errors import ServiceError
from gui_gym.runs.dispatch import Dispatcher
from gui_gym.runs.episode import Episode, Job
from gui_gym.runs.player import Fault, Player, Seat

__all__ = ["Episode", "Job", "Rollout", "play"]

_recovering = threading.Lock()
"""Envs may share a backend, and one must not be blamed for a crash that another repeats."""


def play(
    envs: Sequence[Seat], agent: Agent | BatchAgent, jobs: Iterable[Job]
) -> Generator[Episode]:
    """Play jobs on envs side by side, and yield each episode as it ends.

    A `BatchAgent` is asked about all running episodes at once, in an order that timing does not
    affect. An `Agent` is asked from one thread for each env, so no episode waits for another.
    """
    with contextlib.closing(Rollout(envs, jobs)) as rollout:
        if isinstance(agent, BatchAgent):
            yield from rollout.in_batches(agent)
        else:
            yield from rollout.in_lanes(agent)


class Rollout:
    """Jobs and the envs that play them. It is played once, and then closed."""

    def __init__(self, envs: Sequence[Seat], jobs: Iterable[Job]) -> None:
        self._players = [Player(env) for env in envs]
        self._dispatcher = Dispatcher(jobs, len(envs))
        self._pool = ThreadPoolExecutor(len(envs), "gui-gym")
        self._working: dict[Player, Future[Fault | None]] = {}
        self.wait_seconds = 0.0
        """How long `in_batches` had nothing to ask the agent, since envs were at work."""

    def set_to_work(self) -> bool:
        """Start the resets and steps that are due, and say whether any episode is left.

        Called ahead of `in_batches`, it lets the first resets overlap other work.
        """
        for player in self._dispatcher.assign(self._players):
            if player not in self._working:
                self._working[player] = self._pool.submit(player.catch_up)
        return bool(self._working)

    def in_batches(self, agent: BatchAgent, cohorts: int = 1) -> Iterator[Episode]:
        """Ask about one of `cohorts` parts of the running episodes, while the others step."""
        while self.set_to_work():
            cohort = list(self._working)[: math.ceil(len(self._working) / cohorts)]
            started = time.perf_counter()
            self._await(cohort)
            self.wait_seconds += time.perf_counter() - started
            if asking := [player for player in cohort if player.is_playing]:
                _ask(agent, asking)
            yield from self._ended(cohort)

    def in_lanes(self, agent: Agent) -> Iterator[Episode]:
        """Let each env ask for itself, from a thread of its own."""
        lanes = [self._lane(player, agent) for player in self._players]
        return _merge(lanes, self._pool, self._dispatcher.stop)

    def close(self) -> None:
        """Start nothing more, and wait until the envs are at rest."""
        self._dispatcher.stop()
        self._pool.shutdown()

    def _await(self, cohort: Sequence[Player]) -> None:
        for player in cohort:
            if fault := self._working.pop(player).result():
                wait(self._working.values())
                _recover(player, fault)

    def _lane(self, player: Player, agent: Agent) -> Iterator[Episode]:
        while self._dispatcher.assign([player]):
            if player.is_asking:
                _ask(agent, [player])
            if fault := player.catch_up():
                _recover(player, fault)
            yield from self._ended([player])

    def _ended(self, players: Sequence[Player]) -> Iterator[Episode]:
        for player in players:
            if not player.is_playing and self._dispatcher.finish(player):
                yield player.episode


def _ask(agent: Agent | BatchAgent, players: Sequence[Player]) -> None:
    try:
        replies: Sequence[Reply] = replies_of(agent, [player.turn() for player in players])
    except ServiceError as error:
        for player in players:
            player.episode.unscored = str(error)
    else:
        for player, reply in zip(players, replies, strict=True):
            player.episode.replies.append(reply)


def _recover(player: Player, fault: Fault) -> None:
    with _recovering:
        player.recover(fault)


def _merge(
    lanes: Sequence[Iterator[Episode]], pool: ThreadPoolExecutor, stop: Callable[[], None]
) -> Iterator[Episode]:
    """Run each lane on a thread. After an error, episodes that had ended are still yielded."""
    arrivals: SimpleQueue[tuple[Iterator[Episode], Future[Episode | None]]] = SimpleQueue()

    def advance(lane: Iterator[Episode]) -> None:
        pool.submit(next, lane, None).add_done_callback(lambda done: arrivals.put((lane, done)))

    for lane in lanes:
        advance(lane)
    running, failure = len(lanes), None
    while running:
        lane, outcome = arrivals.get()
        if outcome.exception():
            failure = failure or outcome.exception()
            stop()
        elif episode := outcome.result():
            advance(lane)
            yield episode
            continue
        running -= 1
    if failure:
        raise failure
