"""Carrying pixels, points, boxes and actions from one screen size to another."""

import numpy as np
from PIL import Image

from gui_gym.actions import Action
from gui_gym.controllers.protocol import Pixels
from gui_gym.elements import Box, Element, Size

_POINT_FIELDS = (("x", "y"), ("to_x", "to_y"))


def points_of(action: Action) -> dict[tuple[str, str], tuple[float, float]]:
    """Return an action's points, by the names of their two fields."""
    return {
        (x, y): (getattr(action, x), getattr(action, y))
        for x, y in _POINT_FIELDS
        if getattr(action, x, None) is not None
    }


def rescale_point(point: tuple[float, float], old: Size, new: Size) -> tuple[int, int]:
    """Map a pixel to the one under its middle."""
    x, y = ((point[axis] // 1 + 0.5) * new[axis] // old[axis] for axis in (0, 1))
    return int(x), int(y)


def rescale_action(action: Action, old: Size, new: Size) -> Action:
    """Move an action's points, which must be on the old screen."""
    update: dict[str, int] = {}
    for fields, point in points_of(action).items():
        update.update(zip(fields, rescale_point(point, old, new), strict=True))
    return action.model_copy(update=update)


def rescale_element(element: Element, old: Size, new: Size) -> Element:
    """Move an element's box and anchor. No box shrinks to nothing."""
    x, y, width, height = element.box
    left, top = x * new.width // old.width, y * new.height // old.height
    right, bottom = (x + width) * new.width / old.width, (y + height) * new.height / old.height
    box = Box(left, top, max(1, round(right) - left), max(1, round(bottom) - top))
    anchor = element.anchor and rescale_point(element.anchor, old, new)
    return element._replace(box=box, anchor=anchor)


def rescale_pixels(pixels: Pixels, new: Size) -> Pixels:
    """Return the picture at another size, or itself if it has that size."""
    if pixels.shape[:2] == (new.height, new.width):
        return pixels
    return np.array(Image.fromarray(pixels).resize(new, Image.Resampling.BILINEAR))
