"""What every metric shares: loading on demand, checking its task, and placing the blame."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

from gui_gym.config import require_extra, unknown
from gui_gym.errors import BackendError, TaskError
from gui_gym.rewards.office.files import UnreadableError

_OFFICE_MODULES = {"table", "writer", "typography", "decks", "impress", "preferences", "pages"}


class Rules(dict[str, Any]):
    """A mapping from a task file, in which a missing key is the task's fault."""

    @classmethod
    def of(cls, rules: object) -> Rules:
        """Wrap a mapping, and refuse anything else."""
        if not isinstance(rules, Mapping):
            raise TaskError(f"a rule must be a mapping, got {rules!r:.80}")
        return cls(rules)

    def __missing__(self, key: str) -> NoReturn:
        raise TaskError(f"the rule {self!r:.200} needs {key!r}")

    def typed[T](self, key: str, kind: type[T], default: T | None = None) -> T:
        """Return a value that must be of one type."""
        value = self[key] if default is None else self.get(key, default)
        if not isinstance(value, (int, float) if kind is float else kind):
            raise TaskError(f"{key!r} must be of type {kind.__name__}, got {value!r:.80}")
        return value  # type: ignore[return-value]


def choose[T](kind: str, name: object, choices: Mapping[str, T]) -> T:
    """Return what a task file's `name` stands for."""
    if not isinstance(name, str) or name not in choices:
        raise TaskError(unknown(kind, name, choices))
    return choices[name]


def measured[T](result: object, kind: type[T]) -> T:
    """Return a getter's value. None stands for something absent, and scores 0."""
    if result is None:
        raise UnreadableError(None, "it does not exist")
    if not isinstance(result, kind):
        raise BackendError(f"the metric needs a {kind.__name__}, but got {result!r:.80}")
    return result


class Part(NamedTuple):
    """One of a metric's rules, to be scored alone as `metric(result, expected, **options)`."""

    label: str
    expected: Any
    options: dict[str, Any]


class Metric:
    """A score from 0 to 1, as `metric(result, expected, **options)`.

    `function` is `module:name` in this package. Its second parameter, if any, is `golden` for a
    file or `rules` for a mapping. Its options are keyword-only, or else listed in its module's
    `OPTIONS`; `fixed` sets some for good.
    `parts` names the option or the rule whose items must all hold.
    """

    def __init__(self, function: str, parts: str = "", **fixed: Any) -> None:
        self._reference, self._parts, self._fixed = function, parts, fixed

    def __call__(self, result: Any, expected: Any = None, **options: Any) -> float:
        self._check_names(options)
        options |= self._fixed
        operand = self._operand
        is_given = operand is not None and (expected is not None or operand.default is not None)
        is_file = is_given and operand is not None and operand.name == "golden"
        given = [expected if is_file else Rules.of(expected)] if is_given else []
        try:
            return float(self._function(result, *given, **options))
        except UnreadableError as error:
            fault = error if error.source is expected else None
            if is_file and (fault := fault or self._fault_in(expected, options)):
                raise TaskError(f"the expected file is at fault: {fault}") from fault
            return 0.0

    def check(self, options: Mapping[str, Any]) -> None:
        """Raise `TaskError` for options that cannot be used. This loads the metric's libraries."""
        self._check_names(options)
        if "rules" in options:
            pkgutil.resolve_name(f"{__package__}.table:parse_rules")(options["rules"])

    def split(self, expected: Any, options: Mapping[str, Any]) -> list[Part]:
        """Return the single rules that make up a check, or just the check if it has none."""
        key = self._parts
        holder = options if key in options else expected
        items = holder.get(key) if isinstance(holder, Mapping) else None
        if not items or not isinstance(items, list | Mapping):
            return [Part("", expected, dict(options))]
        parts = []
        for item in items:
            single = {**holder, key: [item] if isinstance(items, list) else {item: items[item]}}
            label = str(item.get("type", "") if isinstance(item, Mapping) else item)
            pair = (expected, single) if holder is options else (single, dict(options))
            parts.append(Part(label, *pair))
        return parts

    def _fault_in(self, golden: Any, options: Mapping[str, Any]) -> UnreadableError | None:
        """Compare the golden file with itself, lest a bad result hide that it is bad too."""
        try:
            self._function(golden, golden, **options)
        except UnreadableError as error:
            return error
        return None

    def _check_names(self, options: Mapping[str, Any]) -> None:
        for name in options:
            choose("option", name, self._options)
        for name, is_required in self._options.items():
            if is_required and name not in options:
                raise TaskError(f"the metric needs the option {name!r}")

    @cached_property
    def _function(self) -> Callable[..., Any]:
        if self._reference.partition(":")[0] in _OFFICE_MODULES:
            require_extra("office", "openpyxl", "lxml", "rapidfuzz", "pypdf", "pypdfium2")
        function: Callable[..., Any] = pkgutil.resolve_name(f"{__package__}.{self._reference}")
        return function

    @cached_property
    def _operand(self) -> inspect.Parameter | None:
        parameters = inspect.signature(self._function).parameters
        return parameters.get("golden") or parameters.get("rules")

    @cached_property
    def _options(self) -> dict[str, bool]:
        """Whether each option is required."""
        options: dict[str, bool] = {}
        for name, each in inspect.signature(self._function).parameters.items():
            if each.kind == each.VAR_KEYWORD:
                options |= dict.fromkeys(self._function.__globals__["OPTIONS"], False)
            elif each.kind == each.KEYWORD_ONLY and name not in self._fixed:
                options[name] = each.default is each.empty
        return options
