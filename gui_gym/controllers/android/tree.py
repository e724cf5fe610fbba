"""uiautomator's dumps as elements."""

import re
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from gui_gym.elements import MAX_ELEMENTS, Box, Element, Size
from gui_gym.errors import BackendError

Node = etree._Element

_BOUNDS = re.compile(r"\[(-?\d{1,10}),(-?\d{1,10})\]\[(-?\d{1,10}),(-?\d{1,10})\]")
_CLASS_ENDINGS = {
    "textbox": ("EditText", "AutoCompleteTextView"),
    "switch": ("Switch", "SwitchCompat", "ToggleButton"),
    "radio": ("RadioButton",),
    "combobox": ("Spinner",),
    "slider": ("SeekBar", "RatingBar"),
    "progressbar": ("ProgressBar",),
    "tablist": ("TabWidget",),
    "document": ("WebView",),
    "list": ("ListView", "GridView", "RecyclerView"),
}
_TOGGLES = ("switch", "radio", "checkbox")
_CONTAINERS = ("tablist", "document", "list", "group")
_LABELS = ("text", "img")
_STATES = ("checked", "selected", "focused", "scrollable")


def parse_dump(xml: str) -> Node:
    """Return the root of a dump that shows something."""
    try:
        root = etree.fromstring(xml.encode(), etree.XMLParser(resolve_entities=False))
    except (etree.XMLSyntaxError, UnicodeError) as error:
        raise BackendError(f"the dump is not XML ({error}): {xml!r:.80}") from None
    if root.tag != "hierarchy" or root.find("node") is None:
        raise BackendError("the dump is empty")
    return root


class Fields:
    """Tells a field's value from its hint, which an empty field reports as its text.

    Only some dumps name the hint. In the others, text is a value if it has changed since the
    field was first seen, and only by letters that were typed. Any other text is the field's name.
    """

    def __init__(self) -> None:
        self._first_texts: dict[object, str] = {}
        self._typed: set[str] = set()

    def note_typing(self, text: str) -> None:
        """Hear what the agent types."""
        self._typed |= _letters(text)

    def hint_and_value(self, node: Node, key: object) -> tuple[str, str]:
        """Read a field. `key` is the same each time that it is seen."""
        text, hint = node.get("text", ""), node.get("hint")
        if hint is None:
            hint = self._first_texts.setdefault(key, text)
            if not (self._typed and _letters(text) <= self._typed | _letters(hint)):
                hint = text
        return hint, "" if text == hint else text


def _letters(text: str) -> set[str]:
    # The space stands for all punctuation, which fields add by themselves.
    return {each if each.isalnum() else " " for each in text.casefold()} | (
        {" "} if text else set()
    )


def read_tree(root: Node, size: Size, fields: Fields) -> tuple[tuple[Element, ...], bool]:
    """Return the visible elements, and whether some were cut."""
    reader = _Reader(Box(0, 0, *size), fields)
    # The windows come in no order. The largest is the app's.
    windows = sorted(reader.children(root), key=lambda it: (-it[1].width * it[1].height, it[1]))
    found = [each for node, box in windows for each in reader.read(node, box)]
    numbered = (each._replace(id=number) for number, each in enumerate(found[:MAX_ELEMENTS], 1))
    return tuple(numbered), len(found) > MAX_ELEMENTS


class _Reader:
    def __init__(self, screen: Box, fields: Fields) -> None:
        self._screen, self._fields = screen, fields
        self._fields_seen: Counter[object] = Counter()
        self._inert_toggles: set[Box] = set()

    def children(self, parent: Node) -> Iterator[tuple[Node, Box]]:
        for node in parent.iterfind("node"):
            if not (bounds := _BOUNDS.fullmatch(node.get("bounds", ""))):
                raise BackendError(f"the dump has the bounds {node.get('bounds')!r:.80}")
            left, top, right, bottom = map(int, bounds.groups())
            left, top = max(left, 0), max(top, 0)
            right, bottom = min(right, self._screen.width), min(bottom, self._screen.height)
            if node.get("visible-to-user") != "false" and node.get("display-id", "0") == "0":
                yield node, Box(left, top, max(0, right - left), max(0, bottom - top))

    def read(self, node: Node, box: Box) -> list[Element]:
        """Return a node's element, if it has one, and then those inside it."""
        own = self._element(node, box) if box.width and box.height else None
        inside: list[Element] = []
        for child in self.children(node):
            inside += self.read(*child)
        if own and not own.name and own.role not in (*_CONTAINERS, "textbox"):
            own, inside = self._named(node, own, inside)
        if own is None:
            return inside
        return [own, *(each._replace(depth=each.depth + 1) for each in inside)]

    def _element(self, node: Node, box: Box) -> Element | None:
        role, text = _role(node), node.get("text", "").strip()
        label = node.get("content-desc", "").strip()
        if role == "textbox":
            place = (node.get("package"), node.get("resource-id"), label)
            self._fields_seen[place] += 1
            hint, value = self._fields.hint_and_value(node, (place, self._fields_seen[place]))
            name = label or hint or _words_of_id(node)
        elif role in ("slider", "progressbar"):
            name, value = label, text
        else:
            name, value = label or text, text if label not in ("", text) else ""
        states = [state for state in _STATES if _has(node, state)]
        if role in (*_LABELS, "group"):
            if not (name or "scrollable" in states):
                return None
            states = [state for state in states if state != "focused"]
        if role in _TOGGLES and not _has(node, "clickable"):
            self._inert_toggles.add(box)
        states += ["disabled"] * (node.get("enabled") == "false")
        return Element(0, role, name, box, value, tuple(states))

    def _named(
        self, node: Node, row: Element, inside: list[Element]
    ) -> tuple[Element | None, list[Element]]:
        """A row takes its name from its first label, and stands for a switch that it works."""
        direct = [each for each in inside if not each.depth]
        labels = [each for role in _LABELS for each in direct if each.role == role]
        controls = [each for each in inside if each.role not in (*_LABELS, "group")]
        if not labels:
            return (None if controls else row._replace(name=_words_of_id(node))), inside
        row, merged = row._replace(name=labels[0].name, value=labels[0].value), labels[:1]
        if len(controls) == 1 and controls[0].box in self._inert_toggles:
            states = tuple(dict.fromkeys(controls[0].states + row.states))
            row, merged = row._replace(role=controls[0].role, states=states), merged + controls
        elif any(each.box.contains(*row.point) for each in controls):
            row = row._replace(
                anchor=labels[0].point if row.box.contains(*labels[0].point) else None
            )
        return row, _without(inside, merged)


def _without(elements: list[Element], gone: list[Element]) -> list[Element]:
    """Leave some elements out, and move up those that were inside them."""
    kept: list[Element] = []
    gaps: list[int] = []
    for each in elements:
        gaps = [depth for depth in gaps if depth < each.depth]
        if any(each is other for other in gone):
            gaps.append(each.depth)
        else:
            kept.append(each._replace(depth=each.depth - len(gaps)))
    return kept


def _role(node: Node) -> str:
    kind = node.get("class", "")
    for role, endings in _CLASS_ENDINGS.items():
        if kind.endswith(endings):
            return role
    if _has(node, "checkable"):
        return "checkbox"
    if kind.endswith("Button") or (_has(node, "clickable") and not _has(node, "scrollable")):
        return "button"
    if node.get("text"):
        return "text"
    return "img" if kind.endswith(("Image", "ImageView")) else "group"


def _has(node: Node, state: str) -> bool:
    return node.get(state) == "true"


def _words_of_id(node: Node) -> str:
    return node.get("resource-id", "").rpartition("/")[2].replace("_", " ")
