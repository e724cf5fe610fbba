"""Questions that are answered from the data. Any working is allowed, as long as it is not saved."""

from collections.abc import Mapping
from datetime import date

from gui_gym.actions import Done, Scroll
from gui_gym.envs.libreoffice.calc.jobs import file_untouched, opened, reached
from gui_gym.envs.libreoffice.calc.routes import enter
from gui_gym.envs.libreoffice.calc.snapshot import Snapshot
from gui_gym.envs.libreoffice.calc.tables import iso_date, records
from gui_gym.envs.libreoffice.calc.workbooks import Book
from gui_gym.envs.parts import Part, route, with_parts
from gui_gym.envs.task import Draw, Solution, Task, template
from gui_gym.rewards import Milestone, answer_matches
from gui_gym.rewards.answers import Expected
from gui_gym.rewards.office.cells import address

_ROWS_IN_SIGHT, _ROWS_PER_NOTCH = 28, 3


def question(book: Book, ask: str, answer: Expected, part: Part) -> Task:
    """Return the task of giving `answer`, which the route of `part` reads off the screen."""
    task = Task(
        start=opened(book),
        instruction=f"{ask} Do not save any changes to the file.",
        evaluator=lambda state: answer_matches(state.answer, answer),
        max_steps=25,
    )
    return with_parts(task, [part, Part(route(), guards=[file_untouched(book)])])


def _answer_from(cell: str) -> Solution:
    return lambda view: iter([Done(answer=view.find("cell", cell).value)])


@template("train")
def find_record(draw: Draw) -> Task:
    """One value of a record that lies below the first screen."""
    role = draw.choice(("party", "date", "count", "price"))
    table = records(draw, role, sizes=(50, 150))
    index = draw.randrange(_ROWS_IN_SIGHT, len(table.rows))
    value, (row, _) = table.rows[index][role], table.position(role, index)
    record, title = f"{table.record} {table.rows[index]['key']}", table.title(role)
    ask = draw.choice((f"What is the {title} of {record}?", f"Look up the {title} of {record}."))
    form = "the date alone, as YYYY-MM-DD" if role == "date" else "the value alone"
    scroll = Scroll(amount=(row - 5) // _ROWS_PER_NOTCH)
    other = next(each for each in table.values(role) if each != value)
    part = Part(
        route(scroll, _answer_from(table.cell(role, index))),
        [Milestone("in sight", lambda state: row in range(*state.app["rows_in_sight"]))],
        slips={
            "another record's value": route(
                scroll, Done(answer=iso_date(other) if role == "date" else str(other))
            )
        },
    )
    answer = date.fromisoformat(iso_date(value)) if role == "date" else value
    return question(Book(draw, table), f"{ask} Answer with {form}.", answer, part)


@template("test")
def tally_records(draw: Draw) -> Task:
    """A sum over the records that meet two conditions."""
    table = records(draw, "group", "place", "count", "price", sizes=(90, 160))
    group = max(table.distinct("group"), key=table.values("group").count)
    rows = [row for row in table.rows if row["group"] == group]
    if draw.random() < 0.5:
        places = [row["place"] for row in rows]
        role, criterion = "place", max(sorted(set(places)), key=places.count)
        condition, rows = f'"{criterion}"', [row for row in rows if row["place"] == criterion]
    else:
        limit = int(sorted(row["price"] for row in rows)[len(rows) // 2])
        role, criterion = "price", f">={limit}"
        condition, rows = f"at least {limit}", [row for row in rows if row["price"] >= limit]
    answer = sum(row["count"] for row in rows)
    which = f'{table.title("group")} is "{group}" and {table.title(role)} is {condition}'
    ask = draw.choice(
        (
            f"What is the sum of {table.title('count')} over the rows where {which}?",
            f"Add up {table.title('count')} for every {table.record} whose {which}.",
        )
    )

    def is_worked_out(now: Snapshot) -> bool:
        return any(
            sheet["value"].get(position) == answer
            for sheet in now.values()
            for position in sheet.get("formula", ())
        )

    def work_out(criteria: Mapping[str, str]) -> Solution:
        cell = address((table.top, table.whole.right + 2))
        pairs = "".join(f',{table.area(role)},"{text}"' for role, text in criteria.items())
        return route(enter(cell, f"=SUMIFS({table.area('count')}{pairs})"), _answer_from(cell))

    part = Part(
        work_out({"group": group, role: criterion}),
        [reached("worked out", is_worked_out)],
        slips={"a condition left out": work_out({role: criterion})},
    )
    return question(Book(draw, table), f"{ask} Answer with the number alone.", answer, part)


TEMPLATES = (find_record, tally_records)
