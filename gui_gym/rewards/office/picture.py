"""A picture file's pixels."""

import io

from PIL import Image

from gui_gym.rewards.office.files import Source, UnreadableError, parsing, read_bytes

MOST_PIXELS = 50_000_000

_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP")


def read_picture(source: Source, mode: str) -> Image.Image:
    """Decode a picture, in one of Pillow's modes."""
    content = io.BytesIO(read_bytes(source))
    with parsing(source, OSError, Image.DecompressionBombError):
        image = Image.open(content, formats=_FORMATS)
        if image.width * image.height > MOST_PIXELS:
            raise UnreadableError(source, f"it has over {MOST_PIXELS:,} pixels")
        return image.convert(mode)
