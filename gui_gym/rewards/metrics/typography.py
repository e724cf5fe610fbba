"""Metrics of how a text document is formatted."""

import functools
import itertools
import statistics
from collections.abc import Callable, Iterable
from typing import Any

from gui_gym.rewards.metrics.metric import Rules
from gui_gym.rewards.metrics.upstream import Quirk, graded
from gui_gym.rewards.metrics.writer import run_pairs, runs_of, same_words, table_texts, text_of
from gui_gym.rewards.office.colors import Color, difference
from gui_gym.rewards.office.document import Document
from gui_gym.rewards.office.files import Source, parsing
from gui_gym.rewards.office.text import Font, Paragraph, Run, TabStop, spans

_RED, _BLUE = Color("FF0000"), Color("0000FF")
_ALIKE_TAB_STOPS = 0.95


def _font(run: Run, field: str) -> Any:
    return run.direct.get(field) if Quirk.DIRECT_FORMATTING.applies else getattr(run.font, field)


def _layout(paragraph: Paragraph, field: str) -> Any:
    is_direct = Quirk.DIRECT_FORMATTING.applies
    return paragraph.direct.get(field) if is_direct else getattr(paragraph.layout, field)


def _visible(paragraphs: Iterable[Paragraph]) -> list[Run]:
    """Return the runs with something to see: a selection often leaves out spaces."""
    return [run for run in runs_of(*paragraphs) if Quirk.RUN_BY_RUN.applies or run.text.strip()]


def _filled(document: Document) -> list[Paragraph]:
    return [paragraph for paragraph in document.paragraphs if text_of(paragraph).strip()]


def _alike(one: Document, other: Document, look: Callable[[Font], object]) -> bool:
    return spans(one.paragraphs, look) == spans(other.paragraphs, look)


def same_line_spacing(result: Source, golden: Source) -> bool:
    """Two documents have the same text and line spacing."""
    documents = Document(result), Document(golden)
    one, other = (
        [
            (_layout(each, "line_spacing"), _layout(each, "line_rule") == "auto")
            for each in (document.paragraphs if Quirk.RUN_BY_RUN.applies else _filled(document))
        ]
        for document in documents
    )
    return same_words(*documents) and one == other


def _tab_stops(paragraph: Paragraph) -> list[TabStop]:
    stops = _layout(paragraph, "tab_stops") or ()
    return [stop for stop in stops if stop.alignment != "clear" and stop != (0, "left")]


def same_tab_stops(
    result: Source,
    golden: Source,
    *,
    word_number_split_by_tabstop: int | None = None,
    index: int = 0,
) -> float:
    """Two documents have their tab stops in about the same places."""
    one, other = Document(result), Document(golden)
    with parsing(golden):
        page = other.sections[0]
        per_point = 1 / (page.width - page.margins["left"] - page.margins["right"])
    if not _filled(one) or len(_filled(one)) != len(_filled(other)):
        return 0
    errors = []
    for paragraph, model in zip(_filled(one), _filled(other), strict=True):
        stops, wanted = _tab_stops(paragraph), _tab_stops(model)
        counts = [len(piece.split()) for piece in text_of(paragraph).split("\t")[index:][:1]]
        if word_number_split_by_tabstop not in (None, *counts):
            return 0
        if [stop.alignment for stop in stops] != [stop.alignment for stop in wanted]:
            return 0
        pairs = zip(stops, wanted, strict=True)
        errors.append(per_point * sum(abs(a.position - b.position) for a, b in pairs))
    if not Quirk.UNCHECKED_REST.applies and not same_words(one, other):
        return 0
    return graded(1 - statistics.fmean(errors), 1 - max(errors) >= _ALIKE_TAB_STOPS)


def is_centered(result: Source) -> bool:
    """The first paragraph is centred."""
    document = Document(result)
    paragraphs = document.paragraphs if Quirk.EMPTY_PASSES.applies else _filled(document)
    return bool(paragraphs) and _layout(paragraphs[0], "alignment") == "center"


def all_in_font(result: Source, rules: Rules) -> bool:
    """All text is in `font_name`."""
    wanted, document = rules.typed("font_name", str), Document(result)
    paragraphs = document.paragraphs if Quirk.UNCHECKED_REST.applies else document.all_paragraphs
    names = {_font(run, "name") for run in _visible(paragraphs)}
    return names == {wanted} or (not names and Quirk.EMPTY_PASSES.applies)


def same_subscripts(result: Source, golden: Source) -> bool:
    """The same characters are subscripts in both documents."""
    one, other = Document(result), Document(golden)
    if Quirk.RUN_BY_RUN.applies:
        pairs = run_pairs(one, other)
        return any(_font(a, "script") == _font(b, "script") == "subscript" for a, b in pairs)
    return _alike(one, other, lambda font: font.script == "subscript")


def same_highlights(result: Source, golden: Source) -> bool:
    """The same text is highlighted in both documents, in the same colours."""

    def highlighted(source: Source) -> object:
        paragraphs = Document(source).all_paragraphs
        if not Quirk.UNREAD_HIGHLIGHTS.applies:
            return [span for span in spans(paragraphs, lambda font: font.highlight) if span[1]]
        runs = (run for paragraph in paragraphs for run in paragraph.runs if run.text)
        return {run.text for run in runs if (mark := run.direct.get("highlight")) and mark.stored}

    return highlighted(result) == highlighted(golden)


def italics_sized(result: Source, golden: Source, *, size: float) -> bool:
    """The golden document's italics are still there, at `size`, and no other text has grown."""
    one, other = Document(result), Document(golden)
    italics = [run for run in _visible(one.paragraphs) if _font(run, "italic")]
    if not same_words(one, other) or any(_font(run, "size") != size for run in italics):
        return False
    return Quirk.UNCHECKED_REST.applies or _alike(
        one, other, lambda font: (font.italic, font.italic or font.size == size)
    )


def last_struck(result: Source, golden: Source) -> bool:
    """The last paragraph is struck through, and the others are as in the golden document."""
    one, other = Document(result), Document(golden)
    paragraphs = one.paragraphs if Quirk.EMPTY_PASSES.applies else _filled(one)
    if not same_words(one, other) or not all(_font(x, "strike") for x in _visible(paragraphs[-1:])):
        return False
    before, wanted = (spans(_filled(each)[:-1], lambda font: font.strike) for each in (one, other))
    return Quirk.UNCHECKED_REST.applies or before == wanted


def vowels_red(result: Source, golden: Source, *, threshold: float = 3.5) -> bool:
    """In tables, words that begin with a vowel are red and all others blue."""
    one, other = Document(result), Document(golden)

    @functools.cache
    def fits(letter: str, color: Color | None) -> bool:
        wanted = _RED if letter.lower() in "aeiou" else _BLUE
        return color is not None and difference(color, wanted) <= threshold

    def is_right(paragraph: Paragraph) -> bool:
        runs = [run for run in runs_of(paragraph) if run.text]
        if Quirk.RUN_BY_RUN.applies:
            return all(fits(run.text[0], _font(run, "color")) for run in runs)
        letters = [(letter, _font(run, "color")) for run in runs for letter in run.text]
        groups = itertools.groupby(letters, lambda pair: pair[0].isspace())
        words = [list(word) for is_space, word in groups if not is_space]
        # An entry such as "ice cream" may be coloured as one word or as two.
        return any(
            all(fits(word[0][0], color) for word in reading for _, color in word)
            for reading in (words, [list(itertools.chain(*words))])
        )

    is_whole = Quirk.EMPTY_PASSES.applies or table_texts(one) == table_texts(other)
    paragraphs = (paragraph for table in one.tables for paragraph in table.paragraphs)
    return same_words(one, other) and is_whole and all(map(is_right, paragraphs))
