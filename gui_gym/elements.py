"""What is visible on a screen, as typed elements and as the text of the `a11y` observation."""

import json
import re
from collections.abc import Iterable, Sequence
from json.encoder import encode_basestring
from typing import NamedTuple

MAX_ELEMENTS = 2_000
MAX_TREE_CHARACTERS = 200_000
CUT_NOTICE = "[cut: more is visible than the tree can hold]"

_QUOTED = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
_NUMBER = r"-?[0-9]{1,18}+"
_LINE = re.compile(
    rf"^(?P<indent> *+)(?P<role>\S++) (?P<name>{_QUOTED}) id=(?P<id>{_NUMBER})"
    rf" box=(?P<box>(?:{_NUMBER},){{3}}{_NUMBER})"
    rf"(?: value=(?P<value>{_QUOTED}))?(?P<states>.*)$",
    re.MULTILINE,
)


class Size(NamedTuple):
    """A screen's size in pixels."""

    width: int
    height: int


class Box(NamedTuple):
    """A rectangle in screenshot pixels."""

    x: int
    y: int
    width: int
    height: int

    @property
    def center(self) -> tuple[int, int]:
        """The middle pixel."""
        return self.x + self.width // 2, self.y + self.height // 2

    def contains(self, x: float, y: float) -> bool:
        """Whether a point lies inside."""
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height


class Element(NamedTuple):
    """One visible part of the screen. Ids count from 1, anew in each observation."""

    id: int
    role: str
    name: str
    box: Box
    value: str = ""
    states: tuple[str, ...] = ()
    depth: int = 0
    anchor: tuple[int, int] | None = None
    """Where a click reaches the element, if its middle is covered or is not part of it."""

    @property
    def point(self) -> tuple[int, int]:
        """Where an action that targets this element lands."""
        return self.anchor or self.box.center


def encodable(text: str) -> str:
    """Replace the halves of surrogate pairs that a model may write, which UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def quote(text: str) -> str:
    """Put text in double quotes, escaped so that it cannot leave them or its line."""
    quoted = encode_basestring(text)
    if not quoted.isascii():
        for line_break in "\x85\u2028\u2029":
            quoted = quoted.replace(line_break, f"\\u{ord(line_break):04x}")
    return quoted


def format_tree(elements: Sequence[Element], *, cut: bool = False, boxes: bool = True) -> str:
    """Write one indented line for each element, and a last line if some were left out."""
    lines = []
    room = MAX_TREE_CHARACTERS - len(CUT_NOTICE)
    for identifier, role, name, box, value, states, depth, _ in elements:
        line = f"{'  ' * depth}{role} {quote(name)} id={identifier}"
        if boxes:
            line += f" box={box[0]},{box[1]},{box[2]},{box[3]}"
        if value:
            line += f" value={quote(value)}"
        if states:
            line += f" {' '.join(states)}"
        room -= len(line) + 1
        if room < 0:
            break
        lines.append(line)
    if cut or room < 0:
        lines.append(CUT_NOTICE)
    return "\n".join(lines)


def parse_tree(tree: str) -> tuple[Element, ...]:
    """Read the text of `format_tree` back, and pass over other lines. It does not hold anchors."""
    return tuple(
        Element(
            int(line["id"]),
            line["role"],
            json.loads(line["name"]),
            Box(*map(int, line["box"].split(","))),
            json.loads(line["value"] or '""'),
            tuple(line["states"].split()),
            len(line["indent"]) // 2,
        )
        for line in _LINE.finditer(tree)
    )


def find_all(
    elements: Iterable[Element], role: str | None = None, name: str | None = None
) -> list[Element]:
    """Return the elements with exactly this role and name. `None` matches any."""
    return [each for each in elements if role in (None, each.role) and name in (None, each.name)]
