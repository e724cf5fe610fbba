"""Searching, sorting and paging a table's rows."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

type Ordering[R] = Callable[[R], Any]

_WORD = re.compile(r"\w+")
_LONGEST_SEARCH = 100


class Listing[R: Any]:
    """One page of rows. `search` finds a phrase in their `text`, or, if none has it, its words."""

    def __init__(
        self, rows: Mapping[int, R], search: str, order: Ordering[R], page: int, size: int = 10
    ) -> None:
        words = _WORD.findall(search[:_LONGEST_SEARCH])
        found = _having(rows, [r"\W+".join(words)] if words else []) or _having(rows, words)
        found.sort(key=lambda item: order(item[1]))
        self.total = len(found)
        self.pages = max(1, math.ceil(self.total / size))
        self.page = min(max(page, 1), self.pages)
        self.skipped = (self.page - 1) * size
        self.rows = found[self.skipped : self.skipped + size]


def ordering[R: Any](choices: Mapping[str, Ordering[R]], name: str) -> Ordering[R]:
    """Return the ordering of that name, or else the first."""
    return choices.get(name) or next(iter(choices.values()))


def given(**filters: object) -> dict[str, object]:
    """Return the filters that have been set."""
    return {name: value for name, value in filters.items() if value}


def _having[R: Any](rows: Mapping[int, R], patterns: Sequence[str]) -> list[tuple[int, R]]:
    """Return the rows in whose text each pattern is found at the start of a word."""
    starts = [re.compile(rf"\b{pattern}", re.IGNORECASE) for pattern in patterns]
    return [(key, row) for key, row in rows.items() if all(s.search(row.text) for s in starts)]
