import contextlib
import subprocess
import time

import pytest

from gui_gym.controllers.android.sockets import polling
from gui_gym.errors import BackendError, ServiceError, SetupError
from gui_gym.runs.rollout import Job, play
from tests.controllers.android.adbd import AdbServer
from tests.controllers.android.device import Phone
from tests.controllers.android.programs import Result

EMPTY = {"result": '<?xml version="1.0"?>\r\n<hierarchy rotation="0" />'}
NULL_ROOT = Result("", "ERROR: null root node returned by UiTestAutomationBridge.\n")
NO_TREE = [
    (True, "dumpWindowHierarchy", EMPTY),
    (True, "dumpWindowHierarchy", {"result": None}),
    (True, "dumpWindowHierarchy", {"error": {"message": "UiAutomation not connected"}}),
    (False, "uiautomator", NULL_ROOT),
    (False, "uiautomator", Result("", "Killed\n", 137)),
    (False, "uiautomator", Result("UI hierchary dumped to: /data/local/tmp/gui-gym.xml\n")),
]


@pytest.fixture
def env(env_with, phone):
    env = env_with(**phone.settings)
    env.reset()
    env.step('click(name="Note")')
    return env


@pytest.mark.parametrize(("has_server", "call", "nothing"), NO_TREE)
def test_scenario_11_a_missing_tree_is_tried_again_and_is_never_an_empty_or_old_one(
    env_with, phone, has_server, call, nothing
):
    env = env_with(**phone.settings, uiautomator2=has_server)
    assert "Note" in env.reset()[0]["a11y"]
    phone.faults[call] += [nothing] * 2
    assert "deskclock" in env.step("home()")[0]["a11y"]
    phone.faults[call] += [nothing] * 100
    with pytest.raises(BackendError, match="gave no tree"):
        env.step('open_app(name="Clock")')
    assert len(phone.faults[call]) == 95
    phone.faults.clear()
    assert "Note" in env.reset()[0]["a11y"]


def test_a_screen_that_never_goes_idle_is_not_held_against_the_agent(env_with, phone):
    env = env_with(**phone.settings, uiautomator2=False)
    env.reset()
    phone.faults["uiautomator"] += [Result("", "ERROR: could not get idle state.\n")] * 5
    with pytest.raises(ServiceError, match="idle state"):
        env.step("home()")


def test_a_server_that_dies_is_started_again_and_ends_with_the_env(env, phone):
    phone.server_stream.hang_up()
    assert any(not phone.has_server for _ in polling(10))
    assert "Note" in env.step("wait(seconds=0)")[0]["a11y"]
    assert phone.has_server
    env.close()
    assert not phone.has_server


@pytest.mark.parametrize("during", ["input", "pasteClipboard", "screencap", "dumpWindowHierarchy"])
def test_a_connection_dropped_mid_step_is_an_error_and_nothing_is_sent_twice(env, phone, during):
    field = phone.focus
    phone.faults[during].append(lambda _: phone.adbd.drop())
    with pytest.raises(BackendError, match=phone.serial):
        env.step('type(text="é")')
    assert field.text in ("", "é")
    env.reset()
    env.step('click(name="Note")')
    assert 'value="é"' in env.step('type(text="é")')[0]["a11y"]


def test_a_rollout_replays_an_episode_whose_connection_was_dropped(env_with, phone):
    class Agent:
        def reply(self, turn):
            if len(turn.replies) == 1:
                phone.faults["input"].append(lambda _: phone.adbd.drop())
            return ['click(name="Note")', 'type(text="once")', "done()"][len(turn.replies)]

    [episode] = play([env_with(**phone.settings)], Agent(), [Job(0)])
    assert (episode.faults, episode.unscored, phone.focus.text) == (1, "", "once")


@pytest.mark.parametrize("during", ["input", "screencap", "dumpWindowHierarchy"])
def test_a_device_that_trickles_meets_the_deadline(env_with, phone, during):
    def trickle(stream):
        starts = {"input": b"\1\xff\xff\0\0", "screencap": phone.frame()[:16]}
        stream.write(starts.get(during, b"HTTP/1.1 200 OK\r\nX: "))
        while not stream.closed.wait(0.05):
            stream.write(b"x")

    env = env_with(**phone.settings)
    env.reset()
    env.unwrapped.state.controller.android.link.server.timeout = 0.4
    phone.faults[during].append(trickle)
    began = time.monotonic()
    with pytest.raises(BackendError, match="time"):
        env.step("back()")
    assert time.monotonic() - began < 10
    assert "Note" in env.reset()[0]["a11y"]


def test_a_restart_between_two_steps_is_noticed(env, phone):
    del phone.properties["debug.gui_gym.episode"]
    with pytest.raises(BackendError, match="restarted or restored"):
        env.step("done()")


def test_a_server_that_has_gone_is_not_replaced_by_one_on_the_default_port(env_with, monkeypatch):
    with contextlib.closing(AdbServer()) as adb, contextlib.closing(Phone(adb)) as phone:
        env = env_with(**phone.settings)
        env.reset()
        adb.close()
        with monkeypatch.context() as patch:
            patch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("started a program"))
            with pytest.raises(BackendError):
                env.step("back()")
            with pytest.raises(BackendError, match="no adb server answers"):
                env.reset()
        with contextlib.closing(AdbServer(adb.port)):
            assert "Note" in env.reset()[0]["a11y"]
            env.close()


def test_a_locked_or_too_old_device_is_named(env_with, phone, adb):
    phone.is_locked = True
    with env_with(**phone.settings) as env, pytest.raises(SetupError, match="is locked"):
        env.reset()
    phone.features = ""
    adb.client.disconnect(phone.serial)
    with pytest.raises(SetupError, match="Android 7"):
        env_with(**phone.settings).reset()


def test_nothing_is_left_on_the_clipboard_for_the_next_episode(env, phone):
    phone.clipboard = "copied"
    env.reset()
    assert phone.clipboard == ""
