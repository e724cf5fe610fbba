"""The Android controller: on the test device, or with GUI_GYM_TEST_ANDROID=1 on that of your settings."""

import contextlib
import os
import tempfile
from dataclasses import replace

import pytest

from gui_gym.actions import Goto
from gui_gym.controllers.android import SIZE, AndroidStart
from gui_gym.controllers.android.controller import AndroidController
from tests.controllers.android.adbd import AdbServer
from tests.controllers.android.apps import HTML_VIEWER
from tests.controllers.android.device import Phone
from tests.controllers.contract.subject import Subject

PAGE = "data:text/html,<meta name=viewport content=width=device-width><textarea rows=9></textarea>"


class OnPage(AndroidController):
    """No app that every Android has opens on one empty field, but its HTML viewer can."""

    def _show(self, start):
        self.android.run("am", "force-stop", HTML_VIEWER.partition("/")[0])
        self.android.run("am", "start", "-W", "-n", HTML_VIEWER, "-d", PAGE)


class PageStart(AndroidStart):
    def make_controller(self, size, settings):
        return OnPage(size, settings)


SUBJECT = Subject(
    PageStart(),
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

        def pull_the_cable(_):
            phone.faults["input"].append(lambda _: phone.adbd.drop())

        yield replace(SUBJECT, settings=phone.settings, sabotage=pull_the_cable)
        assert phone.rejected == []


def on_own_device():
    return contextlib.nullcontext(replace(SUBJECT, is_deterministic=False))


SUBJECTS = {"android": on_own_device if os.environ.get("GUI_GYM_TEST_ANDROID") else on_test_device}
