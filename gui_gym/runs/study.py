"""Comparing shapings on stored episodes, with no backend."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from gui_gym.errors import ConfigError
from gui_gym.rewards import Shaping, Step
from gui_gym.rewards.audit import paying_loop, winning_failure
from gui_gym.rewards.shaping import return_of
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.records import EpisodeRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ROUNDING = 1e-6
_MOST_FUNNELS = 6


@dataclass
class Scored:
    """A run's episodes under one shaping."""

    groups: list[list[float]] = field(default_factory=list)
    """The returns of the attempts at each task and seed."""

    paying_loop: str = ""
    """A loop that earns something, if one was found."""

    winning_failure: str = ""
    """A failure that earns as much as a success, if one was found."""

    @property
    def returns(self) -> list[float]:
        """The return of each episode."""
        return [each for group in self.groups for each in group]

    @property
    def signal(self) -> float:
        """The share of groups whose returns differ. GRPO learns nothing from the others."""
        return fmean(max(group) - min(group) > _ROUNDING for group in self.groups)

    def add(self, group: Sequence[Sequence[Step]], shaping: str | Shaping) -> None:
        """Score and check the attempts at one task and seed."""
        self.groups.append([return_of(steps, shaping) for steps in group])
        self.winning_failure = self.winning_failure or winning_failure(shaping, group)
        for steps in group:
            self.paying_loop = self.paying_loop or paying_loop(shaping, steps)


class Study:
    """Scores the episodes of a run folder under shapings, and checks whether they can be exploited.

    Args:
        run: A run folder. Make it with several `attempts`, which form the groups.
        **shapings: Each by the name to show it under. By default, the three built-in ones.
    """

    def __init__(self, run: str | Path, /, **shapings: str | Shaping) -> None:
        shapings = shapings or {name: name for name in ("dense", "sparse", "potential")}
        folder = RunFolder(run)
        episodes = [each for each in folder.episodes() if not each.unscored]
        if not episodes:
            raise ConfigError(f"{run} holds no scored episode; `gui-gym eval --out` stores some")
        self.shapings = {name: Scored() for name in shapings}
        self.funnels = _funnels(episodes)
        """For each task, the share of episodes that ever reached each milestone, and success."""
        self._has_success = any(each.success for each in episodes)
        groups = defaultdict(list)
        for episode in episodes:
            groups[episode.job.env, episode.task, episode.job.seed].append(episode)
        for group in groups.values():
            steps = [folder.steps(episode) for episode in group]
            for name, shaping in shapings.items():
                self.shapings[name].add(steps, shaping)

    def __repr__(self) -> str:
        lines = []
        for name, scored in self.shapings.items():
            lines.append(
                f"{name}: mean return {fmean(scored.returns):.2f}, "
                f"signal in {scored.signal:.0%} of {len(scored.groups)} groups"
            )
            found = [each for each in (scored.paying_loop, scored.winning_failure) if each]
            lines += [f"  {each}" for each in found or ["no exploit was found"]]
        if not self._has_success:
            lines.append("No episode succeeded, so failures could not be compared with successes.")
        return "\n".join(lines)

    def plot(self) -> Figure:
        """Draw the returns, the share of groups with signal, and the first tasks' funnels."""
        from gui_gym.runs.plots import Plot

        funnels = dict(list(self.funnels.items())[:_MOST_FUNNELS])
        rows = 1 + (len(funnels) + 1) // 2
        figure = Plot((11, 3 * rows), layout="constrained")
        returns, signal, *others = (
            figure.add_subplot(rows, 2, 1 + n) for n in range(2 + len(funnels))
        )
        _draw_returns(returns, self.shapings)
        shares = {name: each.signal for name, each in self.shapings.items()}
        _draw_shares(signal, "Groups with signal", shares, [f"C{n}" for n in range(len(shares))])
        for axes, (task, funnel) in zip(others, funnels.items(), strict=True):
            _draw_shares(axes, f"Episodes that reach each milestone: {task}", funnel, ["slategray"])
        return figure


def _funnels(episodes: Sequence[EpisodeRecord]) -> dict[str, dict[str, float]]:
    had: dict[str, Counter[str]] = defaultdict(Counter)
    reached: dict[str, Counter[str]] = defaultdict(Counter)
    for episode in episodes:
        had[episode.task].update([*episode.milestones, "(success)"])
        reached[episode.task].update({name for step in episode.steps for name in step.milestones})
        reached[episode.task]["(success)"] += episode.success
    return {
        task: {
            name: reached[task][name] / counts[name]
            for name in sorted(counts, key=lambda name: name == "(success)")
        }
        for task, counts in had.items()
    }


def _draw_returns(axes: Axes, shapings: Mapping[str, Scored]) -> None:
    for row, scored in enumerate(shapings.values()):
        counts = Counter(round(each, 2) for each in scored.returns)
        areas = [900 * count / counts.total() for count in counts.values()]
        axes.scatter(list(counts), [row] * len(counts), areas, alpha=0.7)
    axes.set_yticks(range(len(shapings)), list(shapings), parse_math=False)
    axes.set(title="Returns (area: share of episodes)", ylim=(len(shapings) - 0.4, -0.6))
    axes.margins(x=0.1)


def _draw_shares(axes: Axes, title: str, shares: Mapping[str, float], colors: list[str]) -> None:
    bars = axes.barh(range(len(shares)), [100 * each for each in shares.values()], color=colors)
    axes.bar_label(bars, fmt="%.0f%%", padding=3)
    axes.set_yticks(range(len(shares)), list(shares), parse_math=False)
    axes.set_title(title, parse_math=False)
    axes.set(xlim=(0, 112), xticks=[])
    axes.invert_yaxis()
