"""Anthropic's computer-use tool, through the Messages API."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from gui_gym.agents.dialects.coordinates import Coordinates, Point
from gui_gym.agents.dialects.dialect import Dialect, Verb
from gui_gym.agents.dialects.hand import Hand
from gui_gym.agents.dialects.qwen import CLICKS
from gui_gym.agents.dialects.reading import Call, named_by
from gui_gym.agents.model_agent import Answer, earlier_answers
from gui_gym.agents.prompt import Prompt
from gui_gym.agents.protocol import Turn
from gui_gym.agents.vendors.shared import SYSTEM, VendorAgent, no_calls_in_text
from gui_gym.elements import Size
from gui_gym.model_api import ModelClient, data_url

Block = dict[str, Any]

_BETAS = {
    "computer_20250124": "computer-use-2025-01-24",
    "computer_20251124": "computer-use-2025-11-24",
}
_DIALECT = Dialect(
    no_calls_in_text,
    {
        **CLICKS,
        "left_mouse_down": Verb(Hand.mouse_down, "coordinate=at"),
        "left_mouse_up": Verb(Hand.mouse_up, "coordinate=at"),
        "scroll": Verb(
            Hand.scroll, "scroll_direction=direction scroll_amount=amount coordinate=at text=held"
        ),
        "type": Verb(Hand.write, "text"),
        "key": Verb(Hand.chord, "text=keys repeat=repeats"),
        "hold_key": Verb(Hand.hold, "text=keys duration=seconds"),
        "wait": Verb(Hand.wait, "duration=seconds"),
        "screenshot": Verb(Hand.wait, seconds=0),
    },
    # The service shrinks a larger image, and the model would then aim at the smaller one.
    Coordinates(max_pixels=1_150_000, max_side=1568),
    SYSTEM,
)


class _Client(ModelClient):
    package = "anthropic"

    @cached_property
    def _sdk(self) -> Any:
        import anthropic

        # The SDK would send these to any address, and they may hold another endpoint's secret.
        ambient = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines()
        unsent: Any = {line.partition(":")[0].strip(): anthropic.omit for line in ambient}
        return anthropic.Anthropic(
            base_url=str(self.settings.url),
            api_key=self._key or "none",
            max_retries=0,
            default_headers=unsent | {"Authorization": f"Bearer {self._key or 'none'}"},
            http_client=self._http_client(),
        )


class _Tokens(BaseModel):
    input_tokens: int = 0
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int = 0


class _Message(BaseModel):
    content: list[Block]
    stop_reason: str
    usage: _Tokens = _Tokens()


class _Exchange(NamedTuple):
    text: str
    png: str
    reply: Sequence[Block] = ()


class AnthropicAgent(VendorAgent):
    """Sends the whole conversation each time, with only the latest screenshots in it."""

    kind = role = "anthropic"
    client_class, usual_url = _Client, "https://api.anthropic.com"

    tool: Literal["computer_toolset_20260801", "computer_20251124", "computer_20250124"] = (
        "computer_toolset_20260801"
    )
    screenshots: int = Field(3, ge=1, le=20)

    def _usual_dialect(self) -> Dialect:
        return _DIALECT

    def _ask(self, turn: Turn, prompt: Prompt, pointer: Point | None) -> Answer:
        assert prompt.screenshot is not None
        now = _Exchange(prompt.text, data_url(prompt.screenshot).partition(",")[2])
        exchanges = [*(answer.exchange for answer in earlier_answers(turn)), now]
        request = {
            "model": self._client.settings.model,
            "max_tokens": 4096,
            "messages": list(self._conversation(exchanges)),
            "tools": [self._tool(self._dialect.coordinates.image_size(turn.size))],
            "extra_body": self.parameters,
            **({"system": prompt.system} if prompt.system else {}),
            **({"betas": [_BETAS[self.tool]]} if self.tool in _BETAS else {}),
        }

        def send(sdk: Any) -> Any:
            api = sdk.beta if self.tool in _BETAS else sdk
            return api.messages.with_raw_response.create(**request)

        reply = self._request(send, _Message)
        text = "\n".join(str(block.get("text", "")) for block in _of_type("text", reply.content))
        uses = _of_type("tool_use", reply.content)
        cut = "" if reply.stop_reason in ("end_turn", "tool_use") else reply.stop_reason
        actions = self._actions(map(_call, uses) if uses else None, text, cut, turn.size, pointer)
        used = reply.usage
        cached = (used.cache_creation_input_tokens or 0) + (used.cache_read_input_tokens or 0)
        usage = self._usage(used.input_tokens + cached, used.output_tokens)
        # The API refuses an empty text block, even one of its own.
        kept = [block for block in reply.content if str(block.get("text", ".")).strip()]
        return Answer(actions, text, usage, now._replace(reply=kept))

    def _tool(self, image: Size) -> Block:
        if self.tool in _BETAS:
            size = {"display_width_px": image.width, "display_height_px": image.height}
            return {"type": self.tool, "name": "computer", **size}
        unsupported = {name: {"enabled": False} for name in ("zoom", "cursor_position")}
        return {"type": self.tool, "configs": unsupported}

    def _conversation(self, exchanges: Sequence[_Exchange]) -> Iterator[Block]:
        uses: list[Block] = []
        for number, (text, png, reply) in enumerate(exchanges):
            source = {"type": "base64", "media_type": "image/png", "data": png}
            is_recent = len(exchanges) - number <= self.screenshots
            screen = {"type": "image", "source": source} if is_recent else _text("(An old screen.)")
            results = [_result(use, _text("See the last result.")) for use in uses[:-1]]
            if not uses:
                content = [_text(text), screen]
            else:
                news = [_text(text)] if text != exchanges[0].text else []
                content = [*results, _result(uses[-1], screen), *news]
            yield {"role": "user", "content": content}
            if reply:
                yield {"role": "assistant", "content": reply}
            uses = _of_type("tool_use", reply)


def _of_type(kind: str, blocks: Sequence[Block]) -> list[Block]:
    return [block for block in blocks if block.get("type") == kind]


def _call(use: Block) -> Call:
    arguments = use.get("input")
    if use.get("toolset_name") and isinstance(arguments, dict):
        arguments = {**arguments, "action": use.get("name")}
    return named_by("action", arguments)


def _text(text: str) -> Block:
    return {"type": "text", "text": text}


def _result(use: Block, content: Block) -> Block:
    toolset = {"toolset_name": use["toolset_name"]} if use.get("toolset_name") else {}
    return {"type": "tool_result", "tool_use_id": use.get("id"), "content": [content], **toolset}
