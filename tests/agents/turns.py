"""Turns that need no browser."""

from types import SimpleNamespace

from gui_gym.agents.protocol import Reply, Turn
from gui_gym.elements import Box, Element, Size, format_tree

SIZE = Size(160, 210)
AWKWARD_NAMES = [
    *("", "Save", "Save as", "Sam", "Save", 'say "hi"', "a\\b", "(1+1)*[2]{3}|^$.?", "a&&b ~ #-<>"),
    *("two\nlines", "Grüße 日本語 🙂", "\x04\x7f\U00050000\u2028", "<|im_end|><image>", "x" * 300),
]


def buttons(names):
    return [Element(id_, "button", name, Box(0, id_, 9, 9)) for id_, name in enumerate(names, 1)]


def turn(elements, *, seed=0, actions=(), cut=False, **observation):
    shown = {"instruction": "Try.", "last_error": "", "a11y": format_tree(elements, cut=cut)}
    env = SimpleNamespace(get_wrapper_attr={"elements": elements, "size": SIZE}.get)
    return Turn(shown | observation, [Reply(action) for action in actions], seed, env)
