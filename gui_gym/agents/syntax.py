"""The actions that an agent may write on one screen, as a regular expression and as a draw."""

import functools
import re
import string
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from gui_gym.actions import ACTION_TYPES, MAX_WAIT_SECONDS, Button
from gui_gym.config import unknown
from gui_gym.elements import Element, Size, quote
from gui_gym.keys import MODIFIERS, NAMED_KEYS

LABEL_CHARACTERS = 40
"""How much of an element's name an action repeats. The id beside it does the aiming."""

_UNWRITABLE = re.compile("[^\x20-\x7e\xa0-\ud7ff\ue000-\U0001ffff]")
_CHARACTER_KEYS = string.ascii_lowercase + string.digits + string.punctuation.replace("+", "")
KEYS = (*(key for key in NAMED_KEYS if key not in MODIFIERS), "plus", *_CHARACTER_KEYS)


class Rule(NamedTuple):
    """A set of texts."""

    pattern: str
    draw: Callable[[Random], str]
    """Writes one of them, making each choice uniformly."""


def _known_verb(verb: str) -> str:
    if verb not in ACTION_TYPES:
        raise ValueError(unknown("verb", verb, ACTION_TYPES))
    return verb


class Syntax(BaseModel):
    """Which part of the action syntax an agent uses."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    verbs: tuple[Annotated[str, AfterValidator(_known_verb)], ...] = Field(
        ("click", "type", "key", "scroll", "done"), min_length=1
    )
    targets: tuple[Literal["element", "id", "point"], ...] = Field(("element",), min_length=1)
    """`element` is a name with its id. `id` leaves the name out, for a model that has no tree."""

    optional_arguments: bool = False
    """Whether to offer `button`, `count`, `amount` and a place to scroll at."""

    text_characters: int = Field(64, ge=1, le=1000)

    def rule(self, elements: Sequence[Element], size: Size) -> Rule:
        """Return the actions of a screen. None of them is the beginning of another."""
        x, y = number(size.width - 1), number(size.height - 1)
        targets = []
        if "element" in self.targets and elements:
            targets.append(one_of(map(naming, elements)))
        if "id" in self.targets and elements:
            targets.append(one_of(f"id={element.id}" for element in elements))
        if "point" in self.targets or not targets:
            targets.append(series("x=", x, ", y=", y))
        arguments = self._arguments(one_of(targets), series(", to_x=", x, ", to_y=", y))
        return one_of(series(verb, "(", *arguments[verb], ")") for verb in self.verbs)

    def _arguments(self, target: Rule, destination: Rule) -> dict[str, Sequence[Rule | str]]:
        def option(*parts: Rule | str) -> Rule | str:
            return one_of(["", series(*parts)]) if self.optional_arguments else ""

        text = quoted_text(self.text_characters)
        button, direction, key, chord, amount = _on_every_screen()
        return {
            "click": [target, option(", button=", button), option(", count=", one_of("123"))],
            "move": [target],
            "long_press": [target],
            "drag": [target, destination],
            "scroll": ["direction=", direction, option(", amount=", amount), option(", ", target)],
            "type": ["text=", text],
            "key": ["keys=", one_of([chord, *map(quote, MODIFIERS)])],
            "mouse_down": [option("button=", button)],
            "mouse_up": [option("button=", button)],
            "key_down": ["key=", key],
            "key_up": ["key=", key],
            "open_app": ["name=", text],
            "goto": ["url=", text],
            "back": [],
            "home": [],
            "wait": ["seconds=", number(MAX_WAIT_SECONDS)],
            "done": [one_of(["", series("answer=", text)])],
            "fail": [one_of(["", series("reason=", text)])],
        }


@functools.cache
def _on_every_screen() -> tuple[Rule, ...]:
    """Return the rules of a button, a direction, a key, a chord and an amount."""
    modifiers = [one_of(["", f"{modifier}+"]) for modifier in MODIFIERS]
    return (
        one_of(map(quote, get_args(Button))),
        one_of(map(quote, ("up", "down", "left", "right"))),
        one_of(map(quote, (*MODIFIERS, *KEYS))),
        series('"', *modifiers, one_of(quote(each)[1:] for each in KEYS)),
        one_of(map(str, range(1, 101))),
    )


def naming(element: Element) -> str:
    """Return the arguments that aim at an element."""
    # The name comes first: a small model finds the id of a name, but not the name behind an id.
    # It all but never writes an empty name, so an unnamed element goes by its role.
    label = _UNWRITABLE.sub(" ", (element.name or element.role)[:LABEL_CHARACTERS])
    return f"name={quote(label)}, id={element.id}"


def _as_rule(part: Rule | str) -> Rule:
    if isinstance(part, Rule):
        return part
    # Not `re.escape`: Rust's engine, which Outlines uses, refuses some of its escapes.
    return Rule(re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", part), lambda _: part)


def series(*parts: Rule | str) -> Rule:
    """Match the parts one after another."""
    rules = list(map(_as_rule, parts))
    return Rule(
        "".join(rule.pattern for rule in rules),
        lambda random: "".join(rule.draw(random) for rule in rules),
    )


def one_of(parts: Iterable[Rule | str]) -> Rule:
    """Match any one of the parts."""
    rules = list(map(_as_rule, parts))
    return Rule(
        f"(?:{'|'.join(rule.pattern for rule in rules)})",
        lambda random: random.choice(rules).draw(random),
    )


def number(most: int) -> Rule:
    """Match a whole number from 0 to `most`."""
    digits = str(most)
    patterns = [digits, "0", *(f"[1-9][0-9]{{{rest}}}" for rest in range(len(digits) - 1))]
    for place, digit in enumerate(map(int, digits)):
        lowest = 0 if place else 1
        if digit > lowest:
            rest = len(digits) - place - 1
            patterns.append(f"{digits[:place]}[{lowest}-{digit - 1}][0-9]{{{rest}}}")
    return Rule(f"(?:{'|'.join(patterns)})", lambda random: str(random.randint(0, most)))


def quoted_text(most: int) -> Rule:
    """Match up to `most` characters in double quotes, escaped as in JSON."""
    characters = f"{string.ascii_letters}{string.digits}{string.punctuation} \n\t"
    return Rule(
        rf'"(?:[^"\\\x00-\x1f\x7f]|\\["\\nt]){{0,{most}}}"',
        lambda random: quote("".join(random.choices(characters, k=random.randint(0, most)))),
    )
