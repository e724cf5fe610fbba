"""Checks on a real cluster, which `test_cluster.py` runs."""

import contextlib
import os
import signal
import tempfile
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import psutil
import pytest
import ray
import yaml
from ray.cluster_utils import Cluster

from gui_gym import BackendError, Milestone, ServiceError, SetupError, Task
from gui_gym.agents.solution import SolutionAgent
from gui_gym.controllers.android.sockets import polling
from gui_gym.controllers.machines import Device
from gui_gym.controllers.vm import VmStart
from gui_gym.runs.capacity import usable_envs
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.folder import RunFolder
from tests.controllers.android.fixtures import adb, phone, plug_in
from tests.controllers.vm.fixtures import machine, serve
from tests.envs.files.samples import write
from tests.envs.remote.alike import assert_alike, assert_same_steps
from tests.envs.web.webarena.stand_ins import Sites
from tests.pages import loopback_server, page_task
from tests.switchboard import switch_task, toggle

__all__ = ["adb", "machine", "phone", "plug_in", "serve"]
ID = "gui/MiniWoB-login-user-v0"
NODE = {"object_store_memory": 10**8}
GO = "<title>Press Go.</title><button onclick='seen = 7; this.innerText = `Gone`'>Go</button>"


@pytest.fixture(scope="module")
def cluster():
    assert set(psutil.net_if_addrs()) == {"lo"}, "run this through test_cluster.py"
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            dict.fromkeys(("RAY_TMPDIR", "XDG_CACHE_HOME", "XDG_STATE_HOME"), folder),
            PYTHONPATH=str(Path(__file__).parents[3]),
            RAY_USAGE_STATS_ENABLED="0",
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
            RAY_worker_niceness="0",
        )
        resources = {"gui_gym_vm": 1, "gui_gym_device": 1}
        head = {**NODE, "num_cpus": 2, "include_dashboard": False, "resources": resources}
        cluster = Cluster(initialize_head=True, head_node_args=head)
        yield cluster
        ray.shutdown()
        cluster.shutdown()


@pytest.fixture
def remote(cluster):
    return {"ray": cluster.address}


def actors():
    found = set()
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if "".join(process.cmdline()[:1]).startswith("ray::_Actor"):
                found.add(process)
    return found


def test_a_missing_cluster_is_named_at_once(make):
    with pytest.raises(SetupError, match="ray start"):
        make(ID, ray="127.0.0.1:1").reset()


@pytest.mark.parametrize(
    ("env_id", "task"),
    [
        ("gui/WAA-notepad-v0", "write-note"),
        pytest.param("gui/LibreOffice-calc-v0", None, marks=pytest.mark.full),
    ],
)
def test_a_desktop_is_the_same_as_a_local_one(remote, env_id, task):
    assert_alike(env_id, remote, task=task)


def test_tasks_of_ones_own_play_in_a_vector_env_and_read_their_controllers(remote, count):
    def complete(task, state):
        title = state.controller.evaluate("document.title")
        went = Milestone("went", lambda it: it.app == 7)
        return replace(task, instruction=title, milestones=[went])

    task, size = page_task(GO, evaluator=lambda it: it.app == 7, complete=complete), count(1, 2)
    with contextlib.closing(gym.make_vec("gui/Task-v0", size, task=task, **remote)) as envs:
        assert envs.reset(seed=0)[0]["instruction"] == ("Press Go.",) * size
        assert [each.name for each in envs.envs[0].task.milestones] == ["went"]
        for actions in (['click(name="Go")', "wait()"], ["done()"] * 2):
            assert envs.step(actions[:size])[1].tolist() == [0.5, 0][:size]


@pytest.mark.full
def test_a_task_file_is_the_same_as_here(remote, tmp_path):
    write(tmp_path / "go.html", GO)
    text = "instruction: Go.\nstart: {page: go.html}\nsuccess: [{document: text, contains: Gone}]"
    task = str(write(tmp_path / "go.yaml", text))
    assert assert_same_steps("gui/Task-v0", remote, ['click(name="Go")', "done()"], task=task)


@pytest.mark.full
def test_a_real_page_is_the_same_as_here(remote):
    with loopback_server(lambda _: GO) as (origin, _):
        page = {"url": origin, "instruction": "Go.", "probe": "window.seen ?? 0"}
        page["evaluator"] = lambda state: state.app == 7
        assert assert_same_steps("gui/Web-page-v0", remote, ['click(name="Go")', "done()"], **page)


def test_a_webarena_task_is_the_same_as_here(remote, tmp_path, monkeypatch):
    for name in ("XDG_CACHE_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    checks = {"eval_types": ["url_match"], "reference_url": "__REDDIT__/new"}
    task = {"task_id": 1000, "sites": "reddit", "intent": "Go.", "start_url": "__REDDIT__"}
    with contextlib.ExitStack() as stack:
        sites = Sites(stack, tmp_path)
        sites["__REDDIT__"] = "<a href=/new>Go</a>"
        tasks = write(tmp_path / "tasks.json", [{**task, "eval": checks}])
        actions, arguments = ['click(name="Go")', "done()"], {"tasks": tasks, **sites.settings}
        assert assert_same_steps("gui/WebArena-v0", remote, actions, size=(400, 300), **arguments)


@pytest.mark.full
def test_an_android_task_is_the_same_as_here(remote, phone, tmp_path):
    device = {k: v for k, v in phone.console_settings.items() if k in Device.model_fields}
    arguments = {k: v for k, v in phone.console_settings.items() if k not in device}
    arguments["machines"] = write(tmp_path / "phones.yaml", yaml.safe_dump({"devices": [device]}))
    assert not assert_same_steps("gui/Android-settings-v0", remote, ["done()"], **arguments)


def test_an_evaluation_that_loses_a_node_ends_like_a_local_one(cluster, remote, tmp_path, count):
    episodes, envs = count(9, 100), count(2, 4)
    node = cluster.add_node(**NODE, num_cpus=1)
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    ray.init(cluster.address, ignore_reinit_error=True)
    # Until the loss, the first node has room for only half of the envs.
    reserved = ray.util.placement_group([{"CPU": 1, "gui_gym_device": 1}])
    assert reserved.wait(300)

    def kill_midway(done, _):
        if done == episodes // 3:
            assert any(set(raylet.children()) & actors() for _ in polling(300))
            doomed = raylet.children(recursive=True)
            cluster.remove_node(node, allow_graceful=False)
            for process in doomed:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            ray.util.remove_placement_group(reserved)

    how = {"episodes": episodes, "num_envs": envs}
    evaluate(ID, SolutionAgent(), tmp_path / "here", **how)
    how |= {**remote, "ray_cpus": 2 / envs, "on_progress": kill_midway}
    evaluate(ID, SolutionAgent(), tmp_path / "there", **how)
    here, there = (
        [each.model_dump(exclude={"seconds"}) for each in RunFolder(tmp_path / name).episodes()]
        for name in ("here", "there")
    )
    assert not raylet.is_running()
    assert (len(there), there) == (episodes, here)


@pytest.mark.parametrize("has_line", [True, pytest.param(False, marks=pytest.mark.full)])
def test_a_broken_worker_is_an_error_and_a_broken_task_is_its_own(
    make, remote, monkeypatch, has_line
):
    monkeypatch.setattr("gui_gym.envs.remote.line.OPENING_SECONDS", 300)
    monkeypatch.setattr("gui_gym.envs.remote.actor._may_go_past_ray", lambda _: has_line)
    env = make("gui/Task-v0", task=switch_task(evaluator=lambda _: 1 / 0), **remote)
    for harm in (signal.SIGKILL, signal.SIGSTOP):
        before = actors()
        env.reset(seed=0)
        assert env.step(toggle("a"))[1] == 0.25
        [worker], link = actors() - before, env.unwrapped.stage._link
        assert bool(link._line) == has_line
        link._timeout = 0.1  # Of this link alone, so that no real work is hurried.
        worker.send_signal(harm)
        assert harm == signal.SIGKILL or any(worker.status() == "stopped" for _ in polling(300))
        with pytest.raises(BackendError, match="Ray worker"):
            env.step("wait()")
        worker.wait(300)
    env.reset(seed=0)
    with pytest.raises(ZeroDivisionError):
        env.step("done()")


def test_a_worker_that_cannot_open_its_line_answers_through_ray(make, remote, monkeypatch):
    monkeypatch.setattr("gui_gym.envs.remote.line.OPENING_SECONDS", 0)
    monkeypatch.setattr("gui_gym.envs.remote.actor.ActorLink._invite", lambda *_: None)
    env = make("gui/Task-v0", task=switch_task(), **remote)
    env.reset(seed=0)
    assert sum(env.step(action)[1] for action in env.unwrapped.solution()) == 1


def test_a_vm_is_never_shared(make, remote, serve, tmp_path):
    machines = tmp_path / "machines.yaml"
    machines.write_text(f"vms: [{{url: '{serve().url}'}}]")
    task = Task(start=VmStart("bare", clean_up=lambda _: None), instruction="Try.", evaluator=bool)
    arguments = {"task": task, "machines": machines, "observe": "screenshot", **remote}
    first, second = make("gui/Task-v0", **arguments), make("gui/Task-v0", **arguments)
    assert usable_envs(first, 8) == 1
    assert "VM" in first.reset()[1]["backend"]
    with pytest.raises(ServiceError, match="gui_gym_vm"):
        make("gui/Task-v0", **arguments, reset_timeout=0.1).reset()
    first.close()
    assert "VM" in second.reset()[1]["backend"]


def test_a_nodes_vm_that_cannot_be_restored_is_refused_before_the_run(make, remote, tmp_path):
    machines = write(tmp_path / "machines.yaml", "vms: [{url: '127.0.0.1:1'}]")
    task = Task(start=VmStart("lasting"), instruction="Try.", evaluator=bool)
    env = make("gui/Task-v0", task=task, machines=machines, **remote)
    assert usable_envs(env, 8, repeats=False) == 1
    with pytest.raises(SetupError, match=r"on the node .* cannot be restored"):
        usable_envs(env, 8)
    write(machines, "vms: [{url: '127.0.0.1:1', reset_command: 'true'}]")
    assert usable_envs(env, 8) == 1
