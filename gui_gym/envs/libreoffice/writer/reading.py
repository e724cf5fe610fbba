"""The facts of a text document."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gui_gym.envs.libreoffice.paragraphs import looks_of, probed_paragraph, unusual
from gui_gym.envs.revision import Aspects, Facts, Reader, facts_of
from gui_gym.rewards import State
from gui_gym.rewards.office.document import Document, Section
from gui_gym.rewards.office.package import find_all, name_of
from gui_gym.rewards.office.text import Paragraph

Rows = Sequence[Sequence[str]]
LENGTHS = ("space_before", "space_after", "left_indent", "first_line_indent")
MARGINS = (("(page)", "margin"), ("(header)", "margin"), ("(footer)", "margin"))


def row_text(cells: Iterable[str]) -> str:
    """Return the place of a table's row."""
    return f"| {' | '.join(cell.strip() for cell in cells)} |"


def _saved(content: bytes) -> Facts:
    document = Document(content)
    body = find_all(document.package.xml(document.package.main("document")), "body/*")
    tables = (table.texts for table in document.tables)
    kinds: dict[str, Iterator[Paragraph | Rows]] = {"p": iter(document.paragraphs), "tbl": tables}
    blocks = [next(kinds[name]) for name in map(name_of, body) if name in kinds]
    runs = [run for paragraph in document.paragraphs for run in paragraph.runs]
    additions = unusual(
        graphics=sum(run.graphics for run in runs),
        page_breaks=sum(run.page_breaks for run in runs)
        + sum(paragraph.layout.page_break_before for paragraph in document.paragraphs),
        capitals=sum(run.font.capitals for run in runs),
        indexes=sum(name_of(node) == "sdt" for node in body),
        further_sections=len(document.sections) - 1,
    )
    facts = _facts(blocks, document.sections[:1])
    return facts | {("(document)", name): count for name, count in additions.items()}


def _live(state: State) -> Facts:
    app = state.app
    blocks = [each["rows"] if "rows" in each else probed_paragraph(each) for each in app["blocks"]]
    header, footer = (tuple(map(probed_paragraph, app[story])) for story in ("header", "footer"))
    return _facts(blocks, [Section(**app["page"], header=header, footer=footer)])


def _facts(blocks: Iterable[Paragraph | Rows], pages: Iterable[Section]) -> Facts:
    facts = facts_of(piece for block in blocks for piece in _pieces(block))
    for page in pages:
        facts["(page)", "page"] = round(page.width), round(page.height)
        facts["(page)", "margin"] = round(page.margins["left"]), round(page.margins["right"])
        for name, story, side in (
            ("header", page.header, "top"),
            ("footer", page.footer, "bottom"),
        ):
            facts[f"({name})", name] = _story(story)
            # A file counts the height of a header or a footer as margin, and LibreOffice does not.
            facts[f"({name})", "margin"] = None if story else round(page.margins[side])
    return facts


def _story(paragraphs: Sequence[Paragraph]) -> tuple[str, list[str]]:
    text = "\n".join(paragraph.text for paragraph in paragraphs)
    fields = [name for paragraph in paragraphs for name in paragraph.fields]
    # A page number's own digits depend on the page that was laid out last.
    return (re.sub(r"\d+", "", text, count=1) if fields else text).strip(), fields


def _pieces(block: Paragraph | Rows) -> Iterator[tuple[str, Aspects]]:
    if not isinstance(block, Paragraph):
        yield from ((row_text(row), {"is_row": True}) for row in block)
        return
    layout = block.layout
    aspects = {
        "heading": block.style if block.style.startswith("heading ") else None,
        "list": layout.bullet and ("bullet" if layout.bullet == "bullet" else "number"),
        "spacing": round(layout.line_spacing, 2),
        **looks_of(block),
        **{name: round(getattr(layout, name)) for name in LENGTHS},
    }
    yield block.text, aspects


READER = Reader(_saved, _live)
