"""Checking what a task file says when it is loaded, so that no mistake waits for an episode."""

import difflib
import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, create_model, model_validator

from gui_gym.config import unknown
from gui_gym.errors import ConfigError

_MISSPELT = 0.8
_REMARKS = ("name", "comment", "note")

ANY_CASE = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)
"""For a choice among fixed words."""


@dataclass
class Loading:
    """The context in which a task is validated."""

    folder: Path
    """The task file's. No other file of this machine can be named."""

    urls: list[str] = field(default_factory=list)
    """Collects what the task downloads."""


def plain(key: object) -> str:
    """Spell a key so that `maxSteps`, `max-steps` and `Max_Steps` are the same."""
    return "".join(filter(str.isalnum, str(key))).casefold()


class Spec(BaseModel):
    """A mapping in a task file. An unknown key is ignored, unless it looks like a misspelling."""

    model_config = ConfigDict(
        frozen=True, arbitrary_types_allowed=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    is_strict: ClassVar[bool] = False
    """Whether to refuse an unknown or empty key, where leaving it out would weaken a check."""

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            raise ConfigError(f"this must be a mapping of keys to values, not {data!r:.60}")
        known = {plain(name): name for name in cls.model_fields}
        absent = known.keys() - map(plain, data)
        values: dict[str, Any] = {}
        for key, value in data.items():
            if name := known.get(plain(key)):
                if name in values:
                    raise ConfigError(f"{key!r} is given twice")
                if value is None and cls.is_strict:
                    raise ConfigError(f"{key!r} has no value")
                values[name] = value
            elif cls.is_strict and plain(key) not in _REMARKS:
                raise ConfigError(unknown("key", key, (x.rstrip("_") for x in cls.model_fields)))
            elif meant := difflib.get_close_matches(plain(key)[:80], absent, 1, _MISSPELT):
                raise ConfigError(f"unknown key {key!r}; did you mean {known[meant[0]]!r}?")
        return {name: value for name, value in values.items() if value is not None}


def arguments_for(function: Callable[..., Any], given: object, loading: Loading) -> dict[str, Any]:
    """Validate a mapping against the keyword-only parameters of a step or getter."""
    return dict(_parameters_of(function).model_validate(given, context=loading))


@functools.cache
def _parameters_of(function: Callable[..., Any]) -> type[Spec]:
    fields: dict[str, Any] = {
        name: (each.annotation, ... if each.default is each.empty else each.default)
        for name, each in inspect.signature(function).parameters.items()
        if each.kind == each.KEYWORD_ONLY
    }
    return create_model("Parameters", __base__=Spec, **fields)


def as_list(value: Any) -> list[Any]:
    """Take one item as a list of one."""
    return value if isinstance(value, list) else [value]
