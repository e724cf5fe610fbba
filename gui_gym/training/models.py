"""Loading a model with its LoRA adapter."""

from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoProcessor,
    AutoTokenizer,
    set_seed,
)

from gui_gym.errors import ConfigError, SetupError
from gui_gym.training.config import TrainConfig

VISION_ARCHITECTURES = ("idefics3", "qwen2_5_vl")
"""Those for which tests show that packed rows get the model's own probabilities."""


def load_model(config: TrainConfig) -> tuple[Any, Any]:
    """Return the model, in which only a new adapter can learn, and its tokenizer or processor."""
    try:
        architecture = AutoConfig.from_pretrained(config.model)
        has_vision = hasattr(architecture, "vision_config")
        _check(architecture, has_vision, config)
        processor_class: Any = AutoProcessor if has_vision else AutoTokenizer
        processor = processor_class.from_pretrained(config.model, **config.processor_args)
        if not processor.chat_template:
            raise ConfigError(
                f"{config.model} has no chat template; use an instruction-tuned model"
            )
        model_class = AutoModelForImageTextToText if has_vision else AutoModelForCausalLM
        model = model_class.from_pretrained(
            config.model, dtype=getattr(torch, config.dtype), attn_implementation="sdpa"
        )
    except ConfigError:
        raise
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot load the model {config.model!r}: {error}") from error
    set_seed(config.seed)
    adapter = LoraConfig(
        r=config.lora_rank,
        lora_alpha=config.lora_alpha,
        target_modules=_language_projections(model),
    )
    return get_peft_model(model, adapter), processor


def _check(architecture: Any, has_vision: bool, config: TrainConfig) -> None:
    if config.screenshot and not has_vision:
        raise ConfigError(f"{config.model} cannot see images; set screenshot to false")
    if has_vision and architecture.model_type not in VISION_ARCHITECTURES:
        raise ConfigError(
            f"{config.model} is a {architecture.model_type} model; the vision models that can be "
            f"trained are {' and '.join(VISION_ARCHITECTURES)} (SmolVLM and Qwen2.5-VL)"
        )
    text = architecture.get_text_config()
    has_window = getattr(text, "sliding_window", None) is not None
    layers = getattr(text, "layer_types", None) or ["sliding" if has_window else "full_attention"]
    if set(layers) != {"full_attention"}:
        raise ConfigError(
            f"{config.model} has layers without full attention, in which packed rows would be "
            "computed wrongly; use a model such as SmolLM2 or Qwen2.5"
        )


def _language_projections(model: Any) -> list[str]:
    # Names such as `q_proj` alone would also match the vision tower, which stays frozen.
    language = set(model.get_decoder().modules())
    return [
        name
        for name, module in model.named_modules()
        if module in language and isinstance(module, torch.nn.Linear)
    ]
