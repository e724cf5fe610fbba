"""Run folders, imported episodes and playground requests that are damaged or too large."""

import contextlib
import http.client
import json
import shutil
import struct
import threading

import pytest
from hypothesis import strategies as st

from gui_gym import ConfigError, actions
from gui_gym.agents.solution import SolutionAgent
from gui_gym.errors import GuiGymError
from gui_gym.runs.cost import estimate
from gui_gym.runs.demonstrations import Library
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.exports import export
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.playground import PlayServer, Session
from gui_gym.runs.playground.server import MOST_REQUEST_BYTES
from gui_gym.runs.records import RunRecord
from gui_gym.runs.results import write_results
from gui_gym.runs.study import Study
from tests.damage import damaged, fuzz, reshaped
from tests.switchboard import switch_env, switch_task, toggle


@pytest.fixture
def run(tmp_path):
    route = [actions.Click(x=0, y=0), actions.Type(text="a"), actions.Type(text="b")]
    task = switch_task(solution=lambda _: iter(route))
    evaluate("Task", SolutionAgent(), tmp_path / "run", task=task, size=(4, 3))
    return RunFolder(tmp_path / "run")


def versions_of(file):
    return reshaped([json.loads(file.read_bytes())]).map(
        lambda data: json.dumps(data).encode()
    ) | damaged([file.read_bytes()])


@pytest.mark.parametrize("name", ["run.json", "summary.json", "episodes/*", "frames/*"])
def test_a_damaged_file_gives_a_result_or_our_own_error(run, count, name):
    file = min(run.path.glob(name))
    uses = (
        lambda: estimate(run.path, 1, 1, 1),
        lambda: write_results(RunFolder(run.path)),
        lambda: Library(run.path).fingerprint,
        lambda: Study(run.path, own=lambda steps: len(dict(steps[-1].observation))),
    )

    @fuzz(count(15, 300), damaged([file.read_bytes()]) if "frames" in name else versions_of(file))
    def _(content):
        file.write_bytes(content)
        for use in uses:
            with contextlib.suppress(GuiGymError):
                use()


def test_a_damaged_openadapt_episode_is_imported_or_refused(run, count, tmp_path):
    from gui_gym.runs.exports.openadapt import import_episodes

    export(run.path, "openadapt", tmp_path / "out")
    [file] = (tmp_path / "out").glob("*.json")
    with pytest.raises(ConfigError, match="the same episode_id"):
        import_episodes([file, shutil.copy(file, file.with_name("twin"))], tmp_path / "back")

    @fuzz(count(20, 500), versions_of(file))
    def _(content):
        file.write_bytes(content)
        shutil.rmtree(tmp_path / "back", ignore_errors=True)
        with contextlib.suppress(ConfigError):
            write_results(import_episodes([file], tmp_path / "back"))


def test_what_a_file_manager_adds_is_never_counted(run):
    [file] = run.path.glob("episodes/*")
    file.with_name(f"._{file.name}").write_bytes(b"\0\5\26\7")
    assert write_results(run).episodes == 1
    shutil.copy(file, file.with_stem(f"{file.stem} copy"))
    with pytest.raises(ConfigError, match="would count twice"):
        write_results(run)


def test_a_huge_file_or_frame_is_refused_unread(run):
    [episode] = run.episodes()
    frame = run.frame_file(episode.steps[0].frame)
    png = frame.read_bytes()
    frame.write_bytes(png[:16] + struct.pack(">II", 10**5, 10**5) + png[24:])
    with pytest.raises(ConfigError, match="damaged"):
        run.frame(episode.steps[0])
    with next(run.path.glob("episodes/*")).open("ab") as file:
        file.truncate(2**30)
    with pytest.raises(ConfigError, match="over 512 MB"):
        write_results(run)


def test_the_report_lists_the_first_episodes_and_counts_all(tmp_path, monkeypatch):
    monkeypatch.setattr("gui_gym.runs.viewer.page.MOST_LISTED_EPISODES", 2)
    how = {"task": switch_task(), "size": (4, 3), "episodes": 3}
    assert evaluate("Task", SolutionAgent(), tmp_path, **how).scored == 3
    assert (tmp_path / "report.html").read_text().count('"attempt": 0') == 2
    assert len((tmp_path / "results.csv").read_text().splitlines()) == 1 + 3


@pytest.fixture
def post(tmp_path):
    with RunFolder.writing(tmp_path, RunRecord(agent={}, jobs=[])) as folder:
        session = Session(switch_env(), "gui/Task-v0", folder)
        session.reset(0)
        with PlayServer(session) as server:
            threading.Thread(target=server.serve_forever, args=[0.01]).start()

            def post(path, body, **headers):
                connection = http.client.HTTPConnection(*server.server_address, timeout=60)
                with contextlib.closing(connection):
                    connection.request("POST", path, body, {"X-Token": server.token, **headers})
                    answer = connection.getresponse()
                    return answer.status, json.load(answer)

            yield post
            server.shutdown()


def test_the_playground_answers_every_request(post, count):
    samples = [{"seed": 0, "task": "task", "actions": [toggle("a")]}, {"action": "done()"}]
    bodies = reshaped(samples).map(json.dumps) | damaged(list(map(json.dumps, samples)))
    paths = st.sampled_from(["/reset", "/act", "/save", "/agent", "/look"])

    @fuzz(count(20, 500), paths, bodies.map(str.encode))
    def _(path, body):
        assert post(path, body)[0] in (200, 400)

    for body in (b"[]", b"\xff", b"[" * 10**5, b'{"self": 1}'):
        assert post("/reset", body)[0] == 400
    status, state = post("/reset", json.dumps({"seed": 0, "actions": ["done()", "wait()"]}))
    assert (status, len(state["steps"])) == (200, 1)
    for length in (str(MOST_REQUEST_BYTES + 1), "9" * 5000):
        assert "at most" in post("/act", None, **{"Content-Length": length})[1]["error"]
