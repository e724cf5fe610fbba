"""How a field is changed and a button pressed, with the pointer or with the keyboard alone."""

from collections.abc import Callable, Iterator
from datetime import date

from gui_gym.actions import Action, Key, Type
from gui_gym.elements import Element
from gui_gym.envs.parts import at, press, route
from gui_gym.envs.task import Solution, View
from gui_gym.envs.web.form.site import Field, Value


def toggled(field: Field, value: Value) -> list[str]:
    """Return the checkboxes that must change for a group to hold `value`."""
    return [option for option in field.options if option in field.initial ^ value]


def by_pointer(field: Field, value: Value) -> Solution:
    """Return the clicks and typing that give a field a value."""
    if field.kind == "checkbox":
        return route(*(press(at("checkbox", option)) for option in toggled(field, value)))
    [text] = value
    if field.kind == "radio":
        return press(at("radio", text))
    if field.kind == "select":
        return route(press(at("combobox", field.label)), press(at("option", text)))
    clearing = [Key(keys="ctrl+a")] if field.kind == "text" and field.initial else []
    return route(press(at("textbox", field.label)), *clearing, _typed(field, text))


def by_keyboard(field: Field, value: Value) -> Solution:
    """Return the keys that give a field a value."""
    if field.kind == "checkbox":
        return route(*(tab_and_press(option) for option in toggled(field, value)))
    [text] = value
    if field.kind == "radio":
        group = _repeat("tab", until=lambda focus: focus.name in field.options)
        return route(group, _repeat("down", lambda focus: focus.name == text), Key(keys="space"))
    reach = _repeat("tab", until=lambda focus: focus.name == field.label)
    if field.kind == "select":
        return route(reach, Key(keys="space"), Type(text=f"{text}\n"))
    return route(reach, _typed(field, text))


def tab_and_press(name: str) -> Solution:
    """Return the keys that press a button or a checkbox."""
    return route(_repeat("tab", until=lambda focus: focus.name == name), Key(keys="space"))


def _repeat(key: str, until: Callable[[Element], bool]) -> Solution:
    def follow(view: View) -> Iterator[Action]:
        while not any("focused" in each.states and until(each) for each in view.elements):
            yield Key(keys=key)

    return follow


def _typed(field: Field, text: str) -> Type:
    return Type(text=f"{date.fromisoformat(text):%m%d%Y}" if field.kind == "date" else text)
