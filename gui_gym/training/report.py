"""What a run shows and leaves behind: its progress, metrics, summary and learning curve."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from rich.progress import Progress
from transformers import TrainerCallback


@dataclass(frozen=True)
class Summary:
    """The result of a run. Success is a share of the held-out episodes that were scored."""

    env: str
    model: str
    success_before: float
    success_after: float
    heldout_episodes: int
    unscored_before: int
    unscored_after: int
    training_episodes: int
    unscored_in_training: int
    seconds: float
    output_dir: Path

    @property
    def curve(self) -> Path:
        """The picture of the learning curve."""
        return self.output_dir / "learning_curve.png"

    @property
    def adapter(self) -> Path:
        """The trained LoRA adapter."""
        return self.output_dir / "adapter"

    def save(self, history: list[dict[str, Any]]) -> None:
        """Write `summary.json`, and draw the curve of the updates' metrics."""
        text = json.dumps(asdict(self), indent=2, default=str)
        (self.output_dir / "summary.json").write_text(text + "\n")
        updates = [entry["update"] for entry in history]
        figure = Figure((7, 4), dpi=130, layout="constrained")
        axes = figure.subplots()
        for key, label in (("success", "Success in training"), ("reward", "Return in training")):
            axes.plot(updates, [entry[key] for entry in history], ".-", label=label)
        heldout = [self.success_before, self.success_after]
        label = f"Held-out success ({self.heldout_episodes} episodes)"
        axes.plot([0, updates[-1]], heldout, "kD", label=label)
        axes.set_title(f"{Path(self.model).name} on {self.env}", parse_math=False)
        axes.set_xlabel("Update")
        axes.update_datalim([(0, 0), (0, 1)])
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.3)
        axes.legend()
        figure.savefig(self.curve)


class UpdateLog(TrainerCallback):
    """Shows each update, and appends its metrics to a file."""

    def __init__(self, progress: Progress, path: Path) -> None:
        self._progress, self._path = progress, path
        self.history: list[dict[str, Any]] = []

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar = self._progress.add_task("Training", total=state.max_steps)

    def on_log(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        entry = {"update": state.global_step, **others["logs"]}
        if "success" not in entry:
            return
        self.history.append(entry)
        with self._path.open("a") as file:
            print(json.dumps(entry), file=file)
        self._progress.update(self._bar, completed=state.global_step)
        unscored = f", {entry['unscored']:.0f} unscored" if entry["unscored"] else ""
        self._progress.console.print(
            f"Update {state.global_step}/{state.max_steps}: success {entry['success']:.0%}, "
            f"return {entry['reward']:.2f}{unscored} "
            f"(played {entry['play_seconds']:.1f} s, learned {entry['learn_seconds']:.1f} s)"
        )
