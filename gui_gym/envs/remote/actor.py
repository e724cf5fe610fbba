"""Twins that are Ray actors."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError

from gui_gym.envs.env import GuiEnv
from gui_gym.envs.remote.cluster import join, resource_for
from gui_gym.envs.remote.line import Invitation, Line, LineDownError
from gui_gym.envs.remote.messages import Fault, Reply, Request
from gui_gym.envs.remote.stage import PATIENCE_SECONDS, LinkLostError
from gui_gym.envs.remote.twin import Twin
from gui_gym.envs.task import Task
from gui_gym.errors import GuiGymError, ServiceError
from gui_gym.settings import Settings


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

    def serve(self, invitation: Invitation) -> None:
        """Answer over a line until it ends. A task's own mistake ends it too, and is raised."""
        with (
            contextlib.suppress(LineDownError),
            contextlib.closing(Line.accept(invitation)) as line,
        ):
            while True:
                line.send(self.answer(line.receive()))

    def ping(self) -> None:
        """Answered by another thread, also while one is at work."""


_remote_actor: Any = ray.remote(_Actor)


class ActorLink:
    """One actor, on a node that has room, and a free VM or device if the task needs one."""

    def __init__(
        self, settings: Settings, suite: str, arguments: Mapping[str, Any], task: Task
    ) -> None:
        join(settings)
        self._timeout = settings.timeout
        self._resource = resource_for(task.start)
        resources = {self._resource: 1} if self._resource else {}
        self._actor = _remote_actor.options(
            num_cpus=settings.ray_cpus,
            resources=resources,
            max_concurrency=3,  # `answer`, `ping`, and a `serve` that cannot get through.
            scheduling_strategy="SPREAD",
        ).remote()
        self._line: Line | None = None
        self._is_idle = False
        try:
            if not ray.wait([self._actor.ping.remote()], timeout=settings.reset_timeout)[0]:
                raise ServiceError(
                    f"in {settings.reset_timeout:g} s no node of the cluster had room for "
                    f"{ {'CPU': settings.ray_cpus, **resources} }. Add nodes, or use fewer envs"
                )
            self._call = self._actor.open.remote(suite, arguments)
            if fault := self.receive().fault:
                raise fault.error()
            if _may_go_past_ray(settings):
                host = ray.util.get_node_ip_address()  # type: ignore[no-untyped-call]
                with contextlib.suppress(LineDownError):  # Past a firewall, calls still work.
                    self._line = Line.offer(host, self._invite)
        except BaseException:
            self.close()
            raise

    def suits(self, task: Task) -> bool:
        return resource_for(task.start) == self._resource

    def send(self, request: Request) -> None:
        self._is_idle = False
        if self._line:
            with self._losses():
                self._line.send(request, self._timeout)
        else:
            self._call = self._actor.answer.remote(request)

    def receive(self) -> Reply:
        with self._losses():
            while not self._has_answered():
                ray.get(self._actor.ping.remote(), timeout=self._timeout)
            reply: Reply = self._line.receive(self._timeout) if self._line else ray.get(self._call)
        self._is_idle = True
        return reply

    def close(self) -> None:
        if ray.is_initialized():
            if self._is_idle:
                with contextlib.suppress(LinkLostError):
                    self.send(Request(verb="close"))
                    self.receive()
            ray.kill(self._actor)
        if self._line:
            self._line.close()

    def _invite(self, invitation: Invitation) -> None:
        self._call = self._actor.serve.remote(invitation)

    def _has_answered(self) -> bool:
        if self._line:
            return self._line.has_news(PATIENCE_SECONDS)
        return bool(ray.wait([self._call], timeout=PATIENCE_SECONDS)[0])

    @contextlib.contextmanager
    def _losses(self) -> Iterator[None]:
        try:
            try:
                yield
            except LineDownError as error:
                ray.get(self._call, timeout=self._timeout)  # Which knows why the line has ended.
                raise LinkLostError(f"the line to a Ray worker was lost: {error}") from None
        except RayTaskError:
            raise  # A mistake in a task's own code, which a retry would only hide.
        except GetTimeoutError:
            raise LinkLostError(f"a Ray worker was silent for {self._timeout:g} s") from None
        except RayError as error:
            raise LinkLostError(f"a Ray worker was lost: {str(error).strip()[-300:]}") from None


def _may_go_past_ray(settings: Settings) -> bool:
    """Not if Ray encrypts its traffic, nor from outside the cluster."""
    is_encrypted = os.environ.get("RAY_USE_TLS", "").lower() in ("1", "true")
    return not (is_encrypted or str(settings.ray).startswith("ray://"))
