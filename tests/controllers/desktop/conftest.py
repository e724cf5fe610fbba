import pytest

from tests.controllers.desktop.desktops import task_for
from tests.pages import Played


@pytest.fixture
def launch(make):
    """Open an application on the real desktop."""
    return lambda start, **settings: Played(make("gui/Task-v0", task=task_for(start), **settings))
