import json
from importlib.resources import files

import pytest
import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

QWEN_SPECIAL_TOKENS = [
    *("<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|vision_end|>"),
    *("<|image_pad|>", "<|video_pad|>"),
]


@pytest.fixture(scope="session")
def tiny_qwen(tmp_path_factory):
    """A folder with a random Qwen2.5-VL of two layers, and its processor."""
    learner = ByteLevelBPETokenizer()
    learner.train_from_iterator(
        ['click(name="Next", id=1) type(text="Task Screen button Focused nothing") done()'] * 2,
        special_tokens=["<|endoftext|>"],
        show_progress=False,
    )
    bpe = json.loads(learner.to_str())["model"]
    tokenizer = transformers.Qwen2Tokenizer(
        bpe["vocab"],
        list(map(tuple, bpe["merges"])),
        eos_token="<|im_end|>",
        extra_special_tokens=QWEN_SPECIAL_TOKENS,
    )
    tokenizer.add_tokens(["<tool_call>"])
    processor = transformers.Qwen2_5_VLProcessor(
        transformers.Qwen2VLImageProcessor(min_pixels=28**2, max_pixels=24 * 28**2),
        tokenizer,
        transformers.Qwen2VLVideoProcessor(),
        chat_template=(files("trl") / "chat_templates" / "qwen2_5_vl.jinja").read_text(),
    )
    token = tokenizer.convert_tokens_to_ids
    widths = {"hidden_size": 32, "intermediate_size": 64, "initializer_range": 0.2}
    architecture = transformers.Qwen2_5_VLConfig(
        text_config={
            **widths,
            "vocab_size": len(tokenizer) + 7,
            "num_hidden_layers": 2,
            "num_attention_heads": 2,
            "num_key_value_heads": 1,
            "rope_parameters": {"rope_type": "default", "mrope_section": [2, 3, 3]},
            "bos_token_id": None,
            "eos_token_id": token("<|im_end|>"),
        },
        vision_config={
            **widths,
            "depth": 2,
            "num_heads": 2,
            "out_hidden_size": 32,
            "fullatt_block_indexes": [1],
        },
        image_token_id=token("<|image_pad|>"),
        video_token_id=token("<|video_pad|>"),
        vision_start_token_id=token("<|vision_start|>"),
        vision_end_token_id=token("<|vision_end|>"),
    )
    folder = tmp_path_factory.mktemp("tiny-qwen")
    torch.manual_seed(0)
    transformers.Qwen2_5_VLForConditionalGeneration(architecture).save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)
