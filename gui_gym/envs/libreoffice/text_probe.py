"""Runs inside LibreOffice, and reads a text document or a presentation as plain data.

Fonts and layouts have the fields of `gui_gym.rewards.office.text`, so that they compare with those
of a saved file. Reading stops far beyond the length of any task's document.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

Data = dict[str, Any]

_MOST = 100
_FONT = (
    *("CharBackColor", "CharColor", "CharEscapement", "CharFontName", "CharHeight"),
    *("CharPosture", "CharStrikeout", "CharUnderline", "CharWeight"),
)
_LAYOUT = (
    *("ListId", "ParaAdjust", "ParaBottomMargin", "ParaFirstLineIndent", "ParaLeftMargin"),
    *("ParaLineSpacing", "ParaStyleName", "ParaTopMargin"),
)
_PAGE = ("BottomMargin", "Height", "LeftMargin", "RightMargin", "TopMargin", "Width")
_ALIGNMENTS = {0: "left", 1: "right", 3: "center"}
_MARKERS = {5: None, 6: "bullet", 8: "bullet"}
_NORMAL_WEIGHT = 100
_POINTS = 72 / 2540
_EMU = 360


def probe(document: Any) -> Data:
    """Read whichever of the two this is."""
    if document.supportsService("com.sun.star.text.TextDocument"):
        return _document(document)
    return {"slides": [_slide(page) for page in islice(document.DrawPages, _MOST)]}


def _parts(text: Any) -> Iterator[Any]:
    return islice(text.createEnumeration(), _MOST)


def _run(portion: Any) -> tuple[str, Data]:
    back, color, raised, name, size, posture, strike, underline, weight = portion.getPropertyValues(
        _FONT
    )
    return portion.getString(), {
        "name": name,
        "size": size,
        "bold": weight > _NORMAL_WEIGHT,
        "italic": posture.value != "NONE",
        "underline": "single" if underline else None,
        "strike": bool(strike),
        "color": f"{max(color, 0):06X}",
        "highlight": None if back is None or back < 0 else f"{back:06X}",
        "script": ("superscript" if raised > 0 else "subscript") if raised else None,
    }


def _document(document: Any) -> Data:
    blocks = [_block(each) for each in _parts(document.Text)]
    name = document.Text.createTextCursor().getPropertyValue("PageStyleName")
    page = document.StyleFamilies.getByName("PageStyles").getByName(name or "Standard")
    bottom, height, left, right, top, width = (n * _POINTS for n in page.getPropertyValues(_PAGE))
    margins = {"left": left, "right": right, "top": top, "bottom": bottom}
    return {
        "blocks": blocks,
        "page": {"width": width, "height": height, "margins": margins},
        "header": _story(page.HeaderText),
        "footer": _story(page.FooterText),
    }


def _story(text: Any) -> list[Data]:
    paragraphs = [each for each in _parts(text) if not _is_table(each)] if text else []
    return [
        {**_paragraph(each), "fields": [_field(p) for p in _parts(each) if p.TextField]}
        for each in paragraphs
    ]


def _field(portion: Any) -> str:
    is_page = portion.TextField.supportsService("com.sun.star.text.TextField.PageNumber")
    return "PAGE" if is_page else "OTHER"


def _is_table(block: Any) -> bool:
    return bool(block.supportsService("com.sun.star.text.TextTable"))


def _block(block: Any) -> Data:
    if not _is_table(block):
        return _paragraph(block)
    rows: dict[str, list[str]] = {}
    for name in block.getCellNames()[:_MOST]:
        row = "".join(filter(str.isdigit, name))
        rows.setdefault(row, []).append(block.getCellByName(name).getString())
    return {"rows": list(rows.values())}


def _paragraph(paragraph: Any) -> Data:
    listed, adjust, after, first, left, lines, style, before = paragraph.getPropertyValues(_LAYOUT)
    layout = {
        "alignment": _ALIGNMENTS.get(adjust, "justify"),
        "line_spacing": lines.Height * (_POINTS if lines.Mode else 0.01),
        "space_before": before * _POINTS,
        "space_after": after * _POINTS,
        "left_indent": left * _POINTS,
        "first_line_indent": first * _POINTS,
        "bullet": _marker(paragraph) if listed else None,
    }
    return {"runs": list(map(_run, _parts(paragraph))), "layout": layout, "style": style.lower()}


def _marker(paragraph: Any) -> str | None:
    rules = paragraph.NumberingRules
    if rules is None or not paragraph.NumberingIsNumber:
        return None
    level = rules.getByIndex(paragraph.NumberingLevel)
    return _MARKERS.get(
        next(each.Value for each in level if each.Name == "NumberingType"), "number"
    )


def _slide(page: Any) -> Data:
    notes = (each for each in page.NotesPage if each.ShapeType.endswith("NotesShape"))
    return {
        "hidden": not page.Visible,
        "notes": "".join(each.getString() for each in notes if _has_text(each)),
        "shapes": [_shape(each) for each in islice(page, _MOST) if _has_text(each)],
    }


def _has_text(shape: Any) -> bool:
    is_text = shape.supportsService("com.sun.star.drawing.Text")
    return bool(is_text and not getattr(shape, "IsEmptyPresentationObject", False))


def _shape(shape: Any) -> Data:
    corner, size = shape.getPosition(), shape.getSize()
    return {
        "is_title": shape.getShapeType().endswith("TitleTextShape"),
        "box": [each * _EMU for each in (corner.X, corner.Y, size.Width, size.Height)],
        "paragraphs": [
            {
                "runs": list(map(_run, _parts(each))),
                "layout": {
                    "alignment": _ALIGNMENTS.get(each.getPropertyValue("ParaAdjust"), "justify"),
                    "level": each.getPropertyValue("NumberingLevel") or 0,
                },
            }
            for each in _parts(shape)
        ],
    }
