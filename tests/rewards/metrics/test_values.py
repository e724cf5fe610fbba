"""The metrics of values, settings files and browser profiles."""

import json

import pytest

from gui_gym import BackendError, TaskError
from gui_gym.rewards.metrics import METRICS, Quirk
from tests.rewards.metrics.corpus import Case, each_of


def cases(metric, expected, right, *wrong, **options):
    return [
        Case(metric, each, expected, int(each is right), options) for each in (right, *wrong, None)
    ]


def mended(quirk, metric, expected, result, score):
    return [Case(metric, result, expected, score, {}, quirk)]


def preference(key, value):
    path, name = f"/org.openoffice.Office.{key}".rsplit("/", 1)
    return f"""<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item oor:path="{path}">
<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop></item></oor:items>""".encode()


def preferences(metric, expected, key, right, wrong):
    return cases(metric, expected, preference(key, right), preference(key, wrong), b"<a/>", b"<")


def vlc(metric, expected, key, right, wrong):
    lines = (f"\ufeff[qt]\r\n#{key}={wrong}\r\n{key}={value}\r\n" for value in (right, wrong))
    return cases(metric, expected, *(line.encode() for line in lines))


def tabs(*hosts):
    return [{"url": f"https://{host}"} for host in hosts]


def bar(**entry):
    return {"bookmark_bar": {"children": [{"type": "url", "url": "https://b.org/"}, entry]}}


def link(description):
    return {"game.lnk": json.dumps({"data": {"description": description}})}


COUNT = {"include": ["54"], "exclude": ["not found"]}
TEST_PY = {"type": "contain", "expected": "test.py"}
HIDDEN = {"expected": {"files.exclude": {"**/__pycache__": True}}}
COMMENTED = b'{"a": "//,]", /* x */ "files.exclude": {"**/.git": true, "**/__pycache__": true,},}'
KEY = {"key": "ctrl+j", "command": "focus"}
AMAZON, HUD = {"type": "domains", "domains": [".amazon.com"]}, {"type": "names", "names": ["hud"]}
LARGE = {"type": "range", "min": 24, "max": 99}
ZONE = "Local time: x\nUniversal time: x\nRTC time: x\n  Time zone: {})\nNTP service: active\n"
SLIDES = '<desktop-frame><panel><document-frame name="{}"/></panel></desktop-frame>'
AUTO_RESIZE, DESKTOP = {"qt-video-autoresize": 0}, {"recording_file_path": "C:\\Desktop"}

CASES = [
    *cases("exact_match", {"expected": "true\n"}, "true\n", "true", True),
    *cases("exact_match", {"expected": True}, 1.0, "true"),
    *cases("check_include_exclude", COUNT, "$ wc\n 54 total.", "55", "54 not found"),
    *mended(Quirk.SUBSTRINGS, "check_include_exclude", COUNT, "1540 total", 0),
    *cases("is_extension_installed", TEST_PY, "a\r\ntest.py\r\n", "test.txt"),
    *mended(Quirk.SUBSTRINGS, "is_extension_installed", TEST_PY, "test.py.txt", 0),
    *cases("is_extension_installed", TEST_PY | {"type": "not_contain"}, "", "test.py"),
    *cases(
        "check_direct_json_object", {"expected": {"a": "1"}}, "{'a': '1', 'b': 2}", {"a": 1}, "{"
    ),
    *cases(
        "check_direct_json_object",
        {"expected": {"a": "OM", "b": [1, 2]}, "expect_in_result": True},
        *({"a": "BOM", "b": [2]}, {"a": "BOM", "b": [3]}, {}),
    ),
    *cases(
        "check_gnome_favorite_apps",
        {"expected": ["a", "b"]},
        *("['b', 'a']\n", "['a', 'b', 'c']", "@as []", "list('ab')"),
    ),
    *cases(
        "check_moved_jpgs",
        {"expected": ["a.jpg"]},
        *({"children": [{"name": name} for name in x]} for x in (["a.jpg"], ["a.jpg", "b.png"])),
    ),
    *cases("check_text_enlarged", None, "1.25\n", "1.0\n"),
    *cases("is_utc_0", None, ZONE.format("UTC (UTC, +0000"), ZONE.format("Asia/Dubai (+04, +0400")),
    *cases("compare_text_file", b"a\nb", b"a\r\nb", b"a\nb\n", b"a\n\xff"),
    *cases("compare_text_file", b"a b", b" A\n\tb", b"ab", ignore_blanks=True, ignore_case=True),
    *mended(Quirk.BYTE_ORDER_MARK, "compare_text_file", b"a", b"\xef\xbb\xbfa", 1),
    *cases("compare_csv", b"a,b\n1,2\n", b"a,b\r\n1,2", b"a,b \n1,2"),
    *cases("compare_csv", [b"x", b"a,b"], b"A,b ", b"a;b", strict=False, ignore_case=True),
    *cases(
        "check_json_settings", HIDDEN, json.dumps(HIDDEN["expected"]).encode(), b"{}", b"[]", b""
    ),
    *mended(Quirk.STRICT_SETTINGS, "check_json_settings", HIDDEN, COMMENTED, 1),
    *mended(
        Quirk.STRICT_SETTINGS,
        *("check_json_settings", {"expected": {"files.autoSaveDelay": 1000}}, b"{}", 1),
    ),
    *cases(
        "check_json_keybindings",
        {"expected": KEY},
        *(f"// Keys\n{json.dumps([key])}".encode() for key in (KEY, KEY | {"when": "x"})),
    ),
    *vlc("check_qt_bgcone", {"expected_qt_bgcone": 0}, "qt-bgcone", 0, 1),
    *vlc("check_qt_max_volume", {"expected_qt_max_volume": 200}, "qt-max-volume", 200, 2000),
    *vlc("check_qt_minimal_view", {"expected_qt_minimal_view": 1}, "qt-minimal-view", 1, 0),
    *vlc("check_qt_video_resize", AUTO_RESIZE, "qt-video-autoresize", 0, 1),
    *mended(Quirk.VLC_DEFAULTS, "check_qt_video_resize", AUTO_RESIZE, b"[qt]", 0),
    *vlc(
        "check_one_instance_when_started_from_file",
        *(
            {"expected_one_instance_when_started_from_file": 0},
            "one-instance-when-started-from-file",
        ),
        *(0, 1),
    ),
    *vlc(
        "check_global_key_play_pause",
        *({"expected_global_key_play_pause": 1}, "global-key-play-pause", "Space", ""),
    ),
    *vlc("check_qt_slider_colours", {"type": "blackish"}, "qt-slider-colours", "0;99;9", "0;100;9"),
    *vlc(
        "check_qt_slider_colours",
        *(
            {"type": "match", "expected_qt_slider_colours": "1;2"},
            "qt-slider-colours",
            "1;2",
            "1;3",
        ),
    ),
    *vlc("is_vlc_recordings_folder", DESKTOP, "input-record-path", "C:\\Desktop", "C:\\Desktop2"),
    *vlc("vis_vlc_recordings_folder", DESKTOP, "input-record-path", "C:\\Desktop", "C:\\"),
    *cases(
        "is_expected_active_tab",
        {"type": "url", "url": "https://a.com/report/viewed"},
        *tabs("WWW.A.com/report/viewed", "a.com/report/viewed2", "a.org/report/viewed"),
    ),
    *cases(
        "is_expected_tabs",
        {"type": "url", "urls": ["https://www.a.com", "https://b.com"]},
        *(tabs("b.com/", "a.com"), tabs("a.com", "a.com"), tabs("a.com", "b.com", "c.com")),
    ),
    *cases(
        "is_expected_bookmarks",
        {"type": "bookmark_bar_websites_urls", "urls": ["https://a.org/"]},
        *(bar(type="url", url="https://a.org/"), bar(type="url", url="https://a.org/2"), []),
    ),
    *cases(
        "is_expected_bookmarks",
        {"type": "bookmark_bar_folders_names", "names": ["Work"]},
        *(bar(type="folder", name="Work"), bar(type="url", name="Work")),
    ),
    *cases("is_cookie_deleted", AMAZON, [(1, ".notamazon.com")], [(1, ".amazon.com")]),
    *mended(Quirk.EXACT_COOKIE_HOST, "is_cookie_deleted", AMAZON, [(1, "www.amazon.com")], 0),
    *cases(
        "check_history_deleted",
        {"type": "keywords", "keywords": ["youtube"]},
        *([("https://a.org", "youtube")], [("https://m.youtube.com", "")]),
    ),
    *cases("check_enabled_experiments", HUD, ["hud@1"], ["hud2@1"], []),
    *mended(Quirk.EXPERIMENT_LIST, "check_enabled_experiments", HUD, ["other@1", "hud@1"], 1),
    *mended(Quirk.EXPERIMENT_LIST, "check_enabled_experiments", HUD, ["hud@2"], 0),
    *cases("check_font_size", LARGE, {"default_font_size": 25}, {"default_font_size": 24}, {}),
    *cases("check_edge_font_size", LARGE, {"default_font_size": 24}, {"default_font_size": 20}),
    *cases("check_font_size", {"type": "value", "value": 16}, {}, {"default_font_size": 17}),
    *cases(
        "is_shortcut_on_desktop",
        *({"type": "description", "description": "2048"}, link("Play 2048"), link(None)),
    ),
    *cases(
        "is_shortcut_on_desktop",
        {"type": "name", "name": "A"},
        {"a": "Name=A\n"},
        {"a": "Name=AB\n"},
    ),
    *cases(
        "is_url_shortcut_on_desktop",
        *({"type": "url", "url_content": "a.org/x"}, {"a": "URL=a.org/x"}, {"a": "URL=a.org"}),
    ),
    *cases("is_added_to_steam_cart", {"items": ["Dota"]}, {"content": "<b>Dota"}, {"content": ""}),
    *cases("check_left_panel", None, SLIDES.format("Slides View"), SLIDES.format("Drawing View")),
    *mended(Quirk.OLD_TREE, "check_left_panel", None, SLIDES.format("Slides View"), 1),
    *preferences(
        "find_default_font", {"font_name": "Arial"}, "Writer/DefaultFont/Standard", "Arial", "A"
    ),
    *preferences(
        "check_auto_saving_time",
        {"minutes": 3},
        "Common/Save/Document/AutoSaveTimeIntervall",
        3,
        30,
    ),
    *preferences(
        "check_presenter_console_disable",
        *(None, "Impress/Misc/Start/EnablePresenterScreen", "false", "true"),
    ),
]


@each_of(CASES)
def test_score(case, tmp_path):
    case.verify(tmp_path)


@pytest.mark.parametrize(
    ("metric", "result"),
    [("check_text_enlarged", "No such key"), ("is_utc_0", ""), ("check_left_panel", "<html")],
)
def test_a_garbled_measurement_is_not_a_score(metric, result):
    with pytest.raises(BackendError):
        METRICS[metric](result)


@each_of({case.metric: case for case in CASES if isinstance(case.expected, dict)}.values())
@pytest.mark.parametrize("rules", [{}, None, "true"])
def test_bad_rules_raise_even_when_the_result_is_missing(case, rules):
    with pytest.raises(TaskError):
        METRICS[case.metric](None, rules)


def test_split_settings_score_one_by_one():
    metric = METRICS["check_json_settings"]
    parts = metric.split({"expected": {"a": 1, "b": 2}}, {})
    assert {x.label: metric(b'{"a": 1}', x.expected, **x.options) for x in parts} == {
        "a": 1,
        "b": 0,
    }
    assert METRICS["exact_match"].split({"expected": [1, 2]}, {}) == [
        ("", {"expected": [1, 2]}, {})
    ]
