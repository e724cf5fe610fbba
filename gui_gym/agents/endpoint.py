"""A model behind an API: where it is, what it is sent, and what it costs."""

from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import (
    Field,
    JsonValue,
    NonNegativeFloat,
    PrivateAttr,
    field_validator,
    model_validator,
)

from gui_gym.agents.prompt import Prompt
from gui_gym.model_api import ModelClient, load_model_settings, message
from gui_gym.yaml_files import Section

_OFTEN_MISPLACED = {"temperature", "top_p", "max_tokens", "thinking", "reasoning"}
_SET_BY_THE_AGENT = {"model", "messages", "input", "tools", "stream", "previous_response_id"}


class Prices(Section):
    """Dollars for a million tokens."""

    input: NonNegativeFloat = 0
    output: NonNegativeFloat = 0


@dataclass(frozen=True)
class Usage:
    """What some calls of a model took."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cost + other.cost,
        )


class Endpoint(Section):
    """The key, and whatever is left out, come from the variables `GUI_GYM_<ROLE>_*`."""

    role: ClassVar[str] = "api"

    model: str | None = Field(None, coerce_numbers_to_str=True)
    url: str | None = Field(None, exclude=True, repr=False)
    timeout: float | None = Field(None, gt=0, exclude=True)
    parameters: dict[str, JsonValue] = Field(default_factory=dict)
    """Further fields of each request, such as `temperature`."""

    prices: Prices = Prices()

    _client: ModelClient = PrivateAttr()

    @model_validator(mode="before")
    @classmethod
    def _check_for_parameters(cls, values: Any) -> Any:
        for key in _OFTEN_MISPLACED.intersection(values if isinstance(values, dict) else ()):
            raise ValueError(f"{key} is a field of the request; put it under `parameters:`")
        return values

    @field_validator("parameters")
    @classmethod
    def _check_parameters(cls, parameters: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for key in parameters.keys() & _SET_BY_THE_AGENT:
            raise ValueError(f"{key} is set by the agent")
        return parameters

    def model_post_init(self, context: Any) -> None:
        self._client = self._connect(model=self.model, url=self.url, timeout=self.timeout)

    @property
    def description(self) -> dict[str, Any]:
        """All that decides the replies. An address may hold a secret, or change on resuming."""
        return self.model_dump(mode="json") | {"model": self._client.settings.model}

    def _connect(self, **given: Any) -> ModelClient:
        return ModelClient(load_model_settings(self.role, **given))

    def _chat(self, prompt: Prompt) -> tuple[str, Usage]:
        images = [] if prompt.screenshot is None else [prompt.screenshot]
        messages = [message("system", prompt.system)] if prompt.system else []
        messages.append(message("user", *images, prompt.text))
        reply = self._client.chat(messages, extra_body=self.parameters)
        return reply.text, self._usage(reply.input_tokens, reply.output_tokens)

    def _usage(self, input_tokens: int, output_tokens: int) -> Usage:
        cost = input_tokens * self.prices.input + output_tokens * self.prices.output
        return Usage(input_tokens, output_tokens, cost / 1e6)
