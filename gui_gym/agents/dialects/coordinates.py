"""The image that a model is shown, and what the numbers that it writes mean."""

import math
import re
from typing import Any, Self

from pydantic import Field, FiniteFloat, TypeAdapter, ValidationError, model_validator

from gui_gym.elements import Size
from gui_gym.errors import ActionError
from gui_gym.yaml_files import Section, validated

Point = tuple[int, int]

_PUNCTUATION = re.compile(r"<\|box_(?:start|end)\|>|</?(?:point|bbox)>|[()\[\],]")
_NUMBERS = TypeAdapter(list[FiniteFloat])


class Coordinates(Section):
    """A model's coordinate space. By default, the pixels of the screenshot as it is."""

    scale: float | None = Field(None, gt=0)
    """The number that stands for the right or bottom edge. `None` means the image's pixels."""

    factor: int = Field(1, ge=1, le=256)
    """The image's sides are multiples of this."""

    min_pixels: int = Field(1, ge=1, le=2**24)
    max_pixels: int | None = Field(None, ge=1)
    max_side: int | None = Field(None, ge=1)

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        if self.max_pixels and self.max_pixels < self.min_pixels:
            raise ValueError(f"max_pixels is less than min_pixels, which is {self.min_pixels}")
        return self

    def but(self, **changes: Any) -> Self:
        """Return this space with some of its settings changed."""
        return validated(type(self), self.model_dump() | changes, "coordinates")

    def image_size(self, screen: Size) -> Size:
        """Return the size to send, chosen so that the model's processor leaves it as it is."""
        factor, area = self.factor, screen.width * screen.height
        sides = [max(1, round(side / factor)) * factor for side in screen]
        most_pixels, longest = self.max_pixels or math.inf, self.max_side or math.inf
        if math.prod(sides) > most_pixels or max(sides) > longest:
            excess = max(math.sqrt(area / most_pixels), max(screen) / longest)
            sides = [max(1, math.floor(side / excess / factor)) * factor for side in screen]
        elif math.prod(sides) < self.min_pixels:
            lack = math.sqrt(self.min_pixels / area)
            sides = [math.ceil(side * lack / factor) * factor for side in screen]
        return Size(*sides)

    def span(self, screen: Size) -> tuple[float, float]:
        """Return the model's coordinates of the bottom right corner."""
        return (self.scale, self.scale) if self.scale else self.image_size(screen)

    def pixel(self, written: Any, screen: Size) -> Point:
        """Turn a point, or a box's middle, in any of the usual spellings into a screen pixel."""
        point, span = _read_point(written), self.span(screen)
        if not all(0 <= point[axis] <= span[axis] for axis in (0, 1)):
            raise ActionError(
                f"({point[0]:g}, {point[1]:g}) is off the screen, "
                f"which ends at ({span[0]:g}, {span[1]:g})"
            )
        places = point if self.scale else [each // 1 + 0.5 for each in point]
        # Rounded first, since 0.29 * 100 is just under 29.
        x, y = (int(round(places[axis] * screen[axis] / span[axis], 6)) for axis in (0, 1))
        return min(x, screen.width - 1), min(y, screen.height - 1)


def _read_point(written: Any) -> tuple[float, float]:
    parts = written
    if isinstance(written, str):
        parts = _PUNCTUATION.sub(" ", written).split()
    elif isinstance(written, dict):
        parts = [written.get("x"), written.get("y")]
    try:
        numbers = _NUMBERS.validate_python(parts)
    except ValidationError:
        numbers = []
    match numbers:
        case [x, y]:
            return x, y
        case [left, top, right, bottom]:
            return (left + right) / 2, (top + bottom) / 2
    raise ActionError(f"expected the two numbers of a point, got {written!a:.60}")
