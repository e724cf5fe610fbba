"""The one Gymnasium env behind every id."""

import inspect
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils.seeding import np_random

from gui_gym.actions import Action, Done, Fail
from gui_gym.config import unknown
from gui_gym.controllers.protocol import Pixels
from gui_gym.elements import Element
from gui_gym.envs import options as checked
from gui_gym.envs import spaces
from gui_gym.envs.display import step_html
from gui_gym.envs.stage import Cue, LocalStage, Plan, Stage
from gui_gym.envs.task import Split, Task, Template, View
from gui_gym.errors import ApplicationLostError, ConfigError, TaskError
from gui_gym.rewards.milestones import State
from gui_gym.rewards.shaping import Shaping, Step, last_reward, load_shaping

Observation = dict[str, Any]
Info = dict[str, Any]
Outcome = tuple[Observation, float, bool, bool, Info]


class GuiEnv(gym.Env[Observation, str | Action]):
    """Plays a suite of tasks on a screen. Nothing is started before the first `reset`.

    Args:
        suite: `module:function` that makes the `Suite`. Each id fills this in.
        task: The name of the one task to play. By default the seed picks one.
        split: "train" or "test". By default, all tasks.
        max_steps: The step budget. By default, the task's own.
        size: The screenshot's `(width, height)`. By default, the suite's.
        reward: "dense", "sparse", "potential", a `Shaping` or its `module:function`.
        observe: "screenshot", "a11y" or both. What is left out costs nothing.
        render_mode: "rgb_array", for `render` to return the screenshot.
        **options: The suite's own arguments, such as `url=`, and any field of `Settings`.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        suite: str,
        *,
        task: str | Task | Template | Sequence[Task | Template] | None = None,
        split: Split | None = None,
        max_steps: int | None = None,
        size: Sequence[int] | None = None,
        reward: str | Shaping = "dense",
        observe: str | Collection[str] = checked.OBSERVABLE,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        keywords = inspect.signature(GuiEnv).parameters
        loaded, self.settings = checked.load_suite(suite, {**options, "task": task}, keywords)
        self._templates = checked.templates_in(loaded, split)
        self._pinned = (
            None if task is None or loaded.is_from_task_argument else self._template_named(task)
        )
        self._shaping = load_shaping(reward)
        self.size = loaded.size if size is None else checked.read_size(size)
        self.render_mode = render_mode
        plan = Plan(
            self._templates,
            split,
            checked.read_max_steps(max_steps),
            self.size,
            checked.read_observe(observe),
            render_mode == "rgb_array",
            self.settings,
        )
        self.stage = _stage_for(plan, suite, {**options, "task": task})
        self.observation_space = spaces.observation_space(self.size, plan.observe)
        self.action_space = spaces.ActionSpace(self.size)
        self.view = View(lambda: self.elements)
        """The current screen, as solutions see it."""
        self._has_episode = self._is_running = False

    @property
    def steps(self) -> list[Step]:
        """The record of the current episode: its reset, then each step."""
        return self.stage.steps

    @property
    def task_names(self) -> list[str]:
        """The names of the tasks that this env can play."""
        return list(self._templates)

    @property
    def templates(self) -> list[Template]:
        """What draws those tasks."""
        return list(self._templates.values())

    @property
    def drawn_templates(self) -> list[Template]:
        """Those among which a seed picks: all of them, or the one that `task=` pinned."""
        return [self._pinned] if self._pinned else self.templates

    @property
    def task(self) -> Task:
        """The task of the current episode."""
        self._require_reset()
        return self.stage.task

    @property
    def state(self) -> State:
        """What the task's checks see now. It is for writing tasks, not for agents."""
        self._require_reset()
        return self.stage.state

    @property
    def elements(self) -> tuple[Element, ...]:
        """What is visible now: the lines of `a11y` as typed objects."""
        return self.state.elements

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Begin the episode that the seed picks. `options={"task": name}` pins the task."""
        super().reset(seed=seed)
        self._has_episode = self._is_running = False
        self.stage.begin(self._cue(self.np_random, (options or {}).get("task")))
        self._has_episode = self._is_running = True
        return dict(self.steps[-1].observation), self._info()

    def step(self, action: str | Action) -> Outcome:
        """Do one action. A refused one spends the step and is explained in `last_error`."""
        if not isinstance(action, str | Action):
            raise TypeError(f"an action is text or a gui_gym Action, got {type(action).__name__}")
        if not self._is_running:
            raise gym.error.ResetNeeded("no episode is running; call reset first")
        self._is_running = False  # The episode is void unless this step comes to its end.
        try:
            self.stage.act(action)
        except ApplicationLostError as lost:
            self.stage.forfeit(action, str(lost))
        return self._outcome()

    def forfeit(self, action: str | Action, reason: str) -> Outcome:
        """End the episode as the agent's failure, because `action` destroyed the application."""
        self.stage.forfeit(action, reason)
        return self._outcome()

    def announce(self, seed: int, task: str | None = None) -> None:
        """Tell the backend which reset comes next, so that it can get ready in the background."""
        self.stage.prepare(self._cue(np_random(seed)[0], task))

    def solution(self) -> Iterator[str]:
        """Yield the reference solution, to the episode's end. Step each action before the next."""
        if self.task.solution is None:
            raise TaskError(f"{self.task.name} has no reference solution")
        return map(str, self._to_the_end(self.task.solution(self.view)))

    def render(self) -> Pixels | None:
        """Return the current screenshot, if `render_mode` is "rgb_array"."""
        if self.render_mode != "rgb_array":
            return None
        self._require_reset()
        assert self.stage.screen.screenshot is not None
        return self.stage.screen.screenshot.copy()

    def close(self) -> None:
        """Stop whatever was started. A later `reset` starts it again."""
        self._has_episode = self._is_running = False
        self.stage.close()

    def _repr_html_(self) -> str | None:
        return step_html(self.steps[-1]) if self._has_episode else None

    def _to_the_end(self, route: Iterator[Action]) -> Iterator[Action]:
        for action in route:
            yield action
            if isinstance(action, Done | Fail) or self.steps[-1].ending:
                return
        yield Done()

    def _require_reset(self) -> None:
        if not self._has_episode:
            raise gym.error.ResetNeeded("there is no episode yet; call reset first")

    def _template_named(self, name: object) -> Template:
        if not isinstance(name, str):
            raise ConfigError("here a task is given by its name; gui/Task-v0 plays a Task object")
        if name not in self._templates:
            raise ConfigError(unknown("task", name, self._templates))
        return self._templates[name]

    def _cue(self, random: np.random.Generator, name: str | None) -> Cue:
        # Both numbers are always drawn, so pinning the task that a seed picks changes nothing.
        content_seed, index = random.integers([2**53, len(self._templates)]).tolist()
        template = self._pinned if name is None else self._template_named(name)
        return Cue(template.name if template else self.task_names[index], content_seed)

    def _outcome(self) -> Outcome:
        step, reward = self.steps[-1], last_reward(self._shaping, self.steps)
        self._is_running = step.ending is None
        truncated = step.ending == "budget"
        terminated = step.ending is not None and not truncated
        return dict(step.observation), reward, terminated, truncated, self._info()

    def _info(self) -> Info:
        step = self.steps[-1]
        return {
            "task": self.task.name,
            "backend": self.stage.backend,
            "progress": step.progress,
            "milestones": ",".join(step.milestones),
            "success": step.success,
            "score": step.score,
        }


def _stage_for(plan: Plan, suite: str, options: Mapping[str, Any]) -> Stage:
    if not (plan.settings.ray or plan.settings.server):
        return LocalStage(plan)
    from gui_gym.envs.remote import remote_stage

    return remote_stage(plan, suite, options)


def core_of(env: gym.Env[Any, Any]) -> GuiEnv:
    """Return the `GuiEnv` below any wrappers."""
    if not isinstance(env.unwrapped, GuiEnv):
        raise ConfigError(f"{env.unwrapped} is not a gui-gym env; `gui-gym list` shows the ids")
    return env.unwrapped
