"""`--dry_run`: every env probed, and then the run in small on a tiny model."""

from pathlib import Path
from typing import Any

import torch

from gui_gym.errors import SetupError
from gui_gym.runs.doctor import examine
from gui_gym.training.plan import Plan
from gui_gym.training.session import terminal
from gui_gym.training.tiny import Architecture, save_tiny_model

_BRIEF = {
    "updates": 1,
    "num_generations": 2,
    "heldout_episodes": 1,
    "sft_updates": 1,
    "sft_batch_size": 2,
    "tree_characters": 1000,
    "num_envs": 2,
    # So brief a group has no advantage, and without a KL term nothing would pass backward.
    "beta": 0.01,
    "processor_args": {},
    "use_vllm": False,
    "report_to": (),
    "resume": False,
    "dry_run": False,
}
_STEPS = 2


def rehearsal_of(plan: Plan, folder: Path) -> Plan:
    """Probe every id, and return a plan that makes one update on them in `folder`."""
    config, say = plan.config, terminal().print
    ids = list(dict.fromkeys(each.env for each in plan.tasks))
    for env_id in ids:
        for finding in examine(env_id, **config.arguments_of(env_id)):
            if not finding.ok:
                fix = "" if finding.fix == finding.detail else f". {finding.fix}"
                raise SetupError(f"{env_id}, {finding.probe}: {finding.detail}{fix}")
        say(f"{env_id}: start, screenshot, tree, action and scoring work")
    if config.device == "cuda" and not torch.cuda.is_available():
        say("torch finds no NVIDIA GPU, which the real run needs; cpu.yaml needs none")
    architecture: Architecture = "qwen2_5_vl" if config.screenshot else "qwen2_5"
    if config.dialect.startswith("qwen3"):
        architecture = "qwen3_vl"
    save_tiny_model(architecture, folder / "tiny-model")
    changes: dict[str, Any] = _BRIEF | {
        "model": str(folder / "tiny-model"),
        "output_dir": folder / "run",
        "device": "cpu" if config.device == "cpu" else "auto",
        "groups_per_update": len(ids),
        "sft_episodes": len(ids),
    }
    if plan.method == "grpo":
        changes["max_episode_steps"] = _STEPS
    return plan._replace(config=config.model_copy(update=changes), start=None)
