import itertools
import struct

import numpy as np
import pytest

from gui_gym.controllers.android.adb import Link
from gui_gym.controllers.android.frames import capture
from gui_gym.errors import BackendError

RGB = np.array(
    [[[255, 0, 0], [0, 255, 0], [0, 0, 255]], [[255, 255, 0], [0, 0, 0], [255] * 3]], "u1"
)
RGBA = np.dstack([RGB, np.full((2, 3), 255, "u1")])
FORMATS = {
    1: RGBA,
    2: RGBA,
    3: RGB,
    4: np.array([0xF800, 0x07E0, 0x001F, 0xFFE0, 0, 0xFFFF], "<u2"),
    5: RGBA[..., [2, 1, 0, 3]],
}


def frame(shade, columns=360):
    pixels = np.zeros((800, 360, 4), "u1")
    pixels[:, :columns] = shade
    return struct.pack("<4I", 360, 800, 1, 1) + pixels.tobytes()


def test_either_header_and_every_format(adb, phone):
    for header, format_ in itertools.product([12, 16], FORMATS):
        raw = struct.pack("<4I", 3, 2, format_, 1)[:header] + FORMATS[format_].tobytes()
        phone.faults["screencap"].append(raw)
        assert np.array_equal(capture(Link(adb.client, phone.serial)).pixels(), RGB), raw


@pytest.fixture
def env_of(env_with, phone):
    settings = {**phone.settings, "uiautomator2": False, "observe": "screenshot"}
    return lambda **changes: env_with(**settings | changes)


def test_a_bad_frame_is_tried_again_and_is_never_a_black_screen(env_of, phone):
    env = env_of()
    first, huge = env.reset()[0]["screenshot"], struct.pack("<3I", 2**30, 9, 1)
    for raw in (b"", b"Capturing failed\n", frame(9)[:-7], frame(9) + b"\n", huge):
        phone.faults["screencap"] += [raw] * 2
        assert np.array_equal(env.step("wait(seconds=0)")[0]["screenshot"], first)
    phone.faults["screencap"] += [b""] * 3
    with pytest.raises(BackendError, match="frame"):
        env.step("wait(seconds=0)")
    assert np.array_equal(env.reset()[0]["screenshot"], first)


def test_a_step_waits_for_as_long_as_the_screen_moves_but_not_for_a_caret(
    env_of, phone, monkeypatch
):
    monkeypatch.setattr("gui_gym.controllers.android.controller.RESTLESS_QUIETS", 10**6)
    env = env_of(quiet=0.01)
    env.reset()
    unused = [frame(99)]
    phone.faults["screencap"] += [frame(1), frame(2), frame(3), frame(3, columns=357), *unused]
    assert env.step("back()")[0]["screenshot"][0, 0, 0] == 3
    assert phone.faults["screencap"] == unused


def test_a_screen_that_never_stands_still_is_shown_as_it_is(env_of, phone):
    env = env_of(quiet=0.01)
    env.reset()
    phone.faults["screencap"] += [frame(1), frame(2)] * 50
    assert env.step("back()")[0]["screenshot"].max() in (1, 2)
    assert len(phone.faults["screencap"]) > 80
