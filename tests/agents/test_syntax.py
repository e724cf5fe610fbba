import re
from random import Random

import pytest

from gui_gym.actions import ACTION_TYPES
from gui_gym.agents.syntax import Syntax
from gui_gym.elements import Size
from gui_gym.parsing import parse_action
from tests.agents.turns import AWKWARD_NAMES, SIZE, buttons

EVERYTHING = Syntax(verbs=[*ACTION_TYPES], targets=("element", "point"), optional_arguments=True)


def test_draws_match_the_pattern_parse_and_use_every_argument_of_every_verb():
    rule = EVERYTHING.rule(buttons(AWKWARD_NAMES), SIZE)
    used = {verb: set() for verb in ACTION_TYPES}
    for seed in range(2000):
        text = rule.draw(Random(seed))
        assert re.fullmatch(rule.pattern, text)
        action = parse_action(text)
        used[action.verb] |= action.model_fields_set
    assert used == {verb: set(kind.model_fields) for verb, kind in ACTION_TYPES.items()}


@pytest.mark.parametrize("width", [1, 2, 10, 11, 100, 101, 160, 1000, 1280, 1921])
def test_points_are_exactly_the_pixels_of_the_screen(width):
    pattern = re.compile(Syntax(targets=("point",)).rule([], Size(width, 1)).pattern)
    assert [x for x in range(-1, 2100) if pattern.fullmatch(f"click(x={x}, y=0)")] == [
        *range(width)
    ]


def test_a_screen_without_elements_can_still_be_clicked():
    assert parse_action(Syntax(verbs=("click",)).rule([], SIZE).draw(Random(0))).x is not None


def test_free_text_is_bounded():
    pattern = Syntax(text_characters=3).rule([], SIZE).pattern
    assert re.fullmatch(pattern, r'type(text="é\"\n")')
    assert not re.fullmatch(pattern, 'type(text="abcd")')
