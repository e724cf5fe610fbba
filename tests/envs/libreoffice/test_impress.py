import io

import pptx
import pytest
from gymnasium.utils.env_checker import check_env
from pptx.dml.color import RGBColor
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import PP_ALIGN
from pptx.util import Mm, Pt

from gui_gym.actions import Done, Drag
from gui_gym.envs.libreoffice.impress import suite
from gui_gym.envs.libreoffice.impress.edits import go_to
from gui_gym.envs.libreoffice.shared import SAVE, button, keys, menu, stable_bytes
from gui_gym.envs.parts import route
from tests.envs.revisions import assert_proved, follow, passes

ID = "gui/LibreOffice-impress-v0"
TEMPLATES = {template.name: template for template in suite().templates}
BOX = (Mm(10), Mm(10), Mm(30), Mm(20))


def point(deck):
    return deck.slides[1].placeholders[1].text_frame.paragraphs[0]


def paint(deck):
    fill = deck.slides[0].background.fill
    fill.solid()
    fill.fore_color.rgb = RGBColor(255, 255, 0)


DAMAGE = {
    "bold": lambda deck: setattr(point(deck).runs[0].font, "bold", True),
    "size": lambda deck: setattr(point(deck).runs[0].font, "size", Pt(20)),
    "alignment": lambda deck: setattr(point(deck), "alignment", PP_ALIGN.RIGHT),
    "level": lambda deck: setattr(point(deck), "level", 1),
    "spacing": lambda deck: setattr(point(deck), "line_spacing", 1.5),
    "typo": lambda deck: setattr(point(deck).add_run(), "text", "x"),
    "lost point": lambda deck: point(deck).clear(),
    "moved title": lambda deck: setattr(deck.slides[0].shapes.title, "left", Mm(40)),
    "hidden": lambda deck: deck.slides[0].element.set("show", "0"),
    "notes": lambda deck: setattr(deck.slides[0].notes_slide.notes_text_frame, "text", "x"),
    "shape": lambda deck: deck.slides[0].shapes.add_shape(MSO_SHAPE.OVAL, *BOX),
    "text box": lambda deck: setattr(deck.slides[0].shapes.add_textbox(*BOX), "text", "x"),
    "background": paint,
    "empty slide": lambda deck: deck.slides.add_slide(deck.slide_layouts[1]),
    "lost slide": lambda deck: deck.element.sldIdLst.remove(deck.element.sldIdLst[0]),
    "moved slide": lambda deck: deck.element.sldIdLst.append(deck.element.sldIdLst[0]),
}


def changed(content, change):
    deck = pptx.Presentation(io.BytesIO(content))
    change(deck)
    return stable_bytes(deck.save)


@pytest.mark.parametrize("name", TEMPLATES)
def test_every_task_is_proved(make, count, name):
    assert_proved(make(ID), name, count(1, 10))


@pytest.mark.full
def test_it_keeps_gymnasiums_contract(make):
    check_env(make(ID).unwrapped)


@pytest.mark.parametrize("name", [name for name in TEMPLATES if name != "read-figure"])
def test_damage_elsewhere_fails(name):
    task = TEMPLATES[name].draw(0)
    goal = task.evaluator.goal
    assert passes(task, changed(goal, lambda _: None))
    assert [kind for kind, damage in DAMAGE.items() if passes(task, changed(goal, damage))] == []


def test_every_view_and_shape_is_read_and_a_stray_one_fails(make):
    env = make(ID, task="delete-slide", max_steps=100)
    env.reset(seed=0)
    progress = follow(env, env.unwrapped.task.solution, until=SAVE)["progress"]
    assert progress > 0
    for view in ("Outline", "Slide Sorter", "Master Slide", "Normal"):
        assert follow(env, menu("View", view))["progress"] == progress
    drag = Drag(x=200, y=210, to_x=260, to_y=250)
    shapes = [route(button(name), drag, keys("escape")) for name in ("Rectangle", "Ellipse")]
    table = route(menu("Insert", "Table..."), button("OK"), keys("escape", "escape"))
    info = follow(env, route(go_to(1), *shapes, table, SAVE, Done()))
    assert not info["success"]
