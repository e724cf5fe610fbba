"""Which tokens may come next, so that a model can only write what a pattern matches.

Outlines compiles the pattern over single bytes, and tokens are matched against that only in the
states that a model reaches. Every screen has its own pattern, and an index over a whole vocabulary
takes seconds to build for a large one.
"""

import functools
import hashlib
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, takewhile
from weakref import WeakValueDictionary

import numpy as np
import outlines_core  # type: ignore[import-untyped]
from numpy.typing import NDArray
from tokenizers.decoders import ByteLevel
from transformers import TokenizersBackend
from transformers.convert_slow_tokenizer import bytes_to_unicode

from gui_gym.errors import ConfigError

TokenIds = NDArray[np.int64]

_END = 256
_BYTES = outlines_core.Vocabulary(_END, {bytes([byte]): [byte] for byte in range(_END)})
_DEAD = 0
_CACHED_GRAMMARS = 64
FREE_TEXT_TOKENS = 4096
"""A state that allows more tokens than this is in free text, where nothing is forced."""


class Vocabulary:
    """A tokenizer's ordinary tokens as bytes. Of its added tokens, only `tags` are kept."""

    def __init__(self, tokenizer: TokenizersBackend, tags: Collection[str] = ()) -> None:
        if not isinstance(tokenizer.backend_tokenizer.decoder, ByteLevel):
            raise ConfigError(
                f"{tokenizer.name_or_path} has no byte-level tokenizer, which the grammar needs; "
                "SmolLM2, SmolVLM and Qwen have one"
            )
        characters = bytes_to_unicode()  # type: ignore[no-untyped-call]
        byte_of = {character: byte for byte, character in characters.items()}
        added = tokenizer.added_tokens_decoder
        self.spelling = {
            token: bytes(byte_of[character] for character in text)
            for text, token in sorted(tokenizer.get_vocab().items(), key=lambda item: item[1])
            if token not in added or text in tags
        }
        self.grammar = functools.lru_cache(_CACHED_GRAMMARS)(functools.partial(Grammar, self))
        """Returns the grammar of a pattern."""
        self._ids = np.array(list(self.spelling))
        self._bytes = np.frombuffer(b"".join(self.spelling.values()), np.uint8)
        lengths = np.array(list(map(len, self.spelling.values())))
        self._ends = lengths.cumsum()
        self._starts = self._ends - lengths
        self._distinct: WeakValueDictionary[bytes, TokenIds] = WeakValueDictionary()

    def accepted(self, transitions: NDArray[np.int32], state: int) -> TokenIds:
        """Return the tokens whose every byte an automaton accepts, starting from `state`."""
        is_accepted = np.zeros(len(self._ids), bool)
        tokens, places = np.arange(len(self._ids)), self._starts
        states = np.full(len(tokens), state)
        while len(tokens):
            states = transitions[states, self._bytes[places]]
            alive = np.flatnonzero(states)
            tokens, places, states = tokens[alive], places[alive] + 1, states[alive]
            is_whole = places == self._ends[tokens]
            is_accepted[tokens[is_whole]] = True
            tokens, places, states = tokens[~is_whole], places[~is_whole], states[~is_whole]
        # Free text allows the same large sets in every grammar, so each is kept once.
        key = hashlib.blake2b(np.packbits(is_accepted).tobytes()).digest()
        return self._distinct.setdefault(key, self._ids[is_accepted])


class Grammar:
    """An automaton over tokens, for a pattern whose matches are not beginnings of each other.

    With `detours` it allows every way of spelling a match, as vLLM's grammars do.
    """

    def __init__(self, vocabulary: Vocabulary, pattern: str, detours: bool = False) -> None:
        index = outlines_core.Index(pattern, _BYTES)
        edges = index.get_transitions()
        number = {state: place for place, state in enumerate(edges, _DEAD + 1)}
        self._transitions = np.full((len(number) + 1, _END), _DEAD, np.int32)
        for state, targets in edges.items():
            if not index.is_final_state(state):
                self._transitions[number[state], list(targets)] = [
                    number.get(target, _DEAD) for target in targets.values()
                ]
        self._vocabulary, self._detours = vocabulary, detours
        self._allowed: dict[int, TokenIds] = {}
        self.start = number[index.get_initial_state()]

    def allowed(self, state: int) -> TokenIds:
        """Return the tokens that may come next, in rising order. There are none at the end."""
        if state not in self._allowed:
            tokens = self._vocabulary.accepted(self._transitions, state)
            if len(tokens) <= FREE_TEXT_TOKENS and not self._detours:
                tokens = self._without_detours(state, tokens)
            self._allowed[state] = tokens
        return self._allowed[state]

    def after(self, state: int, token: int) -> int:
        """Return the state that an allowed token leads to."""
        for byte in self._vocabulary.spelling[token]:
            state = int(self._transitions[state, byte])
        return state

    def spell(self, text: str, usual: Sequence[int]) -> Iterator[int]:
        """Yield allowed tokens that spell a match: the `usual` ones, or else the longest."""
        spelling, whole = self._vocabulary.spelling, text.encode()
        known = list(takewhile(spelling.__contains__, usual))
        starts = accumulate((len(spelling[token]) for token in known), initial=0)
        usual_at = dict(zip(starts, known, strict=False))
        state, done = self.start, 0
        while done < len(whole):
            allowed, token = self.allowed(state), usual_at.get(done, -1)
            if token not in allowed or not whole.startswith(spelling[token], done):
                fitting = (it for it in allowed.tolist() if whole.startswith(spelling[it], done))
                token = max(fitting, key=lambda each: len(spelling[each]))
            yield token
            state, done = self.after(state, token), done + len(spelling[token])

    def _without_detours(self, state: int, tokens: TokenIds) -> TokenIds:
        """Drop each token that can only go on to spell a longer one, as `Sub` before `Submit`.

        No text is lost, and where one token is left the model need not be asked.
        """
        token_of = {self._vocabulary.spelling[token]: token for token in tokens.tolist()}
        longest = max(map(len, token_of), default=0)
        # An opening quote is forced too, though some tokens join it to the text's first character.
        opening = token_of.get(self._forced(state, longest))
        if opening is not None and len(self.allowed(self.after(state, opening))) > FREE_TEXT_TOKENS:
            return np.array([opening])

        def is_detour(spelling: bytes) -> bool:
            run = self._forced(self.after(state, token_of[spelling]), longest - len(spelling))
            return any(spelling + run[: end + 1] in token_of for end in range(len(run)))

        return np.array([token_of[each] for each in token_of if not is_detour(each)], np.int64)

    def _forced(self, state: int, most: int) -> bytes:
        run = bytearray()
        while len(run) < most and len(following := np.flatnonzero(self._transitions[state])) == 1:
            run.append(following[0])
            state = int(self._transitions[state, following[0]])
        return bytes(run)
