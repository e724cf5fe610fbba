"""A sheet's cells and the ranges that they lie in."""

import functools
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from openpyxl.formula.tokenizer import TokenizerError
from openpyxl.formula.translate import Translator, TranslatorError
from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries
from openpyxl.utils.datetime import from_ISO8601, to_excel

from gui_gym.rewards.office.files import Source, parsing
from gui_gym.rewards.office.package import Node, text_at
from gui_gym.rewards.office.styles import Style

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

Position = tuple[int, int]
"""A row and a column, both from 1."""
Value = float | str | bool | None
"""A date is its serial number; an error is its text, such as `#DIV/0!`."""

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


class Area(NamedTuple):
    """A rectangle of cells."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, reference: str) -> Area:
        """Read `B2`, `$A$1:$C$9`, `A:C` or `2:5`."""
        left, top, right, bottom = range_boundaries(reference)
        if left is None and top is None:
            raise ValueError(f"{reference!r} is not a range")
        rows = sorted((top or 1, bottom or LAST_ROW))
        columns = sorted((left or 1, right or LAST_COLUMN))
        return cls(rows[0], columns[0], rows[1], columns[1])

    @property
    def size(self) -> int:
        """The number of cells."""
        return (self.bottom - self.top + 1) * (self.right - self.left + 1)

    def holds(self, position: Position) -> bool:
        """Whether a cell lies inside."""
        return self.top <= position[0] <= self.bottom and self.left <= position[1] <= self.right

    def among(self, positions: Collection[Position]) -> list[Position]:
        """Return those of `positions` that lie inside, at the cost of the smaller of the two."""
        if self.size > len(positions):
            return sorted(filter(self.holds, positions))
        rows, columns = range(self.top, self.bottom + 1), range(self.left, self.right + 1)
        return [(row, column) for row in rows for column in columns if (row, column) in positions]

    def __str__(self) -> str:
        first, last = address((self.top, self.left)), address((self.bottom, self.right))
        return first if first == last else f"{first}:{last}"


def areas(references: str) -> tuple[Area, ...]:
    """Read ranges that are separated by spaces."""
    return tuple(map(Area.parse, references.split()))


def address(position: Position) -> str:
    """Return a cell's name, such as `B2`."""
    return f"{get_column_letter(position[1])}{position[0]}"


def position_of(name: str) -> Position:
    """Return the row and column of a cell such as `B2`."""
    letters = name.rstrip("0123456789")
    return int(name[len(letters) :]), column_index_from_string(letters)


@dataclass(slots=True)
class Cell:
    """One cell. A formula's value is the one that the application saved with it."""

    value: Value
    style: Style
    stored_as: str = "n"
    """The file's type code: `n`, `s`, `str`, `inlineStr`, `b`, `e` or `d`."""
    _formula: str | Callable[[], str] = ""

    @property
    def formula(self) -> str:
        """The formula with its `=`, or nothing for a constant."""
        return self._formula if isinstance(self._formula, str) else self._formula()


def rich_text(node: Node) -> str:
    """Return a string item's text, without its phonetic guide."""
    plain = node[0].text or "" if len(node) == 1 and not len(node[0]) else None
    text = text_at(node, "t") + text_at(node, "r/t") if plain is None else plain
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def read_cells(
    rows: Sequence[Node],
    strings: Sequence[str],
    styles: Sequence[Style],
    epoch: datetime,
    source: Source,
) -> Iterator[tuple[Position, Cell]]:
    """Yield every stored cell, empty but formatted ones included."""
    readers: dict[str, Callable[[str], Value]] = {
        "n": float,
        "s": lambda text: strings[int(text)],
        "b": lambda text: text in ("1", "true"),
        "d": lambda text: float(to_excel(from_ISO8601(text), epoch)),  # type: ignore[no-untyped-call]
    }
    shared: dict[str, tuple[str, str]] = {}
    row = 0
    for line in rows:
        row, column = int(line.get("r", row + 1)), 0
        if not 1 <= row <= LAST_ROW:
            raise ValueError(f"a sheet has no row {row}")
        for node in line:
            name, kind = node.get("r"), node.get("t", "n")
            column = column_index_from_string(name.rstrip("0123456789")) if name else column + 1
            cell = Cell("" if kind == "str" else None, styles[int(node.get("s", 0))], kind)
            for child in node:
                tag = child.tag[-2:]  # type: ignore[index]
                if tag == "}v" and child.text:
                    cell.value = readers.get(kind, str)(child.text)
                elif tag == "}f":
                    cell._formula = _formula(child, (row, column), shared, source)
                elif tag == "is":
                    cell.value = rich_text(child)
            yield (row, column), cell


def _formula(
    node: Node, position: Position, shared: dict[str, tuple[str, str]], source: Source
) -> str | Callable[[], str]:
    formula = f"={node.text or ''}"
    if node.get("t") != "shared":
        return formula
    if node.text:
        shared[node.attrib["si"]] = (formula, address(position))
        return formula
    return functools.partial(_moved, *shared[node.attrib["si"]], position, source)


def _moved(formula: str, origin: str, position: Position, source: Source) -> str:
    with parsing(source, TokenizerError, TranslatorError):
        return str(Translator(formula, origin).translate_formula(address(position)))
