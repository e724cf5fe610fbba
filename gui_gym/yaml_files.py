"""Settings that users write as YAML: reading them, and saying what is wrong with them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from yaml.composer import Composer

from gui_gym.config import unknown
from gui_gym.errors import ConfigError

MAX_FILE_BYTES = 1 << 20
MOST_VALUES = 500_000
MOST_CHARACTERS = 8 << 20
MOST_DEPTH = 40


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


def validated[ModelT: BaseModel](
    model: type[ModelT], values: Mapping[str, Any], source: object
) -> ModelT:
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
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > MAX_FILE_BYTES:
        raise ConfigError(f"{path}: a file of settings may have at most {MAX_FILE_BYTES} bytes")
    if not isinstance(values := parse_yaml(content, path), dict):
        raise ConfigError(f"{path} must hold `key: value` lines")
    return values


def parse_yaml(text: str | bytes, source: object) -> Any:
    """Read one YAML value."""
    try:
        require_modest(value := yaml.load(text, ModestLoader))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ConfigError(f"{source} is not valid YAML: {describe(error)}") from None
    return value


def describe(error: Exception) -> str:
    """Say in one line why data was refused, without quoting it: it may hold a secret."""
    if isinstance(error, yaml.MarkedYAMLError) and (mark := error.problem_mark):
        return f"line {mark.line + 1}, column {mark.column + 1}: {error.problem}"
    if isinstance(error, RecursionError):
        return f"it is nested more than {MOST_DEPTH} deep"
    return str(error).partition("\n")[0]


class ModestLoader(Composer, yaml.CSafeLoader):
    """Refuses a repeated key, of which YAML would silently keep the last, and what is too large.

    An alias counts as all that it stands for, since a few lines of them can fill any memory.
    """

    def __init__(self, text: Any) -> None:
        yaml.CSafeLoader.__init__(self, text)
        Composer.__init__(self)
        self._depth = self._values = self._characters = 0
        self._anchored: dict[Any, tuple[int, int]] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        event, before = self.peek_event(), (self._values, self._characters)
        self._depth += 1
        if self._depth > MOST_DEPTH + 1:
            raise RecursionError
        node = super().compose_node(parent, index)
        self._depth -= 1
        if not isinstance(event, yaml.AliasEvent):
            self._count(1, len(event.value) if isinstance(event, yaml.ScalarEvent) else 0)
            if isinstance(event, yaml.NodeEvent) and event.anchor:
                self._anchored[node] = (self._values - before[0], self._characters - before[1])
        elif node in self._anchored:
            self._count(*self._anchored[node])
        else:
            raise RecursionError  # It stands inside its own anchor.
        return node

    def compose_mapping_node(self, anchor: Any) -> Any:
        node, names = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in node.value if isinstance(key.value, str)):
            if key.value in names:
                problem = f"{key.value:.80} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            names.add(key.value)
        return node

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except LookupError, AttributeError, TypeError, OverflowError:
            problem = f"this is no {node.tag.rpartition(':')[2]}"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None

    def _count(self, values: int, characters: int) -> None:
        self._values += values
        self._characters += characters
        if self._values > MOST_VALUES or self._characters > MOST_CHARACTERS:
            raise ValueError(f"it holds over {MOST_VALUES:,} values or {MOST_CHARACTERS >> 20} MB")


def require_modest(data: object) -> None:
    """Refuse data that is huge or deep."""
    level, count = [data], 0
    for _ in range(MOST_DEPTH + 1):
        containers = [each for each in level if isinstance(each, dict | list)]
        count += sum(map(len, containers))
        if count > MOST_VALUES:
            raise ValueError(f"it holds over {MOST_VALUES:,} values")
        if not containers:
            return
        level = [
            x for each in containers for x in (each.values() if isinstance(each, dict) else each)
        ]
    raise RecursionError
