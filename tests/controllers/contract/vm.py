"""The VM controller: on the test server, or with GUI_GYM_TEST_VM=1 on the VM of your settings."""

import contextlib
import os
import tempfile
from dataclasses import replace

import pytest

from gui_gym.actions import Goto
from gui_gym.controllers.desktop import Application
from gui_gym.controllers.vm import on_vm
from tests.controllers.contract.subject import Subject
from tests.controllers.vm.fixtures import forget_own_vms
from tests.controllers.vm.machine import Machine
from tests.controllers.vm.server import StockServer

NOTEPAD = Subject(
    on_vm(Application("notepad")),
    ("textbox", "Text Editor"),
    Goto(url="https://page.test/"),
    is_deterministic=False,
)


@contextlib.contextmanager
def on_test_server():
    with (
        tempfile.TemporaryDirectory() as folder,
        pytest.MonkeyPatch.context() as monkeypatch,
        contextlib.closing(Machine(folder)) as machine,
        contextlib.closing(StockServer(machine)) as server,
    ):
        forget_own_vms(monkeypatch, folder)
        yield replace(
            NOTEPAD,
            settings={"url": server.url},
            sabotage=lambda _: server.faults["/execute"].append(lambda _: ("", 502)),
        )


def on_own_vm():
    return contextlib.nullcontext(NOTEPAD)


SUBJECTS = {"vm": on_own_vm if os.environ.get("GUI_GYM_TEST_VM") else on_test_server}
