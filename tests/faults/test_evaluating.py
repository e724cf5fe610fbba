"""Backends are broken at random under an evaluation, whose results must not change."""

import threading
from random import Random

import pytest

from gui_gym.agents.solution import SolutionAgent
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.folder import RunFolder
from tests.faults.saboteurs import saboteur_for
from tests.faults.shares import shared_out

STEP_SECONDS = {"web": 0.02, "editor": 0.1, "office": 0.2}


class Unlucky(SolutionAgent):
    """Plays the solution. Once in each episode, harm comes before a step or in the midst of it."""

    def __init__(self, saboteur, longest_delay):
        super().__init__()
        self.saboteur, self.longest_delay = saboteur, longest_delay
        self.dice, self.harms, self.timer = Random(0), [], None

    def reply(self, turn):
        if self.timer:
            self.timer.join()
        action = super().reply(turn)
        if not turn.replies:
            self.unlucky_step = self.dice.randrange(2)
        if len(turn.replies) == self.unlucky_step:
            name, harm = self.saboteur.choose()
            self.harms.append(name)
            if delay := max(0, self.dice.uniform(-1, 1) * self.longest_delay):
                self.timer = threading.Timer(delay, harm)
                self.timer.start()
            else:
                harm()
        return action


@shared_out("under evaluation")
def test_no_fault_becomes_a_reward_hangs_or_leaves_anything(
    backend, faults, timeout, count, request, tmp_path
):
    saboteur = saboteur_for(backend, request, timeout)
    agent = Unlucky(saboteur, count(0, STEP_SECONDS.get(backend, 0)))
    out = tmp_path / "run"
    evaluate(saboteur.env_id, agent, out, episodes=faults, num_envs=1, **saboteur.arguments)
    assert len(agent.harms) == faults
    for episode, harm in zip(RunFolder(out).episodes(), agent.harms, strict=True):
        assert (episode.unscored, episode.total_reward) == ("", pytest.approx(1)), harm
        assert episode.seconds < 10 * timeout, harm
    saboteur.assert_nothing_is_left()
