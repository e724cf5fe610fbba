"""The text and colours of slides, through what layouts, masters and themes hand down."""

from collections.abc import Sequence
from typing import Any

from gui_gym.rewards.office.colors import BLACK, Color, theme_colors
from gui_gym.rewards.office.package import Node, attribute, find, find_all, is_on, name_of, text_at
from gui_gym.rewards.office.text import Font, Layout, Paragraph, Run

_ALIGNMENTS = {"l": "left", "ctr": "center", "r": "right", "just": "justify"}
_WHOLE = 100_000


class Theme:
    """Reads text and colours under one master."""

    def __init__(self, master: Node | None, theme: Node | None) -> None:
        named, aliases = theme_colors(theme), find(master, "clrMap")
        pairs = () if aliases is None else aliases.items()
        self._colors = named | {alias: named.get(name, BLACK) for alias, name in pairs}
        self._fonts = {
            code: attribute(theme, f"themeElements/fontScheme/{kind}/latin", "typeface")
            for code, kind in (("+mj-lt", "majorFont"), ("+mn-lt", "minorFont"))
        }

    def color(self, holder: Node | None) -> Color | None:
        """Return the colour inside a node such as `solidFill`."""
        node = find(holder, "*")
        if node is None:
            return None
        value = node.get("val", "")
        if name_of(node) == "srgbClr":
            color = Color(value, value)
        else:
            preset = node.get("lastClr") or ("FFFFFF" if value == "white" else BLACK)
            color = self._colors.get(value) or Color(preset)
        scale, offset = attribute(node, "lumMod") or _WHOLE, attribute(node, "lumOff") or 0
        tint, shade = (int(attribute(node, each) or _WHOLE) / _WHOLE for each in ("tint", "shade"))
        return color.mixed(tint, shade).lit(int(scale) / _WHOLE, int(offset) / _WHOLE)

    def paragraphs(self, body: Node | None, lists: Sequence[Node | None]) -> tuple[Paragraph, ...]:
        """Read a text body. `lists` are the list styles that it inherits, nearest first."""
        paragraphs = []
        levels: dict[int, tuple[dict[str, Any], dict[str, Any]]] = {}
        for node in find_all(body, "p"):
            direct = self._layout(find(node, "pPr"))
            if (level := direct.get("level", 0)) not in levels:
                levels[level] = self._inherited([find(body, "lstStyle"), *lists], level)
            layout, font = levels[level]
            runs = (self._run(each, font) for each in node if name_of(each) in ("r", "br", "fld"))
            fields = tuple(each.get("type", "") for each in find_all(node, "fld"))
            paragraphs.append(Paragraph(tuple(runs), Layout(**layout | direct), direct, "", fields))
        return tuple(paragraphs)

    def _inherited(
        self, lists: Sequence[Node | None], level: int
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        layout: dict[str, Any] = {}
        font: dict[str, Any] = {}
        for each in reversed(lists):
            properties = find(each, f"lvl{level + 1}pPr")
            layout |= self._layout(properties)
            font |= self._font(find(properties, "defRPr"))
        return layout, font

    def _run(self, node: Node, inherited: dict[str, Any]) -> Run:
        name, direct = name_of(node), self._font(find(node, "rPr"))
        text = "\n" if name == "br" else text_at(node, "t")
        return Run(text, Font(**inherited | direct), direct, "" if name == "r" else name)

    def _layout(self, node: Node | None) -> dict[str, Any]:
        if node is None:
            return {}
        settings: dict[str, Any] = {}
        if alignment := node.get("algn"):
            settings["alignment"] = _ALIGNMENTS.get(alignment, alignment)
        if level := node.get("lvl"):
            settings["level"] = int(level)
        for child in node:
            name = name_of(child)
            if name in ("buNone", "buChar", "buAutoNum"):
                settings["bullet"] = child.get("char") or child.get("type")
            elif name == "buClr":
                settings["bullet_color"] = self.color(child)
            elif name == "lnSpc" and (share := attribute(child, "spcPct")):
                settings["line_spacing"] = int(share) / _WHOLE
        return settings

    def _font(self, node: Node | None) -> dict[str, Any]:
        if node is None:
            return {}
        typeface, raised = attribute(node, "latin", "typeface"), int(node.get("baseline", 0))
        stored: list[tuple[str, object, Any]] = [
            ("name", typeface, self._fonts.get(typeface, typeface)),
            ("size", node.get("sz"), int(node.get("sz", 0)) / 100),
            ("bold", node.get("b"), is_on(node.get("b"))),
            ("italic", node.get("i"), is_on(node.get("i"))),
            ("underline", node.get("u"), None if node.get("u") == "none" else node.get("u")),
            ("strike", node.get("strike"), node.get("strike") != "noStrike"),
            ("capitals", node.get("cap"), node.get("cap") == "all"),
            ("script", raised, "superscript" if raised > 0 else "subscript"),
            ("color", color := self.color(find(node, "solidFill")), color),
            ("highlight", color := self.color(find(node, "highlight")), color),
        ]
        return {name: value for name, is_set, value in stored if is_set}
