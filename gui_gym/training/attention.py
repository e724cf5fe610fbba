"""Attention among the tokens of a prefix tree, in blocks that skip most of what is masked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

_NAME = "gui_gym_tree"
# Not cuDNN's, which plans anew for each shape, and no two passes have the same.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_RUN_TOKENS = 64
# Costs, counted in pairs of a query and a key.
_COST_OF_A_COLUMN = 4
_COST_OF_A_BLOCK_ON_A_CPU = 2_000
_COST_OF_A_BLOCK_ON_A_GPU = 500_000


class Run(NamedTuple):
    """Tokens of a pass, each of which is the child of the one before it."""

    tokens: int
    path: NDArray[np.int64]
    """The columns of the last one's ancestors, oldest first, and then its own."""


class Memory:
    """The keys and values of earlier passes. Each token has a column, which is used again."""

    def __init__(self) -> None:
        self._layers: dict[torch.nn.Module, torch.Tensor] = {}
        self._free: list[int] = []
        self._columns = 0

    def reserve(self, count: int) -> list[int]:
        """Return columns that no token has."""
        if (lacking := count - len(self._free)) > 0:
            more = max(lacking, self._columns // 2)
            self._free += range(self._columns, self._columns + more)
            self._columns += more
        taken, self._free = self._free[:count], self._free[count:]
        return taken

    def keep_only(self, columns: Iterable[int | None]) -> None:
        """Free all the others."""
        kept = set(columns)
        self._free = [each for each in range(self._columns) if each not in kept]

    def store(
        self, layer: torch.nn.Module, columns: torch.Tensor, states: torch.Tensor
    ) -> torch.Tensor:
        """Take a layer's new keys and values, and return all that it has."""
        held = self._layers.get(layer, states[:, :, :0])
        if lacking := self._columns - held.size(2):
            held = self._layers[layer] = torch.nn.functional.pad(held, (0, 0, 0, lacking))
        return held.index_copy_(2, columns, states)


@dataclass(frozen=True)
class Blocks:
    """What the tokens of one pass attend to. The language layers take it as `blocks=`."""

    masks: Sequence[torch.Tensor]
    seen: torch.Tensor
    """The columns of each mask in turn."""

    own: torch.Tensor
    """The column of each token of the pass."""

    memory: Memory | None

    @classmethod
    def of(cls, runs: Sequence[Run], like: torch.Tensor, memory: Memory | None) -> Blocks:
        """Lay out a pass, on the device and in the type of `like`."""
        cost = _COST_OF_A_BLOCK_ON_A_CPU if like.is_cpu else _COST_OF_A_BLOCK_ON_A_GPU
        blocks = list(_joined(_cut(runs), cost))
        seen = np.concatenate([columns for _, columns in blocks])
        own = np.concatenate([run.path[-run.tokens :] for run in runs])
        device, zero = like.device, like.new_zeros(())
        masks = [zero.where(_mask(*it).to(device), -torch.inf)[None, None] for it in blocks]
        return cls(
            masks, torch.tensor(seen, device=device), torch.tensor(own, device=device), memory
        )


def attend_in_blocks(model: Any) -> None:
    """Have a model's language layers take `Blocks`. Without them, they work as before."""
    AttentionInterface.register(_NAME, _attend)
    AttentionMaskInterface.register(_NAME, sdpa_mask)
    model.get_decoder().set_attn_implementation(_NAME)


def _attend(
    layer: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    blocks: Blocks | None = None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    if blocks is None:
        return sdpa_attention_forward(layer, query, key, value, attention_mask, **options)
    states = torch.cat([key, value])
    if blocks.memory:
        states = blocks.memory.store(layer, blocks.own, states)
    queries = torch.split(query, [mask.size(2) for mask in blocks.masks], 2)
    seen = torch.split(states.index_select(2, blocks.seen), [it.size(3) for it in blocks.masks], 2)
    halves = (torch.chunk(each, 2) for each in seen)
    with sdpa_kernel(_KERNELS):
        outputs = [
            sdpa_attention_forward(layer, asking, keys, values, mask, **options)[0]
            for asking, (keys, values), mask in zip(queries, halves, blocks.masks, strict=True)
        ]
    return torch.cat(outputs, 1), None


def _cut(runs: Iterable[Run]) -> Iterator[Run]:
    """Shorten runs, since a token does not see the rest of its own."""
    for tokens, path in runs:
        for start in range(len(path) - tokens, len(path), _RUN_TOKENS):
            part = path[: start + _RUN_TOKENS]
            yield Run(len(part) - start, part)


def _joined(runs: Iterator[Run], block_cost: int) -> Iterator[tuple[list[Run], NDArray[np.int64]]]:
    """Give neighbours one block wherever that is cheaper than two."""

    def cost(tokens: int, columns: NDArray[np.int64]) -> int:
        return block_cost + (tokens + _COST_OF_A_COLUMN) * len(columns)

    block = [first := next(runs)]
    tokens, columns = first.tokens, np.sort(first.path)
    for run in runs:
        both = np.union1d(columns, run.path)
        if cost(tokens + run.tokens, both) <= cost(tokens, columns) + cost(*run):
            block, tokens, columns = [*block, run], tokens + run.tokens, both
        else:
            yield block, columns
            block, tokens, columns = [run], run.tokens, np.sort(run.path)
    yield block, columns


def _mask(block: Sequence[Run], columns: NDArray[np.int64]) -> torch.Tensor:
    rows = []
    for tokens, path in block:
        rows.append(np.zeros((tokens, len(columns)), bool))
        rows[-1][:, columns.searchsorted(path)] = np.tri(tokens, len(path), len(path) - tokens)
    return torch.from_numpy(np.concatenate(rows))
