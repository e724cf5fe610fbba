"""The example for stock TRL. A random model calls no tool, so its words are scripted."""

import json

import pytest
from trl import GRPOTrainer

from tests.switchboard import Switchboard, switch_env, switch_task, toggle
from training.environment_factory import Screen, train


@pytest.mark.filterwarnings("ignore:You are using `environment_factory`")
def test_stock_trl_learns_from_our_rewards(tiny_model, tmp_path, monkeypatch):
    turns = [['click(name="Click Me!")', "done()"], [None, None]]

    def generate(trainer, prompts, *_, **__):
        def words(action):
            call = json.dumps({"name": "act", "arguments": {"action": action}})
            return f"<tool_call>\n{call}\n</tool_call><|im_end|>" if action else "Bye<|im_end|>"

        tokenizer = trainer.processing_class
        assert all('button "Click Me!"' in tokenizer.decode(each) for each in prompts)
        return [tokenizer.encode(words(each)) for each in turns.pop(0)], None, None

    monkeypatch.setattr(GRPOTrainer, "_generate_single_turn", generate)
    trainer = train(
        tiny_model("qwen2_5"),
        "gui/MiniWoB-click-test-v0",
        output_dir=str(tmp_path),
        max_steps=1,
        logging_steps=1,
        num_generations=2,
        per_device_train_batch_size=2,
        use_cpu=True,
        bf16=False,
        dataloader_pin_memory=False,
    )
    logged = trainer.state.log_history[0]
    assert (logged["reward"], logged["tools/failure_frequency"]) == (0.5, 0)
    assert logged["grad_norm"] > 0


def test_a_broken_backend_is_no_reward():
    screen = Screen(switch_env(switch_task(start=Switchboard(faults=["b"]))))
    screen.reset(seed=0)
    screen.act(toggle("a"))
    assert screen.get_reward() == 0.25
    assert screen.act(toggle("b")) == screen.act("done()") == "The episode is over."
    assert screen.get_reward() is None
