import contextlib
import signal
import subprocess

import pytest
from gymnasium.error import ResetNeeded

from gui_gym import Task
from gui_gym.controllers.android import AndroidStart
from gui_gym.controllers.android.sockets import polling
from gui_gym.elements import CUT_NOTICE
from gui_gym.errors import BackendError, SetupError
from gui_gym.runs.rollout import Job, play
from tests.controllers.android.adbd import AdbServer
from tests.controllers.android.apps import NOTES
from tests.controllers.android.device import JAR, Phone
from tests.controllers.android.programs import Result
from tests.sampling import in_full_only

EMPTY = {"result": '<?xml version="1.0"?>\r\n<hierarchy rotation="0" />'}
NULL_ROOT = Result("", "ERROR: null root node returned by UiTestAutomationBridge.\n")
NO_TREE = {
    "dumpWindowHierarchy": [
        EMPTY,
        {"result": None},
        {"result": [1]},
        {"error": {"message": "UiAutomation not connected"}},
    ],
    "uiautomator": [
        NULL_ROOT,
        Result("", "Killed\n", 137),
        Result("UI hierchary dumped to: /data/local/tmp/gui-gym.xml\n"),
    ],
}


@pytest.fixture
def env(env_with, phone):
    env = env_with(**phone.settings)
    env.reset()
    env.step('click(name="Note")')
    return env


@pytest.mark.parametrize("call", NO_TREE)
def test_scenario_11_a_missing_tree_is_tried_again_and_is_never_an_empty_or_old_one(
    env_with, phone, call
):
    env = env_with(**phone.settings, uiautomator2=call != "uiautomator")
    assert "Note" in env.reset()[0]["a11y"]
    phone.faults[call] += NO_TREE[call]
    assert "deskclock" in env.step("home()")[0]["a11y"]
    phone.faults[call] += (NO_TREE[call] * 100)[:100]
    with pytest.raises(BackendError, match="gave no tree"):
        env.step('open_app(name="Clock")')
    assert len(phone.faults[call]) == 95
    phone.faults.clear()
    assert "Note" in env.reset()[0]["a11y"]


RESTLESS = Result("", "ERROR: could not get idle state.\n")


@pytest.mark.parametrize("score", [0, *in_full_only(1)])
def test_a_screen_that_never_goes_idle_is_played_on_and_scored(env_with, phone, score):
    start = AndroidStart(NOTES, checks_tree=False)
    task = Task(start=start, instruction="Play a film.", evaluator=lambda _: score)
    env = env_with(**phone.settings, task=task, uiautomator2=False)
    env.reset()
    phone.faults["uiautomator"] += [RESTLESS] * 2
    assert env.step("home()")[0]["a11y"] == CUT_NOTICE
    assert env.step("done()")[1:3] == (score, True)


@pytest.mark.parametrize("observe", ["a11y", *in_full_only("screenshot")])
def test_a_screen_that_never_goes_idle_hides_nothing_from_a_check(
    env_with, phone, tmp_path, observe
):
    text = "{instruction: Leave., start: {android: notes}, success: {not: {shows: Note}}}"
    (path := tmp_path / "a.yaml").write_text(text)
    env = env_with(**phone.settings, task=path, uiautomator2=False, observe=observe)
    env.reset()
    phone.faults["uiautomator"] += [RESTLESS]
    assert not env.step("wait(seconds=0)")[2]
    phone.faults["uiautomator"] += [RESTLESS] * 9
    observation, reward, terminated, *_ = env.step("done()")
    assert (reward, terminated, "stand still" in observation["last_error"]) == (0, True, True)


@pytest.mark.parametrize("moment", ["reset", "step"])
@pytest.mark.parametrize("fault", ["adb killed", "adb stalled", "device killed", "device stalled"])
def test_adb_or_a_device_that_is_lost_gives_no_score_in_time(
    env_with, adb, phone, monkeypatch, fault, moment
):
    def lose():
        """A stall outlasts the call, so only a deadline can end that."""
        monkeypatch.setitem(vars(env.unwrapped.stage.plan.settings), "timeout", 0.1)
        devices[0].link.server.timeout = 0.1
        if fault == "adb stalled":
            adb.process.send_signal(signal.SIGSTOP)
            stalls.callback(adb.process.send_signal, signal.SIGCONT)
        elif fault == "device stalled":
            stalls.enter_context(phone.lock)
        else:
            adb.process.kill() if fault == "adb killed" else phone.adbd.close()

    def set_up(android):
        devices.append(android)
        if moment == "reset":
            lose()

    devices = []
    task = Task(start=AndroidStart(NOTES, set_up=set_up), instruction="Try.", evaluator=lambda _: 1)
    env = env_with(**phone.settings, task=task, uiautomator2=False)
    with contextlib.ExitStack() as stalls:
        if moment == "step":
            env.reset()
            lose()
        with pytest.raises(BackendError):
            env.reset() if moment == "reset" else env.step("done()")
    with pytest.raises(ResetNeeded):
        env.step("done()")


def test_output_over_the_limit_is_a_backend_error(env, phone, monkeypatch):
    for module in ("adb", "automator"):
        monkeypatch.setattr(f"gui_gym.controllers.android.{module}.MAX_OUTPUT_BYTES", 9999)
    phone.faults["getClipboard"].append({"result": "x" * 10_000})
    with pytest.raises(BackendError, match="over 9999 bytes"):
        env.unwrapped.state.controller.automator.call("getClipboard")
    phone.faults["input"].append(Result("x" * 10_000))
    with pytest.raises(BackendError, match="over 9999 bytes"):
        env.step("back()")


def test_a_server_that_dies_is_installed_and_started_again_and_ends_with_the_env(env, phone):
    del phone.files[JAR]
    phone.server_stream.hang_up()
    assert any(not phone.has_server for _ in polling(30))
    assert "Note" in env.step("wait(seconds=0)")[0]["a11y"]
    assert phone.has_server
    env.close()
    assert any(not phone.has_server for _ in polling(30))


@pytest.mark.parametrize(
    "during", ["pasteClipboard", *in_full_only("input", "screencap", "dumpWindowHierarchy")]
)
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


@pytest.mark.parametrize("during", ["screencap", *in_full_only("input", "dumpWindowHierarchy")])
def test_a_device_that_trickles_meets_the_deadline(env_with, phone, during):
    def trickle(stream):
        starts = {"input": b"\1\xff\xff\0\0", "screencap": phone.frame()[:16]}
        stream.write(starts.get(during, b"HTTP/1.1 200 OK\r\nX: "))
        while not stream.closed.wait(0.05):
            stream.write(b"x")

    env = env_with(**phone.settings)
    env.reset()
    env.unwrapped.state.controller.android.link.server.timeout = 0.2
    phone.faults[during].append(trickle)
    with pytest.raises(BackendError, match="time"):
        env.step("back()")
    phone.faults.clear()
    assert "Note" in env.reset()[0]["a11y"]


def test_a_restart_between_two_steps_is_noticed(env, phone):
    del phone.properties["debug.gui_gym.episode"]
    with pytest.raises(BackendError, match="restarted or restored"):
        env.step("done()")


def test_a_server_that_has_gone_is_not_replaced_by_one_on_the_default_port(
    env_with, port, monkeypatch
):
    with contextlib.closing(AdbServer(port)) as adb, contextlib.closing(Phone(adb)) as phone:
        env = env_with(**phone.settings)
        env.reset()
        adb.close()
        with monkeypatch.context() as patch:
            patch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("started a program"))
            with pytest.raises(BackendError):
                env.step("back()")
            with pytest.raises(BackendError, match="no adb server answers"):
                env.reset()
        with contextlib.closing(AdbServer(port)):
            assert "Note" in env.reset()[0]["a11y"]
            env.close()


def test_a_locked_or_too_old_device_is_named(env_with, phone, adb, monkeypatch):
    monkeypatch.setattr("gui_gym.controllers.android.controller._UNLOCK_SECONDS", 0.01)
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
