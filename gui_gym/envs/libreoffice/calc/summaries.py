"""Tasks that make a chart or a pivot table."""

import math
import statistics
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from gui_gym.actions import Action, Drag
from gui_gym.envs.libreoffice.calc.jobs import Job, editing, reached, selected
from gui_gym.envs.libreoffice.calc.routes import select
from gui_gym.envs.libreoffice.calc.snapshot import SHEET, Claim, Snapshot, facts
from gui_gym.envs.libreoffice.calc.tables import Table, records
from gui_gym.envs.libreoffice.calc.workbooks import Book
from gui_gym.envs.libreoffice.shared import button, fill, keys, menu
from gui_gym.envs.parts import at, press, route
from gui_gym.envs.task import Draw, Solution, Task, View, template
from gui_gym.rewards.office.cells import Area
from gui_gym.rewards.office.workbook import Workbook


class _ChartKind(NamedTuple):
    words: str
    live_type: str
    stored_type: str
    direction: str | None = None


_CHARTS = {
    "Column": _ChartKind("a column chart", "Column", "barChart", "col"),
    "Bar": _ChartKind("a horizontal bar chart", "Column", "barChart", "bar"),
    "Line": _ChartKind("a line chart", "Line", "lineChart"),
    "Pie": _ChartKind("a pie chart", "Pie", "pieChart"),
    "Area": _ChartKind("an area chart", "Area", "areaChart"),
}
_TITLES = ("{} by {}", "{} per {}", "{} for each {}")
_FUNCTIONS: dict[str, tuple[str, Callable[[list[float]], float]]] = {
    "Sum": ("sum", math.fsum),
    "Average": ("average", statistics.fmean),
    "Max": ("maximum", max),
}


@template("train")
def draw_chart(draw: Draw) -> Task:
    """A titled chart of one of two columns of figures."""
    by, (role, other) = draw.choice(("group", "place")), draw.sample(("count", "price"), 2)
    source = records(draw, by, role, other, sizes=(25, 25))
    columns = {each: source.columns[each] for each in (by, role, other)}
    rows = [{each: row[each] for each in columns} for row in source.rows]
    rows = list({row[by]: row for row in rows}.values())
    table = Table(
        source.sheet, columns, rows, source.top, source.left, source.caption, source.header_fill
    )
    name, kind = draw.choice(list(_CHARTS.items()))
    title = draw.choice(_TITLES).format(columns[role].title, columns[by].title.lower())
    data = table.whole._replace(right=table.left + 1)

    def charts(snapshot: Snapshot) -> Any:
        return facts(snapshot, table.sheet, "charts").get(SHEET, ())

    def has_type(now: Snapshot) -> bool:
        wanted = [f"com.sun.star.chart2.{kind.live_type}ChartType"], kind.direction == "bar"
        return [(each["types"], each["sideways"]) for each in charts(now)] == [wanted]

    def is_drawn(saved: Snapshot, _: Workbook) -> bool:
        ranges = [tuple(f"{table.sheet}!{table.area(each)}" for each in (by, role))]
        return [
            (
                (each.type.replace("3D", ""), each.direction, each.title.strip()),
                [(_plain(series.categories), _plain(series.values)) for series in each.series],
            )
            for each in charts(saved)
        ] == [((kind.stored_type, kind.direction, title), ranges)]

    def wizard(cells: Area) -> Solution:
        return route(
            select(cells),
            button("Chart"),
            press(at("option", name)),
            *[button("Next >")] * 3,
            fill("textbox", "Title", title),
            button("Finish"),
            keys("escape"),
        )

    figures, labels = table.title(role), table.title(by)
    job = Job(
        ask=draw.choice(
            (
                f"On this sheet, insert {kind.words} of {figures} alone, with {labels} as its "
                f'categories and the title "{title}".',
                f'Add {kind.words} titled "{title}" to this sheet. Its only series is {figures}, '
                f"and its categories are {labels}.",
            )
        ),
        route=wizard(data),
        milestones=[
            selected("data", table.sheet, data._replace(top=table.top + 1), data),
            reached("chart of the right type", has_type),
            reached("titled", lambda now: [each["title"] for each in charts(now)] == [title]),
        ],
        claims=[Claim(table.sheet, ("charts",))],
        in_file=is_drawn,
        slips={"both columns of figures": wizard(table.whole)},
    )
    return editing(draw, Book(draw, table), job)


def _plain(reference: str) -> str:
    return reference.replace("$", "").replace("'", "")


@template("test")
def pivot_table(draw: Draw) -> Task:
    """One row field and one data field, on a new sheet."""
    by, role = draw.choice(("group", "place")), draw.choice(("count", "price"))
    table = records(draw, by, role, sizes=(25, 80))
    function, (noun, compute) = draw.choice(list(_FUNCTIONS.items()))
    label, figure = (table.columns[each].title for each in (by, role))
    expected = {
        name: compute([row[role] for row in table.rows if row[by] == name])
        for name in table.distinct(by)
    }
    book = Book(draw, table)

    def new_sheets(snapshot: Snapshot) -> list[str]:
        return [name for name in snapshot if name not in book.names]

    def row_fields(now: Snapshot) -> list[list[str]]:
        pivots = (facts(now, name, "pivots").get(SHEET, ()) for name in new_sheets(now))
        return [pivot["rows"] for each in pivots for pivot in each]

    def shows_figures(snapshot: Snapshot) -> bool:
        shown = {
            name: values.get((row, column + 1))
            for values in (facts(snapshot, each, "value") for each in new_sheets(snapshot))
            for (row, column), name in values.items()
        }
        return all(
            isinstance(found := shown.get(name), float) and math.isclose(found, right)
            for name, right in expected.items()
        )

    def is_made(saved: Snapshot, _: Workbook) -> bool:
        pivots = [facts(saved, name, "pivots").get(SHEET, ()) for name in new_sheets(saved)]
        if list(map(len, pivots)) != [1]:
            return False
        [[pivot]] = pivots
        fields = [each for each in (*pivot.rows, *pivot.columns) if each >= 0]
        return (
            pivot.source_sheet == table.sheet
            and [pivot.fields[each] for each in fields] == [label]
            and [(pivot.fields[each.field], each.function) for each in pivot.data]
            == [(figure, function.lower())]
            and shows_figures(saved)
        )

    def layout(chosen: str) -> Solution:
        def choose_function(view: View) -> Iterator[Action]:
            yield view.click("option", f"Sum - {figure}").model_copy(update={"count": 2})
            yield from route(press(at("option", chosen)), button("OK"))(view)

        return route(
            select(table.cell(by)),
            menu("Insert", "Pivot Table..."),
            button("OK"),
            _drag_field(label, "Row Fields"),
            _drag_field(figure, "Data Fields"),
            route() if chosen == "Sum" else choose_function,
            button("OK"),
        )

    job = Job(
        ask=draw.choice(
            (
                f'On a new sheet, make a pivot table with a row for each "{label}" and the {noun} '
                f'of "{figure}" as its only data field.',
                f'Summarize the table in a pivot table on a new sheet: "{label}" as the row field, '
                f'the {noun} of "{figure}" as the data, and no other field.',
            )
        ),
        route=layout(function),
        milestones=[
            reached("rows laid out", lambda now: row_fields(now) == [[label]]),
            reached("figures shown", lambda now: row_fields(now) and shows_figures(now)),
        ],
        claims=[Claim(None)],
        in_file=is_made,
        slips={"another function": layout("Count" if function == "Sum" else "Sum")},
    )
    return editing(draw, book, job)


def _drag_field(field: str, list_name: str) -> Solution:
    def follow(view: View) -> Iterator[Action]:
        x, y = view.find("listbox", list_name).box.center
        yield Drag(id=view.find("option", field).id, name=field, to_x=x, to_y=y)

    return follow


TEMPLATES = (draw_chart, pivot_table)
