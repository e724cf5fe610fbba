"""Many rows as one sequence, in which a token that rows share is computed once.

The steps of an episode, and the episodes of a group, mostly begin alike. Rows are therefore paths
in a prefix tree, and each token attends to its own ancestors alone, at its own row's position.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from transformers import DynamicCache

from gui_gym.training.encoding import Context


@dataclass(eq=False, slots=True)
class Node:
    """One token after one particular prefix."""

    parent: "Node | None"
    token: int
    position: tuple[int, ...]
    embedding: torch.Tensor | None = None
    """Given where the token's id does not tell it, as for part of an image."""

    keys_and_values: torch.Tensor | None = None
    """What attention made of it in every layer, if that is remembered."""

    logits: torch.Tensor | None = None


class Trie:
    """Gives rows that begin alike the same nodes."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[Node | None, Hashable], Node] = {}
        self._older: dict[tuple[Node | None, Hashable], Node] = {}

    def add(self, context: Context) -> Node:
        """Return the node of a context's last token."""
        opening, node = context.opening, None
        for place, position in enumerate(opening.positions.tolist()):
            token = opening.tokens[place]
            if place < opening.shared:
                node = self._child(Node(node, token, tuple(position)), token)
            else:
                new = Node(node, token, tuple(position), opening.embeddings[place - opening.shared])
                node = self._child(new, opening.frame)
        assert node
        return self.extend(node, context.tokens)

    def extend(self, node: Node, tokens: Iterable[int]) -> Node:
        """Return the node that text tokens lead to from `node`."""
        for token in tokens:
            position = (max(node.position) + 1,) * len(node.position)
            node = self._child(Node(node, token, position), token)
        return node

    def forget_unused(self) -> None:
        """Drop the nodes that no row has passed since the last call."""
        self._older, self._nodes = self._nodes, {}

    def _child(self, new: Node, label: Hashable) -> Node:
        key = new.parent, label
        return self._nodes.setdefault(key, self._older.get(key, new))


def packs(ends: Sequence[Node], most_tokens: int) -> Iterator[slice]:
    """Cut rows into runs with at most `most_tokens` distinct tokens. A longer row is run alone."""
    start, seen = 0, dict[Node, None]()
    for place, end in enumerate(ends):
        seen.update(dict.fromkeys(_path(end, seen)))
        if len(seen) > most_tokens and place > start:
            yield slice(start, place)
            start, seen = place, dict.fromkeys(_path(end, {}))
    if ends:
        yield slice(start, len(ends))


def logits_after(model: Any, ends: Sequence[Node], *, remember: bool = False) -> torch.Tensor:
    """Run one forward pass, and return the logits of the token that follows each of `ends`.

    With `remember`, nodes keep their keys and values, so later passes feed only what is new.
    """
    nodes: dict[Node, None] = {}
    for end in ends:
        nodes.update(dict.fromkeys(_path(end, nodes)))
    asked = set(ends)
    known = [node for node in nodes if node.keys_and_values is not None and node not in asked]
    new = [node for node in nodes if node.keys_and_values is None or node in asked]
    column = {node: place for place, node in enumerate([*known, *new])}
    embeddings, deepstack = _embeddings(model, new)
    device = embeddings.device
    positions = torch.tensor([node.position for node in new], device=device).T[:, None]
    cache = _cache_of(known) if remember else None
    # The outer model passes these on only for pixels that it has encoded itself.
    with model.get_decoder().register_forward_pre_hook(
        lambda _, arguments, keywords: (arguments, keywords | deepstack), with_kwargs=True
    ):
        logits: torch.Tensor = model(
            inputs_embeds=embeddings[None],
            attention_mask=_ancestry(new, column).to(device)[None, None],
            position_ids=positions.squeeze(0),
            cache=cache,
            use_cache=remember,
            logits_to_keep=torch.tensor([column[end] - len(known) for end in ends], device=device),
        ).logits[0]
    if cache is not None:
        _remember(cache, new)
    return logits


def _path(end: Node, seen: dict[Node, None]) -> list[Node]:
    """Return `end` and those of its ancestors that are not in `seen`, oldest first."""
    path: list[Node] = []
    node: Node | None = end
    while node and node not in seen:
        path.append(node)
        node = node.parent
    return path[::-1]


def _ancestry(new: Sequence[Node], column: dict[Node, int]) -> torch.Tensor:
    mask = np.zeros((len(new), len(column)), bool)
    row_of: dict[Node | None, int] = {}
    for row, node in enumerate(new):
        if node.parent in row_of:
            mask[row] = mask[row_of[node.parent]]
            mask[row, column[node]] = True
        else:
            mask[row, [column[ancestor] for ancestor in _path(node, {})]] = True
        row_of[node] = row
    return torch.from_numpy(mask)


def _embeddings(model: Any, nodes: Sequence[Node]) -> tuple[torch.Tensor, dict[str, Any]]:
    """Return the first layer's input, and Qwen3-VL's arguments for the layers after it."""
    table = model.get_input_embeddings()
    tokens = torch.tensor([node.token for node in nodes], device=table.weight.device)
    embeddings: torch.Tensor = table(tokens).detach()
    given = {row: node.embedding for row, node in enumerate(nodes) if node.embedding is not None}
    if not given:
        return embeddings, {}
    first, *deeper = torch.stack(list(given.values()), 1).to(embeddings.device)
    embeddings[list(given)] = first
    is_given = torch.zeros(1, len(nodes), dtype=torch.bool)
    is_given[0, list(given)] = True
    deepstack = {"visual_pos_masks": is_given, "deepstack_visual_embeds": deeper}
    return embeddings, deepstack if deeper else {}


def _cache_of(nodes: Sequence[Node]) -> DynamicCache:
    cache = DynamicCache()
    if states := [node.keys_and_values for node in nodes if node.keys_and_values is not None]:
        # From (token, layer, key or value, head, width) to each layer's (1, head, token, width).
        for layer, (keys, values) in enumerate(torch.stack(states).movedim(0, -2)):
            cache.update(keys[None], values[None], layer)
    return cache


def _remember(cache: Any, nodes: Sequence[Node]) -> None:
    fresh = [
        torch.stack([layer.keys[0, :, -len(nodes) :], layer.values[0, :, -len(nodes) :]])
        for layer in cache.layers
    ]
    for node, states in zip(nodes, torch.stack(fresh).movedim(-2, 0).contiguous(), strict=True):
        node.keys_and_values = states
