"""How much better each step was than the others of its group."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import accumulate
from statistics import fmean, pstdev

from gui_gym.rewards import Step
from gui_gym.runs.rollout import Episode
from gui_gym.training.encoding import frame_hash

_ROUNDING = 1e-6


def advantages(group: Sequence[Episode], step_weight: float, gamma: float) -> list[list[float]]:
    """Return an advantage for each reply of each scored episode of one task and seed.

    It mixes the episode's return, compared within the group, with the step's discounted return,
    compared among the steps that saw the same screen (as in GiGPO, arXiv:2505.10978).
    """
    by_episode = _standardised([episode.total_reward for episode in group])
    mixed = [
        [(1 - step_weight) * advantage] * len(episode.rewards)
        for episode, advantage in zip(group, by_episode, strict=True)
    ]
    visits: dict[Hashable, dict[tuple[int, int], float]] = defaultdict(dict)
    for row, episode in enumerate(group):
        returns = accumulate(reversed(episode.rewards), lambda later, now: now + gamma * later)
        for column, value in enumerate(reversed(list(returns))):
            visits[_state(episode.steps[column])][row, column] = value
    for values in visits.values():
        by_step = _standardised(list(values.values()))
        for (row, column), advantage in zip(values, by_step, strict=True):
            mixed[row][column] += step_weight * advantage
    return mixed


def _state(step: Step) -> Hashable:
    seen = step.observation
    return seen.get("a11y"), frame_hash(seen.get("screenshot")), step.milestones


def _standardised(values: Sequence[float]) -> list[float]:
    if not values or (spread := pstdev(values)) < _ROUNDING:
        return [0.0] * len(values)
    mean = fmean(values)
    return [(value - mean) / spread for value in values]
