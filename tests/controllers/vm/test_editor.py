"""Input and the Notepad start, on real mousepad."""

import string
import time

import pytest

from gui_gym.actions import Click, Type
from gui_gym.controllers.desktop import Application
from gui_gym.controllers.vm import on_vm
from gui_gym.controllers.vm.inside import screen
from gui_gym.errors import BackendError, ConfigError
from tests.controllers.vm.machine import wait_until
from tests.pages import Played

NOTE = "Documents/note.txt"
POINTER = """
import ctypes
def main():
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display, found = ctypes.c_void_p(x11.XOpenDisplay(None)), [ctypes.c_long() for _ in range(7)]
    x11.XQueryPointer(display, x11.XDefaultRootWindow(display), *map(ctypes.byref, found))
    return found[2].value, found[3].value, found[6].value
"""


@pytest.fixture
def editor(vm_env, serve):
    def editor(text="", **arguments):
        start = on_vm(Application("notepad", {NOTE: text.encode()}, NOTE))
        return Played(vm_env(start, url=serve().url, quiet=None, **arguments))

    return editor


def pointer(played):
    """Its place, and the mask of the keys and buttons that are held."""
    return played.env.unwrapped.state.controller.guest.python(POINTER)


def test_typed_text_is_exact_and_never_code(editor, machine):
    played = editor()
    text = (
        f'=IF(A1<5,"a","b") {string.printable[:95]}\n\t\'); open("ran", "w") # $(touch ran) %PATH%\n'
        f"Привет é É 你好 👍 {''.join(map(chr, range(0x4E00, 0x4E00 + 400)))}"
    )
    played.do(Type(text=text), 'key(keys="ctrl+s")')
    wait_until(lambda: not played.do("wait(seconds=0)").seen["title"].startswith("*"))
    assert played.seen == {"title": "note.txt - Mousepad", "text": text}
    assert played.env.unwrapped.state.controller.read_file(NOTE).decode() == text
    assert not list(machine.home.rglob("ran"))


@pytest.mark.full
def test_menus_clicks_and_drags_at_another_size(editor):
    played = editor("one two three", size=(400, 300))
    assert played.pixels.shape == (300, 400, 3)
    assert played.find("window").box == (0, 0, 400, 300)
    x, y, *_ = played.find("textbox").box
    word = f"x={x + 6}, y={y + 4}"
    played.do(f"click({word}, count=2)", 'type(text="1")')
    assert played.seen["text"] == "1 two three"
    played.do(f"drag(x={x + 1}, y={y + 4}, to_x=390, to_y={y + 4})", 'type(text="all")')
    assert played.seen["text"] == "all"
    played.do('click(name="Search")', 'click(name="Find and Replace...")')
    assert played.find("textbox", "Search for").states == ("focused",)


@pytest.mark.full
def test_two_quick_clicks_are_no_double_click(editor):
    played = editor("one two")
    x, y, *_ = played.find("textbox").box
    controller = played.env.unwrapped.state.controller
    for _ in range(2):
        controller.perform(Click(x=x + 10, y=y + 8))
    assert played.do('type(text="-")').seen["text"] == "o-ne two"


def test_corners_land_exactly_and_what_is_beyond_is_refused(vm_env, server):
    played = Played(vm_env(url=server.url))
    for x, y in ((0, 0), (799, 599)):
        assert pointer(played.do(f"click(x={x}, y={y})")) == [x, y, 0]
    for target in ("x=800, y=600", "x=-1, y=5", "x=NaN, y=5"):
        assert played.try_to(f"click({target})")
    assert "not possible on a VM" in played.try_to("back()")
    assert pointer(played) == [799, 599, 0]


def test_reset_lets_go_of_keys_and_buttons(vm_env, server):
    played = Played(vm_env(url=server.url, size=(200, 100)))
    played.do("move(x=50, y=50)", 'key_down(key="shift")', "mouse_down()")
    assert pointer(played) == [202, 303, 0x101]
    assert pointer(played.reset()) == [400, 300, 0]


@pytest.mark.full
def test_an_episode_leaves_nothing_and_the_users_files_are_kept(editor, machine):
    documents = machine.home / "Documents"
    for name in ("note.txt", "theirs.txt"):
        (documents / name).write_text("the user's")
    played = editor("first")
    controller = played.env.unwrapped.state.controller
    played.do('key(keys="ctrl+a")', 'key(keys="ctrl+x")', 'type(text="new")')
    played.do('key(keys="ctrl+shift+s")', 'type(text="copy\\n")')
    assert controller.list_files() == ["Documents/copy.txt", NOTE]
    played.reset().do('key(keys="ctrl+v")')
    assert (played.seen["text"], controller.list_files()) == ("first", [NOTE])
    played.env.close()
    assert {each.name: each.read_text() for each in documents.iterdir()} == {
        "note.txt": "the user's",
        "theirs.txt": "the user's",
    }
    assert [each.read_text() for each in machine.home.rglob("copy.txt")] == ["new"]


def test_the_screen_must_stand_still_for_longer_after_a_key_that_can_press_a_button(
    vm_env, server, monkeypatch
):
    played, waits = Played(vm_env(url=server.url)), []
    guest = played.env.unwrapped.state.controller.guest
    monkeypatch.setattr(guest, "settling", (0.1, 5))
    monkeypatch.setattr(guest, "on_screen", lambda *given: waits.append(given[-2]) or (800, 600))
    played.do('key(keys="a")', 'key(keys="alt+s")', 'type(text="a\\n")', "done()")
    assert waits == [0.1, 0.35, 0.35, 1.1]


@pytest.mark.full
def test_a_step_outlasts_a_button_that_a_key_pressed(editor):
    played = editor("new").do('key(keys="ctrl+shift+s")', 'key(keys="ctrl+a")')
    played.do('type(text="late.txt\\n")')
    assert played.env.unwrapped.state.app["title"].endswith("late.txt - Mousepad")


def test_closing_the_editor_is_the_agents_failure(editor):
    played = editor(evaluator=lambda _: 1)
    assert played.try_to('key(keys="alt+f4")') == "the editor was closed"
    assert (played.terminated, played.reward) == (True, 0)


@pytest.mark.parametrize("action", ['key(keys="alt+f4")', "wait(seconds=0)", "done()"])
def test_an_editor_that_ends_between_actions_is_no_score(editor, action):
    played = editor(evaluator=lambda _: 1)
    guest = played.env.unwrapped.state.controller.guest
    guest.on_screen("kill_class", "mousepad.Mousepad", guest.patience)
    with pytest.raises(BackendError, match="ended while no action"):
        played.do(action)


def test_only_notepad_starts_move_to_a_vm():
    with pytest.raises(ConfigError, match="not calc"):
        on_vm(Application("calc"))


class Flickering:
    """A screen of 8x2 pixels whose first `width` columns change for `seconds`."""

    def __init__(self, width, seconds):
        self.width, self.ends, self.looks = width, time.monotonic() + seconds, 0

    def catch_up(self, _):
        return True

    def frame(self):
        self.looks += time.monotonic() < self.ends
        return (bytes([self.looks]) * 4 * self.width).ljust(32, b"\0") * 2, 32


@pytest.mark.parametrize(
    ("width", "seconds", "outlasts"), [(8, 0.4, True), (2, 30, False), (8, 30, False)]
)
def test_settling_outlasts_an_animation_but_not_a_caret_or_a_film(width, seconds, outlasts):
    desktop, deadline = Flickering(width, seconds), time.monotonic() + (0.5 if width == 8 else 30)
    screen._settle(desktop, 0.1, deadline)
    assert (time.monotonic() > desktop.ends) == outlasts
