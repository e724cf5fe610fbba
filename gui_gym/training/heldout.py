"""Playing the held-out episodes."""

import time
from collections.abc import Callable, Sequence
from statistics import fmean

from accelerate.utils import gather_object  # type: ignore[import-untyped]

from gui_gym.agents.protocol import BatchAgent
from gui_gym.runs.player import Seat
from gui_gym.runs.rollout import Rollout
from gui_gym.training.config import TrainConfig
from gui_gym.training.outcomes import Outcome, keep_scored, means, milestone_rates
from gui_gym.training.results import HeldOut
from gui_gym.training.tasks import Source, spread
from gui_gym.training.trainer import my_share


class Examiner:
    """Sets the same episodes every time, shared among all processes."""

    def __init__(self, config: TrainConfig, tasks: Sequence[Source], envs: Sequence[Seat]) -> None:
        self._config, self._envs = config, envs
        self.jobs = spread(tasks, range(config.heldout_episodes))
        self._rollout: Rollout | None = None

    def begin(self) -> Rollout:
        """Start the first resets, which need no model. The envs must be free."""
        if not self._rollout:
            self._rollout = Rollout(self._envs, my_share(self.jobs))
            self._rollout.set_to_work()
        return self._rollout

    def examine(
        self, agent: BatchAgent, update: int, episodes: int, on_episode: Callable[[], object]
    ) -> HeldOut:
        """Play all the episodes, with an agent that has had so many updates and episodes."""
        started, rollout, mine = time.perf_counter(), self.begin(), []
        for episode in rollout.in_batches(agent, self._config.cohorts):
            mine.append(Outcome.of(episode))
            on_episode()
        self.close()
        outcomes = gather_object(mine)
        scored = keep_scored(outcomes, self._config.max_unscored)
        return HeldOut(
            update=update,
            episodes=episodes,
            successes=sum(each.success for each in scored),
            scored=len(scored),
            unscored=len(outcomes) - len(scored),
            reward=fmean(each.total_reward for each in scored),
            by_task=means((each.task, each.success) for each in scored),
            milestones=milestone_rates(scored),
            seconds=time.perf_counter() - started,
            wait_seconds=rollout.wait_seconds,
        )

    def close(self) -> None:
        """Give up episodes that have begun, so that the envs are free."""
        rollout, self._rollout = self._rollout, None
        if rollout:
            rollout.close()
