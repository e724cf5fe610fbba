"""Metrics of one property of a presentation."""

import colorsys
import math
import statistics
from collections.abc import Sequence

from gui_gym.errors import TaskError
from gui_gym.rewards.metrics.metric import Rules, choose
from gui_gym.rewards.metrics.upstream import Quirk, graded
from gui_gym.rewards.office.colors import Color
from gui_gym.rewards.office.deck import Deck, Shape, Slide
from gui_gym.rewards.office.files import Source, parsing
from gui_gym.rewards.office.package import find_all

_HALF_INCH = 457_200
_FARTHEST = math.dist((0, 0, 0), (255, 255, 255))
_SAME_HUE, _LEAST_CHROMA, _SAME_GREY = 35 / 360, 40, 0.1
_CHANNEL_LEAD = 50


def is_portrait(result: Source) -> bool:
    """The slides are taller than wide."""
    width, height = Deck(result).size
    return width < height


def has_transition(result: Source, rules: Rules) -> bool:
    """Slide `slide_idx`, from 0, comes in by `transition_type`."""
    index, wanted = rules.typed("slide_idx", int), rules.typed("transition_type", str)
    return any(slide.transition == wanted for slide in Deck(result).slides[index:][:1])


def _first_pictures(deck: Deck) -> list[tuple[bytes, Shape]]:
    shapes = (shape for slide in deck.slides[:1] for shape in slide.shapes if shape.image)
    return [(deck.package.read(shape.image), shape) for shape in shapes]


def picture_fills_slide(result: Source, golden: Source) -> bool:
    """The original deck's first picture now covers its slide, within half an inch."""
    original = Deck(golden)
    if not (pictures := _first_pictures(original)):
        raise TaskError("the expected deck has no picture on its first slide")
    width, height = original.size
    found = [shape for content, shape in _first_pictures(Deck(result)) if content == pictures[0][0]]
    return any(
        _spans(each.left, each.width, width) and _spans(each.top, each.height, height)
        for each in found[-1:]
    )


def _spans(start: int, length: int, whole: int) -> bool:
    return max(abs(length - whole), abs(start - (whole - length) / 2)) <= _HALF_INCH


def background_of(slide: Slide) -> Color | None:
    """Return the background that counts."""
    color = slide.background
    return None if Quirk.DIRECT_FORMATTING.applies and color and not color.stored else color


def _is_shade(color: Sequence[int], wanted: Sequence[int]) -> bool:
    if max(wanted) - min(wanted) < _LEAST_CHROMA:
        return math.dist(color, wanted) / _FARTHEST <= _SAME_GREY
    turn = abs(colorsys.rgb_to_hsv(*color)[0] - colorsys.rgb_to_hsv(*wanted)[0])
    return max(color) - min(color) >= _LEAST_CHROMA and min(turn, 1 - turn) <= _SAME_HUE


def backgrounds_near(result: Source, rules: Rules) -> float:
    """Every slide's background is a shade of `rgb`."""
    wanted = rules.typed("rgb", list)
    if len(wanted) != 3:
        raise TaskError(f"'rgb' needs three numbers, got {wanted!r:.80}")
    colors = [background_of(slide) for slide in Deck(result).slides] or [None]
    distances = [math.dist(each.channels, wanted) / _FARTHEST if each else 1 for each in colors]
    passes = all(each and _is_shade(each.channels, wanted) for each in colors)
    return graded(1 - statistics.fmean(distances), passes)


def page_number_color(result: Source, rules: Rules) -> bool:
    """The first master's last colour but one, which is the page number's, is `color`."""
    leading = choose("color", rules["color"], {"red": 0, "green": 1, "blue": 2, "black": None})
    with parsing(result):
        master = Deck(result).package.xml("ppt/slideMasters/slideMaster1.xml")
        digits = find_all(master, ".//solidFill//srgbClr")[-2].get("val", "")
        starts = (1, 3, 5) if Quirk.SHIFTED_HEX.applies else (0, 2, 4)
        channels = [int(digits[start : start + 2], 16) for start in starts]
    if leading is None:
        return max(channels) < _CHANNEL_LEAD
    return channels.pop(leading) > max(channels) + _CHANNEL_LEAD
