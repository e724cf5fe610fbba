"""OpenAI's computer-use tool, through the Responses API."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from gui_gym.agents.dialects.coordinates import Coordinates, Point
from gui_gym.agents.dialects.dialect import Dialect, Verb
from gui_gym.agents.dialects.hand import Hand
from gui_gym.agents.dialects.reading import named_by
from gui_gym.agents.model_agent import Answer, earlier_answers
from gui_gym.agents.prompt import Prompt
from gui_gym.agents.protocol import Turn
from gui_gym.agents.vendors.shared import SYSTEM, VendorAgent, no_calls_in_text
from gui_gym.elements import Size
from gui_gym.errors import ServiceError
from gui_gym.model_api import ModelClient, data_url

Fields = dict[str, Any]

_AT = "x=at y=at keys=held"
_DIALECT = Dialect(
    no_calls_in_text,
    {
        "click": Verb(Hand.click, f"{_AT} button"),
        "double_click": Verb(Hand.click, _AT, count=2),
        "move": Verb(Hand.move, _AT),
        "drag": Verb(Hand.drag_along, "path keys=held"),
        "scroll": Verb(Hand.scroll_pixels, f"{_AT} scroll_x=right scroll_y=down"),
        "keypress": Verb(Hand.chord, "keys"),
        "type": Verb(Hand.write, "text"),
        "wait": Verb(Hand.wait),
        "screenshot": Verb(Hand.wait, seconds=0),
    },
    # The larger of the two sizes that OpenAI's guide recommends for a shrunken screen.
    Coordinates(max_pixels=1600 * 900),
    SYSTEM,
)
_DETAIL = {"computer": {"detail": "original"}, "computer_use_preview": {}}
"""What that guide asks for, so that the service does not shrink the image again."""


class _Item(BaseModel):
    type: str
    content: list[Fields] | None = None
    call_id: str | None = None
    action: Any = None
    actions: list[Any] | None = None
    pending_safety_checks: list[Fields] | None = None


class _Tokens(BaseModel):
    input_tokens: int = 0
    output_tokens: int = 0


class _Response(BaseModel):
    id: str
    status: Literal["completed", "incomplete"] = "completed"
    output: list[_Item]
    usage: _Tokens | None = None
    incomplete_details: Fields | None = None


class _Exchange(NamedTuple):
    text: str
    response: str
    calls: Sequence[_Item]


class OpenAIAgent(VendorAgent):
    """Leaves the conversation with the service, and continues it by `previous_response_id`."""

    kind = role = "openai"
    client_class, usual_url = ModelClient, "https://api.openai.com/v1"

    tool: Literal["computer", "computer_use_preview"] = "computer"
    environment: Literal["browser", "linux", "ubuntu", "windows", "mac"] = "browser"
    """What `computer_use_preview` is told that it works on."""

    acknowledge_safety_checks: bool = False

    def _usual_dialect(self) -> Dialect:
        return _DIALECT

    def _ask(self, turn: Turn, prompt: Prompt, pointer: Point | None) -> Answer:
        earlier: list[_Exchange] = [answer.exchange for answer in earlier_answers(turn)]
        request = {
            "model": self._client.settings.model,
            "instructions": prompt.system,
            "input": list(_input(prompt, earlier, _DETAIL[self.tool])),
            "tools": [self._tool(self._dialect.coordinates.image_size(turn.size))],
            "truncation": "auto",
            "extra_body": self.parameters,
            **({"previous_response_id": earlier[-1].response} if earlier else {}),
        }
        reply = self._request(
            lambda sdk: sdk.responses.with_raw_response.create(**request), _Response
        )
        calls = [item for item in reply.output if item.type == "computer_call"]
        self._check_safety(calls)
        parts = [
            part for item in reply.output if item.type == "message" for part in item.content or ()
        ]
        text = "\n".join(str(part["text"]) for part in parts if "text" in part)
        wanted = (
            named_by("type", each) for call in calls for each in call.actions or [call.action]
        )
        reason = (reply.incomplete_details or {}).get("reason", "incomplete")
        cut = "" if reply.status == "completed" else str(reason)
        actions = self._actions(wanted if calls else None, text, cut, turn.size, pointer)
        used = reply.usage or _Tokens()
        usage = self._usage(used.input_tokens, used.output_tokens)
        return Answer(actions, text, usage, _Exchange(prompt.text, reply.id, calls))

    def _tool(self, image: Size) -> Fields:
        if self.tool == "computer":
            return {"type": self.tool}
        size = {"display_width": image.width, "display_height": image.height}
        return {"type": self.tool, "environment": self.environment, **size}

    def _check_safety(self, calls: Sequence[_Item]) -> None:
        checks = [check for call in calls for check in call.pending_safety_checks or ()]
        if checks and not self.acknowledge_safety_checks:
            raise ServiceError(
                f"the model asks a person to confirm its action ({checks[0].get('code')!s:.80}); "
                "set acknowledge_safety_checks to true to let it go on"
            )


def _input(prompt: Prompt, earlier: Sequence[_Exchange], detail: Fields) -> Iterator[Fields]:
    assert prompt.screenshot is not None
    image, calls = data_url(prompt.screenshot), earlier[-1].calls if earlier else ()
    for call in calls:
        checks = call.pending_safety_checks
        yield {
            "type": "computer_call_output",
            "call_id": call.call_id,
            "output": {"type": "computer_screenshot", "image_url": image, **detail},
            **({"acknowledged_safety_checks": checks} if checks else {}),
        }
    content = [{"type": "input_text", "text": prompt.text}]
    if not earlier:
        content.append({"type": "input_image", "image_url": image, "detail": "auto", **detail})
    if not calls or prompt.text != earlier[0].text:
        yield {"role": "user", "content": content}
