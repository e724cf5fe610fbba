"""Slow installs, pop-ups, and tidying the files of an episode away."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

_RUN_AND_MARK = """
import pathlib, subprocess, sys
try:
    subprocess.run(sys.argv[2:])
finally:
    pathlib.Path(sys.argv[1]).touch()
"""

# Each benchmark has a task that turns notifications off, so its switch must not be among these:
# `PushNotifications\\ToastEnabled`, and the `show-banners` of all of GNOME.
_WINDOWS_SWITCHES = {
    r"Notifications\Settings": ["NOC_GLOBAL_SETTING_TOASTS_ENABLED"],
    "UserProfileEngagement": ["ScoobeSystemSettingEnabled"],
    "ContentDeliveryManager": [
        "SubscribedContent-310093Enabled",
        "SubscribedContent-338389Enabled",
    ],
}
_GNOME_NOTIFICATIONS = "org.gnome.desktop.notifications"


def run_detached(command: list[str], given: str, log: str, done: str) -> None:
    """Start a command with `given` as its input. The file `done` appears when it has ended."""
    Path(done).parent.mkdir(parents=True, exist_ok=True)
    Path(done).unlink(missing_ok=True)
    with Path(log).open("wb") as output:
        wrapped = [sys.executable, "-c", _RUN_AND_MARK, done, *command]
        process = subprocess.Popen(wrapped, stdin=subprocess.PIPE, stdout=output, stderr=output)
    assert process.stdin
    with process.stdin:
        process.stdin.write(f"{given}\n".encode())


def silence() -> None:
    """Turn off toasts, tips and update notices."""
    if sys.platform == "win32":
        import winreg

        for path, names in _WINDOWS_SWITCHES.items():
            whole = rf"Software\Microsoft\Windows\CurrentVersion\{path}"
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, whole) as key:
                for name in names:
                    winreg.SetValueEx(key, name, 0, winreg.REG_DWORD, 0)
    elif shutil.which("gsettings"):
        _gsettings("set", "com.ubuntu.update-notifier", "no-show-notifications", "true")
        for name in _gsettings("get", _GNOME_NOTIFICATIONS, "application-children").split("'")[
            1::2
        ]:
            path = f"/org/gnome/desktop/notifications/application/{name}/"
            _gsettings("set", f"{_GNOME_NOTIFICATIONS}.application:{path}", "show-banners", "false")


def _gsettings(*arguments: str) -> str:
    return subprocess.run(["gsettings", *arguments], capture_output=True, text=True).stdout


def write_anew(folder: str, files: dict[str, str]) -> None:
    """Leave nothing in one of our own folders but these files."""
    shutil.rmtree(folder, ignore_errors=True)
    for path, text in files.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text)


def _files() -> set[str]:
    """List the places where an editor's dialog starts: the home, and its folders for documents."""
    home = Path.home()
    found = [each for each in home.iterdir() if each.is_file()]
    found += [
        each for name in ("Desktop", "Documents", "Downloads") for each in (home / name).rglob("*")
    ]
    names = (each.relative_to(home).as_posix() for each in found)
    return {name for name in names if not name.lower().startswith((".", "ntuser."))}


def take_stock(folder: str, needed: list[str]) -> None:
    """Note the files that are there, and move aside those whose names the task needs."""
    stock = {"files": sorted(_files() - set(needed)), "needed": needed}
    Path(folder, "stock.json").write_text(json.dumps(stock))
    for name in needed:
        _move(Path.home() / name, Path(folder, "aside", name))


def new_files(folder: str) -> list[str]:
    """Return the regular files that were not there at `take_stock`, or all if it never ran."""
    stock = Path(folder, "stock.json")
    old = json.loads(stock.read_text())["files"] if stock.exists() else []
    return sorted(name for name in _files().difference(old) if (Path.home() / name).is_file())


def sweep(folder: str, others: list[str]) -> None:
    """Undo `take_stock`. New files and `others` are moved, never deleted: one may be the user's."""
    stock_file, swept = Path(folder, "stock.json"), Path(folder, "swept", str(time.time_ns()))
    for name in others:
        _move(Path.home() / name, swept / name)
    if stock_file.exists():
        stock = json.loads(stock_file.read_text())
        for name in sorted(_files().difference(stock["files"]).union(stock["needed"])):
            _move(Path.home() / name, swept / name)
        for name in stock["needed"]:
            _move(Path(folder, "aside", name), Path.home() / name)
        stock_file.unlink()


def _move(old: Path, new: Path) -> None:
    if old.exists() or old.is_symlink():
        new.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(old, new)
