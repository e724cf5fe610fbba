"""TRL's GRPO on episodes of many steps, each of which is a sample with its own prompt."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any

import torch
from accelerate import PartialState  # type: ignore[import-untyped]
from accelerate.utils import gather_object  # type: ignore[import-untyped]
from datasets import Dataset  # type: ignore[import-untyped]
from transformers import PrinterCallback, TrainerCallback
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.grpo_trainer import GRPOTrainer
from trl.trainer.utils import use_adapter

from gui_gym.agents.protocol import BatchAgent
from gui_gym.runs.player import Seat
from gui_gym.runs.rollout import Episode, Rollout
from gui_gym.training.config import TrainConfig
from gui_gym.training.outcomes import Outcome, keep_scored, means, milestone_rates
from gui_gym.training.packing import Trie, packs
from gui_gym.training.policy import Policy, Sampler, score
from gui_gym.training.rows import Row, Weighing
from gui_gym.training.tasks import SIGNAL, Curriculum, Source
from gui_gym.training.vllm import VllmSampler, vllm_arguments


def my_share[T](items: Sequence[T]) -> Sequence[T]:
    """Return this process's part of what all processes have to do."""
    index, processes = PartialState().process_index, PartialState().num_processes
    return items[len(items) * index // processes : len(items) * (index + 1) // processes]


class GuiGRPOTrainer(GRPOTrainer):
    """Plays groups of episodes in `envs`, and makes one update from all their steps.

    Several processes share each update's episodes, so their number does not change the result.

    Args:
        model: A model in which only a LoRA adapter on the language layers learns.
        processor: Its tokenizer or processor.
        config: The run's settings.
        envs: Where this process plays. A group larger than their number runs in waves.
        tasks: What the groups are drawn from.
        callbacks: Those of `transformers.Trainer`.
    """

    def __init__(
        self,
        model: Any,
        processor: Any,
        config: TrainConfig,
        envs: Sequence[Seat],
        tasks: Sequence[Source],
        callbacks: Sequence[TrainerCallback] = (),
    ) -> None:
        arguments = _arguments(config)
        # TRL's sampler only counts the updates, since the curriculum picks what each one plays.
        rows = config.updates * arguments.world_size * config.groups_per_update
        super().__init__(
            model,
            reward_funcs=_rewards_come_from_envs,
            args=arguments,
            train_dataset=Dataset.from_dict({"prompt": [""] * rows}),
            processing_class=processor,
            callbacks=list(callbacks),
        )
        self.remove_callback(PrinterCallback)
        self.config, self.envs = config, envs
        self.policy = Policy.of(model, processor, config)
        self.on_rollout: list[Callable[[int, Sequence[Episode]], object]] = []
        """Each is told an update's number, and the episodes that this process played for it."""
        self.is_between_updates = False
        """Whether the weights and the optimiser are those after `state.global_step` updates."""
        self._curriculum = Curriculum(tasks, config)
        self._knows_history = False
        self._rollout: Rollout | None = None

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> Any:
        """Play the next update's episodes, and accumulate the gradient of all their steps."""
        loss = self._accumulate()
        self.is_between_updates = False
        return loss

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        """Pass figures to the callbacks and trackers."""
        self.is_between_updates = True
        super().log(logs, start_time)

    def sampler(self, temperature: float) -> BatchAgent:
        """Return an agent that plays with the current weights."""
        if not self.use_vllm:
            return Sampler(self.policy, temperature, self.config.cohorts)
        if self._last_loaded_step != self.state.global_step:
            self.vllm_generation.sync_weights()  # type: ignore[no-untyped-call]
            self._last_loaded_step = self.state.global_step
        return VllmSampler(self.policy, temperature, self.vllm_generation)

    def rest(self) -> None:
        """Give up episodes that have begun, so that the envs can be closed."""
        rollout, self._rollout = self._rollout, None
        if rollout:
            rollout.close()

    def weigh(self, episodes: Sequence[Episode]) -> Weighing:
        """Compare this process's episodes with those of the others, and note how all did."""
        outcomes = gather_object(list(map(Outcome.of, episodes)))
        scored = keep_scored(outcomes, self.config.max_unscored)
        weighing = Weighing(scored, self.config)
        self._note(
            episodes=(self.state.global_step + 1) * len(outcomes),
            success=fmean(each.success for each in scored),
            reward=fmean(each.total_reward for each in scored),
            episode_steps=fmean(len(each.rewards) for each in scored),
            entropy=sum(it.entropy for it in scored) / max(1, sum(it.choices for it in scored)),
            groups_with_signal=fmean(has_signal for _, has_signal in weighing.has_signal),
            unscored=len(outcomes) - len(scored),
            **means((f"success/{each.task}", each.success) for each in scored),
            **means((SIGNAL + task, has_signal) for task, has_signal in weighing.has_signal),
            **{f"milestone/{name}": rate for name, rate in milestone_rates(scored).items()},
        )
        return weighing

    def learn(self, rows: Sequence[Row], divisor: float) -> torch.Tensor:
        """Accumulate the gradient of every process's rows, and return this one's loss."""
        model, entropy = self.policy.model, self._metrics["train"].pop("entropy", None)
        model.train()
        parts = self._packed(rows)
        # TRL's loss gathers its metrics, so each process has to call it equally often.
        passes = max(gather_object([len(parts)]))
        total = torch.zeros((), device=self.accelerator.device)
        for part in [*parts, *[[]] * (passes - len(parts))]:
            loss = self.loss_of(part, divisor)
            if part:
                self.accelerator.backward(loss)
            total += loss.detach()
        if passes and self.accelerator.num_processes > 1:
            self._average_gradients()
        # TRL's entropy would cover only the rows that were kept, and one update is never clipped.
        for name in list(self._metrics["train"]):
            if name.startswith(("entropy", "clip_ratio/")):
                del self._metrics["train"][name]
        if entropy:
            self._metrics["train"]["entropy"] = entropy
        return total

    def loss_of(self, rows: Sequence[Row], divisor: float) -> torch.Tensor:
        """Return one pack's part of the loss: TRL's, and the barrier."""
        model, samples = self.policy.model, [row.sample for row in rows]
        batch = self._batch(rows, divisor)
        if self.beta:
            # TRL has copied a warm start's adapter as "ref". Without one, the base model serves.
            with torch.no_grad(), use_adapter(model, "ref" if "ref" in model.peft_config else None):
                batch["ref_per_token_logps"] = score(model, samples, self.temperature).picked[None]
        picked, evenness = score(model, samples, self.temperature)
        loss: torch.Tensor = self.compute_loss(model, batch | {"sampling_mask": picked[None]})
        processes: int = self.accelerator.num_processes
        return loss - torch.sum(batch["barrier"] * evenness) * processes / divisor

    def _accumulate(self) -> torch.Tensor:
        update, started = self.state.global_step, time.perf_counter()
        if not self._knows_history:
            for metrics in self.state.log_history:
                self._curriculum.hear(metrics)
            self._knows_history = True
        rollout = self._rollout or self._begin(update)
        played = rollout.in_batches(self.sampler(self.temperature), self.config.cohorts)
        episodes = sorted(played, key=lambda each: each.job.attempt)
        self.rest()
        seconds, waited = time.perf_counter() - started, rollout.wait_seconds
        self._note(play_seconds=seconds, sample_seconds=seconds - waited, wait_seconds=waited)
        for callback in self.on_rollout:
            callback(update + 1, episodes)
        with self._timed("learn_seconds"):
            weighing = self.weigh(episodes)
            self._curriculum.hear({key: it[-1] for key, it in self._metrics["train"].items()})
            if not self.config.is_heldout_due(update + 1):
                self._begin(update + 1)
            return self.learn(weighing.rows(episodes), weighing.divisor)

    def _begin(self, update: int) -> Rollout:
        self._rollout = Rollout(self.envs, my_share(self._curriculum.jobs(update)))
        self._rollout.set_to_work()
        return self._rollout

    def _packed(self, rows: Sequence[Row]) -> list[list[Row]]:
        # Rows that begin alike become neighbours, and so share a pack.
        ordered = sorted(
            rows, key=lambda row: (row.sample.context.opening.frame, row.sample.context.tokens)
        )
        trie = Trie()
        ends = [row.sample.choice_nodes(trie)[-1] for row in ordered]
        return [ordered[pack] for pack in packs(ends, self.config.pack_tokens)]

    def _batch(self, rows: Sequence[Row], divisor: float) -> dict[str, Any]:
        """Give TRL all the choices as one completion, whose mask holds their weights."""

        def per_choice(values: Sequence[float]) -> torch.Tensor:
            return torch.tensor([values], dtype=torch.float32, device=self.accelerator.device)

        weights = per_choice([row.weight for row in rows for _ in row.sample.choices])
        return {
            # TRL only passes the ids on to the method below, which needs none.
            "prompt_ids": weights[:, :0],
            "prompt_mask": weights[:, :0],
            "completion_ids": weights,
            "completion_mask": weights,
            "advantages": per_choice([it for row in rows for it in row.gains.tolist()]) / weights,
            "sampling_per_token_logps": per_choice(
                [choice.log_probability for row in rows for choice in row.sample.choices]
            ),
            "barrier": per_choice([row.barrier for row in rows for _ in row.sample.choices]),
            "num_items_in_batch": torch.tensor(divisor, device=weights.device),
        }

    def _get_per_token_logps_and_entropies(
        self, model: Any, *_: Any, sampling_mask: torch.Tensor, **__: Any
    ) -> tuple[torch.Tensor, torch.Tensor, None]:
        """Hand back the scores, which came in the one part of a batch that reaches this method."""
        return sampling_mask, torch.zeros_like(sampling_mask), None

    def _average_gradients(self) -> None:
        """Do once what DDP does in each pass, since a process may have made no pass at all."""
        weights = [each for each in self.policy.model.parameters() if each.requires_grad]
        mine = [torch.zeros_like(it) if it.grad is None else it.grad for it in weights]
        mean = self.accelerator.reduce(torch.cat([each.flatten() for each in mine]), "mean")
        for each, gradient in zip(weights, mean.split([it.numel() for it in mine]), strict=True):
            each.grad = gradient.view_as(each)

    def _note(self, **metrics: float) -> None:
        for name, value in metrics.items():
            self._metrics["train"][name].append(value)

    @contextlib.contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self._note(**{name: time.perf_counter() - started})


def _rewards_come_from_envs(**_: Any) -> list[float | None]:
    raise AssertionError("TRL demands a reward function, but `training_step` never calls it")


def _arguments(config: TrainConfig) -> GRPOConfig:
    return GRPOConfig(
        output_dir=str(config.output_dir),
        use_cpu=config.uses_cpu(),
        bf16=False,
        activation_checkpointing=config.activation_checkpointing,
        seed=config.seed,
        max_steps=config.updates,
        per_device_train_batch_size=config.groups_per_update * config.num_generations,
        num_generations=config.num_generations,
        shuffle_dataset=False,
        temperature=config.temperature,
        learning_rate=config.learning_rate,
        adam_beta1=config.adam_beta1,
        lr_scheduler_type="constant",
        # The one that divides by a number of ours. `Weighing` makes the other losses from it.
        loss_type="dapo",
        beta=config.beta,
        disable_dropout=True,
        logging_steps=1,
        save_steps=config.save_steps,
        save_total_limit=2,
        disable_tqdm=True,
        dataloader_pin_memory=False,
        ddp_timeout=24 * 3600,
        report_to=list(config.report_to) or "none",
        **vllm_arguments(config),
    )
