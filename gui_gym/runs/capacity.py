"""How many envs of an id a run can have."""

from typing import Any

import gymnasium as gym

from gui_gym.controllers.vm import VmStart, count_vms, require_repeatable
from gui_gym.envs.env import core_of


def usable_envs(env: gym.Env[Any, Any], wanted: int, *, repeats: bool = True) -> int:
    """Return `wanted`, or the number of free VMs if the tasks need one each and that is less.

    With `repeats`, tasks that a VM cannot undo are refused.
    """
    core = core_of(env)
    starts = [template.draw(0).start for template in core.templates]
    if not any(isinstance(start, VmStart) for start in starts):
        return wanted
    if repeats:
        require_repeatable(starts, core.settings)
    # With no VM, the one env's reset says what is missing.
    return max(1, min(wanted, count_vms(core.settings)))
