"""Whatever a model writes becomes actions or one refusal, quickly."""

import json
from functools import partial

import pytest
from hypothesis import strategies as st

from gui_gym.actions import Refused
from gui_gym.agents.dialects import DIALECTS
from gui_gym.agents.dialects.dialect import MAX_REPLY_CHARACTERS
from gui_gym.agents.dialects.reading import Call
from gui_gym.agents.vendors import anthropic, openai
from gui_gym.elements import Size
from gui_gym.parsing import parse_action
from tests.damage import VALUES, cpu_seconds, damaged, fuzz

HD = Size(1920, 1080)
CALL = {
    "name": "computer_use",
    "arguments": {"action": "scroll", "pixels": 2, "coordinate": [1, 2]},
}
REPLIES = {
    "gui-gym": 'Thought: a\nAction: drag(x=1, y=2, to_x=3, to_y=4)\nkey(keys="ctrl+s")',
    "pyautogui": "```python\npyautogui.moveRel(1, 2)\npyautogui.press(['a'], 2)\n```\nDONE",
    "qwen3-vl": f"<think>a</think><tool_call>{json.dumps(CALL)}</tool_call>",
    "qwen3.5": "<tool_call><function=f><parameter=action>key</parameter>"
    '<parameter=keys>["a"]</parameter></function></tool_call>',
    "ui-tars-1.5": "Action: click(start_box='(1,2)')\n\ntype(content='it's')",
    "ui-venus-2": "<action>Sequence(actions=[Hover(box=(9, 0)), Swipe(amount=-4)])</action>",
}
"""One for each reader."""


def assert_playable(actions):
    if isinstance(actions[0], Refused):
        [refusal] = actions
        assert len(refusal.reason.encode().splitlines()) == 1
    else:
        assert [parse_action(str(each)) for each in actions] == actions


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::SyntaxWarning")
@pytest.mark.parametrize("name", REPLIES)
def test_any_reply(name, count):
    assert not isinstance(DIALECTS[name].parse(REPLIES[name], HD, (5, 5))[0], Refused)

    @fuzz(count(20, 600), damaged([REPLIES[name]], ["\ud800", "0x" + "f" * 5000, "9" * 400]))
    def _(reply):
        assert_playable(DIALECTS[name].parse(reply, HD, (5, 5)))


def test_any_arguments_of_any_verb(count):
    dialects = [*DIALECTS.values(), anthropic._DIALECT, openai._DIALECT]
    verbs = {id(verb): (each, name) for each in dialects for name, verb in each.verbs.items()}
    values = st.sampled_from([1, 1, [1, 2], "left", "up", "\ud800", 10**400, 1e-320]) | VALUES

    @fuzz(count(60, 2500), st.sampled_from(list(verbs.values())), st.lists(values, max_size=4))
    def _(verb, arguments):
        dialect, name = verb
        assert_playable(dialect.translate([Call(name, {}, arguments)], "", HD, (5, 5)))


@pytest.mark.parametrize("name", REPLIES)
def test_the_longest_reply_is_read_quickly_whatever_it_repeats(name, count):
    opening = REPLIES[name].partition("(")[0]
    pieces = ["*", " ", "\n", "(", "'", "Action:", ")\nThought:", "<action>", "a()\n", "-", "1,"]
    for piece in pieces[: count(8, None)]:
        reply = f"{opening}({piece * MAX_REPLY_CHARACTERS}"[:MAX_REPLY_CHARACTERS]
        assert cpu_seconds(partial(DIALECTS[name].parse, reply, HD)) < 5, piece
