from dataclasses import replace
from random import Random

import numpy as np
import pytest

from gui_gym.actions import Refused
from gui_gym.agents.protocol import Reply
from gui_gym.parsing import parse_action
from gui_gym.runs.rollout import Job, play
from gui_gym.training.config import load_config
from gui_gym.training.languages import LanguageSettings
from gui_gym.training.lessons import Teacher
from gui_gym.training.tasks import make_env
from tests.agents.turns import AWKWARD_NAMES, buttons, turn

EVERYWHERE = ["click", "drag", "type", "key", "wait", "done", "fail"]
COMPUTER, MOBILE = ["move", "scroll"], ["long_press", "open_app", "back", "home"]
SCREEN = turn(buttons(AWKWARD_NAMES), screenshot=np.zeros((210, 160, 3), np.uint8))


def language(dialect, **settings):
    verbs = EVERYWHERE + (MOBILE if "mobile" in dialect else COMPUTER)
    usual = {"screenshot": True, "verbs": verbs, "optional_arguments": True, "text_characters": 9}
    return LanguageSettings(dialect=dialect, **usual | settings).language


@pytest.mark.parametrize(
    "dialect", ["qwen2.5-vl", "qwen3-vl", "qwen2.5-vl-mobile", "qwen3-vl-mobile"]
)
def test_all_that_qwen_may_write_is_one_action_which_can_be_written_again(dialect, count):
    qwen, verbs = language(dialect), set()
    rule = qwen.rule(SCREEN)
    for seed in range(count(150, 3000)):
        action = qwen.read(text := rule.draw(Random(seed)), SCREEN).action
        assert not isinstance(action, Refused), text
        again = qwen.read(qwen.write(action, SCREEN), SCREEN).action
        is_reworded = action.verb in ("scroll", "wait")
        assert again.verb == action.verb
        assert again == action or is_reworded
        verbs.add(action.verb)
    assert verbs == {*EVERYWHERE, *(MOBILE if "mobile" in dialect else COMPUTER)}


@pytest.mark.parametrize(
    ("dialect", "point", "shape"),
    [("qwen2.5-vl", "[84, 112]", (224, 168, 3)), ("qwen3-vl", "[503, 502]", (320, 224, 3))],
)
def test_each_qwen_has_its_own_coordinates_picture_and_history(dialect, point, shape):
    qwen, call = language(dialect), f'{{"action": "left_click", "coordinate": {point}}}'
    text = qwen.write(parse_action("click(x=80, y=105)"), SCREEN)
    assert text == f'<tool_call>\n{{"name": "computer_use", "arguments": {call}}}\n</tool_call>'
    prompt = qwen.prompt(replace(SCREEN, replies=[qwen.read(text, SCREEN)]))
    assert prompt.text.endswith(f"Done so far:\n{call}")
    assert prompt.screenshot.shape == shape


@pytest.mark.parametrize(
    ("settings", "action", "written"),
    [
        ({}, "click(id=2)", 'click(name="Save", id=2)'),
        ({}, 'click(name="Sam", count=2)', 'click(name="Sam", id=4, count=2)'),
        ({"targets": ["id"]}, 'click(name="Save", id=2)', "click(id=2)"),
        ({"targets": ["id"]}, "click(x=3, y=1)", "click(id=1)"),
        ({"targets": ["id"]}, "click(x=99, y=99)", None),
        ({"targets": ["point"]}, "drag(id=2, to_x=7.5, to_y=8)", "drag(x=4, y=6, to_x=7, to_y=8)"),
        ({"targets": ["element", "point"]}, "click(x=3, y=1)", "click(x=3, y=1)"),
        ({}, "scroll(amount=5)", 'scroll(direction="down", amount=5)'),
        ({"optional_arguments": False}, "scroll(amount=5, id=1)", 'scroll(direction="down")'),
        ({"optional_arguments": False}, "click(id=2, count=2)", None),
        ({}, 'type(text="far too long")', None),
        ({}, "wait()", "wait(seconds=1)"),
        ({}, "back()", None),
    ],
)
def test_an_action_is_written_as_the_grammar_allows(settings, action, written):
    assert language("gui-gym", **settings).write(parse_action(action), SCREEN) == written


def test_with_ids_alone_nothing_but_the_pixels_tells_what_is_on_the_screen():
    marked = language("gui-gym", tree=False, targets=["id"])
    screen = replace(SCREEN, replies=[Reply("click(id=2)")])
    assert "Save" not in marked.prompt(screen).text + marked.rule(screen).pattern
    assert (language("gui-gym", blank_screenshot=True).prompt(screen).screenshot == 255).all()


@pytest.mark.parametrize("name", ["qwen", "qwen-16gb"])
def test_a_form_can_be_filled_in_qwens_words(name):
    config = load_config(name)
    with make_env(config, "train", "gui/Web-form-v0") as env:
        [episode] = play([env], Teacher(config), [Job(0, "order")])
    assert episode.success
    assert all(reply.text.startswith("<tool_call>") for reply in episode.replies)
