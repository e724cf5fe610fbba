import numpy as np
from openpyxl.styles import PatternFill

from gui_gym.actions import Click, Key
from gui_gym.controllers.desktop import Application
from gui_gym.controllers.desktop.tree import read_elements
from gui_gym.elements import MAX_ELEMENTS, Box, Size, find_all
from tests.controllers.desktop.desktops import calc, impress, notepad, workbook, writer

RED = (255, 0, 0)


def box_of_color(pixels, color, top=170):
    rows, columns = np.nonzero((pixels[top:] == color).all(axis=2))
    return Box(columns.min(), rows.min() + top, np.ptp(columns) + 1, np.ptp(rows) + 1)


def test_cells_have_their_shown_text_and_their_place_in_every_pane(launch):
    book = workbook(rows=100)
    page = book.active
    page.freeze_panes = "B2"
    page.row_dimensions[4].hidden = page.column_dimensions["C"].hidden = True
    page.row_dimensions[6].height, page.column_dimensions["D"].width = 40, 25
    page["E9"].fill = PatternFill("solid", "FF0000")
    page["B2"], page["B2"].number_format = 0.256, "0.0%"
    page["D2"], page["D2"].number_format = 45663, "yyyy-mm-dd"
    page["E2"], page["F2"], page["G2"], page["H2"] = "=1/0", "=1/3", "=1<2", None
    sheet = launch(calc(book))
    shown = [sheet.find("cell", f"{column}2").value for column in "ABDEFGH"]
    assert shown == ["Item 2", "25.6%", "2025-01-06", "#DIV/0!", "0.333333333333333", "TRUE", ""]
    assert not {"A4", "C2"} & set(sheet.names("cell"))
    assert np.allclose(sheet.find("cell", "E9").box, box_of_color(sheet.pixels, RED), atol=1)
    sheet.do("scroll(amount=10)")
    assert "B9" not in sheet.names("cell")
    for name in ("A1", "E1", "A40", "E40"):
        assert sheet.do(Click(name=name)).find("textbox", "Name Box").value == name
        assert sheet.find("cell", name).states == ("selected",)
    sheet.do(Click(id=sheet.find("columnheader", "E").id))
    assert sheet.find("textbox", "Name Box").value == "E1:E1048576"


def test_a_huge_sheet_lists_only_what_is_in_sight(launch):
    sheet = launch(calc(workbook(rows=2000, columns=10))).do(Key(keys="ctrl+end"))
    assert sheet.find("cell", "J2000").value == "200009"
    assert 300 < len(sheet.names("cell")) < 600
    assert "A1" not in sheet.names("cell")


def test_menus_context_menus_dialogs_and_drop_downs_can_be_used(launch):
    sheet = launch(calc())
    assert "Sort..." not in sheet.names()
    closed = sheet.pixels
    sheet.do('click(name="Data")')
    x, y, width, height = sheet.find("menuitem", "Sort...").box
    assert (sheet.pixels != closed)[y : y + height, x : x + width].any()
    assert "G5" not in sheet.names("cell"), "the menu covers it"
    sheet.do("wait()", 'click(name="Sort...")')
    assert sheet.env.unwrapped.elements[0][1:3] == ("dialog", "Sort")
    sheet.do(Click(id=sheet.find("combobox", "Sort Key 1").id))
    sheet.do(Click(id=sheet.find("option", "Head 1").id))
    assert sheet.find("combobox", "Sort Key 1").value == "Head 1"
    descending = find_all(sheet.env.unwrapped.elements, "radio", "Descending")[0]
    assert sheet.do(Click(id=descending.id), 'click(name="OK")').seen[1][0] == "Item 30"
    sheet.do('click(name="A2")', 'click(name="B2", button="right")')
    sheet.do(Click(id=sheet.find("menuitem", "Cut").id))
    assert sheet.seen[1][1] == ""


def test_writer_and_impress_list_their_text_where_it_is(launch):
    page = launch(writer(*(f"Line {n}" for n in range(500))))
    assert 5 < len(page.names("paragraph")) < 40
    assert page.do('click(name="Line 3")', 'type(text="!")').seen.splitlines()[3] == "Line 3!"
    deck = launch(impress("First", "Second"))
    [_, thumbnail] = [each for each in deck.env.unwrapped.elements if each.box.x == 11]
    deck.do(Click(id=thumbnail.id))
    assert "Slide 2 of 2" in deck.names("text"), "the status bar comes last"
    assert "First" not in deck.names("paragraph")
    deck.do(Click(id=deck.find("paragraph", "Second").id), 'key(keys="end")', 'type(text="!")')
    assert "Second!" in deck.names("paragraph")


def test_the_editor_lists_its_menus_and_the_files_in_sight(launch):
    files = {f"Documents/{n:03}.txt": b"%d" % n for n in range(300)}
    editor = launch(Application("notepad", files)).do('click(name="File")', 'click(name="Open...")')
    assert 10 < len(editor.names("option")) < 40
    editor.do('scroll(name="005.txt", amount=100)', 'click(name="299.txt", count=2)')
    assert editor.seen == {"title": "299.txt - Mousepad", "text": "299"}
    editor.do('click(name="Text Editor", button="right")', 'click(name="Select All")')
    assert editor.do('type(text="x")').seen["text"] == "x"


def test_long_text_is_cut_in_the_tree_but_whole_for_checks(launch):
    editor = launch(notepad("word " * 2000))
    assert len(editor.find("textbox").value) == 2000
    assert editor.seen["text"] == "word " * 2000


def test_what_is_half_covered_is_reached_on_its_free_part():
    frame = [
        (0, "frame", "Main", "", (0, 0, 100, 100), ()),
        (1, "push button", "Half", "", (0, 0, 60, 10), ()),
        (1, "push button", "Hidden", "", (30, 20, 10, 10), ()),
    ]
    dialog = [(0, "dialog", "Above", "", (20, 0, 80, 50), ())]
    elements, _ = read_elements([(1, frame), (2, dialog)], Size(100, 100))
    assert [each.name for each in elements] == ["Above", "Main", "Half"]
    assert elements[-1].point == (10, 5)


def test_a_box_under_many_windows_is_reached_between_them():
    frame = [(0, "frame", "Main", "", (0, 0, 1000, 1000), ())]
    covers = [Box(25 * n, 25 * n, 20, 20) for n in range(40)]
    dialogs = [(2, [(0, "dialog", "Above", "", cover, ())]) for cover in covers]
    elements, _ = read_elements([(1, frame), *dialogs], Size(1000, 1000))
    assert elements[-1].name == "Main"
    assert not any(cover.contains(*elements[-1].point) for cover in covers)


def test_a_cut_is_reported_and_spares_the_top_window():
    cells = [(1, "cell", f"A{n}", "", (0, 50, 5, 5), ()) for n in range(MAX_ELEMENTS)]
    frame = [(0, "frame", "Main", "", (0, 0, 100, 100), ()), *cells]
    menu = [(0, "menu", "File", "", (0, 0, 10, 10), ())]
    elements, cut = read_elements([(1, frame), (2, menu)], Size(100, 100))
    assert (len(elements), cut, elements[0].role) == (MAX_ELEMENTS, True, "menu")


def test_a_chart_can_be_cancelled_and_is_listed_once_made(launch):
    sheet = launch(calc(workbook(rows=4, columns=2))).do(
        'click(name="Chart")', 'click(name="Cancel")'
    )
    assert not sheet.names("img")
    sheet.do('click(name="A1")', 'click(name="Chart")', 'click(name="Finish")', 'click(name="R24")')
    assert sheet.names("img") == ["Chart"]
