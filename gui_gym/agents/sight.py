"""What a model agent is shown: the prompt's settings, and the wrappers that go with them."""

from typing import Any

import gymnasium as gym
from pydantic import PositiveInt

from gui_gym.agents.prompt import PromptStyle
from gui_gym.envs.wrappers import Resize, SetOfMarks
from gui_gym.errors import ConfigError
from gui_gym.yaml_files import Section


class Sight(Section, PromptStyle):
    """The settings that all model agents share with the trainer."""

    resize: tuple[PositiveInt, PositiveInt] | None = None
    set_of_marks: bool = False

    def wrap(self, env: gym.Env[Any, Any]) -> gym.Env[Any, Any]:
        """Return the env as this agent sees it."""
        assert isinstance(env.observation_space, gym.spaces.Dict)
        for part, is_needed in (("screenshot", self.screenshot), ("a11y", self.tree)):
            if is_needed and part not in env.observation_space.spaces:
                raise ConfigError(f'this agent is shown the {part}; add "{part}" to observe=')
        if self.resize:
            env = Resize(env, self.resize)
        return SetOfMarks(env) if self.set_of_marks else env
