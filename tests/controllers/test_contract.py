"""What every controller promises. `-k NAME` runs it against one."""

import socket
import string
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gui_gym.actions import Click, Key, KeyDown, KeyUp, Type, Wait
from gui_gym.elements import Box, find_all
from gui_gym.errors import ActionError, BackendError
from gui_gym.settings import load_settings
from tests.controllers.contract.subject import all_subjects

SUBJECTS = all_subjects()


class Driver:
    def __init__(self, subject):
        self.subject = subject
        settings = load_settings(**subject.settings)
        self.controller = subject.start.make_controller(subject.size, settings)

    def reset(self):
        self.controller.reset(self.subject.start)
        return self.look()

    def look(self):
        self.screen = self.controller.observe(screenshot=True, tree=True)
        return self.screen

    def do(self, *actions):
        """Read the tree only after the last action, since a VM's takes long."""
        for action in actions[:-1]:
            self.controller.perform(action)
            self.controller.observe(screenshot=True, tree=False)
        self.controller.perform(actions[-1])
        return self.look()

    @property
    def field(self):
        [field] = find_all(self.screen.elements, *self.subject.text_field)
        return field

    def write(self, text):
        x, y = self.field.point
        return self.do(Click(x=x, y=y), Type(text=text))


def same(first, second):
    return first.elements == second.elements and np.array_equal(first.screenshot, second.screenshot)


@pytest.fixture(scope="module", params=SUBJECTS)
def subject(request):
    with SUBJECTS[request.param]() as subject:
        yield subject


@pytest.fixture(scope="module")
def shared(subject):
    driver = Driver(subject)
    yield driver
    driver.controller.close()


@pytest.fixture
def driver(shared):
    shared.reset()
    return shared


def test_constructing_and_closing_start_and_contact_nothing(subject, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("started a program"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("made a connection"))
    controller = Driver(subject).controller
    controller.close()
    controller.close()


def test_a_screen_is_well_formed(driver):
    screen, (width, height) = driver.screen, driver.subject.size
    assert driver.controller.backend
    assert (screen.screenshot.shape, screen.screenshot.dtype) == ((height, width, 3), np.uint8)
    assert screen.screenshot.min() < screen.screenshot.max()
    assert [each.id for each in screen.elements] == list(range(1, len(screen.elements) + 1))
    depths = [-1, *(each.depth for each in screen.elements)]
    assert max(np.diff(depths)) == 1
    for element in screen.elements:
        x, y, wide, tall = element.box
        assert 0 <= x < x + wide <= width
        assert 0 <= y < y + tall <= height
        assert element.box.contains(*element.point)
    assert not screen.cut


def test_looking_changes_nothing_and_shares_no_array(driver):
    first = driver.write("a")
    second = driver.look()
    assert not np.shares_memory(first.screenshot, second.screenshot)
    assert first.elements == second.elements
    assert same(first, second) or not driver.subject.is_deterministic
    assert driver.controller.observe(screenshot=False, tree=True).elements == first.elements
    assert driver.controller.observe(screenshot=True, tree=False).screenshot is not None


@pytest.mark.parametrize(
    "text",
    [string.ascii_letters + string.digits + string.punctuation + " \\n\nend", "Привет é 你好 👍"],
    ids=["ascii", "unicode"],
)
def test_typed_text_is_exact_and_drawn_inside_the_fields_box(driver, text):
    before = driver.screen.screenshot
    after = driver.write(text).screenshot
    assert driver.field.value == text
    x, y, width, height = driver.field.box
    assert (before != after)[y : y + height, x : x + width].any()


def test_chords_and_held_keys_work(driver):
    if driver.subject.has_keyboard:
        driver.write("old")
        driver.do(Key(keys="ctrl+a"), KeyDown(key="shift"), Key(keys="n"), KeyUp(key="shift"))
        driver.do(Key(keys="e"), Key(keys="plus"), Key(keys="x"), Key(keys="backspace"))
        assert driver.field.value == "Ne+"
    else:
        with pytest.raises(ActionError):
            driver.do(KeyDown(key="shift"))


def test_an_unsupported_action_is_refused_and_does_nothing(driver):
    before = driver.write("kept")
    with pytest.raises(ActionError, match=driver.subject.unsupported.verb):
        driver.controller.perform(driver.subject.unsupported)
    assert driver.do(Wait(seconds=0)).elements == before.elements


def test_a_click_in_a_corner_is_no_error(driver):
    screen = Box(0, 0, *driver.subject.size)
    assert driver.do(
        Click(x=0, y=screen.height - 1), Click(x=screen.width - 1, y=screen.height - 1)
    )


def test_a_reset_leaves_nothing_whether_it_was_announced_or_not(shared):
    first = shared.reset()
    written = shared.write("secret")
    if shared.subject.has_keyboard:
        shared.do(KeyDown(key="shift"))
    shared.controller.prepare(shared.subject.start)
    again = shared.reset()
    assert shared.field.value == ""
    replayed = shared.write("secret")
    assert shared.field.value == "secret"
    if shared.subject.is_deterministic:
        assert same(first, again)
        assert same(written, replayed)


def test_it_outlives_the_thread_that_started_it_and_restarts_after_close(shared):
    shared.controller.close()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(shared.reset).result()
    shared.write("here")
    assert shared.field.value == "here"


def test_a_broken_backend_is_an_error_and_a_reset_mends_it(driver):
    if driver.subject.sabotage is None:
        pytest.skip("this backend is not ours to break")
    driver.subject.sabotage(driver.controller)
    with pytest.raises(BackendError):
        driver.do(Type(text="lost"), Wait())
    driver.reset()
    driver.write("back")
    assert driver.field.value == "back"
