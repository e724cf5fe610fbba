"""Each export, opened by the library that it is for."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gui_gym import Box, ConfigError, Element
from gui_gym.agents.solution import SolutionAgent
from gui_gym.elements import format_tree, parse_tree
from gui_gym.runs.demonstrations import Library
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.exports import export
from gui_gym.runs.folder import RunFolder


class SecondFails(SolutionAgent):
    def reply(self, turn):
        return "done()" if turn.env.unwrapped.np_random_seed else super().reply(turn)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    evaluate("MiniWoB-enter-text", SecondFails(), folder, episodes=2)
    return RunFolder(folder)


@given(st.lists(st.tuples(st.text(), st.text(), st.integers(0, 5), st.booleans())))
def test_a_stored_tree_reads_back(rows):
    elements = tuple(
        Element(
            number,
            "textbox",
            name,
            Box(1, 2, 3, 4),
            value,
            ("focused", "checked") * has_states,
            depth,
        )
        for number, (name, value, depth, has_states) in enumerate(rows, 1)
    )
    assert parse_tree(format_tree(elements, cut=True)) == elements


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("sft-text", "HuggingFaceTB/SmolLM2-135M-Instruct"),
        ("sft", "HuggingFaceTB/SmolVLM-256M-Instruct"),
    ],
)
def test_trls_sft_trainer_takes_a_step_on_the_dataset_as_it_is(run, tmp_path, kind, name):
    import transformers
    from datasets import load_dataset
    from trl import SFTConfig, SFTTrainer

    export(run.path, kind, tmp_path / "data")
    dataset = load_dataset(str(tmp_path / "data"), split="train", cache_dir=str(tmp_path / "cache"))
    actions = [step.action for step in next(run.episodes()).steps[1:]]
    assert [row[0]["content"] for row in dataset["completion"]] == actions
    config = transformers.AutoConfig.from_pretrained(name)
    small = {"num_hidden_layers": 1, "hidden_size": 36, "intermediate_size": 8}
    config.get_text_config().update(small)
    if kind == "sft":
        config.vision_config.update(small)
        model = transformers.AutoModelForImageTextToText.from_config(config, dtype="float32")
        processor = transformers.AutoProcessor.from_pretrained(name, do_image_splitting=False)
    else:
        model = transformers.AutoModelForCausalLM.from_config(config, dtype="float32")
        processor = transformers.AutoTokenizer.from_pretrained(name)
    options = {"use_cpu": True, "bf16": False, "save_strategy": "no", "report_to": "none"}
    arguments = SFTConfig(str(tmp_path), max_steps=1, per_device_train_batch_size=1, **options)
    assert (
        SFTTrainer(model, arguments, train_dataset=dataset, processing_class=processor)
        .train()
        .training_loss
        > 0
    )


def test_minari_has_exact_pixels_text_and_rewards(run, tmp_path):
    import minari

    export(run.path, "minari", tmp_path / "forms")
    for stored, episode in zip(
        minari.MinariDataset(tmp_path / "forms/data"), run.episodes(), strict=True
    ):
        assert np.array_equal(
            stored.observations["screenshot"], [run.frame(step) for step in episode.steps]
        )
        assert list(stored.observations["a11y"]) == [step.a11y for step in episode.steps]
        assert list(stored.actions) == [step.action for step in episode.steps[1:]]
        assert (stored.rewards.sum(), stored.terminations[-1]) == (
            pytest.approx(episode.total_reward),
            True,
        )


def test_openadapt_episodes_go_out_and_come_back(run, tmp_path):
    from openadapt_types import Episode

    from gui_gym.runs.exports.openadapt import import_episodes

    export(run.path, "openadapt", tmp_path / "out")
    solved, _ = files = sorted((tmp_path / "out").glob("*.json"))
    assert [step.action.type.value for step in Episode.from_file(solved).steps] == [
        "click",
        "type",
        "click",
    ]
    # As another tool would have written it.
    foreign = json.loads(solved.read_text())
    for step in foreign["steps"]:
        del step["action"]["raw"]
    solved.write_text(json.dumps(foreign), encoding="utf-8-sig")
    imported = import_episodes(files, tmp_path / "back")
    assert list(map(str, Library(imported.path).demonstrations)) == list(
        map(str, Library(run.path).demonstrations)
    )
    assert np.array_equal(
        *(folder.frame(next(folder.demonstrated()).steps[0]) for folder in (imported, run))
    )
    foreign["steps"][0]["observation"]["screenshot_path"] = str(next(run.path.glob("frames/*")))
    solved.write_text(json.dumps(foreign))
    with pytest.raises(ConfigError, match="not a picture in its folder"):
        import_episodes([solved], tmp_path / "refused")


def test_a_gif_has_a_picture_for_each_step_and_nothing_is_overwritten(run, tmp_path):
    episode = next(run.episodes())
    export(run.path, "gif", tmp_path / "gifs", [episode.name])
    assert Image.open(tmp_path / "gifs" / f"{episode.name}.gif").n_frames == len(episode.steps)
    with pytest.raises(ConfigError, match="exists already"):
        export(run.path, "gif", tmp_path / "gifs")
