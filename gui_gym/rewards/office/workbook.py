"""An xlsx file, read part by part as checks ask for it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.filters import AutoFilter

from gui_gym.rewards.office.cells import (
    LAST_COLUMN,
    Area,
    Cell,
    Position,
    Value,
    address,
    position_of,
    read_cells,
    rich_text,
)
from gui_gym.rewards.office.charts import Chart, Pivot, read_charts, read_pivot
from gui_gym.rewards.office.conditions import ConditionalFormat, highlights, read_formats
from gui_gym.rewards.office.files import MOST_BYTES, Source, UnreadableError, parsing
from gui_gym.rewards.office.formulas import Calculator
from gui_gym.rewards.office.package import (
    Node,
    Package,
    attribute,
    find,
    find_all,
    is_on,
    parsed,
    text_at,
)
from gui_gym.rewards.office.styles import Changes, Style, Stylesheet


@dataclass(frozen=True)
class Line:
    """The settings of a row or a column."""

    hidden: bool = False
    size: float | None = None
    """A row's height in points, or a column's width in characters."""
    is_sized: bool = False
    """Whether the size was set by hand."""
    outline_level: int = 0
    collapsed: bool = False


class Workbook:
    """A spreadsheet. Nothing is recalculated."""

    def __init__(self, source: Source) -> None:
        self.package = Package(source)
        self._part = self.package.main("workbook")
        self._root = self.package.xml(self._part)
        self.sheets = [
            Sheet(self, node, self.package.target(self._part, node))
            for node in find_all(self._root, "sheets/sheet")
        ]
        self.names = [sheet.name for sheet in self.sheets]
        if len(self.sheets) > len(self.package.members):
            raise UnreadableError(source, "it lists more sheets than it holds")
        from_1904 = is_on(attribute(self._root, "workbookPr", "date1904"))
        self.epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH

    def sheet(self, key: str | int) -> Sheet | None:
        """Return the sheet with this name, or at this position from 0, if there is one."""
        if isinstance(key, str):
            return self.sheets[self.names.index(key)] if key in self.names else None
        return self.sheets[key] if -len(self.sheets) <= key < len(self.sheets) else None

    @parsed
    def defined_names(self) -> dict[str, str]:
        """What each named range refers to."""
        nodes = find_all(self._root, "definedNames/*")
        return {node.attrib["name"]: node.text or "" for node in nodes}

    @parsed
    def stylesheet(self) -> Stylesheet:
        """The styles that cells refer to."""
        return Stylesheet(*(self.package.linked_xml(self._part, x) for x in ("styles", "theme")))

    @parsed
    def strings(self) -> list[str]:
        """The texts that cells refer to."""
        table = self.package.linked_xml(self._part, "sharedStrings")
        return [rich_text(item) for item in find_all(table, "si")]


class Sheet:
    """One sheet. `sheet["B2"]` is a `Cell`, stored or not."""

    def __init__(self, book: Workbook, entry: Node, part: str) -> None:
        self.book, self.package, self._part = book, book.package, part
        self.name = entry.get("name", "")
        self.hidden = entry.get("state", "visible") != "visible"

    def __getitem__(self, cell: str | Position) -> Cell:
        position = position_of(cell) if isinstance(cell, str) else cell
        return self.cells.get(position) or Cell(None, self.book.stylesheet.styles[0])

    def grid(self, reference: str) -> list[list[Value]]:
        """Return the values of a range such as `A1:C9`, row by row."""
        top, left, bottom, right = Area.parse(reference)
        rows, columns = range(top, bottom + 1), range(left, right + 1)
        return [[self.values.get((row, column)) for column in columns] for row in rows]

    def shown(self, cell: str | Position) -> Style:
        """Return a cell's style after conditional formats."""
        position = position_of(cell) if isinstance(cell, str) else cell
        changes, style = self.highlights.get(position), self[position].style
        return replace(style, **changes) if changes else style

    def changed_by(self, formats: Iterable[ConditionalFormat]) -> dict[Position, Changes]:
        """Return what some of the conditional formats change."""
        with parsing(self.package.source):
            return highlights(formats, Calculator(self))

    @parsed
    def cells(self) -> dict[Position, Cell]:
        """Every stored cell, empty but formatted ones included."""
        book, rows = self.book, find_all(self._root, "sheetData/row")
        styles, source = book.stylesheet.styles, self.package.source
        cells = dict(read_cells(rows, book.strings, styles, book.epoch, source))
        # Any number of cells may refer to one long text.
        if len(cells) * max(map(len, book.strings), default=0) > MOST_BYTES:
            texts = (cell.value for cell in cells.values() if isinstance(cell.value, str))
            if sum(map(len, texts)) > MOST_BYTES:
                cause = f"sheet {self.name!r} holds over {MOST_BYTES >> 20} MB of text"
                raise UnreadableError(source, cause)
        return cells

    @parsed
    def values(self) -> dict[Position, Value]:
        """The value of every cell that is not blank."""
        return {at: cell.value for at, cell in self.cells.items() if cell.value not in (None, "")}

    @parsed
    def merged(self) -> frozenset[Area]:
        """The merged ranges."""
        return frozenset(Area.parse(node.attrib["ref"]) for node in self._all("mergeCells/*"))

    @parsed
    def hyperlinks(self) -> dict[Position, str]:
        """The target of each link, by its first cell."""
        return {
            Area.parse(node.attrib["ref"])[:2]: self.package.target(self._part, node)
            or node.get("location", "")
            for node in self._all("hyperlinks/*")
        }

    @parsed
    def pane(self) -> dict[str, str]:
        """The stored attributes of the window's split."""
        node = find(self._root, "sheetViews/sheetView/pane")
        return {} if node is None else dict(node.items())

    @parsed
    def freeze(self) -> str | None:
        """The first cell that is not frozen, such as `A2`, wherever the view was scrolled to."""
        rows, columns = (int(float(self.pane.get(side, 0))) for side in ("ySplit", "xSplit"))
        is_frozen = self.pane.get("state", "").startswith("frozen") and (rows or columns)
        return address((rows + 1, columns + 1)) if is_frozen else None

    @parsed
    def zoom(self) -> int:
        """The zoom, in percent."""
        return int(attribute(self._root, "sheetViews/sheetView", "zoomScale", "0")) or 100

    @parsed
    def rows(self) -> dict[int, Line]:
        """The rows that have settings stored."""
        return {
            int(node.attrib["r"]): _line(node, "ht", "customHeight")
            for node in self._all("sheetData/row")
            if any(name not in ("r", "spans") and "}" not in name for name in node.attrib)
        }

    @parsed
    def column_spans(self) -> dict[range, Line]:
        """The stored column records, each with the columns that it covers."""
        spans = {
            range(int(node.attrib["min"]), min(int(node.attrib["max"]), LAST_COLUMN) + 1): node
            for node in self._all("cols/col")
        }
        if sum(map(len, spans)) > LAST_COLUMN:
            raise ValueError("its column records overlap")
        return {span: _line(node, "width", "customWidth") for span, node in spans.items()}

    @parsed
    def columns(self) -> dict[int, Line]:
        """The columns that have settings stored."""
        return {column: line for span, line in self.column_spans.items() for column in span}

    @parsed
    def validations(self) -> list[DataValidation]:
        """The validity rules, with `ranges`, `type`, `operator`, `formula1` and so on."""
        return self._models(DataValidation, "dataValidations/*")

    @parsed
    def filter(self) -> AutoFilter | None:
        """The autofilter, with `ref`, `filterColumn` and `sortState`."""
        return next(iter(self._models(AutoFilter, "autoFilter")), None)

    @parsed
    def conditional_formats(self) -> list[ConditionalFormat]:
        """The conditional formats, strongest first."""
        return read_formats(self._all("conditionalFormatting"), self.book.stylesheet.changes)

    @parsed
    def highlights(self) -> dict[Position, Changes]:
        """What conditional formats change now, in the cells that are not blank."""
        return self.changed_by(self.conditional_formats)

    @parsed
    def charts(self) -> list[Chart]:
        """The charts drawn on this sheet."""
        return list(read_charts(self.package, self._part))

    @parsed
    def pivots(self) -> list[Pivot]:
        """The pivot tables placed on this sheet."""
        parts = dict.fromkeys(self.package.linked(self._part, "pivotTable"))
        return [read_pivot(self.package, part) for part in parts]

    @parsed
    def sparklines(self) -> dict[str, str]:
        """The source range of each sparkline, by its cell."""
        nodes = self._all("extLst//sparkline")
        return {text_at(node, "sqref"): text_at(node, "f") for node in nodes}

    @property
    def _root(self) -> Node:
        return self.package.xml(self._part)

    def _all(self, path: str) -> list[Node]:
        return find_all(self._root, path)

    def _models(self, model: Any, path: str) -> list[Any]:
        return [model.from_tree(node) for node in self._all(path)]


def _line(node: Node, size: str, is_sized: str) -> Line:
    return Line(
        hidden=is_on(node.get("hidden")),
        size=float(node.get(size, 0)) or None,
        is_sized=is_on(node.get(is_sized)),
        outline_level=int(node.get("outlineLevel", 0)),
        collapsed=is_on(node.get("collapsed")),
    )
