"""The table of metrics, against the task files, the cases and the docs."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from gui_gym import ConfigError, TaskError
from gui_gym.rewards.metrics import METRICS, Quirk, upstream_rules
from tests.rewards.metrics import media, test_office, test_values

ROOT = Path(__file__).parents[3]
DATA = ROOT.parent / "shared" / "data"
CASES = [*test_office.CASES, *test_values.CASES, *media.CASES]


def calls(path):
    evaluator = json.loads(path.read_text(encoding="utf-8-sig"))["evaluator"]
    columns = [evaluator.get(key) for key in ("func", "expected", "options")]
    if isinstance(columns[0], str):
        return [columns]
    return zip(*(column or [None] * len(columns[0]) for column in columns), strict=True)


@pytest.mark.skipif(not DATA.exists(), reason="needs the task files of WAA and OSWorld")
def test_every_metric_option_and_rule_of_the_task_files_is_supported():
    files = [*DATA.glob("waa/*/*.json"), *DATA.glob("osworld/*/*.json")]
    assert len(files) == 154 + 141
    for name, expected, options in (call for path in files for call in calls(path)):
        if name != "infeasible":
            metric, rules = METRICS[name], (expected or {}).get("rules")
            for part in metric.split(rules, options or {}):
                metric.check(part.options)
                if rules or not expected:
                    assert metric(None, part.expected, **part.options) == 0


def test_every_metric_has_a_pass_and_a_near_miss():
    for score in (0, 1):
        tried = {case.metric for case in CASES if case.score == score and case.result is not None}
        assert tried == METRICS.keys()


def test_every_metric_and_difference_is_documented():
    page = (ROOT / "docs" / "evaluators.md").read_text(encoding="utf-8")
    assert [name for name in (*METRICS, *Quirk.__members__) if f"`{name}`" not in page] == []


def test_an_unknown_option_is_refused():
    with pytest.raises(TaskError, match="did you mean 'examine_shape'"):
        METRICS["compare_pptx_files"].check({"examine_shapes": False})
    with pytest.raises(TaskError, match="needs the option 'rules'"):
        METRICS["compare_table"](None)


def test_upstream_rules_last_for_their_block():
    with upstream_rules("desktop-env"):
        assert (Quirk.PANDAS_FRAMES.applies, Quirk.SHORTER_LIST.applies) == (True, False)
    assert not Quirk.PANDAS_FRAMES.applies
    with pytest.raises(ConfigError), upstream_rules("waa"):
        pass


def test_the_table_needs_no_office_library_and_a_call_names_the_extra():
    script = """
import sys
sys.modules.update(dict.fromkeys(["openpyxl", "lxml", "pypdf", "pypdfium2", "rapidfuzz"]))
from gui_gym.rewards import compare_table, metrics
print(metrics.METRICS["exact_match"](1, {"expected": 1}))
compare_table("a.xlsx", rules=[])
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert run.stdout == "1.0\n"
    assert "MissingExtraError: openpyxl" in run.stderr
    assert ".[office]" in run.stderr
