"""The calls that train. Mistakes are looked for first, without the seconds that torch takes."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gui_gym.training.config import TrainConfig
from gui_gym.training.plan import OnRollout, OnUpdate, Plan, make_plan
from gui_gym.training.results import Results


def train(
    config: str | Path | TrainConfig,
    *,
    on_rollout: OnRollout | None = None,
    on_update: OnUpdate | None = None,
    callbacks: Sequence[Any] = (),
    **overrides: Any,
) -> Results:
    """Train a model with GRPO.

    After `KeyboardInterrupt` it closes its envs, saves a checkpoint, and returns what it has.

    Args:
        config: A YAML file, the bare name of a shipped one, or a loaded config.
        on_rollout: Told each update's number and this process's episodes, before it learns.
        on_update: Told each update's metrics.
        callbacks: Those of `transformers.Trainer`.
        **overrides: Any key of the config. `reward` may be any `Shaping`.
    """
    return _run(make_plan("grpo", config, overrides, on_rollout, on_update, callbacks))


def warm_start(
    config: str | Path | TrainConfig,
    *,
    on_update: OnUpdate | None = None,
    callbacks: Sequence[Any] = (),
    **overrides: Any,
) -> Results:
    """Train a model to imitate reference solutions or `demonstrations`. Otherwise like `train`."""
    return _run(make_plan("sft", config, overrides, None, on_update, callbacks))


def _run(plan: Plan) -> Results:
    # Envs work beside the model. By default, each of torch's threads would spin for milliseconds
    # at every operation in which another has lost its core. This is read when torch is imported.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    if plan.config.dry_run:
        from gui_gym.training.rehearsal import rehearsal_of

        with tempfile.TemporaryDirectory() as folder:
            return _run(rehearsal_of(plan, Path(folder)))
    # A missing GPU is reported before the slow imports.
    plan.config.uses_cpu()
    from gui_gym.training.session import carry_out

    return carry_out(plan)
