"""Comparing pictures by their structural similarity (SSIM), in grey."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gui_gym.rewards.metrics.upstream import graded
from gui_gym.rewards.office.files import Source, UnreadableError
from gui_gym.rewards.office.picture import read_picture

_WINDOW = 7
_AREA = _WINDOW**2
# SSIM's two constants, scaled for sums over a window in place of means and unbiased variances.
_STEADY_MEAN = (0.01 * 255) ** 2 * _AREA**2
_STEADY_VARIANCE = (0.03 * 255) ** 2 * _AREA * (_AREA - 1)
_STRIP_PIXELS = 50_000
"""Few enough to stay in the processor's cache, whatever the size of the picture."""

_ALIKE = 0.75

_Integers = NDArray[np.int32]


def same_image(result: Source, golden: Source) -> float:
    """Two pictures look alike, at the size of the smaller."""
    images = _grey(result), _grey(golden)
    width, height = size = min(image.size for image in images)
    one, other = (np.asarray(each.resize(size, Image.Resampling.LANCZOS)) for each in images)
    rows, margin = max(_STRIP_PIXELS // width, _WINDOW), _WINDOW - 1
    strips = (slice(top, top + rows + margin) for top in range(0, height - margin, rows))
    total, detail, detailed = np.sum([_totals(one[each], other[each]) for each in strips], axis=0)
    overall = float(total / ((width - margin) * (height - margin)))
    # Any two slides are mostly the same blank page, so the verdict rests on their detail.
    return graded(overall, overall >= _ALIKE and detail >= _ALIKE * detailed)


def _grey(source: Source) -> Image.Image:
    image = read_picture(source, "L")
    if min(image.size) < _WINDOW:
        raise UnreadableError(source, f"a picture of {image.size} pixels cannot be compared")
    return image


def _totals(*strips: NDArray[np.uint8]) -> tuple[float, float, int]:
    """Return the summed SSIM of all windows, that of those with detail, and their number."""
    one, other = (each.astype(np.int32) for each in strips)
    first, second = _window_sums(one), _window_sums(other)
    product, squares = 2 * first * second, first * first + second * second
    variance = _AREA * _window_sums(one * one + other * other) - squares
    covariance = 2 * _AREA * _window_sums(one * other) - product
    similarity = (product + _STEADY_MEAN) * (covariance + _STEADY_VARIANCE)
    similarity /= (squares + _STEADY_MEAN) * (variance + _STEADY_VARIANCE)
    detail = similarity[variance > int(_STEADY_VARIANCE)]
    return similarity.sum(), detail.sum(), detail.size


def _window_sums(values: _Integers) -> _Integers:
    return _sevens(_sevens(values).T).T


def _sevens(rows: _Integers) -> _Integers:
    """Sum each run of seven rows, in four additions."""
    pairs = rows[:-1] + rows[1:]
    sums = pairs[:-5] + pairs[2:-3]
    sums += pairs[4:-1]
    sums += rows[6:]
    return sums
