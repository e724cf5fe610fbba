"""`gui-gym view` and `gui-gym compare`, and a run's figures in the terminal."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from gui_gym.cli.shared import (
    console,
    open_in_browser,
)
from gui_gym.runs import summary as summaries
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.results import write_results
from gui_gym.runs.summary import Figures, Result, Summary


def print_summary(summary: Summary, out: Path, remedy: str) -> None:
    """Print a run's figures. `remedy` says what to do about episodes that cannot be scored."""
    console.print(_table(summary))
    for line in (*_remarks(summary, remedy), f"Results: {out / 'report.html'}"):
        console.print(line, soft_wrap=True)


def view(
    folder: Annotated[Path, typer.Argument(help="A run folder, finished or not.")],
    show: Annotated[bool, typer.Option("--open/--no-open", help="Open a browser.")] = True,
) -> None:
    """Bring a run's report up to date, and open it."""
    write_results(RunFolder(folder))
    open_in_browser((folder / "report.html").resolve().as_uri(), show)


def compare(first: Path, second: Path) -> None:
    """Compare two runs on the seeds that both scored."""
    found = summaries.compare(
        *(map(Result.of, RunFolder(run).episodes()) for run in (first, second))
    )
    for run, rate, better in (
        (first, found.first_success_rate, found.first_better),
        (second, found.second_success_rate, found.second_better),
    ):
        console.print(f"{run}: {rate:.1%}, better on {better} seeds", soft_wrap=True)
    console.print(f"{found.pairs} paired seeds; sign test p = {found.p_value:.3g}")


def _table(summary: Summary) -> Table:
    rows: list[tuple[str, Figures, str]] = []
    for env, tasks in summary.by_task.items():
        rows.append((env.removeprefix("gui/"), summary.by_env[env], "bold" * (len(tasks) > 1)))
        rows += [(f"  {task}", figures, "") for task, figures in tasks.items() if len(tasks) > 1]
    if len(summary.by_env) > 1:
        rows.append(("All", summary, "bold"))
    headings = list(_cells(summary, summary))
    table = Table("", *headings, box=None, pad_edge=False, collapse_padding=True)
    table.columns[0].overflow = "fold"
    for column in table.columns[1:]:
        column.justify, column.no_wrap = "right", True
    for name, figures, style in rows:
        table.add_row(name, *_cells(figures, summary).values(), style=style)
    return table


def _cells(figures: Figures, whole: Summary) -> dict[str, str]:
    """Return a row by its headings, leaving out columns that say nothing about this run."""

    def shown(value: float | None, form: str) -> str:
        return "-" if value is None else format(value, form)

    interval = figures.success_interval
    cells = {
        "Scored": str(figures.scored),
        "Success": shown(figures.success_rate, ".0%"),
        "95% CI": f"{interval[0] * 100:.0f}-{interval[1]:.0%}" if interval else "-",
        "Progress": shown(figures.progress, ".2f"),
        "Steps": shown(figures.steps, ".1f"),
        "Seconds": shown(figures.seconds, ".2f"),
    }
    if (k := len(whole.pass_at)) > 1:
        cells[f"pass@{k}"] = shown(figures.pass_at.get(k), ".0%")
    if whole.input_tokens:
        cells["Tokens"] = f"{figures.input_tokens + figures.output_tokens:,}"
    if whole.cost:
        cells["Cost"] = f"${figures.cost:.2f}"
    if whole.unscored:
        cells["Unscored"] = str(figures.unscored)
    return cells


def awaiting_in(summary: Summary) -> int:
    """Return how many episodes await judgement."""
    return summary.judging.awaiting if summary.judging else 0


def _remarks(summary: Summary, remedy: str) -> Iterator[str]:
    yield f"Backend: {', '.join(summary.backends) or 'none started'}"
    if upstream := summary.upstream:
        whole = "" if upstream["is_complete"] else "; tasks that were not scored count as 0"
        yield f"By the benchmark's rules: {upstream['score']:.1%} of {upstream['tasks']}{whole}"
    if summary.failures:
        yield "Failures: " + ", ".join(f"{n} {kind}" for kind, n in summary.failures.items())
    if (judging := summary.judging) and judging.judges:
        if judging.step_ratio is not None:
            yield f"Step ratio of the successes: {judging.step_ratio:.2f}"
        cost = f", ${judging.cost:.2f}" if judging.cost else ""
        spent = f"{judging.seconds:.0f} s, {judging.tokens:,} tokens{cost}"
        yield f"Judge: {', '.join(judging.judges)}; {spent}"
    if awaiting := awaiting_in(summary):
        yield f"{awaiting} awaiting judgement; results.csv says why. `gui-gym judge` scores them"
    if summary.unscored > awaiting:
        yield (
            f"{summary.unscored} unscored; results.csv says why. Counted as failures, success is "
            f"{summary.success_rate_with_unscored_as_failures:.1%}. {remedy}"
        )
