"""The cells of a sheet that are in sight. Its accessible table has billions, all slow to ask."""

import functools
import importlib
from collections.abc import Callable, Collection, Iterator
from itertools import islice, product
from typing import Any

from . import atk
from .roles import MOST_CHARACTERS, MOST_CHILDREN

_HEADER_WIDTH, _HEADER_HEIGHT = 30, 18

_Spans = dict[int, tuple[int, int]]
"""The first pixel and the extent of rows or columns."""


def rows(table: int, box: atk.Rectangle, depth: int, view: Any, has_shapes: bool) -> Iterator[Any]:
    """Yield the headers and cells of the pane that `table` stands for."""
    left, top, width, height = box
    panes = [pane.getVisibleRange() for pane in view]
    shown = [each for each in panes if _place(table, each.StartRow, each.StartColumn) == (0, 0)]
    if not shown:
        return
    pane, sheet = shown[0], view.getActiveSheet()
    # The range leaves out a row or column that is only partly in sight.
    last_row = min(pane.EndRow + 1, atk.row_count(table) - 1)
    last_column = min(pane.EndColumn + 1, atk.column_count(table) - 1)
    area = sheet.getCellRangeByPosition(pane.StartColumn, pane.StartRow, last_column, last_row)
    blocks = area.queryVisibleCells().getRangeAddresses()
    row_numbers = {row for each in blocks for row in _rows_of(each)}
    columns = {n for each in blocks for n in _columns_of(each)}
    first_row, first_column = min(row_numbers, default=0), min(columns, default=0)
    xs = _spans(columns, lambda n: _place(table, first_row, n)[0], left, width)
    ys = _spans(row_numbers, lambda n: _place(table, n, first_column)[1], top, height)
    if view.HasColumnRowHeaders and pane.StartRow == panes[0].StartRow:
        for column, (x, extent) in xs.items():
            header = (x, top - _HEADER_HEIGHT, extent, _HEADER_HEIGHT)
            yield depth - 1, "column header", _letters(column), "", header, ()
    if view.HasColumnRowHeaders and pane.StartColumn == panes[0].StartColumn:
        for row, (y, extent) in ys.items():
            header = (left - _HEADER_WIDTH, y, _HEADER_WIDTH, extent)
            yield depth - 1, "row header", str(row + 1), "", header, ()
    yield depth - 1, "table", sheet.getName(), "", box, ()
    _formatter().attachNumberFormatsSupplier(view.getModel())
    if has_shapes and min(len(xs), len(ys)) > 1:
        yield from ((depth, "image", name, "", each, ()) for name, each in _shapes(sheet, xs, ys))
    texts, selected = _texts(sheet, blocks, _formatter()), _selected(view, xs, ys)
    for row, (y, tall) in ys.items():
        for column, (x, wide) in xs.items():
            name, states = (
                f"{_letters(column)}{row + 1}",
                ("selected",) * ((row, column) in selected),
            )
            yield depth, "cell", name, texts.get((row, column), ""), (x, y, wide, tall), states


def _place(table: int, row: int, column: int) -> tuple[int, int]:
    """Return where a cell begins in its pane. Out of sight, that is at -1."""
    if not (cell := atk.cell(table, row, column)):
        return -1, -1
    x, y, *_ = atk.box_in_parent(cell)
    atk.release(cell)
    return x, y


def _spans(numbers: set[int], start_of: Callable[[int], int], origin: int, room: int) -> _Spans:
    """Extents come from the next one's start, since a merged cell's own covers several."""
    starts = {n: start for n in sorted(numbers) if (start := start_of(n)) >= 0}
    ends = [*starts.values(), room][1:]
    spans = zip(starts.items(), ends, strict=True)
    return {number: (origin + start, end - start) for (number, start), end in spans}


def _shapes(sheet: Any, xs: _Spans, ys: _Spans) -> Iterator[tuple[str, atk.Rectangle]]:
    """Charts and pictures, scaled to pixels by the first and the last cell in sight."""
    first, last = (sheet.getCellByPosition(end(xs), end(ys)).Position for end in (min, max))
    left, top = xs[min(xs)][0], ys[min(ys)][0]
    across = (xs[max(xs)][0] - left) / max(last.X - first.X, 1)
    down = (ys[max(ys)][0] - top) / max(last.Y - first.Y, 1)
    for shape in islice(sheet.getDrawPage(), MOST_CHILDREN):
        kind = shape.getShapeType().rpartition(".")[2].removesuffix("Shape")
        place, size = shape.getPosition(), shape.getSize()
        x, y = left + (place.X - first.X) * across, top + (place.Y - first.Y) * down
        box = round(x), round(y), round(size.Width * across), round(size.Height * down)
        yield shape.Name or ("Chart" if kind == "OLE2" else kind), box


def _texts(sheet: Any, blocks: Any, formatter: Any) -> dict[tuple[int, int], str]:
    """Formatting the values is several times quicker than asking each cell for its text."""
    values = {}
    for block in blocks:
        left, top = block.StartColumn, block.StartRow
        area = sheet.getCellRangeByPosition(left, top, block.EndColumn, block.EndRow)
        for row, line in enumerate(area.getDataArray(), top):
            values.update({(row, n): each for n, each in enumerate(line, left) if each != ""})
    texts = {place: each[:MOST_CHARACTERS] for place, each in values.items() if type(each) is str}
    for row, column in (place for place, value in values.items() if value is None):  # An error.
        texts[row, column] = sheet.getCellByPosition(column, row).getString()
    if numbers := values.keys() - texts.keys():
        rows, columns = map(set, zip(*numbers, strict=True))
        area = sheet.getCellRangeByPosition(min(columns), min(rows), max(columns), max(rows))
        as_text = formatter.convertNumberToString
        for alike in area.getUniqueCellFormatRanges():
            code = alike.getPropertyValue("NumberFormat")
            for place in _within(alike.getRangeAddresses(), rows, columns) & numbers:
                texts[place] = as_text(code, values[place])
    return texts


def _selected(view: Any, xs: _Spans, ys: _Spans) -> set[tuple[int, int]]:
    selection = view.getSelection()
    if hasattr(selection, "getRangeAddress"):
        blocks = [selection.getRangeAddress()]
    else:
        blocks = selection.getRangeAddresses() if hasattr(selection, "getRangeAddresses") else []
    return _within(blocks, ys, xs)


def _within(blocks: Any, rows: Collection[int], columns: Collection[int]) -> set[tuple[int, int]]:
    places: set[tuple[int, int]] = set()
    for block in blocks:
        down, across = _rows_of(block), _columns_of(block)
        places.update(product((n for n in rows if n in down), (n for n in columns if n in across)))
    return places


def _rows_of(block: Any) -> range:
    return range(block.StartRow, block.EndRow + 1)


def _columns_of(block: Any) -> range:
    return range(block.StartColumn, block.EndColumn + 1)


@functools.cache
def _formatter() -> Any:
    context = importlib.import_module("uno").getComponentContext()
    return context.getServiceManager().createInstance("com.sun.star.util.NumberFormatter")


@functools.cache
def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
