"""The near end of a link: a stage that mirrors its twin's."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from gui_gym.actions import Action, Refused
from gui_gym.controllers.protocol import Screen
from gui_gym.elements import encodable
from gui_gym.envs import spaces
from gui_gym.envs.remote.messages import Completion, Reply, Request, fingerprint
from gui_gym.envs.remote.packing import Unpacker
from gui_gym.envs.stage import Cue, Plan, Stage
from gui_gym.envs.task import Task
from gui_gym.errors import ActionError, BackendError, SetupError, TaskError
from gui_gym.parsing import parse_action
from gui_gym.rewards.milestones import Milestone, State
from gui_gym.rewards.shaping import Step

PATIENCE_SECONDS = 1
"""How long a link waits for a reply before it asks whether the other machine is still there."""


class LinkLostError(BackendError):
    """The other machine, or the way to it, is gone."""


class Link(Protocol):
    """A way to one twin. Making one reaches it, or raises `SetupError` or `BackendError`."""

    def suits(self, task: Task) -> bool:
        """Whether its twin has what this task needs."""

    def send(self, request: Request) -> None:
        """Set the twin to work."""

    def receive(self) -> Reply:
        """Return the twin's reply, however long it works, or raise `LinkLostError`."""

    def close(self) -> None:
        """End the twin."""


class RemoteStage(Stage):
    """Has a twin play and judge. Tasks are drawn here too, so that their solutions run here."""

    backend = ""

    def __init__(self, plan: Plan, connect: Callable[[Task], Link]) -> None:
        super().__init__(plan)
        self._connect = connect
        self._link: Link | None = None

    def prepare(self, cue: Cue) -> None:
        if self._link and self._link.suits(self.plan.draw(cue)):
            self._ask(Request(verb="prepare", cue=cue))

    def begin(self, cue: Cue) -> None:
        task, request, reply = self.plan.draw(cue), Request(verb="begin", cue=cue), None
        if self._link and self._link.suits(task):
            # A twin that was lost between episodes costs nothing.
            with contextlib.suppress(LinkLostError):
                reply = self._ask(request)
        if reply is None:
            self.close()
            self._link, self._unpacker = self._connect(task), Unpacker(self.plan.size)
            reply = self._ask(request)
        self.task = self._completed(task, reply.completion)
        if fingerprint(self.task) != reply.fingerprint:
            raise SetupError(
                f"the other machine draws {task.name} differently. It needs the same version of "
                "gui-gym, and the same task files"
            )
        self.steps = [self._step_of(reply)]

    def act(self, action: str | Action) -> None:
        try:
            parsed = parse_action(action) if isinstance(action, str) else action
        except ActionError as refusal:
            parsed = Refused(text=str(action), reason=str(refusal))
        if isinstance(parsed, Refused):
            request = Request(verb="act", action=_brief(parsed.text), refusal=_brief(parsed.reason))
        else:
            request = Request(verb="act", action=str(parsed))
        self.steps.append(replace(self._step_of(self._ask(request)), action=str(action)))

    def observe(self, *, screenshot: bool, tree: bool) -> Screen:
        """Fetch what `observe=` left out, for a `State` that is asked for it."""
        reply = self._ask(Request(verb="look", screenshot=screenshot, tree=tree))
        assert reply.scene
        return self._unpacker.unpack(reply.scene)

    def close(self) -> None:
        link, self._link = self._link, None
        if link:
            link.close()

    def _completed(self, task: Task, there: Completion | None) -> Task:
        """Most `complete`s read the controller, so only one that makes the solution is run here."""
        if there is None or task.complete is None:
            return task
        if there.has_solution and task.solution is None:
            return task.complete(task, self.state)
        milestones = [Milestone(name, _checked_there) for name in there.milestones]
        return replace(task, instruction=there.instruction, milestones=milestones)

    def _ask(self, request: Request) -> Reply:
        if self._link is None:
            raise LinkLostError("the other machine was lost; call reset")
        try:
            self._link.send(request)
            if "screenshot" in self.plan.observe:
                self._unpacker.get_ready()
            reply = self._link.receive()
            if reply.scene and reply.step:
                self.screen, self.backend = self._unpacker.unpack(reply.scene), reply.backend
                self.state = State(self, self.screen)
        except BaseException:
            # Even after Ctrl-C, a reply that was missed would put the two ends out of step.
            self.close()
            raise
        if reply.fault:
            if reply.step:
                self.state.steps = (*self.steps, self._step_of(reply))
            raise reply.fault.error()
        return reply

    def _step_of(self, reply: Reply) -> Step:
        assert reply.step
        observation = self._observation(reply.step.error)
        return replace(reply.step, observation=observation, png=self.screen.png)


def _checked_there(_: State) -> bool:
    raise TaskError("this milestone can only be checked on the machine that plays the episode")


def _brief(text: str) -> str:
    return encodable(text[: spaces.MAX_ERROR_CHARACTERS])
