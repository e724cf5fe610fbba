"""Acts on a desktop, waits for it to settle, and finds its windows."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

# Each action is a new process, so every import counts.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gui_gym.controllers.vm.inside.win32 import Desktop

_POLL_SECONDS = 0.04
_CARET_BITS = 3 * 32
_SECONDS_FOR_A_TITLE = 10


def act(events: Sequence[Sequence[Any]], quiet: float, limit: float) -> tuple[int, int]:
    """Send input, wait until the screen stands still, and return its size."""
    desktop = Desktop()
    for kind, *arguments in events:
        (time.sleep if kind == "pause" else getattr(desktop, kind))(*arguments)
    if quiet:
        _settle(desktop, quiet, time.monotonic() + limit)
    return desktop.size()


def begin_episode(folder: str, episode: str) -> tuple[int, int]:
    """Take the VM from whatever episode had it."""
    Path(folder, "played").mkdir(parents=True, exist_ok=True)
    Path(folder, "episode").write_text(episode)
    return act([("let_go",)], 0, 0)


def act_in_episode(
    folder: str, episode: str, task: str, window_class: str, *arguments: Any
) -> tuple[int, int]:
    """Act, unless the VM or its application has been taken away. Note `task` as played."""
    current = Path(folder, "episode")
    if not current.exists() or current.read_text() != episode:
        sys.exit("this episode is over: the VM was restored, or another env has taken it")
    if window_class and not has_class(window_class):
        sys.exit("the application ended while no action was under way")
    if task:
        Path(folder, "played", task).touch()
    return act(*arguments)


def _settle(desktop: Desktop, quiet: float, deadline: float) -> None:
    last, since = b"", 0.0
    while (now := time.monotonic()) < deadline:
        desktop.catch_up(deadline - now)
        was_busy, now = time.monotonic() - now > _POLL_SECONDS, time.monotonic()
        pixels, stride = desktop.frame()
        if was_busy or _differ(last, pixels, stride):
            since = now
        if now - since >= quiet:
            return
        last = pixels
        time.sleep(max(0, min(now + _POLL_SECONDS, since + quiet) - time.monotonic()))


def _differ(old: bytes, new: bytes, stride: int) -> bool:
    """A change no wider than a blinking caret does not count."""
    if len(old) != len(new) or old == new:
        return old != new
    columns = 0
    for start in range(0, len(new), stride):
        before, after = old[start : start + stride], new[start : start + stride]
        if before != after:
            columns |= int.from_bytes(before, "big") ^ int.from_bytes(after, "big")
            if columns.bit_length() - (columns & -columns).bit_length() >= _CARET_BITS:
                return True
    return False


def titles() -> list[str]:
    """Return the active window's title, or "", and then those of the others."""
    desktop = Desktop()
    by_window = {window: title for window, title, _ in desktop.windows()}
    return [by_window.pop(desktop.active_window(), ""), *by_window.values()]


def activate(name: str, strict: bool, by_class: bool, seconds: float) -> bool:
    """Bring a window to the front."""
    desktop = Desktop()
    for window in _matching(desktop, name, strict, by_class):
        before = desktop.active_window()
        if before != window:
            desktop.activate(window)
            # A window with a modal dialog passes the focus on to it.
            _await(lambda: desktop.active_window() not in (before, 0), seconds)  # noqa: B023
        return True
    return False


def close(name: str, strict: bool, by_class: bool) -> bool:
    """Ask a window to close."""
    desktop = Desktop()
    for window in _matching(desktop, name, strict, by_class):
        desktop.close(window)
        return True
    return False


def kill_class(name: str, seconds: float) -> None:
    """End each program that has a window of this class."""
    desktop = Desktop()
    for window in _matching(desktop, name, True, True):
        desktop.kill(window)
    if not _await(lambda: not _matching(desktop, name, True, True), seconds):
        sys.exit(f"{name} does not end")


def has_class(name: str) -> bool:
    """Say whether a window of this class is open."""
    return bool(_matching(Desktop(), name, True, True))


def edited(name: str) -> dict[str, str] | None:
    """Return the title and text of the top window of this class, on Windows."""
    desktop = Desktop()
    for window, title, kind in desktop.windows():
        if kind == name:
            return {"title": title, "text": desktop.edited_text(window)}
    return None


def open_file(path: str, seconds: float) -> None:
    """Open a file in its default application."""
    file = Path(os.path.expandvars(path)).expanduser()
    file.stat()
    desktop = Desktop()
    before, began = set(desktop.windows()), time.monotonic()
    if sys.platform == "win32":
        os.startfile(file)
    else:
        _start(["xdg-open", str(file)], {})

    def has_opened() -> bool:
        windows, active = desktop.windows(), desktop.active_window()
        new = set(windows) - before
        is_late = time.monotonic() - began > min(_SECONDS_FOR_A_TITLE, seconds / 2)
        return (
            any(file.stem in title for _, title, _ in new)
            or any(file.name in title and (it == active or is_late) for it, title, _ in windows)
            or (is_late and bool(new))
        )

    if not _await(has_opened, seconds):
        sys.exit(f"no window opened for {file}")


def open_program(command: list[str], variables: dict[str, str], kind: str, seconds: float) -> None:
    """Start a program in Documents, and bring its window of the class `kind` to the front."""
    documents = Path.home() / "Documents"
    documents.mkdir(exist_ok=True)
    os.chdir(documents)
    _start(command, variables)
    desktop = Desktop()
    if not _await(lambda: bool(_matching(desktop, kind, True, True)), seconds):
        sys.exit(f"{command[0]} opened no window")
    activate(kind, True, True, 2)


def _start(command: list[str], variables: dict[str, str]) -> None:
    import subprocess

    # The server waits for as long as anything holds this script's output open.
    nowhere = subprocess.DEVNULL
    environment = {**os.environ, **variables}
    subprocess.Popen(command, env=environment, stdin=nowhere, stdout=nowhere, stderr=nowhere)


def _matching(desktop: Desktop, name: str, strict: bool, by_class: bool) -> list[int]:
    labels = {window: kind if by_class else title for window, title, kind in desktop.windows()}
    return [
        window
        for window, label in labels.items()
        if (name == label if strict else name.casefold() in label.casefold())
    ]


def _await(holds: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS / 2)
    return True
