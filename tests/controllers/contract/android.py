"""The Android controller: on the test device, or with GUI_GYM_TEST_ANDROID=1 on that of your settings."""

import contextlib
import os
import tempfile
from dataclasses import replace

import pytest

from gui_gym.actions import Goto
from gui_gym.controllers.android import SIZE, AndroidStart
from tests.controllers.android.adbd import AdbServer
from tests.controllers.android.apps import NOTES
from tests.controllers.android.device import Phone
from tests.controllers.contract.subject import Subject

SUBJECT = Subject(
    AndroidStart(NOTES),
    ("textbox", None),
    Goto(url="https://page.test/"),
    size=SIZE,
    has_keyboard=False,
)


@contextlib.contextmanager
def on_test_device():
    with (
        tempfile.TemporaryDirectory() as folder,
        pytest.MonkeyPatch.context() as monkeypatch,
        contextlib.closing(AdbServer()) as adb,
        contextlib.closing(Phone(adb)) as phone,
    ):
        monkeypatch.setenv("XDG_CACHE_HOME", folder)
        cut = lambda _: phone.adbd.drop()  # noqa: E731
        yield replace(
            SUBJECT, settings=phone.settings, sabotage=lambda _: phone.faults["input"].append(cut)
        )
        assert phone.rejected == []


def on_own_device():
    """GUI_GYM_TEST_APP names an app that opens on one empty field for lines of text."""
    start = AndroidStart(os.environ["GUI_GYM_TEST_APP"])
    return contextlib.nullcontext(replace(SUBJECT, start=start, is_deterministic=False))


SUBJECTS = {"android": on_own_device if os.environ.get("GUI_GYM_TEST_ANDROID") else on_test_device}
