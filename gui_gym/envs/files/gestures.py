"""The PyAutoGUI lines in task files, as actions. They are parsed, never run."""

import ast
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from gui_gym import actions
from gui_gym.actions import Action

MOST_GESTURES = 1000
"""In one command. A longer one is left to a VM."""

_GESTURES: dict[str, Callable[..., Iterable[Action]]] = {
    "time.sleep": lambda _: [],
    "pyautogui.hotkey": lambda *keys: [actions.Key(keys="+".join(keys))],
    "pyautogui.press": lambda keys, presses=1, interval=0: (
        actions.Key(keys=key)
        for _ in range(presses if keys else 0)
        for key in ([keys] if isinstance(keys, str) else keys)
    ),
    "pyautogui.write": lambda message, interval=0: [actions.Type(text=message)],
    "pyautogui.typewrite": lambda message, interval=0: [actions.Type(text=message)],
    "pyautogui.click": lambda x, y: [actions.Click(x=x, y=y)],
    "pyautogui.doubleClick": lambda x, y: [actions.Click(x=x, y=y, count=2)],
    "pyautogui.mouseDown": lambda: [actions.MouseDown()],
    "pyautogui.mouseUp": lambda: [actions.MouseUp()],
    "pyautogui.scroll": lambda clicks: [
        actions.Scroll(direction="up" if clicks > 0 else "down", amount=abs(clicks))
    ],
}


def gestures_of(command: str | Sequence[str]) -> list[Action] | None:
    """Return the actions of `python -c "..."`, or `None` if it does anything else."""
    match command:
        case ["python" | "python3", "-c", str(source)]:
            try:
                found = (each for line in ast.parse(source).body for each in _actions_of(line))
                gestures = list(islice(found, MOST_GESTURES + 1))
            except SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError:
                return None
            return gestures if len(gestures) <= MOST_GESTURES else None
    return None


def _actions_of(line: ast.stmt) -> Iterable[Action]:
    match line:
        case ast.Import(names) if all(each.name in ("pyautogui", "time") for each in names):
            return []
        case ast.Assign([target]) if ast.unparse(target) == "pyautogui.FAILSAFE":
            return []
        case ast.Expr(ast.Call(function, arguments, keywords)) if (
            ast.unparse(function) in _GESTURES
        ):
            named = {str(each.arg): ast.literal_eval(each.value) for each in keywords}
            return _GESTURES[ast.unparse(function)](*map(ast.literal_eval, arguments), **named)
    raise ValueError("not a gesture")
