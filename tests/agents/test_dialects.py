import itertools
import json
import re
from dataclasses import replace

import pytest
from hypothesis import strategies as st

from gui_gym import ConfigError
from gui_gym.actions import Done, Fail, Refused
from gui_gym.agents.dialects import DIALECTS, load_dialect
from gui_gym.agents.dialects.coordinates import Coordinates
from gui_gym.agents.dialects.wrapper import DialectActions
from gui_gym.agents.planner import DESCRIPTIONS
from gui_gym.elements import Size
from tests.damage import fuzz
from tests.pages import Played, page_task
from tests.switchboard import switch_env

HD = Size(1920, 1080)


def tool(action, **arguments):
    call = {"name": "computer_use", "arguments": {"action": action, **arguments}}
    return f"<tool_call>\n{json.dumps(call)}\n</tool_call>"


def tagged(action, **arguments):
    values = {"action": action, **arguments}.items()
    parameters = "".join(f"<parameter={key}>\n{value}\n</parameter>\n" for key, value in values)
    return f"<tool_call>\n<function=computer_use>\n{parameters}</function>\n</tool_call>"


def read(dialect, reply, screen=HD):
    return "; ".join(map(str, load_dialect(dialect).parse(reply, screen)))


def clicking(dialect, x, y):
    family = dialect.removesuffix("-mobile")
    verb = "left_click" if family == dialect else "click"
    tars = f"Thought: There.\nAction: click(start_box='<|box_start|>({x},{y})<|box_end|>')"
    venus = (
        f"<think>There.</think><action>Click(box=({x}, {y}))</action><conclusion>Done</conclusion>"
    )
    return {
        "gui-gym": f"Thought: There.\nAction: click(x={x}, y={y})",
        "openadapt": f"Thought: There.\nAction: CLICK(x={x}, y={y})",
        "pyautogui": f"There.\n```python\nimport pyautogui\npyautogui.click({x}, {y})\n```",
        "qwen3.5": tagged(verb, coordinate=[x, y]),
        "scalecua": f"<operation>Click.</operation>\n<action>\nclick(x={x}, y={y})\n</action>",
        **dict.fromkeys(
            ("qwen2.5-vl", "qwen3-vl"), "Action: click it.\n" + tool(verb, coordinate=[x, y])
        ),
        **dict.fromkeys(("ui-tars-1", "ui-tars-1.5"), tars),
        **dict.fromkeys(("ui-venus-1", "ui-venus-1.5", "ui-venus-2"), venus),
    }[family]


# The image that is sent of a 1920x1080 screen, and where (500, 500) and (1, 1) then land.
LANDINGS = {
    "gui-gym": ((1920, 1080), (500, 500), (1, 1)),
    "pyautogui": ((1920, 1080), (500, 500), (1, 1)),
    "openadapt": ((1920, 1080), None, (1919, 1079)),
    "qwen2.5-vl": ((1932, 1092), (497, 495), (1, 1)),
    "qwen3-vl": ((1920, 1088), (960, 540), (1, 1)),
    "qwen3.5": ((1920, 1088), (960, 540), (1, 1)),
    "ui-tars-1": ((1932, 1092), (960, 540), (1, 1)),
    "ui-tars-1.5": ((1932, 1092), (497, 495), (1, 1)),
    "scalecua": ((1932, 1092), (497, 495), (1, 1)),
    "ui-venus-1": ((1932, 1092), (497, 495), (1, 1)),
    "ui-venus-1.5": ((1920, 1088), (960, 540), (1, 1)),
    "ui-venus-2": ((1920, 1088), (960, 540), (1, 1)),
}


@pytest.mark.parametrize("name", DIALECTS)
def test_the_same_numbers_land_where_the_dialect_declares(name):
    image, *landings = LANDINGS[name.removesuffix("-mobile")]
    assert DIALECTS[name].coordinates.image_size(HD) == image
    for number, landing in zip((500, 1), landings, strict=True):
        [action] = DIALECTS[name].parse(clicking(name, number, number), HD)
        assert action.point == landing if landing else "off the screen" in action.reason


@pytest.mark.parametrize(
    ("screen", "factor", "least", "most", "image"),
    [
        ((1080, 2400), 28, 3136, 12845056, (1092, 2408)),
        ((1920, 1080), 28, 3136, 1003520, (1316, 728)),
        ((1080, 2400), 28, 3136, 2109744, (952, 2156)),
        ((1920, 1080), 28, 3136, 2007040, (1876, 1036)),
        ((160, 210), 28, 78400, 12845056, (252, 336)),
        ((1280, 720), 32, 65536, 16777216, (1280, 704)),
    ],
)
def test_images_have_the_size_that_qwens_processor_would_give(screen, factor, least, most, image):
    space = Coordinates(factor=factor, min_pixels=least, max_pixels=most)
    assert space.image_size(Size(*screen)) == space.image_size(Size(*image)) == image


@pytest.mark.full
@pytest.mark.parametrize("name", ["qwen2.5-vl", "qwen3-vl", "ui-tars-1.5", "scalecua"])
def test_qwens_own_processor_agrees_and_leaves_the_image_alone(name):
    from transformers.models.qwen2_vl.image_processing_qwen2_vl import smart_resize

    space = DIALECTS[name].coordinates
    limits = space.factor, space.min_pixels, space.max_pixels
    for screen in itertools.product(range(100, 5200, 53), repeat=2):
        image = space.image_size(Size(*screen))
        assert image == smart_resize(*screen, *limits) == smart_resize(*image, *limits)


TARGET = """<body style="margin:0; height:100vh" onclick="seen = [event.clientX, event.clientY]">
<button style="position:absolute; left:290px; top:220px; width:20px; height:20px; border:0;
  background:#f00"></button>"""


@pytest.mark.parametrize("name", [name for name in DIALECTS if not name.endswith("-mobile")])
def test_a_click_on_what_the_resized_image_shows_reaches_it(name, make, warm_browser):
    screen = make("gui/Task-v0", task=page_task(TARGET), size=(400, 300))
    played = Played(DialectActions(screen, name, min_pixels=1, max_pixels=60_000))
    height, width, _ = played.pixels.shape
    rows, columns = (played.pixels[..., 1] < 128).nonzero()
    x, y = round(columns.mean()), round(rows.mean())
    assert width < 300
    assert played.find("button").box.center == pytest.approx((x, y), abs=1)
    if scale := DIALECTS[name].coordinates.scale:
        x, y = round(x / width * scale, 3), round(y / height * scale, 3)
    assert played.do(clicking(name, x, y)).seen == pytest.approx([300, 230], abs=2)


@pytest.mark.parametrize("device_scale", [1, 2])
def test_a_tall_screen_shown_small_is_clicked_at_the_same_spot(device_scale, make, warm_browser):
    task = page_task(TARGET)
    layout = Size(1440 // device_scale, 3040 // device_scale)
    task = replace(task, start=replace(task.start, layout=layout))
    screen = make("gui/Task-v0", task=task, size=(1440, 3040))
    played = Played(DialectActions(screen, "pyautogui", max_side=1280))
    assert played.pixels.shape == (1280, 606, 3)
    played.do("pyautogui.click(414, 1069)")
    assert [each * device_scale for each in played.seen] == pytest.approx([984, 2539], abs=2)


@pytest.mark.parametrize(
    ("dialect", "reply", "expected"),
    [
        ("gui-gym", 'click(id=3)\ntype(text="Action: done()")', 'click(id=3); type(text="Action: done()")'),
        ("gui-gym", "Thought: a\nAction: back()\nThought: b\nAction: home()", "back(); home()"),
        ("gui-gym", "<think>Action: done()</think>\n```\nback()\n```", "back()"),
        ("gui-gym", "I go back. **Action:** `back()`", "back()"),
        ("openadapt", "Action: click(0.29, 0.5).", "click(x=556, y=540)"),
        ("openadapt", 'Action: TYPE(text="a\\n")\r\nAction: DONE()', 'type(text="a\\n"); done()'),
        ("openadapt", 'Action: KEY(key="s", modifiers=["ctrl"])', 'key(keys="ctrl+s")'),
        ("openadapt", 'Action: ANSWER(answer="42")', 'done(answer="42")'),
        ("qwen3-vl", tool("mouse_move", coordinate=[0, 0]) + tool("left_click_drag", coordinate=[1000, 1000]), "move(x=0, y=0); drag(x=0, y=0, to_x=1919, to_y=1079)"),
        ("qwen3-vl", tool("scroll", pixels=-7) + tool("hscroll", pixels=500), 'scroll(amount=7); scroll(direction="right", amount=100)'),
        ("qwen3-vl", tool("key", keys=["Control_L", "Page_Down"]), 'key(keys="ctrl+pagedown")'),
        ("qwen3-vl", tool("terminate", status="failure").removesuffix("</tool_call>"), "fail()"),
        ("qwen3-vl", tool("answer", text=42), 'done(answer="42")'),
        ("qwen3.5", tagged("type", text="[1]\n") + tagged("key", keys='["ctrl", "a"]'), 'type(text="[1]\\n"); key(keys="ctrl+a")'),
        ("qwen3.5", tagged("double_click", coordinate=[0, 0], text="ctrl+shift"), 'key_down(key="ctrl"); key_down(key="shift"); click(x=0, y=0, count=2); key_up(key="shift"); key_up(key="ctrl")'),
        ("qwen3-vl-mobile", tool("swipe", coordinate=[500, 500], coordinate2=[500, 100]) + tool("system_button", button="Back"), "drag(x=960, y=540, to_x=960, to_y=108); back()"),
        ("ui-tars-1", "Action: click(start_box='[400, 400, 600, 600]')", "click(x=960, y=540)"),
        ("ui-tars-1", "Action: right_single(point='<point>500 500</point>'", 'click(x=960, y=540, button="right")'),
        ("ui-tars-1", "Action: type(content='it's, (a)\\n')\n\nhotkey(key='ctrl s')", 'type(text="it\'s, (a)\\n"); key(keys="ctrl+s")'),
        ("ui-tars-1", "Action: type(content='C:\\docs\nnext')", 'type(text="C:\\\\docs\\nnext")'),
        ("ui-tars-1", "Reflection: x\nAction_Summary: y\nAction: scroll(start_box='(0,0)', direction='up')", 'scroll(x=0, y=0, direction="up", amount=5)'),
        ("ui-tars-1-mobile", "Action: scroll(start_box='(0,500)', end_box='(0,0)')", "drag(x=0, y=540, to_x=0, to_y=0)"),
        ("ui-tars-1.5", "Action: wait()\n\ncall_user()", "wait(seconds=5); fail()"),
        ("scalecua", '<action>\nwrite(message="a, (b)")\nscroll(clicks=-2)\n</action>', 'type(text="a, (b)"); scroll(amount=2)'),
        ("scalecua", '<action>swipe(direction="up", amount=0.5)</action>', "scroll(amount=14)"),
        ("scalecua", "<action>swipe(from_coord=(0, 405), to_coord=(0, 0))</action>", "scroll(x=0, y=401, amount=10)"),
        ("scalecua", '<action>terminate(status="success", info=None)</action>', "done()"),
        ("ui-venus-1.5-mobile", "<action>CallUser(content='7')</action>", 'done(answer="7")'),
        ("ui-venus-2", "<action>Sequence(actions=[Hover(box=(999, 0)), Click(), Swipe(amount=-4, axis='vertical')])</action>", "move(x=1919, y=0); click(x=1919, y=0); scroll(x=1919, y=0, amount=4)"),
        ("pyautogui", "```python\npyautogui.press(['tab', 'esc'], presses=2)\ntime.sleep(.5)\n```\nDONE", 'key(keys="tab"); key(keys="escape"); key(keys="tab"); key(keys="escape"); wait(seconds=0.5); done()'),
        ("pyautogui", "pyautogui.moveTo((5, 5)); pyautogui.dragRel(10, -5, 0.2); pyautogui.hotkey('ctrlleft', '+')", 'move(x=5, y=5); drag(x=5, y=5, to_x=15, to_y=0); key(keys="ctrl+plus")'),
        ("pyautogui", "```\npyautogui.typewrite(['a', 'enter'])\n```\nand\n```FAIL```", 'key(keys="a"); key(keys="enter"); fail()'),
    ],
)  # fmt: skip
def test_replies_become_all_of_their_actions(dialect, reply, expected):
    assert read(dialect, reply) == expected


@pytest.mark.parametrize("name", [*(name for name in DIALECTS if "qwen" not in name), "planner"])
def test_every_action_that_a_prompt_offers_is_understood(name):
    dialect = DIALECTS.get(name, DESCRIPTIONS)
    _, examples, _, form = dialect.system_prompt(HD).split("\n\n")
    for example in examples.splitlines():
        call = re.sub(
            r"\b[xy](2)?\b(?!=)",
            lambda found: "0" if found[1] else "1",
            example.partition("  #")[0],
        )
        parsed = dialect.parse(
            form.replace("the action", call),
            HD,
            (0, 0),
            None if name in DIALECTS else lambda _: (0, 0),
        )
        assert not isinstance(parsed[0], Refused), parsed


@pytest.mark.parametrize("name", [name for name in DIALECTS if "qwen" in name])
def test_qwens_prompt_states_the_space_and_shows_a_call_that_is_understood(name):
    prompt = DIALECTS[name].system_prompt(HD)
    function = json.loads(prompt.split("\n")[2])["function"]
    assert ("1932x1092" if "2.5" in name else "1000x1000") in function["description"]
    assert read(name, prompt) == "wait()"


MALFORMED = [
    ("ui-tars-1.5", "Action: click(start_box='=')", "two numbers"),
    ("ui-tars-1.5", "Action: click(start_box=)", "expected calls"),
    ("ui-tars-1.5", "Thought: I have finished()", "expected calls"),
    ("ui-tars-1.5", "Action: finished(content='cut o", "expected calls"),
    ("ui-tars-1.5", "Action: type(content='it's') click(start_box='(1,1)')", "expected calls"),
    ("ui-tars-1.5", "Action: type(content='a')\n\nhotkey(key='ctrl entr')", "did you mean 'enter'"),
    ("qwen3-vl", tool("terminate", status="success")[:-20], "not valid JSON"),
    ("qwen3-vl", tool("wait", time=10**9), "time: Input should be less than or equal to 60"),
    ("qwen3-vl", tool("left_click", coordinates=[1, 1]), "did you mean 'coordinate'"),
    ("qwen3-vl", tool("left_click", coordinate=[float("nan"), 1]), "two numbers"),
    ("qwen3-vl", tool("left_click", coordinate=[1001, 1]), "ends at (1000, 1000)"),
    ("qwen3-vl", tool("left_click"), "say where"),
    ("qwen3-vl", "<think>" + tool("terminate", status="success"), "no action"),
    ("qwen3.5", tagged("type", text="a")[:-30], "whole <function>"),
    ("scalecua", "<action>terminate()", "</action> is missing"),
    ("openadapt", "Action: DONE_SOON()", "unknown action"),
    ("gui-gym", 'type(text="a")\nclick(x=, y=1)', "expected key=number"),
    ("pyautogui", "for _ in range(3):\n    pyautogui.write('a')", "only calls"),
    ("pyautogui", "pyautogui.write(open('made', 'w').name)", "as a literal"),
    ("pyautogui", "os.write('a')", "only calls"),
    ("pyautogui", "pyautogui.press('a', presses=64); pyautogui.press('a')", "at most 64"),
    ("pyautogui", "(" * 5000, "expected calls"),
    ("pyautogui", "a" * 200_000, "at most 100000"),
    *((name, "", "no action") for name in DIALECTS),
]


@pytest.mark.parametrize(("dialect", "reply", "reason"), MALFORMED, ids=lambda value: value[:30])
def test_an_unusable_reply_does_nothing_spends_a_step_and_is_explained(dialect, reply, reason):
    played = Played(DialectActions(switch_env(max_steps=2), dialect, min_pixels=1))
    error = played.try_to(reply)
    assert reason in error
    assert "\n" not in error
    assert (played.seen, played.terminated, played.truncated) == (set(), False, False)
    played.try_to(reply)
    assert played.truncated


@pytest.mark.filterwarnings("ignore:.*invalid escape sequence")
def test_a_damaged_click_never_raises_and_never_ends_the_episode(count):
    noises = st.text(st.sampled_from("()[]{}'\",=\\\n\0 -.9e<>*`x\ud800é"), max_size=5)

    @fuzz(
        count(50, 1000),
        st.sampled_from(list(DIALECTS)),
        st.integers(0, 200),
        st.integers(0, 9),
        noises,
    )
    def _(name, start, length, noise):
        reply = clicking(name, 1, 1)
        start %= len(reply)
        [action] = DIALECTS[name].parse(reply[:start] + noise + reply[start + length :], HD)
        assert not isinstance(action, Done | Fail)
        str(action).encode()


def test_the_wrapper_adds_up_a_replys_rewards_and_stops_at_the_end():
    played = Played(DialectActions(switch_env(), "pyautogui"))
    played.do("write('a'); write('b'); DONE; write('x')")
    assert (played.reward, played.terminated, played.seen) == (1, True, {"a", "b"})


def test_mistakes_in_naming_a_dialect_are_explained():
    with pytest.raises(ConfigError, match=r"did you mean 'ui-tars-1\.5'"):
        load_dialect("uitars-1.5")
    with pytest.raises(ConfigError, match="did you mean 'max_pixels'"):
        load_dialect("UI-TARS-1.5", max_pixel=1)
