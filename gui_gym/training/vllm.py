"""Sampling through TRL's vLLM support, under the same patterns as our own sampler."""

from collections.abc import Sequence
from typing import Any

from PIL import Image

from gui_gym.agents.prompt import Prompt
from gui_gym.agents.protocol import Reply, Turn
from gui_gym.errors import BackendError
from gui_gym.runs.summary import grouped
from gui_gym.training.config import TrainConfig
from gui_gym.training.policy import Policy, Sample

_BYTES_PER_CHARACTER = 4
_BYTES_AROUND_TEXT = 400
_CONNECT_SECONDS = 4


def vllm_arguments(config: TrainConfig) -> dict[str, Any]:
    """Return the arguments of `GRPOConfig` that set vLLM up."""
    if not config.use_vllm:
        return {}
    characters = config.text_characters + config.thought_characters
    return {
        "use_vllm": True,
        "vllm_mode": config.vllm_mode,
        "vllm_server_base_url": config.vllm_server_base_url,
        "vllm_server_timeout": _CONNECT_SECONDS,
        "vllm_gpu_memory_utilization": config.vllm_gpu_memory_utilization,
        "vllm_max_model_length": config.vllm_max_model_length,
        # A pack is one completion to TRL, so a ratio for the whole sequence would mean nothing.
        "vllm_importance_sampling_mode": "token_truncate",
        "max_completion_length": _BYTES_AROUND_TEXT + _BYTES_PER_CHARACTER * characters,
    }


class VllmSampler:
    """A policy whose replies vLLM draws. `generation` must already hold the policy's weights."""

    def __init__(self, policy: Policy, temperature: float, generation: Any) -> None:
        self._policy, self._generation = policy, generation
        generation.temperature = temperature
        policy.model.eval()

    def act(self, turns: Sequence[Turn]) -> list[Reply]:
        language = self._policy.language
        prompts = list(map(language.prompt, turns))
        samples = list(
            map(self._policy.begin, prompts, (language.rule(t).pattern for t in turns), strict=True)
        )
        # TRL takes one pattern for a whole call.
        for asked in grouped(zip(samples, prompts, strict=True), lambda it: it[0].pattern).values():
            self._draw(*zip(*asked, strict=True))
        return list(map(self._policy.reply, samples, turns, strict=True))

    def _draw(self, samples: Sequence[Sample], prompts: Sequence[Prompt]) -> None:
        pattern = self._generation.structured_outputs_regex = samples[0].pattern
        ids = [[*each.context.opening.tokens, *each.context.tokens] for each in samples]
        images = [[Image.fromarray(it.screenshot)] for it in prompts if it.screenshot is not None]
        try:
            _, replies, logprobs, *_ = self._generation.generate(ids, images or None, 1)
        except Exception as error:  # TRL's client raises this very class.
            raise BackendError(f"vLLM failed: {error}") from error
        grammar = self._policy.vocabulary.grammar(pattern, True)
        for sample, tokens, by_token in zip(samples, replies, logprobs, strict=True):
            sample.follow(grammar, tokens)
            for index, choice in enumerate(sample.choices):
                # TRL gives `None` for NaN, and leaves NaN uncorrected.
                [drawn] = by_token[choice.place]
                noted = float("nan") if drawn is None else drawn
                estimate = -(drawn or 0)
                sample.choices[index] = choice._replace(log_probability=noted, entropy=estimate)
