"""What can be asked of a draft. Each edit changes it, and says how an agent would."""

import functools
import unicodedata
from collections.abc import Iterator, Sequence

from docx.enum.section import WD_ORIENTATION
from docx.enum.text import WD_PARAGRAPH_ALIGNMENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt
from docx.text.paragraph import Paragraph

from gui_gym.actions import Action, Type
from gui_gym.envs.libreoffice.paragraphs import EMPHASES
from gui_gym.envs.libreoffice.shared import button, export_pdf, file_check, fill, keys, menu
from gui_gym.envs.libreoffice.writer.draft import Draft
from gui_gym.envs.libreoffice.writer.reading import LENGTHS, MARGINS, row_text
from gui_gym.envs.parts import at, press, route
from gui_gym.envs.prose import people_of
from gui_gym.envs.revision import Edit
from gui_gym.envs.task import Solution, View, click_on
from gui_gym.rewards import Milestone
from gui_gym.rewards.office.pdf import Pdf

_ALIGNMENTS = {
    "CENTER": (
        "ctrl+e",
        "Center",
        ["Center the title.", "Put the title in the middle of its line."],
    ),
    "RIGHT": ("ctrl+r", "Right", ["Right-align the title.", "Align the title to the right."]),
}
_LISTS = {"bulleted": ("List Bullet", "shift+f12"), "numbered": ("List Number", "f12")}


def align_title(draft: Draft) -> Edit:
    """Center the title, or set it flush right."""
    alignment = draft.draw.choice(list(_ALIGNMENTS))
    chord, label, requests = _ALIGNMENTS[alignment]
    draft.title.alignment = WD_PARAGRAPH_ALIGNMENT[alignment]
    return Edit(
        keys(chord),
        request=draft.draw.choice(requests),
        slips={"every paragraph": keys("ctrl+a", chord)},
        other_routes={"the toolbar": button(label)},
    )


def resize_title(draft: Draft) -> Edit:
    """Give the title another font size."""
    size = draft.draw.choice([18, 20, 22, 28, 32, 36])
    draft.title.runs[0].font.size = Pt(size)
    request = draft.draw.choice(["Set the title's font size to {} pt.", "Make the title {} pt."])
    resize = fill("textbox", "Font Size", f"{size}\n")
    return Edit(route(keys("ctrl+home", "shift+end"), resize), request=request.format(size))


def emphasize_phrase(draft: Draft) -> Edit:
    """Make a name or a date bold, italic or underlined."""
    section = draft.draw.choice(draft.report.sections)
    phrase = draft.draw.choice([section.person, section.day])
    aspect = draft.draw.choice(list(EMPHASES))
    chord, requests = EMPHASES[aspect]
    paragraph = next(each for each in draft.bodies[section.heading] if phrase in each.text)
    paragraph.text, _, rest = paragraph.text.partition(phrase)
    setattr(paragraph.add_run(phrase), aspect, True)
    paragraph.add_run(rest)
    return Edit(
        route(_select(phrase), keys(chord)),
        request=draft.draw.choice(requests).format(f'the words "{phrase}"'),
        slips={"one word only": route(_select(phrase.split()[1]), keys(chord))},
    )


def replace_name(draft: Draft) -> Edit:
    """Replace a name that every section has."""
    old, new = draft.report.company, draft.report.other_company
    for run in (run for paragraph in draft.document.paragraphs for run in paragraph.runs):
        run.text = run.text.replace(old, new)
    request = draft.draw.choice(
        ['Replace every "{}" with "{}".', '"{}" is now called "{}": change the name throughout.']
    )
    fields = route(keys("ctrl+h"), Type(text=old), fill("textbox", "Replace", new))
    return Edit(
        route(fields, button("Replace All"), button("Close")),
        request=request.format(old, new),
        slips={"only the first": route(_select(old), Type(text=new))},
    )


def style_headings(draft: Draft) -> Edit:
    """Make headings of lines that are plain text."""
    level = draft.draw.randint(1, 2)
    for heading in draft.headings:
        heading.style = f"Heading {level}"
    request = draft.draw.choice(
        ["Apply the style Heading {} to the lines {}.", "Use the Heading {} style for {}."]
    )
    names = ", ".join(f'"{heading.text}"' for heading in draft.headings)
    return Edit(
        _on_each(draft.headings, keys(f"ctrl+{level}")),
        request=request.format(level, " and ".join(names.rsplit(", ", 1))),
        slips={"another level": _on_each(draft.headings, keys("ctrl+3"))},
    )


def space_section(draft: Draft) -> Edit:
    """Widen the line spacing of one section."""
    heading, paragraphs = draft.draw.choice(list(draft.bodies.items()))
    spacing = draft.draw.choice([1.5, 2.0])
    for paragraph in paragraphs:
        paragraph.paragraph_format.line_spacing = spacing
    request = draft.draw.choice(
        [
            'Set the line spacing of the two paragraphs under "{}" to {:g} lines.',
            'Give both paragraphs below the heading "{}" a line spacing of {:g}.',
        ]
    )
    widen = menu("Format", "Spacing", f"Line Spacing: {spacing:g}")
    return Edit(
        _on_each(paragraphs, widen),
        request=request.format(heading, spacing),
        slips={"the whole document": route(keys("ctrl+a"), widen)},
    )


def make_list(draft: Draft) -> Edit:
    """Turn the last paragraphs into a list."""
    kind, other = draft.draw.sample(list(_LISTS), 2)
    style, chord = _LISTS[kind]
    for chore in draft.chores:
        chore.style = style
    request = draft.draw.choice(
        ['Turn the lines under "{}" into a {} list.', 'Format the items below "{}" as a {} list.']
    )
    select = route(_select(draft.chores[0].text), keys("home", "ctrl+shift+end"))
    return Edit(
        route(select, keys(chord)),
        request=request.format(draft.headings[-1].text, kind),
        slips={"the other kind": route(select, keys(_LISTS[other][1]))},
        other_routes={"a style": route(select, fill("textbox", "Paragraph Style", f"{style}\n"))},
        free=[(chore.text, length) for chore in draft.chores for length in LENGTHS],
    )


def delete_chore(draft: Draft) -> Edit:
    """Delete one of the last paragraphs."""
    chore = draft.chores.pop(draft.draw.randrange(1, len(draft.chores)))
    draft.document.element.body.remove(chore._element)
    request = draft.draw.choice(['Delete the line "{}"', 'Remove the item "{}"'])
    return Edit(
        route(_select(chore.text), keys("backspace", "backspace")),
        request=f"{request.format(chore.text)}, leaving no empty line.",
    )


def add_table(draft: Draft) -> Edit:
    """Add a filled table at the end."""
    draw = draft.draw
    rows = [["Name", draw.choice(["Hours", "Days", "Visits"]), draw.choice(["Room", "Desk"])]]
    for person in people_of(draw, draw.randint(2, 3)):
        rows.append([person, str(draw.randint(2, 40)), str(draw.randint(101, 499))])
    table = draft.document.add_table(len(rows), len(rows[0]))
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    request = draw.choice(
        [
            "At the very end, insert a table of 3 columns and {} rows. Fill its rows with {}.",
            "Add a table below the last line, 3 columns by {} rows, that reads row by row: {}.",
        ]
    )
    insert = route(keys("ctrl+f12"), fill("spinbutton", "Columns", "3\n"))
    cells = Type(text="\t".join(text for row in rows for text in row))
    return Edit(
        route(keys("ctrl+end"), insert, cells),
        request=request.format(len(rows), "; ".join(f'"{", ".join(row)}"' for row in rows)),
        slips={"at the top": route(insert, cells)},
        free=[(row_text(rows[0]), "gap")],
    )


def add_header(draft: Draft) -> Edit:
    """Put a text in the header."""
    text = draft.draw.choice(["Confidential", "Internal use only", f"{draft.report.city} office"])
    draft.document.sections[0].header.paragraphs[0].text = text
    request = draft.draw.choice(['Put "{}" in the page header.', 'Add a header that reads "{}".'])
    return Edit(route(_turn_on("Header"), Type(text=text)), request=request.format(text))


def number_pages(draft: Draft) -> Edit:
    """Put the page number in the footer."""
    field = OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"})
    draft.document.sections[0].footer.paragraphs[0]._element.append(field)
    requests = [
        "Insert an automatic page number in the footer, with no other text.",
        "Number the pages: the footer should hold a page number field and nothing else.",
    ]
    return Edit(
        route(_turn_on("Footer"), menu("Insert", "Page Number")),
        request=draft.draw.choice(requests),
        slips={"a typed number": route(_turn_on("Footer"), Type(text="1"))},
    )


def export_landscape(draft: Draft) -> Edit:
    """Turn the pages, and export them."""
    page, name = draft.document.sections[0], f"{draft.report.city.lower()}-handout.pdf"
    page.orientation = WD_ORIENTATION.LANDSCAPE
    page.page_width, page.page_height = page.page_height, page.page_width
    request = draft.draw.choice(
        [
            "Turn all pages to landscape, then export them as {} in the Documents folder. "
            "Keep the new orientation in the document too.",
            "Change the document's page orientation to landscape, and put a PDF of the result, "
            "named {}, in Documents.",
        ]
    )
    choices = (("tab", "Page"), ("radio", "Landscape"), ("button", "OK"))
    turn = route(menu("Format", "Page Style..."), *(press(at(*each)) for each in choices))
    text = "".join(paragraph.text for paragraph in draft.document.paragraphs)
    is_exported = functools.partial(_is_landscape_pdf_of, text)
    return Edit(
        route(turn, export_pdf(name)),
        milestones=[Milestone("exported", file_check(f"Documents/{name}", is_exported))],
        request=request.format(name),
        slips={"exported too early": route(export_pdf(name), turn)},
        free=MARGINS,  # The page style "Landscape" has its own.
    )


def _is_landscape_pdf_of(text: str, content: bytes) -> bool:
    pdf = Pdf(content)
    is_whole = _letters(pdf.text) == _letters(text)
    return is_whole and all(width > height for width, height in pdf.page_sizes)


def _letters(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def _select(text: str) -> Solution:
    return route(keys("ctrl+f"), Type(text=f"{text}\n"), keys("escape"))


def _on_each(paragraphs: Sequence[Paragraph], change: Solution) -> Solution:
    """Return the route that clicks in each paragraph, or finds it, and makes a change there."""
    texts = [paragraph.text for paragraph in paragraphs]

    def follow(view: View) -> Iterator[Action]:
        for text in texts:
            visible = view.find_all("paragraph", text)
            yield from [click_on(visible[0])] if visible else _select(text)(view)
            yield from change(view)

    return follow


def _turn_on(story: str) -> Solution:
    return menu("Insert", "Header and Footer", story, "Default Page Style")
