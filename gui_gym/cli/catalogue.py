"""`gui-gym list`."""

import json
from typing import Annotated, Any

import gymnasium as gym
import typer
from rich.table import Table

from gui_gym.cli.shared import console
from gui_gym.envs.env import core_of
from gui_gym.envs.registry import Entry, catalogue, matching_ids


def list_ids(
    patterns: Annotated[list[str] | None, typer.Argument(help="Such as 'MiniWoB-click*'.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with task names.")] = False,
) -> None:
    """Show the ids, and how many of their tasks have milestones and a reference solution."""
    wanted = matching_ids(patterns or ["*"])
    rows = [_describe(entry) for entry in catalogue() if entry.id in wanted]
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    table = Table("Id", "Tasks", "With milestones", "With solution", "What", box=None)
    table.columns[0].no_wrap = True
    for row in rows:
        counts = [str(len(row[key]) or "-") for key in ("tasks", "milestones", "solutions")]
        needs = f"; needs {row['needs']}" if row["needs"] else ""
        table.add_row(row["id"], *counts, row["description"] + needs)
    console.print(table)


def _describe(entry: Entry) -> dict[str, Any]:
    templates = () if entry.needs else core_of(gym.make(entry.id)).templates
    outlines = {template.name: template.outline() for template in templates}
    return {
        "id": entry.id,
        "description": entry.description,
        "needs": entry.needs,
        "tasks": list(outlines),
        "milestones": [name for name, outline in outlines.items() if outline.has_milestones],
        "solutions": [name for name, outline in outlines.items() if outline.has_solution],
    }
