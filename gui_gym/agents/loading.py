"""Making an agent from what `--agent` names."""

import inspect
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from gui_gym.agents.protocol import Agent, BatchAgent
from gui_gym.config import load_object, unknown
from gui_gym.errors import ConfigError
from gui_gym.yaml_files import read_mapping, validated

BUILT_IN = {
    "random": "gui_gym.agents.random:RandomAgent",
    "solution": "gui_gym.agents.solution:SolutionAgent",
    "chat": "gui_gym.agents.chat:ChatAgent",
    "planner": "gui_gym.agents.planner:PlannerAgent",
    "anthropic": "gui_gym.agents.vendors.anthropic:AnthropicAgent",
    "openai": "gui_gym.agents.vendors.openai:OpenAIAgent",
    "local": "gui_gym.training.local_agent:LocalAgent",
}


def load_agent(name: str | Path) -> Agent | BatchAgent:
    """Make a built-in agent, `module:Class`, the agent of a YAML file, or a trained one."""
    path = Path(name)
    if name in BUILT_IN:
        return _make(str(name), {}, name)
    if path.is_dir():
        return _make("local", {"adapter": path}, name)
    if not (path.is_file() or path.suffix.lower() in (".yaml", ".yml")):
        return _make(str(name), {}, name)
    settings = read_mapping(path)
    if "agent" not in settings:
        raise ConfigError(f"{path} needs a line such as `agent: chat`: {', '.join(BUILT_IN)}")
    return _make(str(settings.pop("agent")), settings, path)


def _make(kind: str, settings: dict[str, Any], source: object) -> Agent | BatchAgent:
    reference = BUILT_IN.get(kind.lower(), kind)
    if ":" not in reference:
        raise ConfigError(unknown("agent", kind, [*BUILT_IN, "FILE.yaml", "module:Class"]))
    maker = load_object(reference)
    agent: Agent | BatchAgent
    if isinstance(maker, type) and issubclass(maker, BaseModel):
        agent = validated(maker, settings, source)  # type: ignore[assignment]
    else:
        _check_arguments(maker, settings, source)
        agent = maker(**settings)
    if not (hasattr(agent, "reply") or hasattr(agent, "act")):
        raise ConfigError(f"{kind} is not an agent: it needs a method `reply(self, turn)`")
    if settings and not hasattr(agent, "description"):
        raise ConfigError(
            f"{source}: {kind} cannot be given settings, since it has no `description` "
            "by which a run would record them"
        )
    return agent


def _check_arguments(maker: Any, settings: dict[str, Any], source: object) -> None:
    if not callable(maker):
        raise ConfigError(f"{source}: name a class, or a function that returns an agent")
    signature = inspect.signature(maker)
    if all(each.kind is not each.VAR_KEYWORD for each in signature.parameters.values()):
        for key in settings.keys() - signature.parameters.keys():
            raise ConfigError(f"{source}: {unknown('key', key, signature.parameters)}")
    try:
        signature.bind(**settings)
    except TypeError as error:
        raise ConfigError(f"{source}: {error}; give it as a key of a YAML file") from None
