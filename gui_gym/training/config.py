"""The settings of a training run, from a YAML file and the command line. Imports no torch."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_origin

from pydantic import BeforeValidator, Field, field_validator, model_validator

from gui_gym.config import load_object, unknown
from gui_gym.envs.registry import matching_ids
from gui_gym.envs.task import Split
from gui_gym.errors import ConfigError, SetupError
from gui_gym.training.languages import LanguageSettings
from gui_gym.yaml_files import parse_yaml, read_mapping, validated

CONFIGS = Path(__file__).parents[1] / "configs"
_SET_BY = {"split": "the trainer", "observe": "screenshot", "max_steps": "max_episode_steps"}

Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class PolicySettings(LanguageSettings):
    """What it takes to play with a model, in the trainer and after it."""

    model: str
    processor_args: dict[str, Any] = Field(default_factory=dict)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    dtype: Literal["float32", "bfloat16"] = "float32"
    load_in_4bit: bool = False
    pack_tokens: int = Field(2048, ge=1)

    def uses_cpu(self) -> bool:
        """Say whether the model runs on the CPU. A GPU that is wanted in vain is an error."""
        import torch

        if self.device == "cuda" and not torch.cuda.is_available():
            raise SetupError(
                "this config needs an NVIDIA GPU, and torch finds none. "
                "To train on this machine, use --config cpu.yaml"
            )
        return self.device == "cpu" or not torch.cuda.is_available()


class TrainConfig(PolicySettings):
    """Every key of a training config. docs/training.md explains them."""

    activation_checkpointing: bool = False
    lora_rank: int = Field(8, ge=1)
    lora_alpha: int = Field(16, ge=1)
    warm_start: Path | None = None

    env: Names = Field(min_length=1)
    task_names: Names = ()
    env_args: dict[str, Any] = Field(default_factory=dict)
    env_args_by_id: dict[str, dict[str, Any]] = Field(default_factory=dict)
    reward: Any = "dense"
    max_episode_steps: int | None = Field(None, ge=1)
    num_envs: int = Field(16, ge=1)
    cohorts: int = Field(2, ge=1)
    curriculum: bool = False
    max_unscored: float = Field(0.2, ge=0, lt=1)

    updates: int = Field(100, ge=1, le=10**6)
    groups_per_update: int = Field(2, ge=1, le=256)
    num_generations: int = Field(8, ge=2)
    temperature: float = Field(1, gt=0)
    learning_rate: float = Field(1e-4, gt=0)
    adam_beta1: float = Field(0.9, ge=0, lt=1)
    loss_type: Literal["grpo", "dapo", "dr_grpo"] = "dapo"
    beta: float = Field(0, ge=0)
    scale_rewards: bool = True
    entropy_coef: float = Field(0, ge=0)
    barrier_coef: float = Field(0, ge=0)
    balance_prompts: bool = False
    step_weight: float = Field(0.5, ge=0, le=1)
    gamma: float = Field(0.9, ge=0, le=1)
    seed: int = Field(0, ge=0, lt=2**31)

    demonstrations: Path | None = None
    sft_episodes: int = Field(64, ge=1, le=10**6)
    sft_updates: int = Field(50, ge=1, le=10**6)
    sft_batch_size: int = Field(16, ge=1)
    sft_learning_rate: float = Field(3e-4, gt=0)

    use_vllm: bool = False
    vllm_mode: Literal["colocate", "server"] = "colocate"
    vllm_server_base_url: str = "http://127.0.0.1:8000"
    vllm_gpu_memory_utilization: float = Field(0.3, gt=0, lt=1)
    vllm_max_model_length: int = Field(16_384, ge=1)

    heldout_episodes: int = Field(100, ge=1, le=10**6)
    heldout_every: int | None = Field(None, ge=1)
    heldout_task_names: Names = ()
    heldout_split: Split = "test"
    heldout_temperature: float = Field(0, ge=0)
    sample_episodes: int = Field(2, ge=0)
    report_to: Names = ()
    save_steps: int = Field(10, ge=1)
    output_dir: Path | None = None
    resume: bool = False
    dry_run: bool = False

    @field_validator("env")
    @classmethod
    def _spell_ids(cls, patterns: Sequence[str]) -> tuple[str, ...]:
        return tuple(matching_ids(patterns))

    @model_validator(mode="after")
    def _check_run(self) -> Self:
        for pattern in self.env_args_by_id:
            if not set(matching_ids([pattern])) & set(self.env):
                raise ValueError(f"env_args_by_id names {pattern!r}, which env does not hold")
        for arguments in (self.env_args, *self.env_args_by_id.values()):
            for key in arguments.keys() & _SET_BY.keys():
                raise ValueError(f"env_args cannot hold {key}, which is set by {_SET_BY[key]}")
        if self.reward != "dense" and "reward" in self.env_args:
            raise ValueError("reward is given twice; remove it from env_args")
        if self.resume and not self.output_dir:
            raise ValueError("resume needs the run's folder as output_dir")
        if self.use_vllm and self.entropy_coef:
            raise ValueError("vLLM does not report the entropy that entropy_coef needs; set it 0")
        return self

    def arguments_of(self, env_id: str) -> dict[str, Any]:
        """Return what the user gives to `gym.make` for one id."""
        arguments = {"reward": self.reward, **self.env_args}
        for pattern, its_own in self.env_args_by_id.items():
            if env_id in matching_ids([pattern]):
                arguments |= its_own
        task = arguments.get("task")
        if isinstance(task, str) and re.fullmatch(r"[\w.]+:\w+", task):
            arguments["task"] = load_object(task)
        return arguments

    def is_heldout_due(self, update: int) -> bool:
        """Whether the held-out episodes are played after this many updates."""
        return update == self.updates or update % (self.heldout_every or self.updates) == 0

    def as_written(self) -> dict[str, Any]:
        """Return the settings as `config.yaml` holds them. Python objects go by their names."""
        of_this_call = {"output_dir", "resume", "dry_run"}
        return {key: _written(value) for key, value in self if key not in of_this_call}


def load_config(
    source: str | Path | TrainConfig, overrides: Mapping[str, Any] | None = None
) -> TrainConfig:
    """Read a YAML file, or a shipped one by its bare name. `a.b` overrides one entry of `a`."""
    if isinstance(source, TrainConfig):
        values, source = dict(source), "config"
    else:
        values = _read(_locate(Path(source)))
    for key, value in (overrides or {}).items():
        outer, dot, inner = key.partition(".")
        section = values.get(outer)
        others = section if isinstance(section, dict) else {}
        values[outer] = {**others, inner: value} if dot else value
    return validated(TrainConfig, values, source)


def read_overrides(words: Sequence[str]) -> dict[str, Any]:
    """Read `--key value` and `--key=value`.

    A value is YAML. A list needs no brackets, and a switch needs no `true`.
    """
    overrides: dict[str, Any] = {}
    remaining = list(words)
    while remaining:
        option, equals, text = (word := remaining.pop(0)).partition("=")
        if not option.startswith("--"):
            raise ConfigError(f"expected --key value, got {word!r}")
        outer, dot, inner = option.removeprefix("--").partition(".")
        key = outer.replace("-", "_") + dot + inner
        kind = field.annotation if (field := TrainConfig.model_fields.get(key)) else None
        if not equals and remaining and not remaining[0].startswith("--"):
            text = remaining.pop(0)
        elif not equals:
            if field and kind is not bool:
                raise ConfigError(f"{option} needs a value, as in `{option} VALUE`")
            text = "true"
        if get_origin(kind) is tuple and not text.startswith("["):
            overrides[key] = [part.strip() for part in text.split(",") if part.strip()]
        else:
            overrides[key] = text if kind in (str, Path | None) else parse_yaml(text, option)
    return overrides


def _written(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _written(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_written, value))
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, Path):
        return str(value)
    if hasattr(value, "__qualname__"):
        return f"{value.__module__}:{value.__qualname__}"
    if callable(value) and dataclasses.is_dataclass(value) and " at 0x" not in repr(value):
        return repr(value)
    return str(getattr(value, "name", type(value).__qualname__))


def _read(file: Path, extending: tuple[Path, ...] = ()) -> dict[str, Any]:
    """Read a config over the one that it `extends`, which lies beside it or is shipped."""
    if file.resolve() in extending:
        raise ConfigError(f"{file} extends itself; to build on a shipped config, rename this one")
    values = read_mapping(file)
    if (base := values.pop("extends", None)) is None:
        return values
    beside = file.parent / str(base)
    found = beside if beside.is_file() else _locate(Path(str(base)))
    return _read(found, (*extending, file.resolve())) | values


def _locate(path: Path) -> Path:
    shipped = {each.name: each for each in sorted(CONFIGS.glob("*.yaml"))}
    if path.is_file():
        return path
    if len(path.parts) != 1:
        raise ConfigError(f"there is no config file at {path}")
    if found := shipped.get(path.name) or shipped.get(f"{path.name}.yaml"):
        return found
    raise ConfigError(unknown("config", path.name, shipped))
