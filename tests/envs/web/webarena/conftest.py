import contextlib
import os

import pytest

from tests.envs.files.conftest import data  # noqa: F401
from tests.envs.web.webarena.stand_ins import Sites


@pytest.fixture(scope="session")
def _running_sites(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Sites(stack, tmp_path_factory.mktemp("auth"))


@pytest.fixture
def sites(_running_sites):
    _running_sites.clear()
    return _running_sites


@pytest.fixture(autouse=True)
def _nothing_of_the_users_own(monkeypatch, tmp_path):
    for name in [*os.environ]:
        if name.startswith(("GUI_GYM_WEBARENA", "GUI_GYM_JUDGE", "GUI_GYM_MORE_ORIGINS")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
