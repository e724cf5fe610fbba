"""Gymnasium environments for agents that operate a screen. Importing this registers the ids."""

import importlib
from typing import Any

from gui_gym.envs.registry import register_ids

_EXPORTS = {
    "gui_gym.actions": ["Action"],
    "gui_gym.controllers.browser": ["Page"],
    "gui_gym.elements": ["Box", "Element"],
    "gui_gym.envs.files": ["load_tasks"],
    "gui_gym.envs.task": ["Draw", "Task", "Template", "View", "template"],
    "gui_gym.errors": [
        *("ActionError", "BackendError", "ConfigError", "GuiGymError"),
        *("ServiceError", "SetupError", "TaskError"),
    ],
    "gui_gym.parsing": ["parse_action"],
    "gui_gym.rewards": ["Guard", "Milestone", "State", "Step"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
_SUBMODULES = {"actions": "actions", "rewards": "rewards", "wrappers": "envs.wrappers"}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return importlib.import_module(f"{__name__}.{_SUBMODULES[name]}")
    if name in _MODULE_OF:
        return getattr(importlib.import_module(_MODULE_OF[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_SUBMODULES])


register_ids()
