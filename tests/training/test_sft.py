import numpy as np
import pytest
import torch

from gui_gym import ConfigError
from gui_gym.agents.solution import SolutionAgent
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.rollout import Job
from gui_gym.training import lessons, train, warm_start
from gui_gym.training.config import load_config
from gui_gym.training.tasks import Source, make_env
from tests.switchboard import switch_task
from tests.training.toy import toy, weights_in

ID = "gui/MiniWoB-login-user-v0"
MARKED = {"env": ID, "tree": False, "set_of_marks": True, "targets": ["id"], "resize": [320, 420]}
MARKED |= {"max_episode_steps": None, "text_characters": 20}


def test_a_warm_start_learns_the_solution_and_grpo_begins_where_it_ended(tiny_model, tmp_path):
    config = toy(
        tiny_model("qwen2_5"), sft_episodes=12, sft_updates=30, sft_learning_rate=1e-2, seed=1
    )
    taught = warm_start(config, output_dir=tmp_path / "sft")
    assert (taught.success_before, taught.success_after) == (0, 1)
    assert taught.history[-1]["loss"] < taught.history[0]["loss"] / 4
    assert [each.episodes for each in taught.heldout] == [0, 12]
    trained = train(config, warm_start=taught.output_dir, updates=1, output_dir=tmp_path / "grpo")
    assert trained.success_before == 1

    warm_start(config, sft_updates=3, output_dir=tmp_path / "parts")
    resumed = warm_start(config, output_dir=tmp_path / "parts", resume=True)
    torch.testing.assert_close(
        weights_in(resumed.adapter), weights_in(taught.adapter), atol=0, rtol=0
    )


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    evaluate(ID, SolutionAgent(), folder := tmp_path_factory.mktemp("run"), split="train")
    return folder


def test_a_recording_teaches_what_the_live_solution_does_with_marks_and_no_tree(recording):
    config = load_config("cpu-vision", MARKED)
    with make_env(config, "train", ID) as env:
        live = lessons.lessons_of(lessons.solved(config, [env], [Job(0)]))
    stored = lessons.lessons_of(lessons.recorded(config, recording, [], [Source(ID)]))
    assert [each.text[:9] for each in live] == ["click(id=", "type(text"] * 2 + ["click(id="]
    for ours, theirs in zip(live, stored, strict=True):
        assert (ours.text, ours.rule, ours.prompt.text) == (
            theirs.text,
            theirs.rule,
            theirs.prompt.text,
        )
        assert "Screen:" not in ours.prompt.text
        assert np.array_equal(ours.prompt.screenshot, theirs.prompt.screenshot)


def test_a_vision_model_learns_from_a_recording(recording, tiny_qwen, tmp_path):
    results = warm_start(
        "cpu-vision",
        **MARKED | {"max_episode_steps": 1},
        model=tiny_qwen,
        processor_args={},
        demonstrations=recording,
        sft_updates=4,
        sft_batch_size=5,
        heldout_episodes=1,
        output_dir=tmp_path,
    )
    losses = [entry["loss"] for entry in results.history]
    assert losses == sorted(set(losses), reverse=True)


def test_heldout_episodes_are_not_taught(recording):
    config = load_config("cpu-vision", MARKED | {"heldout_split": "train"})
    with pytest.raises(ConfigError, match="only held-out episodes"):
        lessons.recorded(config, recording, [Job(0, env=ID)], [Source(ID)])


def test_steps_beyond_the_grammar_are_named(recording, caplog):
    config = load_config("cpu-vision", MARKED | {"verbs": ["click"]})
    assert len(lessons.lessons_of(lessons.recorded(config, recording, [], [Source(ID)]))) == 3
    assert "2 of 5 steps, such as type(text=" in caplog.text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"env_args": {"task": switch_task(solution=None)}}, "none of these tasks has a reference"),
        ({"max_episode_steps": 1}, "2 of 2 solutions did not succeed"),
        ({"verbs": ["back"]}, "6 of 6 steps"),
    ],
)
def test_having_nothing_to_teach_is_explained(tiny_model, tmp_path, settings, message):
    with pytest.raises(ConfigError, match=message):
        warm_start(toy(tiny_model("qwen2_5"), sft_episodes=2, output_dir=tmp_path, **settings))
