"""Getters of what was made in Paint."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gui_gym.rewards.getters.look import Look
from gui_gym.rewards.office.files import UnreadableError
from gui_gym.rewards.office.picture import read_picture

_MOST_OUTLINE = 500_000
_LEAST_DIAMETER = 0.05
"""As a share of the screenshot's height. Paint's own red colour wells are smaller."""

_LEAST_ASPECT, _RIM, _SECTORS = 0.75, (0.8, 1.15), 24
_AROUND = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1)]

Mask = NDArray[np.bool]


def _picture(look: Look, path: str) -> NDArray[np.uint8] | None:
    try:
        return np.asarray(read_picture(look.file(path), "RGB"))
    except UnreadableError:
        return None


def has_size(look: Look, *, filepath: str, width: int, height: int) -> bool:
    """Whether a picture has this size."""
    pixels = _picture(look, filepath)
    return pixels is not None and pixels.shape[:2] == (height, width)


def has_red_circle(look: Look, *, filepath: str) -> bool:
    """Whether a screenshot shows a red circle, filled or not."""
    if (pixels := _picture(look, filepath)) is None:
        return False
    red = (pixels[..., 0] >= 150) & (pixels[..., 1:] <= 100).all(axis=2)
    if look.is_upstream:
        return _surrounds_white(red, pixels.min(axis=2) >= 200)
    return any(_is_round(outline, _LEAST_DIAMETER * len(red)) for outline in _outlines(red))


def _surrounds_white(red: Mask, white: Mask) -> bool:
    if not (points := np.argwhere(red)).size:
        return False
    middle = points.mean(axis=0)
    radius = int(np.linalg.norm(points - middle, axis=1).mean())
    (top, left), (bottom, right) = (middle - radius).astype(int), (middle + radius).astype(int)
    square = white[top:bottom, left:right]
    return bool(square.size and square.mean() > 0.8)


def _outlines(red: Mask) -> Iterator[NDArray[np.int64]]:
    """Yield the points of each connected edge of the red areas."""
    wide = np.pad(red, 1)
    is_inner = wide[:-2, 1:-1] & wide[2:, 1:-1] & wide[1:-1, :-2] & wide[1:-1, 2:]
    left = {(y, x) for y, x in np.argwhere(red & ~is_inner)[:_MOST_OUTLINE].tolist()}
    while left:
        outline = [left.pop()]
        for y, x in outline:
            near = left.intersection([(y + down, x + right) for down, right in _AROUND])
            left -= near
            outline.extend(near)
        yield np.array(outline)


def _is_round(points: NDArray[np.int64], least_diameter: float) -> bool:
    sides = np.ptp(points, axis=0)
    if sides.min() < max(least_diameter, _LEAST_ASPECT * sides.max()):
        return False
    offsets = (points - points.min(axis=0)) / (sides / 2) - 1
    radii = np.linalg.norm(offsets, axis=1)
    directions = np.histogram(np.arctan2(*offsets.T), _SECTORS, (-np.pi, np.pi))[0]
    is_closed = np.count_nonzero(directions) >= _SECTORS - 1
    return bool(is_closed and ((radii > _RIM[0]) & (radii < _RIM[1])).mean() > 0.95)
