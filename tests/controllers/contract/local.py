"""The controllers that run on this machine."""

import contextlib

import psutil

from gui_gym.actions import Goto, OpenApp
from gui_gym.controllers.desktop import Application
from tests.controllers.contract.subject import Subject
from tests.controllers.desktop.desktops import kill
from tests.pages import page_task


def kill_browser(controller):
    for process in psutil.Process(controller.tab.browser.process.pid).children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


@contextlib.contextmanager
def browser():
    page = page_task("<textarea aria-label=Notes rows=9 cols=40></textarea>").start
    yield Subject(page, ("textbox", "Notes"), OpenApp(name="Notes"), sabotage=kill_browser)


@contextlib.contextmanager
def desktop():
    yield Subject(
        Application("notepad"),
        ("textbox", "Text Editor"),
        Goto(url="https://page.test/"),
        sabotage=lambda controller: kill(controller, "Xvfb"),
    )


SUBJECTS = {"browser": browser, "desktop": desktop}
