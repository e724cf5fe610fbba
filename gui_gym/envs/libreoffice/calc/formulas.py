"""Tasks that ask for formulas. Each is judged by what it computes, on this data and on other."""

import math
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from gui_gym.envs.libreoffice.calc.jobs import Job, editing, selected
from gui_gym.envs.libreoffice.calc.routes import enter, enter_at_once, tab
from gui_gym.envs.libreoffice.calc.snapshot import Claim, Snapshot, within
from gui_gym.envs.libreoffice.calc.tables import Column, Rows, Table, records
from gui_gym.envs.libreoffice.calc.workbooks import Book
from gui_gym.envs.libreoffice.shared import SAVE
from gui_gym.envs.parts import route
from gui_gym.envs.task import Draw, Task, template
from gui_gym.rewards import Milestone, State
from gui_gym.rewards.milestones import Check
from gui_gym.rewards.office.cells import Area

Compute = Callable[..., Sequence[float | str]]
"""Gives the right value of each cell, from the rows of each table that it depends on."""

_STAYS_RIGHT = (
    "The result must stay right if the data changes.",
    "It has to keep working when the data is edited.",
    "The result must follow any later edit of the data.",
)
_STATISTICS: dict[str, tuple[str, Callable[[list[float]], float]]] = {
    "Average": ("AVERAGE", statistics.fmean),
    "Largest": ("MAX", max),
    "Smallest": ("MIN", min),
    "Median": ("MEDIAN", statistics.median),
}
_RATES = ("Tax", "Service fee", "Levy", "Surcharge", "Rebate", "Reserve", "Duty", "Handling")
_FLAGS = ("High/Low", "Yes/No", "Large/Small", "Check/Fine", "Major/Minor", "Top/Rest", "A/B")


def formula_job(
    draw: Draw,
    name: str,
    target: tuple[str, Area],
    formula: str,
    compute: Compute,
    *inputs: Table,
    ask: str = "",
    wrong: Mapping[str, str] | None = None,
) -> Job:
    """Return the job of filling a sheet's range with a formula. `wrong` are formulas that fail."""
    sheet, area = target
    cases = [inputs, *_other_data(draw, compute, inputs)]
    expected = [compute(*(table.rows for table in case)) for case in cases]
    there = route() if sheet == inputs[0].sheet else tab(sheet)

    def computes(trials: str, cells: int = area.size) -> Check:
        def check(state: State) -> bool:
            results = state.app[trials].get(name)
            pairs = zip(results or (), expected, strict=False)
            return bool(results) and all(_same(got[:cells], right[:cells]) for got, right in pairs)

        return check

    def has_results(saved: Snapshot, _: object) -> bool:
        # The rows may have been sorted. The trials see to it that each has its own result.
        found = within(saved, sheet, "value", area)
        is_alike = all(isinstance(each, str) == isinstance(expected[0][0], str) for each in found)
        return is_alike and None not in found and _same(sorted(found), sorted(expected[0]))

    begun = [Milestone(f"{name} begun", computes("trials", 1))] * (area.size > 1)
    first = area._replace(bottom=area.top)
    return Job(
        ask=ask,
        route=route(there, enter(area, formula)),
        milestones=[
            selected(name, sheet, first, area),
            *begun,
            Milestone(name, computes("trials")),
        ],
        claims=[Claim(sheet, area=area)],
        in_file=has_results,
        when_saved=computes("saved_trials"),
        trials={name: (sheet, str(area), [list(_inputs(case)) for case in cases])},
        slips={slip: route(there, enter(area, text)) for slip, text in (wrong or {}).items()},
    )


def _other_data(draw: Draw, compute: Compute, inputs: Sequence[Table]) -> Iterator[list[Table]]:
    """Yield data with other results, on which leaving out the first or the last row shows."""
    shown = compute(*(table.rows for table in inputs))
    for all_but_one in (slice(1, None), slice(-1)):
        for case in _variations(draw, inputs):
            rows, *others = (table.rows for table in case)
            results = compute(rows, *others)
            if not (_same(results, shown) or _same(results, compute(rows[all_but_one], *others))):
                yield case
                break


def _variations(draw: Draw, inputs: Sequence[Table]) -> Iterator[list[Table]]:
    while True:
        table, *others = (each.redrawn(draw) for each in inputs)
        for first in range(len(table.rows)):
            yield [replace(table, rows=[*table.rows[first:], *table.rows[:first]]), *others]


def _inputs(tables: Sequence[Table]) -> Iterator[tuple[str, str, list[Any]]]:
    for table in tables:
        for role in table.rows[0]:
            yield table.sheet, str(table.area(role)), table.values(role)


def _same(results: Sequence[Any], expected: Sequence[Any]) -> bool:
    return len(results) == len(expected) and all(
        got == right
        if isinstance(right, str)
        else isinstance(got, int | float) and math.isclose(got, right, abs_tol=1e-9)
        for got, right in zip(results, expected, strict=True)
    )


def stays_right(draw: Draw, *wordings: str) -> str:
    """Pick a wording, and add that the formulas are tried on other data."""
    return f"{draw.choice(wordings)} {draw.choice(_STAYS_RIGHT)}"


def products(draw: Draw, table: Table) -> Job:
    """Return the job of filling the `total` column."""
    total, count, price = map(table.title, ("total", "count", "price"))
    return formula_job(
        draw,
        "products",
        (table.sheet, table.area("total")),
        f"={table.cell('count')}*{table.cell('price')}",
        lambda rows: [row["count"] * row["price"] for row in rows],
        table,
        ask=stays_right(
            draw,
            f"Fill the {total} column with formulas that multiply {count} by {price}.",
            f"For every {table.record}, work out {total} with a formula: {count} times {price}.",
        ),
    )


@template("train")
def total_column(draw: Draw) -> Task:
    """One sum below a column."""
    role = draw.choice(("count", "price"))
    table = records(draw, role)
    cell, title = table.area(role, len(table.rows)), table.title(role)
    total = round(sum(table.values(role)), 2)
    job = formula_job(
        draw,
        "total",
        (table.sheet, cell),
        f"=SUM({table.area(role)})",
        lambda rows: [sum(row[role] for row in rows)],
        table,
        ask=stays_right(
            draw,
            f"In cell {cell}, add up the {title} column with a formula.",
            f"Put a formula in {cell} that gives the total of {title}.",
            f"Total the {title} values with a formula in {cell}.",
        ),
        wrong={"a constant in disguise": f"={total}+0*{table.cell(role)}"},
    )
    return editing(draw, Book(draw, table), job, max_steps=15)


@template("test")
def summary_statistics(draw: Draw) -> Task:
    """Three statistics of a column, each beside its label."""
    role = draw.choice(("count", "price"))
    table = records(draw, role, sizes=(14, 45))
    labels = draw.sample(list(_STATISTICS), 3)
    columns = {"label": Column("Statistic"), "result": Column("Result")}
    block = table.beside(columns, [{"label": label} for label in labels])
    data, cells, title = table.area(role), block.area("result"), table.title(role)

    def statistic(index: int, wrong: Area | None = None) -> Job:
        function, compute = _STATISTICS[labels[index]]
        return formula_job(
            draw,
            labels[index].lower(),
            (table.sheet, block.area("result", index)),
            f"={function}({data})",
            lambda rows: [compute([row[role] for row in rows])],
            table,
            wrong={"a row short": f"={function}({wrong})"} if wrong else {},
        )

    ask = stays_right(
        draw,
        f"In {cells}, use formulas to give the statistic of {title} that each label names.",
        f"Complete the small table beside the data: each of {cells} needs a formula over {title}.",
    )
    first = replace(statistic(0, data._replace(bottom=data.bottom - 1)), ask=f"{ask} Do not round.")
    return editing(draw, Book(draw, table, block), first, statistic(1), statistic(2))


@template("train")
def multiply_columns(draw: Draw) -> Task:
    """A formula filled down a column."""
    table = records(draw, "count", "price", "total", sizes=(10, 60))
    area, formula = table.area("total"), f"={table.cell('price')}*{table.cell('count')}"
    job = replace(
        products(draw, table),
        slips={"the last row left out": enter(area._replace(bottom=area.bottom - 1), formula)},
        other_routes={"all cells at once": enter_at_once(area, formula)},
    )
    return editing(draw, Book(draw, table), job)


@template("test")
def apply_rate(draw: Draw) -> Task:
    """A filled formula that needs an absolute reference."""
    title = draw.word(_RATES)
    table = records(draw, "price", sizes=(10, 40), without=["share"])
    table = table.with_column("part", Column(title, "0.00"))
    rate = Column(f"{title} rate", "0.0%", lambda draw: draw.randint(20, 250) / 1000)
    block = table.beside({"rate": rate}, [{}]).redrawn(draw)
    price, cell = table.cell("price"), block.cell("rate")
    job = formula_job(
        draw,
        "rate",
        (table.sheet, table.area("part")),
        f"={price}*${cell[0]}${cell[1:]}",
        lambda rows, rates: [row["price"] * rates[0]["rate"] for row in rows],
        table,
        block,
        ask=draw.choice(
            (
                f'Fill the "{title}" column with formulas: {table.title("price")} times the rate.',
                f'Use formulas to give each {table.record} its "{title}", which is the rate '
                f"multiplied by its {table.title('price')}.",
            )
        )
        + f" The rate is in {cell}. Do not round. The results must follow edits to it or the data.",
        wrong={"the rate typed in": f"={price}*{block.rows[0]['rate']}"},
    )
    return editing(draw, Book(draw, table, block), job)


@template("train")
def flag_rows(draw: Draw) -> Task:
    """A condition in each row. One row lies on the limit."""
    table = records(draw, "count", sizes=(10, 40)).with_column("flag", Column("Class"))
    limit, (above, below) = draw.choice(table.distinct("count")[1:-1]), draw.word(_FLAGS).split("/")
    words, sign, other, lowest = draw.choice(
        (("at least", ">=", ">", limit), ("more than", ">", ">=", limit + 1))
    )
    formula = f'=IF({table.cell("count")}{{}}{limit},"{above}","{below}")'
    condition = f"{table.title('count')} is {words} {limit}"
    job = formula_job(
        draw,
        "flags",
        (table.sheet, table.area("flag")),
        formula.format(sign),
        lambda rows: [above if row["count"] >= lowest else below for row in rows],
        table,
        ask=stays_right(
            draw,
            f'Fill the "Class" column with formulas that give "{above}" where {condition}, '
            f'and "{below}" elsewhere.',
            f'Classify each {table.record} with a formula under "Class": "{above}" if '
            f'{condition}, otherwise "{below}".',
        ),
        wrong={"wrong on the limit": formula.format(other)},
    )
    return editing(draw, Book(draw, table), job)


@template("train")
def total_by_group(draw: Draw) -> Task:
    """A conditional sum or count for each label, on another sheet."""
    by, counts = draw.choice(("group", "place")), draw.random() < 0.4
    table = records(draw, by, "count", sizes=(25, 70))
    labels = table.distinct(by)
    what = f"number of {table.record} rows" if counts else f"sum of {table.title('count')}"
    columns = {"label": table.columns[by], "result": Column("Count" if counts else "Sum")}
    summary = table.beside(columns, [{"label": label} for label in labels], "Summary")
    groups, amounts = (table.anchored(table.area(role)) for role in (by, "count"))
    formula = f"=COUNTIF({groups},A2)" if counts else f"=SUMIF({groups},A2,{amounts})"
    job = formula_job(
        draw,
        "totals",
        ("Summary", summary.area("result")),
        formula,
        lambda rows: [
            sum(1 if counts else row["count"] for row in rows if row[by] == label)
            for label in labels
        ],
        table,
        ask=stays_right(
            draw,
            f"On the Summary sheet, give the {what} for each {table.title(by)} with formulas in "
            f"{summary.area('result')}.",
            f"Complete the Summary sheet with formulas: beside each {table.title(by)}, its {what} "
            f"on the {table.sheet} sheet.",
        ),
    )
    product = f"=SUMPRODUCT(({groups}=A2)*{1 if counts else amounts})"
    job = replace(
        job,
        other_routes={
            "another function": route(tab("Summary"), enter(summary.area("result"), product))
        },
    )
    stray = route(tab(table.sheet), enter(table.cell("key", 2), "x"), SAVE)
    return editing(draw, Book(draw, table, summary), job, instead_of_saving={"a stray key": stray})


@template("train")
def look_up(draw: Draw) -> Task:
    """Values fetched from a list on another sheet."""
    by = draw.choice(("group", "place"))
    title = draw.choice(("Budget", "Quota", "Cost center", "Target"))
    table = records(draw, by, sizes=(12, 45))
    labels = table.distinct(by)
    draw.shuffle(labels)
    table = table.with_column(by, table.columns[by]._replace(make=lambda draw: draw.choice(labels)))
    table = table.with_column("found", Column(title))
    figure = Column(title, make=lambda draw: draw.randrange(1000, 9000, 10))
    columns = {"label": Column(table.columns[by].title), "figure": figure}
    listing = table.beside(columns, [{"label": label} for label in labels], "Lists").redrawn(draw)

    def found(rows: Rows, listed: Rows) -> list[float]:
        figures = {row["label"]: row["figure"] for row in listed}
        return [figures[row[by]] for row in rows]

    formula = f"=VLOOKUP({table.cell(by)},{listing.anchored(listing.whole)},2,0)"
    job = formula_job(
        draw,
        "lookups",
        (table.sheet, table.area("found")),
        formula,
        found,
        table,
        listing,
        ask=draw.choice(
            (
                f'Fill the "{title}" column with formulas that look up each row\'s '
                f"{table.title(by)} on the Lists sheet.",
                f'The Lists sheet has the "{title}" of each {table.title(by)}. Bring it into the '
                f'"{title}" column of every {table.record} with a formula.',
            )
        )
        + " The results must follow edits on either sheet.",
        wrong={"a range that slides": formula.replace("$", "")},
    )
    return editing(draw, Book(draw, table, listing), job)


TEMPLATES = (
    *(total_column, summary_statistics, multiply_columns, apply_rate),
    *(flag_rows, total_by_group, look_up),
)
