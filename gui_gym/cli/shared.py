"""What the commands have in common."""

import contextlib
import os
import sys
import webbrowser
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from gui_gym.config import load_object
from gui_gym.errors import ConfigError, GuiGymError

# Text from pages and models must not be read as Rich's markup.
console = Console(markup=False, highlight=False, emoji=False)

EnvArguments = Annotated[
    list[str] | None,
    typer.Option(
        "--with",
        metavar="KEY=VALUE",
        help="An argument for gym.make, such as url=..., size=640x480 or task=module:name.",
    ),
]


def read_env_arguments(pairs: list[str] | None) -> dict[str, Any]:
    """Turn `--with` options into keyword arguments."""
    arguments: dict[str, Any] = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise ConfigError(f"--with takes KEY=VALUE, got {pair!r}")
        arguments[key] = value
        if key == "task" and ":" in value and not Path(value).exists():
            arguments[key] = load_object(value)
        elif key == "max_steps" and value.isdecimal():
            arguments[key] = int(value)
        elif key == "size" and all(side.isdecimal() for side in value.split("x")):
            arguments[key] = tuple(map(int, value.split("x")))
    return arguments


@contextlib.contextmanager
def episodes_bar() -> Iterator[Callable[[int, int], None]]:
    """Show a progress bar, and yield what is told how many episodes are done and of how many."""
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("Episodes", total=None)
        yield lambda done, total: progress.update(bar, completed=done, total=total)


def open_in_browser(address: str, wanted: bool) -> None:
    """Print an address, and open it if that is wanted and there is a display."""
    console.print(address, soft_wrap=True)
    # Without one, the only browsers are those that would take over the terminal.
    if wanted and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)):
        webbrowser.open(address)


@contextlib.contextmanager
def errors_as_messages() -> Iterator[None]:
    """Run a command that finds the user's modules in the current folder and prints no traceback."""
    sys.path.append("")
    try:
        yield
    except GuiGymError as error:
        sys.exit(f"Error: {error}")
