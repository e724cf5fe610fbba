"""A trajectory as the judge is shown it: numbered screenshots, with the action made on each."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gui_gym.actions import Done, Fail, PointerAction
from gui_gym.controllers.protocol import Pixels
from gui_gym.controllers.scaling import rescale_pixels, rescale_point
from gui_gym.elements import Size, encodable
from gui_gym.errors import ActionError, SetupError
from gui_gym.parsing import parse_action
from gui_gym.rewards.shaping import Step
from gui_gym.rewards.trajectories.rubric import ActionMode

LONGEST_SIDE = 1280
"""Dozens of screenshots go into one request, so larger ones are shrunk."""

_LONGEST_CAPTION = 300
_AIM = {"name", "id", "x", "y", "to_x", "to_y"}
_CHINESE_FONTS = ("NotoSansCJK-Regular.ttc", "Hiragino Sans GB.ttc", "msyh.ttc")
"""Linux's, macOS's and Windows's. Pillow looks in each system's font folders."""

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


class Exhibit(NamedTuple):
    """A screenshot, and what was then done on it."""

    screenshot: Pixels
    action: str = ""
    points: tuple[tuple[int, int], ...] = ()


def exhibits_of(steps: Sequence[Step]) -> list[Exhibit]:
    """Pair each screen with the next step's action. A `done` that changed nothing adds none."""
    screens = [step.observation["screenshot"] for step in steps]
    if len(steps) > 1 and steps[-1].ending == "done" and np.array_equal(*screens[-2:]):
        steps, screens = steps[:-1], screens[:-1]
    return [
        Exhibit(screen, _caption(step), step.points) if step else Exhibit(screen)
        for screen, step in zip_longest(screens, steps[1:])
    ]


def present(exhibits: Sequence[Exhibit], mode: ActionMode) -> list[str | Pixels]:
    """Return the texts and pictures of a message that shows these exhibits."""
    parts: list[str | Pixels] = []
    for number, exhibit in enumerate(exhibits, 1):
        picture = _shrunk(exhibit.screenshot, () if mode == "no_action" else exhibit.points)
        if mode == "with_action" and exhibit.action:
            picture = _with_strip(picture, exhibit.action)
        parts += [f"Screenshot {number}:", np.asarray(picture)]
    actions = [f"On screenshot {n}: {x.action}" for n, x in enumerate(exhibits, 1) if x.action]
    if mode == "text_action" and actions:
        parts.append("\n".join(["The actions:", *actions]))
    return parts


def _caption(step: Step) -> str:
    """Say what was done. A label, an answer or a refused action is only what the agent claims."""
    if step.error:
        return "nothing"
    text = step.action
    with contextlib.suppress(ActionError):  # Actions recorded elsewhere are not in our syntax.
        action = parse_action(text)
        if isinstance(action, Done | Fail):
            return ""
        details = action.model_dump(exclude=_AIM if isinstance(action, PointerAction) else None)
        text = f"{action.verb}({', '.join(f'{key}={x!r}' for key, x in details.items())})"
    text = " ".join(encodable(text).split())
    return text if len(text) <= _LONGEST_CAPTION else f"{text[:_LONGEST_CAPTION]}..."


def _shrunk(screenshot: Pixels, points: Sequence[tuple[int, int]]) -> Image.Image:
    """Fit a screenshot into the limit, with a dot on the first point and a line to the second."""
    old = Size(screenshot.shape[1], screenshot.shape[0])
    scale = min(1, LONGEST_SIDE / max(old))
    new = Size(*(max(1, round(side * scale)) for side in old))
    picture = Image.fromarray(rescale_pixels(screenshot, new))
    if moved := [rescale_point(point, old, new) for point in points]:
        pen, radius = ImageDraw.Draw(picture, "RGBA"), max(4, min(new) // 45)
        pen.circle(moved[0], radius, fill=(255, 0, 0, 150))
        if len(moved) > 1:
            pen.line(moved, fill=(255, 0, 0, 150), width=radius // 2)
    return picture


def _with_strip(picture: Image.Image, action: str) -> Image.Image:
    width, height = picture.size
    size = max(12, min(picture.size) // 22)
    font, margin = _font(size, action.isascii()), size // 2
    lines = list(_wrapped(f"Action: {action}", font, width - 2 * margin))
    pitch = size + margin
    page = Image.new("RGB", (width, height + 3 * margin + pitch * len(lines)), "white")
    page.paste(picture)
    pen = ImageDraw.Draw(page)
    pen.rectangle((0, height, width, height + margin), fill="blue")
    for row, line in enumerate(lines):
        pen.text((margin, height + 2 * margin + pitch * row), line, fill="black", font=font)
    return page


def _wrapped(text: str, font: Font, width: int) -> Iterator[str]:
    """Break between any two characters, since Chinese has no spaces."""
    line = ""
    for character in text:
        if line and font.getlength(line + character) > width:
            yield line
            line = ""
        line += character
    yield line


@functools.lru_cache(maxsize=16)
def _font(size: int, is_ascii: bool) -> Font:
    if is_ascii:
        return ImageFont.load_default(size)
    for name in _CHINESE_FONTS:
        with contextlib.suppress(OSError):
            return ImageFont.truetype(name, size)
    raise SetupError(
        "no installed font can draw an action that is not in English. Install Noto Sans CJK "
        "(Debian's fonts-noto-cjk), or use the action mode text_action"
    )
