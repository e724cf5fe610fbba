"""Our envs in stock TRL: `python training/environment_factory.py Qwen/Qwen3-0.6B OUTPUT_DIR`.

TRL keeps each episode as one growing transcript, and the model acts by calling a tool.
"""

import contextlib
import sys
from typing import Any

import gymnasium as gym
from datasets import Dataset  # type: ignore[import-untyped]
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.grpo_trainer import GRPOTrainer

import gui_gym


class Screen:
    """An env as TRL wants it: `reset`, `get_reward`, and each other method a tool."""

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        self._env = env

    def reset(self, **row: Any) -> str:
        self._reward: float | None = 0.0
        self._is_over = False
        observation, _ = self._env.reset(seed=row["seed"])
        return f"{observation['instruction']}\n{observation['a11y']}"

    def act(self, action: str) -> str:
        """Do one action, and see the screen after it.

        Args:
            action: Such as click(id=3), type(text="Hello") or done().
        """
        if self._reward is None or self._is_over:
            return "The episode is over."
        try:
            observation, reward, terminated, truncated, _ = self._env.step(action)
        except gui_gym.BackendError:
            # TRL would show the error to the model and score the episode. `None` leaves it out.
            self._reward = None
            return "The episode is over."
        self._reward += float(reward)
        self._is_over = terminated or truncated
        return f"{observation['last_error']}\n{observation['a11y']}".strip()

    def get_reward(self) -> float | None:
        return self._reward


def train(model: str, env_id: str = "gui/MiniWoB-click-button-v0", **settings: Any) -> GRPOTrainer:
    """Train on 1,000 seeds. `settings` are those of `GRPOConfig`."""
    rows = [{"prompt": [{"role": "user", "content": "Task: "}], "seed": n} for n in range(1000)]
    with contextlib.ExitStack() as stack:
        trainer = GRPOTrainer(
            model,
            args=GRPOConfig(max_completion_length=2048, **settings),
            train_dataset=Dataset.from_list(rows),
            environment_factory=lambda: Screen(
                stack.enter_context(gym.make(env_id, split="train", observe="a11y"))
            ),
        )
        trainer.train()
    return trainer


if __name__ == "__main__":
    train(sys.argv[1], output_dir=sys.argv[2])
