"""`gui-gym fetch`."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track

from gui_gym.cli.shared import console
from gui_gym.errors import ServiceError

_AT_ONCE = 4


def fetch(
    paths: Annotated[list[Path], typer.Argument(help="Task files, or folders of them.")],
) -> None:
    """Download the inputs and golden files of tasks now, so that no episode waits for them."""
    from gui_gym.envs.files import find_files, read_tasks, task_files
    from gui_gym.rewards.getters.downloads import cached_path, download

    def problem_with(url: str) -> str:
        try:
            download(url)
        except ServiceError as error:
            return str(error)
        return ""

    urls: set[str] = set()
    for path in paths:
        files = task_files(find_files(path), path)
        read_tasks(files, {})
        urls.update(url for file, _ in files for url in file.loading.urls)
    missing = sorted(url for url in urls if not cached_path(url).is_file())
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        outcomes = pool.map(problem_with, missing)
        shown = track(outcomes, "Downloading", len(missing), console=console, transient=True)
        problems = list(filter(None, shown))
    for problem in problems:
        console.print(problem, soft_wrap=True)
    console.print(
        f"{len(urls) - len(problems)} of {len(urls)} files are in {cached_path('').parent} "
        f"({len(missing) - len(problems)} new)",
        soft_wrap=True,
    )
    if problems:
        raise typer.Exit(1)
