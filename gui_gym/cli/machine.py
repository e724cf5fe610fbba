"""`gui-gym setup` and `gui-gym doctor`."""

import dataclasses
import json
from typing import Annotated

import typer

from gui_gym.cli.shared import EnvArguments, console, read_env_arguments
from gui_gym.config import unknown
from gui_gym.envs.registry import matching_ids
from gui_gym.errors import ConfigError
from gui_gym.runs.doctor import examine
from gui_gym.runs.install import INSTALLERS, UnsupportedSystemError

_ONE_ID_OF_EACH_LOCAL_BACKEND = ["gui/Web-form-v0", "gui/WAA-notepad-v0", "gui/LibreOffice-calc-v0"]


def setup(
    backend: Annotated[str | None, typer.Argument(help=f"One of: {', '.join(INSTALLERS)}.")] = None,
) -> None:
    """Install the system programs of one backend, or of all."""
    if backend is not None and backend not in INSTALLERS:
        raise ConfigError(unknown("backend", backend, INSTALLERS))
    for name in [backend] if backend else INSTALLERS:
        try:
            INSTALLERS[name]()
            console.print(f"{name}: installed")
        except UnsupportedSystemError as advice:
            if backend:
                raise
            console.print(f"{name}: not installed. {advice}", soft_wrap=True)


def doctor(
    ids: Annotated[list[str] | None, typer.Argument(help="By default, each local backend.")] = None,
    arguments: EnvArguments = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Probe screenshot, tree, action and scoring. Exits with 1 if one of them fails."""
    findings = [
        finding
        for env_id in matching_ids(ids or _ONE_ID_OF_EACH_LOCAL_BACKEND)
        for finding in examine(env_id, **read_env_arguments(arguments))
    ]
    if as_json:
        print(json.dumps([dataclasses.asdict(finding) for finding in findings], indent=2))
    else:
        for each in findings:
            verdict, style = ("ok", "green") if each.ok else ("FAILED", "red")
            console.print(f"{verdict:7}", style=style, end="")
            console.print(f"{each.id} {each.probe}: {each.detail}", soft_wrap=True)
            if each.fix not in ("", each.detail):
                console.print(f"       {each.fix}", soft_wrap=True)
    raise typer.Exit(0 if all(finding.ok for finding in findings) else 1)
