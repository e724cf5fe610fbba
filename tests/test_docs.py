"""The manual's Python examples run as written."""

import ast
import re
from pathlib import Path

import gymnasium as gym
import pytest
from typer.testing import CliRunner

from gui_gym.cli import make_app
from gui_gym.envs.registry import matching_ids

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUNNABLE = {
    *("README", "environments", "rewards", "browser", "web-sites", "evaluation", "agents"),
    *("desktop", "calc-tasks", "office-tasks"),
}
"""The other pages' examples need a machine, a file or a model of the reader's."""


def examples_of(page):
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return ast.parse("\n".join(blocks), page.name)


@pytest.mark.usefixtures("warm_browser")
@pytest.mark.parametrize("name", sorted(RUNNABLE))
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [page] = (each for each in PAGES if each.stem == name)
    assert examples_of(page).body
    exec(compile(examples_of(page), page.name, "exec"), {"gym": gym})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_import_what_exists_and_name_real_ids(page):
    for node in ast.walk(examples_of(page)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            exec(ast.unparse(node), {})
        elif isinstance(node, ast.Constant) and str(node.value).startswith("gui/"):
            assert matching_ids([node.value])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(`+).+?\1", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_catalogue_is_up_to_date():
    written = CliRunner().invoke(make_app(), ["list", "--markdown"]).stdout
    assert written == (ROOT / "docs/catalogue.md").read_text(), (
        "run `gui-gym list --markdown > docs/catalogue.md`"
    )
