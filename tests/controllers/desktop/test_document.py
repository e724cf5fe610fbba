import pytest

from gui_gym.envs.libreoffice import document
from gui_gym.errors import ConfigError
from tests.controllers.desktop.desktops import (
    FORMULAS,
    controller_of,
    only_in_full,
    saved,
    workbook,
)
from tests.pages import Played

ID = "gui/LibreOffice-document-v0"


def test_the_users_file_is_scored_but_never_changed(make, tmp_path):
    file, content = tmp_path / "-Q1 #2 50% é.XLSX", saved(workbook())
    file.write_bytes(content)
    env = make(
        ID,
        file=file,
        instruction="Write 5 in A1.",
        probe=FORMULAS,
        evaluator=lambda state: state.app[0][0] == "5",
    )
    sheet = Played(env).do('type(text="5\\n")', 'key(keys="ctrl+s")', "done()")
    assert sheet.info["success"]
    assert controller_of(sheet).read_file(f"Documents/{file.name}") not in (None, content)
    assert file.read_bytes() == content


@pytest.mark.parametrize(
    "text",
    [only_in_full('name,price\né,"1,5"\n'), "\ufeffname;price\r\né;1,5\r\n"],
    ids=["plain", "european"],
)
def test_a_csv_file_opens_without_a_question(make, tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    sheet = Played(make(ID, file=tmp_path / "a.csv", instruction="Look."))
    assert [sheet.find("cell", name).value for name in ("A1", "A2", "B2")] == ["name", "é", "1,5"]


@pytest.mark.parametrize(
    ("name", "complaint"), [("absent.xlsx", "is not a file"), ("a.png", "Save it as one of .xlsx")]
)
def test_an_unusable_file_is_refused(make, tmp_path, name, complaint):
    with pytest.raises(ConfigError, match=complaint):
        make(ID, file=tmp_path / name, instruction="Look.")


def test_a_zip_bomb_or_a_cut_file_is_refused_before_it_is_opened(make, tmp_path, monkeypatch):
    content = saved(workbook())
    monkeypatch.setattr(document, "MOST_UNPACKED_BYTES", len(content))
    for kept, complaint in ((content, "unpacks to over"), (content[:999], "not a zip file")):
        (tmp_path / "a.xlsx").write_bytes(kept)
        with pytest.raises(ConfigError, match=complaint):
            make(ID, file=tmp_path / "a.xlsx", instruction="Look.")
