"""Turning what users type (names, keys, `module:function`) into values, or into a clear error."""

import difflib
import importlib.util
import pkgutil
from collections.abc import Iterable
from typing import Any

from gui_gym.errors import ConfigError, MissingExtraError

_MOST_NAMES_LISTED = 12


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no known `kind`, and which one was probably meant."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    message = f"unknown {kind} {name!r:.80}"
    is_short_list = len(by_folded) <= _MOST_NAMES_LISTED
    folded = str(name)[:80].casefold()
    if nearest := difflib.get_close_matches(folded, by_folded, 1, 0.6 if is_short_list else 0):
        return f"{message}; did you mean {by_folded[nearest[0]]!r}?"
    return f"{message}; choose from: {', '.join(by_folded.values()) or 'none'}"


def load_object(reference: str) -> Any:
    """Import the object that `module:name` refers to."""
    try:
        return pkgutil.resolve_name(reference)
    except (ImportError, AttributeError, ValueError) as error:
        raise ConfigError(
            f"cannot load {reference!r}: {error}. Write module:name, for a module on Python's path"
        ) from error


def require_extra(extra: str, *modules: str) -> None:
    """Raise `SetupError`, naming the extra to install, if one of `modules` is missing."""
    if missing := [module for module in modules if importlib.util.find_spec(module) is None]:
        raise MissingExtraError(
            f'{missing[0]} is not installed. Run `pip install ".[{extra}]"` in the gui-gym folder'
        )
