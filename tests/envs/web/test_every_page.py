"""Gymnasium's contract, replays and random play, on every web id."""

import time
import zlib

import pytest
from gymnasium.utils.env_checker import check_env

from gui_gym.envs.registry import matching_ids
from tests.pages import page_task, same, sampled

pytestmark = pytest.mark.usefixtures("warm_browser")
IDS = [*matching_ids(["Web-form"]), *matching_ids(["MiniWoB-*"])]


@pytest.mark.filterwarnings("error")
@sampled("env_id", IDS, every=40)
def test_check_env(make, env_id):
    check_env(make(env_id).unwrapped)


@pytest.mark.filterwarnings("error")
def test_check_env_on_the_users_own_page_and_task(make, tmp_path):
    (tmp_path / "page.html").write_text(
        "<input autofocus><script>document.write(Math.random())</script>"
    )
    check_env(make("gui/Web-page-v0", url=tmp_path / "page.html", instruction="Look.").unwrapped)
    check_env(make("gui/Task-v0", task=page_task("<input>")).unwrapped)


@sampled("env_id", IDS, every=6)
def test_random_play_replays_exactly_whatever_the_thinking_time(make, count, env_id):
    """At the full count these are over 20,000 different actions."""
    env = make(env_id)
    env.action_space.seed(zlib.crc32(env_id.encode()))
    actions = [env.action_space.sample() for _ in range(count(6, 150))]

    def play(thinking):
        yield "reset", env.reset(seed=0)[0]
        for number, action in enumerate(actions):
            time.sleep(thinking[number % len(thinking)])
            observation, *outcome = env.step(action)
            assert observation["last_error"] == ""
            yield (action, *outcome), observation
            if outcome[1] or outcome[2]:
                yield "reset", env.reset()[0]

    first = list(play([0]))
    for (outcome, observation), (again, seen_again) in zip(
        first, play([0.02, *[0] * 5, 0.3, *[0] * 43]), strict=True
    ):
        assert outcome == again
        assert observation["a11y"] == seen_again["a11y"], outcome
        assert same(observation, seen_again), outcome
