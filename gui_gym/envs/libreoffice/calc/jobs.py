"""A Calc task as a list of jobs, from which its wording, checks and routes follow."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gui_gym.controllers.desktop import Application
from gui_gym.envs.libreoffice.calc.snapshot import Claim, Snapshot, damage, live, stored, within
from gui_gym.envs.libreoffice.calc.workbooks import Book
from gui_gym.envs.libreoffice.shared import SAVE, file_check
from gui_gym.envs.parts import Part, passing, route, with_parts
from gui_gym.envs.task import Draw, Solution, Task
from gui_gym.rewards import Guard, Milestone, State
from gui_gym.rewards.milestones import Check
from gui_gym.rewards.office.cells import Area
from gui_gym.rewards.office.workbook import Workbook

Test = Callable[[Snapshot], object]

_PROBE = Path(__file__).with_name("probe.py").read_text()
_SAVE = (
    "Change nothing else, and save the file under its present name.",
    "Leave everything else as it is, then save the workbook in place.",
    "Save your work to the same file, with no other changes.",
)


@dataclass(frozen=True, kw_only=True)
class Job:
    """One change to a workbook."""

    ask: str
    route: Solution
    milestones: Sequence[Milestone]
    claims: Sequence[Claim]
    """What it may change. Any other change is damage."""
    in_file: Callable[[Snapshot, Workbook], object]
    """Whether the saved workbook has it."""
    when_saved: Check = lambda _: True
    """What the file cannot tell, such as what its formulas give for other data."""
    trials: Mapping[str, Any] = field(default_factory=dict)
    slips: Mapping[str, Solution] = field(default_factory=dict)
    other_routes: Mapping[str, Solution] = field(default_factory=dict)


def plain_job(name: str, test: Test, *, first: Sequence[Milestone] = (), **fields: Any) -> Job:
    """Return a job that one test judges, live and in the file. `first` are milestones before it."""
    milestones = [*first, reached(name, test)]
    return Job(milestones=milestones, in_file=lambda saved, _: test(saved), **fields)


def reached(name: str, test: Test) -> Milestone:
    """Return a milestone on the open workbook."""
    return Milestone(name, lambda state: test(live(state)))


def every(sheet: str, aspect: str, area: Area, test: Callable[[Any], object] = bool) -> Test:
    """Return a test of one aspect of all cells of a range."""
    return lambda snapshot: all(map(test, within(snapshot, sheet, aspect, area)))


def selected(name: str, sheet: str, least: Area | None, most: Area | None = None) -> Milestone:
    """Return a passing milestone: the selection covers `least`, and nothing beyond `most`."""

    def check(state: State) -> bool:
        if state.app["active"] != sheet or not state.app["selection"]:
            return False
        chosen = Area.parse(state.app["selection"])
        return _covers(chosen, least or chosen) and _covers(most or least or chosen, chosen)

    return passing(f"{name} selected", check)


def opened(book: Book, trials: Mapping[str, Any] | None = None) -> Application:
    """Return the start of an episode on a workbook."""
    probe = f"{_PROBE}\nTRIALS = {dict(trials or {})!r}\n"
    return Application("calc", {book.path: book.content}, book.path, probe)


def intact(book: Book, claims: Sequence[Claim] = ()) -> Guard:
    """Return the guard that the open workbook has no change beyond `claims`."""
    return Guard("the rest", lambda state: not any(damage(book.original, live(state), claims)))


def file_untouched(book: Book) -> Guard:
    """Return the guard that the file holds what it did, even if it was saved again."""

    def is_same(content: bytes) -> bool:
        return content == book.content or not any(
            damage(book.original, stored(Workbook(content)), ())
        )

    return Guard("the file", file_check(book.path, is_same))


def editing(
    draw: Draw,
    book: Book,
    *jobs: Job,
    instead_of_saving: Mapping[str, Solution] | None = None,
    max_steps: int = 30,
) -> Task:
    """Return the task of doing `jobs` and saving. `instead_of_saving` are wrong last steps."""
    claims = [claim for job in jobs for claim in job.claims]

    def has_the_work(content: bytes) -> bool:
        if content == book.content:
            return False
        file = Workbook(content)
        saved = stored(file)
        is_whole = not any(damage(book.original, saved, claims))
        return is_whole and all(job.in_file(saved, file) for job in jobs)

    file_is_right = file_check(book.path, has_the_work)

    def is_saved(state: State) -> bool:
        return bool(file_is_right(state)) and all(job.when_saved(state) for job in jobs)

    parts = [Part(job.route, job.milestones, slips=job.slips) for job in jobs]
    saving = Part(
        route(SAVE), [Milestone("saved", is_saved)], [intact(book, claims)], instead_of_saving or {}
    )
    task = Task(
        start=opened(book, {name: each for job in jobs for name, each in job.trials.items()}),
        instruction=" ".join([*(job.ask for job in jobs if job.ask), draw.choice(_SAVE)]),
        evaluator=is_saved,
        max_steps=max_steps,
    )
    others = {
        name: route(*(other if each is job else each.route for each in jobs), SAVE)
        for job in jobs
        for name, other in job.other_routes.items()
    }
    return replace(with_parts(task, [*parts, saving]), other_solutions=others)


def _covers(outer: Area, inner: Area) -> bool:
    return outer.holds(inner[:2]) and outer.holds(inner[2:])
