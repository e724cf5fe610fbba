"""How imported tasks are set up, paid and scored, on a guest that only pretends."""

import pytest

from gui_gym import BackendError, ConfigError, ServiceError, load_tasks
from gui_gym.controllers.vm import Completed, Reply
from gui_gym.envs.files.steps import STEPS
from tests.endpoints import Answer, endpoint
from tests.envs.files.samples import (
    SAVE,
    arena_task,
    desktop_says,
    played_on_paper,
    rule,
    scores,
    step,
    workbook,
    write,
)


@pytest.fixture
def play(make, guest, tmp_path):
    def play(*config, added=None, **evaluator):
        path = write(tmp_path / "notepad" / "a.json", arena_task(config, **evaluator))
        milestones = added and write(tmp_path / "added.yaml", added)
        return played_on_paper(make, path, guest, milestones=milestones)

    return play


def test_each_step_reaches_the_guest(play, guest, tmp_path):
    write(tmp_path / "notepad" / "input.txt", "beside")
    guest.devtools = {"start": True, "open_tab": True, "close_tab": True}
    guest.titles = ["a.xlsx - LibreOffice Calc"]
    with endpoint(lambda _: Answer(b"fetched")) as (origin, _):
        config = [
            step("download", files=[{"url": f"{origin}/a", "path": "C:\\Users\\Docker\\A\\a"}]),
            step("upload_file", files=[{"local_path": "input.txt", "path": "~/b"}]),
            step("create_file", path="~/c", content="é"),
            step("create_folder", path="~/D"),
            step("create_file", path="~/e"),
            step("recycle_file", path="~/e"),
            step("launch", command="chrome --proxy-server=http://me:secret@proxy.test:1 -x"),
            step("execute", command="move {SCREEN_WIDTH_HALF} {SCREEN_HEIGHT}", shell="true"),
            step("command", command=["dir"]),
            step("open", path="~/b"),
            step("sleep", seconds=2),
            step("activate_window", window_name="a.xlsx — LibreOffice Calc", strict=True),
            step("close_window", window_name="b"),
            step("change_wallpaper", path="~/b"),
            *(step(name) for name in ("close_all", "clear_task_files")),
            *(step(f"{x}_open_tabs", urls_to_open=["https://a.test"]) for x in ("chrome", "edge")),
            step("chrome_close_tabs", urls_to_close=["https://a.test"]),
            *(step(f"{x}_apps", apps=["vlc"]) for x in ("verify", "install")),
        ]
        play(*config)
    assert {x for x in STEPS if "history" not in x} == {each["type"] for each in config}
    assert [guest.read_file(f"~/{x}") for x in ("A/a", "b", "c", "e")] == [
        b"fetched",
        b"beside",
        "é".encode(),
        None,
    ]
    assert guest.log[2:] == [
        ("launch", ["chrome", "-x"], False),
        ("run", "move 960 1080", True),
        ("run", ["dir"], False),
        ("open", "~/b"),
        ("pause", 2),
        ("activate", "a.xlsx — LibreOffice Calc"),
        ("activate", "a.xlsx - LibreOffice Calc"),
        ("close", "b"),
        ("request", "/setup/change_wallpaper", {"path": "~/b"}),
        ("request", "/setup/close_all", {}),
        ("request", "/setup/clear_task_files", {}),
    ]
    assert load_tasks(tmp_path / "notepad")[0].start.applications == ["notepad", "vlc"]


def test_a_command_is_repeated_until_it_holds_and_its_output_is_kept(play, guest, tmp_path):
    write(tmp_path / "notepad" / "gold.txt", "ready")
    guest.printed["poll"] = iter(["wait", "ready"]).__next__
    played = play(
        postconfig=[step("execute", command=["poll"], until={"stdout": "ready"}, stdout="../out")],
        func="compare_text_file",
        result={"type": "cache_file", "path": "../out"},
        expected={"type": "cloud_file", "path": "gold.txt"},
    )
    assert scores(played) == (1, 1)


@pytest.mark.parametrize(
    "failing",
    [
        step("execute", command=["absent"]),
        step("execute", command=SAVE),
        step("change_wallpaper", path="~/gone"),
        step("chrome_open_tabs", urls_to_open=["https://a.test"]),
        step("update_browse_history_edge", history=[]),
    ],
    ids=lambda each: each["type"],
)
def test_a_failed_set_up_starts_no_episode(failing, play, guest):
    guest.printed = {"absent": Completed("", "no such file", 127), "hotkey": Completed("", "", 1)}
    guest.routes["/setup/change_wallpaper"] = Reply(404, b"File not found")
    with pytest.raises(BackendError):
        play(failing)


def test_a_golden_file_that_cannot_be_had_stops_the_episode_before_it_begins(play, guest):
    with endpoint(lambda _: Answer(status=404)) as (origin, _), pytest.raises(ServiceError):
        play(step("launch", command="x"), expected={"type": "cloud_file", "path": f"{origin}/gold"})
    assert not guest.log


def test_postconfig_runs_once_and_only_at_the_end(play, guest):
    guest.printed["hotkey"] = lambda: guest.write_file("~/Desktop/a.txt", "7 days") or ""
    played = play(postconfig=[step("open", path="~/gone.txt"), step("execute", command=SAVE)])
    played.do("wait()", "wait()")
    assert not guest.log
    assert scores(played) == (1, 1)
    [(_, command, _)] = guest.log
    assert "FAILSAFE = False" in command[2]


def test_a_browser_gets_the_time_to_store_a_setting_before_it_is_killed(play, guest):
    kill = step("execute", command="taskkill /IM chrome.exe /F", shell=True)
    scores(play(result={"type": "enable_do_not_track"}, postconfig=[kill]))
    assert [entry[:2] for entry in guest.log] == [
        ("pause", 11),
        ("run", "taskkill /IM chrome.exe /F"),
    ]


@pytest.mark.parametrize(
    ("conj", "made", "score"), [("and", "a", 0), ("and", "ab", 1), ("or", "b", 1), ("or", "", 0)]
)
def test_lists_of_metrics(conj, made, score, play, guest):
    results = [desktop_says(name, "x") for name in "ab"]
    lists = {
        "func": ["exact_match"] * 2,
        "expected": [rule(expected="true")] * 2,
        "options": [None, {}],
    }
    played = play(result=results, conj=conj, **lists)
    for name in made:
        guest.write_file(f"~/Desktop/{name}", "x")
    assert scores(played) == (score, score)


@pytest.mark.parametrize(
    ("func", "action", "score"),
    [("infeasible", "fail()", 1), ("infeasible", "done()", 0), ("exact_match", "fail()", 0)],
)
def test_only_an_infeasible_task_is_won_by_giving_up(func, action, score, play, guest):
    played = play(func=func)
    guest.write_file("~/Desktop/a.txt", "7 days")
    played.do(action)
    assert (played.info["score"], played.env.unwrapped.steps[-1].upstream_score) == (score, score)


def test_derived_milestones_pay_for_each_part_and_take_it_back(play, guest, tmp_path):
    (tmp_path / "notepad").mkdir()
    (tmp_path / "notepad" / "gold.xlsx").write_bytes(workbook([1], sheets=["Totals"]))
    rules = [{"type": "sheet_name"}, {"type": "sheet_data", "sheet_idx0": 0, "sheet_idx1": "EI0"}]
    played = play(
        func="compare_table",
        result={"type": "vm_file", "path": "C:\\Users\\Docker\\a, b.xlsx"},
        expected={"type": "cloud_file", "path": "gold.xlsx"},
        options={"rules": rules},
    )
    guest.titles = ["a - Notepad"]
    assert (played.do("wait()").info["milestones"], played.reward) == ("notepad is in front", 0.125)
    guest.titles = ["Save As"]
    guest.write_file("~/a, b.xlsx", workbook([2], sheets=["Totals"]))
    assert played.do("wait()").info["milestones"].endswith("a b.xlsx is made,rule 1: sheet_name")
    guest.write_file("~/a, b.xlsx", "corrupt")
    assert played.do("wait()").reward == -0.125
    guest.write_file("~/a, b.xlsx", workbook([1], sheets=["Totals"]))
    assert played.do("wait()").info["progress"] == 1
    assert scores(played) == (1, 1)


def test_a_window_that_the_set_up_opens_late_earns_nothing(play, guest):
    played = play(step("launch", command="notepad"))
    guest.titles = ["a - Notepad"]
    assert played.do("wait()").reward == 0


def test_a_goal_that_holds_at_reset_counts_only_once_it_was_undone(play, guest):
    played = play(step("create_file", path="~/Desktop/a.txt", content="7 days"))
    assert (scores(played.do("wait()")), played.reward) == ((0, 1), 0)
    played.reset()
    for text in ("", "7 days"):
        guest.write_file("~/Desktop/a.txt", text)
        played.do("wait()")
    assert scores(played) == (1, 1)


def test_what_the_guest_prints_is_never_run(play, guest, tmp_path):
    mark = tmp_path / "mark"
    guest.printed["gsettings"] = f"[open({str(mark)!r}, 'w').name[:0] + 'a.desktop']"
    result = {"type": "vm_command_line", "command": "gsettings get"}
    played = play(
        func="check_gnome_favorite_apps", result=result, expected=rule(expected=["a.desktop"])
    )
    assert scores(played) == (0, 0)
    assert not mark.exists()


def test_users_add_milestones_guards_and_conditions_by_name(play, guest):
    added = """
notepad/a:
  milestones: [{name: notepad is in front, window: Editor, weight: 3}]
  guards: [{name: kept, file: keep.txt, changed: false}]
  success: {not: {file: draft.txt}}
"""
    played = play(step("create_file", path="~/keep.txt", content="x"), added=added)
    guest.titles = ["Editor"]
    assert played.do("wait()").info["progress"] == 0.75
    for spoilt, score in (("keep.txt", 0), ("other.txt", 1), ("draft.txt", 0)):
        guest.write_file("~/Desktop/a.txt", "")
        played.reset()
        guest.write_file("~/Desktop/a.txt", "7 days")
        guest.write_file(f"~/{spoilt}", "y")
        assert scores(played) == (score, 1)
    with pytest.raises(ConfigError, match="unknown task 'b'"):
        play(added="notepad/b: {}")
