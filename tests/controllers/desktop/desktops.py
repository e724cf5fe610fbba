"""Small documents on the real desktop, for tests."""

import contextlib
import io
import os
import time

import docx
import openpyxl
import pptx
import psutil
import pytest

from gui_gym import Task
from gui_gym.controllers.desktop import Application

BOOK = "Documents/book.xlsx"
FORMULAS = "def probe(book): return book.Sheets[0].getCellRangeByName('A1:J8').getFormulaArray()"
TEXT = "def probe(document): return document.Text.String"


def only_in_full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def workbook(rows=30, columns=8):
    book = openpyxl.Workbook()
    book.active.append([f"Head {column}" for column in range(columns)])
    for row in range(2, rows + 1):
        book.active.append([f"Item {row}", *(row * 100 + column for column in range(1, columns))])
    return book


def calc(book=None, probe=FORMULAS):
    return Application("calc", {BOOK: saved(book or workbook())}, BOOK, probe)


def writer(*paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return Application("writer", {"Documents/a.docx": saved(document)}, "Documents/a.docx", TEXT)


def impress(*titles):
    deck = pptx.Presentation()
    for title in titles:
        deck.slides.add_slide(deck.slide_layouts[1]).shapes.title.text = title
    return Application("impress", {"Documents/a.pptx": saved(deck)}, "Documents/a.pptx")


def notepad(text=""):
    return Application("notepad", {"Documents/a.txt": text.encode()}, "Documents/a.txt")


def task_for(start, **fields):
    defaults = {"instruction": "Try.", "evaluator": lambda _: 0, "max_steps": 10_000}
    return Task(start=start, **defaults | fields)


def controller_of(played):
    return played.env.unwrapped.state.controller


def processes(controller):
    """The warden of a controller's desktop, and all below it."""
    warden = psutil.Process(controller.desktop.sandbox.process.pid)
    return [warden, *warden.children(recursive=True)]


def process_named(controller, name):
    [process] = [each for each in processes(controller) if name_of(each) == name]
    return process


def kill(controller, name):
    (process := process_named(controller, name)).kill()
    assert eventually(lambda: has_ended(process))


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def name_of(process):
    """Its name, or nothing if it has ended."""
    try:
        return "" if has_ended(process) else process.name()
    except psutil.NoSuchProcess:
        return ""


@contextlib.contextmanager
def busy_cores():
    spinners = [psutil.Popen(["sh", "-c", "while :; do :; done"]) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
