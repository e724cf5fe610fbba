import pytest
import torch
import yaml

from gui_gym.agents.loading import load_agent
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.rollout import Job, play
from gui_gym.training.config import load_config
from gui_gym.training.local_agent import LocalAgent
from gui_gym.training.models import load_model
from gui_gym.training.policy import Policy, Sampler
from gui_gym.training.tasks import make_env


def draws(agent, env):
    with env:
        [episode] = play([env], agent, [Job(0)])
    samples = [reply.sample for reply in episode.replies]
    prompts_and_replies = [
        (each.context.opening.frame, each.context.tokens, each.pattern, each.tokens)
        for each in samples
    ]
    return prompts_and_replies, [
        choice.log_probability for each in samples for choice in each.choices
    ]


def test_a_trained_run_plays_exactly_as_it_did_in_the_trainer(
    tiny_qwen, tmp_path, make, warm_browser
):
    config = load_config(
        "qwen.yaml",
        {
            "model": tiny_qwen,
            "dialect": "gui-gym",
            "tree": True,
            "dtype": "float32",
            "device": "cpu",
            "env": "gui/MiniWoB-enter-text-v0",
            "max_episode_steps": 2,
            "text_characters": 3,
            "resize": [84, 112],
            "set_of_marks": True,
            "history": 1,
            "system": "Go.",
            "verbs": ["click", "type"],
            "heldout_temperature": 0.7,
        },
    )
    model, processor = load_model(config)
    for name, weights in model.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weights, std=0.3)
    model.save_pretrained(tmp_path / "adapter")
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config.as_written()))
    sampler = Sampler(Policy.of(model, processor, config), 0.7)
    trained, likelihoods = draws(sampler, make_env(config, "test", *config.env))

    def evaluated(agent):
        return draws(agent, agent.wrap(make(*config.env, split="test", max_steps=2)))

    agent = load_agent(tmp_path)
    assert evaluated(agent) == (trained, pytest.approx(likelihoods, abs=1e-5))
    assert agent.description == load_agent(tmp_path / "adapter").description
    without_adapter = LocalAgent(**agent.model_dump())
    assert without_adapter.description != agent.description
    assert evaluated(without_adapter)[1][0] != pytest.approx(likelihoods[0], abs=1e-3)


@pytest.mark.full
def test_smolvlm_finishes_an_episode(tmp_path):
    settings = load_config("cpu-vision.yaml").model_dump(
        mode="json", include=set(LocalAgent.model_fields)
    )
    (tmp_path / "agent.yaml").write_text(yaml.safe_dump({"agent": "local", **settings}))
    summary = evaluate(
        "gui/MiniWoB-click-test-v0",
        load_agent(tmp_path / "agent.yaml"),
        tmp_path / "run",
        max_steps=3,
    )
    [episode] = RunFolder(tmp_path / "run").episodes()
    print([step.action for step in episode.steps], episode.ending, episode.success)
    assert summary.scored == 1
    assert episode.input_tokens > episode.output_tokens > 0
    assert not any(step.error for step in episode.steps)
