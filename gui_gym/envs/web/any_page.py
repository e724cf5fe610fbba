"""`gui/Web-page-v0`: any address or HTML file, with the user's own checks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from gui_gym.controllers.browser import Page, device_named
from gui_gym.controllers.browser.downloads import MAX_FILE_BYTES
from gui_gym.controllers.vm import AlreadyPlayedError
from gui_gym.envs.task import Draw, Suite, Task, Template
from gui_gym.errors import ConfigError
from gui_gym.rewards import Guard, Milestone, State


def suite(
    url: str | Path,
    instruction: str,
    *,
    evaluator: Callable[[State], float] = lambda _: 0.0,
    milestones: Sequence[Milestone] = (),
    guards: Sequence[Guard] = (),
    probe: str = "null",
    origins: Sequence[str] = (),
    root: str | Path | None = None,
    device: str = "desktop",
    more_tabs: Sequence[str] = (),
    storage_state: str | Path | None = None,
    files: Mapping[str, str | Path] = {},
) -> Suite:
    """Open `url`. Without an evaluator, every episode scores 0."""
    size, touch = device_named(device)
    is_file = isinstance(url, Path) or url.startswith("file:") or "://" not in url
    # A real site's cookies and tokens need today's date.
    page = Page.of_file(url, root) if is_file else Page(str(url), now=datetime.now(UTC))
    page = replace(
        page,
        probe=probe,
        origins=origins,
        touch=touch,
        more_tabs=more_tabs,
        storage_state=storage_state,
        files=_read_files(files),
    )

    def build(draw: Draw) -> Task:
        return Task(
            start=replace(page, seed=draw.getrandbits(32)),
            instruction=instruction,
            evaluator=evaluator,
            milestones=milestones,
            guards=guards,
            complete=_refuse_if_done if page.is_real else None,
        )

    return Suite([Template("page", build)], size)


def _read_files(files: Mapping[str, str | Path]) -> dict[str, bytes]:
    if not isinstance(files, Mapping):
        raise ConfigError('files maps names to paths, as in {"cv.pdf": "data/cv.pdf"}')
    contents = {}
    for name, path in files.items():
        try:
            with Path(path).expanduser().open("rb") as file:
                contents[name] = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise ConfigError(f"files: cannot read {path}: {error.strerror}") from None
    return contents


def _refuse_if_done(task: Task, state: State) -> Task:
    if float(task.evaluator(state)) >= task.pass_at:
        raise AlreadyPlayedError(
            "the evaluator passes before the agent has done anything. If an earlier episode's "
            "work is still on the site, give a command that resets it as site_reset_command="
        )
    return task
