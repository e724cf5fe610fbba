"""`gui/Web-page-v0`: any address or HTML file, with the user's own checks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from gui_gym.controllers.browser import Page, device_named
from gui_gym.envs.task import Draw, Suite, Task, Template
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
) -> Suite:
    """Open `url`. Without an evaluator, every episode scores 0."""
    size, touch = device_named(device)
    is_file = isinstance(url, Path) or url.startswith("file:") or "://" not in url
    page = Page.of_file(url, root) if is_file else Page(str(url))
    # A real site's cookies and tokens need today's date.
    page = replace(
        page,
        probe=probe,
        touch=touch,
        more_tabs=more_tabs,
        storage_state=storage_state,
        origins=origins,
        now=page.now if is_file else datetime.now(UTC),
    )

    def build(draw: Draw) -> Task:
        return Task(
            start=replace(page, seed=draw.getrandbits(32)),
            instruction=instruction,
            evaluator=evaluator,
            milestones=milestones,
            guards=guards,
        )

    return Suite([Template("page", build)], size)
