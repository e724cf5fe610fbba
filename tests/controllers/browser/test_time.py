import threading
import time

import pytest

from tests.pages import Played, loopback_server, same

pytestmark = pytest.mark.usefixtures("each_browser")

ANIMATED = """<style>@keyframes spin { to { rotate: 360deg } }
  #spinner { width: 40px; height: 40px; background: linear-gradient(red, blue); animation: spin 1.7s linear infinite }
  input { transition: width 3s } input:focus { width: 300px }</style>
<div id=spinner></div><input><p id=text></p>
<script>let frames = 0; (function count() { frames++; requestAnimationFrame(count) })();
setInterval(() => text.textContent = [new Date(), performance.now(), frames, Math.random()], 70)</script>"""


def test_thinking_time_changes_nothing(show):
    page = show(ANIMATED)

    def play(thinking):
        observations = [page.reset().observation]
        for action in ("click(id=1)", 'type(text="a")', "wait(seconds=0.3)", "nonsense", "wait()"):
            time.sleep(thinking)
            page.try_to(action)
            observations.append(page.observation)
        return observations

    quick, slow = play(0), play(0.27)
    assert all(map(same, quick, slow))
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


def test_a_slow_server_is_awaited_and_a_long_poll_is_not(make, monkeypatch):
    monkeypatch.setattr("gui_gym.controllers.browser.tab.LOADING_PATIENCE_SECONDS", 1)
    finished = threading.Event()

    def answer(path):
        finished.wait({"/slow": 0.3, "/poll": 60}.get(path, 0))
        return (
            "Arrived"
            if path == "/slow"
            else """<script>fetch('/poll')</script>
            <button onclick="fetch('/slow').then(r => r.text()).then(t => this.textContent = t)">Ask</button>"""
        )

    with loopback_server(answer) as (origin, asked):
        page = Played(make("gui/Web-page-v0", url=origin, instruction="Ask."))
        assert page.do('click(name="Ask")').names() == ["Arrived"]
        assert "/poll" in asked
        finished.set()


def test_endless_timers_do_not_stop_a_step(show):
    page = show("<script>seen = 0; (function again() { seen++; setTimeout(again) })()</script>")
    before = page.seen
    assert page.do("wait()").seen - before == 250


@pytest.mark.parametrize("seconds_held", [0, 0.1, 60])
@pytest.mark.parametrize("again", ["poll()", "setTimeout(poll)"])
def test_a_page_that_polls_for_ever_is_soon_not_awaited(make, monkeypatch, seconds_held, again):
    monkeypatch.setattr("gui_gym.controllers.browser.tab.LOADING_PATIENCE_SECONDS", 0.3)
    finished = threading.Event()
    html = f"""<button onclick="seen = 1">Go</button><script>(function poll() {{
        const abort = new AbortController(); setTimeout(() => abort.abort(), 500);
        fetch(`/poll?at=${{Date.now()}}`, abort).then((r) => r.text()).finally(() => {again}) }})()</script>"""

    def answer(path):
        finished.wait(seconds_held if path.startswith("/poll") else 0)
        return html

    with loopback_server(answer) as (origin, _):
        page = Played(
            make(
                "gui/Web-page-v0", url=origin, instruction="Go.", probe="window.seen", size=(99, 99)
            )
        )
        page.do("wait()", "wait()")
        # From here on, awaiting a round would end in a timeout.
        monkeypatch.setattr("gui_gym.controllers.browser.tab.LOADING_PATIENCE_SECONDS", 999)
        seconds_held = 60
        assert page.do('click(name="Go")', "wait()").seen == 1
        finished.set()
