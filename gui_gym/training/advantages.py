"""How much better each step was than the others of its group."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import accumulate
from statistics import fmean, pstdev

from gui_gym.training.outcomes import Outcome

_ROUNDING = 1e-6


def advantages(
    group: Sequence[Outcome], step_weight: float, gamma: float, *, scaled: bool = True
) -> list[list[float]]:
    """Return an advantage for each reply of each scored episode of one task and seed.

    It mixes the episode's return, compared within the group, with the step's discounted return,
    compared among the steps that saw the same screen (as in GiGPO, arXiv:2505.10978).
    `scaled` divides each comparison by its standard deviation.
    """
    by_episode = _compared([episode.total_reward for episode in group], scaled)
    mixed = [
        [(1 - step_weight) * advantage] * len(episode.rewards)
        for episode, advantage in zip(group, by_episode, strict=True)
    ]
    visits: dict[Hashable, dict[tuple[int, int], float]] = defaultdict(dict)
    for row, episode in enumerate(group):
        returns = accumulate(reversed(episode.rewards), lambda later, now: now + gamma * later)
        for column, value in enumerate(reversed(list(returns))):
            visits[episode.states[column]][row, column] = value
    for values in visits.values():
        by_step = _compared(list(values.values()), scaled)
        for (row, column), advantage in zip(values, by_step, strict=True):
            mixed[row][column] += step_weight * advantage
    return mixed


def _compared(values: Sequence[float], scaled: bool) -> list[float]:
    if not values or (spread := pstdev(values)) < _ROUNDING:
        return [0.0] * len(values)
    mean = fmean(values)
    return [(value - mean) / (spread if scaled else 1) for value in values]
