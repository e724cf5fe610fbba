"""Finding, starting, leasing and restoring devices."""

import contextlib
import json
import socketserver
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import yaml
from typer.testing import CliRunner

from gui_gym.cli import make_app
from gui_gym.controllers.android.adb import Server
from gui_gym.controllers.android.sockets import polling
from gui_gym.controllers.machines import Device, devices_in, has_vm, vms_in
from gui_gym.errors import BackendError, ConfigError, MissingExtraError, SetupError
from gui_gym.runs.capacity import usable_envs
from gui_gym.settings import load_settings
from tests.controllers.android.adbd import QUIET_ADB, Listener, real_adb
from tests.controllers.android.device import TOKEN

ROOT = Path(__file__).parents[3]


@pytest.fixture
def machines(tmp_path):
    def machines(*devices, **others):
        path = tmp_path / "machines.yaml"
        path.write_text(yaml.safe_dump({"devices": list(devices), **others}))
        return path

    return machines


def entry(phone):
    return {key: value for key, value in phone.console_settings.items() if key != "quiet"}


def test_scenario_2_no_proxy_is_used_and_two_devices_are_never_guessed_between(
    env_with, adb, plug_in, monkeypatch
):
    class Proxy(socketserver.BaseRequestHandler):
        def handle(self):
            self.server.device.append(self.request)
            self.request.sendall(b"HTTP/1.1 503 Service Unavailable\r\n\r\n")

    with contextlib.closing(Listener(Proxy, [])) as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://{proxy.address}")
        monkeypatch.setenv("no_proxy", "")
        first, second = plug_in(), plug_in()
        with pytest.raises(SetupError, match="serial=") as refusal:
            env_with(adb=adb.address).reset()
        assert first.serial in str(refusal.value)
        assert second.serial in str(refusal.value)
        env = env_with(**second.console_settings)
        env.reset()
        env.step('click(name="Note")')
        assert 'value="ö"' in env.step('type(text="ö")')[0]["a11y"]
        assert (first.commands, proxy.device) == ([], [])


def test_one_device_needs_no_argument_and_none_is_explained(env_with, adb, plug_in, monkeypatch):
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(adb.port))
    monkeypatch.delenv("ANDROID_SERIAL", raising=False)
    with pytest.raises(SetupError, match=f"{adb.address} sees no device. Start an emulator"):
        env_with().reset()
    phone = plug_in()
    with pytest.raises(SetupError, match=f"R58M is not ready: .* sees {phone.serial}"):
        env_with(serial="R58M").reset()
    assert env_with().reset()[1]["backend"] == "test device (emulator, API 33)"
    with pytest.raises(SetupError, match="in use by another env"):
        env_with(serial=phone.serial, adb=f"localhost:{adb.port}").reset()


def test_the_users_own_server_is_started_on_its_own_port(env_with, port, monkeypatch, tmp_path):
    own = {"HOME": tmp_path, "TMPDIR": tmp_path, "ANDROID_ADB_SERVER_PORT": port}
    for name, value in {**QUIET_ADB, **own, "ADBUTILS_ADB_PATH": real_adb()}.items():
        monkeypatch.setenv(name, str(value))
    server = Server(f"127.0.0.1:{port}", 10)
    try:
        with pytest.raises(SetupError, match=f"{port} sees no device"):
            env_with().reset()
    finally:
        server.server_kill()


def test_a_missing_extra_is_named(env_with, monkeypatch):
    monkeypatch.setitem(sys.modules, "uiautomator2", None)
    with pytest.raises(MissingExtraError, match=r"\[android\]"):
        env_with().reset()


def test_a_reset_loads_the_snapshot_and_outlasts_the_dropped_connection(env_with, phone):
    phone.save("gui-gym")
    env = env_with(**phone.console_settings)
    env.reset()
    phone.write("/sdcard/left", b"")
    observation, info = env.reset()
    assert ("/sdcard/left" in phone.files, "Note" in observation["a11y"]) == (False, True)
    assert info["backend"] == "test device (emulator, API 33), from a snapshot"


def test_a_console_that_is_wrong_is_explained(env_with, plug_in, port, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    phone, other = plug_in(), plug_in()
    other.save("gui-gym")
    for arguments, cause in [
        ({"console_token": "wrong-token"}, "needs its token"),
        ({"console_token": None}, "needs its token"),
        ({"snapshot": "clean"}, "no snapshot 'clean'.*--snapshot"),
        ({"snapshot": "clean", "console": None}, "Give its console"),
        ({"console": other.console.address}, "another emulator's"),
        ({"console": port}, "console at .* did not answer"),
    ]:
        with pytest.raises(SetupError, match=cause) as refusal:
            env_with(**phone.console_settings | arguments).reset()
        assert "wrong-token" not in str(refusal.value)
    (tmp_path / ".emulator_console_auth_token").write_text(TOKEN)
    env_with(**phone.settings, console=phone.console.address).reset()


def test_envs_share_out_the_devices_of_a_file_and_leave_a_dead_one(env_with, plug_in, machines):
    phones = [plug_in() for _ in range(3)]
    listed = machines(*map(entry, phones))
    first, second = env_with(machines=listed), env_with(machines=listed)
    assert usable_envs(first, 8) == 3
    first.reset()
    second.reset()
    assert [bool(each.commands) for each in phones] == [True, True, False]
    phones[0].adbd.close()
    with pytest.raises(BackendError):
        first.step("back()")
    first.reset()
    assert phones[2].commands


def test_a_file_of_devices_leaves_the_other_tasks_where_they_were(machines):
    settings = load_settings(machines=machines({"serial": 12345, "adb": 15037}))
    assert devices_in(settings) == (Device(serial="12345", adb="127.0.0.1:15037"),)
    assert (has_vm(settings), vms_in(settings)) == (False, ())
    both = load_settings(machines=machines({"avd": "a"}, vms=[{"url": "a:1"}]))
    assert has_vm(both)
    vms_only = load_settings(machines=machines(vms=[{"url": "a:1"}]), serial="x")
    assert devices_in(vms_only) == (Device(serial="x"),)


@pytest.mark.parametrize(
    ("devices", "cause"),
    [
        (
            [{"serial": "a", "adb": "localhost:9"}, {"serial": "a", "adb": 9}],
            "two devices have 'a at",
        ),
        ([{"serial": "a", "console": 9}, {"serial": "b", "console": "localhost:9"}], "two devices"),
        ([{"avd": "a"}, {"avd": "a"}], "two devices have 'the AVD a'"),
        ([{"avd": "a", "serial": "b"}], "takes no serial"),
        ([{"avd": "a", "adb": "far.test:5037"}], "must be here"),
        ([{"serial": "a b"}], "serial: String should match"),
        ([{"console": "http://a:1/"}], "give a host and a port"),
        ([{"token": "x"}], "did you mean 'console_token'|choose from"),
        ([{"console_token": "hush\nkill"}], "one word"),
        ([{"snapshot": "a\nkill"}], "snapshot: String should match"),
    ],
)
def test_a_wrong_device_is_explained(machines, devices, cause):
    with pytest.raises(ConfigError, match=cause) as refusal:
        devices_in(load_settings(machines=machines(*devices)))
    assert "hush" not in str(refusal.value)


def test_consent_to_erase_is_given_for_each_phone_of_a_file(machines):
    with pytest.raises(ConfigError, match="move allow_erase into the file"):
        devices_in(load_settings(machines=machines({"serial": "a"}), allow_erase=True))


@pytest.fixture
def sdk(tmp_path, monkeypatch):
    """Its emulator is a stand-in. Yields a function that says whether that runs."""
    program = tmp_path / "emulator" / "emulator"
    program.parent.mkdir()
    module = "tests.controllers.android.emulator"
    program.write_text(f'#!/bin/sh\ncd "{ROOT}"\nexec "{sys.executable}" -m {module} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("ANDROID_HOME", str(tmp_path))

    def is_running():
        with contextlib.suppress(psutil.NoSuchProcess):
            return psutil.Process(int((tmp_path / "pid").read_text())).status() != "zombie"
        return False

    return is_running


def test_an_avd_is_started_and_stopped(env_with, adb, sdk):
    env = env_with(avd="Pixel_6", adb=adb.address, console_token=TOKEN)
    assert usable_envs(env, 4) == 1
    assert "Note" in env.reset()[0]["a11y"]
    assert sdk()
    with pytest.raises(SetupError, match="in use by another env"):
        env_with(adb=adb.address).reset()
    env.close()
    assert not sdk()


def test_an_emulator_ends_when_its_owner_is_killed(adb, sdk, tmp_path):
    owning = (
        "from gui_gym.controllers.android.emulator import Emulator;"
        f"emulator = Emulator('Pixel_6', {adb.port}, 60); input()"
    )
    with subprocess.Popen([sys.executable, "-c", owning], stdin=subprocess.PIPE) as owner:
        pid = tmp_path / "pid"
        assert any(pid.exists() and pid.read_text() and sdk() for _ in polling(60))
        owner.kill()
    assert any(not sdk() for _ in polling(30))


@pytest.mark.parametrize(
    ("avd", "cause"), [("pixel6", "did you mean 'Pixel_6'"), ("Broken", "hardware acceleration")]
)
def test_an_avd_that_cannot_start_is_explained(env_with, adb, sdk, avd, cause):
    with pytest.raises(SetupError, match=cause):
        env_with(avd=avd, adb=adb.address).reset()


def gui_gym(*words, **settings):
    variables = {f"GUI_GYM_{key.upper()}": str(value) for key, value in settings.items()}
    result = CliRunner().invoke(make_app(), words, env=variables, catch_exceptions=False)
    return result.exit_code, result.stdout


def test_doctor_makes_and_proves_a_snapshot(phone):
    status, output = gui_gym(
        "doctor", "Android-contacts", "--snapshot", "--json", **phone.console_settings
    )
    found = {each["probe"]: each["detail"] for each in json.loads(output)}
    assert (status, list(phone.snapshots), found["snapshot"]) == (0, ["gui-gym"], "gui-gym loads")
    assert "doing nothing fails" in found["scoring"]


def test_doctor_probes_every_device_of_a_file_and_erases_nothing(plug_in, adb, machines):
    phone = plug_in(is_emulator=False)
    listed = machines(
        {"serial": "R58M", "adb": adb.address}, {"serial": phone.serial, "adb": adb.address}
    )
    status, output = gui_gym("doctor", machines=listed, quiet=0)
    assert (status, "FAILED R58M device: R58M is not ready" in output) == (1, True)
    assert f"{phone.serial} root: none" in output
    assert "pm" not in {words[0] for words in phone.commands}


def test_the_catalogue_marks_every_android_task_as_unproved():
    rows = json.loads(gui_gym("list", "Android-*", "--json")[1])
    assert [(row["unproved_on"], row["tasks"] == row["milestones"]) for row in rows] == [
        ("Android", True)
    ] * 5
    assert gui_gym("list", "Android-*")[1].count("all unproved on Android") == 5


TASK = """\
instruction: Turn Wi-Fi on, and leave the list alone.
start:
  android: settings
  files: {Download/list.txt: {text: "Tée"}}
  commands: [svc wifi disable, [settings, put, system, note, "a; b"]]
milestones:
  - {name: Wi-Fi is on, setting: global/wifi_on, equals: 1}
guards:
  - {name: the list is kept, file: Download/list.txt, equals: Tée}
  - {name: no copy is made, not: {file: Download/copy.txt}}
success:
  - {command: settings get global wifi_on, equals: 1}
  - {setting: system/note, equals: a; b}
solution: ['click(name="Wi-Fi")', done()]
near_misses:
  another switch: ['click(name="Bluetooth")']
"""


def test_a_task_file_is_proved_on_a_device_but_spares_a_phone(plug_in, make, tmp_path):
    (path := tmp_path / "wifi.yaml").write_text(TASK)
    words = ("verify", "Task", "--seeds", "1", "--with", f"task={path}")
    assert gui_gym(*words, **plug_in().settings)[1].startswith("proved")
    env = make("gui/Task-v0", task=path, **plug_in(is_emulator=False).settings)
    assert env.observation_space["screenshot"].shape == (1200, 540, 3)
    with pytest.raises(SetupError, match="allow_erase"):
        env.reset()
