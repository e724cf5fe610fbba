"""Walks any GTK program over AT-SPI, a level at a time so that the calls can go side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from gui_gym.controllers.desktop.bus import ROOT, Bus, Call
from gui_gym.controllers.desktop.guest.roles import FIELDS, MOST_CHARACTERS, STATES
from gui_gym.controllers.desktop.tree import Row, Window

_STATE_BITS = {"checked": 4, "expanded": 10, "focused": 12, "pressed": 20, "selected": 23}
_SENSITIVE, _SHOWING, _MULTI_LINE = 1 << 24, 1 << 25, 1 << 17
_LABELLED_BY = 2
_ON_SCREEN = 0
_MOST_LIST_ROWS = 60


@dataclass
class Node:
    """One accessible object that is showing."""

    path: str
    bits: int = 0
    role: str = ""
    name: str = ""
    text: str = ""
    box: Sequence[int] = ()
    children: list[Node] = field(default_factory=list)

    @property
    def is_text_area(self) -> bool:
        """Whether it holds lines of text."""
        return self.role == "text" and bool(self.bits & _MULTI_LINE)

    def descendants(self) -> Iterator[Node]:
        """Yield everything below it."""
        for child in self.children:
            yield child
            yield from child.descendants()


def walk(bus: Bus) -> list[Node]:
    """Return the program's windows."""
    root = Node(ROOT)
    level = [root]
    while level:
        level = _showing_children(bus, level)
        _describe(bus, level)
        level = [node for node in level if node.role != "menu" or _is_open(node)]
    _read_fields(bus, [node for node in root.descendants() if node.role in FIELDS])
    return root.children


def text_of(bus: Bus, node: Node) -> str:
    """Return all of a node's text."""
    return str(bus.call([_call(node, "Text.GetText", "ii", 0, -1)])[0] or "")


def as_windows(tops: Sequence[Node]) -> list[Window]:
    """List windows from the bottom up. An open menu's items get a window of their own."""
    windows: list[Window] = [(0, list(_rows(top, 0))) for top in tops]
    for menu in (node for top in tops for node in top.descendants() if node.role == "menu"):
        if boxes := [item.box for item in menu.children]:
            top, bottom = min(box[1] for box in boxes), max(box[1] + box[3] for box in boxes)
            head = (0, "menu", menu.name, "", (boxes[0][0], top, boxes[0][2], bottom - top), ())
            windows.append((0, [head, *(row for item in menu.children for row in _rows(item, 1))]))
    return windows


def _rows(node: Node, depth: int) -> Iterator[Row]:
    states = [name for name in STATES if node.bits >> _STATE_BITS[name] & 1]
    states += [] if node.bits & _SENSITIVE else ["disabled"]
    role = "list table" if node.role == "table" else node.role
    if role != "menu" or node.name:
        yield depth, role, node.name, node.text, node.box, states
    for child in node.children if role != "menu" else ():
        yield from _rows(child, depth + 1)


def _is_open(menu: Node) -> bool:
    """A named one is an item that leads to a menu. The others show only while they are open."""
    return not menu.name or bool(menu.bits >> _STATE_BITS["selected"] & 1)


def _showing_children(bus: Bus, parents: Sequence[Node]) -> list[Node]:
    lists = [parent for parent in parents if parent.role == "table"]
    others = [parent for parent in parents if parent.role != "table"]
    found = bus.call([_call(parent, "Accessible.GetChildren") for parent in others])
    found += [_cells_in_sight(bus, table) for table in lists]
    families = zip(others + lists, found, strict=True)
    pairs = [(parent, Node(path)) for parent, children in families for _, path in children or ()]
    states = bus.call([_call(child, "Accessible.GetState") for _, child in pairs])
    for (parent, child), words in zip(pairs, states, strict=True):
        child.bits = words[0] if words else 0
        if child.bits & _SHOWING:
            parent.children.append(child)
    return [child for parent in parents for child in parent.children]


def _cells_in_sight(bus: Bus, table: Node) -> list[Any]:
    """A list's children are a row of headers, and then every row, however many."""
    x, y, _, height = table.box
    point = (x + 4, y + min(height // 2, 36), _ON_SCREEN)
    (_, columns), (_, rows), (_, path) = bus.call(
        [
            *(_property(table, "Table", name) for name in ("NColumns", "NRows")),
            _call(table, "Component.GetAccessibleAtPoint", "iiu", *point),
        ]
    )
    [index] = bus.call([_call(Node(path), "Accessible.GetIndexInParent")])
    first = max((index or 0) // max(columns, 1) - 2, 1)
    last = min(first + min(height // 16 + 2, _MOST_LIST_ROWS), rows)
    indices = (*range(columns), *range(first * columns, (last + 1) * columns))
    cells = bus.call([_call(table, "Accessible.GetChildAtIndex", "i", n) for n in indices])
    return list(filter(None, cells))


def _describe(bus: Bus, nodes: Sequence[Node]) -> None:
    roles = bus.call([_call(node, "Accessible.GetRoleName") for node in nodes])
    for node, role in zip(nodes, roles, strict=True):
        node.role = role or "unknown"
    calls = [_property(node, "Accessible", "Name") for node in nodes]
    values = bus.call(
        calls + [_call(node, "Component.GetExtents", "u", _ON_SCREEN) for node in nodes]
    )
    for node, name, box in zip(nodes, values, values[len(nodes) :], strict=False):
        node.name, node.box = name[1] if name else "", box or (0, 0, 0, 0)


def _read_fields(bus: Bus, fields: Sequence[Node]) -> None:
    boxes = [node for node in fields if node.role not in ("combo box", "slider")]
    texts = bus.call([_call(node, "Text.GetText", "ii", 0, MOST_CHARACTERS) for node in boxes])
    for node, text in zip(boxes, texts, strict=True):
        node.text = text or ""
    relations = bus.call([_call(node, "Accessible.GetRelationSet") for node in fields])
    for node, related in zip(fields, relations, strict=True):
        if node.role == "combo box":
            node.text, node.name = node.name, ""
        if not node.name and (labels := dict(related or ()).get(_LABELLED_BY)):
            [name] = bus.call([_property(Node(labels[0][1]), "Accessible", "Name")])
            node.name = name[1] if name else ""


def _call(node: Node, method: str, signature: str | None = None, *arguments: object) -> Call:
    interface, member = method.split(".")
    return node.path, f"org.a11y.atspi.{interface}", member, signature, arguments


def _property(node: Node, interface: str, name: str) -> Call:
    arguments = (f"org.a11y.atspi.{interface}", name)
    return node.path, "org.freedesktop.DBus.Properties", "Get", "ss", arguments
