"""What Writer's and Impress's tasks see of a paragraph, in the live document or in a file."""

import functools
from pathlib import Path
from typing import Any

from gui_gym.rewards.office.text import Font, Layout, Paragraph, Run, spans

PROBE = Path(__file__).with_name("text_probe.py").read_text()
FONT_ASPECTS = (
    *("bold", "italic", "underline", "strike", "script"),
    *("size", "name", "color", "highlight"),
)
EMPHASES = {
    "bold": ("ctrl+b", ["Make {} bold.", "Put {} in bold."]),
    "italic": ("ctrl+i", ["Make {} italic.", "Put {} in italics."]),
    "underline": ("ctrl+u", ["Underline {}.", "Give {} an underline."]),
}
"""For each aspect that a shortcut turns on: the shortcut, and ways to ask for it."""


def probed_paragraph(data: dict[str, Any]) -> Paragraph:
    """Return a paragraph of the probe's as one of a file's."""
    return Paragraph(
        runs=tuple(Run(text, Font(**font)) for text, font in data["runs"]),
        layout=Layout(**data["layout"]),
        style=data.get("style", ""),
        fields=tuple(data.get("fields", ())),
    )


def looks_of(paragraph: Paragraph) -> dict[str, object]:
    """Return how the text looks, whether a style or direct formatting made it so."""
    return {each: spans([paragraph], functools.partial(_look, each)) for each in FONT_ASPECTS} | {
        "alignment": paragraph.layout.alignment
    }


def unusual(**aspects: object) -> dict[str, object]:
    """Return the aspects that are set. No task asks for them, so the probe need not read them."""
    return {name: value for name, value in aspects.items() if value}


def _look(aspect: str, font: Font) -> object:
    value = getattr(font, aspect)
    return bool(value) if aspect == "underline" else value
