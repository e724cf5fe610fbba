"""Many rows as one sequence, in which a token that rows share is computed once.

The steps of an episode, and the episodes of a group, mostly begin alike. Rows are therefore paths
in a prefix tree, and each token attends to its own ancestors alone, at its own row's position.
"""

from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from gui_gym.training.attention import Blocks, Memory, Run
from gui_gym.training.encoding import Context


@dataclass(eq=False, slots=True)
class Node:
    """One token after one particular prefix."""

    parent: Node | None
    token: int
    position: tuple[int, ...]
    embedding: torch.Tensor | None = None
    """Given where the token's id does not tell it, as for part of an image."""

    column: int | None = None
    """Where a `Memory` holds its keys and values."""

    logits: torch.Tensor | None = None


class Trie:
    """Gives rows that begin alike the same nodes."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[Node | None, Hashable], Node] = {}
        self._older: dict[tuple[Node | None, Hashable], Node] = {}
        self.memory = Memory()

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
        self.memory.keep_only(node.column for node in self._older.values())

    def _child(self, new: Node, label: Hashable) -> Node:
        key = new.parent, label
        return self._nodes.setdefault(key, self._older.get(key, new))


def packs(ends: Sequence[Node], most_tokens: int) -> Iterator[slice]:
    """Cut rows into packs that feed at most `most_tokens` tokens. A longer row is run alone."""
    start, seen = 0, dict[Node, None]()
    for place, end in enumerate(ends):
        seen.update(dict.fromkeys(_unfed(end, seen)))
        if len(seen) > most_tokens and place > start:
            yield slice(start, place)
            start, seen = place, dict.fromkeys(_unfed(end, {}))
    if ends:
        yield slice(start, len(ends))


def logits_after(model: Any, ends: Sequence[Node], memory: Memory | None = None) -> torch.Tensor:
    """Run one forward pass, and return the logits of the token that follows each of `ends`.

    With a `memory`, later passes feed only what is new.
    """
    fed: dict[Node, None] = {}
    for end in ends:
        fed.update(dict.fromkeys(_unfed(end, fed)))
    nodes, place = list(fed), {node: place for place, node in enumerate(fed)}
    column = dict(zip(fed, memory.reserve(len(fed)), strict=True)) if memory else place
    embeddings, deepstack = _embeddings(model, nodes)
    device = embeddings.device
    positions = torch.tensor([node.position for node in nodes], device=device).T[:, None]
    inner = deepstack | {"blocks": Blocks.of(_runs(nodes, column), embeddings, memory)}
    # The outer model passes Qwen3-VL's arguments on only for pixels that it has encoded itself.
    with model.get_decoder().register_forward_pre_hook(
        lambda _, arguments, keywords: (arguments, keywords | inner), with_kwargs=True
    ):
        logits: torch.Tensor = model(
            inputs_embeds=embeddings[None],
            # Given a mask of four dimensions, the model builds none of its own.
            attention_mask=embeddings.new_empty(1, 1, 0, 0),
            position_ids=positions.squeeze(0),
            use_cache=False,
            logits_to_keep=torch.tensor([place[end] for end in ends], device=device),
        ).logits[0]
    if memory:
        for node in nodes:
            node.column = column[node]
    return logits


def _unfed(end: Node, fed: Container[Node]) -> list[Node]:
    """Return `end` and its ancestors that are neither `fed` nor remembered, oldest first."""
    path = [end]
    while (node := path[-1].parent) and node.column is None and node not in fed:
        path.append(node)
    return path[::-1]


def _runs(nodes: Sequence[Node], column: Mapping[Node, int]) -> list[Run]:
    starts = [n for n, node in enumerate(nodes) if n == 0 or node.parent is not nodes[n - 1]]
    runs = []
    for start, stop in pairwise([*starts, len(nodes)]):
        path = []
        node: Node | None = nodes[stop - 1]
        while node:
            path.append(column.get(node, node.column))
            node = node.parent
        runs.append(Run(stop - start, np.array(path[::-1])))
    return runs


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
