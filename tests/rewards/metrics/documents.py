"""Text documents: one short report, and edits of it."""

import functools
import io

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_BREAK, WD_COLOR_INDEX, WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from PIL import Image

from gui_gym.rewards.metrics import Quirk
from tests.rewards.metrics.corpus import Case, File, drafts, save_with_libreoffice

PARAGRAPHS = [
    ["Water report"],
    ["Ice is H", "2", "O and ", "steam", " is too."],
    ["One two three\tand the rest"],
    ["This part ", "can go."],
]
WORDS = ["apple", "bean", "ice cream"]
RED, BLUE = RGBColor(255, 0, 0), RGBColor(0, 0, 255)


def picture(color="red"):
    content = io.BytesIO()
    Image.new("RGB", (40, 30), color).save(content, "PNG")
    return content


def assign(target, settings):
    for name, value in settings.items():
        setattr(target, name, value)


def font(paragraph, *runs, **settings):
    def edit(document):
        every = document.paragraphs[paragraph].runs
        for index in runs or range(len(every)):
            assign(every[index].font, settings)

    return edit


def layout(paragraph, **settings):
    return lambda document: assign(document.paragraphs[paragraph].paragraph_format, settings)


def text(paragraph, value):
    return lambda document: assign(document.paragraphs[paragraph], {"text": value})


def tab_stop(points, alignment=WD_TAB_ALIGNMENT.RIGHT):
    def edit(document):
        document.paragraphs[2].paragraph_format.tab_stops.add_tab_stop(Pt(points), alignment)
        for index in (0, 1, 3):
            text(index, "")(document)

    return edit


def table(*colors, words=WORDS):
    def edit(document):
        cells = document.add_table(1, len(words)).rows[0].cells
        for cell, word, color in zip(cells, words, colors or [None] * len(words), strict=True):
            cell.paragraphs[0].add_run(word).font.color.rgb = color
        document.add_paragraph()

    return edit


def footer(words, field=None):
    def edit(document):
        paragraph = document.sections[0].footer.paragraphs[0]
        run = paragraph.add_run(words)._r
        if field:
            wrapper = OxmlElement("w:fldSimple", {qn("w:instr"): field})
            paragraph._p.append(wrapper)
            wrapper.append(run)

    return edit


def tracked(document):
    change = OxmlElement("w:ins", {qn("w:id"): "1", qn("w:author"): "A"})
    change.append(document.paragraphs[0].add_run(" draft")._r)
    document.paragraphs[0]._p.append(change)


def style(document):
    own = document.styles.add_style("Own", 1)
    own.paragraph_format.alignment, own.font.name = WD_ALIGN_PARAGRAPH.CENTER, "Times New Roman"
    for paragraph in document.paragraphs:
        paragraph.style = own


def in_times(count=None):
    return [font(index, name="Times New Roman") for index in range(len(PARAGRAPHS))[:count]]


ITALIC = font(1, 3, italic=True)
EDITS = {
    "base": [],
    "typo": [text(0, "Water rapport")],
    "spaced": [text(0, "Water  report "), lambda document: document.add_paragraph()],
    "shouted": [text(0, "WATER REPORT")],
    "swapped": [text(0, "This part can go."), text(3, "Water report")],
    "repeated": [lambda document: document.add_paragraph("Water report")],
    "tracked": [tracked],
    "empty": [text(index, "") for index in range(len(PARAGRAPHS))],
    "double": [layout(1, line_spacing=2.0)],
    "one_and_half": [layout(1, line_spacing=1.5)],
    "centered": [layout(0, alignment=WD_ALIGN_PARAGRAPH.CENTER)],
    "second_centered": [layout(1, alignment=WD_ALIGN_PARAGRAPH.CENTER)],
    "styled": [style],
    "times": in_times(),
    "mostly_times": in_times(3),
    "subscript": [font(1, 1, subscript=True)],
    "subscripts": [font(1, 1, 3, subscript=True)],
    "italic": [ITALIC],
    "italic_14": [ITALIC, font(1, 3, size=Pt(14))],
    "all_14": [ITALIC, font(1, size=Pt(14))],
    "struck": [font(3, strike=True)],
    "half_struck": [font(3, 1, strike=True)],
    "over_struck": [font(3, strike=True), font(2, strike=True)],
    "yellow": [font(1, 3, highlight_color=WD_COLOR_INDEX.YELLOW)],
    "green": [font(1, 3, highlight_color=WD_COLOR_INDEX.BRIGHT_GREEN)],
    "tabbed": [tab_stop(432)],
    "tabbed_near": [tab_stop(428)],
    "tabbed_far": [tab_stop(300)],
    "tabbed_left": [tab_stop(432, WD_TAB_ALIGNMENT.LEFT)],
    "tabbed_early": [tab_stop(432), text(2, "One two\tthree and the rest")],
    "tabbed_reworded": [tab_stop(432), text(2, "Four five six\tand the rest")],
    "table": [table()],
    "table_typo": [table(words=["apple", "been", "ice cream"])],
    "colored": [table(RED, BLUE, RGBColor(250, 2, 2))],
    "miscolored": [table(RED, RGBColor(42, 96, 153), RED)],
    "numbered": [footer("1", "PAGE")],
    "year": [footer("2024")],
    "broken": [lambda document: document.paragraphs[2].add_run().add_break(WD_BREAK.PAGE)],
    "pictured": [lambda document: document.paragraphs[0].add_run().add_picture(picture())],
    "picture_last": [lambda document: document.add_picture(picture())],
}


@functools.cache
def blank():
    """Without the template's many styles, which would triple LibreOffice's time."""
    document = docx.Document()
    for each in list(document.styles)[12:]:
        each.delete()
    for name, link in list(document.part.rels.items()):
        if link.reltype.endswith("stylesWithEffects"):
            del document.part.rels[name]
    document.save(content := io.BytesIO())
    return content.getvalue()


def report(*edits):
    document = docx.Document(io.BytesIO(blank()))
    for runs in PARAGRAPHS:
        paragraph = document.add_paragraph()
        for run in runs:
            paragraph.add_run(run)
    for edit in edits:
        edit(document)
    return document


def build(folder):
    for name, edits in EDITS.items():
        report(*edits).save(drafts(folder) / f"{name}.docx")
    save_with_libreoffice(list(drafts(folder).glob("*.docx")), "docx", folder)
    for kind, names in (("odt", ["base", "yellow", "typo"]), ("pdf", ["base", "empty", "broken"])):
        save_with_libreoffice([folder / f"{name}.docx" for name in names], kind, folder)


def case(metric, result, expected, score, quirk=None, **options):
    def file(name):
        return File(name if "." in name else f"{name}.docx") if isinstance(name, str) else name

    return Case(metric, file(result), file(expected), score, options, quirk)


TIMES, THREE_WORDS = {"font_name": "Times New Roman"}, {"word_number_split_by_tabstop": 3}
ONE_PAGE = {"relation": "eq", "ref_value": 1}
STRIKE, COLORS = "evaluate_strike_through_last_paragraph", "evaluate_colored_words_in_tables"

CASES = [
    case("compare_docx_files", "spaced", "base", 1),
    case("compare_docx_files", "spaced", "base", 0, ignore_blanks=False),
    case("compare_docx_files", "typo", "base", 0),
    case("compare_docx_files", "typo", "base", 0.99, content_only=True),
    case("compare_docx_files", "shouted", "base", 1, ignore_case=True),
    case("compare_docx_files", "swapped", "base", 1, ignore_order=True),
    case("compare_docx_files", "tracked", "base", 0, Quirk.UNREAD_RUNS),
    case("compare_docx_files", "yellow.odt", "base.odt", 1),
    case("compare_docx_files", "base.odt", "base", 0),
    case("compare_docx_lines", "swapped", "base", 1),
    case("compare_docx_lines", "repeated", "base", 0, Quirk.LINES_AS_SET),
    case("compare_docx_tables", "colored", "table", 1),
    *(case("compare_docx_tables", name, "table", 0) for name in ("table_typo", "base")),
    case("compare_contains_image", "pictured", "drafts/pictured", 1),
    case("compare_contains_image", "base", "picture_last", 0, Quirk.RUN_BY_RUN),
    case("check_highlighted_words", "base.odt", "base.odt", 1),
    *(case("check_highlighted_words", name, "base.odt", 0) for name in ("yellow.odt", "typo.odt")),
    case("contains_page_break", "broken", None, 1),
    case("contains_page_break", "broken", {"page_break_count": 2}, 0),
    case("contains_page_break", "spaced", None, 0),
    case("has_page_numbers_in_footers", "numbered", None, 1),
    case("has_page_numbers_in_footers", "base", None, 0),
    case("has_page_numbers_in_footers", "year", None, 0, Quirk.ANY_DIGIT),
    case("compare_line_spacing", "double", "drafts/double", 1),
    case("compare_line_spacing", "one_and_half", "double", 0),
    case("check_tabstops", "tabbed", "tabbed", 1, **THREE_WORDS),
    case("check_tabstops", "tabbed_near", "tabbed", 1, Quirk.RAW_SIMILARITY),
    case("check_tabstops", "tabbed_far", "tabbed", 0, Quirk.RAW_SIMILARITY),
    case("check_tabstops", "tabbed_left", "tabbed", 0),
    case("check_tabstops", "tabbed_early", "tabbed", 0, **THREE_WORDS),
    case("check_tabstops", "tabbed_reworded", "tabbed", 0, Quirk.UNCHECKED_REST, **THREE_WORDS),
    case("is_first_line_centered", "centered", None, 1),
    case("is_first_line_centered", "styled", None, 1, Quirk.DIRECT_FORMATTING),
    case("is_first_line_centered", "second_centered", None, 0),
    case("compare_font_names", "times", TIMES, 1),
    case("compare_font_names", "styled", TIMES, 1, Quirk.DIRECT_FORMATTING),
    case("compare_font_names", "mostly_times", TIMES, 0),
    case("compare_font_names", "empty", TIMES, 0, Quirk.EMPTY_PASSES),
    case("compare_subscript_contains", "subscript", "drafts/subscript", 1),
    case("compare_subscript_contains", "base", "subscript", 0),
    case("compare_subscript_contains", "subscripts", "subscript", 0, Quirk.RUN_BY_RUN),
    case("compare_highlighted_text", "yellow", "drafts/yellow", 1),
    case("compare_highlighted_text", "base", "yellow", 0),
    case("compare_highlighted_text", "green", "yellow", 0, Quirk.UNREAD_HIGHLIGHTS),
    case("check_italic_font_size_14", "italic_14", "italic_14", 1),
    case("check_italic_font_size_14", "italic", "italic_14", 0),
    case("check_italic_font_size_14", "base", "italic_14", 0, Quirk.UNCHECKED_REST),
    case("check_italic_font_size_14", "all_14", "italic_14", 0, Quirk.UNCHECKED_REST),
    case(STRIKE, "struck", "struck", 1),
    case(STRIKE, "half_struck", "struck", 0),
    case(STRIKE, "over_struck", "struck", 0, Quirk.UNCHECKED_REST),
    case(COLORS, "colored", "colored", 1),
    *(case(COLORS, name, "colored", 0) for name in ("miscolored", "table")),
    case(COLORS, "base", "colored", 0, Quirk.EMPTY_PASSES),
    case("compare_pdfs", "broken.pdf", "base.pdf", 1),
    case("compare_pdfs", "empty.pdf", "base.pdf", 0),
    case("compare_pdfs", [File("base.pdf")], [File("base.pdf")] * 2, 0, Quirk.RAW_SIMILARITY),
    case("check_pdf_pages", "base.pdf", ONE_PAGE, 1),
    case("check_pdf_pages", "broken.pdf", ONE_PAGE, 0),
]
