"""A page on which a person plays an env, or watches an agent play it."""

from gui_gym.runs.playground.server import PlayServer
from gui_gym.runs.playground.session import Session

__all__ = ["PlayServer", "Session"]
