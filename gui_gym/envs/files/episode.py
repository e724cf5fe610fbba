"""What the checks of a task file remember during an episode, and how one begins."""

import logging
import re
import weakref
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from gui_gym.controllers.vm import Guest, Platform, VmStart
from gui_gym.envs.files.source import TaskFile
from gui_gym.envs.files.steps import SetUpStep, Stage, run_steps
from gui_gym.envs.task import Task
from gui_gym.rewards import Guard, State
from gui_gym.rewards.getters import Look
from gui_gym.rewards.getters.downloads import download
from gui_gym.rewards.getters.look import DEVTOOLS_PORT
from gui_gym.rewards.getters.spec import plain
from gui_gym.rewards.milestones import Check

_APPLICATIONS = {
    **{name: name for name in ("chrome", "msedge", "vlc", "vscode", "notepad", "paint", "clock")},
    **{name: name for name in ("calculator", "7zip", "gimp", "thunderbird", "libreoffice")},
    **{f"libreoffice{part}": "libreoffice" for part in ("calc", "writer", "impress")},
    "edge": "msedge",
    "microsoftpaint": "paint",
    "windowscalc": "calculator",
}

logger = logging.getLogger(__name__)


@dataclass
class Memory:
    """One episode's. A loaded task is shared by all envs, so it keeps nothing itself."""

    devtools_port: int
    _values: dict[Hashable, Any] = field(default_factory=dict)
    _verdicts: dict[Hashable, tuple[object, Any]] = field(default_factory=dict)

    def first[T](self, key: Hashable, read: Callable[[], T]) -> T:
        """Return what `read` gave the first time in this episode."""
        if key not in self._values:
            self._values[key] = read()
        value: T = self._values[key]
        return value

    def latest[T](self, key: Hashable, value: object, judge: Callable[[], T]) -> T:
        """Return `judge()`, or the last verdict if `value` is the same: most steps save nothing."""
        if key not in self._verdicts or self._verdicts[key][0] != value:
            self._verdicts[key] = (value, judge())
        verdict: T = self._verdicts[key][1]
        return verdict


_memories: weakref.WeakKeyDictionary[Any, Memory] = weakref.WeakKeyDictionary()
_looks: weakref.WeakKeyDictionary[State, Look] = weakref.WeakKeyDictionary()


def memory_of(state: State) -> Memory:
    """Return the memory of the episode that a state belongs to."""
    return _memories[state.controller]


def look_at(state: State) -> Look:
    """Return the look that all checks of one step share."""
    if state not in _looks:
        _looks[state] = Look(state.controller.guest, memory_of(state).devtools_port)
    return _looks[state]


def look_again(state: State) -> None:
    """Forget what was read, because the guest has been changed since."""
    _looks.pop(state, None)


def devtools_port(file: TaskFile) -> int:
    """Return the port with which a task starts its browser."""
    named = re.search(r"--remote-debugging-port=(\d{1,5})", file.text)
    return int(named[1]) if named else DEVTOOLS_PORT


def applications_named(names: Sequence[str]) -> list[str]:
    """Return the applications that the VM controller can look for, among a task's."""
    return sorted({_APPLICATIONS[name] for name in map(plain, names) if name in _APPLICATIONS})


def vm_start(
    file: TaskFile,
    name: str,
    steps: Sequence[SetUpStep],
    applications: Sequence[str] = (),
    platform: Platform | None = None,
) -> VmStart:
    """Begin with steps. Golden files are fetched first, so that no episode is played in vain."""
    urls, port = file.loading.urls, devtools_port(file)

    def set_up(guest: Guest) -> None:
        for url in urls:
            download(url)
        look = Look(guest, port)
        look.kept.clear()
        run_steps(steps, Stage(look))

    asked_for = [app for step in steps for app in step.arguments.get("apps", ())]
    return VmStart(name, set_up, applications_named([*applications, *asked_for]), platform)


def begun(task: Task, file: TaskFile, note: Sequence[Check], is_solved: Check) -> Task:
    """Have each episode `note` its first state, and earn nothing for a goal that it starts in."""
    port = devtools_port(file)

    def begin(drawn: Task, state: State) -> Task:
        _memories[state.controller] = Memory(port)
        for check in note:
            check(state)
        if not (drawn.feasible and is_solved(state)):
            return drawn
        logger.warning("%s passes its check at reset: that alone will not count", drawn.name)
        return _only_once_undone(drawn, is_solved)

    return replace(task, complete=begin)


def _only_once_undone(task: Task, is_solved: Check) -> Task:
    was_undone = False

    def watch(state: State) -> bool:
        nonlocal was_undone
        was_undone = was_undone or not is_solved(state)
        return True

    return replace(
        task,
        guards=[*task.guards, Guard("watching a goal that held at reset", watch)],
        evaluator=lambda state: task.evaluator(state) if was_undone else 0.0,
    )
