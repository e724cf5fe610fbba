from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
import torch

from gui_gym.agents.prompt import Prompt
from gui_gym.training import encoding, policy
from gui_gym.training.languages import LanguageSettings
from gui_gym.training.policy import Sampler, score
from tests.agents.turns import buttons, turn
from tests.training.stock import COLOURS, OWN_SYNTAX, drawn, play_group, stock_scores, trainer_for

SPECIAL = "<|im_end|><image><|image_pad|><|vision_end|><end_of_utterance><global-img><tool_call>"


@pytest.fixture(scope="module", params=["SmolVLM", "qwen2_5_vl", "qwen3_vl"])
def trainer(request, tiny_model, tmp_path_factory):
    settings = {"verbs": ["click", "type"], "text_characters": 4, "history": 1, "temperature": 1.3}
    if request.param == "SmolVLM":
        return trainer_for("cpu-vision", tmp_path_factory.mktemp("run"), **settings)
    settings |= {"model": tiny_model(request.param), "verbs": ["click"], "thought_characters": 3}
    dialect = {"qwen2_5_vl": "qwen2.5-vl", "qwen3_vl": "qwen3-vl"}[request.param]
    return trainer_for("qwen", tmp_path_factory.mktemp("run"), dialect=dialect, **settings)


@pytest.fixture(scope="module")
def played(trainer):
    """The samples and prompts of two episodes of three turns, on screens of different shapes."""
    with (
        gym.make("gui/Task-v0", task=COLOURS, size=(170, 60), max_steps=3) as wide,
        gym.make("gui/Task-v0", task=COLOURS, size=(140, 170), max_steps=3) as tall,
    ):
        _, samples, prompts = play_group(trainer, [wide, tall])
    assert len({prompt.screenshot.tobytes() for prompt in prompts}) >= 4
    return samples, prompts


@torch.no_grad()
def scores(trainer, samples):
    return score(trainer.model, samples, trainer.temperature).picked


def test_sampler_trainer_and_stock_trl_agree_on_episodes_of_several_steps(trainer, played):
    samples, prompts = played
    assert all(drawn([each]).sum() < -0.01 for each in samples)
    torch.testing.assert_close(scores(trainer, samples), drawn(samples), atol=1e-4, rtol=0)
    with torch.no_grad():
        stock = stock_scores(trainer, samples, prompts)
    torch.testing.assert_close(stock, drawn(samples), atol=1e-4, rtol=0)


def test_changing_one_screenshot_changes_that_step_and_no_other(trainer, played):
    samples, prompts = played
    inverted = prompts[1]._replace(screenshot=255 - prompts[1].screenshot)
    swapped = replace(samples[1], context=trainer.policy.encoder.encode(inverted))
    assert swapped.context.tokens == samples[1].context.tokens
    gaps = (scores(trainer, [*samples, swapped]) - drawn([*samples, swapped])).abs()
    assert gaps[: -len(swapped.choices)].max() < 1e-4
    assert gaps.max() > 1e-2


def test_an_image_token_forced_into_a_reply_is_harmless(trainer, played):
    first, second, *_ = played[0]
    stray = replace(
        first,
        tokens=[trainer.model.config.image_token_id, *first.tokens],
        choices=[choice._replace(place=choice.place + 1) for choice in first.choices],
    )
    together = scores(trainer, [stray, second])
    assert together.isfinite().all()
    torch.testing.assert_close(together[len(stray.choices) :], drawn([second]), atol=1e-4, rtol=0)


def test_special_tokens_that_a_page_spells_stay_text(trainer, played):
    encoder, prompt = trainer.policy.encoder, played[1][0]
    plain = encoder.encode(prompt._replace(text=""))
    spelled = encoder.encode(prompt._replace(text=SPECIAL))
    text = spelled.tokens[: -len(plain.tokens)]
    assert not set(text) & set(encoder.tokenizer.added_tokens_decoder)
    assert encoder.tokenizer.decode(text) == SPECIAL


@pytest.fixture(scope="module")
def tiny(tiny_qwen, tmp_path_factory):
    settings = {"verbs": ["click", "type"], "text_characters": 6, "screenshot": False, **OWN_SYNTAX}
    return trainer_for("qwen", tmp_path_factory.mktemp("run"), model=tiny_qwen, **settings).policy


def test_the_seed_decides_a_reply_whatever_else_is_asked_and_however_it_is_packed(tiny):
    turns = [turn(buttons(["Next", f"Back {seed % 3}"]), seed=seed) for seed in range(12)]
    together = [reply.action for reply in Sampler(tiny, 1).act(turns)]
    assert len(set(together)) > 3
    assert together == [Sampler(tiny, 1).act([each])[0].action for each in turns]
    in_small_packs = Sampler(replace(tiny, pack_tokens=1), 1).act(turns)
    assert together == [reply.action for reply in in_small_packs]


def test_tokens_are_drawn_as_often_as_their_probability_says(tiny):
    clicking = replace(tiny, language=LanguageSettings(verbs=["click"]).language)
    turns = [turn(buttons(["A", "B", "C"]), seed=seed) for seed in range(600)]
    samples = [reply.sample for reply in Sampler(clicking, 2).act(turns)]
    for sample in {tuple(each.tokens): each for each in samples}.values():
        share = sum(each.tokens == sample.tokens for each in samples) / len(samples)
        assert share == pytest.approx(
            score(tiny.model, [sample], 2).picked.sum().exp().item(), abs=0.06
        )
    [likeliest] = {reply.action for reply in Sampler(clicking, 0).act(turns[:9])}
    actions = [reply.action for reply in Sampler(clicking, 2).act(turns)]
    assert likeliest == max(set(actions), key=actions.count)


def test_a_shared_beginning_is_fed_once_even_across_steps(tiny, monkeypatch):
    fed = []

    def model(**inputs):
        fed.append(inputs["inputs_embeds"].size(1))
        return tiny.model(**inputs)

    model.get_input_embeddings = tiny.model.get_input_embeddings
    model.get_decoder = tiny.model.get_decoder
    run = policy.logits_after
    monkeypatch.setattr(policy, "logits_after", lambda _, *args, **kw: run(model, *args, **kw))
    sampler = Sampler(tiny, 0)
    first, *_ = sampler.act([turn(buttons(["Next"]))] * 8)
    assert fed[0] == len(first.sample.context)
    fed.clear()
    sampler.act([turn(buttons(["Next"]), actions=["back()"])])
    assert fed[0] < len(first.sample.context) / 2


def test_a_cohorts_beginnings_outlast_the_other_cohorts_call(tiny):
    sampler, first, second = Sampler(tiny, 0, cohorts=2), turn(buttons(["A"])), turn(buttons(["B"]))
    passes = []
    for each in (first, second):
        sampler.act([each])
    with tiny.model.get_decoder().register_forward_hook(lambda *_: passes.append(1)):
        for each in (first, second):
            sampler.act([each])
    assert passes == []


def test_a_frame_passes_the_vision_tower_once_while_there_is_room_to_keep_it(tiny, monkeypatch):
    passes = []
    hook = tiny.model.model.model.visual.register_forward_hook(lambda *_: passes.append(1))
    frames = [np.full((56, 56, 3), shade, np.uint8) for shade in (0, 9, 0, 9)]
    contexts = [tiny.encoder.encode(Prompt("", str(n), frame)) for n, frame in enumerate(frames)]
    assert (len(set(contexts)), len(passes)) == (4, 2)
    del contexts
    tiny.encoder.encode(Prompt("", "later", frames[0]))
    assert len(passes) == 2
    monkeypatch.setattr(encoding, "_RECENT_BYTES", 0)
    for frame in (frames[0] + 1, frames[0]):
        tiny.encoder.encode(Prompt("", "later", frame))
    hook.remove()
    assert len(passes) == 4
