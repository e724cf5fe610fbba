"""Offering the local backends to other machines, as an OpenEnv environment."""

import base64
import secrets
from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import imagecodecs
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from gui_gym.config import unknown
from gui_gym.envs.env import GuiEnv, core_of
from gui_gym.envs.registry import catalogue, matching_ids
from gui_gym.envs.remote.client import SERVED_ARGUMENTS
from gui_gym.envs.remote.messages import Fault, Reply, Request
from gui_gym.envs.remote.twin import Twin
from gui_gym.errors import ConfigError, GuiGymError

_NO_OTHER_MACHINES = {"machines": None, "url": None}


class ScreenAction(Action):
    """One step."""

    action: str = ""
    """In gui-gym's action syntax."""

    request: Request | None = None
    """What `gym.make(..., server=)` sends in its place."""


class ScreenObservation(Observation):
    """What a step shows."""

    instruction: str = ""
    a11y: str | None = None
    screenshot: str | None = None
    """A PNG, in base64."""

    last_error: str = ""
    truncated: bool = False
    info: dict[str, Any] = {}  # noqa: RUF012
    reply: str | None = None
    """The answer to a `request`."""


class Session(Environment[ScreenAction, ScreenObservation, State]):
    """One client's env."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self) -> None:
        super().__init__()
        self._env: GuiEnv | None = None
        self._twin: Twin | None = None
        self._made_with: dict[str, Any] = {}

    @property
    def state(self) -> State:
        return State(step_count=len(self._env.steps[1:]) if self._env else 0)

    def reset(
        self, seed: int | None = None, episode_id: str | None = None, **given: Any
    ) -> ScreenObservation:
        """Begin an episode of `env=`. The id and its arguments hold until others are given."""
        task, relay = given.pop("task", None), given.pop("relay", False)
        if relay:
            try:
                self._make(given or self._made_with)
                return ScreenObservation(reply=Reply().model_dump_json())
            except GuiGymError as error:
                return ScreenObservation(reply=Reply(fault=Fault.of(error)).model_dump_json())
        env = self._make(given or self._made_with)
        return _shown(env, env.reset(seed=seed, options={"task": task})[1])

    def step(
        self, action: ScreenAction, timeout_s: float | None = None, **_: Any
    ) -> ScreenObservation:
        """Do an action. A broken backend is an error, and never a reward."""
        if self._env is None or self._twin is None:
            raise ConfigError("no episode is running; call reset first")
        if action.request:
            return ScreenObservation(reply=self._twin.answer(action.request).model_dump_json())
        _, reward, terminated, truncated, info = self._env.step(action.action)
        return _shown(
            self._env, info, reward=reward, done=terminated or truncated, truncated=truncated
        )

    def close(self) -> None:
        env, self._env = self._env, None
        if env:
            env.close()

    def _make(self, given: Mapping[str, Any]) -> GuiEnv:
        if self._env is None or given != self._made_with:
            self.close()
            self._env, self._made_with = _served_env(**given), dict(given)
            self._twin = Twin(self._env.stage)
        return self._env


def application(token: str, sessions: int) -> ASGIApp:
    """Return OpenEnv's server for our envs, which answers only the holder of the token."""
    openenv = create_fastapi_app(
        Session, ScreenAction, ScreenObservation, sessions, env_name="gui-gym", mode="simulation"
    )
    expected = f"Bearer {token}".encode()

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        shown = dict(scope.get("headers", ())).get(b"authorization", b"")
        answer: ASGIApp = openenv
        if scope["type"] != "lifespan" and not secrets.compare_digest(shown, expected):
            is_socket = scope["type"] == "websocket"
            answer = WebSocketClose() if is_socket else PlainTextResponse("No token.", 401)
        await answer(scope, receive, send)

    return guarded


def _served_env(env: object = None, **arguments: Any) -> GuiEnv:
    if not isinstance(env, str):
        raise ConfigError('name an id, as in reset(env="gui/Web-form-v0")')
    for key in arguments.keys() - {*SERVED_ARGUMENTS, "reward"}:
        raise ConfigError(unknown("argument", key, SERVED_ARGUMENTS))
    if ":" in str(arguments.get("reward")):
        raise ConfigError("a server loads no reward by module:function; apply it in the client")
    [env_id, *others] = matching_ids([env])
    if others or not any(each.id == env_id and each.is_local for each in catalogue()):
        raise ConfigError(f"{env!r} is not one id of our own local tasks, which a server plays")
    return core_of(gym.make(env_id, **arguments, **_NO_OTHER_MACHINES, ray=None, server=None))


def _shown(env: GuiEnv, info: dict[str, Any], **outcome: Any) -> ScreenObservation:
    step = env.steps[-1]
    seen = dict(step.observation)
    if "screenshot" in seen:
        png = step.png or imagecodecs.spng_encode(seen["screenshot"], level=1)
        seen["screenshot"] = base64.b64encode(png).decode()
    return ScreenObservation(**seen, **outcome, info=info)
