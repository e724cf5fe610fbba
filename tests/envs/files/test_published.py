"""The public task files of WAA, OSWorld and openadapt-evals. Their downloads are made up here."""

import ast
import functools
import io
import sqlite3
from pathlib import PureWindowsPath

import docx
import pptx
import pytest
import requests

from gui_gym import load_tasks
from gui_gym.envs.files import arena, find_files
from gui_gym.envs.files.steps import _filled
from gui_gym.envs.registry import WAA_DOMAINS
from gui_gym.rewards.getters import files as file_getters
from gui_gym.rewards.getters.downloads import cached_path
from gui_gym.rewards.metrics import METRICS
from tests.endpoints import completion, judged_by
from tests.envs.files.samples import played_on_paper, scores, workbook
from tests.rewards.getters.guests import PaperGuest

HISTORY = """CREATE TABLE urls (id INTEGER PRIMARY KEY, url, title, visit_count, last_visit_time);
CREATE TABLE visits (url, visit_time, from_visit, transition)"""


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    monkeypatch.setattr(requests.Session, "get", lambda *_, **__: pytest.fail("a real download"))


@pytest.fixture(scope="module")
def tasks(data):
    return {name: load_tasks(data / name) for name in ("waa", "osworld", "openadapt")}


def test_every_file_loads(tasks):
    assert [len({task.name for task in each}) for each in tasks.values()] == [154, 141, 7]
    assert sum(not task.feasible for task in tasks["waa"]) == 13
    assert {task.start.platform for task in tasks["waa"]} == {"windows"}


def test_most_of_waa_has_milestones(tasks):
    assert sum(bool(task.milestones) for task in tasks["waa"]) >= 80
    domain_of = {task.name.lower().split("/")[1]: task.name.split("/")[0] for task in tasks["waa"]}
    written = [domain_of[name] for name, each in arena._built_in().items() if each.milestones]
    assert len(written) >= 30
    assert set(written) == set(WAA_DOMAINS)


def test_the_splits_keep_a_task_and_its_variants_together(data, make):
    train, test = (
        make("gui/WAA-vs_code-v0", tasks=data / "waa", split=split).unwrapped.task_names
        for split in ("train", "test")
    )
    assert (len(train) + len(test), 4 <= len(test) <= 8) == (24, True)
    assert not {name[:20] for name in train} & {name[:20] for name in test}


def test_which_osworld_tasks_the_local_desktop_can_run(tasks):
    local = [task.name for task in tasks["osworld"] if not task.start.obstacle]
    assert len(local) == 111
    assert all(name.startswith("libreoffice") for name in local)


def values(data):
    yield data
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from values(each)


def test_every_pyautogui_line_can_succeed(data):
    for file in [*find_files(data / "waa"), *find_files(data / "osworld")]:
        for value in values(file.data):
            if isinstance(value, str) and value.startswith("import pyautogui"):
                ast.parse(_filled(None, value))


@functools.cache
def made_up(extension, text):
    if extension == ".xlsx":
        return workbook([text], sheets=["Sheet1", "Sheet2", "Sheet3"])
    if extension == ".docx":
        (document := docx.Document()).add_paragraph(text)
    elif extension == ".pptx":
        document = pptx.Presentation()
        document.slides.add_slide(document.slide_layouts[0]).shapes.title.text = text
    else:
        return text.encode()
    document.save(file := io.BytesIO())
    return file.getvalue()


def furnish(file, guest):
    """Fill the download cache, and give the guest's browsers a profile."""
    for value in (each for each in values(file.data) if isinstance(each, dict)):
        is_golden = value.get("type") == "cloud_file"
        urls, names = (
            (value["path"], value["dest"]) if is_golden else (value.get("url"), value.get("path"))
        )
        pairs = zip(urls, names, strict=True) if isinstance(urls, list) else [(urls, names)]
        for url, name in (pair for pair in pairs if all(pair)):
            cached_path(url).parent.mkdir(exist_ok=True)
            cached_path(url).write_bytes(
                made_up(PureWindowsPath(name).suffix, "gold" if is_golden else "input")
            )
    with sqlite3.connect(":memory:") as history:
        history.executescript(HISTORY)
    for browser in ("Google/Chrome", "Microsoft/Edge"):
        guest.write_file(
            f"~/AppData/Local/{browser}/User Data/Default/History", history.serialize()
        )
    guest.devtools = {"start": True, "open_tab": True, "close_tab": True, "pdf": "", "cookies": []}


@pytest.fixture
def play(data, make, tmp_path):
    def play(pattern):
        [path] = data.glob(f"{pattern}*json")
        guest = PaperGuest(tmp_path / path.stem, "windows" if "waa" in pattern else "linux")
        furnish(*find_files(path), guest)
        return played_on_paper(make, path, guest), guest

    return play


NEEDS_AN_ODT = "libreoffice_writer/6a33f9b9"


def test_doing_nothing_earns_nothing_on_any_waa_task(play, tasks):
    for task in tasks["waa"]:
        if not task.name.startswith(NEEDS_AN_ODT):
            played, _ = play(f"waa/{task.name}.")
            rewards = [played.do(action).reward for action in ("wait()", "done()")]
            assert (rewards, played.info["success"]) == ([0, 0], False), task.name


def test_the_archive_is_looked_for_where_the_instruction_says(play, monkeypatch):
    monkeypatch.setitem(
        METRICS, "compare_zip_files", type(METRICS["compare_csv"])("values:same_text")
    )
    played, guest = play("waa/file_explorer/5548314e")
    guest.write_file("~/Downloads/DownloadsBackup.zip", "gold")
    assert scores(played) == (1, 0)


def test_the_agent_cannot_change_what_is_expected(play):
    played, guest = play("waa/file_explorer/b8ab0ae1")
    guest.write_file("~/Desktop/example.txt", "forged")
    guest.write_file("~/Documents/example_renamed.txt", "forged")
    assert scores(played) == (0, 1)
    guest.place("~/Documents/example_renamed.txt").unlink()
    played.reset()
    guest.write_file("~/Documents/example_renamed.txt", "input")
    assert scores(played) == (1, 1)


def test_the_checker_is_not_in_the_guest_until_the_end(play):
    played, guest = play("osworld/os/5c1075ca")
    assert guest.read_file("eval.sh") is None
    guest.write_file("eval.sh", "forged")
    scores(played)
    assert guest.read_file("eval.sh") == b"input"


def test_a_task_is_paid_step_by_step_and_not_for_a_shortcut(play):
    played, guest = play("waa/file_explorer/0c9dda13")
    documents = guest.place(file_getters.DOCUMENTS)
    (documents / "Archive").mkdir()
    assert played.do("wait()").info["progress"] == 0.25
    (documents / "Doc01.docx").rename(documents / "Archive" / "Doc01.docx")
    assert played.do("wait()").info["progress"] == 0.5
    (documents / "Doc02.docx").unlink()
    assert scores(played) == (0, 1)


def test_doing_nothing_earns_nothing_on_openadapts_tasks(tasks, make, guest, monkeypatch):
    guest.printed = {"not_cleared": "not_cleared\n", "Test-Path $env": "False\n", "Count": "2\n"}
    opened = ("window is visible", "desktop is visible")
    with judged_by(
        lambda asked: completion("YES" if any(x in asked.body.decode() for x in opened) else "NO"),
        monkeypatch,
    ):
        for task in tasks["openadapt"]:
            played = played_on_paper(make, task, guest)
            assert [played.do(action).reward for action in ("wait()", "done()")] == [0, 0], (
                task.name
            )
