"""What an update learns from: the distinct steps, and how much each weighs in the loss."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch

from gui_gym.runs.episode import Episode, Job
from gui_gym.runs.summary import grouped
from gui_gym.training.advantages import advantages
from gui_gym.training.config import TrainConfig
from gui_gym.training.outcomes import Outcome
from gui_gym.training.policy import Sample

DR_GRPO_LENGTH = 256
"""The constant that stands for an episode's length in Dr. GRPO (arXiv:2503.20783)."""

_CANCELLED = 1e-6


@dataclass
class Row:
    """A prompt and reply, standing for all the steps that are equal to it."""

    sample: Sample
    weight: float
    """What each of its choices counts in the loss, summed over those steps."""

    gains: torch.Tensor
    """Each choice's advantage times its weight, summed likewise."""

    barrier: float = 0.0
    """What each choice's evenness counts, summed likewise."""


class _Step(NamedTuple):
    advantage: float
    share: float
    """What its advantage and entropy count, beside the other steps that had its prompt."""

    barrier_share: float
    """0 in a group with no signal, where the barrier alone would undo what the model knows."""


class Weighing:
    """Compares the scored episodes of one update, those of all processes."""

    def __init__(self, scored: Sequence[Outcome], config: TrainConfig) -> None:
        self._config = config
        self.has_signal: list[tuple[str, bool]] = []
        """For each group, its task and whether any of its steps has an advantage."""
        self._steps: dict[Job, list[_Step]] = {}
        for group in grouped(scored, lambda it: (it.job.env, it.job.task, it.job.seed)).values():
            self._compare(group)
        self._choices = {each.job: each.choices for each in scored}
        self.divisor = max(1, sum(self._choices.values()))
        """What the weighted sum of all choices' losses is divided by."""
        if config.loss_type == "dr_grpo":
            self.divisor = len(scored) * DR_GRPO_LENGTH

    def rows(self, episodes: Iterable[Episode]) -> list[Row]:
        """Merge the equal steps of some of the episodes, and drop those with no gradient."""
        rows: dict[Hashable, Row] = {}
        for episode in episodes:
            steps = self._steps.get(episode.job, ())
            for reply, step in zip(episode.replies, steps, strict=False):
                sample, weight = reply.sample, self._weight(episode.job)
                surprises = torch.tensor([choice.surprise for choice in sample.choices])
                key = sample.context, sample.pattern, tuple(sample.tokens)
                row = rows.setdefault(key, Row(sample, 0, torch.zeros_like(surprises)))
                row.weight += weight
                gains = step.advantage + self._config.entropy_coef * surprises
                row.gains += weight * step.share * gains
                row.barrier += weight * step.barrier_share * self._config.barrier_coef
        # The KL term has a gradient whatever the advantage.
        least = -1 if self._config.beta else _CANCELLED
        return [row for row in rows.values() if row.barrier or (row.gains.abs() > least).any()]

    def _compare(self, group: Sequence[Outcome]) -> None:
        config = self._config
        found = advantages(group, config.step_weight, config.gamma, scaled=config.scale_rewards)
        has_signal = any(map(any, found))
        self.has_signal.append((group[0].task, has_signal))
        steps = {
            each.job: list(zip(each.prompts, by_step, strict=True))
            for each, by_step in zip(group, found, strict=True)
        }
        visits = Counter(prompt for each in steps.values() for prompt, _ in each)
        with_gain = Counter(prompt for each in steps.values() for prompt, gain in each if gain)

        def share(among: int) -> float:
            return 1 / among if config.balance_prompts else 1

        for job, each in steps.items():
            self._steps[job] = [
                _Step(gain, gain and share(with_gain[prompt]), has_signal * share(visits[prompt]))
                for prompt, gain in each
            ]

    def _weight(self, job: Job) -> float:
        """GRPO averages within each episode first, so that a long one counts as a short one."""
        if self._config.loss_type != "grpo":
            return 1
        return self.divisor / len(self._choices) / max(1, self._choices[job])
