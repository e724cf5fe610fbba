"""Pages, documents and task files of any size, for `features.py`."""

import io
import itertools
import json

import docx
import numpy as np
import pptx
import yaml
from PIL import Image

from benchmarks.desktop import workbook
from gui_gym.envs.registry import WAA_DOMAINS
from tests.envs.files.samples import arena_task, write
from tests.spa import HEADER


def page(rows):
    row = "<tr><td>Item {0}<td>{0}.50<td><a href=/next>Open</a><td><input type=checkbox>"
    return f"<textarea aria-label=Note></textarea><table>{''.join(map(row.format, range(rows)))}"


def buttons(count):
    return "".join(f"<button style='font-size:9px'>{number}</button>" for number in range(count))


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def document(paragraphs):
    made = docx.Document()
    for number in range(paragraphs):
        made.add_paragraph(f"Paragraph {number} says little. ").add_run("This is bold.").bold = True
    return saved(made.save)


def deck(slides):
    made = pptx.Presentation()
    for number in range(slides):
        slide = made.slides.add_slide(made.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = f"Slide {number}", "Price\nQuality"
    return saved(made.save)


def picture(side):
    pixels = np.random.default_rng(0).integers(256, size=(side // 8, side // 8, 3), dtype=np.uint8)
    return saved(lambda file: Image.fromarray(pixels).resize((side, side)).save(file, "PNG"))


def lines(count):
    return "".join(f"Item {number},{number}.50\n" for number in range(count)).encode()


SHEET_RULES = {"rules": [{"type": "sheet_data", "sheet_idx0": 0, "sheet_idx1": "EI0"}]}
EVALUATED = {
    "compare_table": (lambda rows: workbook(rows, 10), ".xlsx", "rows", (10, 10_000), SHEET_RULES),
    "compare_docx_files": (document, ".docx", "paragraphs", (10, 2_000), {}),
    "compare_line_spacing": (document, ".docx", "paragraphs", (10, 2_000), {}),
    "compare_pptx_files": (deck, ".pptx", "slides", (3, 200), {}),
    "compare_images": (picture, ".png", "pixels a side", (100, 3_200), {}),
    "compare_csv": (lines, ".csv", "lines", (10, 10_000), {}),
}
"""By metric: what makes its file, the file's suffix, the unit and the sizes, and its options."""


def one_file_each(suffix, dump, task):
    def write_tasks(folder, count):
        for number, domain in zip(range(count), itertools.cycle(WAA_DOMAINS)):
            write(folder / domain / f"{number}{suffix}", dump(task(number)))

    return write_tasks


def one_file(name, dump, task):
    return lambda folder, count: write(folder / name, dump(list(map(task, range(count)))))


def webarena_task(number):
    checks = {"eval_types": ["string_match"], "reference_answers": {"exact_match": str(number)}}
    start = {"sites": ["reddit"], "start_url": "__REDDIT__"}
    return {"task_id": 10_000 + number, "intent": "Count.", **start, "eval": checks}


def native_task(number):
    return {"instruction": "Add.", "start": {"vm": "windows"}, "success": [{"answer": number}]}


def openadapt_task(number):
    return {"name": f"Task {number}", "evaluate": [{"check": "command", "run": "ask", "expect": 1}]}


def automator_task(number):
    return {"id": f"task-{number}", "input": "Count.", "expected_output": {"rooms": number}}


SPA_ROW = "timer_{},timer,,ENG,Set a timer.,1,4,['8'],org.example.timer,.Main,N".format
LOADED = {
    "WAA": (one_file_each(".json", json.dumps, lambda n: arena_task() | {"id": f"{n}-WOS"}), 1_500),
    "WebArena": (one_file("tasks.json", json.dumps, webarena_task), 8_000),
    "web-automator": (one_file("tasks.json", json.dumps, automator_task), 1_000),
    "SPA-Bench": (one_file("tasks.csv", lambda rows: "\n".join([HEADER, *rows]), SPA_ROW), 3_400),
    "openadapt-evals": (one_file_each(".yaml", yaml.safe_dump, openadapt_task), 500),
    "gui-gym YAML": (one_file_each(".yaml", yaml.safe_dump, native_task), 500),
}
"""By format: what writes so many tasks into a folder, and ten times the usual number."""
