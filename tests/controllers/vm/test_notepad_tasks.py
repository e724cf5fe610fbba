"""`gui/WAA-notepad-v0` through the VM controller."""

import base64
import json
import re
import zlib

import flask
import pytest
from typer.testing import CliRunner

from gui_gym import Task
from gui_gym.cli import make_app
from gui_gym.controllers.vm import VmStart
from gui_gym.runs.doctor import examine
from tests.pages import Played

ID = "gui/WAA-notepad-v0"
OTHER_TASKS = ["write-note", "count-word", "replace-name", "edit-settings", "sort-copy"]
IMPORTED = Task(start=VmStart("imported"), instruction="Try.", evaluator=lambda _: 0)


def test_an_episode_does_not_make_the_next_pass(make, serve):
    played = Played(make(ID, task="append-line", url=serve().url))
    assert "a stand-in" in played.info["backend"]
    for action in played.env.unwrapped.solution():
        played.do(action)
    assert played.info["success"]
    played.reset().do("done()")
    assert (played.info["success"], played.reward) == (False, 0)


@pytest.mark.full
@pytest.mark.parametrize("task", OTHER_TASKS)
def test_each_solution_passes(make, serve, task):
    played = Played(make(ID, task=task, url=serve().url))
    for action in played.env.unwrapped.solution():
        played.do(action)
    assert played.info["success"]


def test_what_is_expected_never_reaches_the_guest(make, serve):
    server, sent = serve(), []

    def overhear(real):
        sent.append(zlib.decompress(base64.b64decode(flask.request.json["command"][-1])).decode())
        return real()

    server.faults["/execute"] = [overhear] * 99
    played = Played(make(ID, task="write-note", url=server.url))
    assert not played.do("done()").info["success"]
    [wanted] = re.findall('"(.*)"', played.observation["instruction"])
    files = (each for each in server.machine.home.rglob("*") if each.is_file())
    assert any("begin_episode" in each for each in sent)
    assert not any(wanted in each for each in (*sent, *(it.read_text() for it in files)))


def test_doctor_probes_the_vm_and_uses_no_task_up(server):
    def run(*words):
        return CliRunner().invoke(
            make_app(), [*words, "--with", f"url={server.url}", "--with", "quiet=0"]
        )

    found = json.loads(run("doctor", "--json").stdout)
    verdicts = {each["probe"]: each["ok"] for each in found}
    assert (verdicts["server"], verdicts["action"], verdicts["tree"]) == (True, True, False)
    found = {each.probe: each for each in examine("gui/Task-v0", task=IMPORTED, url=server.url)}
    assert (found["action"].detail, found["scoring"].ok) == ("wait()", True)
    assert not list(server.machine.home.rglob("played/*"))
    refusal = run("verify", "Task", "--with", f"task={__name__}:IMPORTED").exception
    assert "would make the next pass" in str(refusal)
