import copy
import io

import docx
import pytest
from docx.enum.text import WD_BREAK, WD_COLOR_INDEX, WD_PARAGRAPH_ALIGNMENT
from docx.shared import Inches, Pt, RGBColor
from gymnasium.utils.env_checker import check_env
from pypdf import PdfWriter

from gui_gym.actions import Done, Type
from gui_gym.envs.libreoffice.shared import SAVE, button, keys, menu, save_as, stable_bytes
from gui_gym.envs.libreoffice.writer import suite
from gui_gym.envs.parts import route
from tests.envs.revisions import assert_proved, follow, passes

ID = "gui/LibreOffice-writer-v0"
TEMPLATES = {template.name: template for template in suite().templates}
SAVED_ONLY = [name for name in TEMPLATES if name != "export-landscape"]


def font(**settings):
    return lambda _, byline: [setattr(byline.runs[0].font, *each) for each in settings.items()]


def layout(**settings):
    return lambda _, byline: [setattr(byline.paragraph_format, *each) for each in settings.items()]


def page(**settings):
    return lambda document, _: [setattr(document.sections[0], *each) for each in settings.items()]


DAMAGE = {
    "bold": font(bold=True),
    "underline": font(underline=True),
    "strike": font(strike=True),
    "size": font(size=Pt(12)),
    "font": font(name="DejaVu Sans"),
    "highlight": font(highlight_color=WD_COLOR_INDEX.YELLOW),
    "superscript": font(superscript=True),
    "capitals": font(all_caps=True),
    "color": lambda _, byline: setattr(byline.runs[0].font.color, "rgb", RGBColor(255, 0, 0)),
    "lost italics": lambda _, byline: setattr(byline, "text", byline.text),
    "alignment": layout(alignment=WD_PARAGRAPH_ALIGNMENT.JUSTIFY),
    "spacing": layout(line_spacing=1.5),
    "indent": layout(left_indent=Inches(0.5)),
    "list": lambda _, byline: setattr(byline, "style", "List Bullet"),
    "typo": lambda _, byline: byline.add_run("x"),
    "deleted": lambda document, byline: document.element.body.remove(byline._element),
    "doubled": lambda _, byline: byline._element.addnext(copy.deepcopy(byline._element)),
    "moved": lambda document, byline: document.element.body.insert(0, byline._element),
    "empty line": lambda _, byline: byline.insert_paragraph_before(),
    "page break": lambda _, byline: byline.runs[0].add_break(WD_BREAK.PAGE),
    "more text": lambda document, _: document.add_paragraph("PS"),
    "table": lambda document, _: document.add_table(1, 1),
    "header": lambda document, _: document.sections[0].header.add_paragraph("Draft"),
    "margin": page(left_margin=Inches(2)),
    "paper": page(page_width=Inches(8)),
}


def changed(content, change):
    document = docx.Document(io.BytesIO(content))
    change(document, document.paragraphs[1])
    return stable_bytes(document.save)


@pytest.mark.parametrize("name", TEMPLATES)
def test_every_task_is_proved(make, count, name):
    assert_proved(make(ID), name, count(1, 10))


@pytest.mark.full
def test_it_keeps_gymnasiums_contract(make):
    check_env(make(ID).unwrapped)


@pytest.mark.parametrize("name", SAVED_ONLY)
def test_damage_elsewhere_fails(name):
    task = TEMPLATES[name].draw(0)
    goal = task.evaluator.goal
    assert passes(task, changed(goal, lambda document, _: document.add_paragraph()))
    assert [kind for kind, damage in DAMAGE.items() if passes(task, changed(goal, damage))] == []


def test_a_style_passes_like_direct_formatting():
    def restyle(document, _):
        title = document.paragraphs[0]
        title.style.paragraph_format.alignment, title.alignment = title.alignment, None

    task = TEMPLATES["align-title"].draw(0)
    assert passes(task, changed(task.evaluator.goal, restyle))


def test_an_empty_or_corrupt_pdf_fails():
    task, blank = TEMPLATES["export-landscape"].draw(0), PdfWriter()
    blank.add_blank_page(792, 612)
    blank.write(file := io.BytesIO())
    [name] = (word.strip(",") for word in task.instruction.split() if ".pdf" in word)
    for pdf in (file.getvalue(), file.getvalue()[:100], b""):
        assert not passes(task, task.evaluator.goal, {f"Documents/{name}": pdf})


def test_saving_a_copy_in_another_format_fails(make):
    env = make(ID, task="align-title")
    env.reset(seed=0)
    assert follow(env, env.unwrapped.task.solution, until=SAVE)["milestones"] == "alignment"
    assert not follow(env, route(save_as("copy.odt"), Done()))["success"]
    assert "Documents/copy.odt" in env.unwrapped.state.controller.list_files()


def test_undoing_mends_damage_and_whatever_is_inserted_is_read(make):
    env = make(ID, task="align-title", max_steps=100)
    env.reset(seed=0)
    assert follow(env, env.unwrapped.task.solution, until=SAVE)["progress"] == 0.5
    assert follow(env, keys("ctrl+a", "ctrl+b"))["progress"] == 0
    assert follow(env, keys("ctrl+z"))["progress"] == 0.5
    insertions = [
        route(keys("ctrl+a"), Type(text="x")),
        route(keys("ctrl+home", "ctrl+f12"), button("Insert")),
        menu("Insert", "Footnote and Endnote", "Footnote"),
        menu("Insert", "Header and Footer", "Header", "Default Page Style"),
        route(menu("Insert", "Field", "Date"), keys("ctrl+f12"), button("Insert")),
    ]
    for insertion in insertions:
        assert follow(env, insertion)["progress"] == 0
    assert not follow(env, route(SAVE, Done()))["success"]
