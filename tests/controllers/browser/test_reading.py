"""Starting signed in, and what checks can read."""

import contextlib
import json
import logging
import traceback

import pytest

from gui_gym import ConfigError, Page, ServiceError, SetupError, TaskError
from gui_gym.controllers.browser import Response, ScriptError
from gui_gym.controllers.browser.login import read_login
from tests.damage import damaged, fuzz, reshaped
from tests.pages import ORIGIN, OTHER_ORIGIN, Played, loopback_server, page_task, same, sampled

pytestmark = pytest.mark.usefixtures("each_browser")

SECRET = "s3cr3t-t0ken"
COOKIE = {"name": "session", "value": SECRET, "domain": "page.test", "path": "/", "expires": -1}
STORED = {"origin": ORIGIN, "localStorage": [{"name": "token", "value": SECRET}]}


@pytest.fixture
def auth_file(tmp_path):
    def write(content, encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / "auth.json").write_text(text, encoding)
        return tmp_path / "auth.json"

    return write


def evaluate(page, *arguments, **more):
    return page.env.unwrapped.state.controller.evaluate(*arguments, **more)


@sampled("encoding", ["utf-8", "utf-8-sig", "utf-16"], every=3)
def test_each_episode_starts_with_the_auth_files_cookies_and_storage(
    show, auth_file, encoding, caplog
):
    caplog.set_level(logging.DEBUG)
    file = auth_file({"cookies": [COOKIE], "origins": [STORED]}, encoding)
    html = """<script>seen = [document.cookie, localStorage.token, history.length]</script>
        <button onclick="localStorage.clear(); document.cookie = 'session=gone'">Sign out</button>"""
    page = show(html, page={"storage_state": file})
    assert page.seen[:2] == [f"session={SECRET}", SECRET]
    assert page.try_to("back()") == "there is no earlier page"
    assert page.do('click(name="Sign out")').reset().seen[:2] == [f"session={SECRET}", SECRET]
    assert evaluate(page, "document.cookie + localStorage.length", f"{OTHER_ORIGIN}/") == "0"
    assert show(html).seen[:2] == ["", None]
    assert SECRET not in f"{page.env.spec} {page.env.unwrapped.task} {page.info} {caplog.text}"


@pytest.mark.parametrize(
    ("content", "error", "cause"),
    [
        (f'{{"cookies": [\n"{SECRET}",]}}', ConfigError, r"not JSON \(line 2\)"),
        ([COOKIE], ConfigError, "its top level"),
        ({"token": SECRET}, ConfigError, "neither `cookies` nor `origins`"),
        ({"cookies": [{**COOKIE, "expires": SECRET}]}, ConfigError, r"cookies\.0\.expires"),
        ({"cookies": [{**COOKIE, "domain": None}]}, ConfigError, "refuses a cookie"),
        ({"cookies": [{**COOKIE, "expires": 1}]}, SetupError, "has expired"),
        ({"origins": [{**STORED, "indexedDB": [SECRET]}]}, ConfigError, "IndexedDB"),
    ],
)
def test_a_bad_auth_file_is_explained_without_its_secrets(show, auth_file, content, error, cause):
    with pytest.raises(error, match=cause) as raised:
        show("", page={"storage_state": auth_file(content)})
    assert SECRET not in "".join(traceback.format_exception(raised.value))


def test_any_auth_file_is_read_or_refused(auth_file, count):
    sound = {"cookies": [COOKIE], "origins": [STORED]}

    @fuzz(count(60, 2000), reshaped([sound]) | damaged([json.dumps(sound)]))
    def check(content):
        with contextlib.suppress(ConfigError, SetupError):
            assert read_login(auth_file(content)).model_fields_set


def test_an_auth_file_is_given_by_its_path(show):
    with pytest.raises(SetupError, match=r"none\.json cannot be read"):
        show("", page={"storage_state": "none.json"})
    with pytest.raises(ConfigError, match="has over 32 MB"):
        show("", page={"storage_state": "/dev/zero"})
    for content in ({"cookies": [COOKIE]}, json.dumps({"cookies": [COOKIE]})):
        with pytest.raises(ConfigError, match=r"^storage_state is the path[^{]*$"):
            Page(ORIGIN, storage_state=content)


def test_a_check_reads_another_page_with_the_agents_cookies_and_changes_nothing(show):
    html = """<p id=p></p><input aria-label=Note><button onclick="document.cookie = 'cart=2'">Add</button>
        <script>setInterval(() => p.innerText = [Date.now(), Math.random(), history.length], 70)</script>"""
    cart = """<p id=p onclick="setTimeout(() => p.innerText += '!', 500)"></p><a id=a href=/ download></a>
        <script>alert(); window.open('/'); a.click(); navigator.clipboard.writeText('answer');
        setTimeout(() => p.innerText = document.cookie, 2000)</script>"""
    page = show(html, others={"/cart": cart})

    def play(check):
        observations = [page.reset().observation]
        for action in ('click(name="Add")', 'click(name="Note")', 'key(keys="ctrl+v")'):
            observations.append(page.do(action).observation)
            check()
        return observations

    def check():
        assert (
            evaluate(page, "p.innerText", f"{ORIGIN}/cart", ["nothing()", "p.click()"]) == "cart=2!"
        )
        assert evaluate(page, "fetch('/').then((response) => [response.status])") == [200]

    assert all(map(same, play(lambda: None), play(check), strict=True))
    assert page.env.unwrapped.state.controller.downloads == {}


def test_a_check_that_cannot_read_says_why(show, make, own_port):
    page = show("<button onclick=alert()>Ask</button>")
    status = "performance.getEntriesByType('navigation')[0].responseStatus"
    assert [evaluate(page, status, f"{ORIGIN}{path}") for path in ("/", "/none")] == [200, 404]
    with pytest.raises(ScriptError, match="nothing is not defined"):
        evaluate(page, "nothing")
    with pytest.raises(TaskError, match="outside the task's origins"):
        evaluate(page, "1", "view-source:https://page.test/")
    with pytest.raises(ScriptError, match="dialog"):
        evaluate(page.do('click(name="Ask")'), "1")
    assert evaluate(page, "document.body.innerText", f"{ORIGIN}/") == "Ask"
    with loopback_server(lambda _: "", own_port) as (origin, _):
        page = Played(make("gui/Web-page-v0", url=origin, instruction="Look."))
    with pytest.raises(ServiceError, match="could not open"):
        evaluate(page, "1", f"{origin}/cart")


def test_a_servers_error_is_no_value_unless_the_check_asks_for_it(make):
    start = Page(
        ORIGIN, {ORIGIN: lambda asked: Response(b"Oops", 200 if asked.path == "/" else 503)}
    )
    page = Played(make("gui/Task-v0", task=page_task("", start=start), size=(99, 99)))
    with pytest.raises(ServiceError, match="status 503"):
        evaluate(page, "document.body.innerText", "/cart")
    assert evaluate(page, "document.body.innerText", "/cart", any_status=True) == "Oops"


def test_a_server_that_stops_is_not_the_agents_failure(make, own_port):
    with loopback_server(lambda _: "<a href=/b>On</a>", own_port) as (origin, _):
        page = Played(make("gui/Web-page-v0", url=origin, instruction="Go on."))
    with pytest.raises(ServiceError, match="has stopped"):
        page.do('click(name="On")')
