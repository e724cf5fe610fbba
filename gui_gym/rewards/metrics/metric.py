"""What every metric shares: loading on demand, checking its task, and placing the blame."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NoReturn, TypeVar

from gui_gym.config import require_extra, unknown
from gui_gym.errors import TaskError
from gui_gym.rewards.office.files import UnreadableError

_T = TypeVar("_T")

_OFFICE_FAMILIES = {"table", "writer", "impress", "preferences", "pages"}


class Rules(dict[str, Any]):
    """A mapping from a task file, in which a missing key is the task's fault."""

    @classmethod
    def of(cls, rules: object) -> "Rules":
        """Wrap a mapping, and refuse anything else."""
        if not isinstance(rules, Mapping):
            raise TaskError(f"a rule must be a mapping, got {rules!r:.80}")
        return cls(rules)

    def __missing__(self, key: str) -> NoReturn:
        raise TaskError(f"the rule {self!r:.200} needs {key!r}")

    def typed(self, key: str, kind: type[_T], default: _T | None = None) -> _T:
        """Return a value that must be of one type."""
        value = self[key] if default is None else self.get(key, default)
        if not isinstance(value, (int, float) if kind is float else kind):
            raise TaskError(f"{key!r} must be of type {kind.__name__}, got {value!r:.80}")
        return value  # type: ignore[return-value]


def choose(kind: str, name: object, choices: Mapping[str, _T]) -> _T:
    """Return what a task file's `name` stands for."""
    if not isinstance(name, str) or name not in choices:
        raise TaskError(unknown(kind, name, choices))
    return choices[name]


class Metric:
    """A score from 0 to 1, as `metric(result, expected, **options)`.

    `function` is `module:name` in this package. Its second parameter, if any, is `golden` for a
    file or `rules` for a mapping, and its options are keyword-only. `fixed` are more arguments.
    """

    def __init__(self, function: str, **fixed: Any) -> None:
        self._reference, self._fixed = function, fixed

    def __call__(self, result: Any, expected: Any = None, **options: Any) -> float:
        self.check(options)
        options |= self._fixed
        if "rules" in self._operands:
            expected = Rules.of(expected)
        given = [expected] * len(self._operands)
        try:
            return float(self._function(result, *given, **options))
        except UnreadableError:
            golden = self._operands.get("golden")
            if golden is None or expected is golden.default:
                return 0.0
        # Comparing the golden file with itself shows whether the result alone was at fault.
        try:
            self._function(expected, expected, **options)
        except UnreadableError as error:
            raise TaskError(f"the expected file is at fault: {error}") from error
        return 0.0

    def check(self, options: Mapping[str, Any]) -> None:
        """Raise `TaskError` for an option that the metric lacks. This imports its libraries."""
        for name in options:
            choose("option", name, self._options)
        for name, option in self._options.items():
            if option.default is option.empty and name not in options:
                raise TaskError(f"the metric needs the option {name!r}")

    @cached_property
    def _function(self) -> Callable[..., Any]:
        if self._reference.partition(":")[0] in _OFFICE_FAMILIES:
            require_extra("office", "openpyxl", "lxml", "rapidfuzz", "pypdf", "json5")
        function: Callable[..., Any] = pkgutil.resolve_name(f"{__package__}.{self._reference}")
        return function

    @cached_property
    def _operands(self) -> dict[str, inspect.Parameter]:
        parameters = list(inspect.signature(self._function).parameters.values())[1:]
        return {each.name: each for each in parameters if each.kind != each.KEYWORD_ONLY}

    @cached_property
    def _options(self) -> dict[str, inspect.Parameter]:
        return {
            name: each
            for name, each in inspect.signature(self._function).parameters.items()
            if each.kind == each.KEYWORD_ONLY and name not in self._fixed
        }
