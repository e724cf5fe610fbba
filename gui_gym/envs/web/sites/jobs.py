"""The three kinds of task on these sites, and the parts that their work is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, time
from typing import Any

from gui_gym.actions import Fail
from gui_gym.controllers.browser import Page, device_named
from gui_gym.envs.parts import Part, passing, route, with_parts
from gui_gym.envs.task import Draw, Solution, Suite, Task, Template
from gui_gym.envs.web.sites import moves
from gui_gym.envs.web.sites.app import App
from gui_gym.envs.web.sites.changes import Change, has_side_effect
from gui_gym.envs.web.sites.tables import Table
from gui_gym.rewards import Guard, Milestone, answer_matches
from gui_gym.rewards.answers import Expected

_MAX_STEPS = 40
_PROBE = """Object.fromEntries([...document.querySelectorAll('[data-field]')].map(
  (field) => [field.dataset.field, field.value]))"""
_NOTHING_ELSE = ("Change nothing else.", "Leave everything else as it is.", "Make no other change.")
_NOTHING = ("Change nothing.", "Leave everything as it is.", "Make no changes.")


def suite_on(device: str, templates: Sequence[Template]) -> Suite:
    """Play templates on "desktop" or "phone". A seed draws the same task on both."""
    screen = device_named(device)

    def fitted(template: Template) -> Template:
        def build(draw: Draw) -> Task:
            task = template.build(draw)
            assert isinstance(task.start, Page)
            return replace(task, start=replace(task.start, layout=screen.size, touch=screen.touch))

        return replace(template, build=build)

    return Suite([fitted(template) for template in templates], screen.size)


def job(
    sites: Sequence[App],
    request: str,
    changes: Sequence[Change],
    work: Sequence[Part | Solution],
    other_routes: Mapping[str, Solution] | None = None,
) -> Task:
    """Return the task of making `changes` and no others. It starts on the first site."""
    task = _task(sites, request, _NOTHING_ELSE, changes, work)
    return replace(
        task,
        evaluator=lambda _: all(change.is_finished() for change in changes),
        other_solutions=other_routes or {},
    )


def question(sites: Sequence[App], request: str, answer: Expected, part: Part) -> Task:
    """Return the task of giving `answer`, which the route of `part` reads off the screen."""
    task = _task(sites, request, _NOTHING, (), [part])
    return replace(task, evaluator=lambda state: answer_matches(state.answer, answer))


def impossible(
    sites: Sequence[App], request: str, look: Solution, reason: str, instead: Solution
) -> Task:
    """Return a request that cannot be met, as `look` shows. Going on with `instead` must fail."""
    giving_up = route(Fail(reason=reason))
    slips = {"claiming success": route(), "the next best thing first": route(instead, giving_up)}
    task = _task(sites, request, _NOTHING_ELSE, (), [look, Part(giving_up, slips=slips)])
    return replace(task, feasible=False)


def opening[R: Any](
    table: Table[R], row: R, way: Solution, slips: Mapping[str, Solution] | None = None
) -> Part:
    """Return the part of getting to a row's own page."""
    reached = passing(f"{type(row).__name__.lower()} opened", lambda _: row in table.opened)
    return Part(way, [reached], slips=slips or {})


def entering(
    label: str, value: moves.Value, wrong: moves.Value | None = None, *, listed: bool = False
) -> Part:
    """Return the part of giving a field a value. With `wrong`, there is a near miss."""
    move = moves.choose if listed else moves.fill
    text = f"{value:%H:%M}" if isinstance(value, time) else str(value)
    entered = passing(f"{label} entered", lambda s: answer_matches(s.app.get(label, ""), text))
    slips = {} if wrong is None else {f"{label} wrong": move(label, wrong)}
    return Part(move(label, value), [entered], slips=slips)


def _task(
    sites: Sequence[App],
    request: str,
    closings: Sequence[str],
    changes: Sequence[Change],
    work: Sequence[Part | Solution],
) -> Task:
    world, guards = sites[0].world, []
    for site in sites:
        site.neighbours = [each for each in sites if each is not site]
        for name, table in site.tables.items():
            table.start(world.draw)
            guards.append(_guard(f"no side effect on {site.name} {name}", table, changes))
    page = Page(
        f"{sites[0].origin}/",
        {site.origin: site for site in sites},
        probe=_PROBE,
        now=datetime.combine(world.today, time(8), UTC),
    )
    task = Task(
        start=page,
        instruction=f"{request} {world.draw.choice(closings)}",
        evaluator=lambda _: 0,
        max_steps=_MAX_STEPS,
    )
    checks = Part(route(), [_milestone(change) for change in changes], guards)
    return with_parts(task, [*(p if isinstance(p, Part) else Part(p) for p in work), checks])


def _guard[R: Any](name: str, table: Table[R], changes: Sequence[Change]) -> Guard:
    return Guard(name, lambda _: not has_side_effect(table, changes))


def _milestone(change: Change) -> Milestone:
    kind = passing if change.is_passing else Milestone
    return kind(change.name, lambda _: change.holds())
