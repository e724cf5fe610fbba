"""`gui-gym list`."""

import inspect
import json
from typing import Annotated, Any

import gymnasium as gym
import typer

from gui_gym.cli.shared import EnvArguments, console, read_env_arguments
from gui_gym.config import load_object
from gui_gym.envs.env import core_of
from gui_gym.envs.registry import Entry, MissingDomainError, catalogue, matching_ids
from gui_gym.envs.task import Template
from gui_gym.errors import MissingExtraError
from gui_gym.runs.catalogue import as_page


def list_ids(
    patterns: Annotated[list[str] | None, typer.Argument(help="Such as 'MiniWoB-click*'.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with task names.")] = False,
    as_markdown: Annotated[bool, typer.Option("--markdown", help="Describe each task.")] = False,
    env_arguments: EnvArguments = None,
) -> None:
    """Show the ids, and how many of their tasks have milestones and a reference solution.

    Given a pattern or `--with tasks=FOLDER`, also name the tasks that have no milestones.
    """
    arguments = read_env_arguments(env_arguments)
    wanted = matching_ids(patterns or ["*"])
    entries = [entry for entry in catalogue() if entry.id in wanted]
    if arguments and not patterns:
        entries = [entry for entry in entries if _takes(entry, arguments)] or entries
    if as_markdown:
        print(as_page([(entry, _templates(entry, arguments)) for entry in entries]))
        return
    rows = [_describe(entry, arguments) for entry in entries]
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    # Not a Rich table, which on a narrow terminal would wrap the last column word by word.
    line = f"{{:{max(map(len, wanted))}}} {{:>5}} {{:>10}} {{:>9}}  {{}}".format
    console.print(line("Id", "Tasks", "Milestones", "Solutions", "What"), soft_wrap=True)
    for row in rows:
        counts = [len(row[key]) or "-" for key in ("tasks", "milestones", "solutions")]
        needs = f"; needs {row['needs']}" if row["needs"] else ""
        caveat = f"; all unproved on {row['unproved_on']}" if row["unproved_on"] else ""
        console.print(line(row["id"], *counts, row["description"] + caveat + needs), soft_wrap=True)
    for row in rows if patterns or arguments else ():
        if names := row["without_milestones"]:
            console.print(f"\nWithout milestones in {row['id']}, so paid only for success:")
            console.print("\n".join(f"  {name}" for name in names), soft_wrap=True)


def _takes(entry: Entry, arguments: dict[str, Any]) -> bool:
    suite = load_object(gym.spec(entry.id).kwargs["suite"])
    return bool(arguments.keys() & inspect.signature(suite).parameters.keys())


def _templates(entry: Entry, arguments: dict[str, Any]) -> list[Template]:
    if entry.needs and not (arguments and _takes(entry, arguments)):
        return []
    try:
        return core_of(gym.make(entry.id, **arguments)).templates
    except MissingDomainError:
        return []


def _describe(entry: Entry, arguments: dict[str, Any]) -> dict[str, Any]:
    needs = entry.needs
    try:
        outlines = {each.name: each.outline() for each in _templates(entry, arguments)}
    except MissingExtraError as error:
        outlines, needs = {}, f"an extra: {error}"
    return {
        "id": entry.id,
        "description": entry.description,
        "needs": needs,
        "unproved_on": entry.unproved_on,
        "tasks": list(outlines),
        "milestones": [name for name, outline in outlines.items() if outline.has_milestones],
        "without_milestones": [name for name, x in outlines.items() if not x.has_milestones],
        "solutions": [name for name, outline in outlines.items() if outline.has_solution],
    }
