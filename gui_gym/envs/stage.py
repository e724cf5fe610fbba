"""Where an env's episodes are played and judged: in this process, or on another machine."""

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gui_gym.actions import Action, Done, Fail, Refused, Wait
from gui_gym.controllers.protocol import Controller, Screen
from gui_gym.controllers.scaling import points_of
from gui_gym.disk import require_room
from gui_gym.elements import Size, format_tree
from gui_gym.envs import spaces
from gui_gym.envs.aiming import aim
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
from gui_gym.rewards.shaping import Step
from gui_gym.settings import Settings

_RESET_ATTEMPTS = 3


class Cue(NamedTuple):
    """Names one episode: a template, and the seed of its content."""

    template: str
    seed: int


@dataclass(frozen=True)
class Plan:
    """What an env's arguments say about all its episodes."""

    templates: Mapping[str, Template]
    split: Split | None
    max_steps: int | None
    size: Size
    observe: frozenset[str]
    renders: bool
    settings: Settings

    def draw(self, cue: Cue) -> Task:
        """Build an episode's task."""
        return self.templates[cue.template].draw(cue.seed, self.split)


class Stage(ABC):
    """Plays one episode at a time, and keeps its record. It knows nothing of shaping."""

    task: Task
    screen: Screen
    state: State

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.steps: list[Step] = []

    @property
    @abstractmethod
    def backend(self) -> str:
        """What really runs."""

    @abstractmethod
    def prepare(self, cue: Cue) -> None:
        """Hear that this episode will probably be next."""

    @abstractmethod
    def begin(self, cue: Cue) -> None:
        """Start an episode, and a new record."""

    @abstractmethod
    def act(self, action: str | Action) -> None:
        """Do an action, and record the judged step."""

    @abstractmethod
    def close(self) -> None:
        """Stop whatever was started."""

    def forfeit(self, action: str | Action, reason: str) -> None:
        """Record that an action destroyed the application."""
        width, height = self.plan.size
        self.screen = Screen(np.zeros((height, width, 3), np.uint8), ())
        self.state = State(self.state.controller, self.screen)
        reason = reason[: spaces.MAX_ERROR_CHARACTERS]
        self.steps.append(Step(self._observation(reason), str(action), reason, ending="lost"))

    def _observation(self, error: str) -> dict[str, Any]:
        observation: dict[str, Any] = {"instruction": self.task.instruction, "last_error": error}
        if "screenshot" in self.plan.observe:
            observation["screenshot"] = self.screen.screenshot
        if "a11y" in self.plan.observe:
            observation["a11y"] = format_tree(self.state.elements, cut=self.screen.cut)
        return observation


class LocalStage(Stage):
    """Drives the task's controller from this process."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self._controllers: dict[type, Controller[Any]] = {}

    @property
    def backend(self) -> str:
        return self._controller.backend

    def prepare(self, cue: Cue) -> None:
        upcoming = self.plan.draw(cue)
        self._controller_for(upcoming).prepare(upcoming.start)

    def begin(self, cue: Cue) -> None:
        task = self.plan.draw(cue)
        if task.rubric and "screenshot" not in self.plan.observe:
            raise ConfigError(f"{task.name} is judged by its screenshots; add them to observe=")
        self._controller = self._controller_for(task)
        self._start(task)
        self.task = task = task.complete(task, self.state) if task.complete else task
        if len(task.instruction) > spaces.MAX_INSTRUCTION_CHARACTERS:
            limit = spaces.MAX_INSTRUCTION_CHARACTERS
            raise TaskError(f"{task.name}: an instruction may have at most {limit} characters")
        self._referee = Referee(task, self.state, self.plan.max_steps or task.max_steps)
        self.steps = [Step(self._observation(""), png=self.screen.png)]

    def act(self, action: str | Action) -> None:
        try:
            performed, error = self._perform(action)
            self._look(performed)
        finally:
            require_room()  # Without it, neither an outcome nor a crash is the agent's.
        aimed = points_of(performed).values() if performed else ()
        points = tuple((int(x), int(y)) for x, y in aimed)
        taken = Step(
            self._observation(error), str(action), error, points=points, png=self.screen.png
        )
        self.steps.append(self._referee.judge(performed, self.state, taken, self.steps))

    def close(self) -> None:
        while self._controllers:
            self._controllers.popitem()[1].close()

    def _controller_for(self, task: Task) -> Controller[Any]:
        kind = type(task.start)
        if kind not in self._controllers:
            self._controllers[kind] = task.start.make_controller(self.plan.size, self.plan.settings)
        return self._controllers[kind]

    def _start(self, task: Task) -> None:
        deadline = time.monotonic() + self.plan.settings.timeout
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
                action = aim(action, View(lambda: self.state.elements), self.plan.size)
                self._controller.perform(action)
        except ActionError as refusal:
            self._controller.perform(Wait())
            return None, str(refusal)[: spaces.MAX_ERROR_CHARACTERS]
        return action, ""

    def _look(self, after: Action | None = None) -> None:
        self.screen = self._controller.observe(
            screenshot="screenshot" in self.plan.observe or self.plan.renders,
            tree="a11y" in self.plan.observe,
        )
        answer = after.answer if isinstance(after, Done) else ""
        reason = after.reason if isinstance(after, Fail) else None
        self.state = State(self._controller, self.screen, answer, reason)
