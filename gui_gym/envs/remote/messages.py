"""What an env and its twin on another machine say to each other."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from gui_gym.elements import encodable
from gui_gym.envs.stage import Cue
from gui_gym.envs.task import Task
from gui_gym.errors import GuiGymError
from gui_gym.rewards.shaping import Step


class _Message(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class Request(_Message):
    """One call of the twin's stage."""

    verb: Literal["prepare", "begin", "act", "look", "close"]
    cue: Cue | None = None
    action: str = ""
    refusal: str | None = None
    """Why the action is already known to be of no use."""

    screenshot: bool = False
    tree: bool = False
    """What to `look` at."""


class Scene(_Message):
    """A `Screen`, as its difference from the last one."""

    png: bytes | None = None
    pixels: bytes | None = None
    """In place of `png`: a bit for each word of the frame, and then the words that have changed."""

    keeps_png: bool = False
    """Whether the last `png` is this frame's too."""

    elements: bytes | None = None
    """How many there are, and those that have changed by their places."""

    cut: bool = False
    app: Any = None


class Fault(_Message):
    """An error of ours that the twin raised."""

    kinds: list[str]
    """Its class, and then that class's bases."""

    message: str

    @classmethod
    def of(cls, error: GuiGymError) -> Fault:
        """Describe an error."""
        message = encodable(str(error))
        return cls(kinds=[kind.__name__ for kind in type(error).__mro__], message=message)

    def error(self) -> GuiGymError:
        """Return the same error, or the nearest kind that this process has loaded."""
        known = {kind.__name__: kind for kind in _family(GuiGymError)}
        return next((known[name] for name in self.kinds if name in known), GuiGymError)(
            self.message
        )


class Completion(_Message):
    """What a task's `complete` made of it."""

    instruction: str
    milestones: list[str]
    has_solution: bool


class Reply(_Message):
    """What came of a request."""

    scene: Scene | None = None
    step: Step | None = None
    """Without its observation, which follows from the scene."""

    backend: str = ""
    fingerprint: str = ""
    completion: Completion | None = None
    fault: Fault | None = None


def fingerprint(task: Task) -> str:
    """Describe a task well enough to notice that two machines have drawn different ones."""
    return ascii((type(task.start).__name__, task.instruction, [it.name for it in task.milestones]))


def _family(kind: type[GuiGymError]) -> Iterator[type[GuiGymError]]:
    yield kind
    for child in kind.__subclasses__():
        yield from _family(child)
