"""Making an agent from what `--agent` names."""

from gui_gym.agents.protocol import Agent, BatchAgent
from gui_gym.config import load_object, unknown
from gui_gym.errors import ConfigError

_BUILT_IN = {
    "random": "gui_gym.agents.random:RandomAgent",
    "solution": "gui_gym.agents.solution:SolutionAgent",
}


def load_agent(name: str) -> Agent | BatchAgent:
    """Make a built-in agent, or an instance of `module:Class`."""
    if name not in _BUILT_IN and ":" not in name:
        raise ConfigError(unknown("agent", name, [*_BUILT_IN, "module:Class"]))
    agent: Agent | BatchAgent = load_object(_BUILT_IN.get(name, name))()
    return agent
