"""Checking the keyword arguments of `gym.make`."""

import inspect
import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, get_args

from gui_gym.config import load_object, unknown
from gui_gym.elements import Size
from gui_gym.envs.task import Split, Suite, Template
from gui_gym.errors import ConfigError
from gui_gym.settings import Settings, load_settings

MAX_SIDE = 8192
OBSERVABLE = ("screenshot", "a11y")


def load_suite(
    reference: str, options: Mapping[str, Any], env_keywords: Collection[str]
) -> tuple[Suite, Settings]:
    """Share `options` out between the machine's settings and the function that makes the suite."""
    make_suite: Callable[..., Suite] = load_object(reference)
    parameters = inspect.signature(make_suite).parameters
    known = [*env_keywords, *parameters, *Settings.model_fields]
    for key in options:
        if key not in known:
            raise ConfigError(unknown("argument", key, known))
    of_machine = Settings.model_fields.keys() - parameters.keys()
    settings = load_settings(**{k: v for k, v in options.items() if k in of_machine})
    offered = {**options, "settings": settings}
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and offered.get(name) is None:
            raise ConfigError(f"this id needs the argument {name}=")
    return make_suite(**{k: v for k, v in offered.items() if k in parameters}), settings


def read_size(size: Sequence[int]) -> Size:
    """Check a `(width, height)` pair."""
    try:
        checked = Size(*map(operator.index, size))
    except TypeError:
        raise ConfigError(f"size must be (width, height) in whole pixels, got {size!r}") from None
    if not all(1 <= side <= MAX_SIDE for side in checked):
        raise ConfigError(f"each side of size must be from 1 to {MAX_SIDE} pixels, got {size!r}")
    return checked


def read_observe(observe: str | Collection[str]) -> frozenset[str]:
    """Check the name, or names, of what to observe."""
    parts = frozenset([observe] if isinstance(observe, str) else observe)
    for part in parts.difference(OBSERVABLE):
        raise ConfigError(unknown("part to observe", part, OBSERVABLE))
    return parts


def read_max_steps(max_steps: int | None) -> int | None:
    """Check a step budget."""
    if max_steps is not None and not (hasattr(max_steps, "__index__") and max_steps >= 1):
        raise ConfigError(f"max_steps must be a whole number from 1, got {max_steps!r}")
    return max_steps


def templates_in(suite: Suite, split: Split | None) -> dict[str, Template]:
    """Return the suite's templates of one split, by name."""
    if split is not None and split not in get_args(Split):
        raise ConfigError(unknown("split", split, get_args(Split)))
    templates = [each for each in suite.templates if not split or each.split in (None, split)]
    by_name = {each.name: each for each in templates}
    if not templates:
        raise ConfigError(f"this id has no tasks in the split {split!r}")
    if len(by_name) < len(templates):
        raise ConfigError("two tasks have the same name; give each its own name=")
    return by_name
