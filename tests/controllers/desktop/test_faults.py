import os
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from gui_gym.actions import Key, Type
from gui_gym.controllers.desktop import Application, controller, office, programs
from gui_gym.errors import BackendError, SetupError, TaskError
from tests.controllers.desktop.desktops import (
    calc,
    controller_of,
    eventually,
    has_ended,
    kill,
    name_of,
    notepad,
    only_in_full,
    process_named,
    processes,
    task_for,
)
from tests.pages import same

OWNER = """
import os, sys, time, gymnasium as gym
from tests.controllers.desktop.desktops import notepad, task_for
env = gym.make("gui/Task-v0", task=task_for(notepad()), isolation=sys.argv[1])
env.reset()
env.unwrapped.announce(0)
if not (child := os.fork()):
    time.sleep(600)
print(env.unwrapped.state.controller.desktop.sandbox.folder, child, flush=True)
time.sleep(600)
"""


@pytest.mark.parametrize("name", ["calc", only_in_full("writer"), "impress"])
def test_an_empty_home_shows_a_document_and_no_welcome(launch, name):
    application = launch(Application(name))
    [window] = [each for each in application.env.unwrapped.elements if each.depth == 0]
    assert window.name == f"Untitled 1 - LibreOffice {name.title()}"
    assert application.names("table" if name == "calc" else "document")
    assert application.info["backend"] == "libreoffice"


def test_the_editor_says_once_that_it_is_a_stand_in(launch, caplog):
    controller._announce_stand_in.cache_clear()
    assert "stand-in" in launch(notepad()).reset().info["backend"]
    assert caplog.text.count("not WAA scores") == 1


def test_a_missing_program_is_named_at_once_with_the_fix(launch, monkeypatch):
    monkeypatch.setitem(programs._NEEDED, "notepad", {"mousepad": "/usr/bin/absent"})
    with pytest.raises(SetupError, match=r"mousepad\. Run `gui-gym setup desktop`"):
        launch(notepad())


def test_nothing_reaches_the_next_episode_or_a_neighbour(launch):
    start = calc()
    sheet, neighbour = launch(start), launch(start)
    first = sheet.observation
    sheet.do(Type(text="mine\n"), 'click(name="A1")', Key(keys="ctrl+c"), Key(keys="ctrl+shift+s"))
    sheet.do(Type(text="copy\n"), 'click(name="View")', 'click(name="Formula Bar")')
    sheet.do(Key(keys="ctrl+h"), 'key_down(key="shift")')
    assert same(sheet.reset().observation, first)
    for each in (sheet, neighbour):
        assert controller_of(each).list_files() == list(start.files)
        assert "disabled" in each.do('click(name="Edit")').find("menuitem", "Paste").states
        assert each.do(Key(keys="escape"), 'click(name="B1")', Type(text="x\n")).seen[0][1] == "x"


@pytest.mark.parametrize(
    ("start", "keys"), [(notepad, "ctrl+q"), only_in_full(calc, "ctrl+q"), (calc, "ctrl+w")]
)
def test_closing_the_application_or_the_document_is_the_agents_failure(launch, start, keys):
    application = launch(start())
    assert "was closed" in application.try_to(Key(keys=keys))
    assert (application.terminated, application.reward) == (True, 0)


def test_hanging_the_application_is_the_agents_failure(launch):
    probe = "def probe(document):\n    while document.Sheets[0].getCellByPosition(0, 0).Value == 7: pass"
    sheet = launch(calc(probe=probe))
    # Only now, since starting may take any time.
    controller_of(sheet).desktop._program._line.settimeout(1)
    assert "stopped responding" in sheet.try_to(Type(text="7\n"))
    assert sheet.terminated


def test_a_probe_that_returns_too_much_is_the_tasks_error(launch, monkeypatch):
    monkeypatch.setattr(office, "MOST_REPLY_BYTES", 2**20)
    with pytest.raises(TaskError, match="over 1 MB"):
        launch(calc(probe="def probe(document): return 'x' * 2**20"))


def test_a_stopped_application_is_no_score(launch):
    editor = launch(notepad())
    process_named(controller_of(editor), "mousepad").suspend()
    with pytest.raises(BackendError, match="stopped by a signal"):
        editor.do("wait()")


@pytest.mark.parametrize("victim", ["Xvfb", "openbox", "mousepad"])
def test_a_killed_program_is_no_score(launch, victim):
    editor = launch(notepad())
    kill(controller_of(editor), victim)
    with pytest.raises(BackendError):
        editor.do("wait()")
    assert editor.reset().do(Type(text="a")).seen["text"] == "a"


def test_a_probe_that_fails_is_the_tasks_error(launch):
    with pytest.raises(TaskError, match="ZeroDivisionError"):
        launch(calc(probe="def probe(document): return 1 / 0"))


def test_an_announced_reset_takes_the_spare_of_any_env(launch):
    start = notepad("text")
    one, other = launch(start), launch(start)
    before = set(psutil.Process().children())
    one.env.unwrapped.announce(0)
    [spare] = set(psutil.Process().children()) - before
    first = other.observation
    assert same(other.reset().observation, first)
    assert processes(controller_of(other))[0] == spare


def test_spares_are_limited_and_everything_goes_at_close(make):
    this = psutil.Process()
    # Earlier tests may have left things that end meanwhile.
    children, threads, descriptors = (
        set(this.children()),
        set(threading.enumerate()),
        this.num_fds(),
    )
    env = make("gui/Task-v0", task=task_for(notepad()), spares=1)
    env.reset()
    folder = env.unwrapped.state.controller.desktop.sandbox.folder
    for seed in range(4):
        env.unwrapped.announce(seed)
    assert eventually(lambda: sum(not has_ended(x) for x in set(this.children()) - children) == 2)
    env.close()
    assert set(this.children()) <= children
    assert set(threading.enumerate()) <= threads
    assert this.num_fds() <= descriptors
    assert not folder.exists()


@pytest.mark.parametrize("isolation", ["bubblewrap", "landlock"])
def test_nothing_outlives_a_killed_owner_even_if_it_forked(isolation):
    command = [sys.executable, "-c", OWNER, isolation]
    with psutil.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[3]
    ) as owner:
        folder, child = owner.stdout.readline().split()
        try:
            started = [each for each in owner.children(recursive=True) if each.pid != int(child)]
            assert {"Xvfb", "mousepad"} <= set(map(name_of, started))
            owner.kill()
            assert eventually(lambda: all(map(has_ended, started)))
        finally:
            owner.terminate()
            psutil.Process(int(child)).kill()
    assert not os.path.lexists(folder)
    assert not any(Path(f"/dev/shm/faketime_shm_{each.pid}").exists() for each in started)
