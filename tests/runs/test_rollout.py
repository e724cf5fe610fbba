import contextlib
import threading

import gymnasium as gym
import pytest

from gui_gym import BackendError
from gui_gym.agents.protocol import Reply
from gui_gym.errors import ServiceError
from gui_gym.runs.rollout import Job, Rollout, play
from tests.pages import kill_browser
from tests.switchboard import Switchboard, switch_env, switch_task, toggle

SOLUTION = [toggle("a"), toggle("b"), "done()"]


class Scripted:
    def __init__(self, actions=SOLUTION):
        self.actions, self.turns = actions, []

    def act(self, turns):
        self.turns.append(turns)
        return [Reply(self.actions[len(turn.replies)]) for turn in turns]


def play_with_faults(*faults):
    agent = Scripted()
    [episode] = play(
        [switch_env(switch_task(start=Switchboard(faults=list(faults))))], agent, [Job(0)]
    )
    return episode, agent


def test_more_jobs_than_envs_are_each_played_once_with_their_own_seeds():
    agent, jobs = Scripted(), [Job(7, attempt=attempt) for attempt in range(5)]
    episodes = list(play([switch_env(), switch_env()], agent, jobs))
    assert [episode.job for episode in episodes] == jobs
    assert all(episode.rewards == [0.25, 0.25, 0.5] and episode.success for episode in episodes)
    assert [len(turns) for turns in agent.turns] == [2] * 6 + [1] * 3
    assert len({turn.seed for turns in agent.turns for turn in turns}) == 15


def test_one_cohort_steps_while_the_agent_answers_the_other_and_resets_can_begin_early():
    was_reset, is_answering = threading.Semaphore(0), threading.Barrier(3, timeout=30)

    class Slow(gym.Wrapper):
        """Its first step ends only while the agent is being asked something."""

        def reset(self, **arguments):
            was_reset.release()
            return super().reset(**arguments)

        def step(self, action):
            if action == SOLUTION[0]:
                is_answering.wait()
            return super().step(action)

    class Meeting(Scripted):
        def act(self, turns):
            if len(self.turns) == 1:
                is_answering.wait()
            return super().act(turns)

    envs, agent = [Slow(switch_env()), Slow(switch_env()), switch_env(), switch_env()], Meeting()
    with contextlib.closing(Rollout(envs, map(Job, range(4)))) as rollout:
        rollout.set_to_work()
        assert all(was_reset.acquire(timeout=30) for _ in range(2))
        assert [each.success for each in rollout.in_batches(agent, cohorts=2)] == [True] * 4
    assert [[turn.env for turn in turns] for turns in agent.turns] == [envs[:2], envs[2:]] * 3


@pytest.mark.parametrize("faults", [["b"], ["a", "b"], ["reset"] * 4])
def test_a_fault_is_replayed_without_asking_the_agent_again(faults):
    episode, agent = play_with_faults(*faults)
    assert (episode.rewards, episode.unscored, len(agent.turns)) == ([0.25, 0.25, 0.5], "", 3)
    assert episode.faults


def test_a_fault_that_comes_back_at_the_same_action_is_the_agents_failure():
    episode, _ = play_with_faults("b", "b")
    assert (episode.rewards, episode.unscored, episode.steps[-1].ending) == (
        [0.25, -0.25],
        "",
        "lost",
    )


def test_a_backend_that_never_recovers_leaves_the_episode_unscored():
    episode, agent = play_with_faults(*["reset"] * 99)
    assert (episode.unscored, episode.success, agent.turns) == ("broke at reset", False, [])


def test_what_cannot_be_measured_is_unscored_at_once():
    def evaluator(state):
        raise BackendError("no answer")

    [episode] = play([switch_env(switch_task(evaluator=evaluator))], Scripted(), [Job(0)])
    assert (episode.unscored, episode.faults) == ("the episode could not be scored: no answer", 0)


def test_a_replay_that_goes_another_way_is_unscored():
    board = Switchboard(faults=["b"])

    class Meddler(Scripted):
        def act(self, turns):
            board.on_at_reset = frozenset("a")
            return super().act(turns)

    [episode] = play([switch_env(switch_task(start=board))], Meddler(), [Job(0)])
    assert "another way" in episode.unscored


def test_a_group_survives_the_death_of_its_real_browser(make):
    envs = [make("gui/MiniWoB-login-user-v0") for _ in range(4)]
    envs[0].reset(seed=3)
    solution = [action for action in envs[0].unwrapped.solution() if envs[0].step(action)]

    class Saboteur(Scripted):
        def act(self, turns):
            if len(self.turns) == 2:
                kill_browser(envs[0])
            return super().act(turns)

    episodes = list(
        play(envs, Saboteur(solution), [Job(3, attempt=attempt) for attempt in range(4)])
    )
    assert [(each.total_reward, each.faults) for each in episodes] == [(pytest.approx(1), 1)] * 4


class Solo:
    def reply(self, turn):
        return SOLUTION[len(turn.replies)]


def test_a_plain_agent_is_asked_about_all_episodes_at_the_same_time():
    everyone = threading.Barrier(4, timeout=30)

    class Meeting(Solo):
        def reply(self, turn):
            everyone.wait()
            return super().reply(turn)

    episodes = list(play([switch_env() for _ in range(4)], Meeting(), map(Job, range(4))))
    assert sorted(episode.job.seed for episode in episodes if episode.success) == [0, 1, 2, 3]


@pytest.mark.parametrize("agent", [Scripted, Solo])
def test_a_dead_env_costs_no_job_while_another_works(agent):
    dead = switch_env(switch_task(start=Switchboard(faults=["reset"] * 999)))
    episodes = list(play([dead, switch_env()], agent(), map(Job, range(10))))
    assert sorted(episode.job.seed for episode in episodes if episode.success) == list(range(10))


@pytest.mark.parametrize("agent", [Scripted, Solo])
def test_when_all_envs_are_dead_every_job_is_unscored_once(agent):
    dead = [switch_env(switch_task(start=Switchboard(faults=["reset"] * 999))) for _ in range(2)]
    episodes = list(play(dead, agent(), map(Job, range(5))))
    assert sorted(episode.job.seed for episode in episodes if episode.unscored) == list(range(5))


def test_a_models_outage_is_unscored_and_a_bug_in_the_agent_is_raised():
    class Failing:
        def __init__(self, error):
            self.error = error

        def reply(self, turn):
            raise self.error

    [episode] = play([switch_env()], Failing(ServiceError("rate limit")), [Job(0)])
    assert episode.unscored == "rate limit"
    with pytest.raises(ZeroDivisionError):
        list(play([switch_env(), switch_env()], Failing(ZeroDivisionError()), map(Job, range(9))))
