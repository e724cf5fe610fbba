"""`gui/WAA-notepad-v0` without task files: our own seeded tasks for a plain-text editor."""

from gui_gym.envs.waa.notepad.templates import suite

__all__ = ["suite"]
