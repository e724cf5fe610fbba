"""Twins that are Ray actors."""

import contextlib
import logging
import socket
import threading
from collections.abc import Iterable, Mapping
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError

from gui_gym.controllers.android import AndroidStart
from gui_gym.controllers.machines import split_address
from gui_gym.controllers.protocol import Start
from gui_gym.controllers.vm import VmStart
from gui_gym.envs.env import GuiEnv
from gui_gym.envs.remote.messages import Fault, Reply, Request
from gui_gym.envs.remote.stage import LinkLostError
from gui_gym.envs.remote.twin import Twin
from gui_gym.envs.task import Task
from gui_gym.errors import ConfigError, GuiGymError, ServiceError, SetupError
from gui_gym.settings import Settings

_RESOURCES = {VmStart: "gui_gym_vm", AndroidStart: "gui_gym_device"}
_SINGLE_MACHINES = ("url", "serial", "avd", "adb")
_OF_THIS_MACHINE = {"ray", "server", "token", "browser"}
_PATIENCE_SECONDS = 1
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


def room_for(starts: Iterable[Start], settings: Settings, wanted: int) -> int:
    """Return `wanted`, or fewer if each env needs a VM or a device and the nodes have too few."""
    _join(settings)
    for resource in filter(None, set(map(_resource_for, starts))):
        # A cluster that has none yet may start them on demand.
        wanted = min(wanted, int(ray.cluster_resources().get(resource) or wanted))
    return wanted


def _resource_for(start: Start) -> str | None:
    return next((name for kind, name in _RESOURCES.items() if isinstance(start, kind)), None)


class _Actor:
    def __init__(self) -> None:
        self._twin: Twin | None = None

    def open(self, suite: str, arguments: Mapping[str, Any]) -> Reply:
        try:
            self._twin = Twin(GuiEnv(suite, **arguments, ray=None, server=None).stage)
        except GuiGymError as error:
            return Reply(fault=Fault.of(error))
        return Reply()

    def answer(self, request: Request) -> Reply:
        return self._twin.answer(request) if self._twin else Reply()

    def ping(self) -> None:
        """Answered by a second thread, also while the first is at work."""


_remote_actor: Any = ray.remote(_Actor)


class ActorLink:
    """One actor, on a node that has room, and a free VM or device if the task needs one."""

    def __init__(
        self, settings: Settings, suite: str, arguments: Mapping[str, Any], task: Task
    ) -> None:
        _join(settings)
        self._timeout = settings.timeout
        self._resource = _resource_for(task.start)
        resources = {self._resource: 1} if self._resource else {}
        self._actor = _remote_actor.options(
            num_cpus=settings.ray_cpus,
            resources=resources,
            max_concurrency=2,
            scheduling_strategy="SPREAD",
        ).remote()
        self._is_idle = False
        try:
            if not ray.wait([self._actor.ping.remote()], timeout=settings.reset_timeout)[0]:
                raise ServiceError(
                    f"in {settings.reset_timeout:g} s no node of the cluster had room for "
                    f"{ {'CPU': settings.ray_cpus, **resources} }. Add nodes, or use fewer envs"
                )
            if fault := self._await(self._actor.open.remote(suite, arguments)).fault:
                raise fault.error()
        except BaseException:
            self.close()
            raise

    def suits(self, task: Task) -> bool:
        return _resource_for(task.start) == self._resource

    def ask(self, request: Request) -> Reply:
        return self._await(self._actor.answer.remote(request))

    def close(self) -> None:
        if ray.is_initialized():
            if self._is_idle:
                with contextlib.suppress(LinkLostError):
                    self.ask(Request(verb="close"))
            ray.kill(self._actor)

    def _await(self, answer: Any) -> Reply:
        self._is_idle = False
        try:
            while not ray.wait([answer], timeout=_PATIENCE_SECONDS)[0]:
                ray.get(self._actor.ping.remote(), timeout=self._timeout)
            reply: Reply = ray.get(answer)
        except RayTaskError:
            raise  # A mistake in a task's own code, which a retry would only hide.
        except GetTimeoutError:
            raise LinkLostError(f"a Ray worker was silent for {self._timeout:g} s") from None
        except RayError as error:
            raise LinkLostError(f"a Ray worker was lost: {str(error).strip()[-300:]}") from None
        self._is_idle = True
        return reply


def _join(settings: Settings) -> None:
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
