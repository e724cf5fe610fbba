"""Turning the rows of an accessibility walk into the elements that can really be seen."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gui_gym.elements import MAX_ELEMENTS, Box, Element, Size

Row = tuple[int, str, str, str, Sequence[int], Sequence[str]]
"""Depth, ATK role, name, text, box and states."""

Window = tuple[int, Sequence[Row]]
"""An X window, or 0 if that is unknown, and its rows."""

_ARIA_ROLES = {
    "window": ("frame",),
    "dialog": ("dialog", "window", "file chooser", "color chooser", "font chooser"),
    "alertdialog": ("alert",),
    "button": ("push button", "toggle button", "button"),
    "checkbox": ("check box",),
    "radio": ("radio button",),
    "combobox": ("combo box",),
    "textbox": ("text", "entry", "password text", "edit bar"),
    "spinbutton": ("spin button",),
    "slider": ("slider",),
    "scrollbar": ("scroll bar",),
    "progressbar": ("progress bar",),
    "menubar": ("menu bar",),
    "menu": ("popup menu",),
    "menuitem": ("menu", "menu item"),
    "menuitemcheckbox": ("check menu item",),
    "menuitemradio": ("radio menu item",),
    "toolbar": ("tool bar",),
    "status": ("statusbar", "status bar"),
    "tablist": ("page tab list",),
    "tab": ("page tab",),
    "table": ("table",),
    "listbox": ("list", "list box", "tree", "tree table", "list table"),
    "option": ("list item", "tree item", "list row"),
    "cell": ("cell", "table cell"),
    "columnheader": ("column header", "table column header"),
    "rowheader": ("row header",),
    "text": ("label", "static"),
    "paragraph": ("paragraph",),
    "heading": ("heading",),
    "link": ("link",),
    "img": ("icon", "image", "chart"),
    "document": tuple(f"document {kind}" for kind in ("frame", "text", "presentation")),
}
_ROLES = {native: role for role, natives in _ARIA_ROLES.items() for native in natives}
_NEED_WORDS = frozenset(("group", "text", "img", "option", "columnheader"))
_NAMED_BY_TEXT = frozenset(("text", "paragraph", "heading"))
_NAMED_BY_GROUP = frozenset(("button", "textbox", "combobox", "spinbutton"))
_NAMES_OF_NO_USE = ("file://", "File Chooser Widget", "Browse Header", "PathBar Layer")
_NO_LIST = 2**16
_MOST_PARTS = 16
"""Of a covered box. Each window above it could make four of every one."""

_CLIPPING = frozenset(("scroll pane", "viewport", "table", "list table", "tree table"))
_CONTAINERS = frozenset(("window", "document", "table", "group", "toolbar", "listbox"))


class _Parent(NamedTuple):
    level: int
    """Its depth in the walk."""

    depth: int
    """The depth of its children among the elements."""

    clip: Box | None
    name: str


def read_elements(windows: Sequence[Window], size: Size) -> tuple[tuple[Element, ...], bool]:
    """Return the elements of windows listed from the bottom up, and whether some were cut."""
    stack = [rows for _, rows in windows if rows]
    screen = Box(0, 0, *size)
    layers = [
        list(
            _visible(
                _with_whole_rows(rows), screen, [Box(*above[0][4]) for above in stack[index + 1 :]]
            )
        )
        for index, rows in enumerate(stack)
    ]
    # The top window comes first, so that a cut never takes the menu or dialog in use.
    listed = [fields for layer in reversed(layers) for fields in layer]
    numbered = enumerate(listed[:MAX_ELEMENTS], 1)
    return tuple(Element(n, *fields) for n, fields in numbered), len(listed) > MAX_ELEMENTS


_Fields = tuple[str, str, Box, str, tuple[str, ...], int, tuple[int, int] | None]


def _visible(rows: Sequence[Row], screen: Box, covers: Sequence[Box]) -> Iterator[_Fields]:
    parents = [_Parent(-1, 0, screen, "")]
    for level, native, name, text, whole, states in rows:
        while parents[-1].level >= level:
            parents.pop()
        _, depth, clip, group = parents[-1]
        box = _overlap(whole, clip) if clip else None
        role = "menu" if native == "menu" and level == 0 else _ROLES.get(native, "group")
        if native == "root pane" or (role == "dialog" and level):
            role, name = "group", ""
        if native != "cell":
            name, text = _words(role, name, text, group)
            is_listed = role not in _NEED_WORDS or name not in ("", group)
            is_listed &= box is not None
            # A tab's page lies outside the tab, which may itself be scrolled away.
            if level == 0 or native in _CLIPPING or not (box or role == "tab"):
                clip = box
            parents.append(_Parent(level, depth + is_listed, clip, name or group * (not is_listed)))
            if not is_listed:
                continue
        if box and (free := _uncovered(box, covers) if covers else box):
            anchor = None if free is box else free.center
            states = () if role in _CONTAINERS else tuple(states)
            yield role, name, box, text, states, depth, anchor


def _with_whole_rows(rows: Sequence[Row]) -> list[Row]:
    """In a list with columns, the first one names the option and the others are its value."""
    merged: list[Row] = []
    first, list_level = None, _NO_LIST
    for row in rows:
        level, native, name, text, box, states = row
        if native == "list table":
            list_level = level
        elif level <= list_level:
            list_level = _NO_LIST
        if native != "table cell" or level <= list_level:
            merged.append(row)
        elif not (words := (text or name).strip()):
            continue
        elif first is None or merged[first][4][1] != box[1] or first < len(merged) - 1:
            first = len(merged)
            merged.append((level, "list row", words, "", box, states))
        elif words != (head := merged[first])[2] and not head[3].endswith(words):
            merged[first] = (*head[:3], f"{head[3]}  {words}".strip(), *head[4:])
    return merged


def _words(role: str, name: str, text: str, group: str) -> tuple[str, str]:
    if role in _NAMED_BY_TEXT:
        return (text or name).strip(), ""
    if role == "document" or name.startswith(_NAMES_OF_NO_USE):
        name = ""
    if not name and role in _NAMED_BY_GROUP:
        name = "Name Box" if group == "Formula Tool Bar" else group
    return name.strip().removesuffix(":"), text


def _overlap(box: Sequence[int], clip: Box) -> Box | None:
    x, y, width, height = box
    left, top = max(x, clip[0]), max(y, clip[1])
    right, bottom = min(x + width, clip[0] + clip[2]), min(y + height, clip[1] + clip[3])
    return Box(left, top, right - left, bottom - top) if right > left and bottom > top else None


def _uncovered(box: Box, covers: Sequence[Box]) -> Box | None:
    """Return `box` if its middle is free, or else its largest free part."""
    if not any(cover.contains(*box.center) for cover in covers):
        return box
    parts = [box]
    for cover in covers:
        pieces = dict.fromkeys(piece for part in parts for piece in _around(part, cover))
        parts = heapq.nlargest(_MOST_PARTS, pieces, key=lambda part: part.width * part.height)
    return next(iter(parts), None)


def _around(box: Box, cover: Box) -> Iterator[Box]:
    if not _overlap(cover, box):
        return iter([box])
    far = 2**16
    x, y, width, height = cover
    sides = (
        *(Box(x - far, -far, far, 2 * far), Box(x + width, -far, far, 2 * far)),
        *(Box(-far, y - far, 2 * far, far), Box(-far, y + height, 2 * far, far)),
    )
    return filter(None, (_overlap(box, side) for side in sides))
