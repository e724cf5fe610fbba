import pytest

from gui_gym import Task
from gui_gym.controllers.vm import VmStart
from gui_gym.controllers.vm.remote import RemoteGuest
from gui_gym.settings import load_settings
from tests.controllers.vm.fixtures import machine, serve
from tests.controllers.vm.server import EMPTY_TREE

__all__ = ["machine", "serve"]


@pytest.fixture(autouse=True)
def _quick_polls(monkeypatch):
    for module in ("applications", "restoring"):
        monkeypatch.setattr(f"gui_gym.controllers.vm.{module}._POLL_SECONDS", 0.02)


@pytest.fixture
def server(serve):
    return serve(tree=EMPTY_TREE)


@pytest.fixture
def guest(server):
    return RemoteGuest(server.url, load_settings())


@pytest.fixture
def vm_env(make):
    """An env on the bare desktop, which waits for nothing unless it is told to."""

    def vm_env(start=None, evaluator=lambda _: 0, **arguments):
        start = start or VmStart("bare", clean_up=lambda _: None)
        task = Task(start=start, instruction="Try.", evaluator=evaluator, max_steps=99)
        return make("gui/Task-v0", **{"task": task, "quiet": 0, "size": (800, 600), **arguments})

    return vm_env
