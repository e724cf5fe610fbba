"""Reading pictures that may have come from anywhere."""

import contextlib
import io
import struct

import imagecodecs
from PIL import Image, UnidentifiedImageError

from gui_gym.controllers.protocol import Pixels
from gui_gym.errors import ConfigError

MOST_PIXELS = 8192 * 8192

_HEADER = struct.Struct(">4s12xIIBB")
_RGB, _RGBA = 2, 6


def is_frame(content: bytes) -> bool:
    """Whether a file begins as a run's frames do: as a PNG of 8-bit RGB or RGBA, and not huge."""
    sign, width, height, *kind = _HEADER.unpack_from(content.ljust(_HEADER.size))
    return sign == b"\x89PNG" and kind in ([8, _RGB], [8, _RGBA]) and width * height <= MOST_PIXELS


def decode_frame(content: bytes, source: object) -> Pixels:
    """Return a frame's RGB."""
    with contextlib.suppress(imagecodecs.SpngError):
        if is_frame(content):
            pixels: Pixels = imagecodecs.spng_decode(content)
            return pixels[..., :3]
    raise ConfigError(f"{source} is missing or damaged; restore it")


def read_picture(content: bytes, source: object) -> Image.Image:
    """Return another program's screenshot as RGB."""
    try:
        picture = Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "WEBP"))
        if picture.width * picture.height > MOST_PIXELS:
            raise ValueError(f"it has {picture.width}x{picture.height} pixels")
        return picture.convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = "not a PNG, JPEG or WebP" if isinstance(error, UnidentifiedImageError) else error
        raise ConfigError(f"{source} cannot be read: {cause}") from None
