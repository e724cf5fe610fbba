from itertools import chain

import gymnasium as gym
import pytest
import torch

from gui_gym import BackendError
from gui_gym.training.advantages import advantages
from tests.pages import kill_browser
from tests.training.stock import (
    COLOURS,
    drawn,
    play_group,
    stock_scores,
    take_gradient,
    trainer_for,
)


@pytest.fixture
def colours(make):
    return lambda steps, **more: make(
        "gui/Task-v0", task=COLOURS, size=(140, 60), max_steps=steps, **more
    )


@pytest.fixture
def qwen(tiny_qwen, tmp_path):
    settings = {"model": tiny_qwen, "updates": 1, "groups_per_update": 1, "temperature": 3}
    return lambda envs, **more: trainer_for(
        "qwen", tmp_path, envs, num_generations=len(envs), **settings | more
    )


def train_and_keep_episodes(trainer):
    episodes, learn = [], trainer.learn
    trainer.learn = lambda model, played: episodes.extend(played) or learn(model, played)
    trainer.train()
    return episodes


def test_a_group_of_uneven_episodes_scores_each_step_against_its_own_prompt(colours, qwen):
    trainer = qwen([colours(steps) for steps in (1, 2, 5, 5)], entropy_coef=0.1)
    checked, compute_loss = [], trainer.compute_loss

    def check(model, batch):
        samples = batch["sampling_mask"]
        scores, _, _ = trainer._get_per_token_logps_and_entropies(model, sampling_mask=samples)
        torch.testing.assert_close(scores.detach(), drawn(samples), atol=1e-4, rtol=0)
        assert torch.equal(batch["completion_mask"].bool(), drawn(samples) != 0)
        checked.extend(samples)
        return compute_loss(model, batch)

    trainer.compute_loss = check
    episodes = train_and_keep_episodes(trainer)
    assert [len(episode.replies) for episode in episodes] == [1, 2, 5, 5]
    assert len({(episode.task, episode.job.seed) for episode in episodes}) == 1
    assert len({sample.context for sample in checked}) >= 5


@pytest.mark.parametrize(
    ("pack_tokens", "entropy_coef", "balance"), [(1, 0, False), (8192, 0, False), (400, 0.3, True)]
)
def test_the_gradient_is_that_of_every_step_through_stock_trl(
    colours, qwen, pack_tokens, entropy_coef, balance
):
    envs = [colours(steps) for steps in (1, 2, 3, 3, 3, 3)]
    trainer = qwen(
        envs, pack_tokens=pack_tokens, entropy_coef=entropy_coef, balance_prompts=balance
    )
    episodes, samples, prompts = play_group(trainer, envs)
    trainer.learn(trainer.model, episodes)
    packed = take_gradient(trainer.model)

    by_step = advantages(episodes, trainer.config.step_weight, trainer.config.gamma)
    weights = torch.zeros_like(drawn(samples))
    useful = {row: value for row, value in enumerate(chain(*by_step)) if value}
    for row, advantage in useful.items():
        visits = sum(samples[other].context == samples[row].context for other in useful)
        for choice in samples[row].choices:
            bonus = -choice.log_probability - choice.entropy
            weights[row, choice.place] = (advantage + entropy_coef * bonus) / (
                visits if balance else 1
            )
    choices = sum(len(sample.choices) for sample in samples)
    (-(weights * stock_scores(trainer, samples, prompts)).sum() / choices).backward()
    assert packed.abs().max() > 1e-3
    torch.testing.assert_close(packed, take_gradient(trainer.model), atol=1e-6, rtol=1e-4)


class LosesItsBrowser(gym.Wrapper):
    """Its browser is killed before the second step, and may refuse to start again."""

    def __init__(self, env, *, for_good):
        super().__init__(env)
        self.for_good, self.steps_taken = for_good, 0

    def reset(self, **arguments):
        if self.for_good and self.steps_taken:
            raise BackendError("no browser starts")
        return super().reset(**arguments)

    def step(self, action):
        self.steps_taken += 1
        if self.steps_taken == 2:
            kill_browser(self.env)
        return super().step(action)


@pytest.fixture
def group_of_eight(colours):
    def build(*, for_good):
        # Started last and with no room for others, so that the browser is this env's own.
        doomed = LosesItsBrowser(colours(3, envs_per_browser=1), for_good=for_good)
        healthy = [colours(3, envs_per_browser=7) for _ in range(7)]
        for env in healthy:
            env.reset()
        return [*healthy, doomed]

    return build


def test_an_episode_whose_browser_dies_is_replayed(group_of_eight, qwen):
    episodes = train_and_keep_episodes(qwen(group_of_eight(for_good=False)))
    assert sorted(episode.faults for episode in episodes) == [0] * 7 + [1]
    assert [(len(episode.rewards), episode.unscored) for episode in episodes] == [(3, "")] * 8


def test_an_unscored_episode_stays_out_of_its_group_and_is_counted(group_of_eight, qwen):
    envs = group_of_eight(for_good=True)
    trainer = qwen(envs)
    episodes, _, _ = play_group(trainer, envs)
    trainer.learn(trainer.model, episodes)
    with_it = take_gradient(trainer.model)
    trainer.learn(trainer.model, [episode for episode in episodes if not episode.unscored])
    torch.testing.assert_close(with_it, take_gradient(trainer.model))
    assert with_it.any()
    metrics = trainer._metrics["train"]
    assert metrics["unscored"] == [1, 0]
    assert metrics["reward"][0] == metrics["reward"][1]


def test_too_many_unscored_episodes_stop_training_with_the_cause(group_of_eight, qwen):
    trainer = qwen(group_of_eight(for_good=True), max_unscored=0.1)
    with pytest.raises(
        BackendError, match=r"1 of 8 episodes could not be scored.*cause: .*browser"
    ):
        trainer.train()


def test_a_group_without_signal_changes_nothing(colours, qwen):
    trainer = qwen([colours(1, reward="sparse") for _ in range(2)])
    before = [weight.clone() for weight in trainer.model.parameters()]
    assert len(train_and_keep_episodes(trainer)) == 2
    assert all(map(torch.equal, before, trainer.model.parameters()))
    assert trainer.state.log_history[0]["groups_with_signal"] == 0
