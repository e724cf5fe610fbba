"""Fixtures for tests that need an Android device. Import them into a `conftest.py`."""

import contextlib

import pytest

from gui_gym.controllers.android.automator import _jar
from gui_gym.controllers.machines import Device
from tests.controllers.android.adbd import AdbServer
from tests.controllers.android.device import JAR, Phone


@pytest.fixture
def adb():
    with contextlib.closing(AdbServer()) as server:
        yield server


@pytest.fixture
def plug_in(adb, monkeypatch, tmp_path):
    """Make a test device and connect it. It must be sent nothing that it does not know."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("machines", *Device.model_fields):
        monkeypatch.delenv(f"GUI_GYM_{name.upper()}", raising=False)
    phones = []

    def plug_in(**how):
        phones.append(Phone(adb, **how))
        phones[-1].write(JAR, _jar())  # As after any earlier run.
        adb.client.connect(phones[-1].serial)
        return phones[-1]

    yield plug_in
    for each in phones:
        each.close()
    assert [command for each in phones for command in each.rejected] == []


@pytest.fixture
def phone(plug_in):
    return plug_in()
