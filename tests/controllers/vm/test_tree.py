import contextlib
import gzip
from pathlib import Path

import pytest

from gui_gym.controllers.vm.tree import MAX_CHARACTERS, MAX_WINDOWS, read_tree
from gui_gym.elements import MAX_ELEMENTS, Box, Size, find_all, format_tree
from gui_gym.errors import BackendError
from tests.damage import cpu_seconds, damaged, fuzz

RECORDED = Path(__file__).parents[4] / "shared" / "data" / "desktop-trees"
SIZE = Size(1920, 1080)
WAA = (
    'xmlns:st="uri:deskat:state.at-spi.gnome.org" xmlns:cp="uri:deskat:component.at-spi.gnome.org" '
    'xmlns:val="uri:deskat:value.at-spi.gnome.org" xmlns:win="uri:deskat:uia.windows.microsoft.org"'
)


def namespaces(platform):
    parts = {"st": "state", "cp": "component", "val": "value", "class": "class"}
    base = f"https://accessibility.{platform}.example.org/ns"
    return " ".join(f'xmlns:{prefix}="{base}/{part}"' for prefix, part in parts.items())


def node(tag, name, box, *children, kind=None, friendly=None, value=None, **states):
    states = {"enabled": True, "visible": True, **states}
    more = [f'st:{state}="{str(holds).lower()}"' for state, holds in states.items()]
    if kind:
        more.append(f"win:class=\"&lt;class 'pywinauto.controls.uia_controls.{kind}Wrapper'&gt;\"")
    more += [f'class:friendly_class_name="{friendly}"'] * bool(friendly)
    more += [f'val:value="{value}"'] * bool(value)
    place = f'cp:screencoord="{box[:2]}" cp:size="{box[2:]}"'
    return f'<{tag} name="{name}" {place} {" ".join(more)}>{"".join(children)}</{tag}>'


def ubuntu(**applications):
    apps = (
        f'<application name="{name}">{tops}</application>' for name, tops in applications.items()
    )
    return f"<desktop-frame {namespaces('ubuntu')}>{''.join(apps)}</desktop-frame>"


def lines(xml):
    return format_tree(read_tree(xml, SIZE)[0], boxes=False).splitlines()


def recorded(name):
    if not RECORDED.exists():
        pytest.skip("the recorded trees are not beside the checkout")
    path = RECORDED / f"osworld-accessibility-{name}-1920x1080.xml.gz"
    return read_tree(gzip.decompress(path.read_bytes()).decode(), SIZE)


def test_osworlds_recorded_calc_tree():
    elements, cut = recorded("calc")
    assert not cut
    assert elements[0][:3] == (1, "window", "sheet.xlsx - LibreOffice Calc")
    [cell] = find_all(elements, "cell", "E12")
    assert cell.value == "424"
    assert len(find_all(elements, "cell")) > 1000
    assert find_all(elements, "menuitem", "Data")
    assert find_all(elements, "tab", "Sales")
    assert not find_all(elements, None, "Sort...")


def test_osworlds_recorded_editor_trees():
    [area] = find_all(recorded("mousepad")[0], "textbox", "Text Editor")
    assert area.value.startswith("line 0 of the note\n")
    assert (area.box, area.states) == ((1, 69, 1918, 1008), ("focused",))
    assert sum(bool(each.name) for each in find_all(recorded("writer")[0], "paragraph")) > 3


def test_waas_tree_takes_roles_from_wrappers_and_hides_what_is_covered():
    dialog = node(
        "tag-32770",
        "Save as",
        (700, 500, 500, 300),
        node("edit", "File name:", (720, 520, 200, 20), kind="Edit", value="a.txt"),
        node("button", "Save", (1000, 700, 80, 20), kind="Button", enabled=False),
    )
    notepad = node(
        "notepad",
        "a - Notepad",
        (-8, -8, 800, 600),
        node("richeditd2dpt", "Text editor", (0, 50, 780, 400), value="hi", keyboard_focused=True),
        node(
            "unknown", "", (0, 0, 780, 30), node("unknown", "File", (0, 0, 40, 30), kind="MenuItem")
        ),
        node("checkbox", "Wrap", (50, 0, 40, 30), kind="Button", checked=True),
        node("unknown", "Hidden", (99, 0, 40, 30), kind="Button", visible=False),
        dialog,
    )
    icons = (
        node("unknown", name, (x, 9, 60, 60), kind="ListItem")
        for name, x in (("Bin", 9), ("Edge", 900))
    )
    minimized = node("cabinetwclass", "Files", (0, 0, 9, 9), dialog, minimized=True)
    desktop = node("progman", "Program Manager", (0, 0, 1920, 1080), *icons)
    assert lines(f"<desktop {WAA}>{notepad}{minimized}{desktop}</desktop>") == [
        'dialog "Save as" id=1',
        '  textbox "File name" id=2 value="a.txt"',
        '  button "Save" id=3 disabled',
        'window "a - Notepad" id=4',
        '  textbox "Text Editor" id=5 value="hi" focused',
        '  menuitem "File" id=6',
        '  checkbox "Wrap" id=7 checked',
        'window "Program Manager" id=8',
        '  option "Edge" id=9',
    ]


def test_osworlds_windows_tree_has_the_active_window_on_top_in_any_order():
    def window(name, **states):
        link = node("unknown", f"{name} link", (9, 9, 50, 20), friendly="Hyperlink")
        return node("chrome", name, (0, 0, 800, 600), link, **states)

    tops = [window("Front", active=True), window("Back")]
    for order in (tops, tops[::-1]):
        xml = f"<desktop {namespaces('windows')}>{''.join(order)}</desktop>"
        assert lines(xml) == ['window "Front" id=1', '  link "Front link" id=2']


def test_gnomes_shell_hides_nothing():
    shell = node(
        "window", "", (0, 0, 1920, 1080), node("toggle-button", "Activities", (0, 0, 80, 26))
    )
    files = node("frame", "Home", (70, 27, 900, 600), node("push-button", "Back", (80, 30, 30, 30)))
    elements, _ = read_tree(ubuntu(**{"gnome-shell": shell, "nautilus": files}), SIZE)
    assert [each.name for each in find_all(elements, "button")] == ["Back", "Activities"]
    assert [each.id for each in elements] == [1, 2, 3, 4]


def test_a_crowded_tree_is_cut():
    buttons = [node("push-button", "b", (1, 1, 5, 5))] * MAX_ELEMENTS
    elements, cut = read_tree(ubuntu(app=node("frame", "", (0, 0, 9, 9), *buttons)), SIZE)
    assert (len(elements), cut) == (MAX_ELEMENTS, True)


@pytest.mark.parametrize(
    "xml",
    [
        "",
        ubuntu(app=node("frame", "", (0, 0, 9, 9), "<a>" * 5000 + "</a>" * 5000)),
        ubuntu(app=node("frame", "", (0, "__import__('os')", 9, 9), "<a/>")),
        ubuntu(app=node("frame", "", (0, 0, 9, 9), "<a/>")).replace("(9, 9)", f"({'9' * 5000}, 9)"),
        ubuntu(app=" " * MAX_CHARACTERS),
    ],
    ids=["empty", "deep", "code", "vast", "huge"],
)
def test_a_garbled_tree_is_a_backend_error(xml):
    with pytest.raises(BackendError):
        read_tree(xml, SIZE)


def test_a_damaged_tree_of_any_dialect_gives_elements_on_the_screen_or_a_backend_error(count):
    inside = (
        node("label", "Name", (0, 0, 40, 20), kind="Static"),
        node("text", "", (50, 0, 90, 20), kind="Edit", value="a"),
        node("menu", "File", (0, 30, 40, 20), node("menu-item", "Open", (0, 50, 40, 20))),
        node("tag-32770", "Save", (9, 9, 99, 99), node("table-cell", "a", (9, 9, 9, 9))),
    )
    window = node("frame", "a", (0, 0, 500, 500), *inside)
    windows = f'{namespaces("windows")} xmlns:win="w"'
    trees = [f"<desktop {each}>{window}</desktop>" for each in (WAA, windows)]
    trees.append(ubuntu(app=window.replace("win:class", "kind")))
    assert all(read_tree(each, SIZE)[0] for each in trees)

    @fuzz(count(30, 1000), damaged(trees, ["\ud800", "&#13;", "<menu/>", "-99999"]))
    def _(xml):
        with contextlib.suppress(BackendError):
            for each in read_tree(xml, SIZE)[0]:
                assert Box(0, 0, *SIZE).contains(*each.point)


def test_many_windows_over_one_another_are_read_quickly_and_cut():
    places = [(n * 397 % 1800, n * 211 % 1000, 90, 60) for n in range(MAX_WINDOWS)]
    boxes = [(0, 0, *SIZE), (900, 500, 99, 99), *places]
    tops = [node("frame", "", box, node("push-button", "b", box)) for box in boxes]
    assert cpu_seconds(lambda: read_tree(ubuntu(app="".join(tops[:MAX_WINDOWS])), SIZE)) < 5
    assert read_tree(ubuntu(app="".join(tops)), SIZE)[1]
