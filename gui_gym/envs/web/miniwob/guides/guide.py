"""What a guide is, and the parts that many pages share."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from gui_gym.actions import Action, Scroll, Type
from gui_gym.elements import Element
from gui_gym.envs.parts import Locator, Part, at, passing, press, route
from gui_gym.envs.task import Solution, View, click_on
from gui_gym.errors import TaskError
from gui_gym.rewards import Guard, Milestone, State
from gui_gym.rewards.milestones import Check

DOWN = Scroll(amount=2)
_SLIVER_PIXELS = 5


class Problem(NamedTuple):
    """What a page drew, as the agent is first shown it."""

    instruction: str
    view: View
    probed: Any
    """The probe's first value. It is for checks, never for routes."""

    def read(self, pattern: str) -> tuple[str, ...]:
        """Return the groups of a pattern in the instruction."""
        if not (found := re.search(pattern, self.instruction)):
            raise TaskError(f"expected {pattern!r} in the instruction {self.instruction!r}")
        return found.groups("")


Planner = Callable[[Problem], Sequence[Part]]


class Guide(NamedTuple):
    """Gives a page its milestones, guards and solution."""

    plan: Planner
    probe: str
    """A JavaScript expression for what the checks need besides the fields. See `probed`."""


GUIDES: dict[str, Guide] = {}


def guide(*pages: str, probe: str = "null") -> Callable[[Planner], Planner]:
    """Make a function the guide of some pages."""

    def register(plan: Planner) -> Planner:
        GUIDES.update(dict.fromkeys(pages, Guide(plan, probe)))
        return plan

    return register


def probed(state: State) -> Any:
    """Return the value of the guide's own probe."""
    return state.app["probed"]


def value_of(state: State, key: str) -> Any:
    """Return a field's text, or whether it is ticked. Its key is its id, class or position."""
    return state.app["fields"].get(key)


def holding(name: str, key: str, value: object) -> Milestone:
    """Return the milestone of a field that holds the right value."""
    return Milestone(name, lambda state: value_of(state, key) == value)


def focused(name: str, key: str) -> Milestone:
    """Return the passing milestone of a field that has been given the focus."""
    return passing(f"{name} focused", lambda state: state.app["focus"] == key)


def typing(target: Locator, text: str) -> Solution:
    """Return the route that clicks a field and types."""
    return route(press(target), Type(text=text))


def fill(
    name: str, key: str, target: Locator, text: str, *, tidy: Callable[[str], str] = str
) -> Part:
    """Type into a field. `tidy` drops the differences that the page ignores."""

    def is_entered(state: State) -> bool:
        return tidy(value_of(state, key) or "") == tidy(text)

    return Part(
        typing(target, text),
        [focused(name, key), Milestone(f"{name} entered", is_entered)],
        slips={f"{name} mistyped": typing(target, f"{text}x")},
    )


def only_while(condition: Check, part: Part) -> Part:
    """Count a part's milestones only in the right place, such as the right email."""

    def narrowed(milestone: Milestone) -> Milestone:
        return replace(milestone, check=lambda state: condition(state) and milestone.check(state))

    return replace(part, milestones=[narrowed(each) for each in part.milestones])


def scroll_until(view: View, is_shown: Callable[[], object], scroll: Scroll) -> Iterator[Action]:
    """Scroll until something shows, or to the end."""
    before = None
    while not is_shown() and view.elements != before:
        before = view.elements
        yield scroll


def reach(find: Callable[[View], Sequence[Element]], scroll: Scroll = DOWN) -> Solution:
    """Return the route that scrolls to an element and clicks it."""

    def follow(view: View) -> Iterator[Action]:
        def whole() -> list[Element]:
            return [each for each in find(view) if each.box.height > _SLIVER_PIXELS]

        yield from scroll_until(view, whole, scroll)
        if not whole():
            raise TaskError("scrolling did not bring the wanted element into view")
        yield click_on(whole()[0])

    return follow


def after(view: View, element: Element) -> Sequence[Element]:
    """Return what follows an element in the tree."""
    return view.elements[element.id :]


def tick(role: str, keys: Sequence[str], wanted: Sequence[int]) -> Part:
    """Tick the boxes or radio buttons at the positions `wanted`, and no other."""
    others = [index for index in range(len(keys)) if index not in wanted]

    def clicks(indices: Sequence[int]) -> Solution:
        return route(*(press(at(role, index=index)) for index in indices))

    def none_extra(state: State) -> bool:
        return not any(value_of(state, keys[index]) for index in others)

    slips = {f"one {role} too few": clicks(wanted[1:])} if wanted else {}
    if others:
        slips[f"every {role}"] = clicks([*wanted, *others])
    return Part(
        clicks(wanted),
        [holding(f"{role} {index + 1} ticked", keys[index], True) for index in wanted],
        [Guard(f"no other {role} is ticked", none_extra)],
        slips,
    )


def submit(name: str = "Submit") -> Part:
    """Press the button that has the page score the work."""
    return Part(press(at("button", name)), slips={f"{name} never pressed": route()})
