"""A phone's screen: a mobile viewport, and a finger for a pointer."""

import time

import pytest

from gui_gym import ConfigError
from tests.pages import OTHER_ORIGIN, Played, same, sampled

pytestmark = pytest.mark.usefixtures("each_browser")

FITTED = "<meta name=viewport content='width=device-width, initial-scale=1'>"
LOGGER = """<script>seen = []; for (const type of ['pointerdown', 'touchstart', 'pointerup', 'pointercancel',
  'touchend', 'mousedown', 'mouseup', 'click', 'contextmenu']) addEventListener(type, (event) =>
  seen.push(`${type} ${event.pointerType ?? ''}`.trim()))</script>"""
TALL = "<p style='height:2000px'>"
DOWN = ["pointerdown touch", "touchstart"]


@pytest.fixture
def phone(show):
    return lambda html, head=FITTED, **more: show(head + html, page={"touch": True}, **more)


def test_the_page_is_told_that_it_is_on_a_phone(make, tmp_path):
    (tmp_path / "a.html").write_text(FITTED + TALL)
    arguments = {"url": tmp_path / "a.html", "instruction": "Look."}
    probe = """[document.documentElement.clientWidth, navigator.maxTouchPoints, /Mobile/.test(navigator.userAgent),
        matchMedia('(pointer: coarse) and (hover: none)').matches]"""
    page = Played(make("gui/Web-page-v0", **arguments, probe=probe, device="phone"))
    assert (page.pixels.shape, page.seen) == ((844, 390, 3), [390, 1, True, True])
    assert page.do("scroll()").pixels.min() == 255
    assert "no such button" in page.try_to('click(x=5, y=5, button="right")')
    with pytest.raises(ConfigError, match="did you mean 'phone'"):
        make("gui/Web-page-v0", **arguments, device="iphone")


@pytest.mark.parametrize(
    ("action", "events"),
    [
        (
            "click(id=1)",
            [*DOWN, "pointerup touch", "touchend", "mousedown", "mouseup", "click touch"],
        ),
        ("long_press(id=1)", [*DOWN, "contextmenu touch", "pointerup touch", "touchend"]),
        ("scroll(id=1)", [*DOWN, "pointercancel touch", "touchend"]),
        ("move(id=1)", []),
    ],
)
def test_a_gesture_gives_a_phones_events(phone, action, events):
    assert phone(f"<button>Go</button>{TALL}{LOGGER}").do(action).seen == events


def test_a_page_that_takes_the_touch_gets_no_click_and_does_not_scroll(phone):
    html = f"""<button ontouchend="event.preventDefault()" onclick="this.remove()">Go</button>
        <p style="height:99px" ontouchmove="event.preventDefault()">Pad</p>
        <p style="height:99px;touch-action:none" onpointermove="this.innerText = event.clientY">Map</p>{TALL}"""
    page = phone(html, probe="scrollY").do('click(name="Go")', 'scroll(name="Pad")')
    assert page.do("drag(x=50, y=200, to_x=50, to_y=170)").names() == ["Go", "Pad", "170"]
    assert page.seen == 0


def test_swipes_and_drags_move_the_box_under_the_finger(phone):
    html = f"""<div id=box style="height:100px;overflow:auto"><p style="height:400px;width:900px"></div>{TALL}"""
    page = phone(html, probe="[box.scrollTop, box.scrollLeft, scrollY]")
    assert page.do("scroll(x=50, y=50, amount=2)").seen == [80, 0, 0]
    assert page.do("drag(x=300, y=50, to_x=200, to_y=45)").seen == [80, 100, 0]
    assert page.do("drag(x=50, y=250, to_x=50, to_y=190)").seen == [80, 100, 60]
    by_hand = ("move(x=50, y=200)", "mouse_down()", "move(x=50, y=230)", "mouse_up()")
    assert page.do(*by_hand).seen == [80, 100, 30]


@sampled(
    ("head", "left"),
    [("", 800), ("", 1500), (FITTED, 700), ("<meta name=viewport content='width=600'>", 500)],
    every=2,
)
def test_taps_land_on_a_page_that_is_zoomed_out_or_too_wide(phone, head, left):
    html = f"<button style='margin:150px 0 0 {left}px;background:red;border:0' onclick='seen = 1'>Go</button>"
    page = phone(html, head).do('scroll(direction="right", amount=20)')
    x, y, _, _ = page.find("button").box
    assert page.pixels[y + 1, x + 1].tolist() == pytest.approx([255, 0, 0], abs=40)
    assert page.do('click(name="Go")').seen == 1


def test_fields_lists_and_sliders_are_worked_by_touch(phone):
    page = phone("""<input aria-label=Name><select aria-label=Fruit><option>Apple<option>Date</select>
        <input type=range value=0><input type=checkbox>""")
    page.do('click(name="Name")', 'type(text="Ada")', 'click(name="Fruit")', 'click(name="Date")')
    x, y = page.find("slider").point
    page.do(f"drag(x={x}, y={y}, to_x=399, to_y={y})", f"click(id={page.find('checkbox').id})")
    assert [each.value for each in page.env.unwrapped.elements] == ["Ada", "Date", "100", ""]
    assert "checked" in page.find("checkbox").states


@sampled(
    "frame",
    ["src=/b", f"src={OTHER_ORIGIN}/b", "src=/b sandbox=allow-same-origin"],
    every=2,
)
def test_a_frame_is_tapped_and_scrolled(phone, frame):
    inner = "<details><summary>More</summary>Top<p style='margin-top:300px'>End</details>"
    page = phone(f"<iframe {frame}></iframe>", others={"/b": inner})
    assert "Top" in page.do('click(name="More")').names()
    assert "End" in page.do("scroll(x=100, y=100, amount=20)").names()


def test_touches_replay_whatever_the_thinking_time(phone, count):
    page = phone(
        f"<style>:active {{ color: red }}</style><button>Go</button> <a href=#>Some words</a>{TALL}"
    )

    def play(thinking):
        observations = [page.reset().observation]
        for action in (
            "click(id=1)",
            "click(id=2, count=2)",
            "mouse_down()",
            "mouse_up()",
            "scroll()",
        ):
            time.sleep(thinking)
            observations.append(page.do(action).observation)
        return observations

    assert all(map(same, play(0), play(count(0.05, 0.2)), strict=True))
