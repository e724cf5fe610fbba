"""Tasks that write a sheet to a file of another kind."""

import csv
import io
from dataclasses import replace
from itertools import islice
from typing import Any

from gui_gym.envs.libreoffice.calc.jobs import file_untouched, intact, opened
from gui_gym.envs.libreoffice.calc.routes import tab
from gui_gym.envs.libreoffice.calc.tables import Table, iso_date, records
from gui_gym.envs.libreoffice.calc.workbooks import Book
from gui_gym.envs.libreoffice.shared import button, file_check, fill, save_as
from gui_gym.envs.libreoffice.shared import export_pdf as export_directly
from gui_gym.envs.parts import Part, passing, route, with_parts
from gui_gym.envs.task import Draw, Solution, Task, template
from gui_gym.rewards import Milestone, answer_matches
from gui_gym.rewards.milestones import Check
from gui_gym.rewards.office.files import parsing, read_text
from gui_gym.rewards.office.pdf import Pdf

_FILE_NAMES = ("export", "upload", "handover", "extract", "report", "archive", "outgoing", "audit")
_SHEET_NAMES = ("Approved", "Pending", "Closed", "Disputed", "Overdue", "Settled", "Open", "Held")
_SEPARATORS = {",": "commas", ";": "semicolons"}
_UNCHANGED = ("Leave the workbook as it is.", "Make no changes to the workbook itself.")


def _exporting(draw: Draw, book: Book, ask: str, is_written: Check, *parts: Part) -> Task:
    task = Task(
        start=opened(book),
        instruction=f"{ask} {draw.choice(_UNCHANGED)}",
        evaluator=lambda state: bool(is_written(state)),
        max_steps=20,
    )
    guarded = Part(
        route(), [Milestone("exported", is_written)], [intact(book), file_untouched(book)]
    )
    return with_parts(task, [*parts, guarded])


@template("train")
def export_csv(draw: Draw) -> Task:
    """One of two alike sheets, with a given separator."""
    shown = replace(records(draw, sizes=(10, 50), without=["share"]), top=1, left=1, caption="")
    table = replace(shown.redrawn(draw), sheet=draw.word(_SHEET_NAMES))
    name, separator = f"{draw.word(_FILE_NAMES)}.csv", draw.choice(list(_SEPARATORS))
    is_written = file_check(f"Documents/{name}", lambda text: _holds_csv(text, table, separator))

    def save(file_name: str) -> Solution:
        delimiter = route() if separator == "," else fill("textbox", "Field delimiter", separator)
        # LibreOffice then warns that only one sheet was saved.
        return route(save_as(file_name), delimiter, button("OK"), button("OK"))

    ask = draw.choice(
        (
            f'Save the "{table.sheet}" sheet as {name} in the Documents folder, with '
            f"{_SEPARATORS[separator]} between the fields.",
            f'Export the sheet "{table.sheet}" to a CSV file named {name} in the Documents folder. '
            f"Separate the fields with {_SEPARATORS[separator]}.",
        )
    )
    showing = passing("sheet shown", lambda state: state.app["active"] == table.sheet)
    choosing = Part(tab(table.sheet), [showing], slips={"the other sheet": route()})
    return _exporting(draw, Book(draw, shown, table), ask, is_written, choosing, Part(save(name)))


def _holds_csv(content: bytes, table: Table, separator: str) -> bool:
    with parsing(content, csv.Error):
        reader = csv.reader(io.StringIO(read_text(content)), delimiter=separator)
        lines = list(islice(reader, len(table.rows) + 2))  # One too many is enough to fail.
    expected: list[list[Any]] = [[column.title for column in table.columns.values()]]
    expected += [
        [iso_date(row[role]) if role == "date" else row[role] for role in table.columns]
        for row in table.rows
    ]
    return list(map(len, lines)) == list(map(len, expected)) and all(
        text == value if isinstance(value, str) else answer_matches(text, value)
        for line, row in zip(lines, expected, strict=True)
        for text, value in zip(line, row, strict=True)
    )


@template("test")
def export_pdf(draw: Draw) -> Task:
    """The workbook as a PDF."""
    table, name = records(draw, sizes=(10, 70)), f"{draw.word(_FILE_NAMES)}.pdf"
    book = Book(draw, table)
    is_written = file_check(f"Documents/{name}", lambda content: _holds_pdf(content, book))
    ask = draw.choice(
        (
            f"Export the whole workbook as a PDF named {name} in the Documents folder.",
            f"Make a PDF of everything in this workbook, and save it as {name} in the Documents "
            "folder.",
        )
    )
    slips = {"a longer name": export_directly(f"{name}.bak")}
    return _exporting(draw, book, ask, is_written, Part(export_directly(name), slips=slips))


def _holds_pdf(content: bytes, book: Book) -> bool:
    printed = "".join(Pdf(content).text.split())
    texts = (
        text
        for table in book.tables
        for role, column in table.columns.items()
        for text in (column.title, *table.values(role))
        if isinstance(text, str)
    )
    return all("".join(text.split()) in printed for text in texts)


TEMPLATES = (export_csv, export_pdf)
