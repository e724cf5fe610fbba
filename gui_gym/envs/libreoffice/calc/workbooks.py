"""The xlsx file that an episode opens."""

from functools import cached_property

import openpyxl
from openpyxl.styles import Font, NamedStyle, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from gui_gym.envs.libreoffice.calc.domains import NOTES
from gui_gym.envs.libreoffice.calc.snapshot import Snapshot, stored
from gui_gym.envs.libreoffice.calc.tables import Column, Table
from gui_gym.envs.libreoffice.shared import stable_bytes
from gui_gym.envs.task import Draw
from gui_gym.rewards.office.workbook import Workbook

HIGHLIGHTS = {"Alert": "FFC7CE", "Approved": "C6EFCE", "Review": "FFEB9C"}
"""The cell styles that every workbook offers, with their backgrounds."""

_FILE_NAMES = ("{}", "{}-draft", "{}-final", "{}-review", "annual-{}", "team-{}")
_NARROWEST = 12


class Book:
    """A workbook of tables, open at the first one's sheet. Some also get a sheet of notes."""

    def __init__(self, draw: Draw, *tables: Table) -> None:
        self.table = tables[0]
        self.path = f"Documents/{draw.choice(_FILE_NAMES).format(self.table.sheet.lower())}.xlsx"
        self.tables = list(tables)
        if draw.random() < 0.5:
            notes = [{"note": note} for note in draw.sample(NOTES, 3)]
            sheet = self.table.beside({"note": Column("Note")}, notes, "Notes")
            self.tables.insert(draw.choice((0, len(tables))), sheet)
        self.names = list(dict.fromkeys(table.sheet for table in self.tables))
        self.content = stable_bytes(self._workbook().save)

    @cached_property
    def original(self) -> Snapshot:
        """The workbook as it is at reset."""
        return stored(Workbook(self.content))

    def _workbook(self) -> openpyxl.Workbook:
        book = openpyxl.Workbook()
        book.remove(book.worksheets[0])
        for name, color in HIGHLIGHTS.items():
            fill = PatternFill("solid", fgColor=color)
            book.add_named_style(NamedStyle(name, font=_font(), fill=fill))
        for table in self.tables:
            if table.sheet not in book:
                book.create_sheet(table.sheet).sheet_view.tabSelected = False
            _write(table, book[table.sheet])
        book[self.table.sheet].sheet_view.tabSelected = True
        book.active = book.sheetnames.index(self.table.sheet)
        return book


def _write(table: Table, sheet: Worksheet) -> None:
    if table.caption:
        sheet.cell(table.top - 2, table.left, table.caption).font = _font(14, bold=True)
    for role, column in table.columns.items():
        top, left = table.position(role, -1)
        header = sheet.cell(top, left, column.title)
        if table.header_fill:
            header.font = _font(bold=True)
            header.fill = PatternFill("solid", fgColor=table.header_fill)
        values = [row.get(role) for row in table.rows]
        for row, value in enumerate(values, top + 1):
            sheet.cell(row, left, value).number_format = column.number_format
        longest = max(len(str(text)) for text in (column.title, *values))
        sheet.column_dimensions[get_column_letter(left)].width = max(_NARROWEST, longest + 3)


def _font(size: int = 11, *, bold: bool = False) -> Font:
    return Font("Calibri", size, b=bold)
