"""The servers' XML trees as elements. Both dialects are first put in the terms of ATK."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from gui_gym.controllers.desktop.guest.roles import FIELDS, MOST_CHARACTERS, STATES
from gui_gym.controllers.desktop.tree import Row, read_elements
from gui_gym.elements import MAX_ELEMENTS, Box, Element, Size
from gui_gym.errors import BackendError

TEXT_AREA = "Text Editor"
MAX_CHARACTERS = 32 * 2**20
MAX_DEPTH = 100
"""The servers stop at 50."""

MAX_WINDOWS = 200
"""With open menus. Each is compared with all that lie over it, so only the top ones are read."""

_MOST_LABELS = 500
_PAIR = re.compile(r"\((-?\d{1,10}), (-?\d{1,10})\)")
_DOCUMENT_ROLES = {"table-cell": "cell"}
_WIDGET_ROLES = {"table": "list table", "tree-table": "list table"}
_WINDOWS_KINDS = {
    "push button": ("button", "togglebutton", "splitbutton"),
    "check box": ("checkbox", "toggleswitch"),
    "radio button": ("radiobutton",),
    "combo box": ("combobox",),
    "text": ("edit", "richeditd2dpt", "textbox"),
    "label": ("static", "text", "tooltip"),
    "link": ("hyperlink", "hyperlinkbutton"),
    "image": ("image",),
    "slider": ("slider",),
    "scroll bar": ("scrollbar",),
    "menu bar": ("menu", "menubar"),
    "menu item": ("menuitem",),
    "tool bar": ("toolbar",),
    "status bar": ("statusbar",),
    "page tab list": ("tabcontrol",),
    "page tab": ("tabitem",),
    "list table": ("listview", "listbox", "treeview", "table"),
    "list item": ("listitem", "treeitem", "dataitem"),
    "column header": ("headeritem",),
    "document frame": ("document",),
    "dialog": ("tag-32770", "salsubframe"),
    "popup menu": ("tag-32768", "microsoft-ui-content-popupwindowsitebridge"),
}
"""By window class, pywinauto's wrapper or its friendly name: the trees have no control type."""

_WINDOWS_ROLES = {kind: role for role, kinds in _WINDOWS_KINDS.items() for kind in kinds}
_WRAPPER = re.compile(r"\b(\w+)Wrapper'>")

Node = ElementTree.Element
Rows = list[Row]


class _Names(NamedTuple):
    """The namespaces of one dialect, ready to go before an attribute's name."""

    state: str
    component: str
    value: str
    kind: str


_WAA = _Names(
    "{uri:deskat:state.at-spi.gnome.org}",
    "{uri:deskat:component.at-spi.gnome.org}",
    "{uri:deskat:value.at-spi.gnome.org}",
    "{uri:deskat:uia.windows.microsoft.org}class",
)
_UBUNTU, _OSWORLD_WINDOWS = (
    _Names(
        f"{{{base}/state}}",
        f"{{{base}/component}}",
        f"{{{base}/value}}",
        f"{{{base}/class}}friendly_class_name",
    )
    for base in (f"https://accessibility.{name}.example.org/ns" for name in ("ubuntu", "windows"))
)


def parse_tree(xml: str) -> Node:
    """Return the root of a server's tree."""
    if len(xml) > MAX_CHARACTERS:
        raise BackendError(f"the VM's tree has over {MAX_CHARACTERS} characters")
    try:
        root = ElementTree.fromstring(xml)
    except (ElementTree.ParseError, ValueError) as error:
        raise BackendError(f"the VM's tree is not XML: {error}") from None
    if root.tag not in ("desktop", "desktop-frame"):
        raise BackendError(f"the VM's tree begins with <{root.tag:.80}>, not with a desktop")
    return root


def read_tree(xml: str, size: Size) -> tuple[tuple[Element, ...], bool]:
    """Return the elements that can be seen on a screen, and whether some were cut."""
    root = parse_tree(xml)
    is_waa = "uri:deskat:" in xml[:1000]
    if root.tag == "desktop":
        return _Reader(_WAA if is_waa else _OSWORLD_WINDOWS, True).read(root, size)
    reader = _Reader(_WAA if is_waa else _UBUNTU, False)
    # GNOME's shell is one transparent window over all others, so it hides nothing.
    shell = [top for app in root if app.get("name") == "gnome-shell" for top in app]
    others = [top for app in root if app.get("name") != "gnome-shell" for top in app]
    (first, cut), (second, also_cut) = reader.read(others, size), reader.read(shell, size)
    elements = first + tuple(each._replace(id=each.id + len(first)) for each in second)
    return elements[:MAX_ELEMENTS], cut or also_cut or len(elements) > MAX_ELEMENTS


def text_area_of(window: Node) -> Node | None:
    """Return the part of a GTK window in which lines of text are edited."""
    wanted = ("showing", "multi_line", "editable")
    for node in window.iter("text"):
        if any(all(node.get(it.state + name) for name in wanted) for it in (_UBUNTU, _WAA)):
            return node
    return None


class _Reader:
    def __init__(self, names: _Names, is_windows: bool) -> None:
        self._names = names
        self._is_windows = is_windows
        self._states = {names.state + name: name for name in STATES}
        self._states[f"{names.state}keyboard_focused"] = "focused"
        self._corner, self._extent = names.component + "screencoord", names.component + "size"
        self._floating: list[Rows] = []

    def read(self, tops: Sequence[Node] | Node, size: Size) -> tuple[tuple[Element, ...], bool]:
        stack: list[Rows] = []
        self._floating = []
        for top in self._bottom_up([each for each in tops if len(each) and self._box(each)]):
            rows = _label_fields(list(self._rows(top, 0, 0, "")))
            # A context menu leaves its empty window behind.
            if len(rows) > 1 or top.tag != "window":
                stack.append(rows)
        # What floats is found from the inside out.
        stack += self._floating[::-1]
        elements, cut = read_elements([(0, rows) for rows in stack[-MAX_WINDOWS:]], size)
        return elements, cut or len(stack) > MAX_WINDOWS

    def _bottom_up(self, tops: list[Node]) -> list[Node]:
        if self._is_windows and self._names is _WAA:
            return tops[::-1]

        # The other trees are in no order. Pop-ups are on top, and large windows below small ones.
        def height(top: Node) -> tuple[bool, bool, int, str]:
            is_popup = top.tag == "window" or _WINDOWS_ROLES.get(top.tag) == "popup menu"
            box = self._box(top)
            area = box.width * box.height if box else 0
            return is_popup, self._has(top, "active"), -area, top.get("name", "")

        return sorted(tops, key=height)

    def _rows(self, node: Node, level: int, depth: int, document: str) -> Iterator[Row]:
        if depth > MAX_DEPTH:
            raise BackendError(f"the VM's tree is nested over {MAX_DEPTH} deep")
        role, box = self._role(node, level, document), self._box(node)
        document = node.tag if node.tag.startswith("document") else document
        if box and level and self._is_windows and role in ("dialog", "popup menu"):
            self._floating.append(list(self._rows(node, 0, depth, document)))
            return
        name = node.get("name", "")
        if box and (name or role != "menu"):
            yield level, role, *self._words(node, role, name), box, self._states_of(node)
        below = (
            row for it in node for row in self._rows(it, level + bool(box), depth + 1, document)
        )
        if role != "menu":
            yield from below
        elif box and (items := [(each[0] - level, *each[1:]) for each in below]):
            self._floating.append([(0, "menu", name, "", _around(items), ()), *items])

    def _role(self, node: Node, level: int, document: str) -> str:
        if not self._is_windows:
            roles = _DOCUMENT_ROLES if document else _WIDGET_ROLES
            return roles.get(node.tag) or node.tag.replace("-", " ")
        kind = node.get(self._names.kind, "")
        kind = (wrapper[1] if (wrapper := _WRAPPER.search(kind)) else kind).lower()
        role = _WINDOWS_ROLES.get(node.tag) or _WINDOWS_ROLES.get(kind, "panel")
        return role if level or role in ("dialog", "popup menu") else "frame"

    def _words(self, node: Node, role: str, name: str) -> tuple[str, str]:
        text = node.text or ""
        if role in FIELDS:
            text = (node.get(self._names.value + "value") if self._is_windows else text) or text
        elif self._is_windows:
            text = ""
        # Windows ends lines with CRLF, and its Notepad with CR alone.
        text = re.sub("\r\n?", "\n", text) if "\r" in text else text
        if role == "combo box" and not self._is_windows:
            name, text = "", name
        elif node.tag == "richeditd2dpt" or (
            role == "text" and not name and text_area_of(node) is node
        ):
            name = TEXT_AREA
        return name[:MOST_CHARACTERS], "" if text == name and role != "cell" else text[
            :MOST_CHARACTERS
        ]

    def _box(self, node: Node) -> Box | None:
        """Only what shows has a place on Linux. On Windows everything has one."""
        if (corner := node.get(self._corner)) is None:
            return None
        if self._is_windows and (not self._has(node, "visible") or self._has(node, "minimized")):
            return None
        place, extent = _PAIR.fullmatch(corner), _PAIR.fullmatch(node.get(self._extent, ""))
        if not (place and extent):
            raise BackendError(f"the VM's tree has a garbled box at {corner!r:.80}")
        return Box(int(place[1]), int(place[2]), int(extent[1]), int(extent[2]))

    def _has(self, node: Node, state: str) -> bool:
        return node.get(self._names.state + state) == "true"

    def _states_of(self, node: Node) -> list[str]:
        held = {name: None for key, name in self._states.items() if node.get(key) == "true"}
        return [*held] if self._has(node, "enabled") else [*held, "disabled"]


def _around(rows: Rows) -> Box:
    boxes = [box for *_, box, _ in rows if box[2] > 0]
    left, top = (min((box[axis] for box in boxes), default=0) for axis in (0, 1))
    right, bottom = (max((box[n] + box[n + 2] for box in boxes), default=0) for n in (0, 1))
    return Box(left, top, right - left, bottom - top)


def _label_fields(rows: Rows) -> Rows:
    """Name each unnamed field after the label on its left: the trees lack GTK's relations."""
    labels = [
        (box[0], *Box(*box).center, text or name)
        for _, role, name, text, box, _ in rows
        if role == "label"
    ]
    del labels[_MOST_LABELS:]
    for index, (level, role, name, text, box, states) in enumerate(rows):
        if role in FIELDS and not name:
            xs, ys = range(box[0] - 400, box[0]), range(box[1], box[1] + box[3])
            if found := [(left, words) for left, x, y, words in labels if y in ys and x in xs]:
                rows[index] = level, role, max(found)[1], text, box, states
    return rows
