"""Spaces for screenshots, any Unicode text and actions. They work in Gymnasium's shared memory."""

import copy
import multiprocessing
import string
from collections.abc import Collection, Sequence
from typing import Any, overload

import numpy as np
from gymnasium import spaces
from gymnasium.vector import utils as vector_utils

from gui_gym import actions
from gui_gym.elements import MAX_TREE_CHARACTERS, Size
from gui_gym.errors import ActionError
from gui_gym.keys import NAMED_KEYS
from gui_gym.parsing import MAX_ACTION_CHARACTERS, parse_action

MAX_INSTRUCTION_CHARACTERS = 20_000
MAX_ERROR_CHARACTERS = 1_000
_SAMPLED_CHARACTERS = string.ascii_letters + string.digits + string.punctuation + " "


class Pictures(spaces.Box):
    """A `Box` of bytes whose bounds take no memory. Gymnasium's keeps four bytes for each one."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__(0, 255, (1,), np.uint8)
        self._shape = shape
        for bound in ("low", "high", "bounded_below", "bounded_above"):
            setattr(self, bound, np.broadcast_to(getattr(self, bound), shape))

    def __eq__(self, other: object) -> bool:
        return self.shape == other.shape if isinstance(other, Pictures) else super().__eq__(other)

    __hash__ = None  # type: ignore[assignment]


@vector_utils.batch_space.register(Pictures)
def _batch_pictures(space: Pictures, n: int = 1) -> Pictures:
    batch = Pictures((n, *space.shape))
    batch._np_random = copy.deepcopy(space.np_random)
    return batch


class Unicode(spaces.Text):
    """Any text up to a length. Samples are ASCII."""

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, min_length=0, charset=_SAMPLED_CHARACTERS)

    def contains(self, x: Any) -> bool:
        """Whether `x` is a string that is short enough."""
        return isinstance(x, str) and len(x) <= self.max_length

    def __repr__(self) -> str:
        return f"Unicode({self.max_length})"


class ActionSpace(Unicode):
    """Well-formed actions, as text or typed. Samples are ones that every backend can do."""

    def __init__(self, size: Size) -> None:
        super().__init__(MAX_ACTION_CHARACTERS)
        self.size = size

    def contains(self, x: Any) -> bool:
        """Whether `x` is an `Action`, or text that parses to one."""
        try:
            return isinstance(parse_action(x) if isinstance(x, str) else x, actions.Action)
        except ActionError:
            return False

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        """Draw a pointer or keyboard action. It is never `done` or `fail`."""
        if mask is not None or probability is not None:
            raise ValueError("actions cannot be sampled with a mask or probabilities")
        random = self.np_random
        x, y, to_x, to_y = random.integers([*self.size, *self.size]).tolist()
        text = "".join(random.choice(self.character_list, size=random.integers(1, 9)))
        direction: Any = ("up", "down", "left", "right")[random.integers(4)]
        candidates = (
            *[actions.Click(x=x, y=y)] * 5,
            actions.Click(x=x, y=y, count=2),
            actions.Click(x=x, y=y, button="right"),
            actions.Move(x=x, y=y),
            actions.LongPress(x=x, y=y),
            actions.Drag(x=x, y=y, to_x=to_x, to_y=to_y),
            actions.Scroll(x=x, y=y, direction=direction),
            *[actions.Type(text=text)] * 2,
            *[actions.Key(keys=NAMED_KEYS[random.integers(len(NAMED_KEYS))])] * 2,
            actions.Wait(),
        )
        return str(candidates[random.integers(len(candidates))])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ActionSpace) and other.size == self.size

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"ActionSpace({self.size.width}x{self.size.height})"


def observation_space(size: Size, observe: Collection[str]) -> spaces.Dict:
    """Return the space of observations that hold the parts in `observe`."""
    optional: dict[str, spaces.Space[Any]] = {
        "screenshot": Pictures((size.height, size.width, 3)),
        "a11y": Unicode(MAX_TREE_CHARACTERS),
    }
    return spaces.Dict(
        {
            **{key: space for key, space in optional.items() if key in observe},
            "instruction": Unicode(MAX_INSTRUCTION_CHARACTERS),
            "last_error": Unicode(MAX_ERROR_CHARACTERS),
        }
    )


class _SharedTexts(Sequence[str]):
    """A live view of the workers' texts.

    `AsyncVectorEnv` reads shared memory once and deep-copies that result at every step, so the
    strings that Gymnasium returns for its own `Text` never change.
    """

    def __init__(self, memory: Sequence[Any]) -> None:
        self._memory = memory

    def __len__(self) -> int:
        return len(self._memory)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[str]: ...
    def __getitem__(self, index: int | slice) -> str | Sequence[str]:
        if isinstance(index, slice):
            return tuple(self)[index]
        length, characters = self._memory[index]
        return str(characters[: length.value])

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return tuple(self)


@vector_utils.create_shared_memory.register(Unicode)
def _create_shared_texts(space: Unicode, n: int = 1, ctx: Any = multiprocessing) -> list[Any]:
    return [(ctx.RawValue("i"), ctx.RawArray("u", space.max_length)) for _ in range(n)]


@vector_utils.read_from_shared_memory.register(Unicode)
def _read_shared_texts(space: Unicode, shared_memory: Any, n: int = 1) -> _SharedTexts:
    return _SharedTexts(shared_memory)


@vector_utils.write_to_shared_memory.register(Unicode)
def _write_shared_text(space: Unicode, index: int, value: str, shared_memory: Any) -> None:
    length, characters = shared_memory[index]
    characters[: len(value)] = value
    length.value = len(value)
