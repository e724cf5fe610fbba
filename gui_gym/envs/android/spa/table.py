"""The rows of a SPA-Bench CSV, however a spreadsheet has saved it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from gui_gym.envs.files.source import TaskFile

KEY = "task_identifier"

_DELIMITERS = ",;\t|"
_HEAD = 16 << 10
"""How far into a file its header may be, in bytes."""


def has_header(file: TaskFile) -> bool:
    """Look at bytes only: other CSVs, such as tasks' inputs, may have any size or encoding."""
    try:
        with file.path.open("rb") as stream:
            head = stream.read(_HEAD).replace(b"\0", b"")
    except OSError as error:
        file.refuse(f"cannot be read: {error.strerror}")
    return bool(re.search(rb"(?i)task[\W_]{0,2}identifier|golden[\W_]{0,2}steps", head))


def read_rows(file: TaskFile) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row below the header with its line, as its filled cells by `column_name`."""
    header: list[str] = []
    for line, cells in _records(file, _delimiter(file)):
        names = list(map(column_name, cells))
        if KEY in names:
            header = names
            for name, count in Counter(filter(None, header)).items():
                if count > 1:
                    file.refuse(f"two columns are named {name}", f"line {line}")
        elif header and any(cells):
            if any(cells[len(header) :]):
                cause = "there are more cells than columns. Put quotes around a cell with a comma"
                file.refuse(cause, f"line {line}")
            yield line, {name: cell for name, cell in zip(header, cells, strict=False) if cell}


def column_name(heading: str) -> str:
    """Spell a heading as SPA-Bench does, in lower case."""
    return re.sub(r"[\W_]+", "_", heading.lower()).strip("_")


def _delimiter(file: TaskFile) -> str:
    for line in file.text[:_HEAD].splitlines():
        for delimiter in _DELIMITERS:
            if delimiter in line and KEY in map(column_name, line.split(delimiter)):
                return delimiter
    return file.refuse(f"no row names the columns, of which one must be {KEY}")


def _records(file: TaskFile, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(file.text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, [" ".join(cell.split()) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        file.refuse(f"not CSV: {error}", f"line {line}")
