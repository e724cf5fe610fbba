"""A transformers model, or a trained adapter, as an agent. Imports torch only when one is made."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PrivateAttr, model_validator

from gui_gym.agents.protocol import BatchAgent, Reply, Turn
from gui_gym.config import require_extra
from gui_gym.training.config import PolicySettings
from gui_gym.training.folder import WEIGHTS, find_adapter, settings_of

_FREE_BESIDE_AN_ADAPTER = {
    "adapter",
    "temperature",
    "device",
    "dtype",
    "load_in_4bit",
    "pack_tokens",
    "blank_screenshot",
}


class LocalAgent(PolicySettings):
    """Plays with the trainer's own prompts, grammar and sampler.

    With an `adapter`, every setting that shaped its training is read from the run's config.yaml.
    """

    adapter: Path | None = Field(None, exclude=True)
    """A training run's folder, or the adapter or a checkpoint in it."""

    temperature: float = Field(0, ge=0)
    device: Literal["auto", "cpu", "cuda"] = Field("auto", exclude=True)
    pack_tokens: int = Field(2048, ge=1, exclude=True)

    _sampler: BatchAgent = PrivateAttr()

    @model_validator(mode="before")
    @classmethod
    def _as_trained(cls, values: Any) -> Any:
        if not isinstance(values, dict) or not values.get("adapter"):
            return values
        for key in (values.keys() & cls.model_fields.keys()) - _FREE_BESIDE_AN_ADAPTER:
            raise ValueError(f"{key} is set by the run that trained the adapter; remove it")
        adapter = find_adapter(Path(str(values["adapter"])))
        config = settings_of(adapter.parent)
        trained = config.model_dump(include=PolicySettings.model_fields.keys() - {"device"})
        return trained | {"temperature": config.heldout_temperature} | values | {"adapter": adapter}

    def model_post_init(self, context: Any) -> None:
        require_extra("train", "torch", "transformers", "peft", "outlines_core")
        from peft import PeftModel

        from gui_gym.training.models import load_base_model
        from gui_gym.training.policy import Policy, Sampler

        model, processor = load_base_model(self)
        if self.adapter:
            model = PeftModel.from_pretrained(model, self.adapter, torch_device="cpu")
        self._sampler = Sampler(Policy.of(model, processor, self), self.temperature)

    @property
    def description(self) -> dict[str, Any]:
        """An adapter goes by its weights, since a folder can be moved or trained again."""
        weights = self.adapter and hashlib.sha256((self.adapter / WEIGHTS).read_bytes())
        adapter = {"adapter": weights.hexdigest()} if weights else {}
        return {"agent": "local"} | self.model_dump(mode="json") | adapter

    def act(self, turns: Sequence[Turn]) -> list[Reply]:
        return [
            replace(
                each, input_tokens=len(each.sample.context), output_tokens=len(each.sample.tokens)
            )
            for each in self._sampler.act(turns)
        ]
