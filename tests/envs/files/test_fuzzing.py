"""Whatever a task file holds, it gives tasks or a `ConfigError`."""

import contextlib
import json

import pytest
import yaml

from gui_gym import ConfigError, load_tasks
from gui_gym.envs.files.gestures import MOST_GESTURES, gestures_of
from tests.damage import cpu_seconds, damaged, fuzz, reshaped
from tests.envs.files.samples import SAVE, arena_task, step, write
from tests.spa import SINGLE

CHECKS = {
    "success": [{"not": {"shows": "a"}}, {"answer": 2}],
    "milestones": [{"name": "a", "element": {"role": "button"}, "weight": 2}],
    "solution": ["done()"],
}
FILE = {"file": "a", "metric": "compare_text_file", "golden": {"text": "a"}}
STEPS = [{"download": {"url": "http://a.test/a", "dest": "a"}}, "dir", {"sleep": 1}]
OURS = [
    {"instruction": "Go.", "start": start, **CHECKS, "guards": [{"name": "b", **guard}]}
    for start, guard in [
        ({"page": "http://a.test/", "origins": ["http://b.test"], "more_tabs": ["/b"]}, {"script": "a", "at": "/c"}),
        ({"open": "a.csv", "files": {"a.csv": {"text": "1"}}}, {"cell": "A1", "changed": False}),
        ({"vm": "any", "setup": STEPS, "applications": ["vlc"]}, FILE),
        ({"android": "home", "commands": ["ls", ["ls"]]}, {"setting": "global/a", "matches": "a"}),
    ]
]  # fmt: skip
OPENADAPT = {"name": "Go.", "setup": STEPS, "evaluate": [{"check": "command", "run": "dir"}]}
OSWORLD = arena_task(
    [step("download", files=[{"url": "http://a.test/a", "path": "a.xlsx"}]), step("open", path="a.xlsx")],
    postconfig=[step("execute", command=SAVE)],
    func="compare_table",
    result={"type": "vm_file", "path": "a.xlsx"},
    expected={"type": "cloud_file", "path": "http://a.test/b"},
    options={"rules": [{"type": "sheet_data", "sheet_idx0": 0, "sheet_idx1": "EI0"}]},
) | {"id": "1"}  # fmt: skip
DATA = {"yaml": [*OURS, OPENADAPT], "json": [arena_task(), OSWORLD]}
TEXTS = {
    "yaml": list(map(yaml.safe_dump, DATA["yaml"])),
    "json": list(map(json.dumps, DATA["json"])),
    "csv": [SINGLE],
}
WORDS = ["!!int ", "!!bool ", "!!timestamp ", "!!set ", "!!binary ", "&a ", "*a", "<<: ", "\\ud800"]


def load(path, content):
    with contextlib.suppress(ConfigError):
        for task in load_tasks(write(path, content)):
            task.instruction.encode()


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::SyntaxWarning")
@pytest.mark.parametrize("suffix", TEXTS)
def test_damaged_text(suffix, tmp_path, count):
    path = tmp_path / f"a.{suffix}"
    assert all(load_tasks(write(path, each)) for each in TEXTS[suffix])
    fuzz(count(20, 700), damaged(TEXTS[suffix], WORDS))(lambda text: load(path, text))


@pytest.mark.parametrize("suffix", DATA)
def test_values_of_the_wrong_kind(suffix, tmp_path, count):
    fuzz(count(30, 1200), reshaped(DATA[suffix]))(lambda x: load(tmp_path / f"a.{suffix}", x))


def gestures(source):
    return gestures_of(["python", "-c", source])


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::SyntaxWarning")
def test_a_damaged_pyautogui_line_is_gestures_or_left_to_a_vm(count):
    lines = [
        SAVE[2],
        "pyautogui.press(['a'], presses=2); pyautogui.scroll(-2); pyautogui.click(1, 2)",
    ]

    @fuzz(count(20, 700), damaged(lines))
    def _(source):
        assert len(gestures(source) or ()) <= MOST_GESTURES

    assert len(gestures(f"pyautogui.press('a', {MOST_GESTURES})")) == MOST_GESTURES
    assert gestures(f"pyautogui.press('a', {10**15})") is None


def test_a_long_text_is_read_quickly(tmp_path):
    path = write(tmp_path / "a.json", arena_task() | {"source": "--proxy-server=" * 30_000})
    assert cpu_seconds(lambda: load_tasks(path)) < 5
