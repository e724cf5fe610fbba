"""Twins that live in a `gui-gym serve`, reached over OpenEnv's WebSocket protocol."""

import contextlib
import json
from collections.abc import Mapping
from typing import Any

import orjson
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import connect

from gui_gym.envs.registry import catalogue
from gui_gym.envs.remote.messages import Reply, Request
from gui_gym.envs.remote.stage import PATIENCE_SECONDS, LinkLostError
from gui_gym.envs.task import Task
from gui_gym.errors import ConfigError, ServiceError, SetupError
from gui_gym.settings import Settings

SERVED_ARGUMENTS = ("split", "max_steps", "size", "observe", "render_mode", "device")
"""A server takes no others, since they could name its files, its programs or its network."""

_MOST_REPLY_BYTES = 2**29


def opening(suite: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `reset` that has a server make a twin of this env."""
    entry = next(
        (
            each
            for each in catalogue()
            if suite == f"gui_gym.envs.{each.suite}" and each.arguments.items() <= arguments.items()
        ),
        None,
    )
    # A pinned task's name travels with each episode.
    given = {k: v for k, v in arguments.items() if v is not None and k != "task"}
    extra = given.keys() - SERVED_ARGUMENTS - (entry.arguments.keys() if entry else set())
    if entry is None or not entry.is_local or extra:
        raise ConfigError(
            "a server plays only our own web and desktop tasks, with no arguments but task, "
            f"reward, {', '.join(SERVED_ARGUMENTS)}. For anything else, use ray="
        )
    kept = {key: given[key] for key in SERVED_ARGUMENTS if key in given}
    return {"env": entry.id, "relay": True, **kept}


class ServerLink:
    """One connection, which is one session of the server."""

    def __init__(self, settings: Settings, opening: Mapping[str, Any], task: Task) -> None:
        self._address, self._cleanup = str(settings.server), contextlib.ExitStack()
        self._timeout = settings.timeout
        scheme, _, place = self._address.rstrip("/").rpartition("://")
        token = settings.token.get_secret_value().strip() if settings.token else ""
        if not (token and token.isascii() and token.isprintable()):
            raise SetupError("set token= (GUI_GYM_TOKEN) to the one that `gui-gym serve` printed")
        try:
            connection = connect(
                f"{'wss' if scheme in ('https', 'wss') else 'ws'}://{place}/ws",
                additional_headers={"Authorization": f"Bearer {token}"},
                compression=None,
                proxy=None,
                open_timeout=settings.timeout,
                ping_interval=None,
                close_timeout=1,
                max_size=_MOST_REPLY_BYTES,
            )
            self._socket = self._cleanup.enter_context(connection)
        except InvalidStatus:
            raise SetupError(
                f"{self._address} refused the connection. Is it `gui-gym serve`, and is token= "
                "(GUI_GYM_TOKEN) the one that it printed?"
            ) from None
        except (OSError, ValueError, WebSocketException) as error:
            raise ServiceError(
                f"no server answers at {self._address} ({error}). Check `gui-gym serve` and the "
                "tunnel to it"
            ) from None
        try:
            self._send("reset", opening)
            if fault := self.receive().fault:
                raise fault.error()
        except BaseException:
            self.close()
            raise

    def suits(self, task: Task) -> bool:
        return True

    def send(self, request: Request) -> None:
        self._send("step", {"request": request.model_dump(mode="json")})

    def receive(self) -> Reply:
        try:
            answer = orjson.loads(self._await_answer())
            if answer["type"] == "error":
                message = answer["data"]["message"]
                raise ServiceError(f"the server at {self._address} says: {message}")
            return Reply.model_validate_json(answer["data"]["observation"]["reply"])
        except ConnectionClosed as error:
            raise LinkLostError(f"the server at {self._address} was lost: {error}") from None
        except LookupError, TypeError, ValueError:
            raise SetupError(f"what answers at {self._address} is no `gui-gym serve`") from None

    def close(self) -> None:
        self._cleanup.close()

    def _await_answer(self) -> str | bytes:
        while True:
            with contextlib.suppress(TimeoutError):
                return self._socket.recv(PATIENCE_SECONDS)
            if not self._socket.ping(ack_on_close=True).wait(self._timeout):
                raise LinkLostError(
                    f"the server at {self._address} was lost: silent for {self._timeout:g} s"
                )

    def _send(self, kind: str, data: Mapping[str, Any]) -> None:
        with contextlib.suppress(ConnectionClosed):  # A full server says so, and hangs up.
            self._socket.send(json.dumps({"type": kind, "data": data}))
