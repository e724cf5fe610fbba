"""`gui-gym automator`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gui_gym.cli.shared import console


def automator(
    program: Annotated[str, typer.Argument(help="Run as PROGRAM -i INPUT [-o SCHEMA].")],
    spec: Annotated[Path, typer.Argument(help="A JSON list of tasks.")],
    auth_file: Annotated[
        Path | None,
        typer.Option("--auth_file", "--auth-file", help="Passed as --auth to tasks that ask."),
    ] = None,
    time_limit: Annotated[float, typer.Option(help="Seconds for each task.")] = 300,
    reports: Annotated[Path, typer.Option(help="The folder for the report.")] = Path("reports"),
) -> None:
    """Test an outside web automator: its JSON output must be what each task expects."""
    from gui_gym.runs.automator import run_automator

    report, path = run_automator(
        program, spec, auth_file, time_limit=time_limit, reports=reports, on_result=_show
    )
    console.print(
        f"Total tasks: {report['total_tasks']}, Passed tasks: {report['passed_tasks']}, "
        f"Failed tasks: {len(report['failed_tasks'])}\nThe report is at {path}",
        soft_wrap=True,
    )


def _show(name: str, failure: dict[str, Any] | None) -> None:
    console.print("FAILED " if failure else "passed ", style="red" if failure else "green", end="")
    cause = f": {failure.get('error', 'another output was expected')}" if failure else ""
    console.print(f"{name!r}{cause}", soft_wrap=True)
