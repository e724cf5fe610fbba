"""Whether an answer, or a page's text, is what a task wants, as far as a program can tell."""

import itertools
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from gui_gym.rewards.answers import answer_matches
from gui_gym.rewards.webarena.spec import Wanted, alternatives

SPARE_WORDS = 20
"""An answer may have this many words of its own, and one more for each that is wanted."""

Token = str | Decimal

_TOKEN = re.compile(
    r"(?P<number>(?:(?<![\w.])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"
    r"|[^\W\d_]+"
)
_TYPOGRAPHY = str.maketrans("\u2018\u2019“”\u2212", "''\"\"-", "™®©")
_CUT_SHORT_AT = -3
"""A reference with three decimals, such as a coordinate, is the start of a longer number."""

_YES_AND_NO = ("yes", "no")


def answer_passes(answer: str, wanted: Wanted, question: str) -> bool:
    """Compare by whole words and by the values of numbers, and refuse a list of guesses."""
    said = _tokens(answer)
    if wanted.exact_match and not any(
        answer_matches(answer, each) or (said and said == _tokens(each))
        for each in alternatives(wanted.exact_match)
    ):
        return False
    if any(_mentions(answer, said, each) for each in wanted.must_exclude):
        return False
    if not all(_mentions(answer, said, each) for each in wanted.must_include):
        return False
    # With a judged part, the rest of the answer is the judge's business.
    is_settled = wanted.exact_match or wanted.fuzzy_match
    return bool(is_settled) or _commits(said, wanted.must_include, _tokens(question))


def page_passes(text: str, wanted: Wanted) -> bool:
    """Compare by substrings, since references are often stems, but never inside a number."""
    text = _folded(text)
    exact = [_folded(each) for each in alternatives(wanted.exact_match or "")]
    return (
        (not wanted.exact_match or text in exact)
        and all(_shows(text, each) for each in wanted.must_include)
        and not any(_shows(text, each) for each in wanted.must_exclude)
    )


def unquoted(text: str) -> str:
    """Remove one pair of quotes from around a text."""
    return text[1:-1] if text.startswith(("'", '"')) and text.endswith(text[0]) else text


def _folded(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY))
    return unquoted(" ".join(text.casefold().split()))


def _shows(text: str, reference: str) -> bool:
    for each in map(_folded, alternatives(reference)):
        before = r"(?<!\d)(?<!\d\.)0*" if each[:1].isdecimal() else ""
        after = r"(?!\d|\.0*[1-9])" if each[-1:].isdecimal() else ""
        after = r"(?![\w-])" if each.startswith("@") else after
        if re.search(before + re.escape(each) + after, text):
            return True
    return False


def _tokens(text: str) -> list[Token]:
    matches = _TOKEN.finditer(re.sub(r"-[$€£]", "-", _folded(text)))
    return [Decimal(x[0].replace(",", "")) if x["number"] else x[0] for x in matches]


def _is(token: Token, wanted: Token) -> bool:
    if isinstance(token, Decimal) and isinstance(wanted, Decimal):
        is_cut_short = int(wanted.as_tuple().exponent) <= _CUT_SHORT_AT
        return token == wanted or (is_cut_short and str(token).startswith(str(wanted)))
    return token == wanted


def _mentions(answer: str, said: Sequence[Token], reference: str) -> bool:
    for each in alternatives(reference):
        if not (wanted := _tokens(each)):
            if _folded(each) in _folded(answer):
                return True
        elif any(
            all(_is(said[start + offset], token) for offset, token in enumerate(wanted))
            for start in range(len(said) - len(wanted) + 1)
        ):
            return True
    return False


def _commits(said: Sequence[Token], references: Sequence[str], asked: Sequence[Token]) -> bool:
    """Whether an answer that mentions all that is wanted offers nothing in its place."""
    options = [[_tokens(each) for each in alternatives(reference)] for reference in references]
    phrases = [phrase for choice in options for phrase in choice]
    wanted = [token for phrase in phrases for token in phrase]
    if all(len(phrase) == 1 and isinstance(phrase[0], Decimal) for phrase in phrases):
        numbers = _own_numbers(said, asked)
        return all(any(_is(number, each) for each in wanted) for number in numbers) and all(
            any(_is(number, each) for number in numbers for [each] in choice) for choice in options
        )
    if len(wanted) == 1 and wanted[0] in _YES_AND_NO and set(_YES_AND_NO) <= set(said):
        return False
    known = {*wanted, *asked}
    return sum(token not in known for token in said) <= SPARE_WORDS + len(wanted)


def _own_numbers(said: Sequence[Token], asked: Sequence[Token]) -> list[Token]:
    """Leave out a scale, and those that repeat the question together with a neighbour."""
    echoes = set(itertools.pairwise(asked))
    padded = ["", "", *said, ""]
    return [
        token
        for earlier, before, token, after in zip(padded, padded[1:], said, padded[3:], strict=False)
        if isinstance(token, Decimal)
        and (earlier, before) != ("out", "of")
        and echoes.isdisjoint([(before, token), (token, after)])
    ]
