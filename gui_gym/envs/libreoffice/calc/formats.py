"""Tasks about how cells look, and what they accept."""

import operator
import re
from collections.abc import Sequence, Set
from dataclasses import replace

from openpyxl.worksheet.datavalidation import DataValidation

from gui_gym.actions import Type
from gui_gym.envs.libreoffice.calc.jobs import Job, editing, every, plain_job, reached, selected
from gui_gym.envs.libreoffice.calc.routes import select, tab
from gui_gym.envs.libreoffice.calc.snapshot import Claim, Snapshot, within
from gui_gym.envs.libreoffice.calc.tables import Table, records
from gui_gym.envs.libreoffice.calc.workbooks import HIGHLIGHTS, Book
from gui_gym.envs.libreoffice.shared import button, choose, fill, keys, menu
from gui_gym.envs.parts import at, press, route
from gui_gym.envs.task import Draw, Solution, Task, template
from gui_gym.rewards.office.cells import Area
from gui_gym.rewards.office.workbook import Workbook

_EMPHASES = {"Bold": "bold", "Italic": "italic", "Underline": "underlined"}
_NUMBER_FORMATS = {
    # What is asked for, a code that gives it, and all such codes as snapshots have them.
    "price": ("as US dollars with two decimals, like $12.50", "$#,##0.00", r"\$ ?(#,##)?0\.00"),
    "share": ("as percentages with one decimal, like 12.5%", "0.0%", r"(#,##)?0\.0%"),
    "date": ("as month/day/year, like 03/09/2024", "MM/DD/YYYY", "mm/dd/yyyy"),
    "total": ("with a thousands separator and no decimals, like 1,250", "#,##0", "#,#*0"),
}
_COMPARISONS = {
    "greater than": operator.gt,
    "less than": operator.lt,
    "greater than or equal to": operator.ge,
    "less than or equal to": operator.le,
}


def emphasis(draw: Draw, table: Table) -> Job:
    """Return the job of making a plain header row stand out."""
    command, adjective = draw.choice(list(_EMPHASES.items()))
    aspect, header = f"font_{command.lower()}", table.header
    return plain_job(
        "emphasized",
        every(table.sheet, aspect, header),
        first=[selected("header", table.sheet, header, Area.parse(f"{table.top}:{table.top}"))],
        ask=draw.choice(
            (
                f"Make the column headings {adjective}.",
                f"Make the table's header row {adjective}.",
                f"The headings in row {table.top} should be {adjective}.",
            )
        ),
        route=route(press(at("rowheader", str(table.top))), button(command)),
        claims=[Claim(table.sheet, (aspect,), header)],
        slips={"every cell": route(keys("ctrl+a"), button(command))},
        other_routes={"the keyboard": route(select(header), keys(f"ctrl+{command[0]}"))},
    )


@template("train")
def emphasize_header(draw: Draw) -> Task:
    """Bold, italic or underlined headings."""
    table = replace(records(draw), header_fill=None)
    return editing(draw, Book(draw, table), emphasis(draw, table), max_steps=15)


def number_format(draw: Draw, table: Table, role: str) -> Job:
    """Return the job of formatting a column's numbers."""
    (look, code, pattern), title = _NUMBER_FORMATS[role], table.title(role)
    area = table.area(role)
    return plain_job(
        f"{role} formatted",
        every(table.sheet, "number_format", area, lambda used: re.fullmatch(pattern, used or "")),
        ask=draw.choice((f"Format the {title} values {look}.", f"Show {title} {look}.")),
        route=_apply_format(area, code),
        claims=[Claim(table.sheet, ("number_format",), area)],
    )


def _apply_format(area: Area, code: str) -> Solution:
    return route(select(area), keys("ctrl+1"), fill("textbox", "Format Code", code), button("OK"))


@template("train")
def format_numbers(draw: Draw) -> Task:
    """Two columns, each with its own format."""
    roles = draw.sample(("price", "share", "date"), 2)
    table = records(draw, *roles, sizes=(10, 45))
    for role in (role for role in roles if role != "date"):
        table = table.with_column(role, table.columns[role]._replace(number_format="General"))
    first, second = (number_format(draw, table, role) for role in roles)
    area = table.area(roles[0])
    short = _apply_format(area._replace(bottom=area.bottom - 1), _NUMBER_FORMATS[roles[0]][1])
    return editing(draw, Book(draw, table), replace(first, slips={"a row short": short}), second)


@template("train")
def highlight_values(draw: Draw) -> Task:
    """A conditional format, which is tried on the values around its limit."""
    table = records(draw, "count", sizes=(12, 50))
    area, title = table.area("count"), table.title("count")
    limit, style = draw.choice(table.distinct("count")[1:-1]), draw.choice(list(HIGHLIGHTS))
    relation, holds = draw.choice(list(_COMPARISONS.items()))
    trials = ([0], [limit * 100], [limit + offset for offset in (-1, -0.5, 0, 0.5, 1)])

    def highlights(file: Workbook, values: Sequence[float]) -> bool:
        sheet = Workbook(file.package.source).sheet(table.sheet)
        assert sheet is not None
        tried = {
            table.position("count", index): float(values[index % len(values)])
            for index in range(len(table.rows))
        }
        for position, value in tried.items():
            sheet[position].value = value
        return all(
            sheet.shown(position).fill == (HIGHLIGHTS[style] if holds(value, limit) else None)
            for position, value in tried.items()
        )

    def add_rule(*condition: Solution) -> Solution:
        dialog = menu("Format", "Conditional", "Condition...")
        return route(select(area), dialog, *condition, choose("Apply Style", style), button("OK"))

    def by_value(relation: str) -> Solution:
        comparison = choose("Conditions", f"is {relation}")
        return add_rule(comparison, fill("textbox", "Conditions", str(limit)))

    other = relation.removesuffix(" or equal to") if "or" in relation else f"{relation} or equal to"
    job = Job(
        ask=draw.choice(
            (
                f'Add a conditional format that gives the "{style}" cell style to {title} values '
                f"that are {relation} {limit}.",
                f"With conditional formatting, mark every {title} value that is {relation} "
                f'{limit}, using the cell style "{style}".',
            )
        ),
        route=by_value(relation),
        milestones=[
            selected("values", table.sheet, area, table.full_column("count")),
            reached("rule added", every(table.sheet, "condition", area, lambda it: it == [style])),
        ],
        claims=[Claim(table.sheet, ("condition",), table.full_column("count"))],
        in_file=lambda _, file: all(highlights(file, values) for values in trials),
        slips={"wrong on the limit": by_value(other)},
    )
    return editing(draw, Book(draw, table), job)


@template("test")
def restrict_entries(draw: Draw) -> Task:
    """A validity rule: a list, or whole numbers in a range."""
    role = draw.choice(("group", "place", "count"))
    table = records(draw, role, sizes=(10, 40))
    area, title, values = table.area(role), table.title(role), table.distinct(role)
    if role == "count":
        low, high = draw.randint(0, values[0]), (values[-1] // 10 + draw.randint(1, 5)) * 10
        kind, allowed = "whole", f"whole numbers from {low} to {high}"
        rule = route(
            choose("Allow", "Whole Numbers"),
            choose("Data", "valid range"),
            Type(text=f"\t{low}\t{high}"),
        )

        def allows(found: DataValidation, file: Workbook) -> bool:
            bounds = (found.operator or "between", found.formula1, found.formula2)
            return bounds == ("between", str(low), str(high))
    else:
        kind, allowed = "list", "entries from this list: " + ", ".join(values)
        rule = route(choose("Allow", "List"), press(at("textbox")), Type(text="\n".join(values)))

        def allows(found: DataValidation, file: Workbook) -> bool:
            return _listed(found.formula1 or "", file, table.sheet) == set(values)

    def rejects_the_rest(saved: Snapshot, file: Workbook) -> bool:
        return all(
            found
            and (found.type, found.errorStyle or "stop") == (kind, "stop")
            and found.showErrorMessage
            and allows(found, file)
            for found in within(saved, table.sheet, "validation", area)
        )

    dialog = route(select(area), menu("Data", "Validity..."), rule)
    silence = route(
        tab("Error Alert"),
        press(at("checkbox", "Show error message when invalid values are entered")),
    )
    job = Job(
        ask=draw.choice(
            (
                f"Add a validity rule to {area}, the {title} cells, that allows only {allowed}.",
                f"Restrict the {title} cells ({area}) to {allowed}.",
            )
        )
        + " Other input must be refused with an error message.",
        route=route(dialog, button("OK")),
        milestones=[
            selected("values", table.sheet, area, table.full_column(role)),
            reached("rule added", every(table.sheet, "validation", area, lambda it: it == kind)),
        ],
        claims=[Claim(table.sheet, ("validation",), table.full_column(role))],
        in_file=rejects_the_rest,
        slips={"nothing refused": route(dialog, silence, button("OK"))},
    )
    return editing(draw, Book(draw, table), job)


def _listed(source: str, file: Workbook, own_sheet: str) -> Set[object]:
    """Return the entries of a list that is written out, or is a fixed range."""
    if source.startswith('"'):
        return {entry.strip() for entry in source.strip('"').split(",")} - {""}
    name, _, cells = source.rpartition("!")
    sheet = file.sheet(name.strip("'") or own_sheet)
    if sheet is None or not re.fullmatch(r"\$[A-Z]+\$\d+:\$[A-Z]+\$\d+", cells):
        return set()
    return {sheet.values[position] for position in Area.parse(cells).among(sheet.values)}


TEMPLATES = (emphasize_header, format_numbers, highlight_values, restrict_entries)
