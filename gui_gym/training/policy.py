"""A model as an agent: drawing actions under the grammar, and scoring them again for the loss."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from random import Random
from typing import Any, NamedTuple

import torch

from gui_gym.agents.prompt import Prompt
from gui_gym.agents.protocol import Reply, Turn
from gui_gym.training.attention import attend_in_blocks
from gui_gym.training.config import PolicySettings
from gui_gym.training.encoding import Context, Encoder
from gui_gym.training.grammar import FREE_TEXT_TOKENS, Grammar, TokenIds, Vocabulary
from gui_gym.training.languages import CALL_TAGS, OWN, Language
from gui_gym.training.packing import Node, Trie, logits_after, packs
from gui_gym.training.windows import attend_in_windows


class Choice(NamedTuple):
    """A place in a reply where the grammar allowed more than one token."""

    place: int
    allowed: TokenIds
    picked: int
    """The drawn token's index in `allowed`."""

    log_probability: float = 0.0
    entropy: float = 0.0

    @property
    def is_free_text(self) -> bool:
        """Whether it is inside a text, and no choice of verb or target."""
        return len(self.allowed) > FREE_TEXT_TOKENS

    @property
    def surprise(self) -> float:
        """How much less likely than usual the token was, or 0 in free text.

        As an advantage, its expected gradient is that of the entropy.
        """
        return 0.0 if self.is_free_text else -self.log_probability - self.entropy


@dataclass
class Sample:
    """One reply as the model drew it. Tokens that are not among the choices were forced."""

    context: Context
    pattern: str
    tokens: list[int] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)

    def follow(self, grammar: Grammar, tokens: Iterable[int]) -> None:
        """Write tokens that were chosen elsewhere, as far as the grammar allows them."""
        state = grammar.start
        for token in tokens:
            allowed = grammar.allowed(state)
            if token not in allowed:
                return
            if len(allowed) > 1:
                picked = int(allowed.searchsorted(token))
                self.choices.append(Choice(len(self.tokens), allowed, picked))
            self.tokens.append(token)
            state = grammar.after(state, token)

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
    language: Language
    pack_tokens: int

    @classmethod
    def of(cls, model: Any, processor: Any, settings: PolicySettings) -> Policy:
        """Prepare a transformers model, given its tokenizer or processor."""
        attend_in_blocks(model)
        attend_in_windows(model)
        encoder = Encoder(model, processor)
        vocabulary = Vocabulary(encoder.tokenizer, () if settings.dialect == OWN else CALL_TAGS)
        return cls(model, encoder, vocabulary, settings.language, settings.pack_tokens)

    def begin(self, prompt: Prompt, rule: str) -> Sample:
        """Return a sample with no token yet."""
        return Sample(self.encoder.encode(prompt), self.encoder.reply_prefix + rule)

    def reply(self, sample: Sample, turn: Turn) -> Reply:
        """Return the action that a sample spells."""
        written = b"".join(self.vocabulary.spelling[token] for token in sample.tokens)
        text = written.decode(errors="replace").lstrip()
        return replace(self.language.read(text, turn), sample=sample)


class Sampler:
    """The agent that a policy is. It remembers prefixes, so make a new one when weights change.

    At temperature 0 it takes the likeliest token. `cohorts` is how many calls it takes until the
    same episodes are asked about again.
    """

    def __init__(self, policy: Policy, temperature: float, cohorts: int = 1) -> None:
        self._policy, self._temperature = policy, temperature
        self._turn_of_cohort = cycle(range(cohorts))
        self._trie = Trie()
        policy.model.eval()

    @torch.no_grad()
    def act(self, turns: Sequence[Turn]) -> list[Reply]:
        if next(self._turn_of_cohort) == 0:
            self._trie.forget_unused()
        drafts = [self._begin(turn) for turn in turns]
        while choosing := [draft for draft in drafts if draft.advance(self._trie)]:
            self._predict([draft.node for draft in choosing])
            for draft in choosing:
                draft.choose(self._temperature)
        return list(map(self._policy.reply, (draft.sample for draft in drafts), turns, strict=True))

    def _begin(self, turn: Turn) -> _Draft:
        policy = self._policy
        sample = policy.begin(policy.language.prompt(turn), policy.language.rule(turn).pattern)
        grammar = policy.vocabulary.grammar(sample.pattern)
        return _Draft(sample, grammar, self._trie.add(sample.context), Random(turn.seed))

    def _predict(self, nodes: Sequence[Node]) -> None:
        unknown = list(dict.fromkeys(node for node in nodes if node.logits is None))
        for pack in packs(unknown, self._policy.pack_tokens):
            logits = logits_after(self._policy.model, unknown[pack], self._trie.memory)
            for node, row in zip(unknown[pack], logits.cpu(), strict=True):
                node.logits = row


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


class Scores(NamedTuple):
    """A figure for every choice of some samples, under its mask."""

    picked: torch.Tensor
    """The log-probability of its token."""

    evenness: torch.Tensor
    """The mean log-probability of all that were allowed, or 0 in free text."""


def score(model: Any, samples: Sequence[Sample], temperature: float) -> Scores:
    """Score the samples in one pass."""
    trie = Trie()
    nodes = [node for sample in samples for node in sample.choice_nodes(trie)]
    nothing = torch.zeros(1, device=model.device)
    if not nodes:
        return Scores(nothing[:0], nothing[:0])
    ends = list(dict.fromkeys(nodes))
    logits = dict(zip(ends, logits_after(model, ends).unbind(), strict=True))
    picked, evenness = [], []
    for node, choice in zip(nodes, (it for each in samples for it in each.choices), strict=True):
        log_probabilities = _masked(logits[node], choice.allowed, temperature)
        picked.append(log_probabilities[choice.picked])
        evenness.append((nothing if choice.is_free_text else log_probabilities).mean())
    return Scores(torch.stack(picked), torch.stack(evenness))


def _entropy(log_probabilities: torch.Tensor) -> torch.Tensor:
    return -(log_probabilities.exp() * log_probabilities).sum()


def _masked(logits: torch.Tensor, allowed: TokenIds, temperature: float) -> torch.Tensor:
    among = logits.index_select(0, torch.from_numpy(allowed).to(logits.device))
    return (among.float() / temperature).log_softmax(0)
