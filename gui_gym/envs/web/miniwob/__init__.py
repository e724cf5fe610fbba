"""MiniWoB++, from the pages in the `miniwob` wheel."""

from gui_gym.envs.web.miniwob.suite import suite

__all__ = ["suite"]
