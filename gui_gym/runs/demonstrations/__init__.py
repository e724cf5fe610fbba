"""Good episodes, described so that they can be replayed elsewhere or shown to a model."""

from gui_gym.runs.demonstrations.library import Demonstration, Library, describe_with_model
from gui_gym.runs.demonstrations.uses import Prompted, ReplayAgent

__all__ = ["Demonstration", "Library", "Prompted", "ReplayAgent", "describe_with_model"]
