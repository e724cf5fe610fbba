"""The settings of a training run, from a YAML file and the command line. Imports no torch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self, get_origin

from pydantic import Field, field_validator, model_validator

from gui_gym.agents.sight import Sight
from gui_gym.agents.syntax import Syntax
from gui_gym.config import unknown
from gui_gym.envs.registry import matching_ids
from gui_gym.errors import ConfigError
from gui_gym.yaml_files import parse_yaml, read_mapping, validated

CONFIGS = Path(__file__).parents[1] / "configs"
_SET_BY = {"split": "the trainer", "observe": "screenshot", "max_steps": "max_episode_steps"}


class TrainConfig(Sight, Syntax):
    """Every key of a training config. docs/training.md explains them."""

    model: str
    processor_args: dict[str, Any] = Field(default_factory=dict)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    dtype: Literal["float32", "bfloat16"] = "float32"
    activation_checkpointing: bool = False
    pack_tokens: int = Field(2048, ge=1)
    lora_rank: int = Field(8, ge=1)
    lora_alpha: int = Field(16, ge=1)

    env: str
    env_args: dict[str, Any] = Field(default_factory=dict)
    max_episode_steps: int | None = Field(None, ge=1)
    num_envs: int = Field(16, ge=1)
    max_unscored: float = Field(0.2, ge=0, lt=1)

    updates: int = Field(100, ge=1)
    groups_per_update: int = Field(2, ge=1)
    num_generations: int = Field(8, ge=2)
    temperature: float = Field(1, gt=0)
    learning_rate: float = Field(1e-4, gt=0)
    adam_beta1: float = Field(0.9, ge=0, lt=1)
    entropy_coef: float = Field(0, ge=0)
    balance_prompts: bool = False
    step_weight: float = Field(0.5, ge=0, le=1)
    gamma: float = Field(0.9, ge=0, le=1)
    seed: int = Field(0, ge=0, lt=2**32)

    heldout_episodes: int = Field(100, ge=1)
    heldout_temperature: float = Field(0, ge=0)
    save_steps: int = Field(10, ge=1)
    output_dir: Path | None = None

    @field_validator("env")
    @classmethod
    def _spell_id(cls, env: str) -> str:
        ids = matching_ids([env])
        if len(ids) > 1:
            raise ValueError(f"{env!r} matches {len(ids)} ids; name one")
        return ids[0]

    @model_validator(mode="after")
    def _check_env(self) -> Self:
        for key in self.env_args.keys() & _SET_BY.keys():
            raise ValueError(f"env_args cannot hold {key}, which is set by {_SET_BY[key]}")
        if self.set_of_marks and not self.screenshot:
            raise ValueError("set_of_marks draws on the screenshot; set screenshot to true")
        return self


def load_config(name: str | Path, overrides: Mapping[str, Any] | None = None) -> TrainConfig:
    """Read a YAML file, or a shipped one by its bare name. `a.b` overrides one entry of `a`."""
    values = read_mapping(_locate(Path(name)))
    for key, value in (overrides or {}).items():
        outer, dot, inner = key.partition(".")
        section = values.get(outer)
        others = section if isinstance(section, dict) else {}
        values[outer] = {**others, inner: value} if dot else value
    return validated(TrainConfig, values, name)


def read_overrides(words: Sequence[str]) -> dict[str, Any]:
    """Read `--key value` and `--key=value`. A value is YAML, and a list needs no brackets."""
    overrides = {}
    remaining = iter(words)
    for word in remaining:
        option, equals, text = word.partition("=")
        if not option.startswith("--"):
            raise ConfigError(f"expected --key value, got {word!r}")
        if not equals and (text := next(remaining, "--")).startswith("--"):
            raise ConfigError(f"{option} needs a value, as in `{option} VALUE`")
        key = option.removeprefix("--").replace("-", "_")
        kind = field.annotation if (field := TrainConfig.model_fields.get(key)) else None
        if get_origin(kind) is tuple and not text.startswith("["):
            text = f"[{text}]"
        overrides[key] = text if kind in (str, Path | None) else parse_yaml(text, option)
    return overrides


def _locate(path: Path) -> Path:
    shipped = {each.name: each for each in sorted(CONFIGS.glob("*.yaml"))}
    if path.is_file():
        return path
    if len(path.parts) != 1:
        raise ConfigError(f"there is no config file at {path}")
    if found := shipped.get(path.name) or shipped.get(f"{path.name}.yaml"):
        return found
    raise ConfigError(unknown("config", path.name, shipped))
