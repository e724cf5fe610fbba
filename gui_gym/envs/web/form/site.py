"""A form, and the site that shows it and keeps what is sent. It never learns the right answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qs

from gui_gym.controllers.browser import Folder, Request, Response

Kind = Literal["text", "date", "select", "radio", "checkbox"]
Value = frozenset[str]
"""What a field holds: nothing, its one text, or its ticked options."""

THEMES = ("ocean", "forest", "plum", "ember", "slate", "night")
_STATIC = Folder(Path(__file__).parent / "static")


@dataclass(frozen=True)
class Field:
    """One input, or one group of radio buttons or checkboxes. Its label is its key."""

    kind: Kind
    label: str
    options: Sequence[str] = ()
    initial: Value = frozenset()
    required: bool = True


@dataclass(frozen=True)
class Form:
    """What the site shows. With several sections, each is a page and a review follows."""

    brand: str
    title: str
    sections: Mapping[str, Sequence[Field]]
    button: str
    theme: str


def value_of(texts: Sequence[str]) -> Value:
    """Read what a browser sends for one field."""
    return frozenset(text.strip() for text in texts) - {""}


class FormSite:
    """Serves one form. Only a POST changes anything, so no address is a shortcut."""

    def __init__(self, form: Form) -> None:
        self._form = form
        self._pages = list(form.sections.items())
        self.draft = {each.label: each.initial for _, fields in self._pages for each in fields}
        """The values that have been sent so far."""
        self.is_submitted = False
        if len(self._pages) > 1:
            self._pages.append(("Review", ()))

    def __call__(self, request: Request) -> Response:
        number = {f"/{n or ''}": n for n in range(len(self._pages))}.get(request.path)
        if number is None:
            return _STATIC(request)
        if request.method == "POST" and not self.is_submitted:
            sent = parse_qs(request.body.decode(errors="replace"))
            return Response(status=303, headers={"Location": f"/{self._take(number, sent) or ''}"})
        return Response(self._document(number).encode(), headers={"Cache-Control": "no-store"})

    def _take(self, number: int, sent: Mapping[str, Sequence[str]]) -> int:
        """Keep a page's values, and return the page to show next."""
        for field in self._pages[number][1]:
            self.draft[field.label] = value_of(sent.get(field.label, ()))
        if "back" in sent:
            return max(number - 1, 0)
        self.is_submitted = number == len(self._pages) - 1
        return number if self.is_submitted else number + 1

    def _document(self, number: int) -> str:
        form = self._form
        content = "<p role=status>Thank you. Your details have been saved.</p>"
        return (
            f"<!doctype html><html lang=en class={form.theme}><title>{escape(form.title)}</title>"
            f"<link rel=stylesheet href=/form.css><header>{escape(form.brand)}</header>"
            f"<main><h1>{escape(form.title)}</h1>"
            f"{content if self.is_submitted else self._page(number)}</main></html>"
        )

    def _page(self, number: int) -> str:
        heading, fields = self._pages[number]
        last = len(self._pages) - 1
        inputs = "".join(_input(field, self.draft[field.label]) for field in fields)
        position = f"Step {number + 1} of {last + 1}: " if last else ""
        forward = escape(self._form.button) if number == last else "Next"
        back = "<button name=back value=1 formnovalidate>Back</button>" if number else ""
        # Enter presses a form's first button, so Back comes second.
        return (
            f"<h2>{position}{escape(heading)}</h2>"
            f"<form method=post autocomplete=off spellcheck=false>{inputs or self._review()}"
            f"<footer><button>{forward}</button>{back}</footer></form>"
        )

    def _review(self) -> str:
        rows = (
            f"<tr><th scope=row>{escape(label)}<td>{escape(', '.join(sorted(value)) or 'None')}"
            for label, value in self.draft.items()
        )
        return f"<table>{''.join(rows)}</table>"


def _input(field: Field, value: Value) -> str:
    label = escape(field.label)
    common = f'name="{label}"{" required" * (field.required and field.kind != "checkbox")}'
    options = [(escape(option), option in value) for option in field.options]
    if field.kind in ("radio", "checkbox"):
        choices = "".join(
            f'<label><input type={field.kind} {common} value="{text}"{" checked" * is_on}>'
            f"{text}</label>"
            for text, is_on in options
        )
        return f"<fieldset><legend>{label}</legend>{choices}</fieldset>"
    if field.kind == "select":
        items = "".join(f"<option{' selected' * is_on}>{text}" for text, is_on in options)
        return f'<label>{label}<select {common}><option value="">Choose…{items}</select></label>'
    limit = "max=2099-12-31" if field.kind == "date" else "maxlength=200"
    text = escape("".join(value))
    return f'<label>{label}<input type={field.kind} {common} {limit} value="{text}"></label>'
