"""The metrics of Windows Agent Arena and OSWorld, by the names that their task files use."""

from collections.abc import Mapping, Sequence
from typing import Any

from gui_gym.rewards.metrics.metric import Metric
from gui_gym.rewards.metrics.upstream import Quirk, upstream_rules
from gui_gym.rewards.office.files import Source

__all__ = ["METRICS", "Metric", "Quirk", "compare_table", "upstream_rules"]

METRICS: dict[str, Metric] = {"compare_table": Metric("table:compare")}


def compare_table(
    result: Source, expected: Source = None, *, rules: Sequence[Mapping[str, Any]]
) -> float:
    """Return 1.0 if every rule holds for the xlsx file `result`, else 0.0.

    A missing or corrupt result scores 0. A bad rule or expected file raises `TaskError`.
    docs/evaluators.md lists the rules.
    """
    return METRICS["compare_table"](result, expected, rules=rules)
