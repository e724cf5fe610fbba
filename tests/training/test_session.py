"""Whole runs on tasks in memory: what they return, and that nothing changes their weights."""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from gui_gym import BackendError, ConfigError, SetupError
from gui_gym.runs.folder import RunFolder
from gui_gym.training import Results, train, warm_start
from tests.switchboard import Switchboard
from tests.training.toy import lottery, toy, weights_in

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def settings(tiny_model, tmp_path_factory):
    """With all that a checkpoint must bring back: a curriculum, and a KL term to a warm start."""
    model = tiny_model("qwen2_5")
    start = warm_start(
        toy(model, sft_updates=1, sft_episodes=2), output_dir=tmp_path_factory.mktemp("sft")
    )
    return {
        "model": model,
        "warm_start": str(start.output_dir),
        "beta": 0.1,
        "curriculum": True,
        "balance_prompts": True,
        "pack_tokens": 80,
        "heldout_every": 2,
        "save_steps": 2,
    }


@pytest.fixture(scope="module")
def unbroken(settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    return train(toy(**settings), output_dir=folder, report_to="tensorboard")


def findings(results):
    def timeless(figures):
        return {key: it for key, it in figures.items() if "seconds" not in key and key != "epoch"}

    return list(map(timeless, [*results.history, *map(dict, results.heldout)]))


def assert_same_run(results, other):
    torch.testing.assert_close(
        weights_in(results.adapter), weights_in(other.adapter), atol=0, rtol=0
    )
    assert findings(results) == findings(other) == findings(Results.load(results.output_dir))


def in_process(launcher, **settings):
    command = [sys.executable, *launcher, "-m", "tests.training.toy", json.dumps(settings)]
    variables = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    return subprocess.run(
        command, cwd=ROOT, env=variables, capture_output=True, text=True, timeout=900
    )


def test_a_run_returns_what_there_is_to_plot(unbroken):
    curve = [(each.update, each.episodes, each.scored) for each in unbroken.heldout]
    assert curve == [(0, 0, 4), (2, 24, 4), (4, 48, 4), (5, 60, 4)]
    assert set(unbroken.heldout[0].milestones) == {
        f"Task/{task}/{name}" for task in ("flat", "lively") for name in "ab"
    }
    first, *_, last = unbroken.history
    assert {"success", "unscored", "milestone/Task/lively/a", "wait_seconds"} <= first.keys()
    assert (first["signal/Task/flat"], first["signal/Task/lively"]) == (0, 1)
    assert 0 < first["groups_with_signal"] < 1
    assert first["entropy"] > 0
    assert first["kl"] == pytest.approx(0, abs=1e-7)
    assert last["kl"] > 1e-5
    assert not unbroken.interrupted
    assert 0 < unbroken.waiting_share < 1
    assert len(list(RunFolder(unbroken.samples).episodes())) == 2 * 5
    assert unbroken.plot()._repr_png_().startswith(b"\x89PNG")


def test_trackers_get_the_updates_and_the_heldout_figures(unbroken):
    events = b"".join(each.read_bytes() for each in unbroken.output_dir.rglob("events.out.*"))
    assert (events.count(b"groups_with_signal"), events.count(b"heldout/success")) == (5, 4)


def test_an_unknown_tracker_is_refused_before_the_model_loads():
    with pytest.raises(SetupError, match="report_to: abacus is not supported"):
        train(toy("no/such-model", report_to="abacus"))


def test_a_run_that_is_killed_and_resumed_is_the_unbroken_one(settings, unbroken, tmp_path):
    folder = tmp_path / "run"
    killed = in_process([], **settings, output_dir=str(folder), fatal_update=4)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert len(Results.load(folder).history) == 3
    # As if the kill had come while these were being written.
    (folder / "checkpoint-4").mkdir()
    (folder / "checkpoint-4" / "trainer_state.json").write_text('{"global_st')
    with (folder / "metrics.jsonl").open("a") as file:
        file.write('{"update": 4, "succ')
    played = []
    resumed = train(
        toy(**settings),
        output_dir=folder,
        resume=True,
        on_rollout=lambda update, _: played.append(update),
    )
    assert played == [3, 4, 5]
    assert_same_run(resumed, unbroken)


@pytest.mark.parametrize("place", ["in training", "held out"])
def test_ctrl_c_returns_what_there_is_with_envs_closed_and_loses_no_update(
    settings, unbroken, tmp_path, monkeypatch, place
):
    open_envs, updates, last = set(), [], 3 if place == "in training" else 4
    reset = Switchboard.reset
    monkeypatch.setattr(Switchboard, "reset", lambda me, it: open_envs.add(id(me)) or reset(me, it))
    monkeypatch.setattr(Switchboard, "close", lambda me: open_envs.remove(id(me)))
    presses = [KeyboardInterrupt]

    def own_reward(steps):
        if len(updates) == last and presses:
            raise presses.pop()
        return lottery(steps)

    config = toy(**settings, reward=own_reward, output_dir=tmp_path)
    stopped = train(config, on_update=updates.append)
    assert (stopped.interrupted, stopped.history, open_envs) == (True, updates, set())
    assert (len(updates), [each.update for each in stopped.heldout]) == (last, [0, 2])
    assert weights_in(stopped.adapter)
    assert_same_run(train(config, resume=True, on_update=updates.append), unbroken)
    assert [each["update"] for each in updates] == [1, 2, 3, 4, 5]


def test_a_run_that_broken_backends_stopped_goes_on_and_can_be_made_longer(
    settings, unbroken, tmp_path, monkeypatch
):
    def refuse(*_, **__):
        raise BackendError("the power is off")

    def cut_power(metrics):
        if metrics["update"] == 3:
            patch.setattr(Switchboard, "observe", refuse)

    with (
        monkeypatch.context() as patch,
        pytest.raises(BackendError, match="cause: the power is off"),
    ):
        train(toy(**settings), updates=4, output_dir=tmp_path, on_update=cut_power)
    assert weights_in(tmp_path / "checkpoint-3")
    assert_same_run(train(toy(**settings), output_dir=tmp_path, resume=True), unbroken)


@pytest.mark.parametrize(
    ("method", "changes", "message"),
    [
        (train, {}, "is in use.*add --resume"),
        (train, {"resume": True, "reward": "sparse"}, "was begun with reward .*, not 'sparse'"),
        (train, {"resume": True, "updates": 4}, "has made 5 updates already"),
        (warm_start, {"resume": True}, "holds a run of grpo"),
    ],
)
def test_another_run_cannot_take_a_runs_folder(settings, unbroken, method, changes, message):
    with pytest.raises(ConfigError, match=message):
        method(toy(**settings), output_dir=unbroken.output_dir, **changes)


def test_a_warm_start_of_another_shape_is_refused(settings):
    with pytest.raises(ConfigError, match="was trained with lora_rank 8, not 4"):
        train(toy(**settings, lora_rank=4))


def test_two_processes_stay_in_step_and_learn_what_one_does(settings, unbroken, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launcher = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2"]
    launcher += ["--main_process_ip", "127.0.0.1", "--main_process_port", str(port)]
    finished = in_process(launcher, **settings, output_dir=str(tmp_path / "run"))
    assert finished.returncode == 0, finished.stderr
    first, second = (json.loads((tmp_path / f"run-{n}.json").read_text()) for n in (0, 1))
    assert [len(update) for update in first + second] == [6] * 10
    assert list(map(sum, first)) != list(map(sum, second))
    ends = (load_file(tmp_path / f"run-{n}.safetensors") for n in (0, 1))
    torch.testing.assert_close(*ends, atol=0, rtol=0)
    together = Results.load(tmp_path / "run")
    for key in ("reward", "episode_steps", "grad_norm"):
        alone = [entry[key] for entry in unbroken.history]
        assert [entry[key] for entry in together.history] == pytest.approx(alone, rel=1e-3)
    torch.testing.assert_close(
        weights_in(together.adapter), weights_in(unbroken.adapter), atol=1e-4, rtol=0
    )
