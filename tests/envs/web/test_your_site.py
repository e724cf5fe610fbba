"""The guide to a user's own site, followed on DokuWiki, and the checks of a page's task file."""

import json
import shlex

import pytest
from typer.testing import CliRunner

from gui_gym import ConfigError, ServiceError, SetupError, load_tasks
from gui_gym.cli import make_app
from gui_gym.runs.capacity import usable_envs
from gui_gym.settings import Settings
from tests.pages import Played, loopback_server
from tests.wiki import running_wiki


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    with running_wiki(tmp_path_factory.mktemp("site")) as guide:
        (guide.folder / "rota.yaml").write_text(guide.block("# rota.yaml"))
        yield guide


@pytest.fixture
def guide(wiki, monkeypatch):
    monkeypatch.chdir(wiki.folder)
    monkeypatch.setitem(Settings.model_config, "env_file", ".env")
    return wiki


def test_the_task_file_is_proved(guide):
    result = CliRunner().invoke(make_app(), shlex.split(guide.block("gui-gym verify"))[1:])
    assert result.exit_code == 0, result.output


def test_the_python_task_passes_and_without_a_reset_is_not_played_again(guide, monkeypatch):
    example = guide.block("import gymnasium")
    exec(example, {})
    monkeypatch.setitem(Settings.model_config, "env_file", None)
    with pytest.raises(SetupError, match="site_reset_command="):
        exec(example, {})


def test_a_site_that_is_reset_serves_one_env_and_a_failed_reset_is_no_score(guide, make):
    first, second = (make("gui/Task-v0", task="rota.yaml") for _ in range(2))
    assert usable_envs(first, 4) == 1
    assert "Log Out" in first.reset()[0]["a11y"]
    with pytest.raises(SetupError, match="in use by another env"):
        second.reset()
    first.close()
    with pytest.raises(ServiceError, match="site_reset_command ended with 3"):
        make("gui/Task-v0", task="rota.yaml", site_reset_command="exit 3").reset()


def test_a_run_folder_holds_no_secret_of_the_login(guide, tmp_path):
    arguments = f"eval Task --with task=rota.yaml --agent solution --episodes 1 --out {tmp_path}"
    result = CliRunner().invoke(make_app(), arguments.split())
    assert json.loads((tmp_path / "summary.json").read_text())["success_rate"] == 1
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    cookies = json.loads((guide.folder / "auth.json").read_text())["cookies"]
    assert cookies
    for cookie in cookies:
        assert cookie["value"].encode() not in written + result.output.encode()


@pytest.fixture
def task_file(tmp_path):
    def write(start, success):
        task = {"instruction": "Try.", "start": start, "success": success}
        (tmp_path / "task.yaml").write_text(json.dumps(task))
        return tmp_path / "task.yaml"

    return write


def passes(page, *actions):
    return page.reset().do(*actions, "done()").info["success"]


def test_an_address_or_a_download_with_more_to_its_name_fails(make, task_file):
    links = """<a href=/report/viewed>Right</a> <a href=/report/viewed2>Longer</a>
        <a href='/?next=/report/viewed'>Query</a> <a href=/ download=report.ods>Save</a>
        <a href=/ download=report.ods.bak>Back up</a>"""
    with loopback_server(lambda _: links) as (origin, _):
        checks = [{"url": "/report/viewed"}, {"download": "report.ods", "contains": "Longer"}]
        page = Played(make("gui/Task-v0", task=task_file({"page": origin}, checks), size=(400, 99)))
        routes = [("Save", "Right"), ("Save", "Longer"), ("Save", "Query"), ("Back up", "Right")]
        verdicts = [passes(page, *(f'click(name="{x}")' for x in route)) for route in routes]
    assert verdicts == [True, False, False, False]


def test_an_answer_is_a_typed_value_and_the_task_file_is_out_of_reach(make, task_file, tmp_path):
    (tmp_path / "a.html").write_text(
        "<a href=task.yaml>Task</a><iframe src=./TASK.yaml/../task.yaml>"
    )
    page = Played(
        make("gui/Task-v0", task=task_file({"page": "a.html"}, {"answer": 0}), size=(400, 300))
    )
    answers = ("0", "$0.00", "10", "0 or 5", "", "NaN", "1-1")
    verdicts = [page.reset().do(f'done(answer="{each}")').info["success"] for each in answers]
    assert verdicts == [True, True, False, False, False, False, False]
    assert "success" not in page.reset().tree + page.do('click(name="Task")').tree


def test_a_start_has_tabs_files_and_touch(make, task_file, tmp_path):
    (tmp_path / "a.html").write_text("<input type=file aria-label=Attach id=f>")
    start = {
        "page": "a.html",
        "more_tabs": ["a.html"],
        "files": {"cv.txt": {"text": "Ada"}},
        "touch": True,
    }
    check = {"script": "f.files[0].size + navigator.maxTouchPoints", "equals": 4}
    page = Played(make("gui/Task-v0", task=task_file(start, check), size=(400, 300)))
    assert len(page.names("tab")) == 2
    assert passes(page, 'click(name="Attach")', 'click(name="cv.txt", count=2)')


@pytest.mark.parametrize(
    ("start", "check", "cause"),
    [
        ({}, {"shows": "x", "at": "/"}, "`at` goes with `script`"),
        ({}, {"script": "1", "at": "https://other.test/"}, "not among the `origins`"),
        ({"storage_state": "../auth.json"}, {"answer": 1}, "outside the task file's folder"),
        ({"files": {"a": "https://page.test/a"}}, {"answer": 1}, "not addresses"),
    ],
)
def test_a_mistake_is_refused_on_loading(task_file, start, check, cause):
    with pytest.raises(ConfigError, match=cause):
        load_tasks(task_file({"page": "https://page.test/", **start}, check))
