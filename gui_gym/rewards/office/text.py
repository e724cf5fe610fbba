"""Formatted text, as documents and slides both have it."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gui_gym.rewards.office.colors import BLACK, Color

Settings = Mapping[str, Any]
"""Some fields of a `Font` or a `Layout`."""


@dataclass(frozen=True)
class Font:
    """How characters look, with styles, placeholders and themes resolved."""

    name: str | None = None
    size: float | None = None
    """In points."""
    bold: bool = False
    italic: bool = False
    underline: str | None = None
    strike: bool = False
    color: Color = BLACK
    highlight: Color | None = None
    script: str | None = None
    """`subscript` or `superscript`."""
    capitals: bool = False


class TabStop(NamedTuple):
    """A tab stop, in points from the margin."""

    position: float
    alignment: str


@dataclass(frozen=True)
class Layout:
    """How a paragraph is set. Lengths are in points."""

    alignment: str = "left"
    """`left`, `center`, `right` or `justify`."""
    line_spacing: float = 1.0
    """A multiple of single spacing while `line_rule` is `auto`, else a length."""
    line_rule: str = "auto"
    space_before: float = 0.0
    space_after: float = 0.0
    left_indent: float = 0.0
    first_line_indent: float = 0.0
    tab_stops: tuple[TabStop, ...] = ()
    page_break_before: bool = False
    level: int = 0
    bullet: str | None = None
    """A list's marker: `bullet` or a slide's own character, or a numbering such as `decimal`."""
    bullet_color: Color | None = None


@dataclass(frozen=True)
class Run:
    """A stretch of text in one font. Where runs are cut says nothing: compare `spans`."""

    text: str
    font: Font
    direct: Settings = field(default_factory=dict, compare=False)
    """The fields of `font` that are set on the run itself."""
    within: str = field(default="", compare=False)
    """What wraps it, such as `hyperlink`, `ins` or `fld`."""
    graphics: int = 0
    page_breaks: int = 0


@dataclass(frozen=True)
class Paragraph:
    """A paragraph. A line break in its text is a newline."""

    runs: tuple[Run, ...]
    layout: Layout
    direct: Settings = field(default_factory=dict, compare=False)
    """The fields of `layout` that are set on the paragraph itself."""
    style: str = ""
    """A document's style name in lower case, such as `heading 1`."""
    fields: tuple[str, ...] = ()
    """The kinds of its fields, such as `PAGE`."""

    @property
    def text(self) -> str:
        """The text of all runs."""
        return "".join(run.text for run in self.runs)


@dataclass(frozen=True)
class Table:
    """Rows of cells, each a tuple of paragraphs."""

    rows: tuple[tuple[tuple[Paragraph, ...], ...], ...]

    @property
    def texts(self) -> list[list[str]]:
        """Each cell's text, row by row."""
        return [["\n".join(each.text for each in cell) for cell in row] for row in self.rows]

    @property
    def paragraphs(self) -> list[Paragraph]:
        """The paragraphs of all cells."""
        return [paragraph for row in self.rows for cell in row for paragraph in cell]


def spans[T](paragraphs: Iterable[Paragraph], look: Callable[[Font], T]) -> list[tuple[str, T]]:
    """Cut text wherever `look` changes. White space is left out, as its font is not seen."""
    runs = (run for paragraph in paragraphs for run in paragraph.runs if run.text.strip())
    return [
        ("".join("".join(run.text.split()) for run in group), value)
        for value, group in itertools.groupby(runs, lambda run: look(run.font))
    ]
