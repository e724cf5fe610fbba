"""Turning an action's target into a pixel on the screen."""

from collections.abc import Sequence

from gui_gym.actions import Action, Drag, PointerAction
from gui_gym.elements import Box, Element, Size
from gui_gym.envs.task import View
from gui_gym.errors import ActionError


def aim(action: Action, view: View, size: Size) -> Action:
    """Return the action with its target as a point, or raise `ActionError`."""
    if not isinstance(action, PointerAction):
        return action
    if isinstance(action, Drag):
        require_on_screen(action.to_x, action.to_y, size)
    if action.x is not None and action.y is not None:
        require_on_screen(action.x, action.y, size)
        return action
    if action.id is not None:
        x, y = _with_id(view.elements, action.id).point
    elif action.name is not None:
        x, y = _named(view.elements, action.name).point
    else:
        x, y = Box(0, 0, *size).center
    return action.model_copy(update={"x": x, "y": y, "id": None})


def require_on_screen(x: float, y: float, size: Size) -> None:
    """Refuse a point that is not one of the screenshot's pixels."""
    if not Box(0, 0, *size).contains(x, y):
        raise ActionError(f"({x:g}, {y:g}) is off the {size.width}x{size.height} screen")


def _with_id(elements: Sequence[Element], identifier: int) -> Element:
    for element in elements:
        if element.id == identifier:
            return element
    raise ActionError(f"no visible element has id={identifier}")


def _named(elements: Sequence[Element], name: str) -> Element:
    matches = [each for each in elements if each.name == name] or [
        each for each in elements if each.name.casefold() == name.strip().casefold()
    ]
    # A field takes its name from its label, and it is the field that is meant.
    matches = [each for each in matches if each.role != "text"] or matches
    if not matches:
        raise ActionError(f"no visible element is named {name!r:.80}")
    if len(matches) > 1:
        ids = ", ".join(str(each.id) for each in matches[:10])
        raise ActionError(f"{len(matches)} elements are named {name!r:.80}; give an id: {ids}")
    return matches[0]
