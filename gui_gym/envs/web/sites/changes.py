"""The changes that a task asks for. Every other difference in a site's state is a side effect."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gui_gym.envs.web.sites.tables import Table
from gui_gym.rewards import answer_matches


class Prose(str):
    """A wanted text that is compared like an answer, so that a final full stop does not matter."""


@dataclass(frozen=True)
class Change:
    """One row that is to be added, edited or removed, by whatever route."""

    name: str
    table: Table[Any]
    old: Any = None
    """The row that is to go, if any."""

    wanted: Mapping[str, object] | None = None
    """Values of the row that is to come, if any."""

    is_passing: bool = False
    """Whether the row only serves on the way, like a cart's line, and must be gone in the end."""

    def allows(self, row: Any) -> bool:
        """Whether a new row is an attempt at this change, right or wrong."""
        if self.wanted is None or self.old is None:
            return self.wanted is not None
        return bool(
            replace(row, **{key: getattr(self.old, key) for key in self.wanted}) == self.old
        )

    def holds(self) -> bool:
        """Whether the table shows this change now."""
        gone, new = self.table.difference()
        if self.old is not None and self.old not in gone:
            return False
        return self.wanted is None or any(
            all(_fits(getattr(row, key), value) for key, value in self.wanted.items())
            for row in filter(self.allows, new)
        )

    def is_finished(self) -> bool:
        """Whether the episode may end like this."""
        return self.table.difference() == ([], []) if self.is_passing else self.holds()


def added[R: Any](name: str, table: Table[R], /, **wanted: object) -> Change:
    """Ask for one new row. Fields that are not named may hold anything."""
    return Change(name, table, wanted=wanted)


def edited[R: Any](name: str, table: Table[R], row: R, /, **wanted: object) -> Change:
    """Ask for some fields of a row to change. Its other fields must stay."""
    return Change(name, table, row, wanted)


def removed[R: Any](name: str, table: Table[R], row: R) -> Change:
    """Ask for a row to go."""
    return Change(name, table, row)


def has_side_effect(table: Table[Any], changes: Sequence[Change]) -> bool:
    """Whether the table differs from its start in a way that none of the changes accounts for."""
    gone, new = table.difference()
    # Edits come first, since an addition allows any row.
    unused = sorted((c for c in changes if c.table is table), key=lambda c: c.old is None)
    if any(row not in [change.old for change in unused] for row in gone):
        return True
    for row in new:
        index = next((n for n, change in enumerate(unused) if change.allows(row)), None)
        if index is None:
            return True
        del unused[index]
    return False


def _fits(value: object, wanted: object) -> bool:
    if isinstance(wanted, Prose):
        return answer_matches(str(value), wanted)
    if isinstance(wanted, str):
        return str(value).casefold().split() == wanted.casefold().split()
    return value == wanted
