"""The one prompt builder: what a model is shown of a turn."""

from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from gui_gym.agents.protocol import Turn
from gui_gym.controllers.protocol import Pixels
from gui_gym.elements import CUT_NOTICE, format_tree

_FOCUS_CHARACTERS = 200


class Prompt(NamedTuple):
    """One request to a model."""

    system: str
    text: str
    """Holds text from the page, so nothing in it may be read as a model's special token."""

    screenshot: Pixels | None = None


class PromptStyle(BaseModel):
    """What goes into a prompt."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    system: str = "You operate a computer to do a task. Reply with the next action."
    screenshot: bool = False
    tree: bool = True
    boxes: bool = False
    tree_characters: int = Field(12_000, ge=1)
    history: int = Field(4, ge=0)
    """How many of the agent's latest actions are shown."""

    @model_validator(mode="after")
    def _check_sight(self) -> Self:
        if not (self.screenshot or self.tree):
            raise ValueError("the model would see nothing; set screenshot or tree to true")
        return self

    def prompt(self, turn: Turn) -> Prompt:
        """Describe a turn. What changes least comes first, so that prompts share beginnings."""
        observation = turn.observation
        parts = [f"Task: {observation['instruction']}"]
        if self.tree:
            parts.append(f"Screen:\n{self._tree(turn)}")
            parts.append(f"Focused: {self._focus(turn)}")
        if self.history and turn.replies:
            actions = [str(reply.action) for reply in turn.replies[-self.history :]]
            parts.append("\n".join(["Done so far:", *actions]))
        if observation["last_error"]:
            parts.append(f"The last action was refused: {observation['last_error']}")
        screenshot = observation["screenshot"] if self.screenshot else None
        return Prompt(self.system, "\n".join(parts), screenshot)

    def _focus(self, turn: Turn) -> str:
        """Repeat where typing would go. A small model overlooks the one word in the tree."""
        for element in turn.elements:
            if "focused" in element.states:
                line = format_tree([element._replace(depth=0, states=())], boxes=False)
                return line[:_FOCUS_CHARACTERS]
        return "nothing"

    def _tree(self, turn: Turn) -> str:
        was_cut = turn.observation["a11y"].endswith(CUT_NOTICE)
        tree = format_tree(turn.elements, cut=was_cut, boxes=self.boxes)
        if len(tree) <= self.tree_characters:
            return tree
        whole_lines, line_break, _ = tree[: self.tree_characters + 1].rpartition("\n")
        return whole_lines + line_break + CUT_NOTICE
