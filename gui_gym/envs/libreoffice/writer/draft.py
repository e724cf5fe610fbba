"""A generated report, which edits turn into the goal."""

import functools
import io
from collections.abc import Callable

import docx
from docx.shared import Inches
from docx.text.paragraph import Paragraph

from gui_gym.controllers.desktop import Application
from gui_gym.envs.libreoffice.paragraphs import PROBE
from gui_gym.envs.libreoffice.shared import stable_bytes
from gui_gym.envs.libreoffice.writer.reading import READER
from gui_gym.envs.prose import Report
from gui_gym.envs.revision import Edit, Revision
from gui_gym.envs.task import Draw, Task

_STYLES = {
    *("Normal", "Title", "Heading 1", "Heading 2", "Heading 3", "Header", "Footer"),
    *("List Bullet", "List Number", "Strong", "Emphasis"),
    *("Default Paragraph Font", "Normal Table", "No List"),
}
_FONTS = ("Carlito", "Caladea", "Liberation Sans", "Liberation Serif")


class Draft:
    """A title, a byline, sections of two paragraphs, and the steps that come next."""

    def __init__(self, draw: Draw, *, has_heading_styles: bool = True) -> None:
        self.draw = draw
        self.report = report = Report(draw, sections=3)
        self.document = document = docx.Document(io.BytesIO(_blank()))
        document.styles["Normal"].font.name = draw.choice(_FONTS)
        heading = "Heading 1" if has_heading_styles else None
        self.title = document.add_paragraph(report.title, "Title")
        document.add_paragraph("Prepared by ").add_run(report.author).italic = True
        self.headings: list[Paragraph] = []
        self.bodies: dict[str, list[Paragraph]] = {}
        for section in report.sections:
            self.headings.append(document.add_paragraph(section.heading, heading))
            pairs = section.sentences[:2], section.sentences[2:]
            self.bodies[section.heading] = [document.add_paragraph(" ".join(p)) for p in pairs]
        last = draw.choice(["Next steps", "Action items", "Still to do"])
        self.headings.append(document.add_paragraph(last, heading))
        self.chores = [document.add_paragraph(chore) for chore in report.chores]

    def task(self, *edits: Callable[[Draft], Edit]) -> Task:
        """Ask for the edits, each of which also makes its change to `document`."""
        path = f"Documents/{self.report.project.lower()}-{self.report.kind}.docx"
        start = Application("writer", {path: stable_bytes(self.document.save)}, path, PROBE)
        made = [edit(self) for edit in edits]
        revision = Revision(start, path, stable_bytes(self.document.save), READER, made)
        return revision.task(self.draw)


@functools.cache
def _blank() -> bytes:
    """Return python-docx's empty document, less 800 kB of styles that slow every reset."""
    document = docx.Document()
    for style in list(document.styles):
        if style.name not in _STYLES:
            style.delete()
    for node in document.styles.element.xpath("w:latentStyles | w:style/w:link"):
        node.getparent().remove(node)
    for name, link in list(document.part.rels.items()):
        if link.reltype.endswith("stylesWithEffects"):
            del document.part.rels[name]
    page = document.sections[0]
    page.left_margin = page.right_margin = Inches(1)
    return stable_bytes(document.save)
