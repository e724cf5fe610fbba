import contextlib
import pickle
import tracemalloc

import gymnasium as gym
import pytest

from gui_gym import ConfigError
from gui_gym.envs.vector import GuiVectorEnv
from tests.pages import Played, kill_browser, same
from tests.switchboard import switch_task, toggle

LOGIN = "gui/MiniWoB-login-user-v0"


def vector(env_id, count, **arguments):
    return contextlib.closing(gym.make_vec(env_id, count, **arguments))


def part(observations, index):
    return {key: values[index] for key, values in observations.items()}


@pytest.mark.parametrize("mode", [None, "sync", "async"])
def test_every_kind_of_vector_env_gives_what_single_envs_give(make, mode):
    singles = [Played(make(LOGIN), seed) for seed in (5, 6)]
    with vector(LOGIN, 2, vectorization_mode=mode) as envs:
        assert isinstance(envs, GuiVectorEnv) == (mode is None)
        batches, expected = [envs.reset(seed=5)[0]], [[each.observation for each in singles]]
        for actions in (
            ["click(id=3)", "a long refused action"],
            ['type(text="é 你好 👍")', "wait()"],
        ):
            batches.append(envs.step(actions)[0])
            for single, action in zip(singles, actions, strict=True):
                single.try_to(action)
            expected.append([each.observation for each in singles])
        assert all(batch in envs.observation_space for batch in batches)
        assert "é 你好 👍" in batches[-1]["a11y"][0]
        for batch, observations in zip(batches, expected, strict=True):
            assert all(same(part(batch, index), each) for index, each in enumerate(observations))
        assert envs.step(envs.action_space.sample())[0]["last_error"] == ("", "")


def test_the_spaces_of_many_large_screens_take_no_memory_and_equal_gymnasiums():
    tracemalloc.start()
    try:
        with vector("gui/Task-v0", 16, task=switch_task(), size=(1920, 1080)):
            assert tracemalloc.get_traced_memory()[0] < 16 * 1920 * 1080 * 3
    finally:
        tracemalloc.stop()
    with vector("gui/Task-v0", 2, task=switch_task(), size=(4, 3)) as envs:
        space = envs.observation_space["screenshot"]
    assert pickle.loads(pickle.dumps(space)) == gym.spaces.Box(0, 255, (2, 3, 4, 3), "uint8")
    assert space.sample() in space


def test_a_group_starts_alike_and_only_live_envs_step():
    with vector("gui/Task-v0", 3, task=switch_task(), autoreset_mode="Disabled") as envs:
        envs.reset_group(seed=1)
        assert {env.np_random_seed for env in envs.envs} == {1}
        _, rewards, terminated, _, _ = envs.step([toggle("a"), "fail()", None])
        assert (rewards.tolist(), terminated.tolist()) == ([0.25, 0, 0], [False, True, False])
        _, rewards, _, _, infos = envs.step([toggle("b")] * 3)
        assert (rewards.tolist(), infos["progress"].tolist()) == ([0.25, 0, 0.25], [1, 0, 0.5])
        assert [len(env.steps) - 1 for env in envs.envs] == [2, 1, 1]
        infos = envs.reset(options={"reset_mask": ~envs.live})[1]
        assert (envs.live.all(), infos["progress"].tolist()) == (True, [1, 0, 0.5])
        with pytest.raises(ConfigError, match="expected 3 actions"):
            envs.step(["done()"])


def test_a_killed_browser_is_unscored_and_the_next_step_resets():
    with vector(LOGIN, 2, envs_per_browser=1) as envs:
        envs.reset(seed=0)
        kill_browser(envs.envs[0])
        _, rewards, terminated, truncated, infos = envs.step(["wait()"] * 2)
        assert (rewards.any(), terminated.any()) == (False, False)
        assert truncated.tolist() == infos["unscored"].tolist() == [True, False]
        assert not envs.step(["wait()"] * 2)[4]["unscored"].any()
        assert envs.live.all()
