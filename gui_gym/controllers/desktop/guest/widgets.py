"""Walks what LibreOffice shows. Closed menus and rows that are out of sight cost nothing."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from . import atk, cells
from .roles import FIELDS, MOST_CHARACTERS, MOST_CHILDREN, STATES, TEXTS

_SHOWING, _SENSITIVE, _ENABLED = map(atk.state_named, (b"showing", b"sensitive", b"enabled"))
_STATES = [(name, atk.state_named(name.encode())) for name in STATES]
_STATELESS = frozenset(("panel", "filler", "scroll pane", "viewport", "label", "separator"))


class _Parent(NamedTuple):
    depth: int
    x: int
    y: int
    is_office: bool
    text_width: int = 0
    """Of a shape, whose paragraphs are placed as if they were all flush left."""


def windows(documents: Sequence[Any]) -> list[tuple[int, list[Any]]]:
    """Return the X window and the rows of each window."""
    found = []
    for window, x_window in atk.toplevels():
        node, content = atk.accessible_of(window), atk.content_of(window)
        walk = _Walk(documents, window)
        # A menu is the child of the item that opened it, and not of its own window.
        if content and _role(atk.accessible_of(content)) == "menu":
            node = atk.accessible_of(content)
        walk.visit(node, _Parent(-1, 0, 0, False))
        found.append((x_window, walk.rows))
    return found


def _role(node: int) -> str:
    return _role_name(atk.role_of(node))


@functools.cache
def _role_name(role: int) -> str:
    return (atk.role_name(role) or b"unknown").decode()


def _states(node: int, role: str) -> list[str] | None:
    """Return `None` for a node that is not showing."""
    states = atk.states_of(node)
    held = None
    if atk.has_state(states, _SHOWING):
        held = []
        if role not in _STATELESS:
            held = [name for name, state in _STATES if atk.has_state(states, state)]
            if not (atk.has_state(states, _SENSITIVE) or atk.has_state(states, _ENABLED)):
                held.append("disabled")
    atk.release(states)
    return held


def _words(node: int, role: str) -> tuple[str, str, str]:
    """Return the role to report, the name and the text."""
    name = atk.name_of(node)
    text = atk.text_of(node, MOST_CHARACTERS) if role in TEXTS else ""
    if role == "combo box":
        return role, atk.label_of(node), name
    if role == "table cell" and atk.is_a(node, b"GtkBooleanCellAccessible"):
        return "check cell", "", ""
    may_drop_down = role in ("toggle button", "text") and not atk.is_office(node)
    if may_drop_down and (hidden := atk.combo_box_behind(node)):
        name = name or atk.label_of(node) or atk.label_of(hidden)
        if role == "text":
            return role, name, text
        choice = atk.choice_of(node)
        return (role, "Open List", "") if choice is None else ("combo box", name, choice)
    if not name and (role in FIELDS or role.endswith(("button", "table"))):
        name = atk.label_of(node) or atk.description_of(node)
    return role, name, text


class _Walk:
    def __init__(self, documents: Sequence[Any], window: int) -> None:
        self._documents, self._window, self._origin = documents, window, atk.origin_of(window)
        self._title = atk.name_of(atk.accessible_of(window))
        self.rows: list[Any] = []

    def visit(self, node: int, parent: _Parent) -> None:
        """Add a node and what it holds."""
        role, depth = _role(node), parent.depth + 1
        if role == "document spreadsheet":  # A frozen pane denies that it is showing.
            self._visit_sheet(node, self._box(node, role, parent, is_office=True), depth)
        elif (states := _states(node, role)) is not None:
            is_office = atk.is_office(node)
            box = self._box(node, role, parent, is_office)
            here = _Parent(depth, box[0], box[1], is_office, box[2] * (role == "panel"))
            if role in ("table", "tree table") and not is_office:
                self.rows.append((depth, *_words(node, "list table"), box, states))
                first = len(self.rows)
                self._visit_children(node, here, _list_items(node))
                self.rows[first:] = _with_named_checkboxes(self.rows[first:])
                return
            self.rows.append((depth, *_words(node, role), box, states))
            if box[3] > 0 and (role != "menu" or depth == 0):
                self._visit_children(node, here, range(min(atk.child_count(node), MOST_CHILDREN)))
        elif role == "panel" and atk.name_of(node) == "Input line":  # So does the formula bar.
            self.rows.append(
                (depth, "text", "Input line", _first_line(node), atk.box_on_screen(node), ())
            )

    def _box(self, node: int, role: str, parent: _Parent, is_office: bool) -> atk.Rectangle:
        if not is_office:
            return atk.box_of_widget(node, self._window, self._origin)
        if not parent.is_office and role != "root pane":
            return atk.box_on_screen(node)
        # LibreOffice places the rest on the screen as if there were no menu bar.
        x, y, width, height = atk.box_in_parent(node)
        if role == "paragraph" and parent.text_width:
            x, width = 0, parent.text_width
        return parent.x + x * parent.is_office, parent.y + y * parent.is_office, width, height

    def _visit_children(self, node: int, parent: _Parent, indices: Iterable[int]) -> None:
        for index in indices:
            if child := atk.child(node, index):
                self.visit(child, parent)
                atk.release(child)

    def _visit_sheet(self, pane: int, box: atk.Rectangle, depth: int) -> None:
        """Its other children are shapes. One that was removed stays, and crashes when asked."""
        views = [document.getCurrentController() for document in self._documents]
        views = [each for each in views if hasattr(each, "getActiveSheet")]
        views = [each for each in views if each.getFrame().Title == self._title]
        count = atk.child_count(pane)
        for child in (atk.child(pane, index) for index in range(count if views else 0)):
            is_table = child and _role(child) == "table"
            if is_table:
                self.rows += cells.rows(child, box, depth + 1, views[0], has_shapes=count > 1)
            if child:
                atk.release(child)
            if is_table:
                return


def _list_items(table: int) -> Iterable[int]:
    """A list's children are a row of headers, and then every row."""
    columns, shown = atk.column_count(table), atk.rows_in_sight(table)[:MOST_CHILDREN]
    return *range(columns), *range((shown.start + 1) * columns, (shown.stop + 1) * columns)


def _with_named_checkboxes(rows: Sequence[Any]) -> Iterable[Any]:
    """In a list, a checkbox takes the name of the words to its right."""
    for index, (depth, role, name, text, box, states) in enumerate(rows):
        if role == "check cell":
            beside = (each[3] or each[2] for each in rows[index:][:5] if each[4][1] == box[1])
            role, name = "check box", next(filter(None, beside), "")
        yield depth, role, name, text, box, states


def _first_line(node: int) -> str:
    if not atk.child_count(node) or not (paragraph := atk.child(node, 0)):
        return ""
    text = atk.text_of(paragraph, MOST_CHARACTERS)
    atk.release(paragraph)
    return text
