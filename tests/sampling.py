"""Tables of cases, of which `make test` runs a part."""

import pytest


def in_full_only(*cases):
    """Mark cases that repeat a kind of check that an unmarked one makes."""
    rows = (each if isinstance(each, tuple) else (each,) for each in cases)
    return [pytest.param(*row, marks=pytest.mark.full) for row in rows]
