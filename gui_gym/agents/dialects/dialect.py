"""A model's way of writing actions, as data: a reader, a table of verbs, a space and a prompt."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from string import Template
from typing import Any

from pydantic import ValidationError

from gui_gym.actions import Action, Refused
from gui_gym.agents.dialects.coordinates import Coordinates, Point
from gui_gym.agents.dialects.hand import Hand
from gui_gym.agents.dialects.reading import Call, without_thinking
from gui_gym.config import unknown
from gui_gym.elements import Size, encodable
from gui_gym.errors import ActionError

MAX_REPLY_CHARACTERS = 100_000
_PLACES = "The screen runs from (0, 0) at the top left to ($width, $height) at the bottom right."


class Verb:
    """One of a model's verbs, as a method of `Hand`.

    Args:
        method: What it does.
        parameters: The model's, in their order, each as `theirs=ours`. `x=at y=at` makes a pair,
            `duration=` is accepted and has no effect, and `*keys` takes all that are not named.
        **defaults: For `method`.
    """

    def __init__(self, method: Callable[..., None], parameters: str = "", **defaults: Any) -> None:
        self._method, self._defaults = method, defaults
        self._takes_many = parameters.startswith("*")
        names = (each.split("=") for each in parameters.removeprefix("*").split())
        self._names = {each[0]: each[-1] for each in names}

    def perform(self, call: Call, hand: Hand) -> None:
        """Add the call's actions to the hand's."""
        positional = [call.positional] if self._takes_many and call.positional else call.positional
        given = dict(zip(self._names, positional, strict=False))
        if len(given) < len(positional) or given.keys() & call.keywords.keys():
            raise ActionError(f"too many arguments; it takes: {', '.join(self._names) or 'none'}")
        for key in call.keywords.keys() - self._names.keys():
            if call.keywords[key] is not None:
                raise ActionError(unknown("argument", key, self._names))
        given.update(call.keywords)
        grouped = defaultdict(list)
        for theirs, ours in self._names.items():
            if ours and given.get(theirs) is not None:
                grouped[ours].append(given[theirs])
        arguments = {key: parts[0] if len(parts) == 1 else parts for key, parts in grouped.items()}
        try:
            self._method(hand, **self._defaults | arguments)
        except ValidationError as error:
            problem = error.errors()[0]
            place = next(iter(problem["loc"]), "")
            names = "/".join(theirs for theirs, ours in self._names.items() if ours == place)
            reason = problem["msg"].removeprefix("Value error, ")
            raise ActionError(f"{names or place}: {reason}") from None


@dataclass(frozen=True)
class Dialect:
    """How one family of models is prompted, and how its replies are read."""

    read: Callable[[str], list[Call]]
    verbs: Mapping[str, Verb]
    coordinates: Coordinates = field(default_factory=Coordinates)
    prompt: str = ""
    """`$width` and `$height` stand for the coordinates of the bottom right corner."""

    touch: bool = False

    def system_prompt(self, screen: Size) -> str:
        """Return the prompt for a screen."""
        width, height = self.coordinates.span(screen)
        return Template(self.prompt).safe_substitute(width=f"{width:g}", height=f"{height:g}")

    def parse(
        self,
        reply: str,
        screen: Size,
        pointer: Point | None = None,
        aim: Callable[[Any], Point] | None = None,
    ) -> list[Action]:
        """Return all of a reply's actions in screen pixels, or one `Refused` if any is unusable.

        `aim` replaces the dialect's coordinates as the way to find a place.
        """

        def calls() -> Iterable[Call]:
            if len(reply) > MAX_REPLY_CHARACTERS:
                raise ActionError(f"a reply may have at most {MAX_REPLY_CHARACTERS} characters")
            yield from self.read(without_thinking(reply.replace("\r\n", "\n")))

        return self.translate(calls(), reply, screen, pointer, aim)

    def translate(
        self,
        calls: Iterable[Call],
        reply: str,
        screen: Size,
        pointer: Point | None = None,
        aim: Callable[[Any], Point] | None = None,
    ) -> list[Action]:
        """Do the same for calls that are already apart. `reply` is quoted in a refusal."""
        aim = aim or partial(self.coordinates.pixel, screen=screen)
        hand = Hand(aim, screen, pointer, self.touch)
        try:
            for call in calls:
                self._perform(call, hand)
        except ActionError as error:
            return [refusal(reply, str(error))]
        return hand.actions or [refusal(reply, "the reply holds no action")]

    def _perform(self, call: Call, hand: Hand) -> None:
        name = next((each for each in self.verbs if each.lower() == call.name.lower()), None)
        if name is None:
            raise ActionError(unknown("action", call.name, self.verbs))
        try:
            self.verbs[name].perform(call, hand)
        except (ValueError, RecursionError) as error:
            raise ActionError(f"{name}: {error}".removeprefix("action: ")) from None


def prompt_of(form: str, *examples: str, places: str = _PLACES) -> str:
    """Write a system prompt from the form of a reply and examples of the actions."""
    opening = "You do a task on a screen, one step at a time. These are your actions:"
    return "\n\n".join([opening, "\n".join(examples), places, f"Reply in this form:\n{form}"])


def refusal(reply: str, reason: str) -> Refused:
    """Spend a step on a reply that cannot be used. Its end is kept, where the action would be."""
    return Refused(text=_one_line(reply[-200:]), reason=_one_line(reason[:300]))


def _one_line(text: str) -> str:
    return " ".join(encodable(text).split())
