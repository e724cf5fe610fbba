"""Settings that users write as YAML: reading them, and saying what is wrong with them."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from gui_gym.config import unknown
from gui_gym.errors import ConfigError

ModelT = TypeVar("ModelT", bound=BaseModel)


class Section(BaseModel):
    """A mapping of settings. An unknown key is answered with the nearest known one."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key in ("key", "api_key"):
                raise ValueError("an API key belongs in a variable or in .env, not among these")
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
        return values


def validated(model: type[ModelT], values: Mapping[str, Any], source: object) -> ModelT:
    """Make `model`, or raise `ConfigError` with the first problem and its place."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ")
    if problem["loc"] and problem["type"] not in ("missing", "value_error"):
        message += f", got {problem['input']!r:.80}"
    raise ConfigError(": ".join(map(str, [source, *problem["loc"], message])))


def read_mapping(path: Path) -> dict[str, Any]:
    """Read a file of `key: value` lines."""
    try:
        values = parse_yaml(path.read_bytes(), path)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    if not isinstance(values, dict):
        raise ConfigError(f"{path} must hold `key: value` lines")
    return values


def parse_yaml(text: str | bytes, source: object) -> Any:
    """Read one YAML value."""
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ConfigError(f"{source} is not valid YAML: {error}") from None


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which YAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        for key, number in Counter(str(key.value) for key, _ in node.value).items():
            if number > 1:
                raise yaml.YAMLError(f"{key} is given twice")
        return super().construct_mapping(node, deep)
