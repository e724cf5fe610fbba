import contextlib
import shutil

import pytest

from tests.controllers.android.fixtures import adb, phone, plug_in
from tests.controllers.vm.fixtures import machine, serve
from tests.faults.host import Host
from tests.training.conftest import tiny_model

__all__ = ["adb", "machine", "phone", "plug_in", "serve", "tiny_model"]


@pytest.fixture
def faults(request, count):
    return count(*request.param)


@pytest.fixture(scope="session")
def timeout(count):
    """A stall costs one of these. The sample has none that does, so load cannot break it."""
    return count(60, 10)


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with contextlib.closing(Host(tmp_path_factory.getbasetemp())) as host:
        yield host


@pytest.fixture
def small_disk(host):
    """A folder on a small disk, which the test may fill."""
    (folder := host.tmp / "small_disk").mkdir()
    yield folder
    shutil.rmtree(folder)
