"""Joining a Ray cluster, and what its nodes have."""

import contextlib
import logging
import socket
import threading
from collections.abc import Mapping, Sequence
from typing import Any

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from gui_gym.controllers.android import AndroidStart
from gui_gym.controllers.machines import split_address
from gui_gym.controllers.protocol import Start
from gui_gym.controllers.vm import VmStart, require_repeatable
from gui_gym.errors import ConfigError, GuiGymError, SetupError
from gui_gym.settings import Settings, load_settings

_RESOURCES = {VmStart: "gui_gym_vm", AndroidStart: "gui_gym_device"}
_SINGLE_MACHINES = ("url", "serial", "avd", "adb")
_OF_THIS_MACHINE = {"ray", "server", "token", "browser"}
_joining = threading.Lock()


def arguments_for_nodes(settings: Settings, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Add this machine's settings to an env's arguments, so that the results are the same."""
    for key in _SINGLE_MACHINES:
        if getattr(settings, key):
            raise ConfigError(
                f"with ray, two nodes could share the machine at {key}= (GUI_GYM_{key.upper()}). "
                "List each node's own machines in a file there, and name it with machines="
            )
    shared = (settings.model_fields_set - _OF_THIS_MACHINE) | {"machines", *_SINGLE_MACHINES}
    return {**{key: getattr(settings, key) for key in shared}, **arguments}


def room_for(starts: Sequence[Start], settings: Settings, wanted: int, repeats: bool) -> int:
    """Return `wanted`, or fewer if each env needs a VM or a device and the nodes have too few.

    With `repeats`, tasks that a VM of some node cannot undo are refused.
    """
    join(settings)
    for resource in filter(None, set(map(resource_for, starts))):
        # A cluster that has none yet may start them on demand.
        wanted = min(wanted, int(ray.cluster_resources().get(resource) or wanted))
    lasting = next((x for x in starts if isinstance(x, VmStart) and not x.clean_up), None)
    if repeats and lasting:
        _require_repeatable_everywhere(VmStart(lasting.name), settings)
    return wanted


def _require_repeatable_everywhere(start: VmStart, settings: Settings) -> None:
    """Only a node can read its own machines file. One that does not answer says so at reset."""
    refusal_there: Any = ray.remote(_refusal)
    asked = {
        refusal_there.options(
            num_cpus=0, scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], False)
        ).remote(start, arguments_for_nodes(settings, {})): node["NodeManagerAddress"]
        for node in ray.nodes()  # type: ignore[no-untyped-call]
        if node["Alive"] and node["Resources"].get(_RESOURCES[VmStart])
    }
    for answer, node in asked.items():
        with contextlib.suppress(RayError):
            if refusal := ray.get(answer, timeout=settings.reset_timeout):
                raise SetupError(f"on the node {node}, {refusal}")


def _refusal(start: VmStart, settings: Mapping[str, Any]) -> str | None:
    try:
        require_repeatable([start], load_settings(**settings))
    except GuiGymError as error:
        return str(error)
    return None


def resource_for(start: Start) -> str | None:
    """Return the resource of which an env needs one unit to show this."""
    return next((name for kind, name in _RESOURCES.items() if isinstance(start, kind)), None)


def join(settings: Settings) -> None:
    """Connect this process to the cluster, unless it is connected."""
    address = str(settings.ray)
    with _joining:
        if ray.is_initialized():
            return
        try:
            if ":" in address:  # Ray itself would go on trying for minutes.
                place = split_address(address.removeprefix("ray://"))
                socket.create_connection(place, settings.timeout).close()
            ray.init(address, logging_level=logging.ERROR)
        except (OSError, ValueError) as error:
            raise SetupError(
                f"no Ray cluster is at {address!r} ({error}). Start one with `ray start --head` "
                "or `ray up`, or unset GUI_GYM_RAY"
            ) from None
