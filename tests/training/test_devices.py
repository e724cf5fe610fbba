"""What must hold on each kind of device that this machine has. None of it needs a backend."""

import pytest
import torch

from gui_gym import Template
from gui_gym.agents.loading import load_agent
from gui_gym.runs.rollout import Job, play
from gui_gym.training import train, warm_start
from gui_gym.training.tasks import make_env
from tests.training.slides import slides_task
from tests.training.stock import drawn, play_group, stock_scores, take_gradient, trainer_for
from tests.training.toy import lottery, toy, weights_in

pytestmark = pytest.mark.parametrize("device", ["cuda" if torch.cuda.is_available() else "cpu"])


@pytest.mark.parametrize(
    ("precision", "tolerance"),
    [
        ({"dtype": "float32"}, 1e-3),
        ({"dtype": "bfloat16"}, 0.1),
        ({"dtype": "bfloat16", "load_in_4bit": True}, 0.1),
    ],
    ids=["float32", "bfloat16", "4-bit"],
)
@pytest.mark.parametrize(
    ("architecture", "dialect"), [("qwen2_5_vl", "qwen2.5-vl"), ("qwen3_vl", "qwen3-vl")]
)
def test_samples_and_gradients_are_those_of_stock_trl(
    make, tiny_model, tmp_path, device, architecture, dialect, precision, tolerance
):
    task = Template("slides", slides_task)
    envs = [
        make("gui/Task-v0", task=task, size=(448, 224), max_steps=3, reward=lottery)
        for _ in range(4)
    ]
    settings = {"model": tiny_model(architecture), "dialect": dialect, "device": device}
    settings |= {"verbs": ["click", "type"], "text_characters": 5, "pack_tokens": 1500}
    trainer = trainer_for("qwen", tmp_path, envs, **settings, **precision)
    episodes, samples, prompts = play_group(trainer, envs)
    weighing = trainer.weigh(episodes)
    rows = weighing.rows(episodes)
    trainer.learn(rows, weighing.divisor)
    ours = take_gradient(trainer.model)

    prompt_of = dict(zip(map(id, samples), prompts, strict=True))
    samples = [row.sample for row in rows]
    scores = stock_scores(trainer, samples, [prompt_of[id(each)] for each in samples]).cpu()
    (-torch.cat([row.gains for row in rows]) @ scores / weighing.divisor).backward()
    stock = take_gradient(trainer.model)
    assert ours.device.type == device
    assert (scores - drawn(samples)).abs().mean() < tolerance / 2
    assert (ours - stock).norm() < tolerance * stock.norm()


def test_a_warm_start_is_trained_on_resumed_and_played(tiny_model, tmp_path, device):
    config = toy(tiny_model("qwen2_5"), device=device, seed=1, beta=0.1)
    taught = warm_start(
        config, sft_episodes=12, sft_updates=30, sft_learning_rate=1e-2, output_dir=tmp_path / "sft"
    )
    assert (taught.success_before, taught.success_after) == (0, 1)
    later = {"warm_start": taught.output_dir, "output_dir": tmp_path / "grpo"}
    first = weights_in(train(config, updates=1, **later).adapter)
    resumed = train(config, updates=2, resume=True, **later)
    assert [each["update"] for each in resumed.history] == [1, 2]
    assert any((it != first[name]).any() for name, it in weights_in(resumed.adapter).items())

    with make_env(config, "test", "gui/Task-v0") as env:
        [episode] = play([env], load_agent(str(taught.output_dir)), [Job(0)])
    assert episode.success
