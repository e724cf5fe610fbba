"""One OSWorld-format file, unchanged, in real LibreOffice: on the local desktop and on a VM."""

import sys
from pathlib import Path

import pytest

from gui_gym import SetupError, load_tasks
from gui_gym.controllers.vm.inside import x11
from gui_gym.envs.files.gestures import gestures_of
from tests.endpoints import Answer, endpoint
from tests.envs.files.samples import SAVE, arena_task, scores, step, workbook, write
from tests.pages import Played

ROWS = [["Item", "Price"], ["Tea", 3], ["Jam", 4]]
FILES = {
    "/input": workbook(*ROWS),
    "/gold": workbook(*ROWS, ["Total", 7]),
    "/gold.csv": b"Item,Price\nTea,3\nJam,4\nTotal,7\n",
}
DOWN = ["python", "-c", "import pyautogui; pyautogui.press('down', presses=3, interval=0.1)"]
EXPORT = "csv:Text - txt - csv (StarCalc):44,34,UTF-8,,,,false,true,true,false,false,1"
PYAUTOGUI = """
def hotkey(*keys):
    desktop = Desktop()
    for key, is_down in [*((key, True) for key in keys), *((key, False) for key in keys[::-1])]:
        desktop.key(key, is_down)
    desktop.catch_up(10)

def press(key, presses, interval):
    for _ in range(presses):
        hotkey(key)
"""
KEEPS_FORMAT = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">{}</oor:items>""".format(
    "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, name, value in [
            ("Office.Common/Save/Document", "WarnAlienFormat", "false"),
            ("Office.Common/Misc", "ShowTipOfTheDay", "false"),
            ("Setup/Product", "ooSetupLastVersion", "99.0"),
        ]
    )
)


@pytest.fixture
def origin():
    with endpoint(lambda asked: Answer(FILES[asked.path])) as (origin, _):
        yield origin


def total_task(origin, **changes):
    return {
        "id": "total",
        "instruction": "Add a row Total, with the sum of the prices.",
        "related_apps": ["libreoffice calc"],
        "config": [
            step("download", files=[{"url": f"{origin}/input", "path": "~/prices.xlsx"}]),
            step("open", path="~/prices.xlsx"),
            step("execute", command=DOWN),
        ],
        "evaluator": {
            "postconfig": [
                step("activate_window", window_name="prices.xlsx - LibreOffice Calc", strict=True),
                step("sleep", seconds=0.5),
                step("execute", command=SAVE),
                step("sleep", seconds=0.5),
            ],
            "func": "compare_table",
            "result": {"type": "vm_file", "path": "~/prices.xlsx", "dest": "prices.xlsx"},
            "expected": {"type": "cloud_file", "path": f"{origin}/gold", "dest": "gold.xlsx"},
            "options": {"rules": [{"type": "sheet_data", "sheet_idx0": 0, "sheet_idx1": "EI0"}]},
        }
        | changes,
    }


def total(formula):
    return f'type(text="Total\\t{formula}\\n")'


def test_on_the_local_desktop(origin, make, tmp_path):
    path = write(tmp_path / "total.json", total_task(origin))
    played = Played(make("gui/OSWorld-libreoffice_calc-v0", tasks=path, size=(800, 600), spares=0))
    assert played.info["backend"] == "libreoffice"
    assert not any("gold" in name for name in played.env.unwrapped.state.controller.list_files())
    assert scores(played.do(total("=B2+B3"))) == (1, 1)
    assert scores(played.reset().do(total("=B2*B3"))) == (0, 0)


def test_through_the_vm_controller_with_a_command_for_calc(origin, make, tmp_path, machine, serve):
    """Set-up, `postconfig` and scoring, with no LibreOffice to wait for."""
    task = total_task(
        origin, postconfig=[step("execute", command=["cp", "~/new", "~/prices.xlsx"])]
    )
    task |= {"config": task["config"][:1], "related_apps": []}
    settings = {"url": serve().url, "observe": "screenshot", "size": (80, 60), "quiet": 0}
    played = Played(make("gui/Task-v0", task=write(tmp_path / "a.json", task), **settings))
    assert (machine.home / "prices.xlsx").read_bytes() == FILES["/input"]
    (machine.home / "new").write_bytes(FILES["/gold"])
    assert scores(played.do("move(x=1, y=1)")) == (1, 1)
    with pytest.raises(SetupError, match="already played"):
        played.reset()


@pytest.mark.full
def test_through_the_vm_controller(origin, make, tmp_path, machine, serve):
    server = serve()
    write(machine.programs / "pyautogui.py", Path(x11.__file__).read_text() + PYAUTOGUI)
    machine.add_program(
        "python", f'#!/bin/sh\nPYTHONPATH="{machine.programs}" exec "{sys.executable}" -S "$@"\n'
    )
    write(Path(machine.home, ".config/libreoffice/4/user/registrymodifications.xcu"), KEEPS_FORMAT)
    path = write(tmp_path / "total.json", total_task(origin))
    options = {
        "url": server.url,
        "observe": "screenshot",
        "size": (800, 600),
        "timeout": 120,
        "quiet": 0.5,
    }
    played = Played(make("gui/OSWorld-libreoffice_calc-v0", tasks=path, **options))
    assert "VM" in played.info["backend"]
    assert scores(played.do(total("=B2+B3"))) == (1, 1)
    with pytest.raises(SetupError, match="already played"):
        played.reset()


@pytest.mark.full
def test_the_csv_export_on_the_local_desktop(origin, make, tmp_path):
    names = ["prices.xlsx", "prices-Sheet1.csv"]
    task = total_task(
        origin,
        result={
            "type": "vm_file",
            "path": [f"~/{name}" for name in names],
            "dest": names,
            "multi": True,
        },
        expected={
            "type": "cloud_file",
            "path": [f"{origin}/gold", f"{origin}/gold.csv"],
            "dest": names,
        },
        options={"rules": [{"type": "sheet_print", "sheet_idx0": 0, "sheet_idx1": "EI0"}]},
    )
    export = [
        "libreoffice",
        "--convert-to",
        EXPORT,
        "--outdir",
        "/home/user",
        "/home/user/prices.xlsx",
    ]
    task["evaluator"]["postconfig"].append(step("execute", command=export))
    played = Played(
        make("gui/Task-v0", task=load_tasks(write(tmp_path / "a.json", task)), size=(800, 600))
    )
    assert scores(played.do(total("=B2+B3"))) == (1, 1)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"postconfig": [step("execute", command="touch MARK", shell=True)]}, "runs a command"),
        (
            {"postconfig": [step("execute", command=["python", "-c", "open('MARK', 'w')"])]},
            "runs a command",
        ),
        ({"postconfig": [step("create_file", path="MARK")]}, "further `create_file` step"),
        ({"result": {"type": "vm_command_line", "command": ["touch", "MARK"]}}, "vm_command_line"),
        ({"result": {"type": "vm_file", "path": "/home/user/../../MARK"}}, "uses /home/user/"),
    ],
)
def test_what_the_local_desktop_cannot_give_is_refused_before_anything_starts(
    changes, reason, make, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with endpoint(lambda _: Answer()) as (origin, asked):
        write(tmp_path / "libreoffice_calc" / "plain.json", total_task(origin))
        write(tmp_path / "libreoffice_calc" / "needy.json", total_task(origin, **changes))
        env_id = "gui/OSWorld-libreoffice_calc-v0"
        assert make(env_id, tasks=tmp_path).unwrapped.task_names == ["libreoffice_calc/plain"]
        with pytest.raises(SetupError, match=f"{reason}.*url="):
            make(env_id, tasks=tmp_path, task="libreoffice_calc/needy").reset()
    assert not asked
    assert not (tmp_path / "MARK").exists()


def test_windows_tasks_are_not_offered_as_osworlds(make, tmp_path):
    with pytest.raises(ValueError, match="use gui/WAA-libreoffice_calc-v0"):
        make("gui/OSWorld-libreoffice_calc-v0", tasks=write(tmp_path / "a.json", arena_task()))


def test_gestures_are_parsed_and_anything_else_is_not():
    def gestures(source):
        return gestures_of(["python", "-c", f"import pyautogui; {source}"])

    parsed = gestures("pyautogui.doubleClick(x=2, y=6); time.sleep(1); pyautogui.scroll(-2)")
    assert list(map(str, parsed)) == ["click(x=2, y=6, count=2)", "scroll(amount=2)"]
    for source in (
        "import os",
        "pyautogui.press(input())",
        "pyautogui.press('nokey')",
        "pyautogui.click()",
        "(",
    ):
        assert gestures(source) is None
