"""The `evaluator` of a WAA or OSWorld task, and the milestones that follow from it."""

import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gui_gym.config import unknown
from gui_gym.envs.files.episode import look_again, look_at, memory_of
from gui_gym.envs.files.steps import Stage, WrittenStep, run_steps
from gui_gym.errors import ConfigError, TaskError
from gui_gym.rewards import Milestone, State
from gui_gym.rewards.getters import GETTERS, Look, Reading, When, WrittenReading
from gui_gym.rewards.getters.spec import ANY_CASE, Spec, as_list
from gui_gym.rewards.metrics import METRICS, Part, upstream_rules
from gui_gym.rewards.milestones import Check

INFEASIBLE = "infeasible"


def _known_metric(name: str) -> str:
    if name not in METRICS and name != INFEASIBLE:
        raise ConfigError(unknown("metric", name, METRICS))
    return name


def _items(written: Any) -> list[Any]:
    return [each or None for each in as_list(written)]


MetricName = Annotated[str, AfterValidator(_known_metric)]


def check_metric(metric: str, options: Mapping[str, Any], has_expected: bool) -> None:
    """Refuse what a metric cannot use, before an episode is scored 0 for it."""
    try:
        METRICS[metric].check(options)
    except TaskError as error:
        raise ConfigError(f"{metric}: {error}") from error
    try:
        if not has_expected:
            METRICS[metric](None, None, **options)
    except TaskError as error:
        raise ConfigError(f"{metric} needs an expected value or a golden file") from error


@dataclass(frozen=True, eq=False)
class Comparison:
    """One metric, and what it is given."""

    metric: str
    result: Reading
    expected: Reading | None
    options: Mapping[str, Any]

    @property
    def when(self) -> When:
        """How often it may be made."""
        return max(self.result.when, self.expected.when if self.expected else When.GIVEN)

    def note_given(self, state: State) -> None:
        """Read at reset what does not depend on the agent, such as today's date."""
        if self.expected and self.expected.when == When.GIVEN:
            self._expected(state, look_at(state))

    def score(self, state: State, look: Look, part: Part | None = None) -> float:
        """Compare, by all rules or by one. A result that is absent scores 0."""
        if (result := self.result(look)) is None:
            return 0.0
        expected = self._expected(state, look)
        if part and isinstance(expected, Mapping):
            expected = part.expected or expected
        if expected is None and self.expected:
            return 0.0  # It was a file in the guest, which the agent has removed.
        options = part.options if part else self.options
        return memory_of(state).latest(
            (self, id(part), look.is_upstream),
            (result, expected),
            lambda: METRICS[self.metric](result, expected, **options),
        )

    def rules(self) -> Iterator[tuple[str, Check]]:
        """Yield each of its rules as a check of its own, with a label."""
        is_rule = self.expected is not None and self.expected.type == "rule"
        written = self.expected.arguments["rules"] if self.expected and is_rule else None
        parts = METRICS[self.metric].split(written, self.options)
        for part in parts:
            yield part.label or self.metric, self._holds(part if len(parts) > 1 else None)

    def _holds(self, part: Part | None) -> Check:
        return lambda state: self.score(state, look_at(state), part) >= 1

    def _expected(self, state: State, look: Look) -> Any:
        if (reading := self.expected) is None:
            return None
        if reading.when != When.GIVEN:
            return reading(look)
        # The look is kept too, since its scratch folder may hold the files.
        return memory_of(state).first(reading, lambda: (look, reading(look)))[1]


class Evaluator(Spec):
    """As it is written. Where `func` is a list, the others are lists of the same length."""

    func: Annotated[list[MetricName], BeforeValidator(as_list), Field(min_length=1)]
    result: Annotated[list[WrittenReading | None], BeforeValidator(_items)] = []  # noqa: RUF012
    expected: Annotated[list[WrittenReading | None], BeforeValidator(_items)] = []  # noqa: RUF012
    options: Annotated[list[dict[str, Any] | None], BeforeValidator(_items)] = []  # noqa: RUF012
    conj: Annotated[Literal["and", "or"], ANY_CASE] = "and"
    postconfig: list[WrittenStep] = []  # noqa: RUF012

    @property
    def is_feasible(self) -> bool:
        """Whether the task can be done."""
        return self.func != [INFEASIBLE]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.is_feasible:
            return self
        if INFEASIBLE in self.func:
            raise ConfigError(f"{INFEASIBLE!r} cannot stand beside other metrics")
        for key in ("result", "expected", "options"):
            items = getattr(self, key)
            if any(items) and len(items) != len(self.func):
                raise ConfigError(f"{key} has {len(items)} items, but func has {len(self.func)}")
        if not self.result or None in self.result:
            raise ConfigError("each metric needs a `result`")
        for each in self.comparisons():
            check_metric(each.metric, each.options, each.expected is not None)
        return self

    def comparisons(self) -> list[Comparison]:
        """Pair each metric with what it is given."""
        nothing = [None] * len(self.func)
        expected = self.expected if any(self.expected) else nothing
        options = self.options if any(self.options) else nothing
        return [
            Comparison(metric, result, wanted, keywords or {})
            for metric, result, wanted, keywords in zip(
                self.func, self.result, expected, options, strict=False
            )
            if result and self.is_feasible
        ]


class Scorer:
    """Scores episodes by an evaluator."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self.postconfig = evaluator.postconfig
        self.comparisons = evaluator.comparisons()

    def final_look(self, state: State) -> Look:
        """Run `postconfig`, once in an episode, and look at what it leaves."""
        memory_of(state).first("postconfig", lambda: self._close(state))
        return look_at(state)

    def score(self, state: State) -> float:
        """Score the end of an episode."""
        return self._combined(state, self.final_look(state))

    def upstream_score(self, state: State) -> float:
        """Score it with the faults of the benchmark's getters and metrics."""
        look = self.final_look(state).as_upstream()
        with upstream_rules():
            return self._combined(state, look)

    def is_solved(self, state: State) -> bool:
        """Whether the guest passes as it is, as far as that can be told without changing it."""
        needs = any if self._evaluator.conj == "or" else all
        return needs(
            each.when < When.END and each.score(state, look_at(state)) >= 1
            for each in self.comparisons
        )

    def milestones(self, given: set[str]) -> list[Milestone]:
        """The result files that are not `given` exist, and each rule holds of what is stored."""
        files = [
            x.result.arguments["path"][0] for x in self.comparisons if x.result.type == "vm_file"
        ]
        milestones = [_made(path) for path in dict.fromkeys(files) if path not in given]
        quick = [each for each in self.comparisons if each.when <= When.EVERY_STEP]
        if self._evaluator.conj == "or":
            is_quick = quick and len(quick) == len(self.comparisons)
            return [Milestone("a check passes", self.is_solved)] if is_quick else []
        rules = (rule for each in quick for rule in each.rules())
        return milestones + [
            Milestone(f"rule {number}: {label}".replace(",", ""), check)
            for number, (label, check) in enumerate(rules, 1)
        ]

    def _close(self, state: State) -> None:
        stage = Stage(look_at(state), is_closing=True)
        stage.pause(max(GETTERS[each.result.type].lag for each in self.comparisons))
        run_steps(self.postconfig, stage)
        look_again(state)

    def _combined(self, state: State, look: Look) -> float:
        scores = [each.score(state, look) for each in self.comparisons]
        if self._evaluator.conj == "or":
            return max(scores)
        return statistics.fmean(scores) if all(scores) else 0.0


def _made(path: str) -> Milestone:
    name = f"{PureWindowsPath(path).name} is made".replace(",", "")
    return Milestone(name, lambda state: bool(look_at(state).file(path)))
