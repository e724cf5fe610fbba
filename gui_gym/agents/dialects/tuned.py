"""Models that were tuned to work a screen: UI-TARS, ScaleCUA and UI-Venus."""

from collections.abc import Callable, Mapping

from gui_gym.agents.dialects.coordinates import Coordinates
from gui_gym.agents.dialects.dialect import Dialect, Verb, prompt_of
from gui_gym.agents.dialects.hand import Hand
from gui_gym.agents.dialects.qwen import GRID, RESIZED_PIXELS
from gui_gym.agents.dialects.reading import Call, labelled_calls, tagged_calls
from gui_gym.agents.dialects.scripts import PYAUTOGUI

_AT = "start_box=at point=at"
_PATH = "start_box=at end_box=to start_point=at end_point=to"
_TARS = {
    "click": Verb(Hand.click, _AT),
    "left_double": Verb(Hand.click, _AT, count=2),
    "right_single": Verb(Hand.click, _AT, button="right"),
    "long_press": Verb(Hand.long_press, f"{_AT} time="),
    "drag": Verb(Hand.drag, _PATH),
    "scroll": Verb(Hand.scroll, f"{_PATH} point=at direction"),
    "hotkey": Verb(Hand.chord, "key=keys"),
    "type": Verb(Hand.write, "content=text"),
    "open_app": Verb(Hand.open_app, "app_name=name"),
    "press_home": Verb(Hand.home),
    "press_back": Verb(Hand.back),
    "wait": Verb(Hand.wait, seconds=5),
    "finished": Verb(Hand.finish, "content=text"),
    "call_user": Verb(Hand.finish, status="failure"),
}
_TARS_FORM = "Thought: what you see, and why you act\nAction: the action"
_TARS_BOX = "start_box='<|box_start|>(x,y)<|box_end|>'"
_TARS_ANYWHERE = f"""click({_TARS_BOX})
drag({_TARS_BOX}, end_box='<|box_start|>(x2,y2)<|box_end|>')
scroll({_TARS_BOX}, direction='down')  # or up, left, right
type(content='text')  # end it with \\n to press Enter
wait()
finished(content='the answer, if the task asks for one')
call_user()  # the task cannot be done"""
_TARS_DESKTOP = f"""left_double({_TARS_BOX})
right_single({_TARS_BOX})
hotkey(key='ctrl c')"""
_TARS_MOBILE = f"""long_press({_TARS_BOX})
open_app(app_name='name')
press_home()
press_back()"""

_SCALECUA = {
    **PYAUTOGUI,
    "click": Verb(Hand.click, "x=at y=at clicks=count button"),
    "doubleClick": Verb(Hand.click, "x=at y=at button", count=2),
    "dragTo": Verb(Hand.drag, "x=to y=to button"),
    "swipe": Verb(Hand.swipe, "from_coord=at to_coord=to direction amount=share"),
    "long_press": Verb(Hand.long_press, "x=at y=at duration="),
    "open_app": Verb(Hand.open_app, "app_name=name"),
    "navigate_home": Verb(Hand.home),
    "navigate_back": Verb(Hand.back),
    "wait": Verb(Hand.wait, "seconds", seconds=3),
    "response": Verb(Hand.finish, "answer=text"),
    "terminate": Verb(Hand.finish, "status info=text"),
    "call_user": Verb(Hand.finish, status="failure"),
}
_SCALECUA_FORM = "<operation>the step, in a sentence</operation>\n<action>\nthe action\n</action>"
_SCALECUA_ANYWHERE = """click(x=x, y=y)
write(message="text")
wait(seconds=3)
response(answer="the answer to the task's question")
terminate(status="success")  # or "failure", if the task cannot be done"""
_SCALECUA_DESKTOP = """doubleClick(x=x, y=y)
rightClick(x=x, y=y)
moveTo(x=x, y=y)
dragTo(x=x2, y=y2)  # from the pointer
scroll(clicks=-5, x=x, y=y)  # negative is down
press(keys="enter", presses=1)
hotkey("ctrl", "c")"""
_SCALECUA_MOBILE = """swipe(from_coord=(x, y), to_coord=(x2, y2))
long_press(x=x, y=y)
open_app(app_name="name")
navigate_home()
navigate_back()"""

_BOX = "box=at point=at"
_VENUS = {
    "Click": Verb(Hand.click, _BOX),
    "DoubleClick": Verb(Hand.click, _BOX, count=2),
    "TripleClick": Verb(Hand.click, _BOX, count=3),
    "RightClick": Verb(Hand.click, _BOX, button="right"),
    "MiddleClick": Verb(Hand.click, _BOX, button="middle"),
    "MouseDown": Verb(Hand.mouse_down, _BOX),
    "MouseUp": Verb(Hand.mouse_up, _BOX),
    "Hover": Verb(Hand.move, _BOX),
    "LongPress": Verb(Hand.long_press, _BOX),
    "Drag": Verb(Hand.drag, "start=at end=to"),
    "Scroll": Verb(Hand.scroll, "start=at end=to direction"),
    "Type": Verb(Hand.write, "content=text"),
    "Hotkey": Verb(Hand.chord, "keys repeat=repeats"),
    "KeyDown": Verb(Hand.key_down, "keys"),
    "KeyUp": Verb(Hand.key_up, "keys"),
    "PressEnter": Verb(Hand.chord, keys="enter"),
    "PressBack": Verb(Hand.back),
    "PressHome": Verb(Hand.home),
    **dict.fromkeys(("Launch", "LaunchApp"), Verb(Hand.open_app, "app=name")),
    "Wait": Verb(Hand.wait),
    "GetScreenshot": Verb(Hand.wait, seconds=0),
    **dict.fromkeys(("Finished", "Answer", "CallUser"), Verb(Hand.finish, "content=text")),
}
_VENUS_2 = {**_VENUS, "CallUser": Verb(Hand.finish, "content=text", status="failure")}
_VENUS_FORM = "<think>your reasons</think>\n<action>the action</action>"
_VENUS_ANYWHERE = """Drag(start=(x, y), end=(x2, y2))
Type(content='text')
Wait()
Finished(content='the answer, if the task asks for one')"""
_VENUS_BUTTONS = "PressEnter()\nPressBack()\nPressHome()"
_VENUS_1 = f"""Click(box=(x, y))
LongPress(box=(x, y))
Scroll(start=(x, y), end=(x2, y2))  # the path of a finger
Launch(app='name')
{_VENUS_BUTTONS}"""
_VENUS_2_DESKTOP = """Click(box=(x, y))
DoubleClick(box=(x, y))
RightClick(box=(x, y))
Hover(box=(x, y))
Swipe(amount=-5, axis='vertical')  # negative is down
Hotkey(keys=['ctrl', 'c'])
CallUser(content='why the task cannot be done')"""
_VENUS_2_MOBILE = f"""Click(point=(x, y))
LongPress(point=(x, y))
Swipe(start=(x, y), end=(x2, y2))
LaunchApp(app='name')
{_VENUS_BUTTONS}
CallUser(content='why the task cannot be done')"""


def _both(
    name: str,
    read: Callable[[str], list[Call]],
    verbs: Mapping[str, Verb],
    coordinates: Coordinates,
    shown: tuple[str, str, str, str],
    **touch_verbs: Verb,
) -> dict[str, Dialect]:
    form, anywhere, desktop, mobile = shown
    touch_prompt = prompt_of(form, mobile, anywhere)
    return {
        name: Dialect(read, verbs, coordinates, prompt_of(form, desktop, anywhere)),
        f"{name}-mobile": Dialect(read, {**verbs, **touch_verbs}, coordinates, touch_prompt, True),
    }


_TARS_SHOWN = _TARS_FORM, _TARS_ANYWHERE, _TARS_DESKTOP, _TARS_MOBILE
_VENUS_1_SHOWN = _VENUS_FORM, _VENUS_ANYWHERE, _VENUS_1, _VENUS_1
_TARS_PIXELS = RESIZED_PIXELS.but(min_pixels=78_400)

DIALECTS = {
    **_both("ui-tars-1", labelled_calls, _TARS, _TARS_PIXELS.but(scale=1000), _TARS_SHOWN),
    **_both("ui-tars-1.5", labelled_calls, _TARS, _TARS_PIXELS, _TARS_SHOWN),
    **_both(
        "scalecua",
        tagged_calls,
        _SCALECUA,
        RESIZED_PIXELS.but(max_pixels=2_109_744),
        (_SCALECUA_FORM, _SCALECUA_ANYWHERE, _SCALECUA_DESKTOP, _SCALECUA_MOBILE),
    ),
    **_both("ui-venus-1", tagged_calls, _VENUS, RESIZED_PIXELS, _VENUS_1_SHOWN),
    **_both("ui-venus-1.5", tagged_calls, _VENUS, GRID.but(scale=999), _VENUS_1_SHOWN),
    **_both(
        "ui-venus-2",
        tagged_calls,
        {**_VENUS_2, "Swipe": Verb(Hand.wheel_along, "amount axis")},
        GRID.but(scale=999),
        (_VENUS_FORM, _VENUS_ANYWHERE, _VENUS_2_DESKTOP, _VENUS_2_MOBILE),
        Swipe=Verb(Hand.drag, "start=at end=to"),
    ),
}
