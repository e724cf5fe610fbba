"""Loading a model, and giving it its LoRA adapter."""

from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState  # type: ignore[import-untyped]
from peft import LoraConfig, get_peft_model, load_peft_weights, set_peft_model_state_dict
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoProcessor,
    AutoTokenizer,
    BitsAndBytesConfig,
    set_seed,
)

from gui_gym.config import require_extra
from gui_gym.errors import ConfigError, SetupError
from gui_gym.training.config import PolicySettings, TrainConfig
from gui_gym.training.languages import OWN
from gui_gym.training.lora import FusedLora

VISION_ARCHITECTURES = {"idefics3": OWN, "qwen2_5_vl": "qwen2.5-vl", "qwen3_vl": "qwen3-vl"}
"""Those for which tests show that packed rows get the model's own probabilities, with dialects."""


def load_model(config: TrainConfig, start: Path | None = None) -> tuple[Any, Any]:
    """Return the model, in which only an adapter can learn, and its tokenizer or processor.

    The adapter is new, or a copy of the one at `start`.
    """
    model, processor = load_base_model(config)
    set_seed(config.seed)
    # Names such as `q_proj` alone would also match the vision tower, which stays frozen.
    language = set(model.get_decoder().modules())
    projections = [
        name
        for name, module in model.named_modules()
        if module in language and isinstance(module, torch.nn.Linear)
    ]
    adapter = LoraConfig(
        r=config.lora_rank, lora_alpha=config.lora_alpha, target_modules=projections
    )
    if not config.load_in_4bit:
        adapter._register_custom_module({torch.nn.Linear: FusedLora})
    model = get_peft_model(model, adapter)
    if start:
        set_peft_model_state_dict(model, load_peft_weights(str(start), "cpu"))
    return model, processor


def load_base_model(settings: PolicySettings) -> tuple[Any, Any]:
    """Return the published model on its device, and its tokenizer or processor."""
    device = "cpu" if settings.uses_cpu() else PartialState().device
    try:
        architecture = AutoConfig.from_pretrained(settings.model)
        has_vision = hasattr(architecture, "vision_config")
        _check(architecture, has_vision, settings)
        processor_class: Any = AutoProcessor if has_vision else AutoTokenizer
        processor = processor_class.from_pretrained(settings.model, **settings.processor_args)
        if not processor.chat_template:
            raise ConfigError(
                f"{settings.model} has no chat template; use an instruction-tuned model"
            )
        model_class = AutoModelForImageTextToText if has_vision else AutoModelForCausalLM
        model = model_class.from_pretrained(
            settings.model,
            dtype=getattr(torch, settings.dtype),
            attn_implementation="sdpa",
            device_map={"": device},
            **_quantization(settings),
        )
    except ConfigError:
        raise
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot load the model {settings.model!r}: {error}") from error
    if settings.dialect != OWN:
        # The dialect has sized the image, and its coordinates hold at that size only.
        processor.image_processor.do_resize = False
    for module in model.modules():
        # On some CPUs bitsandbytes would repack sampled weights into a form with no gradient.
        if hasattr(module, "support_avx512bf16_for_cpu"):
            module.support_avx512bf16_for_cpu = False  # type: ignore[assignment]
    return model, processor


def _quantization(settings: PolicySettings) -> dict[str, Any]:
    if not settings.load_in_4bit:
        return {}
    require_extra("qwen", "bitsandbytes")
    four_bits = BitsAndBytesConfig(  # type: ignore[no-untyped-call]
        load_in_4bit=True,
        bnb_4bit_quant_type="nf4",
        bnb_4bit_use_double_quant=True,
        bnb_4bit_compute_dtype=getattr(torch, settings.dtype),
        llm_int8_skip_modules=["lm_head", "model.visual", "model.vision_model", "model.connector"],
    )
    return {"quantization_config": four_bits}


def _check(architecture: Any, has_vision: bool, settings: PolicySettings) -> None:
    model, kind = settings.model, architecture.model_type
    if settings.screenshot and not has_vision:
        raise ConfigError(f"{model} cannot see images; set screenshot to false")
    if has_vision and kind not in VISION_ARCHITECTURES:
        raise ConfigError(
            f"{model} is a {kind} model; the vision models that can be trained are "
            f"{', '.join(VISION_ARCHITECTURES)} (SmolVLM, Qwen2.5-VL and Qwen3-VL)"
        )
    if kind.startswith("qwen") and has_vision:
        require_extra("qwen", "torchvision")
    its_own = VISION_ARCHITECTURES.get(kind, OWN)
    if settings.dialect.removesuffix("-mobile") not in (OWN, its_own):
        raise ConfigError(f"{model} does not speak {settings.dialect}; set dialect to {its_own}")
    text = architecture.get_text_config()
    has_window = getattr(text, "sliding_window", None) is not None
    layers = getattr(text, "layer_types", None) or ["sliding" if has_window else "full_attention"]
    if set(layers) != {"full_attention"}:
        raise ConfigError(
            f"{model} has layers without full attention, in which packed rows would be "
            "computed wrongly; use a model such as SmolLM2 or Qwen2.5"
        )
