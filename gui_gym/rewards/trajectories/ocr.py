"""Finding a task's key components in the text of screenshots."""

import functools
import hashlib
import os
import threading
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from gui_gym.config import require_extra
from gui_gym.controllers.protocol import Pixels
from gui_gym.errors import ConfigError

_MOST_ASPECT = 10
"""The detector enlarges a picture by its shorter side, so a sliver would fill the memory."""

_engine_lock = threading.Lock()
"""One reading uses every core, so more at once would only take more memory."""


def read_text(screenshot: Pixels) -> list[str]:
    """Return a screenshot's lines of English or Chinese, from the top down."""
    height, width = screenshot.shape[:2]
    if max(width, height) > _MOST_ASPECT * min(width, height):
        raise ConfigError(f"a screenshot of {width}x{height} pixels is too narrow to be read")
    with _engine_lock:
        return list(_engine()(Image.fromarray(screenshot)).txts or ())


def missing_components(components: Sequence[str], screenshots: Sequence[Pixels]) -> list[str]:
    """Return nothing if one screenshot shows all the components, else what the closest lacks.

    Spaces, line breaks, letter case and the width of characters do not count.
    """
    fewest, seen = list(components), set()
    for screenshot in reversed(screenshots):
        if not fewest:
            break
        if (digest := hashlib.sha256(screenshot.tobytes()).digest()) not in seen:
            seen.add(digest)
            text = _folded("".join(read_text(screenshot)))
            fewest = min(fewest, [x for x in components if _folded(x) not in text], key=len)
    return fewest


def _folded(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


@functools.cache
def _engine() -> Any:
    require_extra("spa", "rapidocr", "onnxruntime")
    # ONNX Runtime's official builds report their use to Microsoft unless this is set first.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import rapidocr

    # A model that is not named by its file would be downloaded if its checksum were off.
    models = Path(rapidocr.__file__).parent / "models"
    settings = {
        "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
        "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
        "Global.use_cls": False,  # Nothing on a screen is upside down.
        "Global.log_level": "error",
    }
    return rapidocr.RapidOCR(params=settings)
