"""Nothing passes between episodes, between envs, or from outside the task."""

import pytest

from gui_gym import ConfigError, SetupError, TaskError
from tests.pages import Played, loopback_server, same, sampled

pytestmark = pytest.mark.usefixtures("each_browser")

LEFTOVERS = {
    "cookie": ("document.cookie = 'a=1'", "document.cookie"),
    "cache": ("caches.open('a')", "(await caches.keys()).length"),
    "sessionStorage": ("sessionStorage.a = 1", "sessionStorage.a"),
    "indexedDB": ("indexedDB.open('a')", "(await indexedDB.databases()).length"),
    "localStorage": ("localStorage.a = 1", "localStorage.a"),
    "window name": ("window.name = 'a'", "window.name"),
    "global": ("window.a = 1", "window.a"),
    "history": ("history.pushState(1, '', '/')", "history.length > 1 || history.state"),
    "on leaving": ("onpagehide = () => localStorage.a = 1", "localStorage.a"),
    "clipboard": ("navigator.clipboard.writeText('a')", "await navigator.clipboard.readText()"),
}


@sampled("kind", LEFTOVERS, every=4)
def test_what_a_page_stores_reaches_neither_the_next_episode_nor_a_neighbour(show, kind):
    write, read = LEFTOVERS[kind]
    html = f"""<button onclick="{write}">Write</button>
        <button onclick="(async () => seen = !!({read}))()">Read</button>"""

    def holds_something(page):
        page.do('click(name="Read")')
        while page.seen is None:
            page.do("wait()")
        return page.seen

    page, neighbour = show(html, max_steps=999), show(html, max_steps=999)
    page.do('click(name="Write")')
    assert kind == "on leaving" or holds_something(page) is True
    assert holds_something(neighbour) is False
    assert holds_something(page.reset().do('click(name="Write")').reset()) is False


def test_each_episode_has_its_own_clipboard(show):
    html = "<input value=secret aria-label=From><input aria-label=To><a href=/b>On</a>"
    page, neighbour = (show(html, others={"/b": "<input aria-label=To>"}) for _ in range(2))
    page.do('click(name="From", count=3)', 'key(keys="ctrl+c")')

    def pasted(page):
        page.do('click(name="To")', 'key(keys="ctrl+v")', 'click(name="To", button="middle")')
        return page.find("textbox", "To").value

    assert pasted(neighbour) == ""
    assert pasted(page.do('click(name="On")')).startswith("secret")
    assert pasted(page.reset()) == ""


@sampled(
    "leftover",
    [
        ['key_down(key="shift")'],
        ["move(id=1)"],
        ["move(id=1)", "mouse_down()"],
        ['click(name="Ask")'],
        ['click(name="List")'],
        ["click(id=1)", 'type(text="typed")', "scroll()"],
    ],
    ids=str,
    every=3,
)
def test_what_the_agent_leaves_is_gone_after_reset(show, leftover):
    page = show("""<style>:hover { outline: 2px solid red }</style><input>
        <button onclick="confirm()">Ask</button><select aria-label=List><option>A</select><p style="height:900px">""")

    def play():
        return [page.reset().observation, page.do("click(id=1)", 'type(text="a")').observation]

    clean = play()
    page.reset().do(*leftover)
    assert all(map(same, clean, play(), strict=True))


def test_only_the_origins_that_the_task_names_can_be_reached(make):
    with loopback_server(lambda _: "Outside") as (outside, asked_outside):
        html = f"""<img src="{outside}/image"><iframe src="{outside}/frame"></iframe><a href="{outside}/link">Leave</a>
            <script>fetch('{outside}/fetch'); new WebSocket('{outside.replace("http", "ws")}/socket').onerror = () => seen = 1;
            new Worker(URL.createObjectURL(new Blob(["fetch('{outside}/worker')"])))</script>"""
        with loopback_server(lambda _: html) as (inside, _):
            arguments = {
                "url": inside,
                "instruction": "Stay.",
                "probe": "window.seen",
                "max_steps": 999,
            }
            page = Played(make("gui/Web-page-v0", **arguments))
            while not page.seen:
                page.do("wait()")
            assert "Leave" in page.do('click(name="Leave")').names()
            assert "outside this task" in page.try_to(f'goto(url="{outside}")')
            assert asked_outside == []
            page = Played(make("gui/Web-page-v0", **arguments, origins=[outside]))
            assert page.do('click(name="Leave")').names() == ["Outside"]


def test_no_address_leads_to_script_or_to_the_users_files(make, tmp_path):
    (tmp_path / "site").mkdir()
    for secret in ("secret.txt", "site/unlinked.txt"):
        (tmp_path / secret).write_text("hidden words")
    (tmp_path / "site" / "linked.txt").symlink_to(tmp_path / "secret.txt")
    links = [(tmp_path / "secret.txt").as_uri(), "../secret.txt", "..%2fsecret.txt", "linked.txt"]
    file = tmp_path / "site" / "my page.html"
    file.write_text("".join(f"<a href='{link}'>Link</a> " for link in links))
    page = Played(make("gui/Web-page-v0", url=file.as_uri(), instruction="Look."))
    for url in (
        *("javascript:alert(1)", "view-source:https://files.test/", "data:text/html,x", links[0]),
        *("https://files.test/unlinked.txt", "chrome://version", "about:blank"),
    ):
        assert "outside this task" in page.try_to(f'goto(url="{url}")')
    for number in range(1, len(links) + 1):
        assert "hidden words" not in page.reset().do(f"click(id={number})").tree


def test_a_missing_page_or_a_broken_probe_is_an_error_and_not_a_score(make, show, own_port):
    with pytest.raises(ConfigError, match="is not a file"):
        make("gui/Web-page-v0", url="no-such-page.html", instruction="Look.")
    stopped = f"http://127.0.0.1:{own_port}"
    with pytest.raises(SetupError, match="Check that its server is running"):
        make("gui/Web-page-v0", url=stopped, instruction="Look.").reset()
    for probe, cause in (
        ("nothing.here", "nothing is not defined"),
        ("1 +* 2", "not valid JavaScript"),
    ):
        with pytest.raises(TaskError, match=cause):
            show("", probe=probe)
