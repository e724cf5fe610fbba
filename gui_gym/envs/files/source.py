"""A task file as text and as data, and errors that name the place in it."""

import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NoReturn

import yaml
from pydantic import TypeAdapter, ValidationError

from gui_gym.errors import ConfigError
from gui_gym.rewards.getters.spec import Loading
from gui_gym.yaml_files import ModestLoader, describe, require_modest

MOST_BYTES = 8 << 20


class _Loader(ModestLoader):
    """Keeps `no`, `007`, `1.10`, `12:30` and dates as they were typed."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]


for _kind, _pattern in {
    "bool": "true|false",
    "merge": "<<",
    "null": "null|~|",
    "int": "0|-?[1-9][0-9]{0,17}",
    "float": r"-?(0|[1-9][0-9]{0,8})\.(0|[0-9]{0,5}[1-9])",
}.items():
    _Loader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_kind}", re.compile(rf"({_pattern})\Z"), None
    )


class TaskFile:
    """Read on demand."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.loading = Loading(path.parent)

    @property
    def name(self) -> str:
        """Its folder and its stem, as the benchmarks' own ids are not unique."""
        return f"{self.path.absolute().parent.name}/{self.path.stem}"

    @cached_property
    def text(self) -> str:
        """The content, with Unix line ends and no byte order mark."""
        try:
            if self.path.stat().st_size > MOST_BYTES:
                self.refuse(f"it is over the limit of {MOST_BYTES >> 20} MB")
            return self.path.read_text(encoding="utf-8-sig")
        except OSError as error:
            self.refuse(f"cannot be read: {error.strerror}")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            self.refuse("this is not UTF-8. Save the file as UTF-8", f"line {line}")

    @cached_property
    def data(self) -> Any:
        """The JSON or YAML. Several YAML documents are a list."""
        text = self.text
        try:
            data = json.loads(text) if self.path.suffix.lower() == ".json" else _yaml(text)
            require_modest(data)
        except json.JSONDecodeError as error:
            self.refuse(f"not JSON: {error.msg}", f"line {error.lineno}, column {error.colno}")
        except yaml.YAMLError as error:
            self.refuse(f"not YAML: {describe(error)}")
        except (ValueError, RecursionError) as error:
            self.refuse(describe(error))
        return data

    def validate[T](self, adapter: TypeAdapter[T], data: object) -> T:
        """Check data of this file against a type."""
        try:
            return adapter.validate_python(data, context=self.loading)
        except ValidationError as error:
            problem = error.errors(include_input=False)[0]
        keys = (key for key in problem["loc"] if not re.search(r"[\[(]|^(str|list)$", str(key)))
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
        cause = "this is missing" if problem["type"] == "missing" else problem["msg"]
        return self.refuse(cause.removeprefix("Value error, "), place.removeprefix("."))

    def refuse(self, cause: str, place: str = "") -> NoReturn:
        """Raise the error that every fault of a file becomes."""
        raise ConfigError(f"{self.path}: {place + ': ' if place else ''}{cause}") from None


def _yaml(text: str) -> Any:
    documents = [each for each in yaml.load_all(text, _Loader) if each is not None]
    return documents[0] if len(documents) == 1 else documents
