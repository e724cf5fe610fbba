"""What the contract suite needs to know of a controller.

To put another one under contract, add a module to this folder with a dict `SUBJECTS`, from names to
context managers that yield a `Subject`.
"""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from gui_gym.actions import Action
from gui_gym.controllers.protocol import Start
from gui_gym.elements import Size


@dataclass(frozen=True)
class Subject:
    start: Start
    """Shows one empty field for lines of text."""

    text_field: tuple[str, str | None]
    """Its role and name."""

    unsupported: Action
    """An action that the backend cannot do."""

    size: Size = Size(640, 480)
    settings: dict = field(default_factory=dict)
    is_deterministic: bool = True
    """Whether equal actions give equal pixels."""

    has_keyboard: bool = True
    """Whether keys can be held and chords pressed."""

    sabotage: Callable | None = None
    """Given the controller, breaks its backend so that a reset can mend it."""


def all_subjects():
    names = sorted(path.stem for path in Path(__file__).parent.glob("*.py"))
    modules = [importlib.import_module(f"tests.controllers.contract.{name}") for name in names]
    return {name: make for each in modules for name, make in getattr(each, "SUBJECTS", {}).items()}
