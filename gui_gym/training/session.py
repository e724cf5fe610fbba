"""A run from its first check to its last file: held-out episodes, training, and checkpoints."""

import contextlib
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import requests
import torch
from accelerate import PartialState  # type: ignore[import-untyped]
from accelerate.utils import broadcast_object_list  # type: ignore[import-untyped]
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from transformers import TrainerCallback
from transformers.integrations.integration_utils import get_reporting_integration_callbacks

from gui_gym.errors import ConfigError, GuiGymError, SetupError
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.player import Seat, SharedSeat
from gui_gym.runs.records import RunRecord
from gui_gym.runs.rollout import Episode
from gui_gym.training import folder as files
from gui_gym.training import lessons
from gui_gym.training.config import TrainConfig
from gui_gym.training.heldout import Examiner
from gui_gym.training.models import load_model
from gui_gym.training.plan import Plan
from gui_gym.training.results import Results
from gui_gym.training.sft import GuiSFTTrainer
from gui_gym.training.tasks import demonstration_seeds, make_env, probe, spread
from gui_gym.training.trainer import GuiGRPOTrainer, my_share

terminal = partial(Console, stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def carry_out(plan: Plan) -> Results:
    """Train as planned. Every process of a launcher calls this, and the first one writes."""
    config, started = plan.config, time.monotonic()
    state = PartialState(cpu=config.uses_cpu())
    is_main = state.is_main_process
    _check_launch(config, state.num_processes)
    [count] = broadcast_object_list([is_main and probe(config, plan.tasks, state.num_processes)])
    with contextlib.ExitStack() as stack:
        # Both splits take turns in the same seats, since a machine serves one env at a time.
        seats = [
            SharedSeat(lambda name, split: make_env(config, split, name)) for _ in range(count)
        ]
        for seat in seats:
            stack.callback(seat.close)
        for_heldout = [partial(seat, split=config.heldout_split) for seat in seats]
        examiner = Examiner(config, plan.heldout_tasks, for_heldout)
        stack.callback(examiner.close)
        if plan.method == "grpo" and not config.resume:
            examiner.begin()
        model, processor = load_model(config, plan.start)
        mine = is_main and stack.enter_context(files.claimed(config, plan.method, plan.name))
        [folder] = broadcast_object_list([mine])
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        progress = Progress(*columns, console=terminal(quiet=not is_main), transient=True)
        session = _Session(plan, folder, examiner, stack.enter_context(progress), started)
        session.prepare(model, processor, [partial(seat, split="train") for seat in seats])
        stack.callback(session.trainer.rest)
        if is_main and plan.method == "grpo" and config.sample_episodes:
            run = RunRecord(agent={"agent": "training", "model": config.model}, jobs=[])
            samples = stack.enter_context(RunFolder.writing(session.results.samples, run))
            session.trainer.on_rollout.append(partial(_keep, samples, config.sample_episodes))
        return session.run()


def _check_launch(config: TrainConfig, processes: int) -> None:
    """Refuse what TRL would refuse, or hang on, only once the weights are fetched."""
    if processes == 1 and not config.uses_cpu() and torch.cuda.device_count() > 1:
        raise SetupError(
            "TRL trains on one GPU in each process. Start with `accelerate launch` to use them "
            "all, or pick one with CUDA_VISIBLE_DEVICES=0"
        )
    if config.use_vllm and config.vllm_mode == "server" and processes > 1:
        raise ConfigError(
            "TRL's vLLM server mode needs every process to ask equally often, and episodes differ "
            "in length; use one process, or set vllm_mode to colocate"
        )
    try:
        for tracker in get_reporting_integration_callbacks(list(config.report_to)):  # type: ignore[no-untyped-call]
            tracker()
    except (ValueError, RuntimeError, ImportError) as error:
        raise SetupError(f"report_to: {error}") from None


def _keep(samples: RunFolder, count: int, update: int, episodes: Sequence[Episode]) -> None:
    """Store episodes that span an update's returns, from the best to the worst."""
    ranked = sorted(episodes, key=lambda each: (bool(each.unscored), -each.total_reward))
    for place in {(len(ranked) - 1) * n // max(1, count - 1) for n in range(count) if ranked}:
        samples.add(ranked[place])


class _Session(TrainerCallback):
    """Follows a trainer: shows and stores each update, and plays the held-out episodes."""

    def __init__(
        self, plan: Plan, folder: Path, examiner: Examiner, progress: Progress, started: float
    ) -> None:
        self._plan, self._progress, self._say = plan, progress, progress.console.print
        changes: dict[str, Any] = {"output_dir": folder}
        if plan.method == "sft":
            changes |= {"updates": plan.config.sft_updates, "beta": 0, "use_vllm": False}
            changes |= {"learning_rate": plan.config.sft_learning_rate}
        self._config = config = plan.config.model_copy(update=changes)
        update, self._checkpoint = files.latest_checkpoint(folder)
        self.results = files.results_so_far(config, plan.method, folder, update)
        self._started = started - self.results.seconds
        self._examiner = examiner

    def prepare(self, model: Any, processor: Any, envs: Sequence[Seat]) -> None:
        plan, config = self._plan, self._config
        kind = GuiSFTTrainer if plan.method == "sft" else GuiGRPOTrainer
        callbacks = [*plan.callbacks, self]
        try:
            self.trainer = kind(model, processor, config, envs, plan.tasks, callbacks)
        except requests.ConnectionError as error:
            raise SetupError(f"{error} docs/training.md has the command") from None
        self.trainer.on_rollout.append(self._get_ready)
        if plan.on_rollout:
            self.trainer.on_rollout.append(plan.on_rollout)

    def run(self) -> Results:
        trainer, results = self.trainer, self.results
        self._say(
            f"Training {results.model} on {', '.join(results.env)}, into {results.output_dir}"
        )
        # No process may still be reading what the first is about to write.
        trainer.accelerator.wait_for_everyone()
        self._save()
        try:
            if isinstance(trainer, GuiSFTTrainer):
                trainer.teach(self._demonstrations())
            trainer.train(str(self._checkpoint) if self._checkpoint else None)
            results.interrupted = False
        except KeyboardInterrupt:
            self._save_finished_updates()
        except GuiGymError:
            self._save_finished_updates()
            raise
        if not results.interrupted:
            trainer.save_model(str(results.adapter))
        self._save()
        if trainer.is_world_process_zero():
            results.plot().savefig(results.curve)
        return results

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        done = state.global_step
        self._bar = self._progress.add_task("Training", total=state.max_steps, completed=done)
        if self._config.is_heldout_due(done):
            self._evaluate()

    def on_log(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        entry = {"update": state.global_step, **others["logs"]}
        if "learn_seconds" not in entry:
            return
        self.results.history.append(entry)
        if state.is_world_process_zero:
            files.append_latest_update(self.results)
        self._progress.update(self._bar, completed=state.global_step)
        self._say(f"Update {state.global_step}/{state.max_steps}: {_describe(entry)}")
        if self._plan.on_update:
            self._plan.on_update(entry)
        if self._config.is_heldout_due(state.global_step) or control.should_training_stop:
            self._evaluate()

    def _demonstrations(self) -> Sequence[Any]:
        config, tasks = self._config, self._plan.tasks
        if run := config.demonstrations:
            return my_share(lessons.recorded(config, run, self._examiner.jobs, tasks))
        jobs = my_share(spread(tasks, demonstration_seeds(config)))
        return lessons.solved(config, self.trainer.envs, jobs)

    def _get_ready(self, update: int, _: Sequence[Episode]) -> None:
        if self._config.is_heldout_due(update):
            self._examiner.begin()

    def _evaluate(self) -> None:
        update, results = self.trainer.state.global_step, self.results
        if results.heldout and results.heldout[-1].update == update:
            return
        self.trainer.rest()
        bar = self._progress.add_task("Held out", total=len(my_share(self._examiner.jobs)))
        agent = self.trainer.sampler(self._config.heldout_temperature)
        advance = partial(self._progress.advance, bar)
        found = self._examiner.examine(agent, update, results.training_episodes, advance)
        self._progress.remove_task(bar)
        results.heldout.append(found)
        self._save()
        self._say(f"Held out, after {update} updates: {found.successes} of {found.scored}")
        self.trainer.log({"heldout/success": found.success, "heldout/reward": found.reward})

    def _save_finished_updates(self) -> None:
        """Add a checkpoint, unless there are processes that may have stopped elsewhere."""
        trainer, results = self.trainer, self.results
        is_alone = trainer.accelerator.num_processes == 1
        update = trainer.state.global_step
        if is_alone and trainer.is_between_updates and 0 < update == len(results.history):
            if files.latest_checkpoint(results.output_dir)[0] < update:
                trainer._save_checkpoint(trainer.model, None)  # type: ignore[no-untyped-call]
            trainer.save_model(str(results.adapter))

    def _save(self) -> None:
        self.results.seconds = round(time.monotonic() - self._started, 1)
        if self.trainer.is_world_process_zero():
            files.save(self.results)


def _describe(entry: dict[str, Any]) -> str:
    learned = f"learned {entry['learn_seconds']:.1f} s"
    if "success" not in entry:
        return f"loss {entry['loss']:.3f} ({learned})"
    unscored = f", {entry['unscored']:.0f} unscored" if entry["unscored"] else ""
    return (
        f"success {entry['success']:.0%}, return {entry['reward']:.2f}{unscored} "
        f"(sampled {entry['sample_seconds']:.1f} s, "
        f"waited {entry['wait_seconds']:.1f} s, {learned})"
    )
