"""What the two computer-use APIs have in common."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, SecretStr, ValidationError
from pydantic_settings import BaseSettings

from gui_gym.actions import MAX_TEXT_CHARACTERS, Action, Done, Fail
from gui_gym.agents.dialects.coordinates import Point
from gui_gym.agents.dialects.dialect import refusal
from gui_gym.agents.dialects.reading import Call
from gui_gym.agents.model_agent import ModelAgent
from gui_gym.elements import Size, encodable
from gui_gym.errors import ServiceError, SetupError
from gui_gym.model_api import ModelClient, ModelSettings, load_model_settings

_GIVING_UP = "INFEASIBLE"
SYSTEM = (
    "You do a task on a screen with the computer tool. Nobody will answer questions. When the task "
    "is done, reply without using the tool; if it asks a question, let that reply be the answer "
    f"alone. If the task cannot be done, begin that reply with the word {_GIVING_UP}."
)


class _Variables(BaseSettings):
    model_config = ModelSettings.model_config

    url: str | None = None
    model: str | None = None
    key: SecretStr | None = None
    base_url: str | None = None
    api_key: SecretStr | None = None


class VendorAgent(ModelAgent):
    """Holds a conversation, in which a reply without a call of the tool ends the episode."""

    client_class: ClassVar[type[ModelClient]]
    usual_url: ClassVar[str]

    screenshot: Literal[True] = True
    history: Literal[0] = 0

    def _connect(self, **given: Any) -> ModelClient:
        """The SDK's own key variable goes only to the address that the SDK would send it to."""
        vendor = self.role.upper()
        ours = _Variables(_env_prefix=f"GUI_GYM_{vendor}_")
        if not (given["model"] or ours.model):
            raise SetupError(f"name the model: `model:` in a YAML file, or GUI_GYM_{vendor}_MODEL")
        if not (given["url"] or ours.url):
            theirs = _Variables(_env_prefix=f"{vendor}_")
            given |= {"url": theirs.base_url or self.usual_url, "key": ours.key or theirs.api_key}
            if not given["key"]:
                raise SetupError(f"set {vendor}_API_KEY, as a variable or in .env")
        return self.client_class(load_model_settings(self.role, **given))

    def _request[BodyT: BaseModel](self, send: Callable[[Any], Any], body: type[BodyT]) -> BodyT:
        """Send through `with_raw_response`, since a reply's parts go back as they came."""
        try:
            return body.model_validate(
                self._client.call(lambda sdk: send(sdk).http_response.json())
            )
        except ValidationError:
            model = self._client.settings.model
            raise ServiceError(f"the model {model!r} sent something other than a reply") from None

    def _actions(
        self, calls: Iterable[Call] | None, text: str, cut: str, screen: Size, pointer: Point | None
    ) -> list[Action]:
        """`cut` says why the model stopped, if it did not do so of its own accord."""
        if cut:
            return [refusal(text, f"the reply was stopped: {cut}")]
        words = encodable(text.strip()[:MAX_TEXT_CHARACTERS])
        if calls is not None or not words:
            return self._dialect.translate(calls or (), text, screen, pointer)
        gives_up = words.lstrip("*").startswith(_GIVING_UP)
        return [Fail(reason=words) if gives_up else Done(answer=words)]


def no_calls_in_text(reply: str) -> list[Call]:
    """The reader of a dialect whose calls arrive apart from its text."""
    return []
