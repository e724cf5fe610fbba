"""Random models of Qwen's real architectures, small enough to be made in a second with no hub."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

from gui_gym.agents.dialects import DIALECTS
from gui_gym.config import require_extra
from gui_gym.training.languages import CALL_TAGS

Architecture = Literal["qwen2_5", "qwen2_5_vl", "qwen3_vl"]

_MARKERS = {
    "image_token_id": "<|image_pad|>",
    "video_token_id": "<|video_pad|>",
    "vision_start_token_id": "<|vision_start|>",
    "vision_end_token_id": "<|vision_end|>",
}
_WIDTHS: dict[str, Any] = {"hidden_size": 64, "intermediate_size": 64, "initializer_range": 0.15}
_WORDS = 'click(name="Next", id=1) type(text="Task Screen button Focused nothing") done()'


def save_tiny_model(architecture: Architecture, folder: Path) -> None:
    """Write a model of two layers and its tokenizer or processor, as a hub would hold them."""
    tokenizer = _tokenizer()
    template = (files("trl") / "chat_templates" / f"{architecture}.jinja").read_text()
    text = {
        **_WIDTHS,
        "vocab_size": len(tokenizer) + 7,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "bos_token_id": None,
        "eos_token_id": tokenizer.eos_token_id,
    }
    torch.manual_seed(0)
    if architecture == "qwen2_5":
        tokenizer.chat_template = template
        parts = [transformers.Qwen2ForCausalLM(transformers.Qwen2Config(**text)), tokenizer]
    else:
        require_extra("qwen", "torchvision")
        parts = _with_vision(architecture, text, tokenizer, template)
    for part in parts:
        part.save_pretrained(folder)


def _with_vision(architecture: str, text: dict[str, Any], tokenizer: Any, template: str) -> Any:
    library: Any = transformers
    text |= {"rope_parameters": {"rope_type": "default", "mrope_section": [4, 6, 6]}}
    vision = {**_WIDTHS, "depth": 2, "num_heads": 2, "out_hidden_size": _WIDTHS["hidden_size"]}
    if architecture == "qwen3_vl":
        name, patch, videos = "Qwen3VL", 16, library.Qwen3VLVideoProcessor()
        text |= {"head_dim": 32}
        vision |= {"deepstack_visual_indexes": [0]}
    else:
        name, patch, videos = "Qwen2_5_VL", 14, library.Qwen2VLVideoProcessor()
        vision |= {"fullatt_block_indexes": [1]}
    markers = {key: tokenizer.convert_tokens_to_ids(token) for key, token in _MARKERS.items()}
    config = getattr(library, f"{name}Config")(text_config=text, vision_config=vision, **markers)
    cell = (2 * patch) ** 2
    images = library.Qwen2VLImageProcessor(patch_size=patch, min_pixels=cell, max_pixels=24 * cell)
    return [
        getattr(library, f"{name}ForConditionalGeneration")(config),
        getattr(library, f"{name}Processor")(images, tokenizer, videos, chat_template=template),
    ]


def _tokenizer() -> Any:
    learner = ByteLevelBPETokenizer()
    learner.train_from_iterator(
        [_WORDS, DIALECTS["qwen3-vl"].prompt] * 2,
        special_tokens=["<|endoftext|>"],
        show_progress=False,
    )
    bpe = json.loads(learner.to_str())["model"]
    tokenizer = transformers.Qwen2Tokenizer(
        bpe["vocab"],
        [tuple(pair) for pair in bpe["merges"]],  # type: ignore[misc]
        eos_token="<|im_end|>",
        extra_special_tokens=["<|im_start|>", "<|im_end|>", *_MARKERS.values()],
    )
    tokenizer.add_tokens(list(CALL_TAGS))
    return tokenizer
