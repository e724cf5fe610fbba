import string

import pytest

from gui_gym.actions import Click, Drag, Key, Type
from tests.controllers.desktop.desktops import busy_cores, calc, notepad, only_in_full, writer

ASCII = string.ascii_letters + string.digits + string.punctuation
CHINESE = "".join(map(chr, range(0x4E00, 0x4E00 + 300)))


def test_calc_holds_exactly_what_was_typed(launch):
    lines = ['=IF(A1<5;"a";"b")', ASCII, 'teh "a" -- (c) TWo', "Ite", "Привет É é 你好 👍"]
    sheet = launch(calc()).do('click(name="A3")', Type(text="\n".join(lines) + "\tnext\n"))
    assert [row[0] for row in sheet.seen[2:7]] == lines
    assert sheet.seen[6][1] == "next"


def test_writer_corrects_and_completes_nothing(launch):
    text = f"teh 'quick' \"fox\" -- 1st (c). it is *bold* www.a.org \n- Paragraphing Paragr\n---\n{ASCII}"
    assert launch(writer("")).do(Type(text=text)).seen == text


@pytest.mark.parametrize("start", [only_in_full(notepad), writer])
def test_300_characters_arrive_in_order_under_load_and_spare_the_clipboard(launch, start):
    editor = launch(start("kept")).do(Key(keys="ctrl+a"), Key(keys="ctrl+x"))
    with busy_cores():
        editor.do(Type(text=CHINESE))
    seen = editor.do(Key(keys="ctrl+v")).seen
    assert (seen["text"] if start is notepad else seen).rstrip("\n") == f"{CHINESE}kept"


def test_the_pointer_clicks_drags_and_scrolls(launch):
    sheet = launch(calc())
    sheet.do('click(name="B2")', 'click(name="B2")', Type(text="7\n"))
    assert sheet.seen[1][1] == "7", "two single clicks began to edit the cell"
    box = sheet.find("cell", "B3").box
    sheet.do(Click(x=box.x + 10, y=box.y + 10, count=2), Key(keys="end"), Type(text="7\n"))
    assert sheet.seen[2][1] == "3017"
    x, y = sheet.find("cell", "D6").point
    sheet.do(Drag(name="C4", to_x=x, to_y=y))
    assert sheet.find("textbox", "Name Box").value == "C4:D6"
    sheet.do('click(name="A1")', 'key_down(key="shift")', 'click(name="B2")', 'key_up(key="shift")')
    assert sheet.find("textbox", "Name Box").value == "A1:B2"
    sheet.do('move(name="E5")', "mouse_down()", 'move(name="F7")', "mouse_up()")
    assert sheet.find("textbox", "Name Box").value == "E5:F7"
    assert sheet.do('long_press(name="G8")').find("textbox", "Name Box").value == "G8"
    assert sheet.do("scroll(amount=2)").names("rowheader")[0] == "7"
    assert sheet.do('scroll(direction="right", amount=1)').names("columnheader")[0] == "D"


def test_a_held_key_does_not_repeat(launch):
    editor = launch(notepad()).do('key_down(key="a")', "wait(seconds=60)", 'key_up(key="a")')
    assert editor.seen["text"] == "a"
