"""The VMs of Windows Agent Arena and OSWorld, driven through their stock servers."""

from gui_gym.controllers.vm.applications import APPLICATIONS
from gui_gym.controllers.vm.controller import AlreadyPlayedError, VmController
from gui_gym.controllers.vm.guest import Completed, Guest, Platform, Reply
from gui_gym.controllers.vm.notepad import on_vm
from gui_gym.controllers.vm.pool import can_repeat, count_vms, require_repeatable
from gui_gym.controllers.vm.start import VmStart

__all__ = [
    "APPLICATIONS",
    "AlreadyPlayedError",
    "Completed",
    "Guest",
    "Platform",
    "Reply",
    "VmController",
    "VmStart",
    "can_repeat",
    "count_vms",
    "on_vm",
    "require_repeatable",
]
