"""Presentations: one deck of three slides, and edits of it."""

import pptx
from lxml import etree
from pptx.dml.color import RGBColor
from pptx.enum.text import PP_ALIGN
from pptx.util import Cm, Pt

from gui_gym.rewards.metrics import Quirk
from tests.rewards.metrics.corpus import Case, File, drafts, save_with_libreoffice
from tests.rewards.metrics.documents import assign, picture

TITLE, POINTS, PICTURE, TABLE = (1, 0), (1, 1), (1, 2), (2, 0)
PRESENTATION = "{http://schemas.openxmlformats.org/presentationml/2006/main}"


def deck(*edits):
    made = pptx.Presentation()
    for index in (10, 9, 8, 7, 5, 4, 3, 2, 0):
        made.slide_layouts.remove(made.slide_layouts[index])
    listing, blank = made.slide_layouts
    first, second, third = map(made.slides.add_slide, (blank, listing, blank))
    first.shapes.add_picture(picture("blue"), Cm(2), Cm(2), Cm(8), Cm(6))
    box = first.shapes.add_textbox(Cm(2), Cm(12), Cm(18), Cm(2))
    box.text, box.text_frame.word_wrap = "Elaborate on what you want to discuss.", True
    second.shapes.title.text, second.placeholders[1].text = "Product Comparison", "Price\nQuality"
    second.shapes.add_picture(picture(), Cm(3), Cm(10), Cm(4), Cm(3))
    table = third.shapes.add_table(1, 2, Cm(2), Cm(2), Cm(16), Cm(2)).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Name", "Score"
    for edit in edits:
        edit(made)
    return made


def shape(made, place):
    return made.slides[place[0]].shapes[place[1]]


def paragraph(made):
    return shape(made, POINTS).text_frame.paragraphs[0]


def moved(place, **centimetres):
    def edit(made):
        target = shape(made, place)
        box = {name: getattr(target, name) for name in ("left", "top", "width", "height")}
        assign(target, box | {name: Cm(value) for name, value in centimetres.items()})

    return edit


def font(**settings):
    return lambda made: assign(paragraph(made).runs[0].font, settings)


def colored(made):
    paragraph(made).runs[0].font.color.rgb = RGBColor(200, 0, 0)


def split(made):
    paragraph(made).runs[0].text = "Pri"
    paragraph(made).add_run().text = "ce"


def background(digits, count=3):
    def edit(made):
        for slide in list(made.slides)[:count]:
            slide.background.fill.solid()
            slide.background.fill.fore_color.rgb = RGBColor.from_string(digits)

    return edit


def transition(effect):
    def edit(made):
        node = etree.SubElement(made.slides[0].element, PRESENTATION + "transition")
        etree.SubElement(node, PRESENTATION + effect)

    return edit


def page_number(digits):
    def edit(made):
        number = made.slide_master.placeholders[4].text_frame.paragraphs[0]
        for color in (digits, "000000"):
            number.add_run().font.color.rgb = RGBColor.from_string(color)

    return edit


EDITS = {
    "base": [],
    "typo": [lambda made: assign(shape(made, TITLE), {"text": "Product Comparisons"})],
    "longer": [lambda made: made.slides.add_slide(made.slide_layouts[1])],
    "bold": [font(bold=True)],
    "italic": [font(italic=True)],
    "underlined": [font(underline=True)],
    "larger": [font(size=Pt(40))],
    "serif": [font(name="Liberation Serif")],
    "struck": [lambda made: paragraph(made).runs[0].font._element.set("strike", "sngStrike")],
    "colored": [colored],
    "split": [split],
    "right": [lambda made: assign(paragraph(made), {"alignment": PP_ALIGN.RIGHT})],
    "indented": [lambda made: assign(paragraph(made), {"level": 1})],
    "noted": [lambda made: assign(made.slides[0].notes_slide.notes_text_frame, {"text": "Hello"})],
    "cell": [lambda made: assign(shape(made, TABLE).table.cell(0, 1), {"text": "Grade"})],
    "added": [lambda made: made.slides[2].shapes.add_picture(picture(), 0, 0)],
    "nudged": [moved(PICTURE, top=10.02)],
    "picture_right": [moved(PICTURE, left=18)],
    "picture_up": [moved(PICTURE, top=1)],
    "picture_taller": [moved(PICTURE, height=6)],
    "title_down": [moved(TITLE, top=15)],
    "table_down": [moved(TABLE, top=15)],
    "box_down": [moved((0, 1), top=14)],
    "stretched": [moved((0, 0), left=0, top=0, width=25.4, height=19)],
    "stretched_aside": [moved((0, 0), left=3, top=0, width=25.4, height=19)],
    "blue": [background("0000FF")],
    "palette_blue": [background("2A6099")],
    "partly_blue": [background("0000FF", 2)],
    "black": [background("000000")],
    "portrait": [lambda made: assign(made, {"slide_width": Cm(15)})],
    "dissolve": [transition("dissolve")],
    "fade": [transition("fade")],
}
# Where the colour stands in the master depends on the deck, so LibreOffice must not rearrange it.
NUMBERS = {"red_number": [page_number("C9211E")], "dark_number": [page_number("0F0000")]}


def build(folder):
    for name, edits in (EDITS | NUMBERS).items():
        deck(*edits).save((drafts(folder) if name in EDITS else folder) / f"{name}.pptx")
    save_with_libreoffice(list(drafts(folder).glob("*.pptx")), "pptx", folder)


def case(metric, result, expected, score, quirk=None):
    golden = File(f"{expected}.pptx") if isinstance(expected, str) else expected
    return Case(metric, File(f"{result}.pptx"), golden, score, {}, quirk)


def compared(result, golden, score, quirk=None, **examined):
    options = {f"examine_{name}": is_on for name, is_on in examined.items()}
    return case("compare_pptx_files", result, golden, score, quirk)._replace(options=options)


IGNORED_BY = {
    "longer": "number_of_slides",
    "bold": "font_bold",
    "italic": "font_italic",
    "typo": "text",
    "underlined": "font_underline",
    "larger": "font_size",
    "serif": "font_name",
    "struck": "strike_through",
    "colored": "color_rgb",
    "right": "alignment",
    "noted": "note",
    "blue": "background_color",
    "picture_up": "shape",
}
PLACED_BY = {
    "title_bottom_position": ("title_down", "base"),
    "table_bottom_position": ("table_down", "base"),
    "right_position": ("picture_right", "picture_up"),
    "top_position": ("picture_up", "picture_right"),
    "shape_for_shift_size": ("box_down", "title_down"),
    "image_size": ("picture_right", "picture_taller"),
    "modify_height": ("picture_up", "picture_taller"),
}
FILL, BLUE = "evaluate_presentation_fill_to_rgb_distance", {"rgb": [0, 0, 255]}
DISSOLVE = {"slide_idx": 0, "transition_type": "dissolve"}

CASES = [
    compared("dissolve", "base", 1),
    compared("indented", "base", 0),
    *(compared(name, "base", 0) for name in IGNORED_BY),
    *(compared(name, "base", 1, **{option: False}) for name, option in IGNORED_BY.items()),
    *(
        compared(name, "base", score, shape=False, **{option: True})
        for option, names in PLACED_BY.items()
        for name, score in zip(names, (1, 0), strict=True)
    ),
    compared("drafts/split", "drafts/base", 1, Quirk.RUN_BY_RUN),
    compared("drafts/base", "drafts/colored", 0, Quirk.RUN_BY_RUN),
    compared("base", "added", 0, Quirk.SHORTER_LIST),
    compared("base", "blue", 0, Quirk.UNREAD_BACKGROUNDS),
    compared("nudged", "base", 1, Quirk.STRICT_SLIDES),
    compared("cell", "base", 0, Quirk.SHALLOW_SHAPES),
    compared("right", "base", 1, Quirk.IDLE_OPTIONS, aligment=False),
    compared("typo", "base", 1, Quirk.IDLE_OPTIONS, text=False),
    case("check_slide_orientation_Portrait", "portrait", None, 1),
    case("check_slide_orientation_Portrait", "base", None, 0),
    case("check_transition", "dissolve", DISSOLVE, 1),
    case("check_transition", "dissolve", DISSOLVE | {"slide_idx": 1}, 0),
    case("check_transition", "fade", DISSOLVE, 0),
    case("check_image_stretch_and_center", "stretched", "base", 1),
    case("check_image_stretch_and_center", "stretched_aside", "base", 0),
    case(FILL, "blue", BLUE, 1),
    case(FILL, "palette_blue", BLUE, 1, Quirk.RAW_SIMILARITY),
    *(case(FILL, name, BLUE, 0, Quirk.RAW_SIMILARITY) for name in ("black", "partly_blue")),
    case("check_page_number_colors", "red_number", {"color": "red"}, 1),
    case("check_page_number_colors", "red_number", {"color": "blue"}, 0),
    case("check_page_number_colors", "dark_number", {"color": "red"}, 0, Quirk.SHIFTED_HEX),
]
