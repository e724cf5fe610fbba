"""The typed actions. `str(action)` is the text that `parse_action` reads back."""

import re
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from gui_gym.elements import quote
from gui_gym.keys import canonical_chord, canonical_key

MAX_TEXT_CHARACTERS = 10_000
MAX_WAIT_SECONDS = 60


def _typable(text: str) -> str:
    text = text.replace("\r\n", "\n")
    if control := re.search(r"[\x00-\x08\x0b-\x1f\x7f]", text):
        raise ValueError(f"the control character {control[0]!r} cannot be typed; use key(keys=...)")
    return text


Button = Literal["left", "right", "middle"]
Coordinate = Annotated[float, Field(allow_inf_nan=False)]
Text = Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]
KeyName = Annotated[Text, AfterValidator(canonical_key)]


class Action(BaseModel):
    """Something that an agent does in one step."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    verb: ClassVar[str]

    def __str__(self) -> str:
        arguments = self.model_dump(exclude_defaults=True).items()
        return f"{self.verb}({', '.join(f'{key}={_literal(value)}' for key, value in arguments)})"


def _literal(value: str | float) -> str:
    return quote(value) if isinstance(value, str) else repr(value).removesuffix(".0")


class PointerAction(Action):
    """An action at a target: a point, an element's `id`, or the `name` of one visible element.

    Beside an `id` or a point, `name` is only a label.
    """

    needs_target: ClassVar[bool] = True

    name: Text | None = None
    id: int | None = None
    x: Coordinate | None = None
    y: Coordinate | None = None

    @model_validator(mode="after")
    def _check_target(self) -> Self:
        if (self.x is None) != (self.y is None):
            raise ValueError("a point needs both x and y")
        if self.x is not None and self.id is not None:
            raise ValueError("give either a point or an id, not both")
        if self.needs_target and self.x is None and self.id is None and self.name is None:
            raise ValueError("a target is needed: x= and y=, or id=, or name=")
        return self

    @property
    def point(self) -> tuple[int, int]:
        """The target's pixel. Controllers are only given actions that have one."""
        if self.x is None or self.y is None:
            raise ValueError(f"{self} has not been aimed at a point")
        return int(self.x), int(self.y)


class Click(PointerAction):
    """Click once, twice or three times."""

    verb = "click"
    button: Button = "left"
    count: int = Field(default=1, ge=1, le=3)


class Move(PointerAction):
    """Move the pointer."""

    verb = "move"


class LongPress(PointerAction):
    """Hold the left button, or a finger, for a second."""

    verb = "long_press"


class Drag(PointerAction):
    """Press at the target, move to another point and let go."""

    verb = "drag"
    to_x: Coordinate
    to_y: Coordinate


class Scroll(PointerAction):
    """Turn the wheel by `amount` notches at the target, or at the middle of the screen."""

    verb = "scroll"
    needs_target = False
    direction: Literal["up", "down", "left", "right"] = "down"
    amount: int = Field(default=3, ge=1, le=100)


class Type(Action):
    """Type text. A newline is Enter and a tab is Tab."""

    verb = "type"
    text: Annotated[Text, AfterValidator(_typable)]


class Key(Action):
    """Press a key or a chord, such as "ctrl+s"."""

    verb = "key"
    keys: Annotated[Text, AfterValidator(canonical_chord)]


class MouseDown(Action):
    """Press a button where the pointer is, and hold it."""

    verb = "mouse_down"
    button: Button = "left"


class MouseUp(Action):
    """Let go of a button."""

    verb = "mouse_up"
    button: Button = "left"


class KeyDown(Action):
    """Press a key and hold it."""

    verb = "key_down"
    key: KeyName


class KeyUp(Action):
    """Let go of a key."""

    verb = "key_up"
    key: KeyName


class OpenApp(Action):
    """Start an application by name."""

    verb = "open_app"
    name: Text


class Goto(Action):
    """Open an address that the task allows."""

    verb = "goto"
    url: Text


class Back(Action):
    """Go back one page or screen."""

    verb = "back"


class Home(Action):
    """Go to the task's first page, or the home screen."""

    verb = "home"


class Wait(Action):
    """Let time pass."""

    verb = "wait"
    seconds: float = Field(default=1, ge=0, le=MAX_WAIT_SECONDS)


class Done(Action):
    """End the episode, with an answer if the task asks a question."""

    verb = "done"
    answer: Text = ""


class Fail(Action):
    """End the episode, saying that the task cannot be done."""

    verb = "fail"
    reason: Text = ""


class Refused(Action):
    """What a wrapper passes on for text that it could not use, so that a step is still spent."""

    text: str
    reason: str

    def __str__(self) -> str:
        return self.text


ACTION_TYPES: dict[str, type[Action]] = {
    kind.verb: kind
    for kind in (
        *(Click, Move, LongPress, Drag, Scroll, Type, Key, MouseDown, MouseUp, KeyDown, KeyUp),
        *(OpenApp, Goto, Back, Home, Wait, Done, Fail),
    )
}
