"""Raw frames, which spare the device the encoding of a PNG."""

import struct
from typing import NamedTuple

import numpy as np

from gui_gym.controllers.android.adb import Link
from gui_gym.controllers.protocol import Pixels
from gui_gym.elements import Size
from gui_gym.errors import BackendError

MAX_SIDE = 8192

_HEADER = struct.Struct("<III")
_COLOR_SPACE_BYTES = 4
_RGB_565, _BGRA = 4, 5
_BYTES_PER_PIXEL = {1: 4, 2: 4, 3: 3, _RGB_565: 2, _BGRA: 4}
_CARET_WIDTH = 8


class Frame(NamedTuple):
    """A picture in the device's own pixel format."""

    raw: Pixels
    """Height x width x the bytes of a pixel."""

    format: int

    @property
    def size(self) -> Size:
        """It follows the device's rotation."""
        return Size(self.raw.shape[1], self.raw.shape[0])

    def pixels(self) -> Pixels:
        """Return it as RGB, in a new array."""
        rgb = np.empty((*self.raw.shape[:2], 3), np.uint8)
        if self.format == _RGB_565:
            words = self.raw.view("<u2")[..., 0]
            for channel, (shift, top) in enumerate([(11, 31), (5, 63), (0, 31)]):
                rgb[..., channel] = (words >> shift & top) * 255 // top
        else:
            # Channel by channel is several times faster than one copy of `raw[..., :3]`.
            for channel, source in enumerate((2, 1, 0) if self.format == _BGRA else (0, 1, 2)):
                rgb[..., channel] = self.raw[..., source]
        return rgb

    def looks_like(self, other: Frame) -> bool:
        """Whether the two differ by no more than a blinking caret."""
        if self.raw.shape != other.raw.shape:
            return False
        columns = (self.raw != other.raw).any(axis=0).any(axis=1)
        return bool(columns.sum() <= _CARET_WIDTH)


def capture(link: Link) -> Frame:
    """Take a frame. One that is missing or cut short is an error."""
    # With several displays, a warning on stderr would come before the frame.
    with link.reading("exec:screencap 2>/dev/null", "screencap") as output:
        header = output.read(_HEADER.size)
        if not header:
            raise BackendError(f"{link.serial} gave no frame; a secure window forbids them")
        width, height, format_ = _HEADER.unpack(header.ljust(_HEADER.size, b"\0"))
        if format_ not in _BYTES_PER_PIXEL or not (0 < width <= MAX_SIDE >= height > 0):
            raise BackendError(f"{link.serial} gave no frame, but {header + output.read(80)!r}")
        length = width * height * _BYTES_PER_PIXEL[format_]
        buffer = np.empty(length + _COLOR_SPACE_BYTES + 1, np.uint8)
        received = output.readinto(buffer.data)
    # Since Android 8.1 or so, the header has a fourth word.
    if received - length not in (0, _COLOR_SPACE_BYTES):
        raise BackendError(
            f"{link.serial} gave {received} bytes for a {width}x{height} frame, not {length}"
        )
    return Frame(buffer[received - length : received].reshape(height, width, -1), format_)
