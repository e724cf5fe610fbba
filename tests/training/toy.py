"""A run that needs no backend and takes a second, and a script that makes it in a process."""

import json
import os
import signal
import sys
import zlib
from pathlib import Path

from safetensors.torch import load_file, save_file
from transformers import TrainerCallback

from gui_gym import Template
from gui_gym.training import train
from gui_gym.training.config import TrainConfig
from tests.switchboard import switch_task

TASKS = [
    Template(name, lambda draw, name=name: switch_task(instruction=f"{name} {draw.randrange(9)}"))
    for name in ("flat", "lively")
]


def lottery(steps):
    """Tells any two actions apart, so that a random model's groups have signal."""
    is_flat = steps[0].observation["instruction"].startswith("flat")
    return 0 if is_flat else zlib.crc32(steps[-1].action.encode()) % 7 / 7


def toy(model, **overrides):
    settings = {
        "model": model,
        "device": "cpu",
        "env": "Task",
        "env_args": {"task": TASKS, "size": [56, 56]},
        "reward": "tests.training.toy:lottery",
        "verbs": ["type", "done"],
        "text_characters": 1,
        "max_episode_steps": 4,
        "num_envs": 3,
        "updates": 5,
        "groups_per_update": 3,
        "num_generations": 4,
        "temperature": 2,
        "learning_rate": 1e-3,
        "heldout_episodes": 4,
    }
    return TrainConfig(**settings | overrides)


def weights_in(folder):
    return load_file(folder / "adapter_model.safetensors")


class Witness(TrainerCallback):
    """Stores what each process played and ended with, and kills it in the midst of an update."""

    def __init__(self, folder, fatal_update):
        self.stem, self.fatal_update = f"{folder}-{os.environ.get('RANK')}", fatal_update
        self.lengths = []

    def on_rollout(self, update, episodes):
        self.lengths.append([len(each.replies) for each in episodes])
        if update == self.fatal_update:
            os.kill(os.getpid(), signal.SIGKILL)

    def on_train_end(self, args, state, control, model, **_):
        learned = {name: each.data for name, each in model.named_parameters() if each.requires_grad}
        save_file(learned, f"{self.stem}.safetensors")
        Path(f"{self.stem}.json").write_text(json.dumps(self.lengths))


if __name__ == "__main__":
    settings = json.loads(sys.argv[1])
    witness = Witness(settings["output_dir"], settings.pop("fatal_update", None))
    train(toy(**settings), on_rollout=witness.on_rollout, callbacks=[witness])
