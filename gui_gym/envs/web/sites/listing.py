"""Searching, sorting and paging a table's rows."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any, Generic

from gui_gym.envs.web.sites.tables import R

Ordering = Callable[[R], Any]

_WORD = re.compile(r"\w+")


class Listing(Generic[R]):
    """One page of rows. Each word of `search` must begin a word of a row's `text`."""

    def __init__(
        self, rows: Mapping[int, R], search: str, order: Ordering[R], page: int, size: int = 10
    ) -> None:
        found = list(rows.items())
        for word in set(_WORD.findall(search)):
            start = re.compile(rf"\b{word}", re.IGNORECASE)
            found = [(key, row) for key, row in found if start.search(row.text)]
        found.sort(key=lambda item: order(item[1]))
        self.total = len(found)
        self.pages = max(1, math.ceil(self.total / size))
        self.page = min(max(page, 1), self.pages)
        self.skipped = (self.page - 1) * size
        self.rows = found[self.skipped : self.skipped + size]


def ordering(choices: Mapping[str, Ordering[R]], name: str) -> Ordering[R]:
    """Return the ordering of that name, or else the first."""
    return choices.get(name) or next(iter(choices.values()))


def given(**filters: object) -> dict[str, object]:
    """Return the filters that have been set."""
    return {name: value for name, value in filters.items() if value}
