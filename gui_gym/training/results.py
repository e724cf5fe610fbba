"""What a run has found, as `summary.json` and `metrics.jsonl` hold it. Imports no torch."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, computed_field

from gui_gym.errors import ConfigError
from gui_gym.runs.summary import wilson_interval

if TYPE_CHECKING:
    from gui_gym.runs.plots import Plot

SUMMARY, METRICS = "summary.json", "metrics.jsonl"


class HeldOut(BaseModel):
    """One playing of the held-out episodes. Unscored ones are counted, and are in no rate."""

    update: int
    episodes: int
    """How many the model had learned from by then."""

    successes: int
    scored: int
    unscored: int
    reward: float
    by_task: dict[str, float]
    milestones: dict[str, float]
    """By `task/milestone`, the share of the task's episodes that reached it."""

    seconds: float
    wait_seconds: float

    @property
    def success(self) -> float:
        """The share of the scored episodes that succeeded."""
        return self.successes / self.scored

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval of `success`."""
        return wilson_interval(self.success, self.scored)


class Results(BaseModel):
    """A run, finished or not."""

    method: Literal["grpo", "sft"]
    env: list[str]
    model: str
    heldout_episodes: int
    output_dir: Path
    interrupted: bool = True
    seconds: float = 0.0
    heldout: list[HeldOut] = []
    history: list[dict[str, Any]] = Field([], exclude=True, repr=False)
    """The metrics of each update."""

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Read a run's folder."""
        folder = Path(folder)
        try:
            results = cls.model_validate_json((folder / SUMMARY).read_bytes())
            # A last line with no end was being written when the run was killed.
            *lines, _ = (folder / METRICS).read_text().split("\n")
            results.history = list(map(json.loads, lines))
        except (OSError, ValidationError, json.JSONDecodeError) as error:
            raise ConfigError(f"{folder} is not the folder of a training run: {error}") from None
        results.output_dir = folder
        return results

    @computed_field  # type: ignore[prop-decorator]
    @property
    def success_before(self) -> float | None:
        """Held-out success before the first update."""
        return self.heldout[0].success if self.heldout else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def success_after(self) -> float | None:
        """Held-out success at the latest playing after an update."""
        return self.heldout[-1].success if len(self.heldout) > 1 else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def training_episodes(self) -> int:
        """How many episodes were learned from."""
        return round(self.history[-1]["episodes"]) if self.history else 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def waiting_share(self) -> float:
        """The share of all playing and learning in which the model waited for envs."""
        waited = self._total("wait_seconds") + sum(each.wait_seconds for each in self.heldout)
        seconds = self._total("play_seconds") + self._total("learn_seconds")
        return waited / (seconds + sum(each.seconds for each in self.heldout) or 1)

    @property
    def adapter(self) -> Path:
        """The trained LoRA adapter."""
        return self.output_dir / "adapter"

    @property
    def samples(self) -> Path:
        """A run folder with some episodes of each update, for `gui-gym view`."""
        return self.output_dir / "samples"

    @property
    def curve(self) -> Path:
        """The picture that `plot` draws."""
        return self.output_dir / "learning_curve.png"

    @property
    def title(self) -> str:
        """The model and what it played."""
        ids = self.env[0] if len(self.env) == 1 else f"{len(self.env)} ids"
        return f"{Path(self.model).name} on {ids}"

    def episodes_to_reach(self, success: float) -> int | None:
        """Return the training episodes used by the first held-out playing that did so well."""
        return next((each.episodes for each in self.heldout if each.success >= success), None)

    def plot(self) -> Plot:
        """Draw held-out success with its interval, and what the updates logged."""
        from gui_gym.runs.plots import Plot

        figure = Plot((7, 4), dpi=130, layout="constrained")
        axes = figure.add_share_axes()
        is_sft = self.method == "sft"
        along = "update" if is_sft else "episodes"
        places = [entry[along] for entry in self.history]
        if is_sft:
            losses = axes.twinx()
            losses.plot(places, [entry["loss"] for entry in self.history], ".-")
            losses.set_ylabel("Loss", color="C0")
        else:
            for key, name in (("success", "Success"), ("reward", "Return")):
                values = [entry[key] for entry in self.history]
                axes.plot(places, values, ".-", label=f"{name} in training")
        axes.errorbar(
            [getattr(each, along) for each in self.heldout],
            [each.success for each in self.heldout],
            [[abs(it.interval[side] - it.success) for it in self.heldout] for side in (0, 1)],
            fmt="kD",
            capsize=3,
            label=f"Held-out success ({self.heldout_episodes} episodes)",
        )
        axes.set_title(self.title, parse_math=False)
        axes.set_xlabel("Update" if is_sft else "Training episodes")
        axes.legend()
        return figure

    def _total(self, key: str) -> float:
        return float(sum(entry.get(key, 0) for entry in self.history))
