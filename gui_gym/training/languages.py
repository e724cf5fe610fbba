"""The words of a policy: what it is asked, what it may write, and which action that is."""

import functools
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from gui_gym import actions
from gui_gym.actions import MAX_WAIT_SECONDS, Action, PointerAction
from gui_gym.agents.dialects import load_dialect
from gui_gym.agents.dialects.coordinates import Coordinates
from gui_gym.agents.prompt import Prompt
from gui_gym.agents.protocol import Reply, Turn
from gui_gym.agents.sight import Sight
from gui_gym.agents.syntax import KEYS, Rule, Syntax, naming, number, one_of, quoted_text, series
from gui_gym.controllers.scaling import rescale_pixels
from gui_gym.elements import Element, Size, quote
from gui_gym.envs.aiming import aim
from gui_gym.envs.task import View
from gui_gym.keys import MODIFIERS

OWN = "gui-gym"
CALL_TAGS = "<tool_call>", "</tool_call>"
"""Qwen's tokenizers hold these as tokens of their own."""

_QWEN_VERBS = {"click", "drag", "type", "key", "wait", "done", "fail"}
_COMPUTER_VERBS = {*_QWEN_VERBS, "move", "scroll"}
_MOBILE_VERBS = {*_QWEN_VERBS, "long_press", "open_app", "back", "home"}
_CLICKS = {
    ("left", 1): "left_click",
    ("left", 2): "double_click",
    ("left", 3): "triple_click",
    ("right", 1): "right_click",
    ("middle", 1): "middle_click",
}


class LanguageSettings(Sight, Syntax):
    """The settings of a policy's prompts and replies."""

    dialect: Literal[
        "gui-gym", "qwen2.5-vl", "qwen3-vl", "qwen2.5-vl-mobile", "qwen3-vl-mobile"
    ] = "gui-gym"
    coordinates: dict[str, Any] = Field(default_factory=dict)
    thought_characters: int = Field(0, ge=0, le=1000)
    blank_screenshot: bool = False

    @model_validator(mode="after")
    def _check_language(self) -> Self:
        if self.set_of_marks and not self.screenshot:
            raise ValueError("set_of_marks draws on the screenshot; set screenshot to true")
        if self.dialect == OWN:
            if self.coordinates or self.thought_characters:
                raise ValueError("coordinates and thought_characters need a dialect of Qwen's")
            return self
        dialect = load_dialect(self.dialect, **self.coordinates)
        known = _MOBILE_VERBS if dialect.touch else _COMPUTER_VERBS
        for verb in set(self.verbs) - known:
            raise ValueError(f"{self.dialect} has no {verb}; its verbs: {', '.join(sorted(known))}")
        if self.boxes or not self.screenshot:
            raise ValueError(
                f"{self.dialect} aims at the screenshot, in coordinates of its own; "
                "set screenshot to true and boxes to false"
            )
        return self

    @property
    def language(self) -> Language:
        """The language that these settings describe."""
        return Language(self) if self.dialect == OWN else QwenLanguage(self)


class Language:
    """gui-gym's own action syntax."""

    def __init__(self, settings: LanguageSettings) -> None:
        self._settings = settings

    def prompt(self, turn: Turn) -> Prompt:
        """Return what the model is shown."""
        prompt = self._settings.prompt(turn)
        if self._settings.blank_screenshot and prompt.screenshot is not None:
            return prompt._replace(screenshot=np.full_like(prompt.screenshot, 255))
        return prompt

    def rule(self, turn: Turn) -> Rule:
        """Return the replies that the model may write, each of which is one action."""
        return self._settings.rule(turn.elements, turn.size)

    def read(self, text: str, turn: Turn) -> Reply:
        """Return the reply that the model's words make."""
        return Reply(text)

    def write(self, action: Action, turn: Turn) -> str | None:
        """Return the model's words for an action, if the rule has any."""
        aimed = aim(action, View(lambda: turn.elements), turn.size)
        pattern = re.compile(self.rule(turn).pattern)
        return next(filter(pattern.fullmatch, self._wordings(action, aimed, turn)), None)

    def _wordings(self, action: Action, aimed: Action, turn: Turn) -> Iterator[str]:
        """Yield ways to write an action, the most faithful first."""
        rest = aimed.model_dump(exclude=set(PointerAction.model_fields), exclude_defaults=True)
        if isinstance(aimed, actions.Wait):
            rest["seconds"] = max(1, aimed.seconds)
        if isinstance(aimed, actions.Scroll):
            rest = {"direction": aimed.direction} | rest
        parts = [
            f"{key}={quote(value) if isinstance(value, str) else int(value)}"
            for key, value in rest.items()
        ]
        if not (isinstance(action, PointerAction) and isinstance(aimed, PointerAction)):
            spellings = [parts]
        elif isinstance(action, actions.Scroll):
            targets = _targets(action, aimed.point, turn)
            is_aimed = (action.name, action.id, action.x) != (None, None, None)
            spellings = [*([*parts, each] for each in targets if is_aimed), parts, parts[:1]]
        else:
            spellings = [[each, *parts] for each in _targets(action, aimed.point, turn)]
        return (f"{action.verb}({', '.join(each)})" for each in spellings)


class QwenLanguage(Language):
    """Qwen-VL's `computer_use` or `mobile_use` tool, in the model's own coordinates."""

    def __init__(self, settings: LanguageSettings) -> None:
        super().__init__(settings)
        self._dialect = load_dialect(settings.dialect, **settings.coordinates)
        if settings.system != LanguageSettings.model_fields["system"].default:
            self._dialect = replace(self._dialect, prompt=settings.system)
        tool = "mobile_use" if self._dialect.touch else "computer_use"
        self._opening = f'{CALL_TAGS[0]}\n{{"name": "{tool}", "arguments": '
        self._closing = f"}}\n{CALL_TAGS[1]}"
        self._rule_at = functools.cache(self._make_rule)

    def prompt(self, turn: Turn) -> Prompt:
        # The history is in the model's own words, since our pixels are not its coordinates.
        words = (each.text or str(each.action) for each in turn.replies)
        said = [
            Reply(each.replace(self._opening, "").removesuffix(self._closing)) for each in words
        ]
        _, text, screenshot = super().prompt(replace(turn, replies=said))
        assert screenshot is not None
        shown = rescale_pixels(screenshot, self._dialect.coordinates.image_size(turn.size))
        return Prompt(self._dialect.system_prompt(turn.size), text, shown)

    def rule(self, turn: Turn) -> Rule:
        return self._rule_at(turn.size)

    def read(self, text: str, turn: Turn) -> Reply:
        return Reply(self._dialect.parse(text, turn.size)[0], text=text)

    def _make_rule(self, screen: Size) -> Rule:
        calls = self._calls(screen)
        call = one_of(each for verb in self._settings.verbs for each in calls[verb])
        thought: Rule | str = ""
        if most := self._settings.thought_characters:
            thought = Rule(rf"(?:[^<\x00-\x1f\x7f]{{1,{most}}}\n)?", lambda _: "")
        return series(thought, self._opening, call, self._closing)

    def _calls(self, screen: Size) -> dict[str, list[Rule]]:
        width, height = self._dialect.coordinates.span(screen)
        point = series("[", number(int(width) - 1), ", ", number(int(height) - 1), "]")
        text = quoted_text(self._settings.text_characters)
        anywhere = {
            "type": [_call("type", text=text)],
            "wait": [_call("wait", time=number(MAX_WAIT_SECONDS))],
            "done": [_call("terminate", status='"success"'), _call("answer", text=text)],
            "fail": [_call("terminate", status='"failure"')],
        }
        key = one_of(map(quote, KEYS))
        if self._dialect.touch:
            return anywhere | {
                "click": [_call("click", coordinate=point)],
                "long_press": [_call("long_press", coordinate=point)],
                "drag": [_call("swipe", coordinate=point, coordinate2=point)],
                "key": [_call("key", text=key)],
                "open_app": [_call("open", text=text)],
                "back": [_call("system_button", button='"Back"')],
                "home": [_call("system_button", button='"Home"')],
            }
        clicks = list(_CLICKS.values())[: None if self._settings.optional_arguments else 1]
        held = (one_of(["", f'"{modifier}", ']) for modifier in MODIFIERS)
        notches = series(one_of(["", "-"]), one_of(map(str, range(1, 101))))
        return anywhere | {
            "click": [_call(name, coordinate=point) for name in clicks],
            "move": [_call("mouse_move", coordinate=point)],
            "drag": [_call("left_click_drag", start_coordinate=point, coordinate=point)],
            "key": [_call("key", keys=series("[", *held, key, "]"))],
            "scroll": [
                _call(name, pixels=notches, **place)
                for name in ("scroll", "hscroll")
                for place in ({}, {"coordinate": point})
            ],
        }

    def _wordings(self, action: Action, aimed: Action, turn: Turn) -> Iterator[str]:
        name, arguments = self._arguments(aimed, turn.size)
        call = json.dumps({"action": name, **arguments}, ensure_ascii=False)
        yield self._opening + call + self._closing

    def _arguments(self, action: Action, screen: Size) -> tuple[str, dict[str, Any]]:
        if isinstance(action, PointerAction):
            return self._pointing(action, screen)
        match action:
            case actions.Key() if not self._dialect.touch:
                return "key", {"keys": action.keys.split("+")}
            case actions.Key():
                return "key", {"text": action.keys}
            case actions.OpenApp():
                return "open", {"text": action.name}
            case actions.Back() | actions.Home():
                return "system_button", {"button": action.verb.title()}
            case actions.Wait():
                return "wait", {"time": max(1, int(action.seconds))}
            case actions.Done() if action.answer:
                return "answer", {"text": action.answer}
            case actions.Done() | actions.Fail():
                return "terminate", {"status": "success" if action.verb == "done" else "failure"}
        return action.verb, action.model_dump()

    def _pointing(self, action: PointerAction, screen: Size) -> tuple[str, dict[str, Any]]:
        space, touch = self._dialect.coordinates, self._dialect.touch
        at = _in_space(space, action.point, screen)
        match action:
            case actions.Click():
                name = _CLICKS.get((action.button, action.count), "")
                return name.removeprefix("left_" * touch), {"coordinate": at}
            case actions.Drag():
                to = _in_space(space, (action.to_x, action.to_y), screen)
                if touch:
                    return "swipe", {"coordinate": at, "coordinate2": to}
                return "left_click_drag", {"start_coordinate": at, "coordinate": to}
            case actions.Scroll():
                name = "scroll" if action.direction in ("up", "down") else "hscroll"
                sign = 1 if action.direction in ("up", "right") else -1
                return name, {"pixels": sign * action.amount, "coordinate": at}
        return "mouse_move" if action.verb == "move" else action.verb, {"coordinate": at}


def _call(name: str, **arguments: Rule | str) -> Rule:
    pairs = (series(f', "{key}": ', value) for key, value in arguments.items())
    return series(f'{{"action": "{name}"', *pairs, "}")


def _in_space(space: Coordinates, point: tuple[float, float], screen: Size) -> list[int]:
    span = space.span(screen)
    return [int((int(point[axis]) + 0.5) * span[axis] / screen[axis]) for axis in (0, 1)]


def _targets(action: PointerAction, point: tuple[int, int], turn: Turn) -> list[str]:
    """Return the ways to aim at a point. The kind that the action itself used comes first."""
    as_point = [f"x={point[0]}, y={point[1]}"]
    element = _element_at(point, action, turn)
    as_element = [naming(element), f"id={element.id}"] if element else []
    return as_element + as_point if action.x is None else as_point + as_element


def _element_at(point: tuple[int, int], action: PointerAction, turn: Turn) -> Element | None:
    """Return the element that an action names, or else the smallest at its point."""
    under = [each for each in turn.elements if each.point == point or each.box.contains(*point)]
    return min(
        reversed(under),
        key=lambda it: (it.id != action.id, it.name != action.name, it.box.width * it.box.height),
        default=None,
    )
