"""Both vendors' agents, through their real SDKs, against a scripted endpoint on loopback."""

from pathlib import Path

import pytest
from anthropic.types import ComputerToolset20260801Param, Message, ToolResultBlockParam
from anthropic.types.beta import BetaToolComputerUse20251124Param
from openai.types.responses import ComputerUsePreviewToolParam, ResponseComputerToolCall
from openai.types.responses.response_input_param import ComputerCallOutput
from pydantic import TypeAdapter

from gui_gym import SetupError
from gui_gym.agents.vendors.anthropic import AnthropicAgent
from gui_gym.agents.vendors.openai import OpenAIAgent
from tests.agents.scripted import (
    BUTTON,
    FIELD,
    actions_of,
    episode_of,
    form_task,
    no_ambient_endpoint,  # noqa: F401
    size_of,
)
from tests.endpoints import Answer, endpoint, in_turn
from tests.switchboard import switch_env

KEY = "made-up-key-123"
HALF = {"max_side": 200}


def conforms(value, kind):
    """Whether the SDK's own type accepts it, and knows each of its keys."""
    return TypeAdapter(kind).validate_python(value).keys() == value.keys()


def use(action, *, toolset=True, **arguments):
    if toolset:
        return {
            "type": "tool_use",
            "id": action,
            "name": action,
            "toolset_name": "computer",
            "input": arguments,
        }
    return {
        "type": "tool_use",
        "id": action,
        "name": "computer",
        "input": {"action": action, **arguments},
    }


def claude(*content, stop=None):
    blocks = [{"type": "text", "text": each} if isinstance(each, str) else each for each in content]
    stop = stop or ("tool_use" if any("input" in each for each in blocks) else "end_turn")
    usage = {"input_tokens": 5, "cache_read_input_tokens": 2, "output_tokens": 2}
    body = {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": blocks,
        "stop_reason": stop,
        "usage": usage,
    }
    Message.model_validate(body)
    return Answer(body)


def call(*actions, checks=()):
    given = {"action": actions[0]} if len(actions) == 1 else {"actions": actions}
    item = {
        "type": "computer_call",
        "id": "i",
        "call_id": "c",
        "status": "completed",
        "pending_safety_checks": checks,
        **given,
    }
    ResponseComputerToolCall.model_validate(item)
    return item


def gpt(*output, stop=None, name="r"):
    items = [
        {"type": "message", "content": [{"type": "output_text", "text": each}]}
        if isinstance(each, str)
        else each
        for each in output
    ]
    ending = (
        {"status": "incomplete", "incomplete_details": {"reason": stop}}
        if stop
        else {"status": "completed"}
    )
    return Answer(
        {"id": name, "output": items, "usage": {"input_tokens": 7, "output_tokens": 2}, **ending}
    )


def played(kind, *answers, env=None, **settings):
    with endpoint(in_turn(*answers)) as (url, asked):
        return episode_of(kind(url=url, model="m", **settings), env or switch_env()), asked


def halved(point):
    return [each // 2 for each in point]


BOTH = pytest.mark.parametrize(("kind", "say"), [(AnthropicAgent, claude), (OpenAIAgent, gpt)])


@pytest.mark.parametrize("tool", ["computer_toolset_20260801", "computer_20251124"])
def test_anthropics_tool_finishes_a_browser_episode(tool, make, warm_browser):
    toolset = "toolset" in tool
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": "s"}
    first = claude(
        thinking,
        "The field.",
        use("left_click", toolset=toolset, coordinate=halved(FIELD)),
        use("type", toolset=toolset, text="Ada"),
    )
    second = claude(use("left_click", toolset=toolset, coordinate=halved(BUTTON)))
    env = make("gui/Task-v0", task=form_task(), size=(400, 300))
    episode, asked = played(
        AnthropicAgent,
        first,
        second,
        claude("Sent."),
        env=env,
        tool=tool,
        coordinates=HALF,
        screenshots=2,
        prices={"input": 1e6},
    )
    assert episode.success
    assert (episode.replies[0].text, episode.replies[0].cost) == ("The field.", 7)
    [declared], (opening, said, results, _, last) = (
        asked[2].json["tools"],
        asked[2].json["messages"],
    )
    assert conforms(
        declared, ComputerToolset20260801Param if toolset else BetaToolComputerUse20251124Param
    )
    assert declared.get("display_width_px") == (None if toolset else 200)
    assert asked[2].headers.get("anthropic-beta") == (
        None if toolset else "computer-use-2025-11-24"
    )
    assert [block["type"] for block in opening["content"]] == ["text", "text"]
    assert said == {"role": "assistant", "content": first.body["content"]}
    assert [each["tool_use_id"] for each in results["content"]] == ["left_click", "type"]
    [result] = last["content"]
    assert conforms(result, ToolResultBlockParam)
    assert ("toolset_name" in result) == toolset
    assert size_of(result["content"][0]["source"]["data"]) == (200, 150)


@pytest.mark.parametrize("tool", ["computer", "computer_use_preview"])
def test_openais_tool_finishes_a_browser_episode(tool, make, warm_browser):
    def click(point):
        return {"type": "click", "button": "left", **dict(zip("xy", halved(point), strict=True))}

    answers = (
        gpt(call(click(FIELD), {"type": "type", "text": "Ada"}), name="r1"),
        gpt(call(click(BUTTON))),
        gpt("Sent."),
    )
    env = make("gui/Task-v0", task=form_task(), size=(400, 300))
    episode, asked = played(OpenAIAgent, *answers, env=env, tool=tool, coordinates=HALF)
    assert episode.success
    assert (asked[0].path, asked[1].json["previous_response_id"]) == ("/responses", "r1")
    [declared], [output] = asked[1].json["tools"], asked[1].json["input"]
    assert declared == {"type": "computer"} or conforms(declared, ComputerUsePreviewToolParam)
    assert conforms(output, ComputerCallOutput)
    details = asked[0].json["input"][0]["content"][1]["detail"], output["output"].get("detail")
    assert details == (("original",) * 2 if tool == "computer" else ("auto", None))
    assert size_of(output["output"]["image_url"]) == (200, 150)


def test_anthropics_actions():
    uses = [
        use("screenshot"),
        use("left_click_drag", start_coordinate=[0, 0], coordinate=[3, 2]),
        use("scroll", scroll_direction="left", scroll_amount=2, text="ctrl"),
        use("key", text="BackSpace", repeat=2),
        use("hold_key", text="shift", duration=2),
    ]
    episode, _ = played(AnthropicAgent, claude(*uses), claude("42"), env=switch_env(max_steps=20))
    assert "; ".join(actions_of(episode)) == (
        "wait(seconds=0); drag(x=0, y=0, to_x=3, to_y=2); "
        'key_down(key="ctrl"); scroll(x=3, y=2, direction="left", amount=2); key_up(key="ctrl"); '
        'key(keys="backspace"); key(keys="backspace"); '
        'key_down(key="shift"); wait(seconds=2); key_up(key="shift"); done(answer="42")'
    )


def test_openais_actions():
    actions = [
        {"type": "scroll", "x": 1, "y": 1, "scroll_x": 0, "scroll_y": 200},
        {"type": "keypress", "keys": ["CTRL", "ARROWLEFT"]},
        {"type": "click", "x": 1, "y": 1, "button": "wheel"},
        {"type": "drag", "path": [{"x": 0, "y": 0}, {"x": 1, "y": 2}, {"x": 3, "y": 0}]},
    ]
    episode, _ = played(
        OpenAIAgent, gpt(call(*actions)), gpt("INFEASIBLE: no"), env=switch_env(max_steps=20)
    )
    assert "; ".join(actions_of(episode)) == (
        'scroll(x=1, y=1, amount=5); key(keys="ctrl+left"); click(x=1, y=1, button="middle"); '
        'move(x=0, y=0); mouse_down(); move(x=1, y=2); move(x=3, y=0); mouse_up(); fail(reason="INFEASIBLE: no")'
    )


@BOTH
def test_an_empty_or_cut_reply_is_refused_and_not_taken_for_the_end(kind, say):
    episode, asked = played(kind, say(), say("I will", stop="max_tokens"), say("Done."))
    errors = [step.error for step in episode.steps[1:]]
    assert errors == ["the reply holds no action", "the reply was stopped: max_tokens", ""]
    assert errors[1].encode() in asked[2].body
    assert all(message["content"] for message in asked[2].json.get("messages", ()))


@BOTH
def test_an_overload_is_retried_and_an_outage_is_unscored(kind, say, monkeypatch):
    monkeypatch.setattr("gui_gym.model_api._FIRST_PAUSE", 0.001)
    assert not played(kind, Answer(status=529), Answer(b"{cut"), say("Done."))[0].unscored
    assert "429" in played(kind, Answer(status=429, headers={"Retry-After": "999"}))[0].unscored
    assert "other than a reply" in played(kind, Answer({"hello": 1}))[0].unscored
    with pytest.raises(SetupError, match="Check its address, name and key"):
        played(kind, Answer(status=401))


@BOTH
def test_the_vendors_key_goes_only_where_its_sdk_would_send_it(kind, say, monkeypatch):
    vendor = kind.kind.upper()
    with pytest.raises(SetupError, match=f"{vendor}_API_KEY"):
        kind(model="m")
    with endpoint(lambda _: say("Done.")) as (url, asked):
        Path(".env").write_text(f"{vendor}_API_KEY={KEY}\n{vendor}_BASE_URL={url}\n")
        episode_of(kind(model="m"), switch_env())
    assert KEY in asked[0].headers["authorization"]
    for name in ("API_KEY", "AUTH_TOKEN"):
        monkeypatch.setenv(f"{vendor}_{name}", KEY)
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", f"X-Gateway: {KEY}")
    assert KEY not in str(played(kind, say("Done."))[1])


def test_a_safety_check_is_acknowledged_only_on_the_users_word():
    checks = [{"id": "s", "code": "malicious_instructions", "message": "Sure?"}]
    answers = gpt(call({"type": "type", "text": "a"}, checks=checks)), gpt("Done.")
    episode, _ = played(OpenAIAgent, *answers)
    assert "acknowledge_safety_checks" in episode.unscored
    assert actions_of(episode) == []
    _, asked = played(OpenAIAgent, *answers, acknowledge_safety_checks=True)
    assert asked[1].json["input"][0]["acknowledged_safety_checks"] == checks


@BOTH
def test_a_reply_over_the_limit_is_unscored(kind, say, monkeypatch):
    monkeypatch.setattr("gui_gym.model_http.MAX_REPLY_BYTES", 1000)
    episode, asked = played(kind, say("Done." * 200))
    assert ("over 1000 bytes" in episode.unscored, len(asked)) == (True, 1)
