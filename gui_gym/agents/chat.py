"""The agent for any OpenAI-compatible chat endpoint, such as vLLM's or Ollama's."""

from typing import Any

from pydantic import model_validator

from gui_gym.agents.dialects import Dialect, load_dialect
from gui_gym.agents.dialects.coordinates import Point
from gui_gym.agents.model_agent import Answer, ModelAgent
from gui_gym.agents.prompt import Prompt
from gui_gym.agents.protocol import Turn

_OWN = "gui-gym"


class ChatAgent(ModelAgent):
    """Sends one prompt for each answer, and reads the answer in its `dialect`."""

    kind = "chat"

    dialect: str = _OWN

    @model_validator(mode="before")
    @classmethod
    def _show_ids(cls, values: Any) -> Any:
        """Only our own dialect can aim at the tree's ids, so only it gets the tree unasked."""
        is_own = isinstance(values, dict) and str(values.get("dialect", _OWN)).lower() == _OWN
        return {"tree": True} | values if is_own else values

    def _usual_dialect(self) -> Dialect:
        return load_dialect(self.dialect)

    def _ask(self, turn: Turn, prompt: Prompt, pointer: Point | None) -> Answer:
        text, usage = self._chat(prompt)
        return Answer(self._dialect.parse(text, turn.size, pointer), text, usage)
