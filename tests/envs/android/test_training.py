"""Runs that play several ids on few devices."""

import json

import torch
import yaml
from safetensors.torch import load_file
from typer.testing import CliRunner

from gui_gym.cli import make_app
from gui_gym.training import train
from gui_gym.training.tiny import save_tiny_model
from tests.controllers.android.fixtures import adb, phone, plug_in
from tests.training.stock import action_length

__all__ = ["adb", "phone", "plug_in"]


def test_the_android_config_makes_a_grpo_update_on_two_devices(plug_in, tmp_path):
    phones = [plug_in(), plug_in()]
    devices = [{k: v for k, v in each.console_settings.items() if k != "quiet"} for each in phones]
    (machines := tmp_path / "machines.yaml").write_text(yaml.safe_dump({"devices": devices}))
    save_tiny_model("qwen2_5_vl", tmp_path / "model")
    results = train(
        "android.yaml",
        model=str(tmp_path / "model"),
        device="cpu",
        dtype="float32",
        env_args={"machines": str(machines), "quiet": 0, "size": [90, 200]},
        reward=action_length,  # A random model earns no other.
        updates=1,
        num_generations=4,
        heldout_episodes=2,
        max_episode_steps=2,
        text_characters=4,
        output_dir=tmp_path / "run",
    )
    [update] = results.history
    assert (update["episodes"], update["unscored"]) == (8, 0)
    weights = load_file(results.adapter / "adapter_model.safetensors")
    assert torch.cat([x.flatten() for name, x in weights.items() if "lora_B" in name]).any()
    assert all(each.commands for each in phones)
    assert any(each.taps or each.swipes for each in phones)


class Quitter:
    def reply(self, turn):
        return "done()"


def test_an_evaluation_plays_every_id_on_one_device(phone, tmp_path):
    settings = {f"GUI_GYM_{key.upper()}": str(it) for key, it in phone.console_settings.items()}
    words = ["eval", "Android-*", "--agent", f"{__name__}:Quitter", "--episodes", "2"]
    result = CliRunner().invoke(make_app(), [*words, "--out", str(tmp_path / "run")], env=settings)
    assert result.exit_code == 0, result.output
    summary = json.loads((tmp_path / "run" / "summary.json").read_text())
    assert (summary["scored"], summary["unscored"], summary["success_rate"]) == (10, 0, 0)
