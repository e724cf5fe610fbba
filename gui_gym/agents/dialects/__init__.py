"""The ways in which models write actions. Each has a name, and a declared coordinate space."""

from dataclasses import replace
from typing import Any

from gui_gym.agents.dialects import qwen, scripts, tuned
from gui_gym.agents.dialects.dialect import Dialect
from gui_gym.config import unknown
from gui_gym.errors import ConfigError

__all__ = ["DIALECTS", "Dialect", "load_dialect"]

DIALECTS = {**scripts.DIALECTS, **qwen.DIALECTS, **tuned.DIALECTS}


def load_dialect(name: str, **coordinates: Any) -> Dialect:
    """Return a dialect, with any settings of its `Coordinates` changed."""
    dialect = DIALECTS.get(name.lower())
    if dialect is None:
        raise ConfigError(unknown("dialect", name, DIALECTS))
    return replace(dialect, coordinates=dialect.coordinates.but(**coordinates))
