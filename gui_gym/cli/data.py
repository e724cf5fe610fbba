"""`gui-gym export`, `import` and `describe`."""

from pathlib import Path
from typing import Annotated

import typer

from gui_gym.cli.shared import console
from gui_gym.config import require_extra
from gui_gym.model_api import ModelClient, load_model_settings
from gui_gym.runs import exports
from gui_gym.runs.demonstrations import Library, describe_with_model
from gui_gym.runs.results import write_results


def export(
    folder: Annotated[Path, typer.Argument(help="A run folder.")],
    kind: Annotated[str, typer.Option("--format", help=", ".join(exports.FORMATS))] = "sft",
    out: Annotated[
        Path | None, typer.Option(help="By default, the format's name in FOLDER.")
    ] = None,
    only: Annotated[list[str] | None, typer.Option("--episode", help="Only this one.")] = None,
) -> None:
    """Write a run's episodes as training data, or as animations."""
    out = out or folder / kind
    exports.export(folder, kind, out, only or ())
    console.print(f"Written to {out}", soft_wrap=True)


def import_episodes(
    files: Annotated[list[Path], typer.Argument(help="Episodes of openadapt-types, as JSON.")],
    out: Annotated[Path, typer.Option(help="The run folder to make or add to.")],
) -> None:
    """Make a run folder of episodes that were recorded elsewhere."""
    require_extra("export", "openadapt_types")
    from gui_gym.runs.exports import openadapt

    summary = write_results(openadapt.import_episodes(files, out))
    console.print(f"{out} holds {summary.episodes} episodes", soft_wrap=True)


def describe(
    folder: Annotated[Path, typer.Argument(help="A run folder.")],
    with_model: Annotated[
        bool, typer.Option("--with-model", help="Ask GUI_GYM_API_MODEL where the tree is silent.")
    ] = False,
) -> None:
    """Print a run's demonstrations as an agent is shown them."""
    if with_model:
        describe_with_model(folder, ModelClient(load_model_settings()))
    console.print("\n\n".join(map(str, Library(folder).demonstrations)), soft_wrap=True)
