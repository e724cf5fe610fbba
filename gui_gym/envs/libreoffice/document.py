"""`gui/LibreOffice-document-v0`: a copy of any document, with the user's own checks."""

from collections.abc import Callable, Sequence
from pathlib import Path

from gui_gym.controllers.desktop import Application, application_for
from gui_gym.controllers.desktop.home import MAX_FILE_BYTES
from gui_gym.envs.task import Suite, Task, Template
from gui_gym.errors import ConfigError
from gui_gym.rewards import Guard, Milestone, State
from gui_gym.rewards.office.files import Archive, UnreadableError

MOST_UNPACKED_BYTES = 2 << 30


def suite(
    file: str | Path,
    instruction: str,
    *,
    evaluator: Callable[[State], float] = lambda _: 0.0,
    milestones: Sequence[Milestone] = (),
    guards: Sequence[Guard] = (),
    probe: str = "",
) -> Suite:
    """Open a copy of `file`, as `Documents/<its name>`. Without an evaluator, all scores are 0."""
    path = Path(file).expanduser()
    name = application_for(path.name)
    if not path.is_file():
        raise ConfigError(f"{path} is not a file")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ConfigError(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MB")
    try:
        content = path.read_bytes()
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from error
    if content.startswith(b"PK\3\4"):
        _require_modest_zip(path)
    copy = f"Documents/{path.name}"
    task = Task(
        name="document",
        start=Application(name, {copy: content}, copy, probe),
        instruction=instruction,
        evaluator=evaluator,
        milestones=milestones,
        guards=guards,
    )
    return Suite([Template.of(task)])


def _require_modest_zip(path: Path) -> None:
    try:
        members = Archive(path).members.values()
    except UnreadableError as error:
        raise ConfigError(f"{error}. Give a whole copy of the document") from error
    if sum(member.file_size for member in members) > MOST_UNPACKED_BYTES:
        raise ConfigError(f"{path} unpacks to over the limit of {MOST_UNPACKED_BYTES >> 30} GB")
