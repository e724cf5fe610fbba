import contextlib
import json
import socket

import pytest

from gui_gym import SetupError, load_tasks
from gui_gym.actions import Done
from gui_gym.errors import ConfigError, ServiceError
from tests.damage import damaged, fuzz, reshaped
from tests.endpoints import Answer, endpoint
from tests.pages import Played

HTML = {"Content-Type": "text/html"}


@pytest.fixture
def spec(tmp_path, monkeypatch):
    monkeypatch.delenv("GUI_GYM_AUTH_FILE", raising=False)

    def spec(*tasks):
        defaults = {"id": "a", "input": "Look.", "expected_output": {"open": True, "rooms": 48}}
        (path := tmp_path / "spec.json").write_text(json.dumps([defaults | x for x in tasks]))
        return path

    return spec


@pytest.mark.usefixtures("warm_browser")
def test_an_agent_plays_a_spec(make, spec):
    with endpoint(lambda _: Answer(b"<h1>Open</h1>", headers=HTML)) as (origin, _):
        task = {"input": f"Is it open? URL: {origin}/hotel.", "output_schema": {"open": "boolean"}}
        played = Played(make("gui/Task-v0", task=spec(task), size=(200, 100)))
        assert played.names("heading") == ["Open"]
        assert played.observation["instruction"].endswith('in this form: {"open": "boolean"}')
        answers = {
            '{"rooms": 48.0, "open": true}': 1,
            '{"rooms": "48", "open": true}': 0,
            '{"rooms": 48, "open": 1}': 0,
            '{"rooms": 48, "open": true, "more": null}': 0,
            "[" * 5000: 0,
            "": 0,
        }
        assert {x: played.reset().do(Done(answer=x)).info["score"] for x in answers} == answers
        assert played.reset().do("fail()").info["score"] == 0


@pytest.mark.usefixtures("warm_browser")
def test_a_task_without_an_address_starts_blank_and_text_needs_no_quotes(make, spec):
    played = Played(make("gui/Task-v0", task=spec({"expected_output": "48"}), size=(200, 100)))
    answers = {"48": 1, '"48"': 1, "47": 0}
    assert {x: played.reset().do(Done(answer=x)).info["score"] for x in answers} == answers


@pytest.mark.usefixtures("warm_browser")
def test_only_a_task_that_asks_gets_the_login(make, spec, tmp_path):
    cookie = {"name": "id", "value": "secret", "domain": "127.0.0.1", "path": "/"}
    (auth := tmp_path / "auth.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    with endpoint(lambda _: Answer(b"Hello", headers=HTML)) as (origin, asked):
        path = spec({"input": f"{origin}/in", "auth": True}, {"id": "b", "input": f"{origin}/out"})
        env = make("gui/Task-v0", task=path, auth_file=auth)
        for name in "ab":
            env.reset(options={"task": name})
        with pytest.raises(SetupError, match="GUI_GYM_AUTH_FILE"):
            make("gui/Task-v0", task=path).reset(options={"task": "a"})
    cookies = {x.path: x.headers.get("cookie") for x in asked if "icon" not in x.path}
    assert cookies == {"/in": "id=secret", "/out": None}


@pytest.mark.usefixtures("warm_browser")
def test_a_site_that_is_down_gives_no_score(make, spec):
    status = 200
    with endpoint(lambda _: Answer(b"Hello", status, HTML)) as (origin, _):
        played = Played(make("gui/Task-v0", task=spec({"input": origin})))
        status = 503
        for act in (lambda: played.do("fail()"), played.reset):
            with pytest.raises(ServiceError, match="503"):
                act()
    with socket.socket() as refusing, pytest.raises(ServiceError):  # noqa: PT012
        refusing.bind(("127.0.0.1", 0))
        make(
            "gui/Task-v0", task=spec({"input": "http://{}:{}".format(*refusing.getsockname())})
        ).reset()


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ("Go to https://a.test and say 'hi'", ["https://a.test"]),
        ("Like http://b.test/x. URL: https://a.test/c, Name: Ada", ["https://a.test/c", "http://b.test/x"]),
        ("See (https://a.test/Pi_(film)).", ["https://a.test/Pi_(film)"]),
        ("Open “https://a.test/?q=1+2” or 'http://b.test'.", ["https://a.test/?q=1+2", "http://b.test"]),
        ("Read file:///tmp/a.html and http://:", []),
    ],
)  # fmt: skip
def test_addresses_are_found_in_the_input(spec, text, addresses):
    assert list(load_tasks(spec({"input": text}))[0].start.addresses) == addresses


def test_any_spec_is_loaded_or_refused(spec, count):
    text = "See (https://a.test:80/Pi_(film)). URL: http://[::1]/?q=1"
    sound = {"id": 1, "input": text, "expected_output": {"a": [1]}, "output_schema": {}}

    @fuzz(count(100, 3000), reshaped([sound]) | damaged([text]).map(lambda x: {"input": x}))
    def check(task):
        with contextlib.suppress(ConfigError):
            [loaded] = load_tasks(spec(task))
            assert all(each.lower().startswith("http") for each in loaded.start.addresses)


def test_an_id_that_comes_again_is_numbered(spec):
    tasks = load_tasks(spec({}, {}, {"id": "a-2"}, {}, {"id": 7, "expected_output": None}))
    assert [task.name for task in tasks] == ["a", "a-3", "a-2", "a-4", "7"]


@pytest.mark.parametrize(
    ("task", "words"),
    [
        ({"id": "a", "input": "Look."}, r"\[0\]: expected_output is missing"),
        ({"id": "a", "input": "Look.", "expected_output": [float("nan")]}, "JSON has no NaN"),
        ({"id": "a", "input": " ", "expected_output": 1}, r"\[0\].input: this is empty"),
        ({"id": "a", "input": "Look.", "expected_ouput": 1}, "did you mean 'expected_output'"),
        ({"id": "a", "input": "Look.", "expected_output": 1, "auth": "maybe"}, r"\[0\].auth"),
    ],
)
def test_a_mistake_is_refused_on_loading(tmp_path, task, words):
    (path := tmp_path / "spec.json").write_text(json.dumps([task]))
    with pytest.raises(ConfigError, match=words):
        load_tasks(path)
