import importlib.util
import json
import subprocess
import sys
from pathlib import Path

from typer.testing import CliRunner

from gui_gym.cli import make_app
from tests.switchboard import switch_task

PROGRAM = Path(sys.executable).with_name("gui-gym")
UNPASSABLE = switch_task(evaluator=lambda _: 0)


def run(*arguments, **keywords):
    return CliRunner().invoke(make_app(), arguments, catch_exceptions=False, **keywords)


def test_list_shows_every_miniwob_page_and_which_are_guided():
    rows = json.loads(run("list", "--json").stdout)
    miniwob = [row for row in rows if "MiniWoB" in row["id"]]
    assert len(miniwob) >= 130
    assert sum(bool(row["milestones"] and row["solutions"]) for row in miniwob) >= 20
    assert "gui/Web-page-v0" in run("list", "web-*").stdout


def test_doctor_probes_each_part():
    result = run("doctor", "Web-form", "--json")
    probes = {finding["probe"]: finding["ok"] for finding in json.loads(result.stdout)}
    assert (result.exit_code, probes) == (
        0,
        dict.fromkeys(["start", "screenshot", "tree", "action", "scoring"], True),
    )


def test_doctor_names_the_fix():
    result = run("doctor", "Web-form", env={"GUI_GYM_BROWSER": "no-such-browser"})
    assert (result.exit_code, "Correct or unset GUI_GYM_BROWSER" in result.stdout) == (1, True)


def test_verify_passes_a_right_task_and_fails_a_wrong_one():
    assert run("verify", "miniwob-enter-text", "--seeds", "1").exit_code == 0
    result = run("verify", "Task", "--with", f"task={__name__}:UNPASSABLE")
    assert (result.exit_code, "the solution returns 0.5" in result.stdout) == (1, True)


def test_a_mistake_is_one_line_and_no_traceback():
    result = subprocess.run(
        [PROGRAM, "verify", "gui/Web-from-v0"], capture_output=True, text=True, check=False
    )
    assert (result.returncode, result.stderr) == (
        1,
        "Error: unknown id 'gui/Web-from-v0'; did you mean 'gui/Web-form-v0'?\n",
    )


def test_list_and_doctor_name_a_missing_extra_and_go_on(monkeypatch):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(
        "importlib.util.find_spec", lambda name: None if name == "openpyxl" else find_spec(name)
    )
    rows = {
        row["id"]: row for row in json.loads(run("list", "*-calc", "Web-form", "--json").stdout)
    }
    assert ".[office]" in rows["gui/LibreOffice-calc-v0"]["needs"]
    assert rows["gui/Web-form-v0"]["tasks"]
    [finding] = json.loads(run("doctor", "LibreOffice-calc", "--json").stdout)
    assert (finding["ok"], ".[office]" in finding["fix"]) == (False, True)


def test_a_command_imports_no_other():
    program = """
import atexit, sys
from gui_gym.cli import main
atexit.register(lambda: print(sorted(name for name in sys.modules if "gui_gym.cli." in name)))
main()"""
    said = subprocess.check_output([sys.executable, "-c", program, "view", "--help"], text=True)
    assert said.splitlines()[-1] == "['gui_gym.cli.report', 'gui_gym.cli.shared']"
