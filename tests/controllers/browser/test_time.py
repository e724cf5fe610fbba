import threading
import time

import pytest

from gui_gym.controllers.browser.tab import Tab
from tests.pages import Played, loopback_server, same

pytestmark = pytest.mark.usefixtures("each_browser")

PATIENCE = "gui_gym.controllers.browser.tab.LOADING_PATIENCE_SECONDS"
ASKING = """<button onclick="fetch('/slow').then(r => r.text()).then(t => this.textContent = t)">Ask</button>"""
ANIMATED = """<style>@keyframes spin { to { rotate: 360deg } }
  #spinner { width: 40px; height: 40px; background: linear-gradient(red, blue); animation: spin 1.7s linear infinite }
  input { transition: width 3s } input:focus { width: 300px }</style>
<div id=spinner></div><input><p id=text></p>
<script>let frames = 0; (function count() { frames++; requestAnimationFrame(count) })();
setInterval(() => text.textContent = [new Date(), performance.now(), frames, Math.random()], 70)</script>"""


def test_thinking_time_changes_nothing(show, count):
    page = show(ANIMATED)

    def play(thinking):
        observations = [page.reset().observation]
        for action in ("click(id=1)", 'type(text="a")', "wait(seconds=0.3)", "nonsense", "wait()"):
            time.sleep(thinking)
            page.try_to(action)
            observations.append(page.observation)
        return observations

    quick, slow = play(0), play(count(0.05, 0.27))
    assert all(map(same, quick, slow, strict=True))
    assert len({observation["screenshot"].tobytes() for observation in quick}) == len(quick)


def test_each_step_passes_a_second_and_wait_passes_its_own_time_across_pages(show):
    page = show("<a href=/b>On</a>", others={"/b": ""}, probe="Date.now() / 1000")
    start = page.seen
    assert page.do("move(x=1, y=1)").seen == start + 1
    assert page.do("wait(seconds=2.5)").seen == start + 3.5
    assert page.do('click(name="On")').seen == start + 4.5


def test_a_debounced_fetched_and_faded_in_list_is_in_the_same_observation(show):
    page = show(
        """<input oninput="setTimeout(suggest, 300)"><p id=list style="opacity:0;transition:opacity .2s"></p>
        <script>async function suggest() {
          const text = await (await fetch('/words')).text();
          setTimeout(() => { list.textContent = text.slice(-7); list.style.opacity = 1 }, 100) }</script>""",
        others={"/words": "Apricot"},
    )
    assert "Apricot" in page.do("click(id=1)", 'type(text="a")').names()


def test_what_a_scroll_handler_schedules_is_in_the_same_observation(show):
    page = show("""<p id=note style="position:fixed">Top</p><p style="height:900px"></p>
        <script>onscroll = () => setTimeout(() => note.textContent = 'Moved', 100)</script>""")
    assert "Moved" in page.do("scroll()").names()


@pytest.mark.parametrize(
    "script",
    [
        "for (const _ of 'abcde') await (await fetch('/')).text(); setTimeout(show, 900)",
        "location = '/late'",
        "setTimeout(() => location = '/late', 50)",
    ],
)
def test_the_clock_stands_still_through_a_chain_of_requests_and_a_navigation(show, script):
    shows = "<script>show = () => document.body.append('Shown')</script>"
    html = f"""{shows}<button onclick="(async () => {{ {script} }})()">Go</button>"""
    page = show(html, others={"/late": f"{shows}<body onload='setTimeout(show, 900)'>"})
    assert "Shown" in page.do('click(name="Go")').names()


def test_time_that_reaches_a_new_page_before_it_has_loaded_is_kept_for_it(show, monkeypatch):
    """The browser holds a command back for the next page, if it overtakes the news of that page."""
    late = """<body onload="setTimeout(() => document.body.append('Shown'), 900)"><img src=/a>"""
    page = show("<a href=/late>Go</a>", others={"/late": late, "/a": ""})

    def await_the_new_page_alone(tab):
        tab._await(lambda: tab.is_quiet or tab.url.endswith("/late"))
        if tab.url.endswith("/late"):
            monkeypatch.undo()

    monkeypatch.setattr(Tab, "await_loading", await_the_new_page_alone)
    assert "Shown" in page.do('click(name="Go")').names()


def test_a_slow_server_is_awaited(make, monkeypatch):
    monkeypatch.setattr(PATIENCE, 999)

    def answer(path):
        if path != "/slow":
            return ASKING
        time.sleep(0.3)
        return "Arrived"

    with loopback_server(answer) as (origin, _):
        page = Played(make("gui/Web-page-v0", url=origin, instruction="Ask.", size=(99, 99)))
        assert page.do('click(name="Ask")').names() == ["Arrived"]


def test_endless_timers_do_not_stop_a_step(show):
    page = show("<script>seen = 0; (function again() { seen++; setTimeout(again) })()</script>")
    before = page.seen
    assert page.do("wait()").seen - before == 250


@pytest.fixture
def polling(make, monkeypatch):
    """A page on a server that answers polls until `held` is set, and then never."""
    monkeypatch.setattr(PATIENCE, 999)
    held, finished = threading.Event(), threading.Event()

    def answer(path):
        if path.startswith("/poll") and held.is_set():
            finished.wait()
        return (
            "Arrived" if path != "/" else f"{ASKING}<script>const text = (r) => r.text()</script>"
        )

    with loopback_server(answer) as (origin, _):
        arguments = {"url": origin, "instruction": "Ask.", "probe": "performance.now()"}
        page = Played(make("gui/Web-page-v0", **arguments, size=(99, 99)))
        yield page, page.env.unwrapped.state.controller.evaluate, held
        finished.set()


def assert_only_the_poll_is_not_awaited(page, monkeypatch):
    """Awaiting a round that is held would end in a timeout."""
    monkeypatch.setattr(PATIENCE, 999)
    start = page.seen
    assert page.do('click(name="Ask")').names() == ["Arrived"]
    assert page.seen >= start + 1000


@pytest.mark.parametrize(
    "body",
    [
        "fetch(`/poll?at=${Date.now()}`).then(text).then(poll)",
        "fetch(`/poll?at=${Date.now()}`).then(text).then(() => setTimeout(poll))",
        pytest.param(
            "fetch(`/poll/${Math.random()}`).then(text).then(() => setTimeout(poll, 1))",
            marks=pytest.mark.full,
        ),
    ],
)
def test_a_quick_poll_is_known_within_a_step_and_awaited_no_more(polling, monkeypatch, body):
    page, evaluate, held = polling
    evaluate(f"void (function poll() {{ {body} }})()")
    page.do("wait()")
    held.set()
    assert_only_the_poll_is_not_awaited(page, monkeypatch)


def test_a_long_poll_is_awaited_twice_and_no_more(polling, monkeypatch):
    page, evaluate, held = polling
    held.set()
    monkeypatch.setattr(PATIENCE, 0.01)
    evaluate("""void (function poll() { const abort = new AbortController();
        fetch(`/poll?at=${Date.now()}`, abort); setTimeout(() => { abort.abort(); poll() }, 1000) })()""")
    assert_only_the_poll_is_not_awaited(page.do("wait()", "wait()"), monkeypatch)


@pytest.mark.parametrize("most_stops", [1000, 5])
def test_a_leisurely_poll_is_awaited_and_costs_the_page_no_time(show, monkeypatch, most_stops):
    html = """<script>let [asked, late] = [0, 0]; setInterval(async () => {
        const start = Date.now(); await (await fetch(`/?n=${asked++}`)).text(); late += Date.now() > start }, 300)</script>"""
    page = show(html, probe="[asked, late]")
    monkeypatch.setattr("gui_gym.controllers.browser.runtime.MOST_STOPS", most_stops)
    asked, late = page.do("wait(seconds=17)").seen
    assert asked == 60
    assert late == 0 or most_stops == 5
