"""The agent in which one model decides what to do, and another where."""

from typing import Any

from gui_gym.agents.dialects.coordinates import Point
from gui_gym.agents.dialects.dialect import Dialect, Verb, prompt_of
from gui_gym.agents.dialects.hand import Hand
from gui_gym.agents.dialects.reading import labelled_calls
from gui_gym.agents.dialects.scripts import THOUGHT_AND_ACTION, UNAIMED_EXAMPLES
from gui_gym.agents.endpoint import Usage
from gui_gym.agents.grounder import Grounder, Grounding, require_point
from gui_gym.agents.model_agent import Answer, ModelAgent
from gui_gym.agents.prompt import Prompt
from gui_gym.agents.protocol import Turn
from gui_gym.errors import ActionError, ConfigError

_EXAMPLES = """click(target="the blue Save button")  # may add button="right" or count=2
move(target="the File menu")
long_press(target="the first message")
drag(target="the slider's handle", to="the right end of the slider")
scroll(direction="down", amount=3, target="the list of results")
back()"""
_PLACES = "Describe each place so that someone who sees only the screenshot can find it."

DESCRIPTIONS = Dialect(
    labelled_calls,
    {
        "click": Verb(Hand.click, "target=at button count"),
        "move": Verb(Hand.move, "target=at"),
        "long_press": Verb(Hand.long_press, "target=at"),
        "drag": Verb(Hand.drag, "target=at to"),
        "scroll": Verb(Hand.scroll, "direction amount target=at", amount=3),
        "type": Verb(Hand.write, "text"),
        "key": Verb(Hand.chord, "keys"),
        "open_app": Verb(Hand.open_app, "name"),
        "goto": Verb(Hand.goto, "url"),
        "back": Verb(Hand.back),
        "home": Verb(Hand.home),
        "wait": Verb(Hand.wait, "seconds"),
        "done": Verb(Hand.finish, "answer=text"),
        "fail": Verb(Hand.finish, "reason=text", status="failure"),
    },
    prompt=prompt_of(THOUGHT_AND_ACTION, _EXAMPLES, UNAIMED_EXAMPLES, places=_PLACES),
)


class PlannerAgent(ModelAgent):
    """Its model describes each target in words, and the grounder finds it."""

    kind = "planner"

    grounder: Grounder

    @property
    def description(self) -> dict[str, Any]:
        return super().description | {"grounder": self.grounder.description}

    def _usual_dialect(self) -> Dialect:
        return DESCRIPTIONS

    def _ask(self, turn: Turn, prompt: Prompt, pointer: Point | None) -> Answer:
        if "screenshot" not in turn.observation:
            raise ConfigError('the grounder needs the screenshot; add "screenshot" to observe=')
        groundings: list[Grounding] = []

        def aim(description: Any) -> Point:
            if not isinstance(description, str):
                raise ActionError("describe the place in words")
            groundings.append(self.grounder.ground(turn.observation["screenshot"], description))
            return require_point(groundings[-1], description)

        text, usage = self._chat(prompt)
        actions = self._dialect.parse(text, turn.size, pointer, aim)
        return Answer(actions, text, usage + sum((each.usage for each in groundings), Usage()))
