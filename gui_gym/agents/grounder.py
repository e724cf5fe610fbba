"""A model that finds a described element on a screenshot."""

import re
from dataclasses import replace
from typing import Any, NamedTuple, Self

from pydantic import Field, PrivateAttr, model_validator

from gui_gym.agents.dialects import Dialect, load_dialect
from gui_gym.agents.dialects.coordinates import Point
from gui_gym.agents.dialects.hand import pointer_after
from gui_gym.agents.dialects.reading import without_thinking
from gui_gym.agents.endpoint import Endpoint, Usage
from gui_gym.agents.prompt import Prompt
from gui_gym.controllers.protocol import Pixels
from gui_gym.controllers.scaling import rescale_pixels
from gui_gym.elements import Size
from gui_gym.errors import ActionError

_BARE_POINT = re.compile(r"\A[<(\[](?:[-\d.,()\[\]<>|/_\s]|box|start|end|point)*+\Z")
_JSON_POINT = re.compile(r'"(?:point|bbox)_2d"\s*+:\s*+(\[[^\[\]]*+\])')


class Grounding(NamedTuple):
    """A grounder's answer. `point` is `None` if it named no place on the screen."""

    point: Point | None
    text: str
    usage: Usage


class Grounder(Endpoint):
    """Asks a chat endpoint where something is, from any number of threads.

    The model may answer with a click in its dialect, a bare point or box, or JSON with `point_2d`
    or `bbox_2d`. All are read in the dialect's coordinates.
    """

    role = "grounder"

    dialect: str
    coordinates: dict[str, Any] = Field(default_factory=dict)
    system: str | None = None
    """By default, the dialect's."""

    question: str = Field("Task: Click on $description", pattern=r"\$description")

    _dialect: Dialect = PrivateAttr()

    @model_validator(mode="after")
    def _settle_dialect(self) -> Self:
        usual = load_dialect(self.dialect, **self.coordinates)
        self._dialect = usual if self.system is None else replace(usual, prompt=self.system)
        return self

    def locate(self, screenshot: Pixels, description: str) -> Point:
        """Return the pixel of `screenshot` that is described, or raise `ActionError`."""
        return require_point(self.ground(screenshot, description), description)

    def ground(self, screenshot: Pixels, description: str) -> Grounding:
        """Ask the model, and also say what that took."""
        screen, dialect = Size(screenshot.shape[1], screenshot.shape[0]), self._dialect
        image = rescale_pixels(screenshot, dialect.coordinates.image_size(screen))
        question = self.question.replace("$description", description)
        text, usage = self._chat(Prompt(dialect.system_prompt(screen), question, image))
        return Grounding(self._point_in(text, screen), text, usage)

    def _point_in(self, reply: str, screen: Size) -> Point | None:
        answer = without_thinking(reply)
        if places := _JSON_POINT.findall(answer) or _BARE_POINT.findall(answer):
            try:
                return self._dialect.coordinates.pixel(places[0], screen)
            except ActionError:
                return None
        return pointer_after(self._dialect.parse(reply, screen)[0], None)


def require_point(grounding: Grounding, description: str) -> Point:
    """Return the point, or raise `ActionError`."""
    if grounding.point is None:
        raise ActionError(f"{description!r:.80} was not found on the screen")
    return grounding.point
