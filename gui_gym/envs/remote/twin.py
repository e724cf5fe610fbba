"""The far end of a link: a local stage that plays what it is asked to."""

from dataclasses import replace

from gui_gym.actions import Refused
from gui_gym.envs.remote.messages import Completion, Fault, Reply, Request, fingerprint
from gui_gym.envs.remote.packing import Packer
from gui_gym.envs.stage import Stage
from gui_gym.errors import GuiGymError, ServiceError
from gui_gym.rewards.shaping import Step


class Twin:
    """Answers the requests of one `RemoteStage`."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._packer = stage, Packer(stage.plan.size)

    def answer(self, request: Request) -> Reply:
        """Do a request. An error of ours is part of the reply."""
        try:
            return self._do(request)
        except GuiGymError as error:
            # A trajectory whose judge did not answer is still worth storing.
            is_unjudged = request.verb == "act" and isinstance(error, ServiceError)
            ended = self._stage.state.steps if is_unjudged else ()
            reply = self._report(ended[-1]) if ended else Reply()
            reply.fault = Fault.of(error)
            return reply

    def _do(self, request: Request) -> Reply:
        stage = self._stage
        match request.verb, request.cue:
            case "prepare", cue if cue:
                stage.prepare(cue)
            case "begin", cue if cue:
                stage.begin(cue)
                reply = self._report(stage.steps[-1])
                reply.fingerprint = fingerprint(stage.task)
                if reply.scene and stage.task.complete:
                    reply.scene.app = stage.screen.app
                    reply.completion = Completion(
                        instruction=stage.task.instruction,
                        milestones=[each.name for each in stage.task.milestones],
                        has_solution=stage.task.solution is not None,
                    )
                return reply
            case "act", _:
                action, refusal = request.action, request.refusal
                stage.act(action if refusal is None else Refused(text=action, reason=refusal))
                return self._report(stage.steps[-1])
            case "look", _:
                wanted = {"screenshot": request.screenshot, "tree": request.tree}
                return Reply(scene=self._packer.pack(stage.state.controller.observe(**wanted)))
            case "close", _:
                stage.close()
        return Reply()

    def _report(self, step: Step) -> Reply:
        return Reply(
            scene=self._packer.pack(self._stage.screen),
            step=replace(step, observation={}, png=None),
            backend=self._stage.backend,
        )
