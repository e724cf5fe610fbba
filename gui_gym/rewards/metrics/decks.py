"""`compare_pptx_files`: two presentations, slide by slide and shape by shape."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gui_gym.rewards.metrics.impress import background_of
from gui_gym.rewards.metrics.upstream import Quirk
from gui_gym.rewards.office.colors import Color
from gui_gym.rewards.office.deck import Deck, Shape, Slide
from gui_gym.rewards.office.files import Source
from gui_gym.rewards.office.text import Paragraph, Run, spans

_FONT_FIELDS = {
    **{f"font_{field}": field for field in ("name", "size", "bold", "italic", "underline")},
    "color_rgb": "color",
    "strike_through": "strike",
}
_EXAMINED = (
    *("number_of_slides", "shape", "text", "indent", "alignment", "bullets", "background_color"),
    *("note", *_FONT_FIELDS),
)
_BOX = ("left", "top", "width", "height")
_LOW, _RIGHT, _HIGH = 3_600_000, 4_320_000, 1_980_000
_ROUNDING_OF_TINTS = 3


def _has_text(*shapes: Shape) -> bool:
    return all(shape.kind in ("shape", "freeform") for shape in shapes)


def _lack_text(*shapes: Shape) -> bool:
    return not any(map(_has_text, shapes))


def _are(kind: str, *shapes: Shape) -> bool:
    return all(shape.kind == kind for shape in shapes)


def _lowered(shape: Shape, original: Shape) -> bool:
    return shape.top > original.top and shape.top >= _LOW


# Each of these options was written for one task. Given a slide's number and a pair of shapes, it
# returns a verdict, or the lengths that must agree.
_PLACEMENTS: dict[str, Callable[[int, Shape, Shape], bool | Sequence[str]]] = {
    "shape": lambda _, a, b: _BOX,
    "image_size": lambda _, a, b: ("width", "height") if _are("picture", a, b) else _BOX,
    "modify_height": lambda _, a, b: (
        ("height",) if _lack_text(a, b) or _are("freeform", a, b) else _BOX
    ),
    "title_bottom_position": lambda _, a, b: (
        (a.text != "Product Comparison" or _lowered(a, b))
        if _has_text(a, b) and a.text == b.text
        else _BOX
    ),
    "table_bottom_position": lambda slide, a, b: (
        _lowered(a, b) if slide == 3 and _are("table", a, b) else _BOX
    ),
    "right_position": lambda slide, a, b: (
        slide != 2 or not _lack_text(a, b) or (a.left > b.left and a.left >= _RIGHT)
    ),
    "top_position": lambda slide, a, b: (
        slide != 2 or not _are("picture", a, b) or (a.top < b.top and a.top <= _HIGH)
    ),
    "shape_for_shift_size": lambda _, a, b: (
        a.text == b.text == "Elaborate on what you want to discuss." or _BOX
    ),
}

OPTIONS = [f"examine_{name}" for name in (*_EXAMINED, *_PLACEMENTS, "aligment")]


def same_deck(
    result: Source, golden: Source, *, approximately_tolerance: float = 0.005, **options: bool
) -> bool:
    """Two decks agree in all that the `examine_*` options name."""
    chosen = {name.removeprefix("examine_"): is_on for name, is_on in options.items()}
    if "aligment" in chosen and not Quirk.IDLE_OPTIONS.applies:
        chosen["alignment"] = chosen["aligment"]
    examined = {name for name, is_on in (dict.fromkeys(_EXAMINED, True) | chosen).items() if is_on}
    comparison = _Comparison(
        examined, 0 if Quirk.STRICT_SLIDES.applies else approximately_tolerance
    )
    slides, models = Deck(result).slides, Deck(golden).slides
    if "number_of_slides" in examined and len(slides) != len(models):
        return False
    pairs = enumerate(zip(slides, models, strict=False), 1)
    return all(replace(comparison, slide=number).slides(*pair) for number, pair in pairs)


def _pairwise[T](same: Callable[[T, T], bool], one: Sequence[T], other: Sequence[T]) -> bool:
    return (len(one) == len(other) or Quirk.SHORTER_LIST.applies) and all(
        map(same, one, other, strict=False)
    )


def _same_value(one: Any, other: Any) -> bool:
    if isinstance(one, Color) and isinstance(other, Color) and not (one.stored and other.stored):
        return math.dist(one.channels, other.channels) <= _ROUNDING_OF_TINTS
    return bool(one == other)


@dataclass(frozen=True)
class _Comparison:
    examined: set[str]
    tolerance: float
    slide: int = 0

    def slides(self, one: Slide, other: Slide) -> bool:
        sees_background = (
            "background_color" in self.examined and not Quirk.UNREAD_BACKGROUNDS.applies
        )
        if sees_background and not _same_value(background_of(one), background_of(other)):
            return False
        if "note" in self.examined and one.notes.strip() != other.notes.strip():
            return False
        # Upstream reaches the bullets of tables and groups only on a slide with text of its own.
        is_unread = Quirk.SHALLOW_SHAPES.applies and not any(each.text for each in one.shapes)
        comparison = replace(self, examined=self.examined - {"bullets"}) if is_unread else self
        return _pairwise(comparison._shapes, one.shapes, other.shapes)

    def _shapes(self, one: Shape, other: Shape) -> bool:
        if not all(self._placed(name, one, other) for name in self.examined & _PLACEMENTS.keys()):
            return False
        if _has_text(one, other):
            is_same = "text" not in self.examined or one.text.strip() == other.text.strip()
            return is_same and self._texts(one.paragraphs, other.paragraphs)
        if Quirk.SHORTER_LIST.applies:
            return True
        if one.table and other.table:
            cells = self._only("color_rgb", "font_bold", "font_italic", "font_underline", "bullets")
            rows = one.table.rows, other.table.rows
            return _pairwise(lambda a, b: _pairwise(cells._texts, a, b), *rows)
        members = self._only("text", "alignment", "bullets")
        members = replace(members, examined=members.examined - _PLACEMENTS.keys())
        is_same_kind = Quirk.SHALLOW_SHAPES.applies or one.kind == other.kind
        return is_same_kind and _pairwise(members._shapes, one.children, other.children)

    def _only(self, *names: str) -> _Comparison:
        """Return what is examined inside a table or a group."""
        is_shallow = Quirk.SHALLOW_SHAPES.applies
        return replace(self, examined=self.examined & set(names)) if is_shallow else self

    def _placed(self, option: str, one: Shape, other: Shape) -> bool:
        verdict = _PLACEMENTS[option](self.slide, one, other)
        if isinstance(verdict, bool):
            return verdict
        lengths = ((getattr(one, name), getattr(other, name)) for name in verdict)
        return all(math.isclose(*pair, rel_tol=self.tolerance) for pair in lengths)

    def _texts(self, *bodies: Sequence[Paragraph]) -> bool:
        one, other = map(list, bodies)
        for paragraphs in () if Quirk.RUN_BY_RUN.applies else (one, other):
            while paragraphs and not paragraphs[-1].text.strip():
                paragraphs.pop()
        return _pairwise(self._paragraphs, one, other)

    def _paragraphs(self, one: Paragraph, other: Paragraph) -> bool:
        if self._settings(one) != self._settings(other):
            return False
        fields = [field for option, field in _FONT_FIELDS.items() if option in self.examined]
        if Quirk.RUN_BY_RUN.applies:
            runs = ([run for run in each.runs if not run.within] for each in (one, other))
            return _pairwise(lambda a, b: all(_same_run(a, b, field) for field in fields), *runs)
        return all(self._same_spans(one, other, field) for field in fields)

    def _same_spans(self, one: Paragraph, other: Paragraph, field: str) -> bool:
        def same(a: tuple[str, Any], b: tuple[str, Any]) -> bool:
            return ("text" not in self.examined or a[0] == b[0]) and _same_value(a[1], b[1])

        left, right = (spans([each], lambda font: getattr(font, field)) for each in (one, other))
        return _pairwise(same, left, right)

    def _settings(self, paragraph: Paragraph) -> list[Any]:
        layout = paragraph.layout
        if Quirk.DIRECT_FORMATTING.applies:
            layout = type(layout)(**paragraph.direct)
        bullet = (
            layout.bullet,
            Quirk.STRICT_SLIDES.applies and layout.bullet_color,
            Quirk.IDLE_OPTIONS.applies and (layout.level, paragraph.text),
        )
        settings = {
            "text": paragraph.text,
            "indent": layout.level,
            "alignment": layout.alignment,
            "bullets": bullet if paragraph.text.strip() else None,
        }
        return [value for name, value in settings.items() if name in self.examined]


def _same_run(one: Run, other: Run, field: str) -> bool:
    values = [run.direct.get(field) or None for run in (one, other)]
    if field == "color" and not all(color and color.stored for color in values):
        return True
    return values[0] == values[1]
