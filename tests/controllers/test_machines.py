import contextlib
import json
import subprocess
import sys

import pytest

from gui_gym.controllers.machines import Lease, Vm, free_leases, vms_in
from gui_gym.errors import ConfigError
from gui_gym.settings import load_settings
from gui_gym.yaml_files import MAX_FILE_BYTES
from tests.controllers.vm.fixtures import forget_own_vms
from tests.damage import damaged, fuzz, reshaped

FILE = """\
# Büro
vms:
  - url: http://127.0.0.1:5001
    qmp: 127.0.0.1:7201
    snapshot: clean
  - url: 127.0.0.1:5002/
    reset_command: ./restore 2
    qmp:
"""
FIRST, SECOND = Vm(url="127.0.0.1:5001"), Vm(url="127.0.0.1:5002")


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    forget_own_vms(monkeypatch, tmp_path)


@pytest.fixture
def load(tmp_path):
    def load(content, **settings):
        path = tmp_path / "machines.yaml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return vms_in(load_settings(machines=path, **settings))

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "  \n\n"])
def test_a_file_reads_the_same_however_it_was_saved(load, encoding, line_end):
    assert load(FILE.replace("\n", line_end).encode(encoding)) == (
        Vm(url="http://127.0.0.1:5001", qmp="127.0.0.1:7201", snapshot="clean"),
        Vm(url="http://127.0.0.1:5002", reset_command="./restore 2"),
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "must hold `key: value` lines"),
        ("- url: a:1", "must hold `key: value` lines"),
        ("VMs: []", "unknown key 'VMs'; did you mean 'vms'"),
        ("vms: [{url: 'a:1'}, {url: 'b:1', reset: x}]", "vms: 1: unknown key 'reset'"),
        ("vms: [{qmp: 'a:1'}]", "vms: 0: url: Field required"),
        ("vms: [{url: 5000}]", "host and port"),
        ("vms: [{url: 'ssh://a:22'}]", "host and port"),
        ("vms: [{url: 'a:99999'}]", "out of range"),
        ("vms: [{url: 'localhost:1'}, {url: 'http://127.0.0.1:1/'}]", "two VMs have"),
        ("vms: [{url: 'a:1', qmp: q}, {url: 'a:2', qmp: q}]", "two VMs have 'q'"),
        ("vms: [{url: 'a:1', qmp: q, reset_command: c}]", "not both"),
        ("vms: [{url: 'a:1', snapshot: s}]", "needs qmp"),
        ('vms: [{url: "a:1", qmp: q, snapshot: "a\\nquit"}]', "snapshot: String should match"),
        ("vms:\n  - url: a:1\n    url: a:2", "url is given twice"),
        ("vms:\n\t- url: a:1", "line 2"),
        pytest.param("[" * 5000, "not valid YAML", id="deep"),
        pytest.param("#" * (MAX_FILE_BYTES + 1), "at most", id="huge"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(load, content, cause):
    with pytest.raises(ConfigError, match=cause) as refusal:
        load(content)
    assert "machines.yaml" in str(refusal.value)


def test_any_file_gives_machines_or_is_refused(load, count):
    device = {"serial": "a", "adb": 9, "console": "[::1]:9", "console_token": "b"}
    data = {"vms": [{"url": "a:1", "qmp": "q", "snapshot": "s"}], "devices": [device, {"avd": "c"}]}

    @fuzz(count(30, 1500), damaged([FILE, json.dumps(data)]) | reshaped([data]).map(json.dumps))
    def _(text):
        with contextlib.suppress(ConfigError):
            assert all(each.identity for each in load(text))


def test_one_vm_can_come_from_variables_but_not_beside_a_file(monkeypatch, load):
    assert vms_in(load_settings()) == ()
    monkeypatch.setenv("GUI_GYM_URL", "localhost:5001")
    assert vms_in(load_settings(qmp="q")) == (Vm(url="localhost:5001", qmp="q"),)
    with pytest.raises(ConfigError, match="both machines and url"):
        load(FILE)


def test_a_lease_holds_across_processes_and_ends_with_its_holder():
    holding = (
        "from gui_gym.controllers.machines import Lease, Vm;"
        "lease = Lease(Vm(url='localhost:5001')); print(lease.take(), flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", holding], **pipes) as holder:
        assert holder.stdout.readline() == b"True\n"
        assert not Lease(FIRST).take()
        holder.kill()
    assert Lease(FIRST).take()


def test_a_machine_that_failed_comes_last_until_it_works_again():
    def order():
        return [lease.machine for lease in list(free_leases([FIRST, SECOND]))]

    lease = next(free_leases([FIRST, SECOND]))
    assert order() == [SECOND]
    lease.release(has_failed=True)
    assert order() == [SECOND, FIRST]
    assert lease.take()
    lease.release()
    assert order() == [FIRST, SECOND]
