"""A dialect as a Gymnasium wrapper, for those who run their own loop."""

from typing import Any

from gymnasium.utils import RecordConstructorArgs

from gui_gym.agents.dialects import load_dialect
from gui_gym.agents.dialects.coordinates import Point
from gui_gym.agents.dialects.hand import pointer_after
from gui_gym.envs.env import Info, Observation, Outcome
from gui_gym.envs.wrappers import AnyAction, Env, Resize


class DialectActions(Resize):
    """Shows the screen at the size that a dialect's models expect, and steps on their replies.

    All of a reply's actions are done, each spending a step of the budget, and their rewards are
    added up. `last_error` is the first refusal among them.
    """

    def __init__(self, env: Env, dialect: str, **coordinates: Any) -> None:
        RecordConstructorArgs.__init__(self, dialect=dialect, **coordinates)
        self._dialect = load_dialect(dialect, **coordinates)
        self._screen = env.get_wrapper_attr("size")
        super().__init__(env, self._dialect.coordinates.image_size(self._screen))
        self.system_prompt = self._dialect.system_prompt(self._screen)
        self._pointer: Point | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        self._pointer = None
        return super().reset(seed=seed, options=options)

    def step(self, action: AnyAction) -> Outcome:
        total, error = 0.0, ""
        for each in self._dialect.parse(str(action), self._screen, self._pointer):
            observation, reward, terminated, truncated, info = self.env.step(each)
            total, error = total + float(reward), error or observation["last_error"]
            if not observation["last_error"]:
                self._pointer = pointer_after(each, self._pointer)
            if terminated or truncated:
                break
        shown = self.observation(observation) | {"last_error": error}
        return shown, total, terminated, truncated, info
