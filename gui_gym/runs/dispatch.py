"""Handing jobs out to players, so that a dead env does not use them up."""

import threading
import time
from collections import Counter, deque
from collections.abc import Iterable, Sequence

from gui_gym.runs.episode import Job
from gui_gym.runs.player import Player

_LONGEST_REST_SECONDS = 60


class Dispatcher:
    """A queue of jobs that threads share.

    A job whose reset fails is offered once more, and its player rests while others can work.
    """

    def __init__(self, jobs: Iterable[Job], players: int) -> None:
        self._waiting = deque(jobs)
        self._players = players
        self._busy: set[Player] = set()
        self._offered_again: set[Job] = set()
        self._failed_starts: Counter[Player] = Counter()
        self._rests_until: dict[Player, float] = {}
        self._change = threading.Condition()
        self.is_stopped = False

    def assign(self, players: Sequence[Player]) -> list[Player]:
        """Give jobs to the idle among `players`, and return all that have one.

        Waits while they have none but may yet get one, so an empty list means the end.
        """
        with self._change:
            while not self.is_stopped:
                for player in sorted(players, key=self._failed_starts.__getitem__):
                    if self._waiting and player not in self._busy and self._may_work(player):
                        self._busy.add(player)
                        job = self._waiting.popleft()
                        player.take(job, self._job_after_a_round())
                busy = [player for player in players if player in self._busy]
                if busy or not (self._waiting or self._busy):
                    return busy
                self._change.wait()
            return []

    def finish(self, player: Player) -> bool:
        """Hear that a player's episode is over. Returns whether that is the job's outcome."""
        episode = player.episode
        with self._change:
            self._busy.remove(player)
            self._change.notify_all()
            if episode.steps or not episode.faults:
                del self._failed_starts[player]
                return True
            self._failed_starts[player] += 1
            rest = min(2 ** self._failed_starts[player], _LONGEST_REST_SECONDS)
            self._rests_until[player] = time.monotonic() + rest
            if self._players == 1 or episode.job in self._offered_again:
                return True
            self._offered_again.add(episode.job)
            self._waiting.appendleft(episode.job)
            return False

    def stop(self) -> None:
        """Hand out nothing more."""
        with self._change:
            self.is_stopped = True
            self._change.notify_all()

    def _may_work(self, player: Player) -> bool:
        others_work = len(self._failed_starts) < self._players
        is_resting = player in self._failed_starts and time.monotonic() < self._rests_until[player]
        return not (is_resting and others_work)

    def _job_after_a_round(self) -> Job | None:
        return self._waiting[self._players - 1] if len(self._waiting) >= self._players else None
