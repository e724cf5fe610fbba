"""Comparing pictures by their structural similarity (SSIM), in grey."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gui_gym.rewards.metrics.upstream import graded
from gui_gym.rewards.office.files import Source, UnreadableError, parsing, read_bytes

MOST_PIXELS = 50_000_000

_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP")
_WINDOW = 7
_STEADY_MEAN, _STEADY_VARIANCE = (0.01 * 255) ** 2, (0.03 * 255) ** 2
_ALIKE = 0.75


def same_image(result: Source, golden: Source) -> float:
    """Two pictures look alike, at the size of the smaller."""
    images = _grey(result), _grey(golden)
    size = min(image.size for image in images)
    one, other = (np.asarray(each.resize(size, Image.Resampling.LANCZOS)) for each in images)
    similarity, variance = _similarity(one.astype(np.int32), other.astype(np.int32))
    # Any two slides are mostly the same blank page, so the verdict rests on their detail.
    detail = similarity[variance > _STEADY_VARIANCE]
    overall = float(similarity.mean())
    return graded(overall, min(overall, detail.mean() if detail.size else 1) >= _ALIKE)


def _grey(source: Source) -> Image.Image:
    content = io.BytesIO(read_bytes(source))
    with parsing(source, OSError, Image.DecompressionBombError):
        image = Image.open(content, formats=_FORMATS)
        if image.width * image.height > MOST_PIXELS or min(image.size) < _WINDOW:
            raise UnreadableError(source, f"a picture of {image.size} pixels cannot be compared")
        return image.convert("L")


def _similarity(
    one: NDArray[np.int32], other: NDArray[np.int32]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the SSIM and the summed variance of every window."""
    unbiased = _WINDOW**2 / (_WINDOW**2 - 1)
    mean, other_mean = _window_means(one), _window_means(other)
    product, squares = mean * other_mean, mean**2 + other_mean**2
    variance = unbiased * (_window_means(one * one + other * other) - squares)
    covariance = unbiased * (_window_means(one * other) - product)
    brightness = (2 * product + _STEADY_MEAN) / (squares + _STEADY_MEAN)
    return brightness * (2 * covariance + _STEADY_VARIANCE) / (
        variance + _STEADY_VARIANCE
    ), variance


def _window_means(values: NDArray[np.int32]) -> NDArray[np.float64]:
    height, width = (side - _WINDOW + 1 for side in values.shape)
    rows = sum((values[n : n + height] for n in range(1, _WINDOW)), values[:height])
    return sum((rows[:, n : n + width] for n in range(1, _WINDOW)), rows[:, :width]) / _WINDOW**2
