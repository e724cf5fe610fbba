"""Dialects that any model can be asked to write: gui-gym's own, OpenAdapt's, and pyautogui."""

from gui_gym.agents.dialects.coordinates import Coordinates
from gui_gym.agents.dialects.dialect import Dialect, Verb, prompt_of
from gui_gym.agents.dialects.hand import Hand
from gui_gym.agents.dialects.reading import action_lines, fenced_code, labelled_calls

THOUGHT_AND_ACTION = "Thought: your reasons, in brief\nAction: the action"
UNAIMED_EXAMPLES = """type(text="text")  # into the focused field; \\n is Enter
key(keys="ctrl+s")
wait(seconds=1)
done(answer="the answer, if the task asks for one")
fail(reason="why the task cannot be done")"""

_OWN_EXAMPLES = """click(x=x, y=y)  # may add button="right" or count=2
click(id=1)  # an id of the screen's list can stand for x and y in any action
move(x=x, y=y)
long_press(x=x, y=y)
drag(x=x, y=y, to_x=x2, to_y=y2)
scroll(direction="down", amount=3, x=x, y=y)
back()"""

_OPENADAPT = {
    "CLICK": Verb(Hand.click, "x=at y=at"),
    "DOUBLE_CLICK": Verb(Hand.click, "x=at y=at", count=2),
    "RIGHT_CLICK": Verb(Hand.click, "x=at y=at", button="right"),
    "HOVER": Verb(Hand.move, "x=at y=at"),
    "DRAG": Verb(Hand.drag, "x=at y=at end_x=to end_y=to"),
    "SCROLL": Verb(Hand.scroll, "direction amount x=at y=at"),
    "TYPE": Verb(Hand.write, "text"),
    **dict.fromkeys(("KEY", "HOTKEY"), Verb(Hand.chord, "modifiers=keys key=keys keys")),
    "GOTO": Verb(Hand.goto, "url"),
    "BACK": Verb(Hand.back),
    "WAIT": Verb(Hand.wait, "seconds"),
    **dict.fromkeys(("DONE", "ANSWER"), Verb(Hand.finish, "answer=text text")),
    "FAIL": Verb(Hand.finish, "reason=text", status="failure"),
}
_OPENADAPT_EXAMPLES = """CLICK(x=x, y=y)
DRAG(x=x, y=y, end_x=x2, end_y=y2)
SCROLL(direction="down")
TYPE(text="text")
KEY(key="enter")
WAIT()
DONE()
ANSWER(text="the answer to the task's question")
FAIL()  # the task cannot be done"""

_POINT = "x=at y=at"
PYAUTOGUI = {
    "click": Verb(Hand.click, f"{_POINT} clicks=count interval= button duration="),
    "doubleClick": Verb(Hand.click, f"{_POINT} interval= button duration=", count=2),
    "tripleClick": Verb(Hand.click, f"{_POINT} interval= button duration=", count=3),
    "leftClick": Verb(Hand.click, f"{_POINT} interval= duration="),
    "rightClick": Verb(Hand.click, f"{_POINT} interval= duration=", button="right"),
    "middleClick": Verb(Hand.click, f"{_POINT} interval= duration=", button="middle"),
    "moveTo": Verb(Hand.move, f"{_POINT} duration="),
    "dragTo": Verb(Hand.drag, "x=to y=to duration= tween= button"),
    "mouseDown": Verb(Hand.mouse_down, f"{_POINT} button"),
    "mouseUp": Verb(Hand.mouse_up, f"{_POINT} button"),
    "scroll": Verb(Hand.wheel, f"clicks=up {_POINT}"),
    "hscroll": Verb(Hand.wheel, f"clicks=right {_POINT}"),
    **dict.fromkeys(("write", "typewrite"), Verb(Hand.write, "message=text interval=")),
    "press": Verb(Hand.press, "keys presses=repeats interval="),
    "hotkey": Verb(Hand.chord, "*keys args=keys interval="),
    "keyDown": Verb(Hand.key_down, "key=keys"),
    "keyUp": Verb(Hand.key_up, "key=keys"),
}
_OFFSET = "xOffset=right yOffset=down duration= tween="
_SCRIPT = {
    **PYAUTOGUI,
    **dict.fromkeys(("move", "moveRel"), Verb(Hand.move_by, _OFFSET)),
    **dict.fromkeys(("drag", "dragRel"), Verb(Hand.drag_by, f"{_OFFSET} button")),
    **dict.fromkeys(("sleep", "WAIT"), Verb(Hand.wait, "seconds")),
    "DONE": Verb(Hand.finish, "answer=text"),
    "FAIL": Verb(Hand.finish, "reason=text", status="failure"),
}
_SCRIPT_EXAMPLES = """pyautogui.click(x, y)  # also doubleClick, rightClick and moveTo
pyautogui.dragTo(x2, y2)  # from the pointer
pyautogui.scroll(-5, x, y)  # negative is down
pyautogui.write("text")
pyautogui.press("enter")
pyautogui.hotkey("ctrl", "c")
WAIT
DONE  # or DONE("the answer"), if the task asks for one
FAIL  # the task cannot be done"""
_SCRIPT_FORM = (
    "Your reasons, in brief, then plain calls with literal arguments:\n```python\nthe action\n```"
)

DIALECTS = {
    "gui-gym": Dialect(
        action_lines,
        {"action": Verb(Hand.action, "text")},
        prompt=prompt_of(THOUGHT_AND_ACTION, _OWN_EXAMPLES, UNAIMED_EXAMPLES),
    ),
    "openadapt": Dialect(
        labelled_calls,
        _OPENADAPT,
        Coordinates(scale=1),
        prompt_of(THOUGHT_AND_ACTION, _OPENADAPT_EXAMPLES),
    ),
    "pyautogui": Dialect(fenced_code, _SCRIPT, prompt=prompt_of(_SCRIPT_FORM, _SCRIPT_EXAMPLES)),
}
