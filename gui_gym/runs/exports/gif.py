"""One animation for each episode, with its actions drawn and written below."""

import textwrap
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from gui_gym.controllers.protocol import Pixels
from gui_gym.errors import ConfigError
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.records import EpisodeRecord, StepRecord

_LEAST_WIDTH = 480
_CAPTION_HEIGHT = 64
_FONT_SIZE = 15
_STEP_MILLISECONDS, _END_MILLISECONDS = 900, 2500


def write(folder: RunFolder, episodes: Iterable[EpisodeRecord], out: Path) -> None:
    """Write `<episode>.gif` files."""
    for episode in episodes:
        pictures = [
            _picture(folder.frame(step), episode, following)
            for step, following in zip_longest(episode.steps, episode.steps[1:])
        ]
        durations = [_STEP_MILLISECONDS] * episode.actions + [_END_MILLISECONDS]
        pictures[0].save(
            out / f"{episode.name}.gif", append_images=pictures[1:], duration=durations, loop=0
        )


def _picture(pixels: Pixels | None, episode: EpisodeRecord, step: StepRecord | None) -> Image.Image:
    if pixels is None:
        raise ConfigError("this run observed no screenshots, so there is nothing to animate")
    screen = Image.fromarray(pixels)
    zoom = max(1, _LEAST_WIDTH // screen.width)
    width, height = screen.width * zoom, screen.height * zoom
    picture = Image.new("RGB", (width, height + _CAPTION_HEIGHT), "#1d2026")
    picture.paste(screen.resize((width, height), Image.Resampling.NEAREST))
    canvas = ImageDraw.Draw(picture)
    points = [(x * zoom, y * zoom) for x, y in step.points] if step else []
    if len(points) > 1:
        canvas.line(points, "#ff2d55", 3)
    for point in points:
        canvas.circle(point, 16, outline="#ff2d55", width=4)
    caption = step.action if step else "Success" if episode.success else "Failure"
    columns = max(20, 2 * width // _FONT_SIZE - 4)
    lines = [textwrap.shorten(text[:2000], columns) for text in (episode.instruction, caption)]
    font = ImageFont.load_default(_FONT_SIZE)
    canvas.multiline_text((10, height + 10), "\n".join(lines), "white", font, spacing=8)
    # Saving would pick the palette by median cut, which takes three times as long.
    return picture.quantize(method=Image.Quantize.FASTOCTREE)
