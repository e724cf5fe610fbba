"""Qwen-VL's `computer_use` and `mobile_use` tools."""

import json
from typing import Any

from gui_gym.agents.dialects.coordinates import Coordinates
from gui_gym.agents.dialects.dialect import Dialect, Verb
from gui_gym.agents.dialects.hand import Hand
from gui_gym.agents.dialects.reading import tool_calls

RESIZED_PIXELS = Coordinates(factor=28, min_pixels=3136, max_pixels=12_845_056)
"""Qwen2.5-VL's space, which the models that were tuned from it share."""

GRID = Coordinates(scale=1000, factor=32, min_pixels=65_536, max_pixels=16_777_216)

CLICKS = {
    "left_click": Verb(Hand.click, "coordinate=at text=held"),
    "right_click": Verb(Hand.click, "coordinate=at text=held", button="right"),
    "middle_click": Verb(Hand.click, "coordinate=at text=held", button="middle"),
    "double_click": Verb(Hand.click, "coordinate=at text=held", count=2),
    "triple_click": Verb(Hand.click, "coordinate=at text=held", count=3),
    "mouse_move": Verb(Hand.move, "coordinate=at"),
    "left_click_drag": Verb(Hand.drag, "coordinate=to start_coordinate=at text=held"),
}
_EVERYWHERE = {
    "type": Verb(Hand.write, "text"),
    "wait": Verb(Hand.wait, "time=seconds"),
    "answer": Verb(Hand.finish, "text"),
    "terminate": Verb(Hand.finish, "status text"),
}
_COMPUTER = {
    **CLICKS,
    "key": Verb(Hand.chord, "keys"),
    "scroll": Verb(Hand.wheel, "pixels=up coordinate=at text=held"),
    "hscroll": Verb(Hand.wheel, "pixels=right coordinate=at text=held"),
    **_EVERYWHERE,
}
_MOBILE = {
    "click": Verb(Hand.click, "coordinate=at"),
    "long_press": Verb(Hand.long_press, "coordinate=at time="),
    "swipe": Verb(Hand.drag, "coordinate=at coordinate2=to"),
    "key": Verb(Hand.chord, "text=keys"),
    "open": Verb(Hand.open_app, "text=name"),
    "system_button": Verb(Hand.system_button, "button"),
    **_EVERYWHERE,
}

_PARAMETERS = {
    "time": ("number", "How many seconds to wait."),
    "status": ("string", "For terminate: success, or failure if the task cannot be done."),
}
_COMPUTER_PARAMETERS = {
    "coordinate": (
        "array",
        "[x, y] of a click, move or scroll. A drag goes from the pointer here.",
    ),
    "keys": ("array", "For key: the keys to press together."),
    "text": ("string", "What to type, or the answer."),
    "pixels": ("number", "Wheel notches to scroll. Negative is down, or left for hscroll."),
    **_PARAMETERS,
}
_MOBILE_PARAMETERS = {
    "coordinate": ("array", "[x, y] where the finger goes down."),
    "coordinate2": ("array", "[x, y] where a swipe ends."),
    "text": ("string", "What to type, the key to press, the app to open, or the answer."),
    "button": ("string", "For system_button: Back, Home or Enter."),
    **_PARAMETERS,
}

_JSON_CALL = '{"name": "TOOL", "arguments": {"action": "wait", "time": 1}}'
_TAGGED_CALL = """<function=TOOL>
<parameter=action>
wait
</parameter>
<parameter=time>
1
</parameter>
</function>"""


def _dialect(coordinates: Coordinates, example: str, *, touch: bool = False) -> Dialect:
    name, device, verbs, parameters = (
        ("mobile_use", "a phone's touch screen", _MOBILE, _MOBILE_PARAMETERS)
        if touch
        else ("computer_use", "a computer's mouse and keyboard", _COMPUTER, _COMPUTER_PARAMETERS)
    )
    properties: dict[str, Any] = {"action": {"type": "string", "enum": list(verbs)}}
    for key, (kind, meaning) in parameters.items():
        properties[key] = {"type": kind, "description": meaning}
    function = {
        "name": name,
        "description": f"Works {device}. The screen's resolution is ${{width}}x${{height}}.",
        "parameters": {"type": "object", "properties": properties, "required": ["action"]},
    }
    prompt = f"""You do a task on a screen, one step at a time, with this tool:
<tools>
{json.dumps({"type": "function", "function": function})}
</tools>

Say in a sentence what you will do next, and then call the tool in this form:
<tool_call>
{example.replace("TOOL", name)}
</tool_call>"""
    return Dialect(tool_calls, verbs, coordinates, prompt, touch)


DIALECTS = {
    name + suffix: _dialect(coordinates, example, touch=bool(suffix))
    for name, coordinates, example in (
        ("qwen2.5-vl", RESIZED_PIXELS, _JSON_CALL),
        ("qwen3-vl", GRID, _JSON_CALL),
        ("qwen3.5", GRID, _TAGGED_CALL),
    )
    for suffix in ("", "-mobile")
}
