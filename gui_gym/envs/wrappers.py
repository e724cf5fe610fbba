"""Wrappers: another screen size, numbered marks on the screenshot, and discrete actions."""

import functools
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from PIL import Image, ImageDraw, ImageFont

from gui_gym import actions
from gui_gym.controllers.scaling import (
    points_of,
    rescale_action,
    rescale_element,
    rescale_pixels,
    rescale_point,
)
from gui_gym.elements import CUT_NOTICE, Element, Size, format_tree
from gui_gym.envs import spaces
from gui_gym.envs.aiming import require_on_screen
from gui_gym.envs.env import Observation
from gui_gym.envs.options import read_size
from gui_gym.errors import ActionError, ConfigError
from gui_gym.parsing import parse_action

AnyAction = str | actions.Action
Env = gym.Env[Observation, AnyAction]

_MARK_COLORS = ("#d62728", "#1f77b4", "#2a7f2a", "#9467bd", "#b85c00", "#0e7c86")


class Resize(gym.ObservationWrapper[Observation, AnyAction, Observation], RecordConstructorArgs):
    """Shows the screen at `size`. Boxes, actions, `elements` and `solution` follow."""

    def __init__(self, env: Env, size: Sequence[int]) -> None:
        RecordConstructorArgs.__init__(self, size=size)
        super().__init__(env)
        self.size = read_size(size)
        self._inner_size: Size = env.get_wrapper_attr("size")
        assert isinstance(env.observation_space, gym.spaces.Dict)
        self.observation_space = spaces.observation_space(self.size, env.observation_space.keys())
        self.action_space = spaces.ActionSpace(self.size)

    @property
    def elements(self) -> tuple[Element, ...]:
        """The visible elements, with boxes at this size."""
        inner = self.env.get_wrapper_attr("elements")
        return tuple(rescale_element(each, self._inner_size, self.size) for each in inner)

    def solution(self) -> Iterator[str]:
        """Yield the reference solution, with points at this size."""
        for text in self.env.get_wrapper_attr("solution")():
            yield str(rescale_action(parse_action(text), self._inner_size, self.size))

    def observation(self, observation: Observation) -> Observation:
        resized = dict(observation)
        if "screenshot" in observation:
            resized["screenshot"] = rescale_pixels(observation["screenshot"], self.size)
        if "a11y" in observation:
            cut = observation["a11y"].endswith(CUT_NOTICE)
            resized["a11y"] = format_tree(self.elements, cut=cut)
        return resized

    def step(self, action: AnyAction) -> tuple[Observation, Any, bool, bool, dict[str, Any]]:
        try:
            parsed = parse_action(action) if isinstance(action, str) else action
            for point in points_of(parsed).values():
                require_on_screen(*point, self.size)
        except ActionError as refusal:
            return super().step(actions.Refused(text=str(action), reason=str(refusal)))
        return super().step(rescale_action(parsed, self.size, self._inner_size))


class SetOfMarks(
    gym.ObservationWrapper[Observation, AnyAction, Observation], RecordConstructorArgs
):
    """Outlines elements on the screenshot and writes their ids beside them.

    Plain text and mere containers get no mark, unless `every_element` is set.
    """

    def __init__(self, env: Env, every_element: bool = False) -> None:
        RecordConstructorArgs.__init__(self, every_element=every_element)
        super().__init__(env)
        assert isinstance(env.observation_space, gym.spaces.Dict)
        if "screenshot" not in env.observation_space.spaces:
            raise ConfigError('SetOfMarks draws on the screenshot; add "screenshot" to observe=')
        self._every_element = every_element
        self._font_size = max(9, min(14, env.get_wrapper_attr("size").height // 50))

    def observation(self, observation: Observation) -> Observation:
        image = Image.fromarray(observation["screenshot"])
        canvas = ImageDraw.Draw(image)
        for element in self._marked(self.env.get_wrapper_attr("elements")):
            x, y, width, height = element.box
            color, label = _color_of(element.id), _label_of(element.id, self._font_size)
            canvas.rectangle((x, y, x + width - 1, y + height - 1), outline=color)
            image.paste(label, (max(0, x + width - label.width), max(0, y - self._font_size // 2)))
        return {**observation, "screenshot": np.array(image)}

    def _marked(self, elements: Sequence[Element]) -> Iterator[Element]:
        for element, following in zip_longest(elements, elements[1:]):
            is_container = following is not None and following.depth > element.depth
            is_passive = element.role == "text" or (is_container and not element.states)
            if self._every_element or not is_passive:
                yield element


def _color_of(identifier: int) -> str:
    return _MARK_COLORS[identifier % len(_MARK_COLORS)]


@functools.cache
def _label_of(identifier: int, font_size: int) -> Image.Image:
    """Ids begin at 1 in every observation, and drawing text would be nearly all of the work."""
    font, text = ImageFont.load_default(font_size), str(identifier)
    size = round(font.getlength(text)) + 2, font_size + 1
    label = Image.new("RGB", size, _color_of(identifier))
    ImageDraw.Draw(label).text((1, -1), text, "white", font)
    return label


class DiscreteActions(gym.ActionWrapper[Observation, int, AnyAction], RecordConstructorArgs):
    """A `Discrete` action space, for classic RL libraries.

    In order: a click on each cell of `grid` (columns, rows), row by row; typing each of the first
    `quotes` double-quoted phrases of the instruction; then the actions of `others`.
    """

    def __init__(
        self,
        env: Env,
        grid: Sequence[int] = (16, 21),
        quotes: int = 4,
        others: Sequence[str] = (
            *('key(keys="enter")', 'key(keys="tab")', 'key(keys="backspace")'),
            *('scroll(direction="down")', 'scroll(direction="up")', "wait()", "done()"),
        ),
    ) -> None:
        RecordConstructorArgs.__init__(self, grid=grid, quotes=quotes, others=others)
        super().__init__(env)
        cells, size = read_size(grid), env.get_wrapper_attr("size")
        points = [
            rescale_point((column, row), cells, size)
            for row in range(cells.height)
            for column in range(cells.width)
        ]
        self._actions: list[actions.Action | int] = [
            *(actions.Click(x=x, y=y) for x, y in points),
            *range(quotes),
            *map(parse_action, others),
        ]
        self.action_space = gym.spaces.Discrete(len(self._actions))  # type: ignore[assignment]

    def action(self, action: int) -> AnyAction:
        if not 0 <= action < len(self._actions):
            raise ValueError(f"action {action} is not in {self.action_space}")
        chosen = self._actions[int(action)]
        if isinstance(chosen, actions.Action):
            return chosen
        phrases = re.findall(r'"([^"]*)"', self.env.get_wrapper_attr("task").instruction)
        return actions.Type(text=phrases[chosen]) if chosen < len(phrases) else actions.Wait()
