"""Tables of generated records, and where they lie on their sheets."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, NamedTuple

from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import WINDOWS_EPOCH

from gui_gym.envs.libreoffice.calc.domains import DOMAINS, PERIODS, ROLES
from gui_gym.envs.task import Draw
from gui_gym.envs.words import CITIES, COMPANIES, FAMILY_NAMES, GIVEN_NAMES
from gui_gym.rewards.office.cells import LAST_ROW, Area, Position, address

Row = Mapping[str, Any]
"""Values by the role of their column. A date is its serial number."""
Rows = Sequence[Row]

ISO_DATE = "yyyy-mm-dd"
_NEW_YEAR_2021 = 44197
_HEADER_FILLS = ("DDEBF7", "E2EFDA", "FFF2CC", "FCE4D6", "D9D9D9", "E4DFEC")


class Column(NamedTuple):
    """A column, which is blank where the rows have no value for it."""

    title: str
    number_format: str = "General"
    make: Callable[[Draw], Any] | None = None
    """Draws a value, unless the column's values name the rows."""


@dataclass(frozen=True)
class Table:
    """A header row at `top` and `left`, with rows below it."""

    sheet: str
    columns: Mapping[str, Column]
    rows: Rows
    top: int = 1
    left: int = 1
    caption: str = ""
    """Stands two rows above the header."""
    header_fill: str | None = _HEADER_FILLS[0]
    """Without one, the header is plain text."""
    record: str = "row"
    """What instructions call a row."""

    @property
    def whole(self) -> Area:
        """The header and the rows."""
        right = self.left + len(self.columns) - 1
        return Area(self.top, self.left, self.top + len(self.rows), right)

    @property
    def header(self) -> Area:
        """The header row."""
        return self.whole._replace(bottom=self.top)

    def title(self, role: str) -> str:
        """Return a column's heading, quoted as instructions give it."""
        return f'"{self.columns[role].title}"'

    def values(self, role: str) -> list[Any]:
        """Return a column's values."""
        return [row[role] for row in self.rows]

    def distinct(self, role: str) -> list[Any]:
        """Return a column's different values, in order."""
        return sorted(set(self.values(role)))

    def position(self, role: str, index: int = 0) -> Position:
        """Return where a value lies. The header is at index -1."""
        return self.top + 1 + index, self.left + list(self.columns).index(role)

    def cell(self, role: str, index: int = 0) -> str:
        """Return the name of a value's cell."""
        return address(self.position(role, index))

    def area(self, role: str, index: int | None = None) -> Area:
        """Return the cells of a column below the header, or one of them."""
        first, last = (0, len(self.rows) - 1) if index is None else (index, index)
        return Area(*self.position(role, first), *self.position(role, last))

    def full_column(self, role: str) -> Area:
        """Return the sheet's column that holds one of the table's."""
        return self.area(role)._replace(top=1, bottom=LAST_ROW)

    def anchored(self, area: Area) -> str:
        """Return an absolute reference, with the sheet's name."""
        left, right = get_column_letter(area.left), get_column_letter(area.right)
        return f"${self.sheet}.${left}${area.top}:${right}${area.bottom}"

    def with_column(self, role: str, column: Column) -> Table:
        """Return the table with this column changed, or added on the right."""
        return replace(self, columns={**self.columns, role: column})

    def redrawn(self, draw: Draw) -> Table:
        """Return the same table with other data."""
        makers = {role: column.make for role, column in self.columns.items() if column.make}
        rows = [{**row, **{role: make(draw) for role, make in makers.items()}} for row in self.rows]
        return replace(self, rows=rows)

    def beside(self, columns: Mapping[str, Column], rows: Rows, sheet: str = "") -> Table:
        """Return a table in the same style: on the right of this one, or on its own sheet."""
        top, left = (1, 1) if sheet else (self.top, self.whole.right + 2)
        return Table(sheet or self.sheet, columns, rows, top, left, header_fill=self.header_fill)


def iso_date(serial: int) -> str:
    """Return a date as the tables show it."""
    return (WINDOWS_EPOCH + timedelta(serial)).date().isoformat()


def records(
    draw: Draw, *needed: str, sizes: tuple[int, int] = (10, 19), without: Collection[str] = ()
) -> Table:
    """Draw a table with a key, the `needed` columns and a few others. `total` comes blank."""
    sheet = draw.word(list(DOMAINS))
    domain, period = DOMAINS[sheet], draw.choice(PERIODS)
    columns = _columns(draw, sheet, period)
    spare = [role for role in ROLES[1:-1] if role not in (*needed, *without)]
    others = draw.sample(spare, max(0, draw.randint(4, 6) - len(needed)))
    roles = [role for role in ROLES[1:-1] if role in (*needed, *others)]
    draw.shuffle(roles)
    roles = ["key", *roles, *["total"] * ("total" in needed)]
    numbers = sorted(draw.sample(range(1001, 9999), draw.randint(*sizes)))
    has_caption = draw.random() < 0.4
    table = Table(
        sheet,
        {role: columns[role] for role in roles},
        [{"key": f"{domain.prefix}-{number}"} for number in numbers],
        top=3 if has_caption else 1,
        left=draw.choice((1, 2)) if has_caption else 1,
        caption=f"{sheet} {period}" * has_caption,
        header_fill=draw.choice(_HEADER_FILLS),
        record=domain.record,
    )
    while True:
        table = table.redrawn(draw)
        if all(len(table.distinct(role)) >= 3 for role in roles if columns[role].make):
            return table


def _columns(draw: Draw, sheet: str, period: str) -> dict[str, Column]:
    domain = DOMAINS[sheet]
    given, family = draw.vocabulary(GIVEN_NAMES), draw.vocabulary(FAMILY_NAMES)
    people = [f"{draw.choice(given)} {draw.choice(family)}" for _ in range(24)]
    parties = draw.vocabulary(COMPANIES) if domain.of_companies else people
    groups = draw.sample(domain.groups.split(", "), draw.randint(4, 6))
    places = draw.words(CITIES, draw.randint(3, 5))
    new_year = _NEW_YEAR_2021 + 365 * PERIODS.index(period)
    cents = [100 * bound for bound in domain.prices]
    kinds: dict[str, tuple[str, Callable[[Draw], Any] | None]] = {
        "key": ("General", None),
        "party": ("General", lambda draw: draw.choice(parties)),
        "group": ("General", lambda draw: draw.choice(groups)),
        "place": ("General", lambda draw: draw.choice(places)),
        "date": (ISO_DATE, lambda draw: new_year + draw.randrange(365)),
        "count": ("General", lambda draw: draw.randint(*domain.counts)),
        "price": ("0.00", lambda draw: draw.randint(*cents) / 100),
        "share": ("0.0%", lambda draw: draw.randint(5, 600) / 1000),
        "total": ("0.00", None),
    }
    titles = zip(ROLES, domain.titles.split(", "), strict=True)
    return {role: Column(title, *kinds[role]) for role, title in titles}
