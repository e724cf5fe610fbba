"""A point on one screen, described so that it can be found on another."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gui_gym.elements import Element, quote

_SHAPELESS = ("generic", "group", "main", "document", "img", "dialog", "window", "form")


class Place(NamedTuple):
    """Part of an element, which is known by its role and name, or else by the text before it."""

    role: str
    name: str
    after: str
    ordinal: int
    """Which of several alike it is."""

    across: float
    down: float

    @classmethod
    def of(cls, point: tuple[int, int], elements: Sequence[Element]) -> Place | None:
        """Describe the smallest element at a point, if the tree says enough about it."""
        labelled = list(_labelled(elements))
        under = [each for each in labelled if each[0].box.contains(*point)]
        if not under:
            return None
        element, label = min(reversed(under), key=lambda it: it[0].box.width * it[0].box.height)
        if not element.name and element.role in _SHAPELESS:
            return None
        alike = [other for other, its_label in labelled if its_label == label]
        x, y, width, height = element.box
        share = (point[0] + 0.5 - x) / width, (point[1] + 0.5 - y) / height
        return cls(*label, alike.index(element), *share)

    def find(self, elements: Sequence[Element]) -> Element | None:
        """Return this element on another screen."""
        alike = [element for element, label in _labelled(elements) if label == self[:3]]
        return alike[self.ordinal] if self.ordinal < len(alike) else None

    def point_in(self, element: Element) -> tuple[int, int]:
        """Return the same part of the element that `find` gave."""
        x, y, width, height = element.box
        return int(x + self.across * width), int(y + self.down * height)

    def __str__(self) -> str:
        known_by = quote(self.name) if self.name else f"after {quote(self.after)}"
        return f"the {self.role} {known_by}" + f" (number {self.ordinal + 1})" * bool(self.ordinal)


def _labelled(elements: Sequence[Element]) -> Iterator[tuple[Element, tuple[str, str, str]]]:
    last_name = ""
    for element in elements:
        yield element, (element.role, element.name, "" if element.name else last_name)
        last_name = element.name or last_name
