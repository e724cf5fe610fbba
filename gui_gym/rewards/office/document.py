"""A docx file's paragraphs, tables and sections."""

from collections.abc import Iterator
from dataclasses import dataclass

from gui_gym.rewards.office.files import Source
from gui_gym.rewards.office.formatting import TWIPS_PER_POINT, VALUE, Formatting, W, combined
from gui_gym.rewards.office.package import Node, Package, attribute, find, find_all, name_of, parsed
from gui_gym.rewards.office.text import Font, Layout, Paragraph, Run, Table

_WRAPPERS = {"hyperlink", "ins", "moveTo", "fldSimple", "smartTag", "sdt", "sdtContent"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "cr": "\n", "noBreakHyphen": "-"}
_WIDEST_TABLE = 64


@dataclass(frozen=True)
class Section:
    """A page set-up, in points, with the header and footer of its ordinary pages."""

    width: float
    height: float
    margins: dict[str, float]
    """Under `left`, `right`, `top` and `bottom`."""
    header: tuple[Paragraph, ...]
    footer: tuple[Paragraph, ...]


class Document:
    """A word-processor document."""

    def __init__(self, source: Source) -> None:
        self.package = Package(source)
        self._part = self.package.main("document")
        self._body = find(self.package.xml(self._part), "body")

    @property
    def text(self) -> str:
        """The text of `paragraphs`, one to a line."""
        return "\n".join(paragraph.text for paragraph in self.paragraphs)

    @parsed
    def paragraphs(self) -> tuple[Paragraph, ...]:
        """The body's own paragraphs, without those of tables, frames and indexes."""
        return self._paragraphs(self._body)

    @property
    def all_paragraphs(self) -> list[Paragraph]:
        """The body's own paragraphs, then those of its tables."""
        return [*self.paragraphs, *(each for table in self.tables for each in table.paragraphs)]

    @parsed
    def tables(self) -> tuple[Table, ...]:
        """The body's tables. A merged cell repeats in each place that it covers."""
        return tuple(map(self._table, find_all(self._body, "tbl")))

    @parsed
    def images(self) -> list[bytes]:
        """The content of each embedded picture, in order."""
        parts = (self.package.target(self._part, each, "embed") for each in self._all("blip"))
        return [self.package.read(part) for part in parts if part]

    @parsed
    def sections(self) -> list[Section]:
        """The page set-ups, in order."""
        sections = []
        stories: dict[str, tuple[Paragraph, ...]] = {"header": (), "footer": ()}
        read: dict[str, tuple[Paragraph, ...]] = {}
        for node in self._all("sectPr"):
            for kind in stories:
                for link in find_all(node, f"{kind}Reference"):
                    if (part := self.package.target(self._part, link)) not in read:
                        read[part] = self._paragraphs(self.package.xml(part), ".//p")
                    if link.get(W + "type") == "default":
                        stories[kind] = read[part]
            sides = ("left", "right", "top", "bottom")
            margins = {side: _length(node, "pgMar", side) for side in sides}
            size = _length(node, "pgSz", "w"), _length(node, "pgSz", "h")
            sections.append(Section(*size, margins, stories["header"], stories["footer"]))
        return sections

    @parsed
    def _formatting(self) -> Formatting:
        return Formatting(self.package, self._part)

    def _all(self, name: str) -> list[Node]:
        return find_all(self._body, f".//{name}")

    def _paragraphs(self, parent: Node | None, path: str = "p") -> tuple[Paragraph, ...]:
        return tuple(map(self._paragraph, find_all(parent, path)))

    def _paragraph(self, node: Node) -> Paragraph:
        formatting, properties = self._formatting, find(node, "pPr")
        style = attribute(properties, "pStyle", VALUE, formatting.default_style)
        direct = formatting.layout(properties)
        codes = (
            each.get(W + "instr") or each.text or ""
            for each in node.iter(W + "instrText", W + "fldSimple")
        )
        return Paragraph(
            runs=tuple(self._runs(node, style, "")),
            layout=Layout(**combined(formatting.inherited(style)[0], direct)),
            direct=direct,
            style=formatting.style_name(style),
            fields=tuple(word.upper() for code in codes for word in code.split()[:1]),
        )

    def _runs(self, parent: Node, style: str, within: str) -> Iterator[Run]:
        for node in parent:
            if (name := name_of(node)) == "r":
                yield self._run(node, style, within)
            elif name in _WRAPPERS:
                yield from self._runs(node, style, within or name)

    def _run(self, node: Node, style: str, within: str) -> Run:
        properties = find(node, "rPr")
        direct = self._formatting.font(properties)
        inherited = self._formatting.inherited(style, attribute(properties, "rStyle", VALUE))[1]
        text, graphics, page_breaks = [], 0, 0
        for child in node:
            name = name_of(child)
            if name == "t":
                text.append(child.text or "")
            elif name == "br":
                kind = child.get(W + "type", "textWrapping")
                text.append("\n" * (kind == "textWrapping"))
                page_breaks += kind == "page"
            elif name in ("drawing", "AlternateContent"):
                graphics += 1
            else:
                text.append(_CHARACTERS.get(name, ""))
        font = Font(**{**inherited, **direct})
        return Run("".join(text), font, direct, within, graphics, page_breaks)

    def _table(self, node: Node) -> Table:
        rows: list[tuple[tuple[Paragraph, ...], ...]] = []
        for line in find_all(node, "tr"):
            row: list[tuple[Paragraph, ...]] = []
            for cell in find_all(line, "tc"):
                properties = find(cell, "tcPr")
                merge = find(properties, "vMerge")
                continues = merge is not None and merge.get(VALUE) != "restart" and rows
                content = rows[-1][len(row)] if continues else self._paragraphs(cell)
                span = int(attribute(properties, "gridSpan", VALUE, "1"))
                row += [content] * min(span, _WIDEST_TABLE)
            rows.append(tuple(row))
        return Table(tuple(rows))


def _length(section: Node, path: str, name: str) -> float:
    return float(attribute(section, path, W + name, "0")) / TWIPS_PER_POINT
