"""The faults of the benchmarks' own metrics, which are mended unless asked for."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from enum import Enum, auto
from typing import Literal

from gui_gym.config import unknown
from gui_gym.errors import ConfigError

Upstream = Literal["published", "desktop-env"]
"""WAA and the OSWorld of its time, or OSWorld's `desktop-env` 1.0.2."""


class Quirk(Enum):
    """One way in which upstream scores wrongly. docs/evaluators.md describes each."""

    PANDAS_FRAMES = auto()
    MISSING_CSV = auto()
    UNREAD_BOOLEANS = auto()
    UNREAD_TEXT_CELLS = auto()
    PATTERN_BACKGROUND = auto()
    STORED_STYLES = auto()
    UNREAD_CONDITIONS = auto()
    CONDITION_REPLACES_STYLE = auto()
    STORED_LINES = auto()
    SCROLLED_FREEZE = auto()
    UNMATCHED_VALIDATIONS = auto()
    CHART_DETAILS = auto()
    SAME_SOURCE = auto()
    EMPTY_COLLECTIONS = auto()
    UNREAD_RUNS = auto()
    DIRECT_FORMATTING = auto()
    RUN_BY_RUN = auto()
    LINES_AS_SET = auto()
    ANY_DIGIT = auto()
    EMPTY_PASSES = auto()
    UNCHECKED_REST = auto()
    UNREAD_HIGHLIGHTS = auto()
    SHORTER_LIST = auto()
    UNREAD_BACKGROUNDS = auto()
    STRICT_SLIDES = auto()
    SHALLOW_SHAPES = auto()
    IDLE_OPTIONS = auto()
    SHIFTED_HEX = auto()
    OLD_TREE = auto()
    RAW_SIMILARITY = auto()
    SUMMED_DISTANCE = auto()
    SUBSTRINGS = auto()
    BYTE_ORDER_MARK = auto()
    STRICT_SETTINGS = auto()
    VLC_DEFAULTS = auto()
    EXACT_COOKIE_HOST = auto()
    EXPERIMENT_LIST = auto()

    @property
    def applies(self) -> bool:
        """Whether the caller has asked for this fault, through `upstream_rules`."""
        return self in _in_force.get()


_MENDED_IN_DESKTOP_ENV = {
    *(Quirk.UNREAD_TEXT_CELLS, Quirk.PATTERN_BACKGROUND, Quirk.SHORTER_LIST, Quirk.OLD_TREE),
    *(Quirk.UNREAD_BACKGROUNDS, Quirk.STRICT_SLIDES, Quirk.SUMMED_DISTANCE),
}
_in_force: ContextVar[frozenset[Quirk]] = ContextVar("quirks", default=frozenset())


def quirks_of(upstream: Upstream) -> frozenset[Quirk]:
    """Return the faults that one version has."""
    if upstream not in ("published", "desktop-env"):
        raise ConfigError(unknown("upstream", upstream, ["published", "desktop-env"]))
    return frozenset(Quirk) - (_MENDED_IN_DESKTOP_ENV if upstream == "desktop-env" else set())


@contextlib.contextmanager
def upstream_rules(which: Upstream | Quirk = "published") -> Iterator[None]:
    """Score as upstream does, or with just one of its faults, in this thread and this block."""
    token = _in_force.set(frozenset([which]) if isinstance(which, Quirk) else quirks_of(which))
    try:
        yield
    finally:
        _in_force.reset(token)


def graded(similarity: float, passes: bool) -> float:
    """Score a likeness. Right work is seldom exactly alike, and wrong work is never unalike."""
    return min(max(similarity, 0.0), 1.0) if Quirk.RAW_SIMILARITY.applies else float(passes)
