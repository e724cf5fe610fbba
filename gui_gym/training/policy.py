"""A model as an agent: drawing actions under the grammar, and scoring them again for the loss."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

import torch

from gui_gym.agents.prompt import PromptStyle
from gui_gym.agents.protocol import Reply, Turn
from gui_gym.agents.syntax import Syntax
from gui_gym.training.encoding import Context, Encoder
from gui_gym.training.grammar import FREE_TEXT_TOKENS, Grammar, TokenIds, Vocabulary
from gui_gym.training.packing import Node, Trie, logits_after, packs


class Choice(NamedTuple):
    """A place in a reply where the grammar allowed more than one token."""

    place: int
    allowed: TokenIds
    picked: int
    """The drawn token's index in `allowed`."""

    log_probability: float
    entropy: float

    @property
    def surprise(self) -> float:
        """How much less likely than usual the token was, or 0 in free text.

        As an advantage, its expected gradient is that of the entropy.
        """
        is_free_text = len(self.allowed) > FREE_TEXT_TOKENS
        return 0.0 if is_free_text else -self.log_probability - self.entropy


@dataclass
class Sample:
    """One reply as the model drew it. Tokens that are not among the choices were forced."""

    context: Context
    pattern: str
    tokens: list[int] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)

    def choice_nodes(self, trie: Trie) -> list[Node]:
        """Return the node that each choice follows."""
        node, done, nodes = trie.add(self.context), 0, []
        for choice in self.choices:
            node, done = trie.extend(node, self.tokens[done : choice.place]), choice.place
            nodes.append(node)
        return nodes


@dataclass(frozen=True)
class Policy:
    """A model with its prompts and its grammar."""

    model: Any
    encoder: Encoder
    vocabulary: Vocabulary
    style: PromptStyle
    syntax: Syntax
    pack_tokens: int

    @classmethod
    def of(
        cls, model: Any, processor: Any, style: PromptStyle, syntax: Syntax, pack_tokens: int
    ) -> "Policy":
        """Prepare a transformers model, given its tokenizer or processor."""
        encoder = Encoder(model, processor)
        return cls(model, encoder, Vocabulary(encoder.tokenizer), style, syntax, pack_tokens)


class Sampler:
    """The agent that a policy is. It remembers prefixes, so make a new one when weights change.

    At temperature 0 it takes the likeliest token.
    """

    def __init__(self, policy: Policy, temperature: float) -> None:
        self._policy, self._temperature = policy, temperature
        self._trie = Trie()
        policy.model.eval()

    @torch.no_grad()
    def act(self, turns: Sequence[Turn]) -> list[Reply]:
        self._trie.forget_unused()
        drafts = [self._begin(turn) for turn in turns]
        while choosing := [draft for draft in drafts if draft.advance(self._trie)]:
            self._predict([draft.node for draft in choosing])
            for draft in choosing:
                draft.choose(self._temperature)
        return [Reply(self._text(draft.sample), draft.sample) for draft in drafts]

    def _begin(self, turn: Turn) -> "_Draft":
        policy = self._policy
        context = policy.encoder.encode(policy.style.prompt(turn))
        pattern = policy.encoder.reply_prefix + policy.syntax.rule(turn.elements, turn.size).pattern
        grammar = policy.vocabulary.grammar(pattern)
        return _Draft(Sample(context, pattern), grammar, self._trie.add(context), Random(turn.seed))

    def _predict(self, nodes: Sequence[Node]) -> None:
        unknown = list(dict.fromkeys(node for node in nodes if node.logits is None))
        for pack in packs(unknown, self._policy.pack_tokens):
            logits = logits_after(self._policy.model, unknown[pack], remember=True)
            for node, row in zip(unknown[pack], logits.cpu(), strict=True):
                node.logits = row

    def _text(self, sample: Sample) -> str:
        spelling = self._policy.vocabulary.spelling
        return b"".join(spelling[token] for token in sample.tokens).decode().lstrip()


class _Draft:
    """A reply that is being written."""

    def __init__(self, sample: Sample, grammar: Grammar, node: Node, random: Random) -> None:
        self.sample, self.node = sample, node
        self._grammar, self._state, self._random = grammar, grammar.start, random
        self._tokens_in_trie = 0

    def advance(self, trie: Trie) -> bool:
        """Write the tokens that are forced, and say whether a choice follows them."""
        while len(allowed := self._grammar.allowed(self._state)) == 1:
            self._write(int(allowed[0]))
        if len(allowed):
            self.node = trie.extend(self.node, self.sample.tokens[self._tokens_in_trie :])
            self._tokens_in_trie = len(self.sample.tokens)
        return len(allowed) > 0

    def choose(self, temperature: float) -> None:
        assert self.node.logits is not None
        allowed = self._grammar.allowed(self._state)
        log_probabilities = _masked(self.node.logits, allowed, temperature or 1)
        if temperature:
            cumulative = log_probabilities.double().exp().cumsum(0)
            picked = int(torch.searchsorted(cumulative, self._random.random() * cumulative[-1]))
        else:
            picked = int(log_probabilities.argmax())
        figures = float(log_probabilities[picked]), float(_entropy(log_probabilities))
        self.sample.choices.append(Choice(len(self.sample.tokens), allowed, picked, *figures))
        self._write(int(allowed[picked]))

    def _write(self, token: int) -> None:
        self.sample.tokens.append(token)
        self._state = self._grammar.after(self._state, token)


def score(
    model: Any, samples: Sequence[Sample], temperature: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return each token's log-probability and entropy under its grammar mask, in one pass.

    Both have one row for each sample, and are 0 at forced tokens and in the padding.
    """
    trie = Trie()
    nodes = [sample.choice_nodes(trie) for sample in samples]
    ends = list(dict.fromkeys(node for row in nodes for node in row))
    logits = dict(zip(ends, logits_after(model, ends).unbind(), strict=True))
    shape = len(samples), max(len(sample.tokens) for sample in samples)
    chosen = logits[ends[0]].new_zeros(shape, dtype=torch.float32)
    entropies = torch.zeros_like(chosen)
    for row, sample in enumerate(samples):
        for choice, node in zip(sample.choices, nodes[row], strict=True):
            log_probabilities = _masked(logits[node], choice.allowed, temperature)
            chosen[row, choice.place] = log_probabilities[choice.picked]
            entropies[row, choice.place] = _entropy(log_probabilities.detach())
    return chosen, entropies


def _entropy(log_probabilities: torch.Tensor) -> torch.Tensor:
    return -(log_probabilities.exp() * log_probabilities).sum()


def _masked(logits: torch.Tensor, allowed: TokenIds, temperature: float) -> torch.Tensor:
    among = logits.index_select(0, torch.from_numpy(allowed).to(logits.device))
    return (among.float() / temperature).log_softmax(0)
