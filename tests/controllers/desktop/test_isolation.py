"""The agent reaches nothing of the user's or of ours, under either isolation."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from gui_gym.actions import Key, Type
from gui_gym.controllers.desktop import confine, describe_isolation, isolation
from gui_gym.errors import SetupError
from gui_gym.settings import load_settings
from tests.controllers.desktop.container import ROOT, restricted_container
from tests.controllers.desktop.desktops import calc, notepad, only_in_full, workbook
from tests.pages import loopback_server

ESCAPE = Key(keys="escape")
ISOLATIONS = ["bubblewrap", "landlock"]
# Stands for an agent that has found a way to run code inside LibreOffice.
INTRUDER = """
import mmap, os, socket, subprocess, sys

NO_RESERVE = 0x4000

def works(attempt):
    try:
        attempt()
    except OSError:
        return False
    return True

def probe(_):
    clock = os.environ["FAKETIME_TIMESTAMP_FILE"]
    attempts = {{
        "write at home": lambda: open(os.path.expanduser("~/own"), "w"),
        "read the user's file": lambda: open({secret!r}).read(),
        "write beside it": lambda: open({secret!r} + ".new", "w"),
        "read the checkers": lambda: open({checkers!r}).read(),
        "set the clock": lambda: open(clock, "r+"),
        "remove the clock": lambda: os.remove(clock),
        "find the control channel": lambda: os.listdir("/proc/self/fd"),
        "take all memory": lambda: mmap.mmap(-1, 9 << 30, mmap.MAP_PRIVATE | NO_RESERVE),
        "connect": lambda: socket.create_connection(("127.0.0.1", {port}), 5),
        "start a program": lambda: subprocess.run("/bin/true"),
    }}
    attempts.update({{each: lambda each=each: open(each + "/a.py", "w") for each in sys.path}})
    return [name for name, attempt in attempts.items() if works(attempt)]
"""
EPISODE = """
import os, sys, gymnasium as gym
from gui_gym.controllers.desktop import describe_isolation
from tests.controllers.desktop.desktops import calc, controller_of, task_for
from tests.pages import Played, page_task

def play(task, **settings):
    return Played(gym.make("gui/Task-v0", task=task, **settings))

assert os.statvfs("/dev/shm").f_blocks * os.statvfs("/dev/shm").f_frsize == 64 * 2**20
assert os.system("bwrap --unshare-user --ro-bind / / true 2>/dev/null")
sheet = play(task_for(calc()))
sheet.do('type(text="é\\\\n")', 'key(keys="ctrl+shift+s")', 'type(text="b\\\\n")')
print(sheet.seen[0][0], controller_of(sheet).list_files()[0])
print(describe_isolation(sheet.env.unwrapped.settings))
sheet.env.close()
page = play(page_task("<input aria-label=Name>"), isolation=sys.argv[1])
print(page.do('click(name="Name")', 'type(text="é")').find("textbox").value)
"""


@pytest.fixture
def secret():
    """A file that anyone on the machine may read, in a folder where anyone may write."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        file = Path(folder, "secret.csv")
        file.write_text("classified\n")
        file.chmod(0o666)
        file.parent.chmod(0o777)
        yield file


@pytest.mark.parametrize("kind", [*ISOLATIONS, "none"])
def test_file_dialogs_reach_the_users_files_only_without_isolation(launch, secret, kind):
    editor = launch(notepad("mine"), isolation=kind)
    editor.do(Key(keys="ctrl+shift+s"), Key(keys="ctrl+a"), Type(text=f"{secret}.new\n"))
    assert Path(f"{secret}.new").exists() == (kind == "none")
    editor.reset().do(Key(keys="ctrl+o"), Key(keys="ctrl+l"), Type(text=f"{secret}\n"))
    assert ("classified" in editor.seen["text"]) == (kind == "none")


@pytest.mark.parametrize("kind", ISOLATIONS)
def test_even_code_in_the_application_is_confined(launch, secret, kind):
    with loopback_server(lambda _: "") as (origin, _):
        port = origin.rpartition(":")[2]
        probe = INTRUDER.format(secret=str(secret), checkers=confine.__file__, port=port)
        assert launch(calc(probe=probe), isolation=kind).seen == ["write at home"]


@pytest.mark.parametrize("kind", [only_in_full("bubblewrap"), "landlock"])
def test_formulas_links_and_macros_lead_nowhere(launch, secret, kind):
    sheet = launch(calc(workbook(1, 1)), isolation=kind)
    with loopback_server(lambda _: "classified") as (origin, asked):
        sheet.do(Type(text=f'=WEBSERVICE("{origin}/")\n'))
        sheet.do(Type(text=f"='file://{secret}'#$Sheet1.A1\n"))
        assert sheet.find("cell", "A1").value.startswith(("#", "Err"))
        assert "classified" not in sheet.tree
        sheet.do(ESCAPE, 'click(name="C5")', Type(text=f'=HYPERLINK("{origin}";"Link")\n'))
        sheet.do('key_down(key="ctrl")', 'click(name="C5")', 'key_up(key="ctrl")', ESCAPE)
        assert asked == []
    sheet.do(Key(keys="alt+f11"))
    assert not sheet.names("dialog")
    sheet.do('click(name="Tools")', 'click(name="Macros")')
    assert not [name for name in sheet.names("menuitem") if "Macro" in name and name != "Macros"]


def test_running_without_isolation_takes_a_setting(launch, monkeypatch):
    monkeypatch.setattr(isolation, "_bubblewrap_works", lambda: False)
    assert describe_isolation(load_settings()).startswith("Landlock")
    monkeypatch.setattr(confine, "landlock_version", lambda: 0)
    with pytest.raises(SetupError, match=r"user namespaces.*Landlock.*GUI_GYM_ISOLATION=none"):
        launch(notepad())
    assert describe_isolation(load_settings(isolation="none")).startswith("none")


@pytest.mark.parametrize("as_root", [only_in_full(False), True] if os.geteuid() == 0 else [False])
def test_both_backends_work_where_user_namespaces_are_forbidden(as_root):
    # Chromium's own sandbox needs them, so an ordinary user has to give that up.
    command = [sys.executable, "-c", EPISODE, "auto" if as_root else "none"]
    with restricted_container(as_root) as (launcher, descriptor):
        done = subprocess.run(
            [*launcher, *command], pass_fds=[descriptor], cwd=ROOT, capture_output=True, text=True
        )
    described = "Landlock and seccomp" + ", as a throw-away user" * as_root
    assert done.stdout.splitlines() == ["é Documents/b.xlsx", described, "é"], done.stderr
