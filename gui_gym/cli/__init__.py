"""The `gui-gym` command."""

import pkgutil
import sys
from collections.abc import Iterable

import typer

from gui_gym.cli.shared import errors_as_messages

_COMMANDS = {
    "setup": "machine:setup",
    "list": "catalogue:list_ids",
    "doctor": "machine:doctor",
    "fetch": "fetch:fetch",
    "verify": "verify:verify",
    "eval": "evaluate:run_evaluation",
    "judge": "judge:judge",
    "automator": "automator:automator",
    "view": "report:view",
    "compare": "report:compare",
    "play": "play:play",
    "serve": "serve:serve",
    "cost": "cost:cost",
    "describe": "data:describe",
    "export": "data:export",
    "import": "data:import_episodes",
    "train": "train:train",
    "warm-start": "train:warm_start",
    "compare-rewards": "train:compare_rewards",
}
_TAKES_ANY_SETTING = {"allow_extra_args": True, "ignore_unknown_options": True}


def make_app(commands: Iterable[str] = _COMMANDS) -> typer.Typer:
    """Import these commands, and return an application that has them."""
    app = typer.Typer(
        help="Gymnasium environments and GRPO training for agents that operate a screen.",
        # Without a callback, Typer would run a lone command and take its name for an argument.
        callback=lambda: None,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name in commands:
        settings = _TAKES_ANY_SETTING if _COMMANDS[name].startswith("train:") else None
        function = pkgutil.resolve_name(f"{__name__}.{_COMMANDS[name]}")
        app.command(name, context_settings=settings)(function)
    return app


def main() -> None:
    """Run the command line. Importing the other commands would double the time to start."""
    with errors_as_messages():
        make_app(_COMMANDS.keys() & sys.argv[1:2] or _COMMANDS)()
