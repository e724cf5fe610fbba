import asyncio
import json
import socket
import subprocess
from unittest import mock

import pytest

from gui_gym.controllers.vm import AlreadyPlayedError, VmStart, require_repeatable
from gui_gym.controllers.vm.applications import APPLICATIONS, Package
from gui_gym.controllers.vm.restoring import Monitor
from gui_gym.errors import BackendError, ConfigError, SetupError
from gui_gym.runs.vm_doctor import Preparation, examine_vms
from gui_gym.settings import load_settings
from tests.controllers.vm.machine import wait_until
from tests.controllers.vm.server import EMPTY_TREE
from tests.pages import Played

IMPORTED = VmStart("waa/imported")
ACT = "move(x=1, y=1)"
SCRATCH_REGISTER = 0x3FF
"""A byte of the serial port that keeps what is written to it."""


class Qemu:
    """Real QEMU with a tiny disk. The tests look into it through a second monitor."""

    def __init__(self, folder, disk_format):
        self._disk = disk = folder / "disk"
        subprocess.run(["qemu-img", "create", "-q", "-f", disk_format, disk, "1M"], check=True)
        listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
        self.qmp, self._own = (f"127.0.0.1:{each.getsockname()[1]}" for each in listeners)
        command = ["setpriv", "--pdeathsig", "KILL", "qemu-system-x86_64", "-m", "16"]
        command += ["-nodefaults", "-display", "none", "-serial", "null"]
        command += ["-drive", f"file={disk},format={disk_format},id=disk"]
        for number in (descriptors := [each.fileno() for each in listeners]):
            command += ["-chardev", f"socket,id=m{number},fd={number},server=on,wait=off"]
            command += ["-mon", f"chardev=m{number},mode=control"]
        self.process = subprocess.Popen(command, pass_fds=descriptors, stdout=subprocess.DEVNULL)
        for each in listeners:
            each.close()

    def ask(self, line):
        host, port = self._own.split(":")
        with socket.create_connection((host, port)) as link, link.makefile("rw") as lines:
            command = {"execute": "human-monitor-command", "arguments": {"command-line": line}}
            print(json.dumps({"execute": "qmp_capabilities"}), json.dumps(command), file=lines)
            lines.flush()
            replies = (each["return"] for each in map(json.loads, lines) if "return" in each)
            return next(each for each in replies if each != {})

    def write(self, byte):
        self.ask(f"o /b {SCRATCH_REGISTER} {byte}")
        self.ask(f'qemu-io disk "write -P {byte} 0 512"')
        self.ask('qemu-io disk "flush"')

    def read(self):
        """Return that byte of the machine's state, and the first of its disk."""
        copy = self._disk.with_suffix(".raw")
        subprocess.run(["qemu-img", "convert", "--force-share", self._disk, copy], check=True)
        return int(self.ask(f"i /b {SCRATCH_REGISTER}").split()[-1], 16), copy.read_bytes()[0]


@pytest.fixture
def qemu(tmp_path, request):
    qemu = Qemu(tmp_path, getattr(request, "param", "qcow2"))
    with qemu.process:
        yield qemu
        qemu.process.kill()


def doctor(server, needed=(), preparation=None, **settings):
    found = examine_vms(load_settings(url=server.url, quiet=0, **settings), needed, preparation)
    return {each.probe: each for each in found}


@pytest.fixture
def healthy(serve, machine):
    """A server whose screen and tree show something."""
    server = serve()
    editor = machine.start(["mousepad", "--disable-server"])
    wait_until(lambda: "Mousepad" in machine.tree())
    server.tree = machine.tree()
    yield server
    editor.kill()


def wipe_command(machine):
    return f"rm -rf {machine.home}/.local"


def test_real_qemu_saves_and_restores_state_and_disk(qemu):
    async def restore_in_a_notebook():
        monitor.restore("clean")

    monitor = Monitor(qemu.qmp, 20)
    with pytest.raises(SetupError, match=r"no snapshot 'clean'.*--snapshot"):
        monitor.restore("clean")
    assert "running" in qemu.ask("info status")
    qemu.write(1)
    monitor.save("clean")
    assert monitor.snapshots() == ["clean"]
    qemu.write(2)
    qemu.ask("stop")
    assert qemu.read() == (2, 2)
    asyncio.run(restore_in_a_notebook())
    assert qemu.read() == (1, 1)
    assert "running" in qemu.ask("info status")


@pytest.mark.parametrize("qemu", ["raw"], indirect=True)
def test_qemus_refusal_inside_a_good_reply_is_an_error(qemu):
    with pytest.raises(SetupError, match=r"does not support snapshots.*qcow2"):
        Monitor(qemu.qmp, 20).save("clean")


def test_a_busy_or_dead_monitor_meets_the_deadline(qemu):
    with socket.create_connection(qemu.qmp.split(":")) as other_client:
        other_client.recv(999)
        with pytest.raises(BackendError, match="one client at a time"):
            Monitor(qemu.qmp, 0.3).snapshots()
    qemu.process.kill()
    qemu.process.wait()
    with pytest.raises(BackendError, match="Failed to establish connection"):
        Monitor(qemu.qmp, 20).snapshots()


@pytest.mark.full
def test_a_snapshot_of_another_vm_is_found_out(qemu, healthy, vm_env):
    assert "is missing" in doctor(healthy, qmp=qemu.qmp)["reset"].detail
    finding = doctor(healthy, (), Preparation(snapshot=True), qmp=qemu.qmp)["reset"]
    assert Monitor(qemu.qmp, 20).snapshots() == ["gui-gym"]
    assert (finding.ok, "a new file outlived" in finding.detail) == (False, True)
    played = Played(vm_env(url=healthy.url, qmp=qemu.qmp))
    with pytest.raises(SetupError, match="unchanged by its snapshot"):
        played.reset()


def test_doctor_proves_a_restore_and_refuses_to_snapshot_a_used_vm(healthy, machine, vm_env, qemu):
    with Played(vm_env(IMPORTED, url=healthy.url)).do(ACT).env:
        assert doctor(healthy)["server"].detail == "an env is using it"
    proving = Preparation(snapshot=True)
    assert "1 played tasks" in doctor(healthy, (), proving, qmp=qemu.qmp)["reset"].detail
    assert Monitor(qemu.qmp, 20).snapshots() == []
    found = doctor(healthy, (), proving, reset_command=wipe_command(machine))
    assert all(each.ok for each in found.values())
    assert list(found) == ["server", "screenshot", "tree", "action", "applications", "reset"]
    assert found["reset"].detail == "reset_command removed a new file"


def test_without_a_restore_a_task_is_played_once_by_any_env(vm_env, serve):
    first = serve(tree=EMPTY_TREE)
    played = Played(vm_env(IMPORTED, url=first.url)).do("wait(seconds=0)").reset().do(ACT)
    assert played.info["backend"] == "OSWorld VM (linux), not restored between tasks"
    with pytest.raises(AlreadyPlayedError, match=r"waa/imported was already played.*--snapshot"):
        played.reset()
    tunnel = serve(tree=EMPTY_TREE).url
    with pytest.raises(AlreadyPlayedError), vm_env(IMPORTED, url=tunnel) as env:
        env.reset()
    Played(vm_env(VmStart("waa/other"), url=tunnel)).do(ACT)


def test_an_action_whose_reply_was_lost_still_counts_as_played(vm_env, server):
    played = Played(vm_env(IMPORTED, url=server.url))
    server.faults["/execute"].append(lambda real: real() and ("lost", 500))
    with pytest.raises(BackendError, match="lost"):
        played.do(ACT)
    with pytest.raises(AlreadyPlayedError):
        played.reset()


def test_waas_own_tidying_comes_before_an_imported_task_only(vm_env, serve):
    server = serve(waa=True, tree=EMPTY_TREE)
    Played(vm_env(url=server.url)).env.close()
    assert "/setup/clear_task_files" not in server.asked
    assert Played(vm_env(IMPORTED, url=server.url)).info["backend"].startswith("WAA VM")
    assert {"/setup/close_all", "/setup/clear_task_files"} < set(server.asked)


def test_with_a_restore_no_episode_makes_the_next_pass(vm_env, server, machine):
    result = machine.home / ".local" / "result"
    played = Played(
        vm_env(
            IMPORTED,
            lambda state: state.controller.read_file(".local/result") is not None,
            url=server.url,
            reset_command=wipe_command(machine),
        )
    )
    result.touch()
    assert played.do(ACT, "done()").info["success"]
    server.faults["/platform"] = [lambda _: ("booting", 503)] * 4
    assert not played.reset().do(ACT, "done()").info["success"]


@pytest.mark.parametrize(
    ("command", "error", "cause"),
    [
        ("echo no disk; exit 2", BackendError, "ended with 2.*no disk"),
        ("no-such-script", SetupError, "ended with 127"),
        ("sleep 600", BackendError, "took over 0.2 s"),
    ],
)
def test_a_reset_command_that_fails(vm_env, server, command, error, cause):
    seconds = 0.2 if "sleep" in command else 60
    with pytest.raises(error, match=cause):
        vm_env(url=server.url, reset_command=command, reset_timeout=seconds).reset()


def test_the_trainer_can_ask_beforehand(server):
    own = VmStart("own", clean_up=print)
    require_repeatable([own, object()], load_settings(url=server.url))
    require_repeatable([IMPORTED], load_settings(url=server.url, reset_command="true"))
    with pytest.raises(SetupError, match="one episode of waa/imported would make the next pass"):
        require_repeatable([own, IMPORTED], load_settings(url=server.url))
    assert server.asked == []


def test_a_missing_application_stops_the_task_until_doctor_installs_it(vm_env, server, machine):
    program = machine.programs / "gui-gym-test-player"
    packages = {"linux": Package([program.name], "player")}
    machine.add_program(
        "sudo",
        f'#!/bin/sh\nread word; [ "$word $5" = "secret player" ] || {{ echo Sorry; exit 1; }}\n'
        f"cp /bin/true {program}",
    )
    with pytest.raises(ConfigError, match="did you mean 'vlc'"):
        VmStart("film", applications=["VLC"])
    with mock.patch.dict(APPLICATIONS, vlc=packages):
        set_ups = []
        env = vm_env(VmStart("film", set_ups.append, ["vlc"]), url=server.url)
        with env, pytest.raises(SetupError, match=r"needs vlc.*doctor --install vlc"):
            env.reset()
        assert set_ups == []
        assert "--install vlc" in doctor(server, ["vlc"])["applications"].fix
        assert "Sorry" in doctor(server, (), Preparation(["vlc"]))["applications"].detail
        assert doctor(server, ["vlc"], Preparation(["vlc"], False, "secret"))["applications"].ok
        env.reset()
    assert len(set_ups) == 1


def test_a_clean_desktop_is_recorded_and_leaves_the_switch_that_a_task_is_about(
    vm_env, server, machine
):
    log = machine.home / "log"
    machine.add_program("gsettings", f'#!/bin/sh\necho "$*" >> {log}; echo "[\'mail\']"')
    played = Played(vm_env(url=server.url, clean_desktop=True))
    assert played.info["backend"] == "OSWorld VM (linux), clean desktop"
    assert "/application/mail/ show-banners false" in log.read_text()
    assert "set org.gnome.desktop.notifications " not in log.read_text()
