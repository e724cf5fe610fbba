"""TRL's GRPO on episodes of many steps, each of which is a sample with its own prompt."""

import time
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import gymnasium as gym
import torch
from datasets import Dataset  # type: ignore[import-untyped]
from transformers import PrinterCallback, TrainerCallback
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.grpo_trainer import GRPOTrainer

from gui_gym.errors import BackendError, ConfigError
from gui_gym.runs.rollout import Episode, Job, play
from gui_gym.training.advantages import advantages
from gui_gym.training.config import TrainConfig
from gui_gym.training.packing import Trie, packs
from gui_gym.training.policy import Policy, Sample, Sampler, score

_SEEDS_PER_RUN = 10**9
"""Held-out episodes take the first seeds, and each `seed` of a config a later range."""

_CANCELLED = 1e-6


@dataclass
class Row:
    """A distinct prompt and reply, with each choice's advantage summed over equal steps."""

    sample: Sample
    advantages: torch.Tensor


class GuiGRPOTrainer(GRPOTrainer):
    """Plays groups of episodes in `envs`, and makes one update from all their steps.

    Args:
        model: A model in which only a LoRA adapter on the language layers learns.
        processor: Its tokenizer or processor.
        config: The run's settings.
        envs: Where episodes are played. A group may be larger than their number.
        callbacks: Those of `transformers.Trainer`.
    """

    def __init__(
        self,
        model: Any,
        processor: Any,
        config: TrainConfig,
        envs: Sequence[gym.Env[Any, Any]],
        callbacks: Sequence[TrainerCallback] = (),
    ) -> None:
        first = (config.seed + 1) * _SEEDS_PER_RUN
        seeds = range(first, first + config.updates * config.groups_per_update)
        super().__init__(
            model,
            reward_funcs=_rewards_come_from_envs,
            args=_arguments(config),
            train_dataset=Dataset.from_dict({"prompt": [""] * len(seeds), "seed": list(seeds)}),
            processing_class=processor,
            callbacks=list(callbacks),
        )
        if self.accelerator.num_processes > 1:
            raise ConfigError("training runs in one process; start it without a launcher")
        self.remove_callback(PrinterCallback)
        self.config, self.envs = config, envs
        self.policy = Policy.of(model, processor, config, config, config.pack_tokens)

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> Any:
        """Play one episode for each input, and accumulate the gradient of all their steps."""
        started = time.perf_counter()
        jobs = [Job(row["seed"], attempt=attempt) for attempt, row in enumerate(inputs)]
        episodes = list(play(self.envs, Sampler(self.policy, self.temperature), jobs))
        played = time.perf_counter()
        loss = self.learn(model, episodes)
        self._note(play_seconds=played - started, learn_seconds=time.perf_counter() - played)
        return loss

    def learn(self, model: Any, episodes: Sequence[Episode]) -> torch.Tensor:
        """Accumulate the gradient of episodes that the current weights played."""
        scored = keep_scored(episodes, self.config.max_unscored)
        groups = defaultdict(list)
        for episode in scored:
            groups[episode.job.task, episode.job.seed].append(episode)
        rows: list[Row] = []
        for group in groups.values():
            by_episode = advantages(group, self.config.step_weight, self.config.gamma)
            self._note(groups_with_signal=any(map(any, by_episode)))
            rows += self._rows(group, by_episode)
        self._note(
            success=fmean(episode.success for episode in scored),
            reward=fmean(episode.total_reward for episode in scored),
            episode_steps=fmean(len(episode.replies) for episode in scored),
            unscored=len(episodes) - len(scored),
        )
        choices = sum(len(reply.sample.choices) for each in scored for reply in each.replies)
        return self._backward(model, rows, choices)

    def _rows(self, group: Sequence[Episode], by_episode: list[list[float]]) -> list[Row]:
        """Drop the steps without advantage, and merge equal ones."""
        steps = [
            (reply.sample, advantage)
            for episode, by_step in zip(group, by_episode, strict=True)
            for reply, advantage in zip(episode.replies, by_step, strict=True)
            if advantage
        ]
        visits = Counter(sample.context for sample, _ in steps)
        rows: dict[Hashable, Row] = {}
        for sample, advantage in steps:
            surprises = torch.tensor([choice.surprise for choice in sample.choices])
            weight = 1 / visits[sample.context] if self.config.balance_prompts else 1
            key = sample.context, sample.pattern, tuple(sample.tokens)
            row = rows.setdefault(key, Row(sample, torch.zeros_like(surprises)))
            row.advantages += weight * (advantage + self.config.entropy_coef * surprises)
        useful = [row for row in rows.values() if (row.advantages.abs() > _CANCELLED).any()]
        # Rows that begin alike become neighbours, and so share a pack.
        return sorted(
            useful, key=lambda row: (row.sample.context.opening.frame, row.sample.context.tokens)
        )

    def _backward(self, model: Any, rows: Sequence[Row], choices: int) -> torch.Tensor:
        model.train()
        trie = Trie()
        ends = [row.sample.choice_nodes(trie)[-1] for row in rows]
        total = torch.zeros((), device=self.accelerator.device)
        for pack in packs(ends, self.config.pack_tokens):
            loss = self.compute_loss(model, self._batch(rows[pack], choices))
            self.accelerator.backward(loss)
            total += loss.detach()
        return total

    def _batch(self, rows: Sequence[Row], choices: int) -> dict[str, Any]:
        mask = torch.zeros(len(rows), max(len(row.sample.tokens) for row in rows), dtype=torch.long)
        by_token = torch.zeros(mask.shape)
        for index, row in enumerate(rows):
            places = [choice.place for choice in row.sample.choices]
            mask[index, places], by_token[index, places] = 1, row.advantages
        mask = mask.to(self.accelerator.device)
        return {
            # TRL only passes the ids on to the method below, which reads the samples instead.
            "prompt_ids": mask[:, :0],
            "prompt_mask": mask[:, :0],
            "completion_ids": torch.zeros_like(mask),
            "completion_mask": mask,
            "sampling_mask": [row.sample for row in rows],
            "advantages": by_token.to(mask.device),
            "num_items_in_batch": torch.tensor(choices, device=mask.device),
        }

    def _get_per_token_logps_and_entropies(
        self, model: Any, *_: Any, sampling_mask: Sequence[Sample], **__: Any
    ) -> tuple[torch.Tensor, torch.Tensor, None]:
        return *score(model, sampling_mask, self.temperature), None

    def _note(self, **metrics: float) -> None:
        for name, value in metrics.items():
            self._metrics["train"][name].append(value)


def keep_scored(episodes: Sequence[Episode], max_unscored: float) -> list[Episode]:
    """Return the episodes that have a score, or raise `BackendError` if too many have none."""
    causes = [episode.unscored for episode in episodes if episode.unscored]
    if len(causes) > max_unscored * len(episodes):
        raise BackendError(
            f"training stopped: {len(causes)} of {len(episodes)} episodes could not be scored, "
            f"more than max_unscored ({max_unscored:.0%}). Run `gui-gym doctor`. "
            f"The commonest cause: {max(causes, key=causes.count)}"
        )
    return [episode for episode in episodes if not episode.unscored]


def _rewards_come_from_envs(**_: Any) -> list[float | None]:
    raise AssertionError("TRL demands a reward function, but `training_step` never calls it")


def _arguments(config: TrainConfig) -> GRPOConfig:
    return GRPOConfig(
        output_dir=str(config.output_dir),
        use_cpu=config.device == "cpu" or not torch.cuda.is_available(),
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
        # Divides by all choices of the update, so that any cut into packs gives one gradient.
        loss_type="dapo",
        beta=0.0,
        disable_dropout=True,
        logging_steps=1,
        save_steps=config.save_steps,
        save_total_limit=2,
        disable_tqdm=True,
        dataloader_pin_memory=False,
        report_to="none",
    )
