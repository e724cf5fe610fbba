"""The warm start: imitation under GRPO's own prompts, grammar and packing."""

import functools
from collections.abc import Sequence
from random import Random

import torch
from accelerate.utils import gather_object  # type: ignore[import-untyped]

from gui_gym.agents.protocol import Reply
from gui_gym.training.lessons import lessons_of
from gui_gym.training.policy import Sample, score
from gui_gym.training.rows import Row
from gui_gym.training.trainer import GuiGRPOTrainer, my_share


class GuiSFTTrainer(GuiGRPOTrainer):
    """Raises the likelihood of given replies at the places where the grammar leaves a choice."""

    def teach(self, episodes: Sequence[Sequence[Reply]]) -> None:
        """Take this process's part of what is to be imitated."""
        self._lessons = lessons_of(episodes)
        self._episodes = sum(gather_object([len(episodes)]))
        # Kept, so that a frame passes the vision tower once in all epochs.
        self._sample = functools.cache(self._encode)

    def loss_of(self, rows: Sequence[Row], divisor: float) -> torch.Tensor:
        """Return a pack's part of the mean negative log-likelihood."""
        total = -score(self.policy.model, [row.sample for row in rows], 1).picked.sum()
        loss: torch.Tensor = total * self.accelerator.num_processes / divisor
        return loss

    def _accumulate(self) -> torch.Tensor:
        with self._timed("learn_seconds"):
            samples = map(self._sample, self._places(self.state.global_step))
            rows = [Row(each, 1, torch.ones(len(each.choices))) for each in samples if each.choices]
            choices = sum(gather_object([sum(len(row.gains) for row in rows)]))
            self._note(episodes=self._episodes)
            return self.learn(rows, max(1, choices))

    def _places(self, update: int) -> list[int]:
        """Return an update's lessons. Each epoch has every lesson once, in an order of its own."""
        count, size = len(self._lessons), len(my_share(range(self.config.sft_batch_size)))
        places = (divmod(update * size + row, count) for row in range(size if count else 0))
        return [_order(f"{self.config.seed}:{epoch}", count)[place] for epoch, place in places]

    def _encode(self, place: int) -> Sample:
        policy, lesson = self.policy, self._lessons[place]
        sample = policy.begin(lesson.prompt, lesson.rule)
        grammar = policy.vocabulary.grammar(sample.pattern)
        text = policy.encoder.reply_prefix + lesson.text
        sample.follow(grammar, grammar.spell(text, policy.encoder.usual_tokens(text)))
        return sample


@functools.lru_cache(1)
def _order(seed: str, count: int) -> list[int]:
    return Random(seed).sample(range(count), count)
