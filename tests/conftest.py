import contextlib
import os
import signal
import socket
from multiprocessing import resource_tracker

import gymnasium as gym
import pytest
from hypothesis import settings

from gui_gym.controllers.machines import Device, Vm
from gui_gym.settings import Settings
from tests.pages import Played, browser_kept_open, page_task

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run the long checks at their full counts")


def pytest_configure(config):
    # A background job inherits an ignored SIGINT, and the tests of Ctrl-C would never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Python keeps this child from the first progress bar on. It must not look like a test's leak.
    resource_tracker.ensure_running()
    if hasattr(config, "workerinput"):
        # torch's threads spin while they wait for one that the other worker keeps from its core.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    config.addinivalue_line("markers", "full: a long check that only `make test-full` runs")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        long = [item for item in items if item.get_closest_marker("full")]
        config.hook.pytest_deselected(items=long)
        items[:] = [item for item in items if item not in long]


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def _no_test_reaches_the_users_own_vms():
    with pytest.MonkeyPatch.context() as patch:
        if not os.environ.get("GUI_GYM_TEST_VM"):
            for name in ("machines", *Vm.model_fields):
                patch.delenv(f"GUI_GYM_{name.upper()}", raising=False)
            patch.setitem(Settings.model_config, "env_file", None)
        yield


@pytest.fixture(scope="session", autouse=True)
def _no_test_reaches_the_users_own_devices():
    """The default adb server becomes a port that refuses, and no program can start it."""
    with pytest.MonkeyPatch.context() as patch, socket.socket() as refusing:
        if not os.environ.get("GUI_GYM_TEST_ANDROID"):
            refusing.bind(("127.0.0.1", 0))
            patch.setenv("ANDROID_ADB_SERVER_HOST", "127.0.0.1")
            patch.setenv("ANDROID_ADB_SERVER_PORT", str(refusing.getsockname()[1]))
            patch.setenv("ADBUTILS_ADB_PATH", "false")
            own = (f"GUI_GYM_{name.upper()}" for name in Device.model_fields.keys() - {"snapshot"})
            for name in ("ANDROID_SERIAL", *own):
                patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def count(request):
    """Choose between a check's sample and its full count."""
    return lambda sample, full: full if request.config.getoption("--full") else sample


@pytest.fixture
def make():
    """`gym.make`, for envs that are closed when the test ends."""
    with contextlib.ExitStack() as stack:
        yield lambda env_id, **arguments: stack.enter_context(gym.make(env_id, **arguments))


@pytest.fixture
def show(make):
    """Open HTML in the real browser."""

    def show(html, *, size=(400, 300), env=None, **task):
        return Played(make("gui/Task-v0", task=page_task(html, **task), size=size, **(env or {})))

    return show


@pytest.fixture(scope="module")
def warm_browser():
    with browser_kept_open():
        yield
