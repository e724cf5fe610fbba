"""A generated presentation, which edits turn into the goal."""

import functools
import io
from collections.abc import Callable
from typing import Any

import pptx
from pptx.util import Mm

from gui_gym.controllers.desktop import Application
from gui_gym.envs.libreoffice.impress.reading import READER
from gui_gym.envs.libreoffice.paragraphs import PROBE
from gui_gym.envs.libreoffice.shared import stable_bytes
from gui_gym.envs.prose import Report, Section
from gui_gym.envs.revision import Edit, Revision
from gui_gym.envs.task import Draw, Task

_SIZE = (320, 180)
# The title's and the text's box in millimetres: on the title slide, and on the others.
_BOXES = (((20, 45, 280, 36), (40, 90, 240, 40)), ((20, 8, 280, 30), (20, 44, 280, 116)))
_TITLE_COLORS = ("tx2", "accent1", "accent2", "accent4")


class Talk:
    """A title slide, then one slide of points for each topic."""

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self.report = report = Report(draw, sections=4)
        self.deck: Any = pptx.Presentation(io.BytesIO(_blank(draw.choice(_TITLE_COLORS))))
        self.add_slide(report.title, [f"{report.author}, {report.city}"], layout=0)
        self.slides = {
            each.heading: self.add_slide(each.heading, each.sentences) for each in report.sections
        }
        self._untouched = draw.sample(report.sections, len(report.sections))
        self.path = f"Documents/{report.project.lower()}-{report.kind}.pptx"
        files = {self.path: stable_bytes(self.deck.save)}
        self.start = Application("impress", files, self.path, PROBE)

    def add_slide(self, title: str, points: list[str], layout: int = 1) -> Any:
        """Add a slide at the end."""
        slide = self.deck.slides.add_slide(self.deck.slide_layouts[layout])
        slide.shapes.title.text = title
        slide.placeholders[1].text = "\n".join(points)
        return slide

    def take(self) -> tuple[Section, Any]:
        """Return a topic that no other edit has taken, and its slide."""
        section = self._untouched.pop()
        return section, self.slides[section.heading]

    def number(self, slide: Any) -> int:
        """Return where a slide now stands, from 1."""
        return int(self.deck.slides.index(slide)) + 1

    def move(self, slide: Any, number: int | None) -> None:
        """Put a slide in another place, or in none."""
        order = self.deck.element.sldIdLst
        order.remove(entry := order[self.number(slide) - 1])
        if number is None:
            self.deck.part.drop_rel(entry.rId)
        else:
            order.insert(number - 1, entry)

    def task(self, *edits: Callable[[Talk], Edit]) -> Task:
        """Ask for the edits, each of which also makes its change to `deck`."""
        made = [edit(self) for edit in edits]
        goal = stable_bytes(self.deck.save)
        return Revision(self.start, self.path, goal, READER, made).task(self.draw)


@functools.cache
def _blank(title_color: str) -> bytes:
    """Return python-pptx's empty presentation in 16:9, with only the two layouts in use."""
    deck: Any = pptx.Presentation()
    deck.slide_width, deck.slide_height = map(Mm, _SIZE)
    for layout in list(deck.slide_layouts)[len(_BOXES) :]:
        deck.slide_layouts.remove(layout)
    master = deck.slide_master
    for page, boxes in zip([*deck.slide_layouts, master], [*_BOXES, _BOXES[1]], strict=True):
        shapes = list(page.placeholders)
        for shape, box in zip(shapes, boxes, strict=False):
            shape.left, shape.top, shape.width, shape.height = map(Mm, box)
        for footer in shapes[len(boxes) :]:
            page.shapes.element.remove(footer.element)
    master.element.xpath(".//p:titleStyle//a:schemeClr")[0].set("val", title_color)
    master.element.xpath(".//p:bodyStyle/a:lvl1pPr/a:defRPr")[0].set("sz", "2400")
    cover, points = deck.slide_layouts
    # LibreOffice would offer new slides an embedded object in place of the text.
    points.element.set("type", "tx")
    points.placeholders[1].element.ph.set("type", "body")
    for node in master.element.xpath(".//a:normAutofit") + cover.element.xpath(".//a:tint"):
        node.getparent().remove(node)
    return stable_bytes(deck.save)
