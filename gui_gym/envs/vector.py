"""The vector env that `gym.make_vec` gives: threads, groups, and faults that are not rewards."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from gui_gym.actions import Action
from gui_gym.controllers.protocol import Pixels
from gui_gym.envs.env import GuiEnv, Info, Observation, Outcome
from gui_gym.errors import BackendError, ConfigError


def run_together[T, R](
    pool: ThreadPoolExecutor, work: Callable[[T], R], items: Sequence[T]
) -> list[R]:
    """Do `work` on all items at once. An error is raised only when all have come to rest."""
    futures = [pool.submit(work, item) for item in items]
    wait(futures)
    return [future.result() for future in futures]


class GuiVectorEnv(VectorEnv[Observation, Sequence[str | Action | None], Any]):
    """Steps several envs of one id side by side.

    An env whose action is `None` is left as it is. A broken backend truncates its own episode, with
    reward 0 and `info["unscored"]`.

    Args:
        num_envs: How many envs.
        autoreset_mode: `NEXT_STEP` resets an ended env at its next step. `DISABLED` leaves it
            ended, ignoring its actions, so that a group's episodes can differ in length.
        **arguments: Those of `gym.make`.
    """

    def __init__(
        self,
        num_envs: int,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **arguments: Any,
    ) -> None:
        modes = (AutoresetMode.NEXT_STEP, AutoresetMode.DISABLED)
        if autoreset_mode not in (*modes, *(mode.value for mode in modes)):
            raise ConfigError(
                f"autoreset_mode must be 'NextStep' or 'Disabled': {autoreset_mode!r}"
            )
        if num_envs < 1:
            raise ConfigError(f"num_envs must be at least 1, got {num_envs}")
        self.envs = [GuiEnv(**arguments) for _ in range(num_envs)]
        self.num_envs = num_envs
        self.metadata = {**GuiEnv.metadata, "autoreset_mode": AutoresetMode(autoreset_mode)}
        self.render_mode = self.envs[0].render_mode
        self.single_observation_space = self.envs[0].observation_space
        self.single_action_space = self.envs[0].action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.live = np.zeros(num_envs, dtype=bool)
        """Which envs are in the middle of an episode."""
        self._latest: dict[int, tuple[Observation, Info]] = {}
        self._pool = ThreadPoolExecutor(num_envs, "gui-gym")

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, Info]:
        """Reset all, or those in `options["reset_mask"]`. Env `i` gets `seed + i` or `seed[i]`."""
        if seed is None or isinstance(seed, int):
            super().reset(seed=seed)
            seed = [None if seed is None else seed + index for index in range(self.num_envs)]
        seeds = self._one_each(seed, "seeds")
        mask = self._one_each((options or {}).get("reset_mask", [True] * self.num_envs), "flags")
        chosen = [index for index in range(self.num_envs) if mask[index] or not self._latest]
        run_together(self._pool, lambda index: self._reset(index, seeds[index], options), chosen)
        return self._batch()

    def reset_group(self, seed: int, task: str | None = None) -> tuple[Observation, Info]:
        """Start the same episode in every env, as a GRPO group needs."""
        return self.reset(seed=[seed] * self.num_envs, options={"task": task})

    def step(
        self, actions: Sequence[str | Action | None]
    ) -> tuple[Observation, Any, Any, Any, Info]:
        """Step each env that has an action."""
        actions = self._one_each(actions, "actions")
        outcomes = run_together(
            self._pool, lambda index: self._step(index, actions[index]), range(self.num_envs)
        )
        rewards, terminated, truncated = map(np.array, zip(*outcomes, strict=True))
        observations, infos = self._batch()
        return observations, rewards, terminated, truncated, infos

    def render(self) -> tuple[Pixels | None, ...]:  # type: ignore[override]
        """Return each env's screenshot."""
        return tuple(env.render() for env in self.envs)

    def close_extras(self, **kwargs: Any) -> None:
        """Close every env."""
        self._pool.shutdown()
        for env in self.envs:
            env.close()

    def _one_each[T](self, values: Sequence[T], kind: str) -> Sequence[T]:
        if isinstance(values, str) or len(values) != self.num_envs:
            raise ConfigError(f"expected {self.num_envs} {kind}, one for each env: {values!r:.80}")
        return values

    def _reset(self, index: int, seed: int | None, options: dict[str, Any] | None) -> None:
        self.live[index] = False
        observation, info = self.envs[index].reset(seed=seed, options=options)
        self._latest[index] = observation, {**info, "unscored": False}
        self.live[index] = True

    def _step(self, index: int, action: str | Action | None) -> tuple[float, bool, bool]:
        if action is None:
            return 0.0, False, False
        try:
            if self.live[index] or index not in self._latest:
                return self._keep(index, self.envs[index].step(action))
            if self.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP:
                self._reset(index, None, None)
            return 0.0, False, False
        except BackendError:
            observation, info = self._latest[index]
            void = {**info, "success": False, "score": 0.0, "unscored": True}
            return self._keep(index, (observation, 0.0, False, True, void))

    def _keep(self, index: int, outcome: Outcome) -> tuple[float, bool, bool]:
        observation, reward, terminated, truncated, info = outcome
        self._latest[index] = observation, {"unscored": False, **info}
        self.live[index] = not (terminated or truncated)
        return reward, terminated, truncated

    def _batch(self) -> tuple[Observation, Info]:
        latest = [self._latest[index] for index in range(self.num_envs)]
        observations: Observation = {
            key: tuple(observation[key] for observation, _ in latest) for key in latest[0][0]
        }
        if "screenshot" in observations:
            observations["screenshot"] = np.stack(observations["screenshot"])
        infos: Info = {}
        for index, (_, info) in enumerate(latest):
            self._add_info(infos, info, index)
        return observations, infos
