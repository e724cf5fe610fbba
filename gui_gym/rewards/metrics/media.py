"""Comparing sound and video, decoded by FFmpeg."""

import importlib
import math
import subprocess

import numpy as np
from numpy.typing import NDArray

from gui_gym.config import require_extra
from gui_gym.disk import Scratch
from gui_gym.errors import BackendError
from gui_gym.rewards.metrics.upstream import Quirk, graded
from gui_gym.rewards.office.files import Source, UnreadableError, read_bytes
from gui_gym.rewards.office.picture import MOST_PIXELS

MOST_SECONDS = 600
"""How much of a sound is compared."""

Array = NDArray[np.float64]

# Playlists are left out: they would have FFmpeg open whatever file or address they name.
_CONTAINERS = "mp3,wav,flac,ogg,aac,mov,matroska,avi,asf,mpeg,mpegts"
_DEADLINE_SECONDS = 120
_HASH_SIDE, _FRAME_SIDE = 8, 32
_RATE, _FRAME, _HOP, _BANDS, _COEFFICIENTS = 22_050, 2048, 512, 128, 20
_MOST_DRIFT = 256
_ALIKE_DISTANCE = 0.1


def _decode(source: Source, *output: str) -> bytes:
    require_extra("media", "imageio_ffmpeg")
    program = importlib.import_module("imageio_ffmpeg").get_ffmpeg_exe()
    with Scratch() as folder:
        copy = folder / "input"
        copy.write_bytes(read_bytes(source))
        limits = ["-protocol_whitelist", "file", "-format_whitelist", _CONTAINERS]
        limits += ["-max_pixels", str(MOST_PIXELS)]
        command = [program, "-nostdin", "-v", "quiet", *limits, "-i", str(copy), *output, "-"]
        try:
            run = subprocess.run(command, capture_output=True, timeout=_DEADLINE_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise BackendError(f"FFmpeg took over {_DEADLINE_SECONDS} s") from error
    if run.returncode < 0:
        raise BackendError(f"FFmpeg was ended by signal {-run.returncode}")
    if not run.stdout:
        raise UnreadableError(source, "FFmpeg finds nothing of the right kind in it")
    return run.stdout


def _cosines(count: int, length: int) -> Array:
    """Return the first rows of the matrix of a discrete cosine transform."""
    angles: Array = np.pi / length * np.outer(np.arange(count), np.arange(length) + 0.5)
    return np.cos(angles)


def same_video(
    result: Source, golden: Source, *, max_frames_to_check: int = 100, threshold: int = 5
) -> bool:
    """At most `threshold` of the first frames have hashes over `threshold` bits apart."""
    one, other = (_frame_hashes(each, max_frames_to_check) for each in (result, golden))
    return len(one) == len(other) and int(((one != other).sum(1) > threshold).sum()) <= threshold


def _frame_hashes(source: Source, count: int) -> NDArray[np.bool]:
    scale = f"scale={_FRAME_SIDE}:{_FRAME_SIDE}:flags=lanczos,format=gray"
    every_frame = ("-fps_mode", "passthrough", "-frames:v", str(count))
    pixels = np.frombuffer(_decode(source, "-vf", scale, *every_frame, "-f", "rawvideo"), np.uint8)
    cosines = _cosines(_HASH_SIDE, _FRAME_SIDE)
    waves = cosines @ pixels.reshape(-1, _FRAME_SIDE, _FRAME_SIDE) @ cosines.T
    waves = waves.reshape(len(waves), -1)
    return np.asarray(waves > np.median(waves, axis=1, keepdims=True))


def same_audio(result: Source, golden: Source) -> float:
    """Two sounds are alike by their mel cepstra, once aligned in time."""
    one, other = _cepstra(result), _cepstra(golden)
    distance = _warped_distance(*sorted((one, other), key=len, reverse=True))
    mean = distance / max(len(one), len(other))
    similarity = 1 / (1 + distance) if Quirk.SUMMED_DISTANCE.applies else math.exp(-mean)
    is_whole = abs(len(one) - len(other)) <= 0.1 * len(other)
    return graded(similarity, is_whole and mean <= _ALIKE_DISTANCE)


def _cepstra(source: Source) -> Array:
    """Return a unit vector for each frame of a sound."""
    output = ("-t", str(MOST_SECONDS), "-ac", "1", "-ar", str(_RATE), "-f", "f32le")
    samples = np.nan_to_num(np.frombuffer(_decode(source, *output), np.float32)).clip(-2, 2)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, _FRAME // 2), _FRAME)[::_HOP]
    window, bands = np.hanning(_FRAME + 1)[:-1], _mel_bands()
    blocks = np.array_split(frames, len(frames) // 1024 + 1)
    power = np.concatenate([np.abs(np.fft.rfft(each * window)) ** 2 @ bands for each in blocks])
    decibels = 10 * np.log10(np.maximum(power, 1e-10))
    cepstra = np.maximum(decibels, decibels.max() - 80) @ _cosines(_COEFFICIENTS, _BANDS).T
    cepstra /= np.maximum(np.abs(cepstra).max(axis=0), 1e-6)
    return np.asarray(cepstra / np.maximum(np.linalg.norm(cepstra, axis=1, keepdims=True), 1e-12))


def _mel_bands() -> Array:
    """Return triangular filters on Slaney's scale: linear up to 1 kHz, then logarithmic."""
    step = math.log(6.4) / 27
    mels = np.linspace(0, 15 + math.log(_RATE / 2000) / step, _BANDS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    low, middle, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(_FRAME, 1 / _RATE)[:, None]
    slopes = np.minimum((hertz - low) / (middle - low), (high - hertz) / (high - middle))
    return np.asarray(2 * np.maximum(slopes, 0) / (high - low))


def _warped_distance(longer: Array, shorter: Array) -> float:
    """Return the least summed cosine distance of an alignment near the diagonal."""
    totals = np.full(len(shorter) + 1, np.inf)
    totals[0] = 0
    for index, frame in enumerate(longer):
        middle = index * len(shorter) // len(longer)
        start, stop = max(middle - _MOST_DRIFT, 0), min(middle + _MOST_DRIFT, len(shorter))
        costs = np.maximum(1 - shorter[start:stop] @ frame, 0)
        entries, sums = np.minimum(totals[start:stop], totals[start + 1 : stop + 1]), costs.cumsum()
        totals[start + 1 : stop + 1] = sums + np.minimum.accumulate(entries + costs - sums)
        totals[start] = np.inf
    return round(float(totals[-1]), 9)
