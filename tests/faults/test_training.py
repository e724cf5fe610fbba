"""Faults under training, which must end with the weights of a run that met none."""

import itertools

import pytest
import torch

from gui_gym import ConfigError
from gui_gym.training import train
from gui_gym.training.policy import Sampler
from tests.faults.host import fill
from tests.faults.saboteurs import saboteur_for
from tests.faults.shares import shared_out
from tests.training.toy import toy, weights_in

GROUP, STEPS = 2, 3


def assert_same_weights(results, other):
    ours, theirs = weights_in(results.adapter), weights_in(other.adapter)
    assert any(weight.any() for name, weight in ours.items() if "lora_B" in name)
    torch.testing.assert_close(ours, theirs, atol=0, rtol=0)


@shared_out("under training")
def test_no_fault_reaches_the_loss(
    backend, faults, timeout, request, tiny_model, tmp_path, monkeypatch
):
    saboteur = saboteur_for(backend, request, timeout)
    envs = 1 if backend in ("vm", "android") else GROUP
    config = toy(
        tiny_model("qwen2_5"),
        env=saboteur.env_id,
        env_args=saboteur.arguments,
        verbs=["type"],
        num_envs=envs,
        cohorts=1,
        updates=-(-faults * envs // (GROUP * STEPS)),
        groups_per_update=1,
        num_generations=GROUP,
        max_episode_steps=STEPS,
        heldout_episodes=1,
        heldout_split="train",
    )

    def run(name):
        played = []

        def keep(_, episodes):
            played.extend(episodes)

        results = train(config, output_dir=tmp_path / name, on_rollout=keep)
        records = [
            (each.unscored, each.rewards, [(it.action, it.ending) for it in each.steps])
            for each in played
        ]
        return results, records, sum(each.faults for each in played)

    calm, calm_records, _ = run("calm")
    act, turns, harms = Sampler.act, itertools.count(), []

    def act_and_harm(sampler, asked):
        # The first turns are those of the held-out episode.
        if next(turns) >= STEPS and len(harms) < faults:
            name, harm = saboteur.choose()
            harms.append(name)
            harm()
        return act(sampler, asked)

    monkeypatch.setattr(Sampler, "act", act_and_harm)
    stormy, stormy_records, noticed = run("stormy")
    assert (len(harms), noticed > 0) == (faults, True)
    assert stormy_records == calm_records, harms
    assert_same_weights(stormy, calm)
    saboteur.assert_nothing_is_left()


@shared_out("full training folder")
def test_a_full_training_folder_is_named_and_the_run_goes_on_as_if_it_had_not_been(
    backend, faults, tiny_model, small_disk, tmp_path
):
    config = toy(tiny_model("qwen2_5"), updates=faults + 2, save_steps=1, groups_per_update=2)
    folder = small_disk / "run"
    # These run out in the weights, the samples, the optimiser's state and the metrics.
    for number, room in enumerate([2**14, 0, 2**17, 2**12][:faults]):

        def fill_up(metrics, room=room, at=number + 2):
            if metrics["update"] == at:
                fill(small_disk, leaving=room)

        with pytest.raises(ConfigError, match=r"is full.*--resume|No space left"):
            train(config, output_dir=folder, resume=number > 0, on_update=fill_up)
        (small_disk / "filler").unlink()
    resumed = train(config, output_dir=folder, resume=True)
    assert [each["update"] for each in resumed.history] == list(range(1, config.updates + 1))
    assert_same_weights(resumed, train(config, output_dir=tmp_path))
