"""The one client for OpenAI-compatible endpoints. It contacts only an address that the user set."""

import base64
import importlib
import io
import ipaddress
import itertools
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field, HttpUrl, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from gui_gym.background import in_background
from gui_gym.config import require_extra
from gui_gym.errors import ConfigError, ServiceError, SetupError

if TYPE_CHECKING:
    import openai

Message = Mapping[str, Any]

_WRONG_SETTINGS = (401, 403, 404)
_PASSING = (408, 409, 429)
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 15.0

logger = logging.getLogger(__name__)


class ModelSettings(BaseSettings):
    """One model at one endpoint."""

    model_config = SettingsConfigDict(
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
    )

    url: HttpUrl = Field(repr=False)
    """Such as http://127.0.0.1:8000/v1. There is no default."""

    model: str
    key: SecretStr | None = None
    """`OPENAI_API_KEY` is never read, since it would be sent to whatever `url` names."""

    timeout: float = Field(120, gt=0, allow_inf_nan=False)
    """Seconds for one call, with all its retries."""

    input_price: float = Field(0, ge=0, allow_inf_nan=False)
    output_price: float = Field(0, ge=0, allow_inf_nan=False)
    """A judge's dollars for a million tokens. An agent's prices are in its own file."""


def load_model_settings(role: str = "api", **overrides: object) -> ModelSettings:
    """Read `GUI_GYM_<ROLE>_URL`, `_MODEL`, `_KEY` and `_TIMEOUT`. `overrides` take precedence."""
    prefix = f"GUI_GYM_{role.upper()}_"
    given: dict[str, Any] = {name: value for name, value in overrides.items() if value is not None}
    try:
        return ModelSettings(_env_prefix=prefix, **given)
    except ValidationError as error:
        problem = error.errors()[0]
    if problem["type"] == "missing":
        raise SetupError(
            f"no {role} model is set. Set {prefix}URL to an OpenAI-compatible endpoint, "
            f"{prefix}MODEL to the model's name and, if it needs one, {prefix}KEY"
        )
    raise ConfigError(f"{prefix}{str(problem['loc'][0]).upper()}: {problem['msg']}")


class Completion(NamedTuple):
    """A model's reply, and what it cost."""

    text: str
    input_tokens: int = 0
    output_tokens: int = 0


def message(role: str, *parts: str | NDArray[np.uint8]) -> Message:
    """Make a chat message of texts and screenshots."""
    if len(parts) == 1 and isinstance(parts[0], str):
        return {"role": role, "content": parts[0]}
    content = [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image_url", "image_url": {"url": data_url(part)}}
        for part in parts
    ]
    return {"role": role, "content": content}


def data_url(pixels: NDArray[np.uint8]) -> str:
    """Encode a screenshot as a PNG in a `data:` address."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


class ModelClient:
    """Calls a model, from any number of threads. Constructing one contacts nothing.

    An outage or a rate limit is retried until the deadline, and then raises `ServiceError`.
    A refused key or an unknown model raises `SetupError` at once.
    """

    package: ClassVar[str] = "openai"
    """The SDK. Anthropic's names its errors alike, so a subclass needs only its own `_sdk`."""

    def __init__(self, settings: ModelSettings) -> None:
        require_extra("api", self.package)
        self.settings = settings
        self._name = f"the model {settings.model!r} at {settings.url.host}:{settings.url.port}"
        self._key = settings.key.get_secret_value().strip() if settings.key else ""
        if not (self._key.isascii() and self._key.isprintable()):
            raise ConfigError(f"the key for {self._name} has characters that no key can have")

    def chat(
        self, messages: Sequence[Message], *, deadline: float | None = None, **parameters: Any
    ) -> Completion:
        """Ask for one chat completion. `parameters` are the API's own, such as `temperature`."""
        request: dict[str, Any] = {"model": self.settings.model, "messages": messages, **parameters}
        reply = self.call(lambda sdk: sdk.chat.completions.create(**request), deadline)
        try:
            text = reply.choices[0].message.content or ""
            used = [getattr(reply.usage, f"{of}_tokens", 0) for of in ("prompt", "completion")]
            return Completion("" + text, *(int(count or 0) for count in used))
        except AttributeError, LookupError, TypeError, ValueError, OverflowError:
            raise ServiceError(f"{self._name} sent something other than a completion") from None

    def call[T](self, request: Callable[[Any], T], deadline: float | None = None) -> T:
        """Make any request of the SDK. `deadline` is on the clock of `time.monotonic`."""
        errors, sdk = importlib.import_module(self.package), self._sdk
        deadline = deadline or time.monotonic() + self.settings.timeout
        for attempt in itertools.count():
            pause = min(_FIRST_PAUSE * 2 ** min(attempt, 10), _LONGEST_PAUSE)
            left = max(deadline - time.monotonic(), 0.001)
            try:
                return in_background(partial(request, sdk.with_options(timeout=left))).result(left)
            except errors.APIStatusError as error:
                problem = self._explain(error)
                pause = max(pause, _asked_pause(error.response.headers.get("retry-after", "")))
            except errors.APITimeoutError, TimeoutError:
                problem = "did not answer in time"
            except errors.APIConnectionError as error:
                if isinstance(error.__cause__, ServiceError):
                    raise error.__cause__ from None
                problem = "cannot be reached"
            except errors.APIError, ValueError, RecursionError:
                problem = "sent a garbled reply"
            if time.monotonic() + pause >= deadline:
                break
            logger.info("%s %s; trying again in %.1f s", self._name, problem, pause)
            time.sleep(pause)
        raise ServiceError(f"{self._name} {problem}")

    def _explain(self, error: openai.APIStatusError) -> str:
        """Describe a failure that may pass, and raise for any other."""
        # Servers quote the key that they refuse, so the SDK's error is never chained either.
        said = error.message.replace(self._key, "[key]") if self._key else error.message
        problem, status = f"answered {said:.300}", error.status_code
        if status in _WRONG_SETTINGS:
            raise SetupError(f"{self._name} {problem}. Check its address, name and key") from None
        if status < 500 and status not in _PASSING:
            raise ServiceError(f"{self._name} {problem}") from None
        return problem

    def _http_client(self) -> Any:
        from gui_gym.model_http import client_options

        options = client_options(uses_proxy=not is_loopback(self.settings.url.host or ""))
        return importlib.import_module(self.package).DefaultHttpxClient(**options)

    @cached_property
    def _sdk(self) -> Any:
        import openai

        # The SDK fills these from OPENAI_* variables, which may be meant for another endpoint.
        unsent: Any = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit)
        return openai.OpenAI(
            base_url=str(self.settings.url),
            api_key=self._key or "none",
            max_retries=0,
            default_headers=unsent,
            http_client=self._http_client(),
        )


def _asked_pause(retry_after: str) -> float:
    return float(retry_after) if retry_after.replace(".", "", 1).isdecimal() else 0.0


def is_loopback(host: str) -> bool:
    """Whether a host is this machine, which is never reached through a proxy."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
