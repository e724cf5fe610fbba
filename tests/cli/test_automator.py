import itertools
import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from gui_gym.errors import ConfigError
from tests.cli.test_commands import PROGRAM, run
from tests.faults.processes import eventually

SECRET = "s3cret/t0ken+="
OBEDIENT = '#!/bin/sh\neval "$2"\n'
"""An automator whose input is the shell script to run."""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my automator").write_text(OBEDIENT)
    Path("my automator").chmod(0o755)


def task(script, expected=1, **more):
    return {"id": script[:20], "input": script, "expected_output": expected, **more}


def play(tasks, *options):
    Path("spec.json").write_text(json.dumps(tasks))
    printed = run("automator", "./my automator", "spec.json", *options)
    [path] = Path("reports").iterdir()
    assert (printed.exit_code, path.suffix) == (0, ".txt")
    return json.loads(path.read_text()), printed.stdout


def has_ended(pid_file):
    try:
        return psutil.Process(int(Path(pid_file).read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_report_is_the_originals():
    wrong = task("""echo '{"a": "48"}'""", {"a": 48})
    report, printed = play([task("""echo '{"b": 2, "a": 1}'; exit 3""", {"a": 1, "b": 2}), wrong])
    failure = {"id": wrong["id"], "description": wrong["input"], "expected_output": {"a": 48}}
    assert report == {
        "total_tasks": 2,
        "passed_tasks": 1,
        "failed_tasks": [failure | {"actual_output": {"a": "48"}}],
    }
    assert "Total tasks: 2, Passed tasks: 1, Failed tasks: 1" in printed


def test_the_arguments_are_the_originals():
    Path("login").write_text("{}")
    script = 'printf "%s\\n" "$@" >> arguments # $(touch never)'
    tasks = [
        task(script, output_schema=None, auth=False),
        task(script, output_schema="a b", auth=True),
        task(script, output_schema={"type": "null"}),
    ]
    play(tasks, "--auth_file", "login")
    assert Path("arguments").read_text().splitlines() == [
        *("-i", script),
        *("-i", script, "-o", "a b", "--auth", str(Path("login").absolute())),
        *("-i", script, "-o", '{"type": "null"}'),
    ]
    assert not Path("never").exists()


def test_one_bad_task_does_not_end_the_run():
    bad = {
        "not JSON": task("echo Starting; echo 1; echo Oops >&2; exit 7"),
        "exit status -9": task("kill -9 $$"),
        "no NaN": task("echo NaN"),
        "too deep": task(f"echo {'[' * 2000}{']' * 2000}"),
        "decode": task("printf '\"\\377\"'"),
        "over 1 MB": task("yes"),
        "could not be started": task("echo \0"),
        "input: this is missing": {"id": "x", "expected_output": 1},
        "must be a mapping": "a task",
    }
    noisy = task("head -c 5000000 /dev/zero >&2; cat; echo 1")
    report, _ = play([*bad.values(), noisy, task("echo null", None)])
    assert (report["total_tasks"], report["passed_tasks"]) == (len(bad) + 2, 2)
    for words, failure in zip(bad, report["failed_tasks"], strict=True):
        assert words in failure["error"]
    assert report["failed_tasks"][0]["stderr"] == "Oops\n"
    assert len(json.dumps(report)) < 10_000


def test_the_time_limit_ends_the_whole_process_group(monkeypatch):
    readings = itertools.chain([0], iter(lambda: 3 * Path("child").exists(), None))
    clock = SimpleNamespace(monotonic=readings.__next__)
    monkeypatch.setattr("gui_gym.runs.automator.time", clock)
    script = "trap '' TERM; sleep 600 & echo $! > new; mv new child; sleep 600"
    report, _ = play([task(script)], "--time-limit", "2")
    assert report["failed_tasks"][0]["error"] == "it took over 2 s"
    assert eventually(lambda: has_ended("child"))


def test_a_child_that_is_left_behind_is_ended_and_not_awaited():
    assert play([task("sleep 600 & echo $! > child; echo 1")])[0]["passed_tasks"] == 1
    assert eventually(lambda: has_ended("child"))


@pytest.mark.parametrize("signal", [pytest.param(2, marks=pytest.mark.full), 9])
def test_nothing_outlives_the_command(signal):
    tasks = [task("echo 1"), task("sleep 600 & echo $! > new; mv new child; wait")]
    Path("spec.json").write_text(json.dumps(tasks))
    with subprocess.Popen([PROGRAM, "automator", "./my automator", "spec.json"]) as command:
        assert eventually(Path("child").exists)
        command.send_signal(signal)
    assert eventually(lambda: has_ended("child"))
    [report] = Path("reports").iterdir()
    assert json.loads(report.read_text())["passed_tasks"] == 1


@pytest.mark.parametrize(
    "login",
    [
        json.dumps({"cookies": [{"name": "id", "value": SECRET}]}),
        json.dumps({"origins": [{"localStorage": [{"value": json.dumps({"token": SECRET})}]}]}),
        f"user=ada\npassword={SECRET}\n",
        SECRET,
    ],
)
def test_secrets_reach_neither_the_report_nor_the_terminal(login):
    Path("login").write_text(login)
    Path("leak").write_text(json.dumps({SECRET: [f"Bearer {SECRET}", "s3cret%2Ft0ken%2B%3D"]}))
    tasks = [
        task("cat leak", auth=True),
        task("cat leak; cat leak >&2; echo"),
        task("echo -; cat leak; cat leak >&2"),
        task('base64 "$4"; base64 "$4" >&2', auth=True),
        task("cat leak", json.loads(Path("leak").read_text())),
    ]
    report, printed = play(tasks, "--auth_file", "login")
    assert "s3cret" not in json.dumps(report) + printed
    assert report["failed_tasks"][0]["actual_output"] == {
        "[secret]": ["Bearer [secret]", "[secret]"]
    }
    assert not {"stdout", "stderr"} & report["failed_tasks"][3].keys()
    assert report["passed_tasks"] == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["./spec.json", "spec.json"], "chmod"),
        (["./my automator", "none.json"], "cannot be read"),
        (["./my automator", "empty.json"], "a spec is a JSON list"),
        (["./my automator", "spec.json", "--auth_file", "none"], "the auth file"),
        (["./my automator", "spec.json", "--time-limit", "nan"], "above 0"),
        (["./my automator", "spec.json", "--reports", "spec.json"], "cannot write a report"),
    ],
)
def test_what_would_fail_every_task_is_refused_first(arguments, words):
    Path("spec.json").write_text(json.dumps([task("touch ran")]))
    Path("empty.json").write_text("[]")
    with pytest.raises(ConfigError, match=words):
        run("automator", *arguments)
    assert not Path("ran").exists()
