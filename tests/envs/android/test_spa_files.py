"""Reading SPA-Bench's CSVs."""

import csv
import io
import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from gui_gym import load_tasks
from gui_gym.controllers.android import AndroidStart
from gui_gym.errors import ConfigError
from gui_gym.rewards.trajectories.rubric import Rubric, Subtask
from tests.spa import CROSS, HEADER, SINGLE, SPLIT

PUBLISHED = Path(__file__).parents[4] / "shared" / "data" / "spa-bench"


@pytest.fixture(scope="module")
def published():
    if not PUBLISHED.is_dir():
        pytest.skip("the public task files are not beside the checkout")
    return load_tasks(PUBLISHED)


@pytest.fixture
def load(tmp_path):
    def load(content, split=SPLIT):
        (tmp_path / "cross-app-split").mkdir(exist_ok=True)
        (tmp_path / "cross-app-split" / "Share_0_ENG.json").write_text(json.dumps(split))
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_tasks(tmp_path / "t.csv")

    return load


def opening(app):
    return AndroidStart(app, checks_tree=False)


def test_a_row_becomes_a_task(load):
    english, chinese, bare = load(SINGLE)
    description = 'Set a timer for 8 minutes; name it "Tea, green".'
    assert (english.name, chinese.name) == ("ENG/timer_0", "CHN/timer_0")
    assert (english.rubric, english.max_steps) == (Rubric(description, 4, ("8", "tea")), 9)
    assert english.instruction == f'The app "timer" is open. {description}'
    assert chinese.instruction == "“计时器”应用已经打开。设置一个“泡茶”计时器。"
    assert english.start == opening("org.example.timer/org.example.timer.Main")
    assert (bare.start, bare.rubric.key_components) == (opening("org.example.notes"), ())


def test_a_cross_app_task_starts_at_home_and_has_its_subtasks(load):
    [task] = load(CROSS, dict(reversed(SPLIT.items())))
    assert (task.start, task.instruction) == (opening(None), "Find a song and note it down.")
    assert task.rubric.subtasks == (
        Subtask("Music", "Find a song", memory="the song"),
        Subtask("Notes", "Note {the song}", history=True),
    )


def test_all_340_published_tasks_load_with_distinct_names(published):
    assert len({task.name for task in published}) == len(published) == 340
    kinds = Counter((task.name[:3], bool(task.rubric.subtasks)) for task in published)
    assert kinds == {("ENG", False): 150, ("CHN", False): 150, ("ENG", True): 20, ("CHN", True): 20}
    assert all(task.max_steps == 2 * task.rubric.golden_steps + 1 for task in published)
    single = [task for task in published if not task.rubric.subtasks]
    assert [task.name for task in single if not task.rubric.key_components] == ["CHN/wechat_0"]


def test_the_splits_share_no_app(published, make):
    train, test = (
        make("gui/SPA-v0", tasks=PUBLISHED, split=split).unwrapped.task_names
        for split in ("train", "test")
    )
    package = {x.name: x.start.app.partition("/")[0] if x.start.app else x.name for x in published}
    assert (len(train) + len(test), 50 < len(test) < 130) == (340, True)
    assert not {package[name] for name in train} & {package[name] for name in test}


def saved_again(text, *, change=lambda rows: rows, before="", **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(change(list(csv.reader(io.StringIO(text)))))
    return before + file.getvalue()


def other_case(rows):
    coded = {rows[0].index("task_language"), rows[0].index("is_cross_app")}
    body = [[x.lower() if n in coded else x for n, x in enumerate(row)] for row in rows[1:]]
    return [[name.replace("_", " ").upper() for name in rows[0]], *body]


def untidy(rows):
    blank = [""] * len(rows[0])
    rows = [["Tasks, by app; 2024"], [], rows[0], blank, rows[1], [], *rows[2:], blank]
    return [["", *(f" {x} ".replace(" ", "\xa0") for x in row[::-1]), ""] for row in rows]


WAYS = {
    "semicolons": {"delimiter": ";"},
    "tabs, all quoted": {"delimiter": "\t", "quoting": csv.QUOTE_ALL},
    "Excel's hint": {"delimiter": ";", "before": "\ufeffsep=;\r\n"},
    "old Mac": {"lineterminator": "\r"},
    "other case": {"change": other_case},
    "untidy": {"change": untidy},
    "everything": {"change": lambda rows: untidy(other_case(rows)), "delimiter": ";"},
}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
@pytest.mark.parametrize("text", [SINGLE, CROSS], ids=["single", "cross"])
def test_a_csv_loads_the_same_however_it_is_saved(load, text, way):
    assert load(saved_again(text, **way)) == load(text)


@pytest.fixture
def copy(published, tmp_path):
    """A folder for the four published CSVs in another form."""
    shutil.copytree(PUBLISHED / "cross-app-split", tmp_path / "again" / "cross-app-split")
    return tmp_path / "again"


def test_the_published_csvs_load_the_same_when_untidy(published, copy):
    for file in PUBLISHED.glob("*.csv"):
        text = saved_again(file.read_text(encoding="utf-8-sig"), **WAYS["everything"])
        (copy / file.name).write_bytes(text.encode())
    assert load_tasks(copy) == published


@pytest.mark.full
def test_the_published_csvs_load_the_same_after_libreoffice(published, copy, tmp_path):
    # The filter's options are the codes of the separator, the quote and the encoding (UTF-8).
    command = [
        *("soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"),
        *("--infilter=CSV:44,34,76", "--convert-to", "csv:Text - txt - csv (StarCalc):59,34,76"),
        *("--outdir", copy, *PUBLISHED.glob("*.csv")),
    ]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    assert all(";" in file.read_text(encoding="utf-8")[:25] for file in copy.glob("*.csv"))
    assert load_tasks(copy) == published


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SINGLE.encode("gbk"), "line 3: this is not UTF-8"),
        (SINGLE.encode("utf-16"), "Save the file as UTF-8"),
        (SINGLE.encode("ascii", "replace"), "line 3: its Chinese has become question marks"),
        (HEADER, "no task below the header"),
        (SINGLE.replace("task_identifier", "id"), "one must be task_identifier"),
        (SINGLE.replace("task_difficulty", "Golden Steps"), "two columns are named golden_steps"),
        (SINGLE.replace("golden_steps", "steps"), "line 2: golden_steps: Field required"),
        (SINGLE.replace(",1,4,", ",1,four,"), "line 2: golden_steps: .* got 'four'"),
        (SINGLE.replace(",1,4,", ",1,0,"), "line 2: golden_steps"),
        (SINGLE.replace(",CHN,设", ",FRA,设"), "line 3: task_language: .*'ENG' or 'CHN'"),
        (SINGLE.replace(",CHN,设", ",eng,设"), "line 3: timer_0 is given twice"),
        (SINGLE.replace("['泡茶']", "[‘泡茶’]"), "line 3: key_component_final: write a list"),
        (SINGLE.replace("['泡茶']", "[print('x')]"), "write a list"),
        (SINGLE.replace("['泡茶']", "[" * 9000), "write a list"),
        (SINGLE.replace("['泡茶']", "['']"), "write a list"),
        (SINGLE.replace("[]", ""), "line 4: key_component_final: a single-app task needs this"),
        (SINGLE.replace("first note", "first, note"), "line 4: there are more cells than columns"),
        (SINGLE.replace("notes_0", "../notes"), "line 4: task_identifier"),
        (SINGLE.replace("org.example.notes", "a; reboot"), "line 4: adb_app"),
        (SINGLE + "x" * 200_000, "line 5: not CSV"),
        (CROSS.replace("Share_0", "Share_1"), "needs cross-app-split/Share_1_ENG.json beside"),
    ],
    ids=lambda value: value[:40] if len(value) < 70 else "",
)
def test_a_wrong_csv_is_refused_with_the_place_and_the_cause(load, content, message):
    with pytest.raises(ConfigError, match=message):
        load(content)


@pytest.mark.parametrize(
    ("split", "message"),
    [
        ([], "its keys must be subtask_1"),
        ({"subtask_2": SPLIT["subtask_1"]}, "with none left out"),
        ({"subtask_1": SPLIT["subtask_2"]}, "subtask_1: no earlier subtask has the memory"),
        ({"subtask_1": {"app": "Music"}}, "subtask_1.task: this is missing"),
    ],
)
def test_a_wrong_split_is_refused(load, split, message):
    with pytest.raises(ConfigError, match=message):
        load(CROSS, split)


def test_another_csv_in_the_folder_is_passed_over_unread(load, tmp_path):
    (tmp_path / "input.csv").write_bytes("Größe;Preis\n".encode("cp1252"))
    assert load(SINGLE) == load_tasks(tmp_path)


def test_the_suite_checks_its_arguments(load, make, tmp_path):
    load(SINGLE)
    with pytest.raises(ConfigError, match="did you mean 'later'"):
        make("gui/SPA-v0", tasks=tmp_path, judge="late")
    with pytest.raises(ConfigError, match="judged by its screenshots"):
        make("gui/SPA-v0", tasks=tmp_path, observe="a11y").reset()
