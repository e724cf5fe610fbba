"""Tasks about sheets and their panes, and one that joins many jobs."""

from dataclasses import replace

from gui_gym.actions import Type
from gui_gym.envs.libreoffice.calc.entries import sorting
from gui_gym.envs.libreoffice.calc.formats import emphasis, number_format
from gui_gym.envs.libreoffice.calc.formulas import products
from gui_gym.envs.libreoffice.calc.jobs import Job, editing, plain_job, selected
from gui_gym.envs.libreoffice.calc.routes import select, tab
from gui_gym.envs.libreoffice.calc.snapshot import SHEET, Claim, Snapshot, changes, facts
from gui_gym.envs.libreoffice.calc.tables import Table, records
from gui_gym.envs.libreoffice.calc.workbooks import Book
from gui_gym.envs.libreoffice.shared import button, menu
from gui_gym.envs.parts import route
from gui_gym.envs.task import Draw, Solution, Task, template
from gui_gym.rewards.office.cells import Area

_STALE_NAMES = ("Draft", "Old", "Scratch", "Backup", "Import", "Temp", "Copy", "Previous")
_NEW_NAMES = ("Current", "Final", "Ledger", "Master", "Records", "Register", "Actuals", "Main")
_EMPTY_NAMES = ("Forecast", "Analysis", "Budget", "Charts", "Outlook", "Plan", "Queries", "Totals")


def freezing(draw: Draw, table: Table, *, with_keys: bool = False) -> Job:
    """Return the job of freezing the rows down to the header, and maybe the keys' column."""
    row, column = table.top + 1, table.left + 1 if with_keys else 1
    corner = Area(row, column, row, column)
    rows = "row 1" if table.top == 1 else f"rows 1 to {table.top}"
    columns = "column A" if table.left == 1 else "columns A and B"
    frozen = f"{rows} and {columns}" if with_keys else f"{rows} (no columns)"
    freeze = menu("View", "Freeze Rows and Columns")
    return plain_job(
        "frozen",
        lambda now: facts(now, table.sheet, "freeze").get(SHEET) == str(corner),
        first=[selected("corner", table.sheet, corner)],
        ask=draw.choice(
            (
                f"Freeze {frozen} so that the headings stay in sight.",
                f"Keep {frozen} frozen on screen while the rest scrolls.",
            )
        ),
        route=route(select(corner), freeze),
        claims=[Claim(table.sheet, ("freeze",))],
        slips={"a row too many": route(select(Area(row + 1, column, row + 1, column)), freeze)},
    )


@template("train")
def freeze_panes(draw: Draw) -> Task:
    """Frozen headings."""
    table = records(draw, sizes=(35, 90))
    job = freezing(draw, table, with_keys=draw.random() < 0.5)
    return editing(draw, Book(draw, table), job, max_steps=15)


@template("train")
def organize_sheets(draw: Draw) -> Task:
    """One sheet renamed, one deleted and one added."""
    table = records(draw)
    stale, new, empty = map(draw.word, (_STALE_NAMES, _NEW_NAMES, _EMPTY_NAMES))
    book = Book(draw, table, replace(table.redrawn(draw), sheet=stale))
    order = [new if name == table.sheet else name for name in book.names if name != stale]

    def is_renamed(now: Snapshot) -> bool:
        if table.sheet in now or new not in now:
            return False
        return not any(changes(book.original[table.sheet], now[new]))

    def rename(name: str) -> Solution:
        return route(tab(name), menu("Sheet", "Rename Sheet..."), Type(text=f"{new}\n"))

    def delete(name: str) -> Solution:
        return route(tab(name), menu("Sheet", "Delete Sheet..."), button("Yes"))

    renaming = plain_job(
        "renamed",
        is_renamed,
        ask=draw.choice(
            (
                f'Rename the sheet "{table.sheet}" to "{new}".',
                f'Call the "{table.sheet}" sheet "{new}" instead.',
            )
        ),
        route=rename(table.sheet),
        claims=[Claim(table.sheet), Claim(new)],
    )
    deleting = plain_job(
        "deleted",
        lambda now: stale not in now and (new not in now or is_renamed(now)),
        ask=draw.choice((f'Delete the sheet "{stale}".', f'Remove the "{stale}" sheet.')),
        route=delete(stale),
        claims=[Claim(stale)],
        slips={"hidden and not deleted": route(tab(stale), menu("Sheet", "Hide Sheet"))},
    )
    adding = plain_job(
        "added",
        lambda now: list(now)[-1] == empty,
        ask=draw.choice(
            (
                f'Add an empty sheet named "{empty}" at the end.',
                f'Append a blank sheet, "{empty}", as the last one.',
            )
        ),
        route=route(menu("Sheet", "Insert Sheet at End..."), Type(text=f"{empty}\n")),
        claims=[Claim(empty, ("exists",))],
    )
    adding = replace(adding, in_file=lambda saved, _: list(saved) == [*order, empty])
    return editing(draw, book, renaming, deleting, adding)


@template("train")
def prepare_report(draw: Draw) -> Task:
    """Five jobs on one table."""
    by = draw.choice(("group", "place"))
    table = replace(records(draw, by, "count", "price", "total", sizes=(20, 45)), header_fill=None)
    sort = sorting(draw, table, (by, False), ("price", True))
    others = [emphasis(draw, table), freezing(draw, table)]
    draw.shuffle(others)
    jobs = [
        replace(job, slips={}, other_routes={})
        for job in (*others, sort, products(draw, table), number_format(draw, table, "total"))
    ]
    by_one_key = sorting(draw, table, (by, False)).route
    jobs[2] = replace(sort, slips={"the second key left out": by_one_key})
    return editing(draw, Book(draw, table), *jobs, max_steps=70)


TEMPLATES = (freeze_panes, organize_sheets, prepare_report)
