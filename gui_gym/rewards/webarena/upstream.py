"""The comparisons as WebArena and WebArena-Lite-v2 make them, with their faults."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import parse_qs, urlparse

from gui_gym.rewards.webarena.spec import Wanted, alternatives
from gui_gym.rewards.webarena.text import unquoted

_BREAK = r"""[\s;@#$%&?!*()\[\]{}<>"`“”]|--|\.\.|[:,](?!\d)"""
"""What NLTK's word tokeniser splits at, besides the full stop that ends a sentence."""


@dataclass(frozen=True)
class Rules:
    """One of the two harnesses. What either leaves to a model is not decided here."""

    is_lite: bool

    def clean(self, text: str) -> str:
        """Prepare a text for comparison."""
        return unquoted(text if self.is_lite else text.strip()).lower()

    def answer_passes(self, answer: str, wanted: Wanted) -> bool:
        """`string_match`."""
        answer, items = self.clean(answer), wanted.must_include
        if self.is_lite:
            return self._text_passes(answer, wanted)
        said, references = self.clean(answer), [self.clean(each) for each in items]
        if wanted.exact_match and said != self.clean(wanted.exact_match):
            return False
        if len(references) == 1 and len(character := references[0]) == 1:
            word = rf"(?:^|{_BREAK}){re.escape(character)}(?:$|{_BREAK}|(?:\.|'s?)(?:\s|$))"
            return bool(re.search(word, said))
        return all(each in said for each in references)

    def page_passes(self, text: str, wanted: Wanted) -> bool:
        """The comparison of `program_html`."""
        return self._text_passes(text if self.is_lite else html.unescape(text), wanted)

    def address_passes(self, address: str, references: Sequence[str], *, exactly: bool) -> bool:
        """`url_match`."""
        if self.is_lite:
            found, *wanted = (
                each.replace("localhost", "127.0.0.1").removesuffix("/")
                for each in (address, *references)
            )
            return found in wanted if exactly else any(each in found for each in wanted)
        actual, *options = (urlparse(each.rstrip("/")) for each in (address, *references))
        pooled, query = parse_qs("&".join(x.query for x in options)), parse_qs(actual.query)
        return any(x.netloc + x.path in actual.netloc + actual.path for x in options) and all(
            set(values) & set(query.get(key, ())) for key, values in pooled.items()
        )

    def _text_passes(self, text: str, wanted: Wanted) -> bool:
        text = self.clean(text)
        # Lite-v2's `must_exclude` is inverted.
        needed = [*wanted.must_include, *(wanted.must_exclude if self.is_lite else ())]
        return (not wanted.exact_match or text == self.clean(wanted.exact_match)) and all(
            any(self.clean(each) in text for each in alternatives(item)) for item in needed
        )
