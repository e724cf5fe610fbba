"""Fixtures for tests that need a VM. Import them into a `conftest.py`."""

import contextlib
import shutil
import tempfile

import pytest

from gui_gym.controllers.machines import Vm
from gui_gym.settings import Settings
from tests.controllers.vm.machine import Machine
from tests.controllers.vm.server import StockServer


@pytest.fixture(scope="module")
def machine():
    """An 800x600 desktop. Its folder has a short path, which sockets need."""
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Machine(folder)) as machine:
        yield machine


def forget_own_vms(monkeypatch, folder):
    """Keep a test off the VMs that this user's variables or `.env` name, and off their leases."""
    for name in ("machines", *Vm.model_fields):
        monkeypatch.delenv(f"GUI_GYM_{name.upper()}", raising=False)
    monkeypatch.setitem(Settings.model_config, "env_file", None)
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))


@pytest.fixture
def serve(machine, monkeypatch, tmp_path):
    """Start a `StockServer` on the machine, whose home is new."""
    forget_own_vms(monkeypatch, tmp_path / "cache")
    shutil.rmtree(machine.home)
    for name in ("Desktop", "Documents"):
        (machine.home / name).mkdir(parents=True)
    with contextlib.ExitStack() as stack:
        yield lambda **how: stack.enter_context(contextlib.closing(StockServer(machine, **how)))
