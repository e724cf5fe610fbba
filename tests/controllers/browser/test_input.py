import string

import pytest

from gui_gym.actions import Type
from gui_gym.controllers.browser.tab import Tab
from tests.pages import OTHER_ORIGIN

pytestmark = pytest.mark.usefixtures("each_browser")

LOG = """<body style="margin:0;height:100vh"><script>seen = [];
for (const type of ['mousedown', 'mouseup', 'click', 'dblclick', 'contextmenu'])
  addEventListener(type, e => seen.push([type, e.clientX, e.clientY]))</script>"""
LIST = """<div id=list style="width:200px;height:200px;overflow:auto"><div style="height:1000px"></div></div>"""
SCROLLED = "document.getElementById('list').scrollTop"


def test_a_click_lands_exactly_even_in_a_corner(show):
    page = show(LOG)
    for point in (0, 0), (399, 299), (399, 0), (17, 123):
        assert page.do("click(x={}, y={})".format(*point)).seen[-1] == ["click", *point]


def test_a_refused_action_does_nothing_spends_a_step_and_says_why(show):
    refused = [
        *("click(x=400, y=300)", "click(x=-1, y=5)", "click(x=NaN, y=5)", "click(x=1e999, y=5)"),
        *("click(x=-0.5, y=5)", "drag(x=1, y=1, to_x=400, to_y=1)", "scroll(x=5, y=300)"),
        *("click(=)", "", '{"action": "cli', 'key(keys="hyperspace")', "wait(seconds=1000000000)"),
        *("click(id=99)", 'click(name="nothing")', 'open_app(name="calc")', "back()"),
    ]
    page = show(LOG, max_steps=len(refused) + 1)
    for action in refused:
        assert len(page.try_to(action).splitlines()) == 1, action
        assert (page.seen, page.reward, page.truncated) == ([], 0, False), action
    assert page.do("click(x=1, y=1)").truncated


def test_two_clicks_are_not_a_double_click(show):
    page = show(LOG).do("click(x=5, y=5)", "click(x=5, y=5)")
    assert "dblclick" not in [kind for kind, *_ in page.seen]
    assert page.do("click(x=5, y=5, count=2)").seen[-1] == ["dblclick", 5, 5]


def test_a_drag_presses_and_lets_go_at_its_ends(show):
    seen = show(LOG).do("drag(x=5, y=6, to_x=70, to_y=80)").seen
    assert seen[:2] == [["mousedown", 5, 6], ["mouseup", 70, 80]]


def test_drag_and_drop(show):
    page = show("""<div draggable=true ondragstart="event.dataTransfer.setData('text', 'cargo')">Box</div>
        <div style="height:200px" ondragover="return false" ondrop="seen = event.dataTransfer.getData('text')">""")
    assert page.do('drag(name="Box", to_x=100, to_y=150)').seen == "cargo"


def test_a_long_press_lasts_a_second(show):
    page = show(
        "<button onmousedown='t = Date.now()' onmouseup='seen = Date.now() - t'>Hold</button>"
    )
    assert page.do('long_press(name="Hold")').seen == 1000


@pytest.mark.parametrize("text", [string.printable[:95] + "\nnext", "Привет é 你好 👍", "x" * 300])
def test_typed_text_arrives_exactly(show, text):
    page = show("<textarea></textarea>").do("click(id=1)", Type(text=text))
    assert page.find("textbox").value == text


def test_tab_enter_and_chords(show):
    page = show(
        "<form onsubmit='seen = [a.value, b.value]; return false'><input id=a><input id=b><button>Go"
    )
    page.do("click(id=1)", 'type(text="old")', 'key(keys="ctrl+a")', 'key_down(key="shift")')
    page.do('key(keys="n")', 'key_up(key="shift")', r'type(text="ew\tsecond\n")')
    assert page.seen == ["New", "second"]


def test_the_wheel_scrolls_what_is_under_the_pointer_and_then_the_page(show):
    page = show(f"{LIST}<p style='height:900px'>", probe=f"[{SCROLLED}, scrollY]")
    assert page.do("scroll(x=50, y=50)").seen == [120, 0]
    assert page.do("scroll(x=50, y=50, amount=100)", "scroll(x=50, y=50, amount=1)").seen == [
        800,
        40,
    ]
    assert page.do('scroll(x=300, y=50, direction="up")').seen == [800, 0]


def test_a_scrollbar_is_seen_and_each_of_its_parts_works(show):
    page = show(LIST, probe=SCROLLED)
    x, y, width, height = page.find("scrollbar").box
    x += width // 2
    assert len({tuple(pixel) for pixel in page.pixels[y : y + height, x]}) > 1
    assert page.do(f"click(x={x}, y={y + height - 5})").seen == 40
    assert page.do(f"click(x={x}, y={y + height - 30})").seen == 215
    assert page.do(f"drag(x={x}, y={y + 70}, to_x={x}, to_y=299)").seen == 800
    assert page.find("scrollbar").value == "100%"


@pytest.mark.parametrize("origin", ["https://page.test", "https://other.test"])
def test_a_frame_is_read_clicked_scrolled_and_has_the_clock(show, origin):
    inner = """<button onclick="setTimeout(() => this.textContent = 'Later', 300)">Now</button>
        <p style="height:500px"></p><p>End</p>"""
    page = show(f"<p>Outside</p><iframe src='{origin}/inner'></iframe>", others={"/inner": inner})
    assert page.do('click(name="Now")').names("button") == ["Later"]
    for _ in range(5):
        x, y, width, height = page.find("scrollbar").box
        page.do(f"click(x={x + width // 2}, y={y + height - 22})")
    assert "End" in page.names()
    assert "Later" in page.do("scroll(x=50, y=100, direction='up', amount=50)").names()


def test_links_goto_back_and_home(show):
    others = {"/b": "<a href=/c>To C</a>", "/c": "<h1>C</h1>"}
    page = show("<a href=/b>To B</a>", others=others)
    assert page.do('click(name="To B")', 'click(name="To C")').names() == ["C"]
    assert page.do("back()").names() == ["To C"]
    assert page.do("home()").names() == ["To B"]
    assert page.do('goto(url="https://page.test/c")').names() == ["C"]
    assert "no earlier page" in page.reset().try_to("back()")


@pytest.mark.parametrize("observe", ["a11y", ("screenshot", "a11y")])
def test_a_click_lands_on_a_page_that_missed_its_first_frames(show, monkeypatch, observe):
    """On a busy machine, another site's page can be loaded before it is ready to draw."""
    page = show(
        f"<a href={OTHER_ORIGIN}/b>On</a>",
        others={"/b": "<button onclick='seen = 1'>Go</button>"},
        env={"observe": observe},
    )
    missed, begin_frame = [{"hasDamage": False}] * 3, Tab._begin_frame
    monkeypatch.setattr(
        Tab, "_begin_frame", lambda *x, **y: missed.pop() if missed else begin_frame(*x, **y)
    )
    assert page.do('click(name="On")', 'click(name="Go")').seen == 1


def test_what_is_typed_after_enter_goes_to_the_page_that_it_brings(show):
    page = show(
        "<form action=/b><input></form>",
        others={"/b": "<script>seen = ''; onkeydown = (event) => seen += event.key</script>"},
    )
    assert page.do("click(id=1)", r'type(text="first\nsecond")').seen == "second"


@pytest.mark.parametrize(
    "html",
    [
        "<div contenteditable aria-label=Note><p>Old</p></div>",
        "<iframe srcdoc=\"<body aria-label=Note>Old<script>document.designMode = 'on'</script>\"></iframe>",
    ],
)
def test_rich_text_is_a_textbox_that_takes_typing_and_shortcuts(show, html):
    page = show(html, probe="(window[0] ?? window).document.querySelector('b')?.innerText")
    assert page.find("textbox", "Note").value == "Old"
    page.do('click(name="Note")', 'key(keys="ctrl+a")', r'type(text="One\n")', 'key(keys="ctrl+b")')
    assert page.do('type(text="Two")').find("textbox").value.split() == ["One", "Two"]
    assert page.seen == "Two"


@pytest.mark.parametrize(
    "opener",
    [
        "<style>div:hover ul { display: block !important }</style>",
        "<script>menu.onmouseenter = () => setTimeout(() => list.style.display = '', 400)</script>",
    ],
)
def test_a_hover_menu_stays_open_while_it_is_looked_at(show, opener):
    menu = "<div id=menu>File<ul id=list style='display:none'><li><a href=# onclick='seen = 1'>Save</a></ul></div>"
    page = show(menu + opener)
    assert page.names("link") == []
    assert page.do('move(name="File")', "wait(seconds=30)", 'click(name="Save")').seen == 1


def test_a_frame_that_the_page_touched_before_it_loaded_works_as_any_other(show):
    page = show(
        "<iframe src=/inner></iframe><script>window[0].document.title</script>",
        others={"/inner": "<select aria-label=List><option>A</select>"},
    )
    assert page.do('click(name="List")').names("option") == ["A"]
