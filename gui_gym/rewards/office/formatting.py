"""The fonts and paragraph layouts of a docx file, through its styles."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from gui_gym.rewards.office.colors import BLACK, Color
from gui_gym.rewards.office.package import Node, Package, attribute, find, find_all, is_on, name_of
from gui_gym.rewards.office.text import Font, Layout, Settings, TabStop

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VALUE = W + "val"
TWIPS_PER_POINT = 20

_DEEPEST_STYLE = 64
_ALIGNMENTS = {"start": "left", "end": "right", "both": "justify"}
_HIGHLIGHTS = {
    "yellow": "FFFF00",
    "green": "00FF00",
    "cyan": "00FFFF",
    "magenta": "FF00FF",
    "blue": "0000FF",
    "red": "FF0000",
    "darkBlue": "000080",
    "darkCyan": "008080",
    "darkGreen": "008000",
    "darkMagenta": "800080",
    "darkRed": "800000",
    "black": "000000",
    "darkYellow": "808000",
    "darkGray": "808080",
    "lightGray": "C0C0C0",
    "white": "FFFFFF",
}


def _points(twips: str) -> float:
    return float(twips) / TWIPS_PER_POINT


def _color(digits: str) -> Color | None:
    return None if digits == "auto" else Color(digits, digits)


def _alignment(name: str) -> str:
    return _ALIGNMENTS.get(name, name)


_SWITCHES = {
    "b": "bold",
    "i": "italic",
    "strike": "strike",
    "caps": "capitals",
    "pageBreakBefore": "page_break_before",
}
# For each element: the attribute to read, the field that it sets, and how to convert it.
_FIELDS: dict[str, list[tuple[str, str, Callable[[str], Any]]]] = {
    "rFonts": [("ascii", "name", str)],
    "sz": [("val", "size", lambda half_points: float(half_points) / 2)],
    "u": [("val", "underline", lambda kind: None if kind == "none" else kind)],
    "color": [("val", "color", lambda digits: _color(digits) or BLACK)],
    "vertAlign": [("val", "script", lambda kind: None if kind == "baseline" else kind)],
    "jc": [("val", "alignment", _alignment)],
    "ind": [
        *((side, "left_indent", _points) for side in ("left", "start")),
        ("firstLine", "first_line_indent", _points),
        ("hanging", "first_line_indent", lambda twips: -_points(twips)),
    ],
    "spacing": [("before", "space_before", _points), ("after", "space_after", _points)],
}


def _settings(properties: Node | None) -> dict[str, Any]:
    settings = {}
    for node in () if properties is None else properties:
        name = name_of(node)
        if name in _SWITCHES:
            settings[_SWITCHES[name]] = is_on(node.get(VALUE, "1"))
        for source, target, convert in _FIELDS.get(name, ()):
            if value := node.get(W + source):
                settings[target] = convert(value)
    return settings


class ParagraphLook(NamedTuple):
    """What a `pPr` comes to."""

    style: str
    """The id of its style."""
    style_name: str
    """In lower case, since applications differ in that."""
    layout: Layout
    direct: Settings


class Formatting:
    """Reads formatting, and knows what each style of a document sets.

    A document has thousands of paragraphs and runs but few looks, so each look is worked out once.
    """

    def __init__(self, package: Package, part: str, *, with_styles: bool) -> None:
        self._package, self._part = package, part
        styles = package.linked_xml(part, "styles") if with_styles else None
        self._styles = {each.get(W + "styleId"): each for each in find_all(styles, "style")}
        self._defaults = find(styles, "docDefaults")
        self._default_style = next(
            (
                name or ""
                for name, style in self._styles.items()
                if style.get(W + "type") == "paragraph" and is_on(style.get(W + "default"))
            ),
            "",
        )
        self._inherited: dict[tuple[str, str], tuple[Settings, Settings]] = {}
        self._paragraphs: dict[object, ParagraphLook] = {}
        self._runs: dict[object, tuple[Font, Settings]] = {}

    def of_paragraph(self, properties: Node | None) -> ParagraphLook:
        """Read a `pPr`."""
        if (key := _content_of(properties)) not in self._paragraphs:
            style = attribute(properties, "pStyle", VALUE, self._default_style)
            name = attribute(self._styles.get(style), "name", VALUE).lower()
            direct = self._layout(properties)
            layout = Layout(**_combined(self._from_styles(style)[0], direct))
            self._paragraphs[key] = ParagraphLook(style, name, layout, direct)
        return self._paragraphs[key]

    def of_run(self, properties: Node | None, paragraph_style: str) -> tuple[Font, Settings]:
        """Return the font of an `rPr`, and the fields of it that are set there."""
        if (key := (_content_of(properties), paragraph_style)) not in self._runs:
            direct = self._font(properties)
            run_style = attribute(properties, "rStyle", VALUE)
            inherited = self._from_styles(paragraph_style, run_style)[1]
            self._runs[key] = Font(**{**inherited, **direct}), direct
        return self._runs[key]

    @cached_property
    def _theme_fonts(self) -> dict[str, str]:
        theme = self._package.linked_xml(self._part, "theme")
        return {
            kind: attribute(theme, f"themeElements/fontScheme/{kind}Font/latin", "typeface")
            for kind in ("major", "minor")
        }

    @cached_property
    def _lists(self) -> dict[str | None, Node | None]:
        numbering = self._package.linked_xml(self._part, "numbering")
        lists = {each.get(W + "abstractNumId"): each for each in find_all(numbering, "abstractNum")}
        return {
            each.get(W + "numId"): lists.get(attribute(each, "abstractNumId", VALUE))
            for each in find_all(numbering, "num")
        }

    def _from_styles(self, paragraph_style: str, run_style: str = "") -> tuple[Settings, Settings]:
        """Return the layout and the font that these styles give."""
        key = (paragraph_style, run_style)
        if key not in self._inherited:
            layout = self._layout(find(self._defaults, "pPrDefault/pPr"))
            font = self._font(find(self._defaults, "rPrDefault/rPr"))
            for style in self._lineage(paragraph_style) + self._lineage(run_style):
                layout = _combined(layout, self._layout(find(style, "pPr")))
                font |= self._font(find(style, "rPr"))
            self._inherited[key] = (layout, font)
        return self._inherited[key]

    def _font(self, properties: Node | None) -> dict[str, Any]:
        """Return the fields of `Font` that an `rPr` sets."""
        settings = _settings(properties)
        kind = attribute(properties, "rFonts", W + "asciiTheme")[:5]
        if kind and (themed := self._theme_fonts.get(kind)):
            settings["name"] = themed
        # LibreOffice saves highlighting as either of these, depending on a setting.
        if digits := _HIGHLIGHTS.get(marker := attribute(properties, "highlight", VALUE)):
            settings["highlight"] = Color(digits, marker)
        elif shading := attribute(properties, "shd", W + "fill"):
            settings["highlight"] = None if shading in ("auto", "FFFFFF") else Color(shading)
        return settings

    def _layout(self, properties: Node | None) -> dict[str, Any]:
        """Return the fields of `Layout` that a `pPr` sets."""
        settings = _settings(properties)
        if line := attribute(properties, "spacing", W + "line"):
            rule = settings["line_rule"] = attribute(properties, "spacing", W + "lineRule", "auto")
            settings["line_spacing"] = float(line) / 240 if rule == "auto" else _points(line)
        if stops := find_all(find(properties, "tabs"), "tab"):
            settings["tab_stops"] = tuple(
                TabStop(_points(stop.attrib[W + "pos"]), _alignment(stop.attrib[VALUE]))
                for stop in stops
            )
        if (numbering := find(properties, "numPr")) is not None:
            level = settings["level"] = int(attribute(numbering, "ilvl", VALUE, "0"))
            levels = find_all(self._lists.get(attribute(numbering, "numId", VALUE)), "lvl")
            marker = attribute(levels[level], "numFmt", VALUE) if level < len(levels) else "none"
            settings["bullet"] = None if marker == "none" else marker
        return settings

    def _lineage(self, name: str) -> list[Node]:
        lineage: list[Node] = []
        while (style := self._styles.get(name)) is not None and len(lineage) < _DEEPEST_STYLE:
            lineage.insert(0, style)
            name = attribute(style, "basedOn", VALUE)
        return lineage


def _content_of(properties: Node | None) -> object:
    """Return a key that is the same for properties that are."""
    if properties is None or not len(properties):
        return None
    return tuple((node.tag, len(node), *node.items()) for node in properties.iterdescendants())


def _combined(inherited: Settings, own: Settings) -> dict[str, Any]:
    """Lay one layout over another. Tab stops add up, until one is cleared."""
    layout = {**inherited, **own}
    if "tab_stops" in own:
        stops = {stop.position: stop for stop in inherited.get("tab_stops", ()) + own["tab_stops"]}
        layout["tab_stops"] = tuple(sorted(s for s in stops.values() if s.alignment != "clear"))
    return layout
