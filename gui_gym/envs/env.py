"""The one Gymnasium env behind every id."""

import inspect
import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils.seeding import np_random

from gui_gym.actions import Action, Done, Fail, Refused, Wait
from gui_gym.config import unknown
from gui_gym.controllers.protocol import Controller, Pixels, Screen
from gui_gym.controllers.scaling import points_of
from gui_gym.elements import Element, format_tree
from gui_gym.envs import options as checked
from gui_gym.envs import spaces
from gui_gym.envs.aiming import aim
from gui_gym.envs.display import step_html
from gui_gym.envs.judging import Referee
from gui_gym.envs.task import Split, Task, Template, View
from gui_gym.errors import (
    ActionError,
    ApplicationLostError,
    BackendError,
    ConfigError,
    ServiceError,
    TaskError,
)
from gui_gym.parsing import parse_action
from gui_gym.rewards.milestones import State
from gui_gym.rewards.shaping import Shaping, Step, last_reward, load_shaping

Observation = dict[str, Any]
Info = dict[str, Any]
Outcome = tuple[Observation, float, bool, bool, Info]

_RESET_ATTEMPTS = 3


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
        self._split = split
        self._max_steps = checked.read_max_steps(max_steps)
        self._shaping = load_shaping(reward)
        self._observe = checked.read_observe(observe)
        self.size = loaded.size if size is None else checked.read_size(size)
        self.render_mode = render_mode
        self.observation_space = spaces.observation_space(self.size, self._observe)
        self.action_space = spaces.ActionSpace(self.size)
        self.view = View(lambda: self.elements)
        """The current screen, as solutions see it."""
        self.steps: list[Step] = []
        """The record of the current episode: its reset, then each step."""
        self._controllers: dict[type, Controller[Any]] = {}
        self._task: Task | None = None
        self._referee: Referee | None = None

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
        assert self._task is not None
        return self._task

    @property
    def state(self) -> State:
        """What the task's checks see now. It is for writing tasks, not for agents."""
        self._require_reset()
        return self._state

    @property
    def elements(self) -> tuple[Element, ...]:
        """What is visible now: the lines of `a11y` as typed objects."""
        return self.state.elements

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Begin the episode that the seed picks. `options={"task": name}` pins the task."""
        super().reset(seed=seed)
        self._task = self._referee = None
        task = self._draw(self.np_random, (options or {}).get("task"))
        if task.rubric and "screenshot" not in self._observe:
            raise ConfigError(f"{task.name} is judged by its screenshots; add them to observe=")
        self._controller = self._controller_for(task)
        self._start(task)
        if task.complete:
            task = task.complete(task, self._state)
        if len(task.instruction) > spaces.MAX_INSTRUCTION_CHARACTERS:
            limit = spaces.MAX_INSTRUCTION_CHARACTERS
            raise TaskError(f"{task.name}: an instruction may have at most {limit} characters")
        self._referee = Referee(task, self._state, self._max_steps or task.max_steps)
        self._task = task
        self.steps = [Step(self._observation(""), png=self._screen.png)]
        return dict(self.steps[-1].observation), self._info()

    def step(self, action: str | Action) -> Outcome:
        """Do one action. A refused one spends the step and is explained in `last_error`."""
        if not isinstance(action, str | Action):
            raise TypeError(f"an action is text or a gui_gym Action, got {type(action).__name__}")
        # The episode is void unless this step comes to its end.
        referee, self._referee = self._referee, None
        if referee is None:
            raise gym.error.ResetNeeded("no episode is running; call reset first")
        try:
            performed, error = self._perform(action)
            self._look(performed)
            taken = self._step_of(action, performed, error)
            step = referee.judge(performed, self._state, taken, self.steps)
        except ApplicationLostError as lost:
            return self.forfeit(action, str(lost))
        outcome = self._record(step)
        if step.ending is None:
            self._referee = referee
        return outcome

    def forfeit(self, action: str | Action, reason: str) -> Outcome:
        """End the episode as the agent's failure, because `action` destroyed the application."""
        self._referee = None
        self._screen = Screen(np.zeros((self.size.height, self.size.width, 3), np.uint8), ())
        self._state = State(self._controller, self._screen)
        reason = reason[: spaces.MAX_ERROR_CHARACTERS]
        return self._record(Step(self._observation(reason), str(action), reason, ending="lost"))

    def announce(self, seed: int, task: str | None = None) -> None:
        """Tell the backend which reset comes next, so that it can get ready in the background."""
        upcoming = self._draw(np_random(seed)[0], task)
        self._controller_for(upcoming).prepare(upcoming.start)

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
        assert self._screen.screenshot is not None
        return self._screen.screenshot.copy()

    def close(self) -> None:
        """Stop whatever was started. A later `reset` starts it again."""
        self._task = self._referee = None
        while self._controllers:
            self._controllers.popitem()[1].close()

    def _repr_html_(self) -> str | None:
        return step_html(self.steps[-1]) if self._task else None

    def _to_the_end(self, route: Iterator[Action]) -> Iterator[Action]:
        for action in route:
            yield action
            if isinstance(action, Done | Fail) or self.steps[-1].ending:
                return
        yield Done()

    def _require_reset(self) -> None:
        if self._task is None:
            raise gym.error.ResetNeeded("there is no episode yet; call reset first")

    def _template_named(self, name: object) -> Template:
        if not isinstance(name, str):
            raise ConfigError("here a task is given by its name; gui/Task-v0 plays a Task object")
        if name not in self._templates:
            raise ConfigError(unknown("task", name, self._templates))
        return self._templates[name]

    def _draw(self, random: np.random.Generator, name: str | None) -> Task:
        # Both numbers are always drawn, so pinning the task that a seed picks changes nothing.
        content_seed, index = random.integers([2**53, len(self._templates)]).tolist()
        template = self._pinned if name is None else self._template_named(name)
        return (template or self._templates[self.task_names[index]]).draw(content_seed, self._split)

    def _controller_for(self, task: Task) -> Controller[Any]:
        kind = type(task.start)
        if kind not in self._controllers:
            self._controllers[kind] = task.start.make_controller(self.size, self.settings)
        return self._controllers[kind]

    def _start(self, task: Task) -> None:
        deadline = time.monotonic() + self.settings.timeout
        for attempt in range(1, _RESET_ATTEMPTS + 1):
            try:
                self._controller.reset(task.start)
                self._look()
                break
            except ApplicationLostError as lost:
                raise BackendError(f"{task.name} did not start: {lost}") from lost
            except BackendError as error:
                is_last = attempt == _RESET_ATTEMPTS or time.monotonic() > deadline
                if is_last or isinstance(error, ServiceError):
                    raise

    def _perform(self, given: str | Action) -> tuple[Action | None, str]:
        try:
            action = parse_action(given) if isinstance(given, str) else given
            if isinstance(action, Refused):
                raise ActionError(action.reason)
            if not isinstance(action, Done | Fail):
                action = aim(action, self.view, self.size)
                self._controller.perform(action)
        except ActionError as refusal:
            self._controller.perform(Wait())
            return None, str(refusal)[: spaces.MAX_ERROR_CHARACTERS]
        return action, ""

    def _look(self, after: Action | None = None) -> None:
        self._screen = self._controller.observe(
            screenshot="screenshot" in self._observe or self.render_mode == "rgb_array",
            tree="a11y" in self._observe,
        )
        answer = after.answer if isinstance(after, Done) else ""
        reason = after.reason if isinstance(after, Fail) else None
        self._state = State(self._controller, self._screen, answer, reason)

    def _observation(self, error: str) -> Observation:
        observation: Observation = {"instruction": self.task.instruction, "last_error": error}
        if "screenshot" in self._observe:
            observation["screenshot"] = self._screen.screenshot
        if "a11y" in self._observe:
            observation["a11y"] = format_tree(self._state.elements, cut=self._screen.cut)
        return observation

    def _step_of(self, given: str | Action, performed: Action | None, error: str) -> Step:
        aimed = points_of(performed).values() if performed else ()
        points = tuple((int(x), int(y)) for x, y in aimed)
        return Step(
            self._observation(error), str(given), error, points=points, png=self._screen.png
        )

    def _record(self, step: Step) -> Outcome:
        self.steps.append(step)
        reward = last_reward(self._shaping, self.steps)
        truncated = step.ending == "budget"
        terminated = step.ending is not None and not truncated
        return dict(step.observation), reward, terminated, truncated, self._info()

    def _info(self) -> Info:
        step = self.steps[-1]
        return {
            "task": self.task.name,
            "backend": self._controller.backend,
            "progress": step.progress,
            "milestones": ",".join(step.milestones),
            "success": step.success,
            "score": step.score,
        }


def core_of(env: gym.Env[Any, Any]) -> GuiEnv:
    """Return the `GuiEnv` below any wrappers."""
    if not isinstance(env.unwrapped, GuiEnv):
        raise ConfigError(f"{env.unwrapped} is not a gui-gym env; `gui-gym list` shows the ids")
    return env.unwrapped
