"""How many envs of an id a run can have."""

from typing import Any

import gymnasium as gym

from gui_gym.controllers.protocol import Scarce
from gui_gym.envs.env import core_of
from gui_gym.runs.summary import grouped


def usable_envs(env: gym.Env[Any, Any], wanted: int, *, repeats: bool = True) -> int:
    """Return `wanted`, or fewer if each env needs a VM, a device or a site and too few are free.

    With `repeats`, tasks that a VM or a site cannot undo are refused.
    """
    core = core_of(env)
    starts = [template.draw(0).start for template in core.drawn_templates]
    if core.settings.ray:
        from gui_gym.envs.remote.cluster import resource_for, room_for

        # The machines are the nodes' own, and cannot be counted from here.
        wanted = room_for(starts, core.settings, wanted, repeats)
        starts = [start for start in starts if not resource_for(start)]
    for alike in grouped(starts, type).values():
        if isinstance(kind := alike[0], Scarce):
            most = kind.usable_at_once(alike, core.settings, repeats)  # type: ignore[arg-type]
            wanted = wanted if most is None else min(wanted, most)
    return max(1, wanted)  # With no machine, the one env's reset says what is missing.
