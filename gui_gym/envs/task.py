"""Tasks, the templates that draw them from a seed, and the suites that ids play."""

import random
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, SupportsFloat

from gui_gym.actions import Action, Click
from gui_gym.controllers.protocol import Start
from gui_gym.elements import Element, Size, find_all
from gui_gym.errors import TaskError
from gui_gym.rewards.milestones import Check, Guard, Milestone, State
from gui_gym.rewards.trajectories.rubric import Rubric

Split = Literal["train", "test"]


class View:
    """The screen as a reference solution sees it: always the current one, and nothing behind it."""

    def __init__(self, read_elements: Callable[[], Sequence[Element]]) -> None:
        self._read_elements = read_elements

    @property
    def elements(self) -> Sequence[Element]:
        """What is visible now."""
        return self._read_elements()

    def find_all(self, role: str | None = None, name: str | None = None) -> list[Element]:
        """Return the visible elements with this role and name."""
        return find_all(self.elements, role, name)

    def find(self, role: str | None = None, name: str | None = None, index: int = 0) -> Element:
        """Return the first such element, or the one at `index`."""
        try:
            return self.find_all(role, name)[index]
        except IndexError:
            raise TaskError(f"no element with role={role!r}, name={name!r} is visible") from None

    def click(self, role: str | None = None, name: str | None = None, index: int = 0) -> Click:
        """Return a click on the element that `find` gives."""
        return click_on(self.find(role, name, index))


def click_on(element: Element) -> Click:
    """Return a click on an element, labelled with its name."""
    return Click(name=element.name, id=element.id)


Solution = Callable[[View], Iterator[Action]]


@dataclass(frozen=True, kw_only=True)
class Task:
    """One piece of work, and how it is judged. The same kind of thing on every platform."""

    start: Start
    instruction: str
    evaluator: Callable[[State], SupportsFloat]
    """Gives the score when the episode ends."""

    name: str = "task"
    milestones: Sequence[Milestone] = ()
    guards: Sequence[Guard] = ()
    pass_at: float = 1.0
    max_steps: int = 30
    feasible: bool = True
    """If not, the right answer is `fail` with the guards whole."""

    judges_fail: bool = False
    """Whether the evaluators also score `fail`, by its `state.reason`, in place of that rule."""

    upstream_evaluator: Callable[[State], float] | None = None
    """For an imported task, the score under its benchmark's own rules, faults included."""

    rubric: Rubric | None = None
    """For a task that is judged by its screenshots. A run stores it, and so can be judged later."""

    ends_when: Check | None = None
    """Holds once the application itself has ended the episode."""

    solution: Solution | None = None
    other_solutions: Mapping[str, Solution] = field(default_factory=dict)
    """Further valid routes by name, such as the keyboard's. Each must pass."""

    near_misses: Mapping[str, Solution] = field(default_factory=dict)
    """Almost right work and destructive shortcuts by name. Each must fail."""

    complete: Callable[[Task, State], Task] | None = None
    """For an application that draws the problem itself: fills in the task from its first state."""

    def __post_init__(self) -> None:
        if not 0 < self.pass_at <= 1:
            raise TaskError(f"{self.name}: pass_at must be in (0, 1], got {self.pass_at}")
        if self.milestones and not self.feasible:
            raise TaskError(f"{self.name}: an infeasible task cannot have milestones")
        for name, count in Counter(each.name for each in self.milestones).items():
            if count > 1:
                raise TaskError(f"{self.name}: two milestones are named {name!r}")


class Draw(random.Random):
    """The randomness of one episode, which keeps the two splits' vocabulary apart."""

    def __init__(self, seed: int, split: Split | None = None) -> None:
        super().__init__(f"{split}:{seed}")
        self.split = split

    def vocabulary[T](self, words: Sequence[T]) -> list[T]:
        """Return the words of this split. About a quarter of all words belong to "test"."""
        if self.split is None:
            return list(words)
        wanted = self.split == "test"
        return [word for word in words if (zlib.crc32(str(word).encode()) % 4 == 0) == wanted]

    def word[T](self, words: Sequence[T]) -> T:
        """Pick one word of this split."""
        return self.choice(self.vocabulary(words))

    def words[T](self, words: Sequence[T], count: int) -> list[T]:
        """Pick different words of this split."""
        return self.sample(self.vocabulary(words), count)


class Outline(NamedTuple):
    """What the catalogue says of a template."""

    has_milestones: bool
    has_solution: bool


@dataclass(frozen=True)
class Template:
    """A named family of tasks. Drawing one starts and contacts nothing."""

    name: str
    build: Callable[[Draw], Task]
    split: Split | None = None
    """The one split that it belongs to, or `None` for both."""

    known_outline: Outline | None = None
    """Needed only for tasks that are completed at reset, since drawing one does not tell."""

    @classmethod
    def of(cls, task: Task | Template) -> Template:
        """Treat a task as a template that always draws it."""
        return task if isinstance(task, Template) else cls(task.name, lambda _: task)

    def draw(self, seed: int, split: Split | None = None) -> Task:
        """Build the task for a seed."""
        return replace(self.build(Draw(seed, split)), name=self.name)

    def outline(self) -> Outline:
        """Say whether its tasks have milestones and a solution."""
        if self.known_outline:
            return self.known_outline
        task = self.draw(0)
        return Outline(bool(task.milestones), task.solution is not None)


def template(split: Split | None = None) -> Callable[[Callable[[Draw], Task]], Template]:
    """Make a function a `Template`, named after it with dashes."""
    return lambda build: Template(build.__name__.replace("_", "-"), build, split)


@dataclass(frozen=True)
class Suite:
    """What one id plays."""

    templates: Sequence[Template]
    size: Size = Size(1280, 720)
    is_from_task_argument: bool = False
    """Whether `task=` supplied the templates, and so names none of them."""
