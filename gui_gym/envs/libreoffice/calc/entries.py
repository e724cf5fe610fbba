"""Tasks that enter, sort and filter data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from gui_gym.actions import Action, Click
from gui_gym.envs.libreoffice.calc.jobs import Job, editing, every, plain_job, reached, selected
from gui_gym.envs.libreoffice.calc.routes import enter, select
from gui_gym.envs.libreoffice.calc.snapshot import Claim, Snapshot, facts, within
from gui_gym.envs.libreoffice.calc.tables import ISO_DATE, Column, Table, iso_date, records
from gui_gym.envs.libreoffice.calc.workbooks import Book
from gui_gym.envs.libreoffice.shared import button, choose, fill, menu
from gui_gym.envs.parts import at, press, route
from gui_gym.envs.task import Draw, Solution, Task, View, template
from gui_gym.rewards.office.workbook import Workbook

SortKey = tuple[str, bool]
"""A column's role, and whether it descends."""

_TEXT_ORDERS = ("from A to Z", "from Z to A")
_NUMBER_ORDERS = ("from smallest to largest", "from largest to smallest")
_ORDERS = {
    **dict.fromkeys(("group", "place"), _TEXT_ORDERS),
    **dict.fromkeys(("count", "price"), _NUMBER_ORDERS),
    "date": ("from earliest to latest", "from latest to earliest"),
}
_DIRECTIONS = ("Ascending", "Descending")


@template("train")
def correct_entry(draw: Draw) -> Task:
    """One value of one record."""
    role = draw.choice(("count", "price", "group", "place"))
    table = records(draw, role)
    index = draw.randrange(1, len(table.rows))
    row, cell = table.rows[index], table.area(role, index)
    value = draw.choice([each for each in table.distinct(role) if each != row[role]])
    record, title = f"{table.record} {row['key']}", table.title(role)
    shown = f'"{value}"' if isinstance(value, str) else value
    job = plain_job(
        "corrected",
        every(table.sheet, "value", cell, lambda found: found == value),
        first=[selected("cell", table.sheet, cell)],
        ask=draw.choice(
            (
                f"Change the {title} of {record} to {shown}.",
                f"The {title} of {record} is wrong: it should be {shown}. Correct it.",
                f"For {record}, set {title} to {shown}.",
            )
        ),
        route=enter(cell, value),
        claims=[Claim(table.sheet, ("value", "formula", "number_format"), cell)],
    )
    return editing(
        draw, Book(draw, table), job, instead_of_saving={"not saved": route()}, max_steps=15
    )


@template("train")
def fill_series(draw: Draw) -> Task:
    """Numbers or dates at even steps."""
    table = records(draw, "date", sizes=(12, 50))
    if draw.random() < 0.5:
        column = Column(draw.choice(("Review date", "Follow-up", "Audit day")), ISO_DATE)
        start, step = max(table.values("date")) + draw.randint(5, 40), draw.choice((2, 3, 7, 14))
        first, unit = iso_date(start), " days"
    else:
        column = Column(draw.choice(("Batch", "Serial", "Sequence")))
        start, step = draw.randrange(100, 900, 10), draw.choice((2, 5, 10, 25))
        first, unit = str(start), ""
    table = table.with_column("series", column)
    area, title = table.area("series"), table.title("series")
    series = [start + step * index for index in range(len(table.rows))]
    begin = enter(table.cell("series"), first)

    def by_dialog(bottom: int) -> Solution:
        cells, dialog = select(area._replace(bottom=bottom)), ("Fill Cells", "Fill Series...")
        increment = fill("textbox", "Increment", f"{step}\n")
        by_days = press(at("radio", "Day")) if unit else route()
        return route(begin, cells, menu("Sheet", *dialog), by_days, increment)

    def filled(count: int) -> Any:
        return lambda now: within(now, table.sheet, "value", area)[:count] == series[:count]

    rest = enter(area._replace(top=area.top + 1), f"={table.cell('series')}+{step}")
    job = plain_job(
        "filled",
        filled(len(series)),
        first=[reached("begun", filled(1))],
        ask=draw.choice(
            (
                f"Fill the {title} column with a series that starts at {first} and goes up by "
                f"{step}{unit} in each row, down to the last {table.record}.",
                f"Give every {table.record} its {title}: {first} for the first, and {step}{unit} "
                "more for each row after it.",
            )
        ),
        route=by_dialog(area.bottom),
        claims=[Claim(table.sheet, area=area)],
        slips={"a row too many": by_dialog(area.bottom + 1)},
        other_routes={"formulas": route(begin, rest)},
    )
    return editing(draw, Book(draw, table), job)


def sorting(draw: Draw, table: Table, *keys: SortKey) -> Job:
    """Return the job of sorting by one or two columns. Ties may stand in any order."""
    roles = list(table.rows[0])
    unsorted = Counter(tuple(row.values()) for row in table.rows)

    def is_sorted(now: Snapshot, depth: int = len(keys)) -> bool:
        columns = [within(now, table.sheet, "value", table.area(role)) for role in roles]
        if Counter(zip(*columns, strict=True)) != unsorted:
            return False
        ranks = [_ranks(columns[roles.index(role)], falls) for role, falls in keys[:depth]]
        return all(one <= other for one, other in pairwise(zip(*ranks, strict=True)))

    order = ", then by ".join(f"{table.title(role)} {_ORDERS[role][falls]}" for role, falls in keys)
    return plain_job(
        "sorted",
        is_sorted,
        first=[reached("sorted by the first key", lambda now: is_sorted(now, 1))] * (len(keys) > 1),
        ask=draw.choice(
            (
                f"Sort the table by {order}, keeping each row together.",
                f"Reorder the rows of the table by {order}.",
            )
        ),
        route=_sort_dialog(table, keys),
        claims=[Claim(table.sheet, ("value",), table.whole._replace(top=table.top + 1))],
    )


def _ranks(values: Sequence[Any], falls: bool) -> list[int]:
    return list(map(sorted(values, reverse=falls).index, values))


def _sort_dialog(table: Table, keys: Sequence[SortKey]) -> Solution:
    steps = [select(table.cell("key")), menu("Data", "Sort...")]
    for index, (role, falls) in enumerate(keys):
        steps.append(choose(f"Sort Key {index + 1}", table.columns[role].title))
        steps += [press(at("radio", "Descending", index))] * falls
    return route(*steps, button("OK"))


@template("train")
def sort_rows(draw: Draw) -> Task:
    """Sorting by one column."""
    role, falls = draw.choice(list(_ORDERS)), draw.random() < 0.5
    table = records(draw, role, sizes=(12, 60))
    job = sorting(draw, table, (role, falls))
    sort = button(f"Sort {_DIRECTIONS[falls]}")
    job = replace(
        job,
        route=route(select(table.cell(role)), sort),
        milestones=[
            selected("column", table.sheet, None, table.full_column(role)),
            *job.milestones,
        ],
        other_routes={"the dialog": job.route},
        slips={
            "one column alone": route(select(table.area(role)), sort, button("Current selection"))
        },
    )
    return editing(draw, Book(draw, table), job, max_steps=20)


@template("test")
def filter_rows(draw: Draw) -> Task:
    """An AutoFilter that keeps one or two values."""
    role = draw.choice(("group", "place"))
    table = records(draw, role, sizes=(20, 70))
    kept, title = draw.sample(table.distinct(role), draw.randint(1, 2)), table.title(role)
    others = {
        (table.position(role, index)[0], 0)
        for index, value in enumerate(table.values(role))
        if value not in kept
    }

    def hides_others(now: Snapshot) -> bool:
        return facts(now, table.sheet, "hidden_row").keys() == others

    def is_filtered(saved: Snapshot, file: Workbook) -> bool:
        sheet = file.sheet(table.sheet)
        return bool(hides_others(saved) and sheet and sheet.filter and sheet.filter.filterColumn)

    def keep(values: Sequence[str]) -> Solution:
        def open_list(view: View) -> Iterator[Action]:
            header = view.find("cell", table.cell(role, -1)).box
            yield Click(x=header.x + header.width - 8, y=header.y + 10)

        ticks = (press(at("checkbox", value)) for value in ("All", *values))
        switch_on = route(select(table.cell(role)), button("AutoFilter"))
        return route(switch_on, open_list, *ticks, button("OK"))

    wanted = " or ".join(f'"{value}"' for value in kept)
    extra = next(value for value in table.distinct(role) if value not in kept)
    job = Job(
        ask=draw.choice(
            (
                f"Use an AutoFilter to show only the rows whose {title} is {wanted}.",
                f"Filter the table with an AutoFilter, so that a row shows only if its {title} is "
                f"{wanted}.",
            )
        ),
        route=keep(kept),
        milestones=[reached("filtered", hides_others)],
        claims=[Claim(table.sheet, ("hidden_row",))],
        in_file=is_filtered,
        slips={"a value too many": keep([*kept, extra])},
    )
    return editing(draw, Book(draw, table), job)


TEMPLATES = (correct_entry, fill_series, sort_rows, filter_rows)
