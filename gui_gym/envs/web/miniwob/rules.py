"""The pages that are not passed at a raw reward of 1 within 30 steps of a second each."""

from typing import NamedTuple

_REAL_TIME = 100


class Rules(NamedTuple):
    """How a page is passed. docs/web-tasks.md justifies each `pass_at`."""

    pass_at: float = 1.0
    max_steps: int = 30
    step_milliseconds: int = 1000


RULES = {
    "bisect-angle": Rules(pass_at=0.9),
    "circle-center": Rules(pass_at=0.85),
    "find-midpoint": Rules(pass_at=0.85),
    "right-angle": Rules(pass_at=0.95),
    "use-colorwheel": Rules(pass_at=0.96),
    "use-colorwheel-2": Rules(pass_at=0.96),
    "button-delay": Rules(step_milliseconds=_REAL_TIME),
    "chase-circle": Rules(0.8, 110, _REAL_TIME),
    "hover-shape": Rules(0.8, 110, _REAL_TIME),
    "moving-items": Rules(1.0, 110, _REAL_TIME),
    "simon-says": Rules(1.0, 50, _REAL_TIME),
    "stock-market": Rules(1.0, 110, _REAL_TIME),
    "book-flight": Rules(max_steps=40),
    "book-flight-nodelay": Rules(max_steps=40),
    "hot-cold": Rules(max_steps=60),
    "flight.AA": Rules(max_steps=40),
    "flight.Alaska": Rules(max_steps=40),
    "flight.Alaska-auto": Rules(max_steps=40),
    "flight.Alaska-auto-medium": Rules(max_steps=40),
}
