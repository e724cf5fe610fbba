"""What the playground's buttons do."""

import base64
import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import gymnasium as gym
import imagecodecs

from gui_gym.agents.protocol import Agent, BatchAgent, Reply, replies_of
from gui_gym.envs.env import core_of
from gui_gym.errors import ConfigError
from gui_gym.runs.episode import Job
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.player import Player
from gui_gym.runs.records import name_of
from gui_gym.runs.results import write_results


class Session:
    """One env, played step by step. Successes are saved to `folder`, and others on request."""

    def __init__(
        self,
        env: gym.Env[Any, Any],
        env_id: str,
        folder: RunFolder,
        agent: Agent | BatchAgent | None = None,
    ) -> None:
        self._env, self._env_id, self._folder, self._agent = env, env_id, folder, agent
        self._player = Player(env)

    def reset(
        self, seed: int, task: str | None = None, instruction: str = "", actions: Sequence[str] = ()
    ) -> None:
        """Begin an episode, with `actions` already done. Another `instruction` is not scored."""
        if seed < 0:
            raise ConfigError(f"a seed is a whole number from 0, got {seed}")
        self._player.take(Job(seed, task, env=self._env_id), None)
        self._instruction, self._is_saved = instruction.strip(), False
        self._catch_up()
        for action in itertools.takewhile(lambda _: self._player.is_playing, actions):
            self._player.episode.replies.append(Reply(action))
            self._catch_up()

    def act(self, action: str) -> None:
        """Do a person's action."""
        self._add(Reply(action))

    def ask_agent(self) -> None:
        """Let the agent make one step."""
        if self._agent is None:
            raise ConfigError("there is no agent; start the playground with --agent")
        self._require_running()
        turn = self._player.turn()
        turn = replace(
            turn, observation={**turn.observation, "instruction": self._shown_instruction}
        )
        self._add(*replies_of(self._agent, [turn]))

    def save(self) -> None:
        """Keep the episode so far as a demonstration."""
        episode = self._player.episode
        if self._is_saved or not episode.replies:
            return
        jobs = (replace(episode.job, task=episode.task, attempt=n) for n in itertools.count())
        job = next(each for each in jobs if not self._folder.has(name_of(each)))
        kept = replace(episode, job=job, is_demonstration=True)
        if self._is_own_instruction:
            reset = episode.steps[0]
            seen = {**reset.observation, "instruction": self._instruction}
            kept.steps = [replace(reset, observation=seen), *episode.steps[1:]]
            kept.unscored = "the instruction was not the task's"
        elif not episode.is_over:
            kept.unscored = "it was saved before its end"
        self._folder.add(kept)
        write_results(self._folder)
        self._is_saved = True

    def state(self) -> dict[str, Any]:
        """Return all that the page shows."""
        episode = self._player.episode
        if not episode.steps:
            raise ConfigError(f"the episode did not start: {episode.unscored}")
        last, seen = episode.steps[-1], self._player.turn().observation
        png = imagecodecs.spng_encode(seen["screenshot"], level=1)
        is_judged = episode.is_over and not self._is_own_instruction
        return {
            "env": self._env_id,
            "tasks": core_of(self._env).task_names,
            "task": episode.task,
            "seed": episode.job.seed,
            "backend": episode.backend,
            "instruction": self._shown_instruction,
            "frame": f"data:image/png;base64,{base64.b64encode(png).decode()}",
            "a11y": seen.get("a11y", ""),
            "milestones": episode.milestones,
            "reached": last.milestones,
            "broken_guards": last.broken_guards,
            "progress": last.progress,
            "steps": [
                {"action": step.action, "error": step.error, "reward": reward}
                for step, reward in zip(episode.steps[1:], episode.rewards, strict=True)
            ],
            "words": episode.replies[-1].text if episode.replies else "",
            "is_over": episode.is_over,
            "outcome": {"success": episode.success, "unscored": episode.unscored}
            if is_judged
            else None,
            "is_saved": self._is_saved,
            "has_agent": self._agent is not None,
        }

    @property
    def _is_own_instruction(self) -> bool:
        return self._instruction not in ("", core_of(self._env).task.instruction.strip())

    @property
    def _shown_instruction(self) -> str:
        return self._instruction or str(self._player.turn().observation["instruction"])

    def _require_running(self) -> None:
        if not self._player.is_playing:
            raise ConfigError("this episode is over; start another")

    def _add(self, reply: Reply) -> None:
        self._require_running()
        self._player.episode.replies.append(reply)
        self._is_saved = False
        self._catch_up()
        if self._player.episode.success and not self._is_own_instruction:
            self.save()

    def _catch_up(self) -> None:
        if fault := self._player.catch_up():
            self._player.recover(fault)
