"""PEFT's LoRA layer, with the same weights and fewer passes over the activations."""

from typing import Any

import torch
from peft.tuners import lora


class FusedLora(lora.Linear):
    """Adds the adapter's product in one operation, in the precision of the model.

    PEFT's own widens the activations to float32, scales them and narrows them again. For a small
    model on a CPU, that takes longer than the layer which it adapts.
    """

    def forward(self, x: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
        if self.disable_adapters or self.merged:
            return super().forward(x, *args, **kwargs)
        rows = x.flatten(0, -2)
        result: torch.Tensor = self.base_layer(rows)
        halves: tuple[Any, Any] = self.lora_A, self.lora_B
        for name in self.active_adapters:
            down, up = (half[name].weight.to(x.dtype) for half in halves)
            result = torch.addmm(result, rows @ down.T, up.T, alpha=self.scaling[name])
        return result.view(*x.shape[:-1], -1)
