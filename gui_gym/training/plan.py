"""What a run is to do, checked as far as that needs no model. Imports no torch."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gui_gym.config import require_extra
from gui_gym.runs.episode import Episode
from gui_gym.training.config import TrainConfig, load_config
from gui_gym.training.folder import check_folder, name_of, starting_adapter
from gui_gym.training.tasks import Source, choose_tasks

OnRollout = Callable[[int, Sequence[Episode]], object]
OnUpdate = Callable[[dict[str, Any]], object]


class Plan(NamedTuple):
    """A run that has passed the checks which need no model."""

    method: Literal["grpo", "sft"]
    config: TrainConfig
    name: str
    tasks: list[Source]
    heldout_tasks: list[Source]
    start: Path | None
    on_rollout: OnRollout | None
    on_update: OnUpdate | None
    callbacks: Sequence[Any]


def make_plan(
    method: Literal["grpo", "sft"],
    source: str | Path | TrainConfig,
    overrides: dict[str, Any],
    *hooks: Any,
) -> Plan:
    """Check a config. `hooks` are the last fields of a `Plan`."""
    config = load_config(source, overrides)
    require_extra("train", "torch", "transformers", "trl", "peft", "outlines_core", "matplotlib")
    if config.use_vllm and method == "grpo":
        require_extra("vllm", "vllm")
    if config.load_in_4bit:
        require_extra("qwen", "bitsandbytes")
    check_folder(config, method)
    tasks, heldout_tasks = choose_tasks(
        config, solved=method == "sft" and not config.demonstrations
    )
    return Plan(
        method,
        config,
        name_of(source) + "-sft" * (method == "sft"),
        tasks,
        heldout_tasks,
        starting_adapter(config),
        *hooks,
    )
