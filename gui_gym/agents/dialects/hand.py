"""What models can ask for, and the actions that each request becomes."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, FiniteFloat, validate_call

from gui_gym import actions
from gui_gym.actions import Action
from gui_gym.agents.dialects.coordinates import Point
from gui_gym.controllers.scaling import points_of
from gui_gym.elements import Size
from gui_gym.errors import ActionError
from gui_gym.keys import canonical_key
from gui_gym.parsing import parse_action

MOST_ACTIONS = 64
"""In one reply."""

_NOTCH_PIXELS, _MOST_NOTCHES = 40, 100
_KEY_WORD = re.compile(r"(?:page|arrow) \w+|[^\s+]+|(?<![^\s+])\+$", re.IGNORECASE)
_SIDE = re.compile(r"^kp_|_[lr]$|^(ctrl|alt|shift|win|option)(?:left|right)$")
_KEY_ALIASES = {
    "\n": "enter",
    "\t": "tab",
    "prior": "pageup",
    "next": "pagedown",
    "period": ".",
    "comma": ",",
    "slash": "/",
    "backslash": "\\",
    "equal": "=",
    "semicolon": ";",
    "apostrophe": "'",
    "grave": "`",
    "bracketleft": "[",
    "bracketright": "]",
}
_BUTTON_ALIASES = {"primary": "left", "secondary": "right", "wheel": "middle"}


def _key_names(written: Any) -> list[str]:
    """Read "ctrl+s", "ctrl s" or a list, with the names of X11 and of pyautogui."""
    if isinstance(written, str) and written.startswith('["'):
        written = json.loads(written)
    if isinstance(written, list | tuple):
        return [name for each in written for name in _key_names(each)]
    names = _KEY_WORD.findall(str(written)) or [str(written)]
    names = [_SIDE.sub(r"\1", name.lower()) for name in names]
    return [canonical_key(_KEY_ALIASES.get(name, name)) for name in names]


def _folded(word: Any) -> str:
    return str(word).lower()


def _button_name(word: Any) -> str:
    return _BUTTON_ALIASES.get(_folded(word), _folded(word))


Keys = Annotated[tuple[str, ...], BeforeValidator(_key_names), Field(max_length=MOST_ACTIONS)]
Modifiers = Annotated[Keys, BeforeValidator(lambda written: written or ())]
Direction = Annotated[Literal["up", "down", "left", "right"], BeforeValidator(_folded)]
Button = Annotated[actions.Button, BeforeValidator(_button_name)]
Repeats = Annotated[int, Field(ge=1, le=MOST_ACTIONS)]

_checked = validate_call(config=ConfigDict(coerce_numbers_to_str=True))


class Hand:
    """Collects the actions of one reply. A place that is left out is where the pointer is.

    Args:
        aim: Turns a place, as the model wrote it, into a pixel of the screen.
        screen: The screen's size.
        pointer: Where earlier actions left the pointer.
        touch: Whether a swipe is a finger's, and not a request to scroll.
    """

    def __init__(
        self, aim: Callable[[Any], Point], screen: Size, pointer: Point | None, touch: bool
    ) -> None:
        self.actions: list[Action] = []
        self._aim, self._screen, self._pointer, self._touch = aim, screen, pointer, touch

    @_checked
    def action(self, text: str) -> None:
        action = parse_action(text)
        update: dict[str, int] = {}
        for fields, point in points_of(action).items():
            update.update(zip(fields, self._aim(point), strict=True))
        self._add(action.model_copy(update=update))

    @_checked
    def click(
        self,
        at: Any = None,
        button: Button | Literal["back"] = "left",
        count: int = 1,
        held: Modifiers = (),
    ) -> None:
        if button == "back":
            self.back()
            return
        with self._holding(held):
            self._add(actions.Click(**self._target(at), button=button, count=count))

    @_checked
    def move(self, at: Any, held: Modifiers = ()) -> None:
        with self._holding(held):
            self._add(actions.Move(**self._target(at)))

    @_checked
    def move_by(self, right: int = 0, down: int = 0) -> None:
        x, y = self._place(None)
        self._add(actions.Move(x=x + right, y=y + down))

    @_checked
    def long_press(self, at: Any) -> None:
        self._add(actions.LongPress(**self._target(at)))

    @_checked
    def drag(
        self, to: Any, at: Any = None, button: Literal["left"] = "left", held: Modifiers = ()
    ) -> None:
        start, (x, y) = self._target(at), self._aim(to)
        with self._holding(held):
            self._add(actions.Drag(**start, to_x=x, to_y=y))

    @_checked
    def drag_by(self, right: int = 0, down: int = 0, button: Literal["left"] = "left") -> None:
        x, y = self._place(None)
        self._add(actions.Drag(x=x, y=y, to_x=x + right, to_y=y + down))

    @_checked
    def drag_along(
        self, path: Annotated[list[Any], Field(min_length=2)], held: Modifiers = ()
    ) -> None:
        if len(path) == 2:
            self.drag(path[1], path[0], held=held)
            return
        with self._holding(held):
            self.mouse_down(path[0])
            for place in path[1:]:
                self.move(place)
            self.mouse_up()

    @_checked
    def mouse_down(self, at: Any = None, button: Button = "left") -> None:
        if at is not None:
            self.move(at)
        self._add(actions.MouseDown(button=button))

    @_checked
    def mouse_up(self, at: Any = None, button: Button = "left") -> None:
        if at is not None:
            self.move(at)
        self._add(actions.MouseUp(button=button))

    @_checked
    def scroll(
        self,
        direction: Direction | None = None,
        amount: Annotated[FiniteFloat, Field(gt=0)] = 5,
        at: Any = None,
        to: Any = None,
        held: Modifiers = (),
    ) -> None:
        """Reveal what lies in `direction`, or swipe if the model gave a path."""
        if to is not None:
            self.swipe(at, to)
            return
        if direction is None:
            raise ActionError("a scroll needs a direction")
        target = self._target(at) if at is not None or self._pointer else {}
        notches = min(max(round(amount), 1), _MOST_NOTCHES)
        with self._holding(held):
            self._add(actions.Scroll(**target, direction=direction, amount=notches))

    @_checked
    def wheel(
        self, up: FiniteFloat = 0, right: FiniteFloat = 0, at: Any = None, held: Modifiers = ()
    ) -> None:
        """Scroll by signed notches."""
        if not (up or right):
            raise ActionError("a scroll needs an amount other than 0")
        if up:
            self.scroll("up" if up > 0 else "down", abs(up), at, held=held)
        if right:
            self.scroll("right" if right > 0 else "left", abs(right), at, held=held)

    @_checked
    def wheel_along(
        self,
        amount: FiniteFloat,
        axis: Literal["vertical", "horizontal"] = "vertical",
        at: Any = None,
    ) -> None:
        up, right = (amount, 0.0) if axis == "vertical" else (0.0, amount)
        self.wheel(up, right, at)

    @_checked
    def scroll_pixels(
        self, right: FiniteFloat = 0, down: FiniteFloat = 0, at: Any = None, held: Modifiers = ()
    ) -> None:
        self.wheel(-down / _NOTCH_PIXELS, right / _NOTCH_PIXELS, at, held)

    @_checked
    def swipe(
        self,
        at: Any = None,
        to: Any = None,
        direction: Direction = "up",
        share: Annotated[float, Field(gt=0, le=1)] = 0.5,
    ) -> None:
        """Move the content as a finger would: along a path, or by a share of the screen."""
        if to is None:
            width, height = (side * share for side in self._screen)
            right = {"left": width, "right": -width}.get(direction, 0)
            self.scroll_pixels(right, {"up": height, "down": -height}.get(direction, 0), at)
        elif self._touch:
            self.drag(to, at)
        else:
            (x, y), (to_x, to_y) = self._place(at), self._aim(to)
            is_sideways = abs(x - to_x) > abs(y - to_y)
            self.scroll_pixels(*((x - to_x, 0) if is_sideways else (0, y - to_y)), at)

    @_checked
    def write(self, text: str | list[str]) -> None:
        """Type a text, or press a list of keys."""
        if isinstance(text, str):
            self._add(actions.Type(text=text))
        else:
            self.press(text)

    @_checked
    def chord(self, keys: Keys, repeats: Repeats = 1) -> None:
        self._add(*[actions.Key(keys="+".join(keys))] * repeats)

    @_checked
    def press(self, keys: str | list[str], repeats: Repeats = 1) -> None:
        """Press keys one after another."""
        for each in ([keys] if isinstance(keys, str) else keys) * repeats:
            self.chord((each,))

    @_checked
    def key_down(self, keys: Keys) -> None:
        self._add(*(actions.KeyDown(key=key) for key in keys))

    @_checked
    def key_up(self, keys: Keys) -> None:
        self._add(*(actions.KeyUp(key=key) for key in reversed(keys)))

    @_checked
    def hold(self, keys: Keys, seconds: float) -> None:
        with self._holding(keys):
            self.wait(seconds)

    @_checked
    def wait(self, seconds: float = 1) -> None:
        self._add(actions.Wait(seconds=seconds))

    @_checked
    def open_app(self, name: str) -> None:
        self._add(actions.OpenApp(name=name))

    @_checked
    def goto(self, url: str) -> None:
        self._add(actions.Goto(url=url))

    def back(self) -> None:
        self._add(actions.Back())

    def home(self) -> None:
        self._add(actions.Home())

    @_checked
    def system_button(
        self, button: Annotated[Literal["back", "home", "enter"], BeforeValidator(_folded)]
    ) -> None:
        buttons = {"back": actions.Back(), "home": actions.Home()}
        self._add(buttons.get(button) or actions.Key(keys=button))

    @_checked
    def finish(self, text: str = "", status: Literal["success", "failure"] = "success") -> None:
        self._add(actions.Done(answer=text) if status == "success" else actions.Fail(reason=text))

    def _place(self, at: Any) -> Point:
        if at is not None:
            return self._aim(at)
        if self._pointer is None:
            raise ActionError("say where: the pointer has not been anywhere yet")
        return self._pointer

    def _target(self, at: Any) -> dict[str, Any]:
        return dict(zip("xy", self._place(at), strict=True))

    @contextmanager
    def _holding(self, keys: tuple[str, ...]) -> Iterator[None]:
        self.key_down(keys)
        yield
        self.key_up(keys)

    def _add(self, *added: Action) -> None:
        for action in added:
            self.actions.append(action)
            self._pointer = pointer_after(action, self._pointer)
        if len(self.actions) > MOST_ACTIONS:
            raise ActionError(f"a reply may make at most {MOST_ACTIONS} actions")


def pointer_after(action: Action, before: Point | None) -> Point | None:
    """Return where an action leaves the pointer."""
    points = [(int(x), int(y)) for x, y in points_of(action).values()]
    return points[-1] if points else before
