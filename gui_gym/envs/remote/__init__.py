"""Playing an env's episodes on another machine: a Ray worker, or `gui-gym serve`."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from gui_gym.config import require_extra
from gui_gym.envs.remote.stage import RemoteStage
from gui_gym.envs.stage import Plan
from gui_gym.errors import ConfigError
from gui_gym.settings import Settings


def remote_stage(plan: Plan, suite: str, options: Mapping[str, Any]) -> RemoteStage:
    """Return a stage that has a twin of this env made where the settings say. Contacts nothing."""
    settings = plan.settings
    if settings.ray and settings.server:
        raise ConfigError("both ray and server (GUI_GYM_RAY, GUI_GYM_SERVER) are set; keep one")
    arguments = {
        **{
            key: value
            for key, value in options.items()
            if key not in Settings.model_fields or key == "url"  # A page's, if not a VM's.
        },
        "split": plan.split,
        "max_steps": plan.max_steps,
        "size": tuple(plan.size),
        "observe": sorted(plan.observe),
        "render_mode": "rgb_array" if plan.renders else None,
    }
    if settings.ray:
        require_extra("ray", "ray")
        from gui_gym.envs.remote.actor import ActorLink
        from gui_gym.envs.remote.cluster import arguments_for_nodes

        return RemoteStage(
            plan, partial(ActorLink, settings, suite, arguments_for_nodes(settings, arguments))
        )
    require_extra("serve", "websockets")
    from gui_gym.envs.remote.client import ServerLink, opening

    return RemoteStage(plan, partial(ServerLink, settings, opening(suite, arguments)))
