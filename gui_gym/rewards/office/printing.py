"""Sheets as the CSV text that LibreOffice shows for them.

LibreOffice never opens the given file. It gets a new workbook of saved values and number formats,
with no formula, link or macro of the original.
"""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from gui_gym.disk import Scratch
from gui_gym.errors import BackendError, SetupError
from gui_gym.rewards.office.cells import Area, Position, Value
from gui_gym.rewards.office.files import UnreadableError, parsing
from gui_gym.rewards.office.workbook import Sheet

MOST_PRINTED_CELLS = 5_000_000
"""The limit on the rectangle from A1 to a sheet's last row and column."""

_FILTER = "csv:Text - txt - csv (StarCalc):44,34,76,,,1033,false,true,true,false,false"
_DEADLINE_SECONDS = 120


def printable(sheet: Sheet) -> dict[Position, tuple[Value, str]]:
    """Return all that decides a sheet's CSV: each cell's value and number format."""
    return {
        position: (cell.value, cell.style.number_format)
        for position, cell in sheet.cells.items()
        if cell.value is not None
    }


def export_csv(*sheets: Sheet) -> list[str]:
    """Return each sheet as comma-separated text, in the en-US locale."""
    books = [_inert_copy(sheet) for sheet in sheets]
    program = shutil.which("soffice") or shutil.which("libreoffice")
    if program is None:
        raise SetupError(
            "sheet_print needs LibreOffice to show cells as text. Run `gui-gym setup desktop`, "
            "or put <file>-<sheet>.csv beside each workbook"
        )
    with Scratch() as folder:
        copies = [folder / f"{number}.xlsx" for number in range(len(sheets))]
        for sheet, book, copy in zip(sheets, books, copies, strict=True):
            with parsing(sheet.package.source):
                book.save(copy)
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        _run([program, profile, "--headless", "--convert-to", _FILTER, *map(str, copies)], folder)
        exports = [copy.with_suffix(".csv") for copy in copies]
        if not all(export.exists() for export in exports):
            raise SetupError("LibreOffice exported no CSV. Install Calc: `gui-gym setup desktop`")
        return [export.read_text(encoding="utf-8") for export in exports]


def _inert_copy(sheet: Sheet) -> openpyxl.Workbook:
    cells = printable(sheet)
    used = Area(1, 1, *(max(each) for each in zip((1, 1), *cells, strict=True)))
    if used.size > MOST_PRINTED_CELLS:
        cause = f"sheet {sheet.name!r} spans over {MOST_PRINTED_CELLS:,} cells"
        raise UnreadableError(sheet.package.source, cause)
    book = openpyxl.Workbook()
    book.epoch = sheet.book.epoch
    for position, (value, number_format) in cells.items():
        cell = book.worksheets[0].cell(*position)
        cell.number_format = number_format
        if value == "":
            cell.value = '=""'  # An empty text still widens the export.
        elif isinstance(value, str):
            cell.value = ILLEGAL_CHARACTERS_RE.sub("", value)
            cell.data_type = "s"
        else:
            cell.value = value
    return book


def _run(command: list[str], folder: Path) -> None:
    quiet = subprocess.DEVNULL
    # The program is a launcher, so only ending its whole group ends LibreOffice.
    with subprocess.Popen(
        command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    ) as process:
        try:
            code = process.wait(_DEADLINE_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise BackendError(f"LibreOffice exported no CSV in {_DEADLINE_SECONDS} s") from error
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    if code:
        raise BackendError(f"LibreOffice ended with code {code} while exporting a CSV")
