"""A docx file's paragraphs, tables and sections."""

from collections.abc import Iterator
from dataclasses import dataclass

from gui_gym.rewards.office.files import Source, UnreadableError
from gui_gym.rewards.office.formatting import TWIPS_PER_POINT, VALUE, Formatting, W
from gui_gym.rewards.office.package import Node, Package, attribute, find, find_all, name_of, parsed
from gui_gym.rewards.office.text import Paragraph, Run, Table

MOST_TABLE_SIZE = 20_000_000
"""The limit on the runs and characters of all tables. A merged cell counts in each place."""

_FIELD_CODES = (W + "instrText", W + "fldSimple")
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
    """A word-processor document.

    Without `with_styles`, fonts and layouts have only what is set directly. That is all that a
    check of content needs, and styles are most of a short document.
    """

    def __init__(self, source: Source | Package, *, with_styles: bool = True) -> None:
        self.package = source if isinstance(source, Package) else Package(source)
        self._with_styles = with_styles
        self._table_size = 0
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
        return Formatting(self.package, self._part, with_styles=self._with_styles)

    def _all(self, name: str) -> list[Node]:
        return find_all(self._body, f".//{name}")

    def _paragraphs(self, parent: Node | None, path: str = "p") -> tuple[Paragraph, ...]:
        return tuple(map(self._paragraph, find_all(parent, path)))

    def _paragraph(self, node: Node) -> Paragraph:
        look = self._formatting.of_paragraph(find(node, "pPr"))
        codes = (each.get(W + "instr") or each.text or "" for each in node.iter(*_FIELD_CODES))
        return Paragraph(
            runs=tuple(self._runs(node, look.style, "")),
            layout=look.layout,
            direct=look.direct,
            style=look.style_name,
            fields=tuple(word.upper() for code in codes for word in code.split()[:1]),
        )

    def _runs(self, parent: Node, style: str, within: str) -> Iterator[Run]:
        for node in parent:
            if (name := name_of(node)) == "r":
                yield self._run(node, style, within)
            elif name in _WRAPPERS:
                yield from self._runs(node, style, within or name)

    def _run(self, node: Node, style: str, within: str) -> Run:
        properties, text, graphics, page_breaks = None, [], 0, 0
        for child in node:
            name = name_of(child)
            if name == "t":
                text.append(child.text or "")
            elif name == "rPr":
                properties = child
            elif name == "br":
                kind = child.get(W + "type", "textWrapping")
                text.append("\n" * (kind == "textWrapping"))
                page_breaks += kind == "page"
            elif name in ("drawing", "AlternateContent"):
                graphics += 1
            else:
                text.append(_CHARACTERS.get(name, ""))
        font, direct = self._formatting.of_run(properties, style)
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
                span = min(int(attribute(properties, "gridSpan", VALUE, "1")), _WIDEST_TABLE)
                self._count_cell(content, max(span, 1))
                row += [content] * span
            rows.append(tuple(row))
        return Table(tuple(rows))

    def _count_cell(self, content: tuple[Paragraph, ...], places: int) -> None:
        characters = sum(len(run.text) + 1 for each in content for run in each.runs)
        self._table_size += places * (1 + len(content) + characters)
        if self._table_size > MOST_TABLE_SIZE:
            cause = f"its tables hold over {MOST_TABLE_SIZE:,} characters"
            raise UnreadableError(self.package.source, cause)


def _length(section: Node, path: str, name: str) -> float:
    return float(attribute(section, path, W + name, "0")) / TWIPS_PER_POINT
