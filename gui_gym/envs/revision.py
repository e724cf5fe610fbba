"""Tasks that turn one file into another, judged by the facts in which the two differ.

The live document and the saved file are read into the same facts. Those that the goal changes are
the milestones, those that it keeps are the guard, and the saved file must have exactly the goal's.
"""

import functools
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import NamedTuple

from gui_gym.actions import Done
from gui_gym.controllers.desktop import Application
from gui_gym.envs.libreoffice.shared import SAVE, file_check
from gui_gym.envs.parts import Part, route, with_parts
from gui_gym.envs.task import Draw, Solution, Task
from gui_gym.rewards import Guard, Milestone, State
from gui_gym.rewards.milestones import Check

Aspects = Mapping[str, object]
Facts = dict[tuple[str, str], object]
"""Values by place and aspect. A paragraph or a line is the place that its own text names."""

_FOLLOWS = "follows"
_END = "(end)"
_LEAST_STEPS, _STEPS_PER_EDIT = 30, 12
_SAVING = ("Save the file.", "Then save it.", "Save your work.", "Save it when you have finished.")
_KEEPING = ("Change nothing else.", "Leave the rest as it is.", "Everything else must stay as is.")


def facts_of(pieces: Iterable[tuple[str, Aspects]]) -> Facts:
    """Return the facts of texts in reading order. Empty ones count only in front of a text."""
    facts: Facts = {}
    previous, gap = "", 0
    for text, aspects in pieces:
        if not (place := text.rstrip()):
            gap += 1
            continue
        facts |= {(place, aspect): value for aspect, value in aspects.items()}
        facts[place, _FOLLOWS] = previous
        if gap:
            facts[place, "gap"] = gap
        previous, gap = place, 0
    return facts | {(_END, _FOLLOWS): previous}


class Reader(NamedTuple):
    """How one kind of document is read."""

    saved: Callable[[bytes], Facts]
    live: Callable[[State], Facts]


@dataclass(frozen=True, kw_only=True)
class Edit(Part):
    """One request. Its own milestones, unless sticky, must also hold at the end."""

    request: str
    other_routes: Mapping[str, Solution] = field(default_factory=dict)
    free: Collection[tuple[str, str]] = ()
    """The facts that the request leaves open, such as the font of new text."""


@dataclass(frozen=True)
class Revision:
    """The file that an episode must leave behind. Called, it is the evaluator."""

    start: Application
    path: str
    goal: bytes = field(repr=False)
    reader: Reader
    edits: Sequence[Edit]

    def __call__(self, state: State) -> bool:
        own = (each for edit in self.edits for each in edit.milestones if not each.sticky)
        return bool(self._is_saved(state)) and all(each.check(state) for each in own)

    def task(self, draw: Draw, saving: Edit | None = None) -> Task:
        """Word the requests and derive their checks. By default, the open file is to be saved."""
        saving = saving or Edit(route(SAVE), request=draw.choice(_SAVING))
        requests = [edit.request for edit in (*self.edits, saving)]
        if self.path == self.start.opens:
            name = PurePosixPath(self.path).name
            requests.insert(-1, draw.choice(_KEEPING))
            requests.insert(0, draw.choice([f"{name} is open.", f"Edit {name}."]))
        instruction = " ".join(filter(None, requests))
        steps = max(_LEAST_STEPS, _STEPS_PER_EDIT * len(self.edits))
        task = Task(start=self.start, instruction=instruction, evaluator=self, max_steps=steps)
        judged = Part(route(Done()), list(self._milestones()), list(self._guards()))
        parts = [*self.edits, saving, judged]
        routes = [part.route for part in parts]
        others = {
            name: route(*routes[:index], other, *routes[index + 1 :])
            for index, edit in enumerate(self.edits)
            for name, other in edit.other_routes.items()
        }
        return replace(with_parts(task, parts), other_solutions=others)

    def _milestones(self) -> Iterator[Milestone]:
        known = {place for place, _ in self._before}
        changes: dict[str, Facts] = {}
        for (place, aspect), value in self._after.items():
            if (place, aspect) not in self._before or self._before[place, aspect] != value:
                is_moved = place in known and aspect == _FOLLOWS
                changes.setdefault(_END if is_moved else place, {})[place, aspect] = value
        # Names reach `info`, so they say what kind of thing changes, and never to what.
        seen: Counter[str] = Counter()
        for place, facts in changes.items():
            kind = "order" if place == _END else next(iter(facts))[1] if place in known else "text"
            seen[kind] += 1
            yield Milestone(f"{kind} {seen[kind]}".removesuffix(" 1"), self._has(facts))
        yield Milestone("saved", self._is_saved)

    def _guards(self) -> Iterator[Guard]:
        kept = {
            key: value
            for key, value in self._before.items()
            if key in self._after and self._after[key] == value
        }
        yield Guard("the rest is unchanged", self._has(kept))
        for path, content in self.start.files.items():
            if path != self.path:
                yield Guard(f"{path} is unchanged", self._file_has(path, self._read(content)))

    def _has(self, facts: Facts) -> Check:
        return lambda state: facts.items() <= self._live(state).items()

    def _file_has(self, path: str, facts: Facts) -> Check:
        # With `self` in it, `_is_saved` would be a cycle that keeps a finished episode's frames.
        read = self._read
        return file_check(path, lambda content: read(content) == facts)

    @functools.cached_property
    def _read(self) -> Callable[[bytes], Facts]:
        saved, free = self.reader.saved, {key for edit in self.edits for key in edit.free}
        return lambda content: {key: it for key, it in saved(content).items() if key not in free}

    @functools.cached_property
    def _before(self) -> Facts:
        content = self.start.files.get(self.path)
        return facts_of([]) if content is None else self._read(content)

    @functools.cached_property
    def _after(self) -> Facts:
        return self._read(self.goal)

    @functools.cached_property
    def _is_saved(self) -> Check:
        return self._file_has(self.path, self._after)

    @functools.cached_property
    def _live(self) -> Callable[[State], Facts]:
        return functools.lru_cache(maxsize=1)(self.reader.live)
