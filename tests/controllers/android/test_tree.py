"""Dumps as elements. Five are real, and the rest are made up."""

from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest

from gui_gym.controllers.android.tree import Fields, parse_dump, read_tree
from gui_gym.elements import MAX_ELEMENTS, Box, Size, format_tree
from gui_gym.errors import BackendError

RECORDED = Path(__file__).parents[4] / "shared" / "data" / "android-dumps"
REAL = {
    "launcher-480x800": (
        Size(480, 800),
        """group ""
  button "Home screen 3"
    group "Analog clock"
      button "11:33"
button "Search"
button "Phone"
button "People"
button "Apps"
button "Messaging"
button "Browser\"""",
    ),
    "launcher-huawei-zh": (
        Size(720, 1280),
        """group "第 1 屏，共 4 屏"
  button "梦幻西游"
  button "梦幻西游"
  button "梦幻西游"
button "dock divider"
button "拨号"
button "联系人"
button "信息"
button "浏览器"
button "bg dock\"""",
    ),
    "launcher-no-resource-id": (Size(480, 800), 'tablist ""\n  button "Apps"'),
    "launcher-pixel-api27": (
        Size(1080, 1794),
        """button "Sunday, May 19"
button "56°F"
button "Apps list"
button "Phone"
button "Messages"
button "Play Store"
button "Chrome"
button "Search\"""",
    ),
    "lockscreen-api17-zh": (
        Size(800, 1216),
        """group ""
  group "空白小部件。"
  group "状态小部件。"
    group "状态"
      text "6:40"
      text "语言"
group "滑动解锁。"
  group "滑动区域。"
  button "正在充电，50%"
  button "ANDROID\"""",
    ),
}


def node(kind, *inside, box=(0, 0, 100, 100), **attributes):
    attributes |= {"class": f"android.widget.{kind}", "bounds": "[{},{}][{},{}]".format(*box)}
    pairs = (
        f"{key.replace('_', '-')}={quoteattr(str(value))}" for key, value in attributes.items()
    )
    return f"<node {' '.join(pairs)}>{''.join(inside)}</node>"


def read(*windows, fields=None):
    root = parse_dump(f"<hierarchy>{''.join(windows)}</hierarchy>")
    return read_tree(root, Size(100, 100), fields or Fields())[0]


def text_of(*windows):
    return format_tree(read(*windows), boxes=False)


@pytest.mark.skipif(not RECORDED.is_dir(), reason="needs ../shared/data/android-dumps")
@pytest.mark.parametrize("name", REAL)
def test_a_real_dump(name):
    size, expected = REAL[name]
    elements, cut = read_tree(parse_dump((RECORDED / f"{name}.xml").read_text()), size, Fields())
    assert "\n".join(f'{"  " * x.depth}{x.role} "{x.name}"' for x in elements) == expected
    assert not cut
    assert all(
        each.box.contains(*each.point) and Box(0, 0, *size).contains(*each.point)
        for each in elements
    )
    if name == "launcher-pixel-api27":
        assert elements[3].box == (35, 1479, 202, 184)


def test_a_row_is_named_by_its_label_and_stands_for_a_switch_that_takes_no_taps():
    labels = node("TextView", text="Wi-Fi", box=(0, 0, 40, 20)), node("TextView", text="Home")
    switch = {"checkable": "true", "checked": "true", "box": (45, 0, 100, 100)}
    inert = node("LinearLayout", *labels, node("Switch", **switch), clickable="true")
    assert text_of(inert) == 'switch "Wi-Fi" id=1 checked\n  text "Home" id=2'
    own = node("Switch", clickable="true", resource_id="a:id/switch_widget", **switch)
    row, _, toggle = read(node("LinearLayout", *labels, own, clickable="true"))
    assert (row.role, row.name, row.point) == ("button", "Wi-Fi", (20, 10))
    assert (toggle.role, toggle.name) == ("switch", "switch widget")


def test_values_states_and_what_cannot_be_seen():
    assert text_of(
        node(
            "FrameLayout",
            node("SeekBar", text="42.0", content_desc="Volume"),
            node("CheckBox", text="M", content_desc="Monday", checkable="true", enabled="false"),
            node("TextView", text="empty", box=(5, 5, 5, 9)),
            node("TextView", text="beyond", box=(100, 0, 200, 9)),
            node("TextView", text="hidden", visible_to_user="false"),
        ),
        node("TextView", text="on another display", display_id=2),
    ) == ('slider "Volume" id=1 value="42.0"\ncheckbox "Monday" id=2 value="M" disabled')


def test_windows_are_in_the_same_order_however_they_come():
    windows = [node("TextView", text=f"{n}", box=(0, n, 100, 100)) for n in (0, 90, 50)]
    assert read(*windows) == read(*windows[::-1])
    assert [each.name for each in read(*windows)] == ["0", "50", "90"]


def test_a_hint_that_the_dump_names_is_no_value():
    empty, full = (
        node("EditText", text=text, hint="First name") for text in ("First name", " Ada")
    )
    assert [(x.name, x.value) for x in read(empty, full)] == [
        ("First name", ""),
        ("First name", " Ada"),
    ]


def test_a_hint_that_the_dump_does_not_name_is_no_value_either():
    fields = Fields()

    def seen(text, resource_id="first"):
        [field] = read(node("EditText", text=text, resource_id=resource_id), fields=fields)
        return field.name, field.value

    assert seen("First name") == ("First name", "")
    fields.note_typing("Ada")
    assert seen("Ada") == ("First name", "Ada")
    assert seen("First name") == ("First name", "")
    # One that came filled in, and is then emptied.
    assert seen("Quinn", "last") == ("Quinn", "")
    assert seen("Last name", "last") == ("Last name", "")


def test_a_huge_tree_is_cut():
    many = node("FrameLayout", *[node("Button", text="x")] * (MAX_ELEMENTS + 1))
    elements, cut = read_tree(parse_dump(f"<hierarchy>{many}</hierarchy>"), Size(9, 9), Fields())
    assert (len(elements), cut) == (MAX_ELEMENTS, True)


@pytest.mark.parametrize(
    "xml",
    [
        "",
        "Killed",
        '<hierarchy rotation="1" />',
        "<hierarchy><node",
        "<hierarchy><node bounds='[0,0]'/></hierarchy>",
        f"<hierarchy>{'<node>' * 5000}{'</node>' * 5000}</hierarchy>",
    ],
    ids=range(6),
)
def test_a_broken_dump_is_an_error(xml):
    with pytest.raises(BackendError):
        read_tree(parse_dump(xml), Size(9, 9), Fields())
