"""The `gui-gym` command."""

import typer

from gui_gym.cli.automator import automator
from gui_gym.cli.catalogue import list_ids
from gui_gym.cli.cost import cost
from gui_gym.cli.data import describe, export, import_episodes
from gui_gym.cli.evaluate import compare, run_evaluation, view
from gui_gym.cli.fetch import fetch
from gui_gym.cli.judge import judge
from gui_gym.cli.machine import doctor, setup
from gui_gym.cli.play import play
from gui_gym.cli.serve import serve
from gui_gym.cli.shared import errors_as_messages
from gui_gym.cli.train import PASS_ON_OPTIONS, compare_rewards, train, warm_start
from gui_gym.cli.verify import verify

app = typer.Typer(
    help="Gymnasium environments and GRPO training for agents that operate a screen.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(setup)
app.command("list")(list_ids)
app.command()(doctor)
app.command()(fetch)
app.command()(verify)
app.command("eval")(run_evaluation)
app.command()(judge)
app.command()(automator)
app.command()(view)
app.command()(compare)
app.command()(play)
app.command()(serve)
app.command()(cost)
app.command()(describe)
app.command()(export)
app.command("import")(import_episodes)
app.command(context_settings=PASS_ON_OPTIONS)(train)
app.command(context_settings=PASS_ON_OPTIONS)(warm_start)
app.command(context_settings=PASS_ON_OPTIONS)(compare_rewards)


def main() -> None:
    """Run the command line."""
    with errors_as_messages():
        app()
