import subprocess
import sys

import pytest
from gymnasium.utils.env_checker import check_env

from gui_gym.controllers.vm import VmStart
from gui_gym.envs.libreoffice.shared import SAVE
from gui_gym.envs.waa.notepad import suite
from gui_gym.settings import Settings
from tests.controllers.vm.fixtures import machine, serve  # noqa: F401
from tests.envs.revisions import assert_proved, follow, passes, play

ID = "gui/WAA-notepad-v0"
TEMPLATES = {template.name: template for template in suite(Settings()).templates}


def started(make, name):
    env = make(ID, task=name, max_steps=100)
    env.reset(seed=0)
    return env, env.unwrapped.task


@pytest.mark.parametrize("name", TEMPLATES)
def test_every_task_is_proved(make, count, name):
    assert_proved(make(ID), name, count(1, 10))


def test_the_save_dialog_is_focused_only_once_it_has_read_its_folder(make, monkeypatch):
    def name_field():
        env, _ = started(make, "count-word")
        play(env, 'key(keys="ctrl+n")', SAVE)
        field = env.unwrapped.view.find("textbox", "Name")
        return field.value, "focused" in field.states

    assert name_field() == ("", True)
    monkeypatch.setattr("gui_gym.controllers.desktop.x11.Connection.activate", lambda *_: None)
    assert name_field() == ("", False)


def test_it_keeps_gymnasiums_contract(make):
    check_env(make(ID).unwrapped)


def test_it_needs_no_office_library():
    script = (
        "import sys; sys.modules.update(dict.fromkeys(sys.argv[1:]));"
        f"import gymnasium; env = gymnasium.make('gui_gym:{ID}').unwrapped;"
        "[template.draw(0) for template in env.templates]"
    )
    libraries = ["docx", "pptx", "openpyxl", "lxml", "pypdf", "pypdfium2", "rapidfuzz"]
    subprocess.run([sys.executable, "-c", script, *libraries], check=True, timeout=60)


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_file_as_windows_saves_it_passes(name):
    task = TEMPLATES[name].draw(0)
    goal = task.evaluator.goal
    for saved in (goal + b"\n", goal.replace(b"\n", b"\r\n") + b"\r\n", b"\xef\xbb\xbf" + goal):
        assert passes(task, saved)


@pytest.mark.parametrize("name", TEMPLATES)
def test_any_line_that_is_lost_doubled_or_longer_fails(name):
    task = TEMPLATES[name].draw(0)
    lines = task.evaluator.goal.split(b"\n")
    for index, line in enumerate(lines):
        for changed in ([], [line, line], [line + b"0"], [b"1" + line]):
            assert not passes(task, b"\n".join([*lines[:index], *changed, *lines[index + 1 :]]))


def test_the_right_text_under_a_longer_name_fails(make):
    env, task = started(make, "write-note")
    info = follow(env, task.near_misses["a longer file name"])
    assert env.unwrapped.state.controller.list_files() == [f"{task.evaluator.path}.bak"]
    assert not info["success"]


def test_typing_and_deleting_earns_nothing(make, count):
    env, task = started(make, "write-note")
    typing = f'type(text="{task.evaluator.goal.decode()}")'
    for _ in range(count(3, 10)):
        paid, _ = play(env, typing)
        taken, info = play(env, 'key(keys="ctrl+a")', 'key(keys="delete")')
        assert paid == -taken > 0
        assert info["progress"] == 0


def test_work_that_is_never_saved_fails_and_ranks_below_success(make):
    env, task = started(make, "append-line")
    assert follow(env, task.solution, until=SAVE)["milestones"] == "text,order"
    _, info = play(env, "done()")
    assert not info["success"]
    assert 0 < info["progress"] < 1


def test_damage_to_another_line_takes_all_progress(make):
    env, task = started(make, "append-line")
    follow(env, task.solution, until=SAVE)
    _, info = play(env, 'key(keys="ctrl+home")', 'type(text="x")', SAVE, "done()")
    assert (info["progress"], info["success"]) == (0, False)


def test_listing_every_number_earns_nothing(make):
    env, _ = started(make, "count-word")
    numbers = "\\n".join(map(str, range(40)))
    assert play(env, 'key(keys="ctrl+n")', f'type(text="{numbers}")')[0] == 0


def test_the_replace_dialog_passes_and_so_does_another_tab_in_front(make):
    env, task = started(make, "replace-name")
    old, new = task.instruction.split('"')[1::2]
    play(env, 'key(keys="ctrl+h")', f'type(text="{old}")')
    view = env.unwrapped.view
    play(env, view.click("textbox", "Replace with"), f'type(text="{new}")')
    play(env, view.click("checkbox", "Replace all in"))
    play(env, view.click("button", "Replace All"))
    play(env, view.click("button", "Close"), SAVE, 'key(keys="ctrl+n")')
    assert play(env, "done()")[1]["success"]


def test_with_a_vm_the_same_task_runs_there(make, serve):  # noqa: F811
    env = make(ID, url=serve().url, task="append-line", observe="screenshot")
    env.reset(seed=0)
    assert isinstance(env.unwrapped.task.start, VmStart)
    assert follow(env, env.unwrapped.task.solution)["success"]
