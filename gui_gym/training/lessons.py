"""What a warm start imitates: reference solutions or recorded episodes, in the model's words."""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym

from gui_gym.agents.prompt import Prompt
from gui_gym.agents.protocol import Reply, Turn
from gui_gym.agents.solution import SolutionAgent
from gui_gym.elements import Element, Size, parse_tree
from gui_gym.envs import spaces
from gui_gym.envs.env import Info, Observation, Outcome
from gui_gym.errors import ActionError, ConfigError
from gui_gym.parsing import parse_action
from gui_gym.rewards import Step
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.player import Seat
from gui_gym.runs.records import EpisodeRecord
from gui_gym.runs.rollout import Job, play
from gui_gym.training.config import TrainConfig
from gui_gym.training.tasks import Source

logger = logging.getLogger(__name__)


class Lesson(NamedTuple):
    """One step to imitate."""

    prompt: Prompt
    rule: str
    text: str


class Teacher:
    """Plays an env's solution as the model would write it, and keeps each step as a `Lesson`."""

    def __init__(self, config: TrainConfig) -> None:
        self._language, self._solution = config.language, SolutionAgent()

    def reply(self, turn: Turn) -> Reply:
        action, text = self._solution.reply(turn), None
        with contextlib.suppress(ActionError):
            text = self._language.write(parse_action(action), turn)
        if text is None:
            return Reply(action)
        lesson = Lesson(self._language.prompt(turn), self._language.rule(turn).pattern, text)
        return replace(self._language.read(text, turn), sample=lesson)


def solved(config: TrainConfig, envs: Sequence[Seat], jobs: Sequence[Job]) -> list[list[Reply]]:
    """Play the reference solutions, and return the replies of those that succeeded."""
    kept, failures = {}, []
    with contextlib.closing(play(envs, Teacher(config), jobs)) as episodes:
        for episode in episodes:
            if episode.success:
                kept[episode.job] = episode.replies
            else:
                failures.append(episode.unscored or episode.task)
    if failures:
        message = (
            f"{len(failures)} of {len(jobs)} solutions did not succeed in the model's words, "
            f"most often: {max(failures, key=failures.count)}. Check max_episode_steps, targets "
            "and optional_arguments"
        )
        if not kept:
            raise ConfigError(message)
        logger.warning("%s. They are left out", message)
    return [kept[job] for job in jobs if job in kept]


def recorded(
    config: TrainConfig, run: Path, heldout: Sequence[Job], tasks: Sequence[Source]
) -> list[list[Reply]]:
    """Return the replies of a run folder's demonstrations, without those that are held out."""
    folder, teacher = RunFolder(run), Teacher(config)
    is_same_split = folder.run.arguments.get("split") == config.heldout_split
    problems = {(job.env, job.seed) for job in heldout if is_same_split}
    unseen = {(job.env, job.task) for job in heldout} - set(tasks)
    episodes = list(folder.demonstrated())
    fair = [
        each
        for each in episodes
        if (each.job.env, each.job.seed) not in problems and (each.job.env, each.task) not in unseen
    ]
    if not fair:
        what = "only held-out episodes" if episodes else "no successful or saved episode"
        raise ConfigError(f"{run} has {what}; record others with `gui-gym play --out`")
    if len(fair) < len(episodes):
        logger.warning("%d demonstrations are held out, so left out", len(episodes) - len(fair))
    return [_retold(config, teacher, _Recording(folder, each)) for each in fair]


def lessons_of(episodes: Sequence[Sequence[Reply]]) -> list[Lesson]:
    """Return the steps that the model's grammar can express."""
    replies = [reply for episode in episodes for reply in episode]
    if beyond := [str(reply.action) for reply in replies if reply.sample is None]:
        message = (
            f"{len(beyond)} of {len(replies)} steps, such as {beyond[0]:.80}, are beyond this "
            "config's verbs, targets, text_characters or optional_arguments"
        )
        if len(beyond) == len(replies):
            raise ConfigError(message)
        logger.warning("%s. They are not taught", message)
    return [reply.sample for reply in replies if reply.sample]


def _retold(config: TrainConfig, teacher: Teacher, recording: _Recording) -> list[Reply]:
    env, replies = config.wrap(recording), list[Reply]()
    observation, _ = env.reset()
    for _ in recording.solution():
        replies.append(teacher.reply(Turn(observation, tuple(replies), 0, env)))
        observation, *_ = env.step(replies[-1].action)
    return replies


class _Recording(gym.Env[Observation, Any]):
    """A stored episode without its refused steps, as an env that a config's wrappers can show."""

    def __init__(self, folder: RunFolder, episode: EpisodeRecord) -> None:
        self._steps = [step for step in folder.steps(episode) if not step.error]
        seen = self._steps[0].observation
        if "screenshot" in seen:
            self.size = Size(*seen["screenshot"].shape[1::-1])
        else:
            boxes = [each.box for step in self._steps for each in _elements(step)]
            right = max((box.x + box.width for box in boxes), default=1)
            self.size = Size(right, max((box.y + box.height for box in boxes), default=1))
        self.observation_space = spaces.observation_space(self.size, seen.keys())

    def solution(self) -> Iterator[str]:
        return (step.action for step in self._steps[1:])

    def reset(self, **_: Any) -> tuple[Observation, Info]:
        self._remaining = iter(self._steps)
        return self.step(None)[0], {}

    def step(self, action: Any) -> Outcome:
        step = next(self._remaining)
        self.elements = _elements(step)
        return dict(step.observation), 0.0, False, False, {}


def _elements(step: Step) -> tuple[Element, ...]:
    return parse_tree(step.observation.get("a11y", ""))
