"""The manual's Python examples run as written."""

import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from gui_gym.cli import app

ROOT = Path(__file__).parents[1]
RUNNABLE = [
    "README.md",
    *(
        f"docs/{name}.md"
        for name in (
            "environments",
            "rewards",
            "browser",
            "web-sites",
            "evaluation",
            "agents",
            "desktop",
        )
    ),
]


@pytest.mark.parametrize("page", RUNNABLE)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(
        r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE
    )
    assert examples
    exec(compile("\n".join(examples), page, "exec"), {})


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(`+).+?\1", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_catalogue_is_up_to_date():
    written = CliRunner().invoke(app, ["list", "--markdown"]).stdout
    assert written == (ROOT / "docs/catalogue.md").read_text(), (
        "run `gui-gym list --markdown > docs/catalogue.md`"
    )
