"""The catalogue of tasks as a Markdown page."""

import re
from collections.abc import Iterator, Sequence

from gui_gym.envs.registry import Entry
from gui_gym.envs.task import Template

_INTRODUCTION = """\
# Task catalogue

`gui-gym list --markdown` writes this page. An example is one draw of a task; the seed varies its
content and its wording. A milestone that already holds at reset is left out of that episode."""


def as_page(suites: Sequence[tuple[Entry, Sequence[Template]]]) -> str:
    """Describe each id's templates. MiniWoB++ draws its problems in the page, so has no example."""
    lines, others = [_INTRODUCTION], []
    pages: list[Template] = []
    for entry, templates in suites:
        if "page" in entry.arguments:
            pages += templates
        elif templates:
            lines += _section(entry, templates)
        else:
            others.append(f"| `{entry.id}` | {entry.description} | `{entry.needs}` |")
    if pages:
        lines.append("\n## `gui/MiniWoB-<page>-v0`")
        for is_guided, heading in ((True, "With milestones and a solution"), (False, "Others")):
            names = [each.name for each in pages if each.outline().has_solution == is_guided]
            lines.append(f"\n**{heading} ({len(names)}):** {', '.join(names)}")
    if others:
        lines += ["\n## From your own files\n", "| Id | What | Needs |", "|---|---|---|", *others]
    return "\n".join(lines)


def _section(entry: Entry, templates: Sequence[Template]) -> Iterator[str]:
    caveat = f" All are unproved on {entry.unproved_on}." if entry.unproved_on else ""
    yield f"\n## `{entry.id}`\n\n{entry.description}.{caveat}\n"
    yield "| Task | Split | Milestones | Example |\n|---|---|---|---|"
    for template in templates:
        task = template.draw(0, template.split)
        example = re.sub(r"[\\|*_`<\[$]", r"\\\g<0>", " ".join(task.instruction.split()))
        milestones = len(task.milestones) if task.feasible else "infeasible"
        yield f"| `{template.name}` | {template.split or 'both'} | {milestones} | {example} |"
