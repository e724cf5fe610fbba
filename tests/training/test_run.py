import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file
from typer.testing import CliRunner

from gui_gym import ConfigError, SetupError
from gui_gym.cli import app
from gui_gym.training.config import load_config
from gui_gym.training.models import load_model
from gui_gym.training.run import make_env, train

SCRIPT = Path(__file__).parents[2] / "training" / "train_grpo.py"
BRIEF = {
    "updates": 1,
    "groups_per_update": 1,
    "num_generations": 4,
    "num_envs": 2,
    "heldout_episodes": 1,
    "max_episode_steps": 2,
    "text_characters": 4,
}


def run_script(*words, folder, python_options=()):
    command = [sys.executable, *python_options, SCRIPT, *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=1800)


def learned_weights(folder):
    weights = load_file(folder / "adapter_model.safetensors")
    return torch.cat([each.flatten() for name, each in weights.items() if "lora_B" in name])


def test_the_qwen_config_trains_and_a_second_run_repeats_it_in_a_folder_of_its_own(
    tiny_qwen, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    settings = BRIEF | {"model": tiny_qwen, "device": "cpu", "updates": 2, "entropy_coef": 0.1}
    options = [f"--{key}={value}" for key, value in settings.items()]
    first = CliRunner().invoke(app, ["train", "--config", "qwen.yaml", *options])
    assert first.exit_code == 0, first.exception
    assert first.stdout.splitlines()[-3:] == [
        "Held-out success before training: 0% of 1 episodes",
        "Held-out success after training: 0% of 1 episodes",
        "Learning curve: outputs/qwen-1/learning_curve.png",
    ]
    folder = tmp_path / "outputs" / "qwen-1"
    summary = json.loads((folder / "summary.json").read_text())
    expected = {"success_before": 0, "success_after": 0, "heldout_episodes": 1}
    assert expected.items() <= summary.items()
    assert Image.open(folder / "learning_curve.png").width > 500
    assert len((folder / "metrics.jsonl").read_text().splitlines()) == 2
    weights = learned_weights(folder / "adapter")
    assert weights.any()
    assert torch.equal(weights, learned_weights(folder / "checkpoint-2"))

    again = train(load_config(folder / "config.yaml"), "qwen")
    assert again.output_dir == Path("outputs/qwen-2")
    assert torch.equal(weights, learned_weights(again.adapter))


@pytest.mark.parametrize("name", ["cpu.yaml", "cpu-vision.yaml"])
def test_a_cpu_config_makes_an_update_of_the_language_layers(name, tmp_path):
    # So small a group may reach no milestone, but its actions differ.
    settings = {"env_args.reward": "tests.training.stock:action_length", "max_episode_steps": 1}
    summary = train(
        load_config(name, BRIEF | settings | {"temperature": 2, "output_dir": tmp_path})
    )
    assert learned_weights(summary.adapter).any()
    assert not any(
        "vision" in key for key in load_file(summary.adapter / "adapter_model.safetensors")
    )


def test_the_screen_can_be_resized_and_marked():
    screenshots = []
    for marks in (False, True):
        config = load_config("cpu-vision", {"resize": [320, 420], "set_of_marks": marks})
        with make_env(config, "test") as env:
            screenshots.append(env.reset(seed=0)[0]["screenshot"])
    assert [each.shape for each in screenshots] == [(420, 320, 3)] * 2
    assert not np.array_equal(*screenshots)


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "summary.json").write_text("earlier")
    with pytest.raises(ConfigError, match="is in use; give another output_dir"):
        train(load_config("cpu.yaml", {"output_dir": tmp_path}))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_without_a_gpu_the_qwen_config_names_the_cpu_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(SetupError, match=r"needs an NVIDIA GPU.*cpu\.yaml"):
        train(load_config("qwen.yaml"))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "trl", None)
    with pytest.raises(SetupError, match=r"trl is not installed.*\[train\]"):
        train(load_config("cpu.yaml"))


@pytest.mark.parametrize(("key", "nearest"), [("updats", "updates"), ("env_args.sise", "size")])
def test_the_script_reports_a_wrong_key_before_it_imports_torch(key, nearest, tmp_path):
    words = "--config", "cpu.yaml", f"--{key}", "1"
    finished = run_script(*words, folder=tmp_path, python_options=["-X", "importtime"])
    assert finished.returncode == 1
    assert finished.stderr.endswith(f"did you mean '{nearest}'?\n")
    assert " torch\n" not in finished.stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("architecture", "screenshot", "message"),
    [
        (transformers.LlamaConfig(), True, "cannot see images"),
        (transformers.MistralConfig(), False, "without full attention"),
        (transformers.LlavaConfig(), True, "is a llava model"),
    ],
)
def test_a_model_that_would_be_trained_wrongly_is_refused(
    architecture, screenshot, message, tmp_path
):
    architecture.save_pretrained(tmp_path)
    with pytest.raises(ConfigError, match=message):
        load_model(load_config("cpu.yaml", {"model": str(tmp_path), "screenshot": screenshot}))


def test_a_folder_without_a_model_is_explained(tmp_path):
    with pytest.raises(SetupError, match="cannot load the model"):
        load_model(load_config("cpu.yaml", {"model": str(tmp_path)}))


@pytest.mark.full
def test_the_demo_gains_thirty_points(tmp_path):
    assert run_script("--config", "cpu.yaml", folder=tmp_path).returncode == 0
    summary = json.loads((tmp_path / "outputs" / "cpu-1" / "summary.json").read_text())
    assert summary["heldout_episodes"] >= 100
    assert summary["success_after"] - summary["success_before"] >= 0.3
