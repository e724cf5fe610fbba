"""A request to fill in a form, as a task: its wording, its checks and its routes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from gui_gym.actions import Fail
from gui_gym.controllers.browser import Page
from gui_gym.elements import Size
from gui_gym.envs import words
from gui_gym.envs.parts import Part, at, passing, press, route, with_parts
from gui_gym.envs.task import Draw, Task
from gui_gym.envs.web.form.routes import by_keyboard, by_pointer, tab_and_press, toggled
from gui_gym.envs.web.form.site import THEMES, Field, Form, FormSite, Value, value_of
from gui_gym.rewards import Guard, Milestone, State

SIZE = Size(1280, 720)
_ORIGIN = "https://forms.test"
_MAX_STEPS = 40
_PROBE = """{
  focus: document.activeElement?.name ?? null,
  fields: Object.fromEntries([...document.querySelectorAll('input, select')].map(
    ({ name, form }) => [name, new FormData(form).getAll(name)])),
}"""
_PHRASES = {
    "text": (
        'set {label} to "{value}"',
        'enter "{value}" as {label}',
        'for {label}, use "{value}"',
    ),
    "date": ("set {label} to {value}", "give {value} as {label}"),
    "select": ('choose "{value}" for {label}', 'set {label} to "{value}"'),
    "radio": ('pick "{value}" under {label}', 'for {label}, choose "{value}"'),
}
_DATE_STYLES = ("{0:%B} {0.day}, {0.year}", "{0.day} {0:%B %Y}", "{0:%Y-%m-%d}")
_FRAMES = (
    "{purpose}: {details}. Leave the rest as it is and press {button}.",
    "{purpose}. On the form, {details}. Change nothing else, and finish with {button}.",
    "{purpose}. To do so, {details}; then press {button}. Do not change any other field.",
)

Reader = Callable[[State], Value]


class Entry(NamedTuple):
    """A field, and what it should hold in the end. If that is its initial value, it is guarded."""

    field: Field
    wanted: Value

    @property
    def is_asked(self) -> bool:
        """Whether the instruction asks for a change."""
        return self.wanted != self.field.initial


def form_task(
    draw: Draw, purpose: str, title: str, sections: Mapping[str, Sequence[Entry]], button: str
) -> Task:
    """Build the task. It is infeasible if a drop-down list lacks the option that is asked for."""
    pages = {heading: draw.sample(page, len(page)) for heading, page in sections.items()}
    entries = [entry for page in pages.values() for entry in page]
    fields = {heading: [entry.field for entry in page] for heading, page in pages.items()}
    site = FormSite(Form(draw.word(words.COMPANIES), title, fields, button, draw.choice(THEMES)))
    details = [_phrase(draw, entry) for entry in entries if entry.is_asked]
    draw.shuffle(details)
    wanted = {entry.field.label: entry.wanted for entry in entries}
    task = Task(
        start=Page(f"{_ORIGIN}/", {_ORIGIN: site}, probe=_PROBE, layout=SIZE),
        instruction=draw.choice(_FRAMES).format(
            purpose=purpose, details="; ".join(details), button=f'"{button}"'
        ),
        evaluator=lambda _: site.is_submitted and site.draft == wanted,
        ends_when=lambda _: site.is_submitted,
        max_steps=_MAX_STEPS,
    )
    parts, keys = [], []
    for page in pages.values():
        parts += [_part(entry, _reader(site, entry.field)) for entry in page]
        keys += [by_keyboard(*entry) for entry in page if entry.is_asked]
        if len(pages) > 1:
            parts.append(Part(press(at("button", "Next"))))
            keys.append(tab_and_press("Next"))
    parts.append(Part(press(at("button", button)), slips={"never submitted": route()}))
    task = with_parts(task, parts)
    for field, value in entries:
        if field.kind == "select" and not value <= set(field.options):
            return _infeasible(task, site, field)
    return replace(task, other_solutions={"keyboard": route(*keys, tab_and_press(button))})


def _infeasible(task: Task, site: FormSite, lacking: Field) -> Task:
    looking = press(at("combobox", lacking.label))
    return replace(
        task,
        feasible=False,
        milestones=(),
        guards=[Guard("nothing was submitted", lambda _: not site.is_submitted)],
        solution=route(looking, Fail(reason=f"{lacking.label} does not offer that option")),
        near_misses={"another option instead": task.near_misses[f"{lacking.label} wrong"]},
    )


def _reader(site: FormSite, field: Field) -> Reader:
    """Read a field from the page if it is on show, and otherwise from what was sent."""

    def read(state: State) -> Value:
        shown = state.app["fields"].get(field.label)
        return site.draft[field.label] if shown is None else value_of(shown)

    return read


def _part(entry: Entry, read: Reader) -> Part:
    field, wanted = entry
    label = field.label
    slips = {f"{label} wrong": by_pointer(field, _wrong(entry))}
    if not entry.is_asked:
        kept = Guard(f"{label} is unchanged", lambda state: read(state) == wanted)
        return Part(route(), guards=[kept], slips=slips)
    if field.kind == "checkbox":
        return _checkboxes(entry, read)
    milestones = [Milestone(f"{label} set", lambda state: read(state) == wanted)]
    if field.kind != "radio":
        milestones.append(passing(f"{label} focused", lambda state: state.app["focus"] == label))
    return Part(by_pointer(field, wanted), milestones, slips=slips)


def _checkboxes(entry: Entry, read: Reader) -> Part:
    field, wanted = entry
    changes = toggled(field, wanted)

    def changed(state: State) -> Value:
        return read(state) ^ field.initial

    def milestone(option: str) -> Milestone:
        return Milestone(f"{option} set", lambda state: option in changed(state))

    return Part(
        by_pointer(field, wanted),
        [milestone(option) for option in changes],
        [Guard(f"the rest of {field.label} is unchanged", lambda s: changed(s) <= set(changes))],
        {
            f"one of {field.label} missed": by_pointer(field, wanted ^ {changes[0]}),
            f"all of {field.label} clicked": by_pointer(field, field.initial ^ set(field.options)),
        },
    )


def _wrong(entry: Entry) -> Value:
    """Return a value that is close to the wanted one."""
    field, wanted = entry
    text = "".join(wanted)
    if field.kind == "checkbox":
        return wanted ^ {field.options[0]}
    if field.kind == "date":
        return frozenset({str(date.fromisoformat(text) + timedelta(days=1))})
    others = [option for option in field.options if option != text]
    return frozenset({others[0] if others else f"{text}x"})


def _phrase(draw: Draw, entry: Entry) -> str:
    field, wanted = entry
    if field.kind == "checkbox":
        changes = (
            f'{"tick" if option in wanted else "untick"} "{option}"'
            for option in toggled(field, wanted)
        )
        return f"under {field.label}, {' and '.join(changes)}"
    [value] = wanted
    if field.kind == "date":
        value = draw.choice(_DATE_STYLES).format(date.fromisoformat(value))
    return draw.choice(_PHRASES[field.kind]).format(label=field.label, value=value)
