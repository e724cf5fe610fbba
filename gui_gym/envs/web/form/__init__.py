"""`gui/Web-form-v0`: our own seeded forms, served from Python."""

from gui_gym.envs.web.form.templates import suite

__all__ = ["suite"]
