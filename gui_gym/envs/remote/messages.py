"""What an env and its twin on another machine say to each other."""

from collections.abc import Iterator
from typing import Any, Literal

import imagecodecs
import numpy as np
import orjson
from pydantic import BaseModel, ConfigDict

from gui_gym.controllers.protocol import Pixels, Screen
from gui_gym.elements import Box, Element, Size, encodable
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
    """A `Screen`, packed."""

    png: bytes | None = None
    change: bytes | None = None
    """A flag for each line of pixels, and then how the flagged ones differ from the last frame."""

    rows: bytes | None = None
    cut: bool = False
    app: Any = None


class Fault(_Message):
    """An error of ours that the twin raised."""

    kinds: list[str]
    """Its class, and then that class's bases."""

    message: str

    @classmethod
    def of(cls, error: GuiGymError) -> "Fault":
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


class Packer:
    """Packs or unpacks one link's screens. A frame travels as its difference from the last."""

    def __init__(self, size: Size) -> None:
        self._last: Pixels = np.zeros((size.height, size.width, 3), np.uint8)

    def pack(self, screen: Screen) -> Scene:
        """Compress all but the application's state."""
        scene = Scene(cut=screen.cut)
        if screen.screenshot is not None and screen.png:
            scene.png = screen.png
        elif screen.screenshot is not None:
            new, old = screen.screenshot, self._last
            lines = (new != old).reshape(len(new), -1).any(axis=1)
            scene.change = _compressed(lines.tobytes() + (new[lines] ^ old[lines]).tobytes())
            self._last = new
        if screen.elements is not None:
            scene.rows = _compressed(orjson.dumps(screen.elements, default=tuple))
        return scene

    def unpack(self, scene: Scene) -> Screen:
        """Undo `pack`."""
        pixels = elements = None
        if scene.png:
            pixels = np.ascontiguousarray(imagecodecs.spng_decode(scene.png)[..., :3])
        elif scene.change:
            height, *line = self._last.shape
            change = np.frombuffer(imagecodecs.zstd_decode(scene.change), np.uint8)
            self._last[change[:height].view(bool)] ^= change[height:].reshape(-1, *line)
            pixels = self._last.copy()
        if scene.rows:
            elements = tuple(map(_element, orjson.loads(imagecodecs.zstd_decode(scene.rows))))
        return Screen(pixels, elements, scene.cut, scene.app, scene.png)


def _compressed(data: bytes) -> bytes:
    return bytes(imagecodecs.zstd_encode(data, level=1))


def _element(row: list[Any]) -> Element:
    number, role, name, box, value, states, depth, anchor = row
    return Element(
        number, role, name, Box(*box), value, tuple(states), depth, anchor and tuple(anchor)
    )


def _family(kind: type[GuiGymError]) -> Iterator[type[GuiGymError]]:
    yield kind
    for child in kind.__subclasses__():
        yield from _family(child)
