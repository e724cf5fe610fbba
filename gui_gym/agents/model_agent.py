"""What all agents on a model API do alike: prompt, and play an answer's actions one by one."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import Field, PrivateAttr, model_validator

from gui_gym.actions import Action
from gui_gym.agents.dialects.coordinates import Coordinates, Point
from gui_gym.agents.dialects.dialect import Dialect
from gui_gym.agents.dialects.hand import pointer_after
from gui_gym.agents.dialects.reading import without_thinking
from gui_gym.agents.endpoint import Endpoint, Usage
from gui_gym.agents.prompt import Prompt
from gui_gym.agents.protocol import Reply, Turn
from gui_gym.agents.sight import Sight
from gui_gym.controllers.scaling import rescale_pixels

_HISTORY_CHARACTERS = 1000


class Answer(NamedTuple):
    """What one call of the model gave."""

    actions: Sequence[Action]
    text: str
    usage: Usage
    exchange: Any = None
    """What later calls of the episode need to know of this one."""


@dataclass(frozen=True)
class _Place:
    """A step's place in an answer. It is kept with the step, so the agent itself has no state."""

    answer: Answer
    index: int
    pointer: Point | None
    """Before the step."""

    error: str = ""
    """The first refusal among the answer's earlier actions."""


class ModelAgent(Endpoint, Sight):
    """Asks a model, and asks again once each action of its answer has had a step."""

    kind: ClassVar[str]

    screenshot: bool = True
    tree: bool = False
    coordinates: dict[str, Any] = Field(default_factory=dict)
    """Changes to the dialect's `Coordinates`."""

    _dialect: Dialect = PrivateAttr()

    @model_validator(mode="after")
    def _settle_dialect(self) -> Self:
        usual = self._usual_dialect()
        prompt = self.system if "system" in self.model_fields_set else usual.prompt
        coordinates = usual.coordinates.but(**self.coordinates)
        if self.boxes and coordinates != Coordinates():
            raise ValueError("boxes are in screen pixels, which this model's coordinates are not")
        self._dialect = replace(usual, prompt=prompt, coordinates=coordinates)
        return self

    @property
    def description(self) -> dict[str, Any]:
        settled = {
            "system": self._dialect.prompt,
            "coordinates": self._dialect.coordinates.model_dump(),
        }
        return {"agent": self.kind} | super().description | settled

    def reply(self, turn: Turn) -> Reply:
        last = turn.replies[-1].sample if turn.replies else None
        error, pointer = turn.observation["last_error"], None
        if isinstance(last, _Place):
            done = last.answer.actions[last.index]
            pointer = last.pointer if error else pointer_after(done, last.pointer)
            error = last.error or error
            if (index := last.index + 1) < len(last.answer.actions):
                return Reply(last.answer.actions[index], _Place(last.answer, index, pointer, error))
        answer = self._ask(turn, self._prompt(turn, error), pointer)
        place = _Place(answer, 0, pointer)
        return Reply(answer.actions[0], place, answer.text, **asdict(answer.usage))

    @abstractmethod
    def _usual_dialect(self) -> Dialect:
        """Return the dialect as it is before the user's changes."""

    @abstractmethod
    def _ask(self, turn: Turn, prompt: Prompt, pointer: Point | None) -> Answer:
        """Call the model."""

    def _prompt(self, turn: Turn, error: str) -> Prompt:
        """The history is in the model's own words, since our coordinates may not be its own."""
        words = (without_thinking(answer.text) for answer in earlier_answers(turn))
        said = [Reply(each[-_HISTORY_CHARACTERS:]) for each in words]
        observation = {**turn.observation, "last_error": error}
        _, text, screenshot = self.prompt(replace(turn, observation=observation, replies=said))
        if screenshot is not None:
            screenshot = rescale_pixels(screenshot, self._dialect.coordinates.image_size(turn.size))
        return Prompt(self._dialect.system_prompt(turn.size), text, screenshot)


def earlier_answers(turn: Turn) -> list[Answer]:
    """Return what the model has answered so far in this episode."""
    places = (reply.sample for reply in turn.replies)
    return [place.answer for place in places if isinstance(place, _Place) and place.index == 0]
