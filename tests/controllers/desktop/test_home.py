import io
import os

import openpyxl
import pytest

from gui_gym.actions import Key, Type
from gui_gym.controllers.desktop import Application
from gui_gym.controllers.desktop.home import MAX_FILE_BYTES, Home
from gui_gym.errors import ConfigError
from tests.controllers.desktop.desktops import (
    BOOK,
    calc,
    controller_of,
    notepad,
    only_in_full,
    writer,
)


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "home")
    home.fill({"Documents/a.txt": b"a", "deep/er/b.txt": b"b"})
    return home


def test_files_are_read_and_listed(home):
    assert home.list() == ["Documents/a.txt", "deep/er/b.txt"]
    assert home.read("deep/er/b.txt") == b"b"
    assert [home.read(path) for path in ("none", "Documents", "Documents/a.txt/x")] == [None] * 3


def test_links_pipes_and_huge_files_are_not_read(home, tmp_path):
    (tmp_path / "secret").write_text("secret")
    (tmp_path / "home/link").symlink_to(tmp_path / "secret")
    (tmp_path / "home/out").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "home/pipe")
    with (tmp_path / "home/huge").open("wb") as huge:
        huge.truncate(MAX_FILE_BYTES + 1)
    assert [home.read(path) for path in ("link", "out/secret", "pipe", "huge")] == [None] * 4
    assert home.list() == ["Documents/a.txt", "deep/er/b.txt", "huge"]


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"name": "excel"}, "unknown application"),
        ({"files": {"../a": b""}}, "below the home"),
        ({"files": {"/etc/a": b""}}, "below the home"),
        ({"files": {"a": "text"}}, "must be bytes"),
        ({"files": {"a": b"", "a/b": b""}}, "both a file and a folder"),
        ({"files": {"Documents": b""}}, "both a file and a folder"),
        ({"files": {"a.xlsx": b""}, "opens": "b.xlsx"}, "did you mean 'a.xlsx'"),
        ({"name": "notepad", "probe": "1"}, "only LibreOffice"),
    ],
)
def test_a_bad_start_is_refused(fields, complaint):
    with pytest.raises(ConfigError, match=complaint):
        Application(**{"name": "calc"} | fields)


def test_calc_has_saved_when_the_step_returns(launch, count):
    sheet = launch(calc())
    files = controller_of(sheet)
    for number in range(count(2, 30)):
        sheet.do('click(name="A1")', Type(text=f"{number}\n"), Key(keys="ctrl+s"))
        assert (
            openpyxl.load_workbook(io.BytesIO(files.read_file(BOOK))).active["A1"].value == number
        )
    sheet.do('click(name="Export Directly as PDF")', Type(text="out\n"))
    assert files.read_file("Documents/out.pdf").startswith(b"%PDF")
    sheet.do(Key(keys="ctrl+shift+s"), Type(text="out.csv\n"), Key(keys="enter"))
    assert b"Item 2,201,202" in files.read_file("Documents/out.csv")
    assert files.list_files() == [BOOK, "Documents/out.csv", "Documents/out.pdf"]


def test_the_editor_has_saved_when_the_step_returns(launch, count):
    editor = launch(Application("notepad"))
    for number in range(count(2, 30)):
        editor.do(Type(text="é"), Key(keys="ctrl+shift+s"), Key(keys="ctrl+a"))
        editor.do(Type(text=f"{number}.txt\n"))
        saved = controller_of(editor).read_file(f"Documents/{number}.txt")
        assert saved.decode() == "é" * (number + 1)


@pytest.mark.parametrize("start", [only_in_full(notepad), calc])
def test_a_saved_file_shows_no_real_time_and_can_be_saved_again(launch, start):
    application = launch(start()).do(Key(keys="ctrl+o"))
    before = [each[1:5] for each in application.env.unwrapped.elements if each.role == "option"]
    application.do(Key(keys="escape"), Type(text="1\n"), Key(keys="ctrl+s"), Key(keys="ctrl+o"))
    after = [each[1:5] for each in application.env.unwrapped.elements if each.role == "option"]
    assert after == before != []
    application.do(Key(keys="escape"), Type(text="2\n"), Key(keys="ctrl+s"))
    assert not application.names("dialog") + application.names("alertdialog")


def test_the_probe_follows_the_document_through_save_as_and_reload(launch):
    page = launch(writer("kept")).do(Key(keys="ctrl+shift+s"), Type(text="b\n"), Type(text="lost "))
    assert page.seen == "lost kept"
    assert page.do('click(name="File")', 'click(name="Reload")', 'click(name="Yes")').seen == "kept"
