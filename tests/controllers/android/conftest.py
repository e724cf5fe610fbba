import pytest

from gui_gym import Task
from gui_gym.controllers.android import AndroidStart
from tests.controllers.android.apps import NOTES
from tests.controllers.android.fixtures import adb, phone, plug_in
from tests.ports import reserved_port

__all__ = ["adb", "phone", "plug_in"]


@pytest.fixture
def port():
    with reserved_port() as port:
        yield port


@pytest.fixture
def env_with(plug_in, make):
    """An env that opens the notes app, at the test device's own size."""

    def env_with(start=None, **arguments):
        start = start or AndroidStart(NOTES)
        task = Task(start=start, instruction="Try.", evaluator=lambda _: 0, max_steps=99)
        return make("gui/Task-v0", **{"task": task, "size": (360, 800), "quiet": 0, **arguments})

    return env_with
