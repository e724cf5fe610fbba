"""What reaches the device. Its shell rejects any line that a real one would interpret."""

import itertools
import string

import pytest
from hypothesis import strategies as st

from gui_gym.actions import Type
from gui_gym.controllers.android import AndroidStart
from gui_gym.errors import ActionError, SetupError
from gui_gym.parsing import parse_action
from tests.controllers.android.apps import CLOCK, NOTES
from tests.controllers.android.device import LAUNCHER
from tests.controllers.android.screens import Widget
from tests.damage import fuzz


@pytest.fixture
def typing(env_with, phone):
    def typing(**arguments):
        env = env_with(**phone.settings, observe="a11y", **arguments).unwrapped
        env.reset()
        env.step('click(name="Note")')
        return env

    return typing


def test_scenario_28_any_text_is_typed_exactly(typing, phone):
    env = typing()
    phone.clipboard = "the user's"
    for text in ("שלום", "ö", "100%s", "a$b & 'c'", "x\nü%s\n👍 `id`"):
        phone.focus.text = ""
        assert env.step(Type(text=text))[0]["last_error"] == ""
        assert phone.focus.text == env.elements[0].value == text
        assert phone.clipboard == "the user's"


@pytest.mark.parametrize("asked", [{}, {"uiautomator2": True}])
def test_a_phone_runs_the_open_server_only_if_asked(env_with, plug_in, asked):
    _, info = env_with(**plug_in(is_emulator=False).settings, **asked).reset()
    assert ("without uiautomator2" in info["backend"]) == (not asked)


def test_scenario_28_without_the_server_it_is_exact_or_refused_before_any_is_sent(typing, phone):
    phone.can_run_server = False
    env = typing()
    for text in ("שלום", "first line\nthen ö"):
        observation, *_, info = env.step(Type(text=text))
        assert "cannot be typed without uiautomator2" in observation["last_error"]
    assert "without uiautomator2" in info["backend"]
    assert (phone.focus.text, env.elements[0].name, env.elements[0].value) == ("", "Note", "")
    env.step(Type(text="100%s a$b & 'c'"))
    assert phone.focus.text == env.elements[0].value == "100%s a$b & 'c'"


def test_ascii_survives_the_shell_and_input_text(typing, phone, count):
    controller = typing().state.controller

    @fuzz(count(15, 200), st.text("%s '\"\\$;\n-a"), st.sampled_from([0, 0, 498, 499, 500]))
    def _(text, padding):
        phone.focus.text, text = "", "x" * padding + text
        controller.perform(Type(text=text))
        assert phone.focus.text == text

    phone.focus.text, longest = "", (string.punctuation * 400)[:10_000]
    controller.perform(Type(text=longest))
    assert phone.focus.text == longest


@pytest.mark.parametrize("has_server", [True, False])
def test_keys_and_chords(typing, phone, has_server):
    env = typing(uiautomator2=has_server)
    env.step('type(text="old")')
    for keys in ("ctrl+a", "n", "?", "x", "backspace", "home"):
        assert env.step(f'key(keys="{keys}")')[0]["last_error"] == ""
    assert (phone.focus.text, phone.keys[-1]) == ("n?", 122)


REFUSED = [
    ('key(keys="ctrl+a")', "before Android 13"),
    ('key(keys="ctrl+?")', "no '[?]' key"),
    ('click(x=1, y=1, button="right")', "use long_press"),
    ("move(x=1, y=1)", "move is not possible"),
    ('open_app(name="Solitaire; reboot")', f"no app is named 'Solitaire; reboot'.*{NOTES}"),
    ('open_app(name="google")', "no app is named"),
    ('open_app(name="android")', "several apps"),
]


def test_what_cannot_be_done_is_refused_and_nothing_is_sent(typing, phone):
    phone.properties["ro.build.version.sdk"] = "30"
    env = typing(uiautomator2=False)
    phone.commands.clear()
    for action, cause in REFUSED:
        with pytest.raises(ActionError, match=cause):
            env.state.controller.perform(parse_action(action))
    assert not {words[0] for words in phone.commands} & {"input", "am"}


def test_gestures(typing, phone):
    env = typing()
    for action in ("long_press(x=9, y=99)", "drag(x=9, y=99, to_x=300, to_y=99)", "scroll()"):
        env.step(action)
    env.step('scroll(direction="left", amount=2, x=0, y=5)')
    env.step("click(x=0, y=799, count=2)")
    assert phone.swipes == [
        (9, 99, 9, 99, 1000),
        (9, 99, 300, 99, 500),
        (180, 400, 180, 160, 500),
        (36, 5, 108, 5, 500),
    ]
    assert phone.taps[-2:] == [(0, 799)] * 2


def test_a_scroll_at_an_edge_stays_on_the_screen_and_never_becomes_a_tap(typing, phone):
    env = typing()
    for amount, (direction, y) in itertools.product((1, 3, 100), (("down", 0), ("up", 799))):
        phone.swipes.clear()
        env.step(f'scroll(direction="{direction}", amount={amount}, x=9, y={y})')
        assert 1 <= len(phone.swipes) <= 10
        assert all(
            0 <= end < 800 and abs(end - start) >= 39 for _, start, _, end, _ in phone.swipes
        )


def test_apps_back_and_home(typing, phone):
    env = typing()
    assert env.step('open_app(name="Google Clock")')[0]["last_error"] == ""
    env.step('click(name="Timer")')
    env.step("back()")
    assert (phone.package, env.elements[0].name) == (CLOCK, "Timer")
    env.step("home()")
    assert phone.package == LAUNCHER
    phone.commands.clear()
    env.reset()
    assert ["am", "force-stop", CLOCK] in phone.commands


def test_a_start_falls_back_on_the_icons_activity_and_names_a_missing_app(env_with, phone):
    phone.install("com.example.shop", lambda _: [Widget("Shop")], ".New")
    with env_with(AndroidStart("com.example.shop/.Old"), **phone.settings) as env:
        assert '"Shop"' in env.reset()[0]["a11y"]
    with pytest.raises(SetupError, match=r"'com\.example\.gone'.* is not installed"):
        env_with(AndroidStart("com.example.gone"), **phone.settings).reset()


@pytest.mark.parametrize(
    ("real", "shown", "point", "expected"),
    [
        ((1440, 3040), (606, 1280), (414, 1069), (984, 2539)),
        ((720, 1600), (360, 800), (100, 300), (200, 600)),
    ],
)
def test_scenario_22_pixels_boxes_and_taps_share_one_system(
    env_with, plug_in, real, shown, point, expected
):
    phone = plug_in(size=real)
    env = env_with(**phone.settings, size=shown).unwrapped
    before = env.reset()[0]["screenshot"]
    env.step("click(x={}, y={})".format(*point))
    assert phone.taps == [pytest.approx(expected, abs=1)]
    env.step('click(name="Note")')
    after = env.step('type(text="Hello")')[0]["screenshot"]
    assert env.elements[0].box == (0, 0, shown[0], shown[1] // 16)
    rows = (before != after).any(axis=(1, 2)).nonzero()[0]
    assert (after.shape, 0 < rows.max() < shown[1] // 16) == ((*shown[::-1], 3), True)


def test_taps_follow_a_rotation(typing, phone):
    env = typing()
    phone.size = (800, 360)
    env.step("wait(seconds=0)")
    env.step("click(x=359, y=799)")
    assert phone.taps[-1] == (798, 359)
