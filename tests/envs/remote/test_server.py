"""`gui-gym serve`, with our own client and with OpenEnv's."""

import base64
import contextlib
import io
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import gymnasium as gym
import psutil
import pytest
import requests
from PIL import Image
from websockets.sync.server import serve

from gui_gym import BackendError, ConfigError, ServiceError, SetupError
from gui_gym.actions import MAX_TEXT_CHARACTERS, Done
from gui_gym.agents.solution import SolutionAgent
from gui_gym.controllers.android.sockets import polling
from gui_gym.envs.remote.messages import Request
from gui_gym.runs.evaluation import evaluate
from tests.envs.remote.alike import assert_alike, assert_same_steps

ID = "gui/MiniWoB-login-user-v0"
SESSIONS = 16


@pytest.fixture(scope="module")
def server(warm_browser):
    program = Path(sys.executable).with_name("gui-gym")
    command = [program, "serve", "--port", "0", "--sessions", str(SESSIONS)]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            line = next(each for each in process.stdout if "export" in each)
            address, token = re.findall(r"=(\S+)", line)
            with gym.make(ID, server=address, token=token) as keeping_its_browser_open:
                keeping_its_browser_open.reset()
                yield process, {"server": address, "token": token}
        finally:
            process.terminate()


@pytest.fixture
def remote(server):
    return server[1]


@pytest.fixture
def openenv(remote, monkeypatch):
    monkeypatch.setitem(sys.modules, "gradio", None)  # Which OpenEnv can do without.
    from openenv.core import GenericEnvClient

    headers = {"Authorization": f"Bearer {remote['token']}"}
    with GenericEnvClient(f"http://{remote['server']}", headers=headers).sync() as client:
        yield client


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        (ID, {"reward": lambda steps: len(steps)}),
        (ID, {"split": "test", "observe": "screenshot", "size": (161, 211)}),
        pytest.param("gui/Web-form-v0", {"split": "test"}, marks=pytest.mark.full),
        pytest.param("gui/WAA-notepad-v0", {"task": "write-note"}, marks=pytest.mark.full),
    ],
)
def test_a_served_env_is_the_same_as_a_local_one(remote, env_id, arguments):
    assert_alike(env_id, remote, **arguments)


def test_a_served_desktop_shows_what_a_local_one_shows(remote):
    actions, arguments = (
        ['type(text="Hello")', "done()"],
        {"task": "write-note", "size": (640, 480)},
    )
    assert not assert_same_steps("gui/WAA-notepad-v0", remote, actions, **arguments)


def test_an_evaluation_runs_there_and_stores_no_token(remote, tmp_path):
    summary = evaluate(ID, SolutionAgent(), tmp_path, episodes=2, num_envs=2, **remote)
    assert (summary.scored, summary.success_rate) == (2, 1)
    files = [each.read_bytes() for each in tmp_path.rglob("*") if each.is_file()]
    assert not any(remote["token"].encode() in each for each in files)


def test_openenvs_own_client_plays_an_episode(openenv, make):
    local = make(ID)
    observation, _ = local.reset(seed=1)
    seen = openenv.reset(env=ID, seed=1).observation
    assert seen["a11y"] == observation["a11y"]
    picture = Image.open(io.BytesIO(base64.b64decode(seen["screenshot"])))
    assert picture.convert("RGB").tobytes() == observation["screenshot"].tobytes()
    for action in local.unwrapped.solution():
        _, reward, terminated, _, info = local.step(action)
        result = openenv.step({"action": action})
        assert (result.reward, result.done, result.observation["info"]) == (
            reward,
            terminated,
            info,
        )
    assert openenv.reset(seed=1).observation == seen


@pytest.mark.parametrize(
    "asked",
    [
        {},
        {"env": "gui/Web-page-v0"},
        {"env": "gui/Android-clock-v0"},
        {"env": "MiniWoB-*"},
        {"env": ID, "browser": "false"},
        {"env": ID, "suite": "os:getcwd"},
        {"env": ID, "reward": "os:getcwd"},
    ],
)
def test_a_client_cannot_name_the_servers_files_programs_or_machines(openenv, asked):
    with pytest.raises(RuntimeError, match=r"name an id|not one id|unknown argument|loads no"):
        openenv.reset(**asked)


def test_it_listens_on_loopback_and_needs_the_token(server, remote, make):
    listening = [each for each in server[0].net_connections() if each.status == "LISTEN"]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]
    assert requests.post(f"http://{remote['server']}/reset", json={}, timeout=60).status_code == 401
    for token in ("wrong", None):
        with pytest.raises(SetupError, match="GUI_GYM_TOKEN"):
            make(ID, **{**remote, "token": token}).reset()


def test_what_a_server_cannot_play_is_refused_when_it_is_made(make, remote):
    with pytest.raises(ConfigError, match="use ray="):
        make("gui/Web-page-v0", url="http://127.0.0.1:1", instruction="Look.", **remote)
    with pytest.raises(ConfigError, match="keep one"):
        make(ID, ray="auto", **remote)


def test_a_stalled_server_is_an_error_and_the_next_reset_recovers(server, remote, make):
    env = make(ID, **remote)
    first = env.reset(seed=0)[0]["a11y"]
    env.unwrapped.stage._link._timeout = 0.1  # Of this link alone, so that no real work is hurried.
    server[0].suspend()
    try:
        assert any(server[0].status() == psutil.STATUS_STOPPED for _ in polling(300))
        with pytest.raises(BackendError, match="was lost"):
            env.step("wait()")
    finally:
        server[0].resume()
    assert env.reset(seed=0)[0]["a11y"] == first


def test_a_browser_that_dies_there_is_an_error_here(server, remote, make):
    env = make(ID, **remote)
    env.reset(seed=0)
    for process in server[0].children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            if "chrom" in process.name():
                process.send_signal(signal.SIGKILL)
    with pytest.raises(BackendError):
        env.step("wait()")
    assert env.reset(seed=0)[1]["progress"] == 0


def test_a_request_past_the_limit_ends_only_its_own_session(remote, make):
    env, other = make(ID, **remote), make(ID, **remote)
    env.reset(seed=0), other.reset(seed=0)
    link = env.unwrapped.stage._link
    link.send(Request(verb="act", action="x" * 2**20))
    with pytest.raises(BackendError, match="was lost"):
        link.receive()
    # The longest action that can be sent: each character takes twelve bytes.
    assert other.step(Done(answer="👍" * MAX_TEXT_CHARACTERS))[2]


@pytest.mark.parametrize(
    "answer", ["", "[]", '{"type": "observation", "data": {"observation": {}}}']
)
def test_a_server_of_another_kind_is_named(make, answer):
    with serve(lambda socket: [socket.send(answer) for _ in socket], "127.0.0.1", 0) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        with pytest.raises(SetupError, match="is no `gui-gym serve`"):
            make(ID, server=f"127.0.0.1:{other.socket.getsockname()[1]}", token="any").reset()


def test_a_full_server_says_so(remote, make):
    stage = make(ID, **remote).unwrapped.stage
    with contextlib.ExitStack() as stack, pytest.raises(ServiceError, match="capacity"):
        [stack.callback(stage._connect(None).close) for _ in range(SESSIONS + 1)]
