"""The Writer tasks: which edits each asks for, and the split that it belongs to."""

from collections.abc import Callable

from gui_gym.envs.libreoffice.writer import edits
from gui_gym.envs.libreoffice.writer.draft import Draft
from gui_gym.envs.revision import Edit
from gui_gym.envs.task import Draw, Split, Task, Template


def _template(name: str, split: Split, *asked: Callable[[Draft], Edit]) -> Template:
    def build(draw: Draw) -> Task:
        return Draft(draw, has_heading_styles=edits.style_headings not in asked).task(*asked)

    return Template(name, build, split)


TEMPLATES = (
    _template("align-title", "train", edits.align_title),
    _template("emphasize-phrase", "train", edits.emphasize_phrase),
    _template("replace-name", "train", edits.replace_name),
    _template("style-headings", "train", edits.style_headings),
    _template("make-list", "train", edits.make_list),
    _template("header-and-footer", "train", edits.add_header, edits.number_pages),
    _template("export-landscape", "train", edits.export_landscape),
    _template("space-section", "test", edits.space_section),
    _template("add-table", "test", edits.add_table),
    _template(
        "final-edit",
        "test",
        *(edits.replace_name, edits.resize_title, edits.emphasize_phrase, edits.delete_chore),
        edits.add_header,
    ),
)
