from random import Random

import outlines_core
import pytest
from transformers import AutoTokenizer

from gui_gym.agents.syntax import Syntax
from gui_gym.parsing import parse_action
from gui_gym.training.config import load_config
from gui_gym.training.grammar import Vocabulary
from tests.agents.test_syntax import EVERYTHING
from tests.agents.turns import AWKWARD_NAMES, SIZE, buttons

CLICKS = Syntax(verbs=("click",))


@pytest.fixture(scope="module")
def tokenizer():
    return AutoTokenizer.from_pretrained(load_config("cpu-vision").model)


@pytest.fixture(scope="module")
def vocabulary(tokenizer):
    return Vocabulary(tokenizer)


def every_reply(grammar, state):
    if not len(grammar.allowed(state)):
        yield []
    for token in grammar.allowed(state).tolist():
        yield from ([token, *rest] for rest in every_reply(grammar, grammar.after(state, token)))


def test_any_walk_ends_in_a_whole_action_without_special_tokens(vocabulary, tokenizer, count):
    grammar = vocabulary.grammar(EVERYTHING.rule(buttons(AWKWARD_NAMES), SIZE).pattern)
    for seed in range(count(100, 5000)):
        random, state, tokens = Random(seed), grammar.start, []
        while len(allowed := grammar.allowed(state)):
            tokens.append(int(random.choice(allowed)))
            state = grammar.after(state, tokens[-1])
        assert not set(tokens) & set(tokenizer.added_tokens_decoder)
        parse_action(b"".join(vocabulary.spelling[token] for token in tokens).decode())


@pytest.mark.parametrize("names", [AWKWARD_NAMES, ["Row"] * 120 + [f"Row {n}" for n in range(300)]])
def test_every_element_can_be_named_and_nothing_else(vocabulary, tokenizer, names):
    grammar = vocabulary.grammar(CLICKS.rule(buttons(names), SIZE).pattern)
    replies = tokenizer.batch_decode(list(every_reply(grammar, grammar.start)))
    assert {parse_action(reply).id for reply in replies} == set(range(1, len(names) + 1))


def test_forced_text_takes_the_tokens_that_the_model_is_used_to(vocabulary, tokenizer):
    grammar = vocabulary.grammar(CLICKS.rule(buttons(["Submit"]), SIZE).pattern)
    [only] = every_reply(grammar, grammar.start)
    assert only == tokenizer.encode('click(name="Submit", id=1)', add_special_tokens=False)


def test_free_text_allows_what_an_index_over_the_whole_vocabulary_does(vocabulary, tokenizer):
    pattern = Syntax(verbs=("type",), text_characters=12).rule([], SIZE).pattern
    tokens = {spelling: [token] for token, spelling in vocabulary.spelling.items()}
    index = outlines_core.Index(pattern, outlines_core.Vocabulary(tokenizer.eos_token_id, tokens))
    grammar = vocabulary.grammar(pattern)
    ours, theirs = grammar.start, index.get_initial_state()
    for piece in ['type(text="', "Hello", " é"]:
        for token in tokenizer.encode(piece, add_special_tokens=False):
            ours, theirs = grammar.after(ours, token), index.get_next_state(theirs, token)
        assert grammar.allowed(ours).tolist() == sorted(index.get_allowed_tokens(theirs))
        assert tokenizer.convert_tokens_to_ids("<image>") not in grammar.allowed(ours)
