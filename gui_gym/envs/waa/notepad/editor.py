"""Reading and driving the editor, in ways that mousepad and Windows Notepad have in common."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from gui_gym.actions import Action, Type
from gui_gym.controllers.desktop import Application
from gui_gym.envs.libreoffice.shared import keys
from gui_gym.envs.parts import route
from gui_gym.envs.revision import Edit, Facts, Reader, Revision, facts_of
from gui_gym.envs.task import Draw, Solution, View
from gui_gym.rewards import State
from gui_gym.rewards.office.files import read_text

Lines = Sequence[str]


def revision(files: Mapping[str, Lines], name: str, goal: Lines, *edits: Edit) -> Revision:
    """Open the first of `files`, or a new text, and ask for `goal` in the file called `name`."""
    path = f"Documents/{name}"
    contents = {f"Documents/{each}": _encoded(lines) for each, lines in files.items()}
    start = Application("notepad", contents, next(iter(contents), None))
    reader = Reader(_saved, lambda state: _live(state, start, path))
    return Revision(start, path, _encoded(goal), reader, edits)


def select(text: str) -> Solution:
    """Return the route that selects the next place where a text stands."""
    return route(keys("ctrl+f"), Type(text=f"{text}\n"), keys("escape"))


def overwrite(old: str, new: str) -> Solution:
    """Return the route that types over the next place where a text stands."""
    return route(select(old), Type(text=new))


def saving_as(draw: Draw, name: str, *, is_new: bool) -> Edit:
    """Ask for the text in a new file. A name that only begins like it is the near miss."""
    dialog = keys("ctrl+s") if is_new else keys("ctrl+shift+s", "ctrl+a")
    request = draw.choice(
        [
            f"Save the text as {name} in the Documents folder.",
            f"Save the result in Documents under the name {name}.",
            f"Store your text in the Documents folder, in a file called {name}.",
        ]
    )
    slips = {"a longer file name": route(dialog, _enter_name(f"{name}.bak"))}
    return Edit(route(dialog, _enter_name(name)), request=request, slips=slips)


def _enter_name(name: str) -> Solution:
    def follow(view: View) -> Iterator[Action]:
        # Windows's dialog opens wherever it was last used.
        is_windows = any(each.name.endswith(" - Notepad") for each in view.elements)
        folder = "%USERPROFILE%\\Documents\\" if is_windows else ""
        yield Type(text=f"{folder}{name}\n")

    return follow


def _encoded(lines: Lines) -> bytes:
    return "\n".join(lines).encode()


def _facts(text: str) -> Facts:
    return facts_of((line, {}) for line in text.splitlines())


def _saved(content: bytes) -> Facts:
    return _facts(read_text(content))


def _live(state: State, start: Application, path: str) -> Facts:
    """Read the text in front. Looking at another tab does no damage to a file that is edited."""
    file, shown = PurePosixPath(path), state.app["title"].lstrip("*").rpartition(" - ")[0]
    if path == start.opens and shown not in (file.name, file.stem):
        return _saved(state.controller.read_file(path) or b"")
    return _facts(state.app["text"])
