from collections import Counter
from dataclasses import replace
from itertools import chain

import bitsandbytes
import gymnasium as gym
import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from gui_gym import BackendError
from gui_gym.training.advantages import advantages
from gui_gym.training.outcomes import Outcome
from gui_gym.training.policy import score
from gui_gym.training.rows import DR_GRPO_LENGTH
from tests.pages import kill_browser
from tests.training.stock import (
    COLOURS,
    OWN_SYNTAX,
    drawn,
    learn,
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
    settings = {
        "model": tiny_qwen,
        "updates": 1,
        "groups_per_update": 1,
        "temperature": 3,
        **OWN_SYNTAX,
    }
    return lambda envs, **more: trainer_for(
        "qwen", tmp_path, envs, num_generations=len(envs), **settings | more
    )


def train_and_keep_episodes(trainer):
    episodes = []
    trainer.on_rollout.append(lambda _, played: episodes.extend(played))
    trainer.train()
    return episodes


def test_a_group_of_uneven_episodes_scores_each_step_against_its_own_prompt(colours, qwen):
    trainer = qwen([colours(steps) for steps in (1, 2, 5, 5)], entropy_coef=0.1)
    checked, loss_of = [], trainer.loss_of

    def check(rows, divisor):
        samples = [row.sample for row in rows]
        scores = score(trainer.model, samples, trainer.temperature).picked.detach()
        torch.testing.assert_close(scores, drawn(samples), atol=1e-4, rtol=0)
        checked.extend(samples)
        return loss_of(rows, divisor)

    trainer.loss_of = check
    episodes = train_and_keep_episodes(trainer)
    assert [len(episode.replies) for episode in episodes] == [1, 2, 5, 5]
    assert len({(episode.task, episode.job.seed) for episode in episodes}) == 1
    assert len({sample.context for sample in checked}) >= 5


@pytest.mark.parametrize(
    "settings",
    [
        {"loss_type": "dapo", "pack_tokens": 1},
        {"loss_type": "dapo", "pack_tokens": 400, "entropy_coef": 0.3, "balance_prompts": True},
        {"loss_type": "grpo", "pack_tokens": 400, "beta": 5},
        {"loss_type": "dr_grpo", "scale_rewards": False, "beta": 5},
    ],
    ids=lambda settings: "-".join(map(str, settings.values())),
)
@pytest.mark.parametrize("architecture", ["qwen2_5_vl", "qwen3_vl"])
def test_the_gradient_is_that_of_stock_trl_with_each_episode_as_a_completion(
    colours, qwen, tiny_model, architecture, settings, monkeypatch
):
    envs = [colours(steps) for steps in (1, 2, 3, 3, 3, 3)]
    trainer = qwen(envs, model=tiny_model(architecture), **settings)
    config, (episodes, samples, prompts) = trainer.config, play_group(trainer, envs)
    packed = learn(trainer, episodes)

    outcomes = list(map(Outcome.of, episodes))
    by_step = advantages(outcomes, config.step_weight, config.gamma, scaled=config.scale_rewards)
    steps = list(zip(samples, chain(*by_step), strict=True))
    visits = Counter(sample.context for sample, advantage in steps if advantage)
    by_choice = [
        (advantage + config.entropy_coef * (-choice.log_probability - choice.entropy))
        / (visits[sample.context] if config.balance_prompts else 1)
        if advantage
        else 0.0
        for sample, advantage in steps
        for choice in sample.choices
    ]

    def by_episode(values):
        return pad_sequence(values.split([each.choices for each in outcomes]), batch_first=True)

    with torch.no_grad(), trainer.model.disable_adapter():
        reference = by_episode(stock_scores(trainer, samples, prompts))
    scores = by_episode(stock_scores(trainer, samples, prompts))
    mask = by_episode(torch.ones(len(by_choice)))
    trainer.loss_type, trainer.max_completion_length = config.loss_type, DR_GRPO_LENGTH
    monkeypatch.setattr(
        trainer, "_get_per_token_logps_and_entropies", lambda *_, **__: (scores, mask, None)
    )
    batch = {
        **dict.fromkeys(("prompt_ids", "prompt_mask"), mask[:, :0]),
        **dict.fromkeys(("completion_ids", "completion_mask"), mask),
        "advantages": by_episode(torch.tensor(by_choice)),
        "ref_per_token_logps": reference,
        "num_items_in_batch": mask.sum(),
    }
    trainer.compute_loss(trainer.model, batch).backward()
    stock = take_gradient(trainer.model)
    assert (packed - stock).norm() < 1e-4 * stock.norm()


@pytest.mark.parametrize("balance_prompts", [False, True])
def test_the_barrier_pulls_on_every_verb_drawn_or_not(colours, qwen, balance_prompts):
    # The three take the same step for different pay, so their advantages cancel.
    envs = [colours(1, reward=lambda _, pay=pay: pay) for pay in range(3)]
    settings = {"barrier_coef": 0.5, "balance_prompts": balance_prompts, "verbs": ["back", "home"]}
    trainer = qwen(envs, **settings, temperature=0.1)
    episodes, samples, _ = play_group(trainer, envs)
    [choice] = samples[0].choices
    assert [each.tokens for each in samples] == [samples[0].tokens] * 3
    others = [
        replace(samples[0], choices=[choice._replace(picked=each)])
        for each in range(len(choice.allowed))
    ]
    found = learn(trainer, episodes)
    weight = 0.5 / len(envs) if balance_prompts else 0.5
    (-weight * score(trainer.model, others, trainer.temperature).picked.mean()).backward()
    wanted = take_gradient(trainer.model)
    assert (found - wanted).norm() < 1e-4 * wanted.norm()


def test_four_bits_hold_the_language_layers_alone_and_still_learn(colours, qwen):
    trainer = qwen([colours(3) for _ in range(4)], load_in_4bit=True, dtype="bfloat16")
    model = trainer.model
    quantised = {each for each in model.modules() if isinstance(each, bitsandbytes.nn.Linear4bit)}
    assert len(quantised) == 2 * 7
    assert quantised <= set(model.get_decoder().modules())
    before = [each.clone() for each in model.parameters() if each.requires_grad]
    train_and_keep_episodes(trainer)
    after = [each for each in model.parameters() if each.requires_grad]
    assert all(each.isfinite().all() and each.dtype == torch.float32 for each in after)
    assert not any(map(torch.equal, before, after, strict=True))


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
    with_it = learn(trainer, episodes)
    without_it = learn(trainer, [episode for episode in episodes if not episode.unscored])
    torch.testing.assert_close(with_it, without_it)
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
    trainer = qwen([colours(1, reward="sparse") for _ in range(2)], barrier_coef=1)
    before = [weight.clone() for weight in trainer.model.parameters()]
    assert len(train_and_keep_episodes(trainer)) == 2
    assert all(map(torch.equal, before, trainer.model.parameters(), strict=True))
    assert trainer.state.log_history[0]["groups_with_signal"] == 0
