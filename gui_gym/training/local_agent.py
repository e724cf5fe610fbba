"""A transformers model, or a trained adapter, as an agent. Imports torch only when one is made."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PrivateAttr, model_validator

from gui_gym.agents.protocol import BatchAgent, Reply, Turn
from gui_gym.agents.sight import Sight
from gui_gym.agents.syntax import Syntax
from gui_gym.config import require_extra
from gui_gym.errors import SetupError
from gui_gym.training.config import TrainConfig, load_config

_WEIGHTS = "adapter_model.safetensors"
_FREE_BESIDE_AN_ADAPTER = {"adapter", "temperature", "device", "dtype", "pack_tokens"}


class LocalAgent(Sight, Syntax):
    """Plays with the trainer's own prompts, grammar and sampler.

    With an `adapter`, every setting that shaped its training is read from the run's config.yaml.
    """

    model: str
    adapter: Path | None = Field(None, exclude=True)
    """A training run's folder, or the adapter or a checkpoint in it."""

    processor_args: dict[str, Any] = Field(default_factory=dict)
    temperature: float = Field(0, ge=0)
    dtype: Literal["float32", "bfloat16"] = "float32"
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
        adapter = _find_adapter(Path(str(values["adapter"])).expanduser().resolve())
        config = load_config(adapter.parent / "config.yaml")
        trained = config.model_dump(include=cls.model_fields.keys() - {"device"})
        return trained | {"temperature": config.heldout_temperature} | values | {"adapter": adapter}

    def model_post_init(self, context: Any) -> None:
        require_extra("train", "torch", "transformers", "peft", "outlines_core")
        import torch
        from peft import PeftModel

        from gui_gym.training.models import load_model
        from gui_gym.training.policy import Policy, Sampler

        has_gpu = torch.cuda.is_available()
        if self.device == "cuda" and not has_gpu:
            raise SetupError("torch finds no NVIDIA GPU; set device to cpu or auto")
        untrained, processor = load_model(TrainConfig.model_construct(env="", **dict(self)))
        model = untrained.unload()
        if self.adapter:
            model = PeftModel.from_pretrained(model, self.adapter, torch_device="cpu")
        model.to("cuda" if has_gpu and self.device != "cpu" else "cpu")
        policy = Policy.of(model, processor, self, self, self.pack_tokens)
        self._sampler = Sampler(policy, self.temperature)

    @property
    def description(self) -> dict[str, Any]:
        """An adapter goes by its weights, since a folder can be moved or trained again."""
        weights = self.adapter and hashlib.sha256((self.adapter / _WEIGHTS).read_bytes())
        adapter = {"adapter": weights.hexdigest()} if weights else {}
        return {"agent": "local"} | self.model_dump(mode="json") | adapter

    def act(self, turns: Sequence[Turn]) -> list[Reply]:
        return [
            replace(
                each, input_tokens=len(each.sample.context), output_tokens=len(each.sample.tokens)
            )
            for each in self._sampler.act(turns)
        ]


def _find_adapter(folder: Path) -> Path:
    for adapter in (folder / "adapter", folder):
        if (adapter / _WEIGHTS).is_file() and (adapter.parent / "config.yaml").is_file():
            return adapter
    raise ValueError(
        f"{folder} is not a finished training run, nor an adapter or checkpoint beside its "
        "run's config.yaml. For a plain model, write a YAML file with `agent: local` and `model:`"
    )
