"""A site's state: tables of frozen dataclasses, which know how they differ from their start."""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any


class MissingRowError(LookupError):
    """An address names a row that does not exist."""


class Table[R: Any](dict[int, R]):
    """Rows by the keys that addresses use. Checks compare rows by value, and never see a key."""

    def __init__(self, rows: Iterable[R] = ()) -> None:
        super().__init__(enumerate(rows, 1))
        self.opened: set[R] = set()
        """The rows whose own page has been shown."""
        self._last_key = len(self)
        self._at_start = dict(self)

    def __missing__(self, key: int) -> R:
        raise MissingRowError(key)

    def add(self, row: R) -> int:
        """Keep a new row, and return its key."""
        self._last_key += 1
        self[self._last_key] = row
        return self._last_key

    def change(self, key: int, **fields: object) -> R:
        """Give a row new values, and return it."""
        self[key] = replace(self[key], **fields)
        return self[key]

    def remove(self, key: int) -> R:
        """Take a row out, and return it."""
        row = self[key]
        del self[key]
        return row

    def open(self, key: int) -> R:
        """Return a row for its own page."""
        self.opened.add(self[key])
        return self[key]

    def where(self, **fields: object) -> dict[int, R]:
        """Return the rows that have these values."""
        rows: dict[int, R] = self
        for name, value in fields.items():
            rows = {key: row for key, row in rows.items() if getattr(row, name) == value}
        return dict(rows)

    def start(self, chance: random.Random) -> None:
        """End the set-up. Keys and order are drawn anew, so that neither gives a row away."""
        rows = chance.sample(list(self.values()), len(self))
        self.clear()
        self.update(zip(chance.sample(range(1000, 9000), len(rows)), rows, strict=True))
        self._last_key, self._at_start = 9000, dict(self)

    def difference(self) -> tuple[list[R], list[R]]:
        """Return the rows that have gone since the start, and those that are new."""
        before = Counter(row for key, row in self._at_start.items() if self.get(key) is not row)
        after = Counter(row for key, row in self.items() if self._at_start.get(key) is not row)
        return list((before - after).elements()), list((after - before).elements())
