"""For each backend, what to play and how to break it from outside."""

import contextlib
import itertools
import os
import re
import signal
import threading
from pathlib import Path
from random import Random

import psutil

from gui_gym import Task, actions
from gui_gym.controllers.android import AndroidStart
from tests.controllers.android.apps import NOTES
from tests.faults.processes import alive, descendants, eventually, signal_all
from tests.faults.shares import TASKS

_FIRST_HARMS = {
    "web": [("--type=renderer", signal.SIGKILL), ("--remote-debugging-pipe", signal.SIGKILL)],
    "editor": [("Xvfb", signal.SIGKILL), ("mousepad", signal.SIGSTOP)],
    "office": [("soffice.bin", signal.SIGKILL), ("soffice.bin", signal.SIGSTOP)],
}
_NOTE = Task(
    start=AndroidStart(NOTES),
    instruction="Note: once",
    evaluator=lambda state: any(each.value == "once" for each in state.elements),
    solution=lambda _: iter([actions.Click(name="Note"), actions.Type(text="once")]),
)


def saboteur_for(backend, request, timeout):
    if backend == "vm":
        return OfVm(request.getfixturevalue("serve")(), timeout)
    if backend == "android":
        return OfPhone(request.getfixturevalue("phone"), timeout)
    return OfProcesses(backend, timeout)


class OfProcesses:
    """Kills or stops any one of the processes that were started after it was made."""

    def __init__(self, backend, timeout):
        self.env_id, task = TASKS[backend]
        self.arguments = {"timeout": timeout} | ({"task": task} if task else {})
        self._dice, self._first = Random(0), list(_FIRST_HARMS[backend])
        self._others = set(descendants(psutil.Process()))
        self._seen, self._named = set(), set()

    def choose(self):
        """Return the name of a harm, and what does it."""
        commands = self._look()
        word, number = self._first.pop(0) if self._first else ("", self._some_signal())
        wanted = [each for each, words in commands.items() if word in words]
        victim = wanted[-1] if word else self._dice.choice(wanted)
        name = f"{number.name} to {commands[victim][:60]}"
        return name, lambda: signal_all([victim], number)

    def assert_nothing_is_left(self):
        assert eventually(lambda: not alive(self._seen)), alive(self._seen)
        pattern = r"/(gui-gym-|faketime_shm_)\w+$"
        temporary = [word for word in self._named if re.search(pattern, word)]
        assert temporary
        assert [path for path in temporary if Path(path).exists()] == []

    def _some_signal(self):
        return self._dice.choice([signal.SIGKILL] * 3 + [signal.SIGSTOP])

    def _look(self):
        # Those whose parent was killed are no longer among our descendants.
        family = set(descendants(psutil.Process())) - self._others
        for orphan in set(alive(self._seen)) - family:
            family |= {orphan, *descendants(orphan)}
        self._seen, commands = family, {}
        for process in sorted(family, key=lambda each: (each.create_time(), each.pid)):
            with contextlib.suppress(psutil.NoSuchProcess):
                words = process.cmdline()
                commands[process] = " ".join([process.name(), *words[1:]])
                self._named.update([*words, f"/dev/shm/faketime_shm_{process.pid}"])
        return commands


class OfVm:
    """Its server fails or stalls once, or the editor is killed inside it."""

    env_id = TASKS["editor"][0]

    def __init__(self, server, timeout):
        self.arguments = {"url": server.url, "task": "append-line", "timeout": timeout}
        self._server, self._timeout = server, timeout
        self._harms = itertools.cycle([self._kill_the_editor, self._fail, self._stall])

    def choose(self):
        harm = next(self._harms)
        return harm.__name__, harm

    def assert_nothing_is_left(self):
        assert not any(self._server.faults.values())

    def _kill_the_editor(self):
        group = self._server.machine._leader.pid
        inside = alive(each for each in psutil.process_iter() if _group_of(each) == group)
        editors = [each for each in inside if each.name() == "mousepad"]
        assert editors
        signal_all(editors, signal.SIGKILL)

    def _fail(self):
        self._server.faults["/execute"].append(lambda _: ("", 502))

    def _stall(self):
        def stall(_):
            threading.Event().wait(3 * self._timeout)
            return "", 504

        self._server.faults["/execute"].append(stall)


def _group_of(process):
    with contextlib.suppress(ProcessLookupError):
        return os.getpgid(process.pid)


class OfPhone:
    """Its cable is pulled, it restarts, or it stops answering."""

    env_id = "gui/Task-v0"

    def __init__(self, phone, timeout):
        self.arguments = {**phone.settings, "task": _NOTE, "size": (90, 200), "timeout": timeout}
        self._phone = phone
        self._harms = itertools.cycle([self._pull_the_cable, self._restart] * 2 + [self._stall])

    def choose(self):
        harm = next(self._harms)
        return harm.__name__, harm

    def assert_nothing_is_left(self):
        assert not any(self._phone.faults.values())
        assert eventually(lambda: not self._phone.has_server)

    def _pull_the_cable(self):
        self._phone.adbd.drop()

    def _restart(self):
        self._phone.properties.pop("debug.gui_gym.episode", None)
        self._phone.stop(NOTES)

    def _stall(self):
        self._phone.faults["dumpWindowHierarchy"].append(lambda it: it.closed.wait() and None)
