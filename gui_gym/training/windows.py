"""Attention for Qwen2.5-VL's vision tower, over all of a screenshot's windows in one call."""

from typing import Any

import torch
from transformers import AttentionInterface

# Only to an implementation with "flash" in its name does the tower hand all windows at once. Any
# other is called for each, which is over 2,000 times for a screenshot of 1280x720.
_NAME = "gui_gym_flash_windows"


def attend_in_windows(model: Any) -> None:
    """Change the tower of a model that has such windows."""
    if model.config.model_type == "qwen2_5_vl":
        AttentionInterface.register(_NAME, _attend)
        model.config.vision_config._attn_implementation = _NAME


def _attend(
    layer: torch.nn.Module,
    *states: torch.Tensor,
    cu_seq_lens_q: torch.Tensor,
    max_length_q: int,
    scaling: float,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    places = torch.arange(max_length_q, device=cu_seq_lens_q.device)
    is_inside = places < cu_seq_lens_q.diff()[:, None]
    patches = (cu_seq_lens_q[:-1, None] + places) * is_inside
    query, key, value = (each[0][:, patches].transpose(0, 1) for each in states)
    mask = is_inside[:, None, None] if len(patches) > 1 else None
    output = torch.nn.functional.scaled_dot_product_attention(
        query, key, value, mask, scale=scaling
    )
    return output.transpose(1, 2)[is_inside], None
