"""Guides for pages with lists, calendars, sliders and completion."""

import calendar
import re
from collections.abc import Callable, Iterator

from gui_gym.actions import Action, Click, Key, KeyDown, KeyUp, Scroll
from gui_gym.elements import Element
from gui_gym.envs.parts import Locator, Part, at, passing, press, route
from gui_gym.envs.task import Solution, View
from gui_gym.envs.web.miniwob.guides.guide import (
    DOWN,
    Problem,
    after,
    focused,
    guide,
    holding,
    probed,
    reach,
    scroll_until,
    submit,
    tick,
    typing,
    value_of,
)
from gui_gym.rewards import Guard, Milestone, State

_MONTH_SHOWN = "month: $('#ui-datepicker-div:visible .ui-datepicker-month').text()"
_SLIDERS = "$('.ui-slider').get().map((slider) => $(slider).slider('value'))"


def _option(name: str) -> Solution:
    def choose(view: View) -> Iterator[Action]:
        x, y = view.find("listbox").point
        yield from reach(lambda _: view.find_all("option", name), Scroll(x=x, y=y, amount=1))(view)

    return choose


@guide("choose-list")
def _choose_list(problem: Problem) -> list[Part]:
    [name] = problem.read("Select (.*) from the list")
    is_chosen = problem.view.find("combobox").value == name
    opening = press(at("combobox"))
    choice = Part(
        route(opening, _option(name)),
        [focused("list", "options"), holding("option chosen", "options", name)],
        slips={"another option": route(opening, press(at("option", index=int(is_chosen))))},
    )
    return [choice, submit()]


@guide("click-scroll-list", probe="[...options.options].map((each) => [each.value, each.selected])")
def _scroll_list(problem: Problem) -> list[Part]:
    [listed] = problem.read("Select (.*) from the scroll list")
    # A country's name can hold a comma, so the list is matched against the options.
    names = [name for name, _ in problem.probed if f", {name}, " in f", {listed}, "]

    def chosen(state: State) -> set[str]:
        return {name for name, is_selected in probed(state) if is_selected}

    def milestone(number: int, name: str) -> Milestone:
        return Milestone(f"option {number} chosen", lambda state: name in chosen(state))

    choice = Part(
        route(KeyDown(key="ctrl"), *map(_option, names), KeyUp(key="ctrl")),
        [milestone(number, name) for number, name in enumerate(names, 1)],
        [Guard("no other option is chosen", lambda state: chosen(state) <= set(names))],
        {"every option": route(press(at("option")), Key(keys="ctrl+a"))},
    )
    return [choice, submit()]


def _pick_date(problem: Problem, field: Locator) -> Part:
    """Use jQuery UI's calendar, which opens at its last month."""
    month, day, year = problem.read(r"(\d\d)/(\d\d)/(\d{4})")
    month_name = calendar.month_name[int(month)]

    def pick(number: int) -> Solution:
        turns = [press(at(name="Prev"))] * (12 - int(month))
        return route(press(field), *turns, press(at("link", str(number))))

    return Part(
        pick(int(day)),
        [
            focused("date", "datepicker"),
            passing("month shown", lambda state: probed(state)["month"] == month_name),
            holding("date chosen", "datepicker", f"{month}/{day}/{year}"),
        ],
        slips={"another day": pick(int(day) % 20 + 1)},
    )


@guide(
    *("choose-date", "choose-date-easy", "choose-date-medium", "choose-date-nodelay"),
    probe=f"{{{_MONTH_SHOWN}}}",
)
def _choose_date(problem: Problem) -> list[Part]:
    return [_pick_date(problem, at("textbox")), submit()]


def _complete(field: Locator, typed: str, fits: Callable[[str], bool]) -> Solution:
    """Type, and step down the suggestions, each of which fills the field, until one fits."""

    def choose(view: View) -> Iterator[Action]:
        yield Key(keys="down")
        while not fits(next(each for each in view.elements if "focused" in each.states).value):
            yield Key(keys="down")
        yield Key(keys="enter")

    return route(typing(field, typed), choose)


@guide("use-autocomplete", "use-autocomplete-nodelay")
def _use_autocomplete(problem: Problem) -> list[Part]:
    start, end = problem.read('starts with "(.*?)"(?: and ends with "(.*)")?')

    def fits(text: str) -> bool:
        return text.startswith(start) and text.endswith(end)

    item = Part(
        _complete(at("textbox"), start, fits),
        [
            focused("item", "tags"),
            passing("item begun", lambda state: value_of(state, "tags").startswith(start)),
            Milestone("item entered", lambda state: fits(value_of(state, "tags"))),
        ],
        slips={"another item": typing(at("textbox"), f"x{start}{end}")},
    )
    return [item, submit()]


def _airport(name: str, key: str, index: int, place: str) -> Part:
    def is_chosen(state: State) -> bool:
        return place in value_of(state, key) and value_of(state, key) in probed(state)["airports"]

    field = at("textbox", index=index)
    typed = f"({place})" if len(place) == 3 and place.isupper() else place
    elsewhere = "(ABQ)" if place not in "Albuquerque, NM (ABQ)" else "(ANV)"
    return Part(
        _complete(field, typed, lambda text: place in text),
        [focused(name, key), Milestone(f"{name} chosen", is_chosen)],
        slips={f"another {name}": _complete(field, elsewhere, bool)},
    )


def _book(quality: str, choose: Callable[..., str]) -> Solution:
    """Read all flights on the way down, and book one on the way back up."""

    def offers(view: View) -> dict[str, Element]:
        buttons = [each for each in view.find_all("button") if "$" in each.name]
        if quality == "cheapest":
            return {button.name: button for button in buttons}
        pairs = [(view.elements[button.id - 2].name, button) for button in buttons]
        return {duration: button for duration, button in pairs if "h " in duration}

    def amount(text: str) -> list[int]:
        return [int(digits) for digits in re.findall(r"\d+", text)]

    def book(view: View) -> Iterator[Action]:
        seen: dict[str, Element] = {}
        yield from scroll_until(view, lambda: seen.update(offers(view)), DOWN)
        best = choose(seen, key=amount)
        up = Scroll(direction="up", amount=DOWN.amount)
        yield from reach(lambda _: [b for text, b in offers(view).items() if text == best], up)(
            view
        )

    return book


@guide(
    *("book-flight", "book-flight-nodelay"),
    probe=f"""{{
      {_MONTH_SHOWN},
      airports: $('#flight-from, #flight-to').get().map((field) => field.value)
        .filter((value) => DOMESTIC_FLIGHTS.includes(value)),
      listed: $('.flight:visible').length > 0,
    }}""",
)
def _book_flight(problem: Problem) -> list[Part]:
    quality, origin, destination = problem.read(r"the (\w+) .* from: (.*) to: (.*) on \d")
    form = [
        _airport("origin", "flight-from", 0, origin),
        _airport("destination", "flight-to", 1, destination),
        _pick_date(problem, at("textbox", index=2)),
    ]

    def are_listed(state: State) -> bool:
        return probed(state)["listed"] and all(part.milestones[-1].check(state) for part in form)

    return [
        *form,
        Part(press(at("button", "Search")), [Milestone("flights listed", are_listed)]),
        Part(_book(quality, min), slips={"the worst flight": _book(quality, max)}),
    ]


def _slider(index: int, wanted: int, values: range) -> Part:
    """Click near the value, and correct it with the arrow keys."""

    def slide_to(value: int) -> Solution:
        def slide(view: View) -> Iterator[Action]:
            def track() -> Element:
                return [each for each in view.find_all("generic") if each.box.width > 40][index]

            box = track().box
            share = values.index(value) / (len(values) - 1)
            yield Click(x=box.x + 1 + round(share * (box.width - 3)), y=box.center[1])
            shown = next(each for each in after(view, track()) if each.role == "text")
            error = value - int(shown.name)
            yield from [Key(keys="right" if error > 0 else "left")] * abs(error)

        return slide

    name = f"slider {index + 1}"
    return Part(
        slide_to(wanted),
        [Milestone(f"{name} set", lambda state: probed(state)[index] == wanted)],
        slips={f"{name} off by one": slide_to(wanted - 1 if wanted > values[0] else wanted + 1)},
    )


@guide("use-slider-2", probe=_SLIDERS)
def _three_sliders(problem: Problem) -> list[Part]:
    values = problem.read(r"\[(\d+),(\d+),(\d+)]")
    return [*(_slider(index, int(each), range(21)) for index, each in enumerate(values)), submit()]


@guide("form-sequence", probe=_SLIDERS)
def _slider_and_checkbox(problem: Problem) -> list[Part]:
    value, position = problem.read(r"Select (-?\d+) .* the (\d).. checkbox")
    boxes = tick("checkbox", [f"checkbox-{number}" for number in "123"], [int(position) - 1])
    return [_slider(0, int(value), range(-10, 11)), boxes, submit()]
