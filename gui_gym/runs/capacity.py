"""How many envs of an id a run can have."""

from typing import Any

import gymnasium as gym

from gui_gym.controllers.android import AndroidStart, count_devices
from gui_gym.controllers.browser import Page
from gui_gym.controllers.vm import VmStart, count_vms, require_repeatable
from gui_gym.envs.env import core_of
from gui_gym.envs.web.webarena import usable_at_once


def usable_envs(env: gym.Env[Any, Any], wanted: int, *, repeats: bool = True) -> int:
    """Return `wanted`, or fewer if each env needs a VM, a device or a site and too few are free.

    With `repeats`, tasks that a VM or a site cannot undo are refused.
    """
    core = core_of(env)
    starts = [template.draw(0).start for template in core.drawn_templates]
    wanted = usable_at_once(starts, core.settings, wanted, repeats)
    if core.settings.site_reset_command and any(isinstance(x, Page) and x.is_real for x in starts):
        wanted = 1
    if core.settings.ray:
        from gui_gym.envs.remote.cluster import room_for

        return room_for(starts, core.settings, wanted, repeats)
    if any(isinstance(start, AndroidStart) for start in starts):
        wanted = max(1, min(wanted, count_devices(core.settings)))
    if not any(isinstance(start, VmStart) for start in starts):
        return wanted
    if repeats:
        require_repeatable(starts, core.settings)
    # With no VM, the one env's reset says what is missing.
    return max(1, min(wanted, count_vms(core.settings)))
