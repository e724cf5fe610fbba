"""Generated files and their scores, shared by the tests and by benchmarks/metrics.py."""

import shutil
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from gui_gym.rewards.metrics import METRICS, Quirk, upstream_rules

needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")


class File(str):
    """The name of a generated file."""


class Case(NamedTuple):
    """A call and its score. With `quirk` alone in force, the score must be another."""

    metric: str
    result: Any
    expected: Any
    score: float
    options: dict[str, Any] = {}  # noqa: RUF012
    quirk: Quirk | None = None

    def operands(self, folder):
        def located(value):
            if isinstance(value, list):
                return list(map(located, value))
            return str(folder / value) if isinstance(value, File) else value

        return located(self.result), located(self.expected)

    def run(self, folder):
        return METRICS[self.metric](*self.operands(folder), **self.options)

    def verify(self, folder):
        assert self.run(folder) == pytest.approx(self.score, abs=0.01)
        if self.quirk:
            with upstream_rules(self.quirk):
                assert self.run(folder) != self.score


def each_of(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda c: f"{c.metric}-{c.result!s:.30}")


def drafts(folder: Path) -> Path:
    """The folder of files as a library wrote them, before LibreOffice saves them."""
    (folder / "drafts").mkdir(exist_ok=True)
    return folder / "drafts"


def save_with_libreoffice(files, kind, folder):
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", folder, *files]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
