"""Moments at which a fault looks like the agent's failure, too short for chance to find often."""

import itertools
import subprocess
import time
from types import SimpleNamespace

import psutil
import pytest

from gui_gym import BackendError
from gui_gym.controllers.desktop import activity
from gui_gym.controllers.desktop.editor import Editor
from gui_gym.controllers.vm import VmStart
from gui_gym.errors import ApplicationLostError
from gui_gym.runs.rollout import Job, play
from tests.controllers.desktop.desktops import controller_of, notepad, process_named, task_for
from tests.faults.processes import eventually
from tests.pages import Played
from tests.switchboard import Switchboard, switch_env, switch_task, toggle


def test_an_application_that_is_stopped_in_mid_answer_has_not_been_hung(make, monkeypatch):
    editor = Played(make("gui/Task-v0", task=task_for(notepad())))
    process = process_named(controller_of(editor), "mousepad")

    def look(*_):
        process.suspend()
        assert eventually(lambda: process.status() == psutil.STATUS_STOPPED)
        raise TimeoutError

    monkeypatch.setattr(Editor, "look", look)
    with pytest.raises(BackendError, match="stopped by a signal"):
        editor.do("wait()")


def test_the_time_for_which_the_owner_was_stopped_is_not_the_applications(monkeypatch):
    hours = itertools.chain([0], itertools.repeat(3600))
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + next(hours), sleep=time.sleep)
    monkeypatch.setattr(activity, "time", clock)
    watcher = activity.Activity()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as idler:
        watcher.watch(idler.pid)
        assert watcher.await_idle(60)
    watcher.close()


@pytest.mark.parametrize(("losses", "ending"), [(1, "done"), (2, "lost")])
def test_on_a_vm_only_a_loss_that_comes_back_is_the_agents(monkeypatch, losses, ending):
    def lose_if_due(board, what):
        if what in board.faults:
            board.faults.remove(what)
            raise ApplicationLostError("the editor was closed")

    board = Switchboard(faults=["a"] * losses)
    monkeypatch.setattr(Switchboard, "_maybe_fail", lose_if_due)
    monkeypatch.setattr(Switchboard, "reset", lambda board, _: setattr(board, "on", set()))
    monkeypatch.setattr(VmStart, "make_controller", lambda _, *it: board.make_controller(*it))
    agent = SimpleNamespace(reply=lambda turn: [toggle("a"), "done()"][len(turn.replies)])
    [episode] = play([switch_env(switch_task(start=VmStart("bare")))], agent, [Job(0)])
    assert (episode.steps[-1].ending, episode.unscored) == (ending, "")
