import pytest

from gui_gym.runs.rollout import Job
from gui_gym.training.advantages import advantages
from gui_gym.training.outcomes import Outcome


def episode(screens, rewards):
    return Outcome(Job(0), rewards, screens)


GROUP = [episode("abz", [0.5, 0.5]), episode("abc", [0.5, 0.0])]


def test_every_step_shares_the_advantage_of_its_episode():
    assert advantages(GROUP, step_weight=0, gamma=1) == [[1, 1], [-1, -1]]


def test_steps_are_compared_with_those_that_saw_the_same_screen():
    assert advantages(GROUP, step_weight=1, gamma=0) == [[0, 1], [0, -1]]
    assert advantages(GROUP, step_weight=0.5, gamma=0) == [[0.5, 1], [-0.5, -1]]
    apart = [episode("abz", [0, 1]), episode("acz", [0, 0])]
    assert advantages(apart, step_weight=1, gamma=0.9) == [[1, 0], [-1, 0]]


def test_a_wasted_step_is_worse_than_the_useful_one_after_it():
    [[wasted, useful]] = advantages([episode("aaz", [0, 1])], step_weight=1, gamma=0.9)
    assert (wasted, useful) == pytest.approx((-1, 1))


def test_unscaled_advantages_are_differences_from_the_mean():
    assert advantages(GROUP, 0, 1, scaled=False) == [[0.25, 0.25], [-0.25, -0.25]]


def test_rounding_is_no_signal():
    group = [episode("az", [0.1 + 0.2]), episode("az", [0.3])]
    assert advantages(group, step_weight=0.5, gamma=1) == [[0], [0]]
