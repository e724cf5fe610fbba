"""Small task files of our own, and a short way to play them."""

import io
import json

import openpyxl

from gui_gym import load_tasks
from tests.pages import Played
from tests.rewards.getters.guests import on_paper

SAVE = [
    "python",
    "-c",
    "import pyautogui; import time; pyautogui.hotkey('ctrl', 's'); time.sleep(0.5);",
]


def step(kind, **parameters):
    return {"type": kind, "parameters": parameters}


def rule(**rules):
    return {"type": "rule", "rules": rules}


def desktop_says(name, text):
    return {"type": "is_file_saved_desktop", "filename": name, "textcontent": text}


def arena_task(config=(), **evaluator):
    usual = {
        "func": "exact_match",
        "result": desktop_says("a.txt", "7 days"),
        "expected": rule(expected="true"),
    }
    return {
        "id": "1-WOS",
        "instruction": "Write «7 дней».",
        "config": list(config),
        "related_apps": ["notepad"],
        "evaluator": usual | evaluator,
    }


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = (
        content if isinstance(content, str) else json.dumps(content, indent=1, ensure_ascii=False)
    )
    path.write_text(text, encoding="utf-8", newline="")
    return path


def workbook(*rows, sheets=("Sheet1",)):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name in sheets:
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def played_on_paper(make, task, guest, **options):
    """`task` is a `Task`, or the path of one."""
    [task] = [task] if hasattr(task, "start") else load_tasks(task, **options)
    return Played(make("gui/Task-v0", task=on_paper(task, guest), size=(8, 8)))


def scores(played):
    """End the episode, and return our score and upstream's."""
    played.do("done()")
    return played.info["score"], played.env.unwrapped.steps[-1].upstream_score
