from pathlib import Path

import pytest

from tests.controllers.vm.fixtures import machine, serve  # noqa: F401
from tests.rewards.getters.guests import PaperGuest

DATA = Path(__file__).parents[3].parent / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("the public task files are not beside the checkout")
    return DATA


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("GUI_GYM_DOWNLOADS", str(tmp_path / "downloads"))


@pytest.fixture
def guest(tmp_path):
    return PaperGuest(tmp_path / "guest")
