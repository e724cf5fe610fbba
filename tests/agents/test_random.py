from collections import Counter

from gui_gym.agents.random import RandomAgent
from gui_gym.agents.syntax import Syntax
from gui_gym.parsing import parse_action
from gui_gym.runs.rollout import Job, play
from gui_gym.training.config import load_config
from tests.agents.turns import AWKWARD_NAMES, buttons, turn


def test_every_element_is_as_likely_and_the_seed_decides():
    agent = RandomAgent(Syntax(verbs=("click",)))
    turns = [turn(buttons(AWKWARD_NAMES), seed=seed) for seed in range(100 * len(AWKWARD_NAMES))]
    replies = agent.act(turns)
    clicks = Counter(parse_action(reply.action).id for reply in replies)
    assert len(clicks) == len(AWKWARD_NAMES)
    assert all(65 < number < 135 for number in clicks.values())
    assert agent.act(turns[:20]) == replies[:20]


def test_random_play_under_the_grammar_of_the_demo_rarely_succeeds(make, count):
    config = load_config("cpu.yaml")
    arguments = {"split": "test", "max_steps": config.max_episode_steps, "observe": "a11y"}
    envs = [make(*config.env, **arguments) for _ in range(count(2, 4))]
    episodes = list(play(envs, RandomAgent(config), map(Job, range(count(16, 1000)))))
    assert not any(step.error for episode in episodes for step in episode.steps)
    assert any(episode.total_reward > 0 for episode in episodes)
    assert sum(episode.success for episode in episodes) < 0.1 * len(episodes)


def test_the_task_of_the_demo_has_milestones_and_takes_three_actions(make):
    env = make(*load_config("cpu.yaml").env)
    env.reset(seed=0)
    rewards = [env.step(action)[1] for action in env.unwrapped.solution()]
    assert len(rewards) >= 3
    assert min(rewards) > 0
