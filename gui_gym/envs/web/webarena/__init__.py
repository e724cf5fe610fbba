"""`gui/WebArena-v0`: WebArena's task files, played on the user's own copies of its sites."""

from gui_gym.envs.web.webarena.sites import ArenaStart
from gui_gym.envs.web.webarena.suite import suite

__all__ = ["ArenaStart", "suite"]
