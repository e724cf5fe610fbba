"""The one rollout loop, for training and evaluation."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue

from gui_gym.agents.protocol import Agent, BatchAgent, Reply, replies_of
from gui_gym.envs.vector import run_together
from gui_gym.errors import ServiceError
from gui_gym.runs.dispatch import Dispatcher
from gui_gym.runs.episode import Episode, Job
from gui_gym.runs.player import Player, Seat

__all__ = ["Episode", "Job", "play"]

_recovering = threading.Lock()
"""Envs may share a backend, and one must not be blamed for a crash that another repeats."""


def play(
    envs: Sequence[Seat], agent: Agent | BatchAgent, jobs: Iterable[Job]
) -> Generator[Episode, None, None]:
    """Play jobs on envs side by side, and yield each episode as it ends.

    A `BatchAgent` is asked about all running episodes at once, in an order that timing does not
    affect. An `Agent` is asked from one thread for each env, so no episode waits for another.
    """
    players = [Player(env) for env in envs]
    dispatcher = Dispatcher(jobs, len(players))
    with ThreadPoolExecutor(len(players), "gui-gym") as pool:
        try:
            if isinstance(agent, BatchAgent):
                yield from _play_in_step(players, agent, dispatcher, pool)
            else:
                lanes = [_play_in_step([player], agent, dispatcher, pool) for player in players]
                yield from _merge(lanes, pool, dispatcher.stop)
        finally:
            dispatcher.stop()


def _play_in_step(
    players: Sequence[Player],
    agent: Agent | BatchAgent,
    dispatcher: Dispatcher,
    pool: ThreadPoolExecutor,
) -> Iterator[Episode]:
    while playing := dispatcher.assign(players):
        _catch_up(playing, pool)
        if asking := [player for player in playing if player.is_playing]:
            _ask(agent, asking)
            _catch_up([player for player in asking if player.is_playing], pool)
        for player in playing:
            if not player.is_playing and dispatcher.finish(player):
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


def _catch_up(players: Sequence[Player], pool: ThreadPoolExecutor) -> None:
    if len(players) == 1:
        faults = [players[0].catch_up()]
    else:
        faults = run_together(pool, Player.catch_up, players)
    for player, fault in zip(players, faults, strict=True):
        if fault:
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
