"""New tabs, pop-ups and history."""

import time

import pytest

from tests.pages import ORIGIN, OTHER_ORIGIN, Played, loopback_server, same, sampled

pytestmark = pytest.mark.usefixtures("each_browser")

SECOND = {"/b": "<title>Second</title><select aria-label=List><option>A</select><p>There"}


def front(page):
    [name] = [
        each.name for each in page.env.unwrapped.elements if each.role == "tab" and each.states
    ]
    return name


@sampled(
    "opener",
    [
        "<a href=/b target=_blank>Open</a>",
        "<a href=/b target=named>Open</a>",
        f"<a href={OTHER_ORIGIN}/b target=_blank rel=opener>Open</a>",
        "<form action=/b method=post target=_blank><button>Open</button></form>",
        "<button onclick=\"window.open('/b', 'b', 'width=99,height=99')\">Open</button>",
        "<button onclick=\"setTimeout(() => window.open('/b'), 300)\">Open</button>",
        f"<button onclick=\"window.open().document.write('{SECOND['/b']}')\">Open</button>",
        "<iframe srcdoc='<a href=/b target=_blank>Open</a>'></iframe>",
    ],
    every=3,
)
def test_a_new_tab_comes_to_the_front_with_the_episodes_clock(show, opener):
    page = show(f"<title>First</title>{opener}", others=SECOND, probe="[Date.now(), innerHeight]")
    first, (start, _) = page.observation, page.seen
    assert page.do('click(name="Open")').names("tab") == ["First", "Second"]
    assert (front(page), page.seen) == ("Second", [start + 1000, 270])
    assert page.do('click(name="List")').names("option") == ["A"]
    assert "Open" in page.do('click(name="First")').names()
    assert page.seen == [start + 3000, 270]
    assert page.do('click(name="Close Second")').names("tab") == []
    assert page.seen == [start + 4000, 300]
    assert same(page.do('click(name="Open")').reset().observation, first)


@pytest.mark.parametrize("touch", [False, True])
def test_boxes_pixels_and_clicks_agree_below_the_strip(show, touch):
    red = "<meta name=viewport content=width=400><body style=margin:0><p style='margin:0;height:9px;background:red' onclick='seen = event.clientY'>"
    start = {"more_tabs": [f"{ORIGIN}/b"], "touch": touch}
    page = show(red, others=SECOND, page=start)
    assert page.find("generic").box == (0, 30, 400, 9)
    assert page.pixels[29:40, 399, 1].tolist() == [225, *[0] * 9, 255]
    assert page.do("click(x=5, y=33)").seen == 3
    assert "There" in page.do('click(name="Second")').names()


def test_keys_switch_open_and_close_tabs(show):
    page = show("<title>First</title><a href=/b>Open</a>", others=SECOND)
    assert page.try_to('key(keys="ctrl+w")') == "the only tab cannot be closed"
    assert front(page.do('click(name="Open", button="middle")')) == "First"
    assert front(page.do('key(keys="ctrl+tab")')) == "Second"
    assert page.env.unwrapped.state.controller.url == f"{ORIGIN}/b"
    assert page.do('key(keys="ctrl+t")').names("tab") == ["First", "Second", "First"]
    assert page.try_to("back()") == "there is no earlier page"
    assert front(page.do('key_down(key="ctrl")', 'key(keys="shift+tab")')) == "Second"
    assert page.do('key(keys="w")').names("tab") == ["First", "First"]


@pytest.mark.parametrize("origin", [ORIGIN, OTHER_ORIGIN])
@sampled("closing", ["window.close()", "setTimeout(() => window.close(), 99)", ""], every=2)
def test_a_pop_up_answers_its_opener_and_goes(show, origin, closing):
    html = f"""<button onclick="popup = window.open('{origin}/b')">Sign in</button><script>
        onmessage = ({{ data }}) => {{ seen = data; {"" if closing else "popup.close()"} }}</script>"""
    allow = f"""<button onclick="opener.postMessage('token', '*'); {closing}">Allow</button>"""
    page = show(html, others={"/b": allow}, probe="[window.seen, window.popup?.closed]")
    page.do('click(name="Sign in")', 'click(name="Allow")')
    assert (page.names(), page.seen) == (["Sign in"], ["token", True])


def test_tabs_share_the_clipboard_and_a_dialog_brings_its_tab_forward(show):
    html = "<title>First</title><input value=words aria-label=From><script>setTimeout(alert, 6500, 'Late')</script>"
    others = {"/b": "<input aria-label=To>"}
    page = show(html, others=others, page={"more_tabs": [f"{ORIGIN}/b"]})
    page.do('click(name="From", count=3)', 'key(keys="ctrl+c")', 'key(keys="ctrl+tab")')
    assert page.do('click(name="To")', 'key(keys="ctrl+v")').find("textbox").value == "words"
    assert page.do("wait()").names("alertdialog") == ["Late"]
    assert front(page.do('click(name="OK")')) == "First"


def test_tabs_replay_whatever_the_thinking_time(show):
    ticking = "<p id=p></p><script>setInterval(() => p.innerText = [Date.now(), Math.random()], 70)</script>"
    page = show(f"<a href=/b target=_blank>Open</a>{ticking}", others={"/b": ticking})

    def play(thinking):
        observations = [page.reset().observation]
        for action in ('click(name="Open")', 'key(keys="ctrl+tab")', 'key(keys="ctrl+w")'):
            time.sleep(thinking)
            observations.append(page.do(action).observation)
        return observations

    assert all(map(same, play(0), play(0.1), strict=True))


def test_the_number_of_tabs_is_limited(show):
    html = """<button onclick="for (let n = 0; n < 9; n++) window.open()">Many</button>
        <button onclick="for (;;) window.open()">Endless</button>"""
    page = show(html).do('click(name="Many")')
    assert len(page.names("tab")) == 8
    assert "at most 8 tabs" in page.try_to('key(keys="ctrl+t")')
    assert page.reset().try_to('click(name="Endless")') == "the page opens tabs without end"
    assert page.reset().names() == ["Many", "Endless"]


def test_a_task_that_stays_on_its_page_gets_no_second_tab(show):
    page = show("<a href=/ target=_blank>Open</a>", page={"navigable": False}, probe="Date.now()")
    start = page.seen
    page.do('click(name="Open")', 'click(name="Open", button="middle")', 'key(keys="ctrl+t")')
    assert (page.do('key(keys="f5")').names(), page.seen) == (["Open"], start + 4000)


def test_closing_the_last_tab_is_the_agents_failure(show):
    page = show("<button onclick='window.close()'>Quit</button>")
    assert (page.try_to('click(name="Quit")'), page.terminated) == ("the last tab was closed", True)
    assert page.reset().names() == ["Quit"]


def test_a_new_tab_cannot_leave_the_tasks_origins(make):
    with loopback_server(lambda _: "Outside") as (outside, asked):
        html = f"""<a href={outside} target=_blank>Link</a><button onclick="window.open('{outside}')">Script</button>
            <form action={outside} target=_blank><button>Form</button></form>
            <button onclick="window.open().document.write('<img src={outside}>')">Written</button>"""
        with loopback_server(lambda _: html) as (inside, _):
            page = Played(make("gui/Web-page-v0", url=inside, instruction="Stay."))
            for name in ("Link", "Script", "Form"):
                assert page.do(f'click(name="{name}")').names("tab") == []
            assert len(page.do('click(name="Written")').names("tab")) == 2
    assert asked == []


def test_back_forward_and_reload_follow_pages_and_pushed_states(show):
    html = """<a href=/b>On</a><button onclick="history.pushState('pushed', '', '/?page=2'); seen = 1">Push</button>
        <script>onpopstate = (event) => seen = event.state</script>"""
    page = show(html, others=SECOND)

    def after(*actions):
        return page.do(*actions).env.unwrapped.state.controller.url.removeprefix(ORIGIN), page.seen

    assert after('click(name="Push")') == ("/?page=2", 1)
    assert after("back()") == ("/", None)
    assert after('key(keys="alt+right")') == ("/?page=2", "pushed")
    assert page.try_to('key(keys="alt+right")') == "there is no later page"
    assert after('key(keys="f5")') == ("/?page=2", None)
    assert after('click(name="On")') == ("/b", None)
    assert after('key(keys="alt+left")') == ("/?page=2", None)
    assert "Push" in page.names()
    assert after(f'goto(url="{ORIGIN}/b#part")') == ("/b#part", None)
    assert after("home()") == ("/", None)
