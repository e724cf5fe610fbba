"""Checks on a real cluster, which `test_cluster.py` runs."""

import contextlib
import os
import signal
from dataclasses import replace

import gymnasium as gym
import psutil
import pytest
import ray
from ray.cluster_utils import Cluster

from gui_gym import BackendError, Milestone, ServiceError, SetupError, Task
from gui_gym.agents.solution import SolutionAgent
from gui_gym.controllers.vm import VmStart
from gui_gym.runs.capacity import usable_envs
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.folder import RunFolder
from tests.controllers.vm.fixtures import machine, serve
from tests.envs.remote.alike import assert_alike
from tests.pages import page_task

__all__ = ["machine", "serve"]
ID = "gui/MiniWoB-login-user-v0"
NODE = {"num_cpus": 1, "object_store_memory": 10**8}


@pytest.fixture(scope="module")
def cluster():
    assert set(psutil.net_if_addrs()) == {"lo"}, "run this through test_cluster.py"
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    head = {**NODE, "include_dashboard": False, "resources": {"gui_gym_vm": 1}}
    cluster = Cluster(initialize_head=True, head_node_args=head)
    yield cluster
    ray.shutdown()
    cluster.shutdown()


@pytest.fixture
def remote(cluster):
    return {"ray": cluster.address}


def actors():
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if "".join(process.cmdline()[:1]).startswith("ray::_Actor"):
                found.append(process)
    return found


def test_a_missing_cluster_is_named_at_once(make):
    with pytest.raises(SetupError, match="ray start"):
        make(ID, ray="127.0.0.1:1").reset()


def test_a_desktop_is_the_same_as_a_local_one(remote):
    assert_alike("gui/WAA-notepad-v0", remote, task="write-note")


def test_a_task_of_ones_own_plays_in_a_vector_env(remote):
    task = page_task("<button onclick='seen = 7'>Go</button>", evaluator=lambda it: it.app == 7)
    with contextlib.closing(gym.make_vec("gui/Task-v0", 2, task=task, **remote)) as envs:
        envs.reset(seed=0)
        envs.step(['click(name="Go")', "wait()"])
        assert envs.step(["done()"] * 2)[1].tolist() == [1, 0]


def test_a_task_that_reads_its_controller_at_reset_plays(make, remote):
    def complete(task, state):
        title = state.controller.evaluate("document.title")
        went = Milestone("went", lambda it: it.app == 7)
        return replace(task, instruction=title, milestones=[went])

    task = page_task("<title>Press Go.</title><button onclick='seen = 7'>Go</button>")
    env = make("gui/Task-v0", task=replace(task, complete=complete), **remote)
    assert env.reset()[0]["instruction"] == "Press Go."
    assert [each.name for each in env.unwrapped.task.milestones] == ["went"]
    assert env.step('click(name="Go")')[1] == 0.5


def test_an_evaluation_that_loses_a_node_ends_like_a_local_one(cluster, remote, tmp_path, count):
    node, episodes = cluster.add_node(**NODE), count(12, 100)
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)

    def kill_midway(done, _):
        if done == episodes // 3:
            doomed = raylet.children(recursive=True)
            assert set(doomed) & set(actors()), "no env ran on the second node"
            cluster.remove_node(node, allow_graceful=False)
            for process in doomed:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()

    how = {"episodes": episodes, "num_envs": 4}
    evaluate(ID, SolutionAgent(), tmp_path / "here", **how)
    evaluate(ID, SolutionAgent(), tmp_path / "there", **how, **remote, on_progress=kill_midway)
    here, there = (
        [each.model_dump(exclude={"seconds"}) for each in RunFolder(tmp_path / name).episodes()]
        for name in ("here", "there")
    )
    assert not raylet.is_running()
    assert (len(there), there) == (episodes, here)


@pytest.mark.parametrize("harm", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "stalled"])
def test_a_broken_worker_is_an_error_and_the_next_reset_recovers(make, remote, harm):
    before, env = set(actors()), make(ID, **remote, timeout=5)
    first = env.reset(seed=0)[0]["a11y"]
    [worker] = set(actors()) - before
    worker.send_signal(harm)
    with pytest.raises(BackendError, match="Ray worker"):
        env.step("wait()")
    assert env.reset(seed=0)[0]["a11y"] == first
    worker.wait(60)


def test_a_vm_is_never_shared(make, remote, serve, tmp_path):
    machines = tmp_path / "machines.yaml"
    machines.write_text(f"vms: [{{url: '{serve().url}'}}]")
    task = Task(start=VmStart("bare", clean_up=lambda _: None), instruction="Try.", evaluator=bool)
    arguments = {"task": task, "machines": machines, "observe": "screenshot", **remote}
    first, second = make("gui/Task-v0", **arguments), make("gui/Task-v0", **arguments)
    assert usable_envs(first, 8) == 1
    assert "VM" in first.reset()[1]["backend"]
    with pytest.raises(ServiceError, match="gui_gym_vm"):
        make("gui/Task-v0", **arguments, reset_timeout=1).reset()
    first.close()
    assert "VM" in second.reset()[1]["backend"]
