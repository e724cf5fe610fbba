"""What a browser usually shows outside the page: lists, pickers and dialogs."""

import numpy as np
import pytest

from tests.pages import sampled

pytestmark = pytest.mark.usefixtures("each_browser")

SELECT = """<select aria-label=Fruit onchange="seen = this.value">
  <option>Apple<option disabled>Banana<option>Cherry<option>Date</select>"""


def in_closed_shadow_root(html):
    return f"<div></div><script>document.body.firstChild.attachShadow({{mode: 'closed'}}).innerHTML = `{html}`</script>"


@sampled(
    "html",
    [
        SELECT,
        f"<div onmousedown='event.stopPropagation()'>{SELECT}</div>",
        f"<div onmousedown='event.cancelBubble = true'>{SELECT}</div>",
        f"<script>setTimeout(() => {{ document.write(`{SELECT}`); document.close() }})</script>",
        f"<dialog id=d>{SELECT}</dialog><script>d.showModal()</script>",
        in_closed_shadow_root(SELECT),
    ],
    ids=[
        "plain",
        "events stopped",
        "bubbling cancelled",
        "rewritten",
        "modal",
        "closed shadow root",
    ],
    every=3,
)
def test_a_native_list_shows_in_pixels_and_tree_and_can_be_used(show, html):
    page = show(html)
    closed = page.pixels
    page.do('click(name="Fruit")', "wait(seconds=30)")
    assert page.names("option") == ["Apple", "Banana", "Cherry", "Date"]
    assert {"expanded", "focused"} <= set(page.find("combobox").states)
    x, y, width, height = page.find("option", "Cherry").box
    assert not np.array_equal(
        *(each[y : y + height, x : x + width] for each in (closed, page.pixels))
    )
    assert page.do('click(name="Banana")').seen is None
    assert page.do('click(name="Cherry")').seen == "Cherry"
    assert (page.names("option"), page.find("combobox").value) == ([], "Cherry")


@sampled("opener", ["space", "enter", "alt+down", "f4"], every=4)
def test_a_native_list_works_by_keyboard(show, opener):
    page = show(SELECT).do('key(keys="tab")', f'key(keys="{opener}")')
    assert page.names("option")
    assert page.do('key(keys="down")', 'key(keys="enter")').seen == "Cherry"
    assert page.do(f'key(keys="{opener}")', r'type(text="d\n")').seen == "Date"
    assert page.do(f'key(keys="{opener}")', 'key(keys="escape")').names("option") == []


def test_a_long_list_scrolls_and_a_click_beside_it_only_closes_it(show):
    options = "".join(f"<option>Item {number}" for number in range(100))
    page = show(f"<body onclick='seen = 1' style='height:280px'><select>{options}</select>").do(
        "click(id=1)"
    )
    assert "Item 99" in page.do('scroll(name="Item 3", amount=100)').names("option")
    clicks_before = page.seen
    assert page.do("click(x=300, y=100)").names("option") == []
    assert page.seen == clicks_before


def test_a_page_can_refuse_the_list(show):
    assert (
        show("<select onmousedown='return false'><option>A</select>")
        .do("click(id=1)")
        .names("option")
        == []
    )


@sampled(
    ("kind", "value", "clicks", "chosen"),
    [
        ("date", "2024-01-31", ["Next month", "29"], "2024-02-29"),
        ("date", "", ["17"], "2025-01-17"),
        ("month", "2024-01", ["Previous year", "5"], "2023-01"),
        ("week", "2024-W01", ["10"], "2024-W02"),
        ("datetime-local", "2024-01-31T08:30", ["12"], "2024-01-12T08:30"),
        ("time", "01:00", ["00:45"], "00:45"),
    ],
    every=3,
)
def test_a_date_or_time_is_picked(show, kind, value, clicks, chosen):
    page = show(f"<input type={kind} value='{value}' onchange='seen = this.value'>")
    assert (
        page.do('click(name="Show picker")', *(f'click(name="{name}")' for name in clicks)).seen
        == chosen
    )


@pytest.mark.parametrize("html", ["<input type=date>", in_closed_shadow_root("<input type=date>")])
def test_a_date_is_typed_and_no_key_opens_the_browsers_own_picker(show, html):
    page = show(html).do("click(id=1)", 'type(text="03152024")')
    assert page.find("textbox").value == "2024-03-15"
    for _ in range(4):
        page.do(
            *(f'key(keys="{key}")' for key in ("enter", "escape", "space", "escape", "shift+tab"))
        )


@pytest.mark.parametrize(
    ("action", "chosen"), [('click(name="teal")', "#008080"), ('type(text="#12AB34")', "#12ab34")]
)
@sampled("opener", ["click(id=1)", r'type(text="\t ")'], every=2)
def test_a_colour_is_picked(show, opener, action, chosen):
    assert show("<input type=color onchange='seen = this.value'>").do(opener, action).seen == chosen


def test_a_validation_message_is_shown(show):
    page = show("<form><input required aria-label=Name><button>Go</button></form>").do(
        'click(name="Go")'
    )
    assert "fill out" in page.find("alert").name
    assert page.do('type(text="A")').names("alert") == []


@sampled(
    ("call", "answers", "result"),
    [
        ("alert('Saved')", ['click(name="OK")'], "undefined"),
        ("confirm('Saved')", ['click(name="OK")'], "true"),
        ("confirm('Saved')", ["click(x=1, y=299)", "wait()", 'click(name="Cancel")'], "false"),
        ("confirm('Saved')", ['key(keys="escape")'], "false"),
        ("prompt('Saved', 'old')", ['key(keys="enter")'], "old"),
        (
            "prompt('Saved', 'old')",
            ['type(text="née")', 'key(keys="backspace")', r'type(text="\n")'],
            "né",
        ),
    ],
    every=3,
)
@pytest.mark.parametrize("when", ["{}", "setTimeout(() => {{ {} }}, 200)"])
def test_a_dialog_is_seen_and_answered(show, call, answers, result, when):
    handler = when.format(f"seen = 'asked'; seen = String({call})")
    page = show(f'<button onclick="{handler}">Ask</button>').do('click(name="Ask")')
    x, y, _, _ = page.find("alertdialog", "Saved").box
    assert (page.pixels[y + 5, x + 5].tolist(), page.pixels[-1, -1].tolist()) == (
        [255] * 3,
        [127] * 3,
    )
    assert page.seen == "asked"
    assert (page.do(*answers).seen, page.names()) == (result, ["Ask"])


def test_a_long_probe_is_read_during_a_dialog(show):
    page = show("""<button onclick="seen = 'x'.repeat(50000); alert('Saved')">Ask</button>""")
    assert page.do('click(name="Ask")').names("alertdialog") == ["Saved"]
    assert page.seen == "x" * 50_000


def test_a_dialog_while_loading_is_seen_and_one_while_leaving_is_not_in_the_way(show):
    page = show(
        "<script>alert('Hello'); onbeforeunload = () => 'Stay'</script><a href=/b>Leave</a>",
        others={"/b": "Gone"},
    )
    assert page.reset().names("alertdialog") == ["Hello"]
    assert page.do('click(name="OK")', 'click(name="Leave")').names() == ["Gone"]
