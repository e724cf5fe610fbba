"""Turning a played episode into its record and its frames."""

import hashlib
from collections.abc import Callable

import imagecodecs

from gui_gym.agents.protocol import Reply
from gui_gym.elements import encodable
from gui_gym.rewards import Step
from gui_gym.runs.episode import AWAITING, Episode
from gui_gym.runs.frames import is_frame
from gui_gym.runs.records import EpisodeRecord, StepRecord

FrameStore = Callable[[str, Callable[[], bytes]], object]
"""Is given each frame's name, and a function that makes its PNG in case it is new."""


def record_of(episode: Episode, store: FrameStore) -> EpisodeRecord:
    """Describe an episode, handing its frames to `store`."""
    replies = [Reply(""), *episode.replies]
    parts = zip(episode.steps, replies, [0.0, *episode.rewards], strict=False)
    is_whole = not episode.unscored or episode.unscored.startswith(AWAITING)
    last = episode.steps[-1] if episode.steps and is_whole else Step({})
    return EpisodeRecord(
        job=episode.job,
        task=episode.task or episode.job.task or "",
        backend=episode.backend,
        instruction=episode.steps[0].observation["instruction"] if episode.steps else "",
        milestones=list(episode.milestones),
        steps=[_record_step(*part, store) for part in parts],
        ending=last.ending,
        score=last.score,
        success=last.success,
        upstream_score=last.upstream_score,
        unscored=encodable(episode.unscored),
        rubric=episode.rubric,
        verdict=last.verdict,
        is_demonstration=episode.is_demonstration,
        seconds=episode.seconds,
        input_tokens=sum(reply.input_tokens for reply in replies),
        output_tokens=sum(reply.output_tokens for reply in replies),
        cost=sum(reply.cost for reply in replies),
    )


def _record_step(step: Step, reply: Reply, reward: float, store: FrameStore) -> StepRecord:
    return StepRecord(
        frame=_store_frame(step, store),
        a11y=step.observation.get("a11y"),
        action=encodable(step.action),
        points=list(step.points),
        text=encodable(reply.text),
        error=encodable(step.error),
        milestones=list(step.milestones),
        broken_guards=list(step.broken_guards),
        progress=step.progress,
        reward=reward,
    )


def _store_frame(step: Step, store: FrameStore) -> str | None:
    pixels = step.observation.get("screenshot")
    if pixels is None:
        return None
    png = step.png if step.png and is_frame(step.png) else None
    digest = hashlib.sha256(repr(pixels.shape).encode())
    digest.update(png or pixels.tobytes())
    name = f"frames/{digest.hexdigest()[:24]}.png"
    store(name, lambda: png or bytes(imagecodecs.spng_encode(pixels, level=1)))
    return name
