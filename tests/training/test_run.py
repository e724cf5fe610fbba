import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
import yaml
from accelerate import PartialState
from PIL import Image
from safetensors.torch import load_file
from transformers import TrainerCallback
from typer.testing import CliRunner

from gui_gym import ConfigError, SetupError
from gui_gym.cli import make_app
from gui_gym.runs.folder import RunFolder
from gui_gym.training import session, train
from gui_gym.training.config import load_config
from gui_gym.training.models import load_model
from gui_gym.training.tasks import make_env
from tests.controllers.vm.machine import Machine
from tests.controllers.vm.server import StockServer
from tests.switchboard import switch_task
from tests.training.stock import action_length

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
    variables = os.environ | {"PYTHONPATH": str(SCRIPT.parents[1])}
    return subprocess.run(
        command, cwd=folder, env=variables, capture_output=True, text=True, timeout=1800
    )


def learned_weights(folder):
    weights = load_file(folder / "adapter_model.safetensors")
    return torch.cat([each.flatten() for name, each in weights.items() if "lora_B" in name])


def test_the_script_makes_an_update_on_notepad_and_libreoffice_in_one_run(tiny_qwen, tmp_path):
    ids = ["WAA-notepad", "LibreOffice-calc", "LibreOffice-writer", "LibreOffice-impress"]
    settings = BRIEF | {
        "model": tiny_qwen,
        "device": "cpu",
        "env": ",".join(ids),
        "groups_per_update": 4,
        "num_generations": 2,
        "num_envs": 1,
        "max_episode_steps": 1,
        "coordinates.max_pixels": 50_000,
        "reward": "tests.training.stock:action_length",
        "sample_episodes": 8,
    }
    options = [f"--{key}={value}" for key, value in settings.items()]
    finished = run_script("--config", "qwen.yaml", *options, folder=tmp_path)
    assert finished.returncode == 0, finished.stderr
    assert finished.stdout.splitlines()[-3:] == [
        "Held-out success before training: 0% of 1 episodes",
        "Held-out success after training: 0% of 1 episodes",
        "Learning curve: outputs/qwen-1/learning_curve.png",
    ]
    folder = tmp_path / "outputs" / "qwen-1"
    summary = json.loads((folder / "summary.json").read_text())
    expected = {"success_before": 0, "success_after": 0, "heldout_episodes": 1}
    assert expected.items() <= summary.items()
    assert Image.open(folder / "learning_curve.png").width > 500
    assert learned_weights(folder / "adapter").any()
    played = list(RunFolder(folder / "samples").episodes())
    assert Counter(each.job.env for each in played) == {f"gui/{name}-v0": 2 for name in ids}
    assert [(each.actions, each.unscored) for each in played] == [(1, "")] * 8


def test_eight_rollouts_take_turns_on_two_machines(tiny_qwen, serve, tmp_path):
    with (
        tempfile.TemporaryDirectory() as home,
        contextlib.closing(Machine(home)) as other,
        contextlib.closing(StockServer(other)) as second,
    ):
        servers = serve(), second
        listed = {"vms": [{"url": each.url} for each in servers]}
        (machines := tmp_path / "machines.yaml").write_text(yaml.safe_dump(listed))
        groups, asked = [], []

        def count(*_):
            asked.append([each.asked.count("/screenshot") for each in servers])

        class Counting(TrainerCallback):
            on_step_begin = on_step_end = staticmethod(lambda *_, **__: count())

        results = train(
            "waa.yaml",
            **BRIEF | {"num_generations": 8, "num_envs": 16, "max_episode_steps": 1},
            model=tiny_qwen,
            device="cpu",
            coordinates={"max_pixels": 50_000},
            env_args={"machines": machines, "quiet": 0},
            task_names="write-note",
            heldout_split="train",
            reward=action_length,
            output_dir=tmp_path / "run",
            on_rollout=lambda _, episodes: groups.append(episodes),
            callbacks=[Counting()],
        )
    [group] = groups
    assert [(each.faults, each.unscored) for each in group] == [(0, "")] * 8
    assert len({each.steps[0].observation["instruction"] for each in group}) == 1
    assert all("a stand-in" in each.backend for each in group)
    assert all(after - before >= 4 * 2 for before, after in zip(*asked, strict=True))
    assert learned_weights(results.adapter).any()


def test_a_dry_run_needs_no_gpu_and_no_weights_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    words = ["train", "--config", "qwen-16gb.yaml", "--model", "no/such-model", "--dry_run"]
    finished = CliRunner().invoke(
        make_app(), [*words, "--env", "MiniWoB-click-test,MiniWoB-focus-text"]
    )
    assert finished.exit_code == 0, finished.exception
    assert finished.stderr.count("action and scoring work") == 2
    assert "Update 1/1" in finished.stderr
    assert "no NVIDIA GPU" in finished.stderr
    assert finished.stdout.startswith("The dry run passed")
    assert not any(tmp_path.iterdir())


def test_a_dry_run_stops_at_an_env_that_fails_a_probe():
    with pytest.raises(SetupError, match=r"Task-v0, screenshot: .*flat colour.*gui-gym setup"):
        train("cpu.yaml", env="Task", env_args={"task": switch_task()}, dry_run=True)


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
        with make_env(config, "test", *config.env) as env:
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


def test_several_gpus_in_one_process_are_refused_before_the_weights_are_fetched(monkeypatch):
    config = load_config("cpu.yaml", {"model": "no/such-model"})
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(session, "PartialState", lambda cpu: PartialState(cpu=True))
    with pytest.raises(SetupError, match=r"accelerate launch.*CUDA_VISIBLE_DEVICES"):
        train(config, device="auto")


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


def test_another_familys_dialect_is_refused(tiny_qwen):
    with pytest.raises(ConfigError, match=r"does not speak qwen3-vl; set dialect to qwen2\.5-vl"):
        load_model(load_config("qwen-16gb", {"model": tiny_qwen, "device": "cpu"}))


def test_a_folder_without_a_model_is_explained(tmp_path):
    with pytest.raises(SetupError, match="cannot load the model"):
        load_model(load_config("cpu.yaml", {"model": str(tmp_path)}))


@pytest.mark.full
def test_the_demo_gains_thirty_points(tmp_path):
    assert run_script("--config", "cpu.yaml", folder=tmp_path).returncode == 0
    summary = json.loads((tmp_path / "outputs" / "cpu-1" / "summary.json").read_text())
    assert summary["heldout_episodes"] >= 100
    assert summary["success_after"] - summary["success_before"] >= 0.3
