import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest

from gui_gym import BackendError, ConfigError, Draw, TaskError, Template
from gui_gym.envs.spaces import MAX_INSTRUCTION_CHARACTERS
from gui_gym.settings import Settings
from tests.pages import Played, same
from tests.switchboard import Switchboard, switch_env, switch_task

pytestmark = pytest.mark.usefixtures("warm_browser")
LOGIN = "gui/MiniWoB-login-user-v0"


def solve(env, seed=0):
    env.reset(seed=seed)
    return sum(env.step(action)[1] for action in env.get_wrapper_attr("solution")())


@pytest.fixture(scope="module")
def solved(warm_browser):
    with gym.make(LOGIN) as env:
        first_info = env.reset(seed=0)[1]
        outcomes = [env.step(action) for action in env.unwrapped.solution()]
        return SimpleNamespace(first_info=first_info, outcomes=outcomes, steps=env.unwrapped.steps)


def test_importing_and_making_start_nothing_and_load_no_torch():
    program = f"""
import gymnasium as gym, psutil, sys
import gui_gym
assert "pydantic" not in sys.modules
gym.make("gui_gym:{LOGIN}").close()
import gui_gym.cli
gui_gym.cli.make_app()
assert not psutil.Process().children() and not {{"torch", "selenium"}} & set(sys.modules)"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_info_has_the_same_keys_and_types_throughout(solved):
    infos = [solved.first_info, *(outcome[4] for outcome in solved.outcomes)]
    types = {
        "task": str,
        "backend": str,
        "progress": float,
        "milestones": str,
        "success": bool,
        "score": float,
    }
    assert all({key: type(value) for key, value in info.items()} == types for info in infos)
    assert [info["success"] for info in infos] == [False] * (len(infos) - 1) + [True]


def test_an_env_works_inside_a_running_loop(make):
    async def play():
        return solve(make(LOGIN))

    assert asyncio.run(play()) == pytest.approx(1)


def test_an_env_can_move_between_threads_that_end(make):
    def on_new_thread(function, *arguments, **keywords):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(function, *arguments, **keywords).result()

    env = on_new_thread(make, LOGIN, timeout=27)
    on_new_thread(env.reset, seed=0)
    assert sum(
        on_new_thread(env.step, action)[1] for action in env.unwrapped.solution()
    ) == pytest.approx(1)


def test_eight_envs_run_in_a_thread_pool(make):
    envs = [make("gui/MiniWoB-enter-text-v0") for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(solve, envs, range(8))) == pytest.approx([1] * 8)


@pytest.mark.parametrize("part", ["screenshot", "a11y"])
def test_observing_less_changes_nothing_else(make, part, solved):
    partial = make(LOGIN, observe=part)
    assert solve(partial) == sum(outcome[1] for outcome in solved.outcomes)
    for whole, less in zip(solved.steps, partial.unwrapped.steps, strict=True):
        assert less.observation in partial.observation_space
        assert same(
            less.observation,
            {key: whole.observation[key] for key in (part, "instruction", "last_error")},
        )


def test_a_fixed_page_is_zoomed_to_the_size_and_boxes_and_clicks_follow(make):
    small, large = (Played(make(LOGIN, size=size)) for size in ((160, 210), (320, 420)))
    assert large.pixels.shape == (420, 320, 3)
    assert large.find("button").box == pytest.approx(
        [2 * side for side in small.find("button").box], abs=4
    )
    assert large.do("click(x={}, y={})".format(*large.find("button").box.center)).terminated


@pytest.mark.parametrize(
    "size",
    [(333, 217), *(pytest.param(x, marks=pytest.mark.full) for x in ((200, 700), (100, 131)))],
)
def test_any_size_is_exact(make, size):
    env = make(LOGIN, size=size)
    assert solve(env) == pytest.approx(1)
    assert env.unwrapped.steps[0].observation["screenshot"].shape == (size[1], size[0], 3)


def test_every_step_can_be_rendered(make):
    env = gym.wrappers.RenderCollection(make(LOGIN, render_mode="rgb_array", observe="a11y"))
    solve(env)
    frames = env.render()
    assert [frame.shape for frame in frames] == [(210, 160, 3)] * len(env.unwrapped.steps)
    assert (frames[0] != frames[1]).any() or (frames[0] != frames[2]).any()


def test_a_name_means_one_element(show):
    page = show("<label>City <input></label><button>Go</button><button>Go</button>")
    assert "focused" in page.do('click(name="city")').find("textbox").states
    assert page.try_to('click(name="Go")') == "2 elements are named 'Go'; give an id: 3, 4"
    assert "focused" in page.do('click(name="City", id=4)').env.unwrapped.elements[3].states


def numbered_templates():
    def template(name, split):
        return Template(name, lambda draw: switch_task(instruction=f"{draw.random()}"), split)

    return [template("one", "train"), template("two", "test"), template("both", None)]


def test_the_seed_picks_the_task_and_pinning_it_keeps_the_content():
    env = switch_env(numbered_templates())
    episodes = [env.reset(seed=seed) for seed in range(30)]
    assert (
        {info["task"] for _, info in episodes}
        == set(env.unwrapped.task_names)
        == {"one", "two", "both"}
    )
    assert len({observation["instruction"] for observation, _ in episodes}) == 30
    for seed, (observation, info) in enumerate(episodes):
        assert same(env.reset(seed=seed, options={"task": info["task"]})[0], observation)


def test_splits_keep_templates_and_vocabulary_apart():
    assert switch_env(numbered_templates(), split="test").unwrapped.task_names == ["two", "both"]
    words = [f"word {number}" for number in range(40)]
    train, test = (set(Draw(0, split).vocabulary(words)) for split in ("train", "test"))
    assert (train & test, train | test, bool(test)) == (set(), set(words), True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"max_step": 3}, "did you mean 'max_steps'"),
        ({"max_steps": 0}, "whole number from 1"),
        ({"task": "login"}, "did you mean 'login-user'"),
        ({"task": switch_task()}, "gui/Task-v0"),
        ({"split": "validation"}, "choose from: train, test"),
        ({"size": "640x480"}, "width, height"),
        ({"size": (0, 5)}, "from 1 to"),
        ({"size": (8193, 5)}, "from 1 to 8192"),
        ({"observe": "tree"}, "screenshot, a11y"),
        ({"timeout": -1}, "GUI_GYM_TIMEOUT"),
    ],
)
def test_a_bad_argument_names_the_fix(arguments, cause):
    with pytest.raises(ConfigError, match=cause):
        gym.make(LOGIN, **arguments)


def test_settings_come_from_arguments_then_variables_then_the_env_file(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(Settings.model_config, "env_file", ".env")
    (tmp_path / ".env").write_bytes("\ufeffGUI_GYM_TIMEOUT=5\r\nOTHER_TOOL=1\r\n".encode())
    assert switch_env().unwrapped.settings.timeout == 5
    monkeypatch.setenv("GUI_GYM_TIMEOUT", "6")
    assert [switch_env(**given).unwrapped.settings.timeout for given in ({}, {"timeout": 7})] == [
        6,
        7,
    ]


def test_an_env_file_in_another_encoding_is_named(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(Settings.model_config, "env_file", ".env")
    (tmp_path / ".env").write_text("GUI_GYM_TIMEOUT=5", encoding="utf-16")
    with pytest.raises(ConfigError, match=r"\.env, which must be UTF-8"):
        switch_env()


def test_reset_tries_again_and_then_gives_the_cause():
    assert (
        switch_env(switch_task(start=Switchboard(faults=["reset"] * 2))).reset()[1]["task"]
        == "task"
    )
    with pytest.raises(BackendError, match="broke at reset"):
        switch_env(switch_task(start=Switchboard(faults=["reset"] * 9))).reset()


def test_an_ended_episode_takes_no_more_steps_and_a_number_is_no_action():
    env = switch_env()
    env.reset(
        seed=np.random.default_rng(0).integers(2**63).item(), options={"minari_autoseed": True}
    )
    with pytest.raises(TypeError, match="an action is text"):
        env.step(3)
    env.step("done()")
    with pytest.raises(gym.error.ResetNeeded):
        env.step("done()")


@pytest.mark.parametrize(
    "text",
    [
        *("click(x=4, y=3)", "click(x=-1, y=1)", "click(x=nan, y=1)", "click(x=1e999, y=1)"),
        *("click(=)", "", '{"action": "cli', 'key(keys="hyper")', "wait(seconds=1000000000)"),
    ],
)
def test_an_action_that_is_off_the_screen_or_malformed_only_spends_a_step(text):
    played = Played(switch_env(max_steps=2))
    assert len(played.try_to(text).splitlines()) == 1
    assert (played.reward, played.tree, played.truncated) == (0, "", False)
    assert played.do("click(x=3, y=2)").truncated
    assert played.env.unwrapped.steps[-1].points == ((3, 2),)


def test_an_instruction_past_its_limit_is_the_tasks_mistake():
    longest = "x" * MAX_INSTRUCTION_CHARACTERS
    assert switch_env(switch_task(instruction=longest)).reset()[0]["instruction"] == longest
    with pytest.raises(TaskError, match="an instruction may have at most"):
        switch_env(switch_task(instruction=f"{longest}x")).reset()
