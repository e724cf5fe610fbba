"""How a spreadsheet's cells look."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from openpyxl.styles.colors import COLOR_INDEX
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format

from gui_gym.rewards.office.colors import BLACK, Color, theme_colors
from gui_gym.rewards.office.package import Node, attribute, find, find_all, is_on, name_of

_THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in "123456"), "hlink", "folHlink")
_FONT_SWITCHES = {"b": "font_bold", "i": "font_italic", "strike": "font_strike"}
_LONGEST_FORMAT = 1024

Changes = dict[str, Any]
"""Some fields of a `Style`."""


@dataclass(frozen=True)
class Style:
    """A cell's formatting."""

    number_format: str = "General"
    font_name: str | None = None
    font_family: float | None = None
    font_size: float | None = None
    font_color: Color = BLACK
    font_bold: bool = False
    font_italic: bool = False
    font_strike: bool = False
    font_underline: str | None = None
    fill: Color | None = None
    """The visible background."""
    fill_type: str = "patternFill"
    behind_pattern: Color | None = None
    alignment: str = "general"
    wrap: bool = False
    borders: frozenset[str] = frozenset()
    """The sides that have a line, such as `top`."""

    @cached_property
    def is_date(self) -> bool:
        """Whether a number is shown as a date or a time."""
        return is_date_format(self.number_format[:_LONGEST_FORMAT])


class Stylesheet:
    """A workbook's cell styles, and the changes that its conditional formats make."""

    def __init__(self, root: Node | None, theme: Node | None) -> None:
        self._theme = theme_colors(theme)
        own_palette = [each.attrib["rgb"] for each in find_all(root, "colors/indexedColors/*")]
        self._palette = own_palette or list(COLOR_INDEX)
        formats = dict(BUILTIN_FORMATS) | {
            int(each.attrib["numFmtId"]): each.attrib["formatCode"]
            for each in find_all(root, "numFmts/numFmt")
        }
        fonts = [self._font(each) for each in find_all(root, "fonts/font")] or [{}]
        fills = [self._fill(each) for each in find_all(root, "fills/fill")] or [{}]
        borders = [
            frozenset(name_of(side) for side in each if side.get("style", "none") != "none")
            for each in find_all(root, "borders/border")
        ] or [frozenset()]
        self.styles = [
            Style(
                number_format=formats.get(int(each.get("numFmtId", 0)), "General"),
                alignment=attribute(each, "alignment", "horizontal", "general"),
                wrap=is_on(attribute(each, "alignment", "wrapText")),
                borders=borders[int(each.get("borderId", 0))],
                **fonts[int(each.get("fontId", 0))],
                **fills[int(each.get("fillId", 0))],
            )
            for each in find_all(root, "cellXfs/xf")
        ] or [Style()]
        self.changes = [self._changes(each) for each in find_all(root, "dxfs/dxf")]

    def _changes(self, node: Node) -> Changes:
        changes = self._font(find(node, "font"))
        # Unlike a cell's own fill, a conditional one keeps its visible colour in bgColor.
        if fill := self._color(find(node, "fill/patternFill/bgColor")):
            changes |= {"fill": fill, "behind_pattern": fill, "fill_type": "patternFill"}
        if code := attribute(node, "numFmt", "formatCode"):
            changes["number_format"] = code
        return changes

    def _font(self, font: Node | None) -> Changes:
        changes: Changes = {}
        for node in () if font is None else font:
            name, value = name_of(node), node.get("val")
            if name in _FONT_SWITCHES:
                changes[_FONT_SWITCHES[name]] = is_on(value or "1")
            elif name == "u":
                changes["font_underline"] = None if value == "none" else value or "single"
            elif name == "color":
                changes["font_color"] = self._color(node) or BLACK
            elif name == "name":
                changes["font_name"] = value
            elif name in ("sz", "family") and value:
                changes["font_size" if name == "sz" else "font_family"] = float(value)
        return changes

    def _fill(self, fill: Node) -> Changes:
        if find(fill, "gradientFill") is not None:
            return {"fill_type": "gradientFill"}
        if attribute(fill, "patternFill", "patternType", "none") == "none":
            return {}
        return {
            "fill": self._color(find(fill, "patternFill/fgColor")),
            "behind_pattern": self._color(find(fill, "patternFill/bgColor")),
        }

    def _color(self, node: Node | None) -> Color | None:
        if node is None:
            return None
        if digits := node.get("rgb"):
            color = Color(digits, digits)
        elif position := node.get("theme"):
            color = self._theme.get(_THEME_ORDER[int(position)], BLACK)
        elif (position := node.get("indexed")) and int(position) < len(self._palette):
            color = Color(self._palette[int(position)])
        else:
            return None
        tint = float(node.get("tint", 0))
        return color.lit(1 - abs(tint), max(tint, 0))
