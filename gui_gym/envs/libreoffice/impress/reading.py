"""The facts of a presentation. A slide's own belong to the first paragraph on it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gui_gym.envs.libreoffice.paragraphs import looks_of, probed_paragraph, unusual
from gui_gym.envs.revision import Aspects, Facts, Reader, facts_of
from gui_gym.rewards import State
from gui_gym.rewards.office.colors import WHITE
from gui_gym.rewards.office.deck import Deck, Slide
from gui_gym.rewards.office.text import Paragraph

Piece = tuple[str, Aspects]
_EMU_PER_MILLIMETRE = 36_000


class _Text(NamedTuple):
    is_title: bool
    box: Sequence[int]
    paragraphs: Iterable[Paragraph]


def _saved(content: bytes) -> Facts:
    return facts_of(piece for slide in Deck(content).slides for piece in _saved_slide(slide))


def _saved_slide(slide: Slide) -> Iterator[Piece]:
    texts = (
        _Text(
            s.placeholder in ("title", "ctrTitle"), (s.left, s.top, s.width, s.height), s.paragraphs
        )
        for s in slide.shapes
    )
    points = [each for s in slide.shapes if s.placeholder == "body" for each in s.paragraphs]
    additions = unusual(
        point_layout=any(
            each.text and (not each.layout.bullet or each.layout.line_spacing != 1)
            for each in points
        ),
        objects=sum(not (shape.placeholder or shape.text.strip()) for shape in slide.shapes),
        transition=slide.transition,
        background=slide.background != WHITE,
    )
    return _pieces(texts, {"hidden": slide.hidden, "notes": slide.notes.strip(), **additions})


def _live(state: State) -> Facts:
    pieces: list[Piece] = []
    for slide in state.app["slides"]:
        texts = (
            _Text(each["is_title"], each["box"], map(probed_paragraph, each["paragraphs"]))
            for each in slide["shapes"]
        )
        pieces += _pieces(texts, {"hidden": slide["hidden"], "notes": slide["notes"].strip()})
    return facts_of(pieces)


def _pieces(texts: Iterable[_Text], slide: Aspects) -> Iterator[Piece]:
    pieces = [
        (paragraph.text, _aspects(text, paragraph))
        for text in sorted(texts, key=lambda text: not text.is_title)
        for paragraph in text.paragraphs
        if paragraph.text.strip()
    ]
    (first, aspects), *rest = pieces or [("(empty slide)", {})]
    yield first, {**slide, **aspects}
    yield from rest


def _aspects(text: _Text, paragraph: Paragraph) -> Aspects:
    return {
        **looks_of(paragraph),
        "level": paragraph.layout.level,
        "is_title": text.is_title,
        "box": [round(each / _EMU_PER_MILLIMETRE) for each in text.box],
    }


READER = Reader(_saved, _live)
