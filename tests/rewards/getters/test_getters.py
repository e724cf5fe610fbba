import io
import json
import sqlite3
import struct
import zipfile
from datetime import date

import py7zr
import pytest
from PIL import Image, ImageDraw

from gui_gym.controllers.vm import Completed, Reply
from gui_gym.errors import BackendError
from gui_gym.rewards.getters import GETTERS, Look
from gui_gym.rewards.getters.files import guest_files
from gui_gym.rewards.getters.given import spell_day
from gui_gym.rewards.getters.system import _NIGHT_LIGHT, WINDOWS
from tests.rewards.getters.guests import NO, YES, PaperGuest, read

CHROME = "~/AppData/Local/Google/Chrome/User Data"
EDGE = "~/AppData/Local/Microsoft/Edge/User Data"
ENGINE = "485bf7d3-0215-45af-87dc-5388680000"
SENSE = rf"{WINDOWS}\StorageSense\Parameters\StoragePolicy"
WALLPAPER = r"HKCU\Control Panel\Desktop\WallPaper"
RED = (237, 28, 36)


@pytest.fixture
def guest(tmp_path):
    return PaperGuest(tmp_path)


def files(*names):
    contents = {
        k: v for name in names for k, v in (name if isinstance(name, dict) else {name: "x"}).items()
    }
    return lambda guest: [
        guest.write_file(path, content() if callable(content) else content)
        for path, content in contents.items()
    ]


def has(**attributes):
    return lambda guest: vars(guest).update(attributes)


def both(*arrangements):
    return lambda guest: [arrange(guest) for arrange in arrangements]


def setting(folder, key, value, file="Default/Preferences"):
    for name in reversed(key.split(".")):
        value = {name: value}
    return files({f"{folder}/{file}": value})


def table(definition, *row):
    with sqlite3.connect(":memory:") as connection:
        connection.execute(f"CREATE TABLE {definition}")
        connection.execute(
            f"INSERT INTO {definition.split()[0]} VALUES ({','.join('?' * len(row))})", row
        )
    return connection.serialize()


def picture(draw=lambda _: None, size=(400, 300)):
    image, file = Image.new("RGB", size, "white"), io.BytesIO()
    draw(ImageDraw.Draw(image))
    image.save(file, "PNG")
    return file.getvalue()


def seven_zip(password, **options):
    def make():
        with py7zr.SevenZipFile(file := io.BytesIO(), "w", password=password, **options) as archive:
            archive.writestr("Some words to pack", "OldProjects/example.txt")
        return file.getvalue()

    return make


def link(description):
    header = struct.pack("<I16sI", 76, bytes(16), 0x87).ljust(76, b"\0")
    blocks = struct.pack("<H3s", 3, b"ids") + struct.pack("<I4s", 8, b"info")
    return header + blocks + struct.pack("<H", len(description)) + description.encode("utf-16-le")


def deck(target, sound):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        links = f'<Relationships><Relationship Type="x/audio" Target="{target}"/></Relationships>'
        archive.writestr("ppt/slides/_rels/slide1.xml.rels", links)
        archive.writestr("ppt/media/a.mp3", sound)
    return file.getvalue()


def night(*hours):
    return has(registry={_NIGHT_LIGHT: bytes([0] * 24 + [1, 0, 0, 0, *hours])})


def at(url):
    return has(devtools={"tabs": [{"url": url, "title": ""}]})


def route(name, reply=YES):
    return both(files("~/A/a.jpg"), has(routes={name: reply}))


def yes_or_no(name, parameters, right=True):
    return parameters, right, route(name), route(name, NO)


def preference(folder, key, stored, right, wrong, **place):
    return {}, right, setting(folder, key, stored, **place), setting(folder, key, wrong, **place)


def in_database(path, definition, right, wrong, rows):
    return (
        {},
        rows,
        files({path: table(definition, *right)}),
        files({path: table(definition, *wrong)}),
    )


def history(folder):
    definition, row = "urls (url, title, last_visit_time)", ("https://a.test/", "A", "1")
    return in_database(
        f"{folder}/Default/History", definition, row, ("https://b.test/", "A", 1), [row]
    )


def cookies(folder):
    path, definition = f"{folder}/Default/Network/Cookies", "cookies (creation_utc, host_key)"
    return in_database(path, definition, (1, ".a.test"), (1, ".b.test"), [("1", ".a.test")])


BAR = {"bookmark_bar": {"children": []}}
LARGE = {"default_font_size": 24}
# The parameters, the right value, a guest that gives it, and a guest that nearly does.
CASES = {
    "vm_file": ({"path": "C:\\Users\\Docker\\a.txt"}, b"x", files("~/a.txt"), files("~/a.txt.bak")),
    "vlc_config": ({}, b"x", files("~/AppData/Roaming/vlc/vlcrc"), files("~/.config/vlc/vlcrc")),
    "cache_file": ({"path": "out"}, b"x", lambda g: Look(g).kept.update(out=b"x"), files("~/out")),
    "audio_in_slide": ({"ppt_file_path": "~/a.pptx", "slide_index": 0}, b"song", files({"~/a.pptx": deck("../media/a.mp3", "song")}), files({"~/a.pptx": deck("../media/b.mp3", "song")})),
    "list_directory": ({"path": "~/A"}, {"type": "directory", "name": "A", "children": [{"type": "directory", "name": "B", "children": [{"type": "file", "name": "c"}]}]}, files("~/A/B/c"), files("~/A/c")),
    "vm_file_exists_in_vm_folder": ({"folder_name": "~/A", "file_name": "b"}, 1.0, files("~/A/b"), files({"~/A/b": ""})),
    "vm_folder_exists_in_documents": ({"folder_name": "Mine"}, True, files("~/Documents/mine/a"), files("~/Documents/Mine")),
    "vm_file_exists_in_desktop": ({"file_name": "a.lnk"}, True, files("~/Desktop/a.lnk"), files("~/Desktop/a.lnk/b")),
    "is_file_desktop": ({"filename": "a.txt"}, "true", files("~/Desktop/a.txt"), files("~/Documents/a.txt")),
    "is_file_saved_desktop": ({"filename": "a", "textcontent": "230 days"}, "true", files({"~/Desktop/a": "\ufeffIn 2024: 230 days.\r\n"}), files({"~/Desktop/a": "1230 days"})),
    "is_file_hidden": ({"file_path": "~/.a"}, "true", files("~/.a"), files("~/a")),
    "all_png_file_names": ({"folder_path": "~/P", "file_path": "~/P/l"}, "true", files("~/P/a.png", "~/P/b.PNG", {"~/P/l": "b.PNG\r\na.png\r\n\r\n"}), files("~/P/a.png", "~/P/b.png", {"~/P/l": "a.png"})),
    "is_all_docx_in_archive": ({"folder_path": "~/D"}, "true", files("~/D/Archive/a.docx", "~/D/b.txt"), files("~/D/Archive/a.docx", "~/D/b.docx")),
    "is_files_moved_downloads": ({"folder_name": "T", "file_name": "e.txt"}, "true", files("~/OldDownloads/T/e.txt"), files("~/OldDownloads/T/e.txt", "~/Downloads/T/e.txt")),
    "zipped_folder_in_desktop": ({"filename": "~/a.7z", "password": 12345}, "true", files({"~/a.7z": seven_zip("12345")}), files({"~/a.7z": seven_zip(None)})),
    "shortcuts_on_desktop": ({}, {"a.lnk": json.dumps({"data": {"description": "Play é"}})}, files({"~/Desktop/a.lnk": link("Play é")}), files({"~/Desktop/a.lnk": link("Play é")[:80]})),
    "url_shortcuts_on_desktop": ({}, {"a.url": "x"}, files("~/Desktop/a.url"), files("~/Desktop/a.txt")),
    "image_dimension_matches_input": ({"filepath": "~/a", "width": "400", "height": 300}, True, files({"~/a": picture()}), files({"~/a": picture(size=(300, 400))})),
    "is_red_circle_present_on_canvas": ({"filepath": "~/a"}, True, files({"~/a": picture(lambda d: d.ellipse((50, 50, 250, 240), outline=RED, width=3))}), files({"~/a": picture(lambda d: d.ellipse((50, 50, 250, 240), outline="blue"))})),
    "system_notifications": ({}, "True", has(registry={rf"{WINDOWS}\PushNotifications\ToastEnabled": 0}), has()),
    "desktop_background": ({}, "True", has(registry={WALLPAPER: ""}), has(registry={WALLPAPER: "a.jpg"})),
    "storage_sense_run_frequency": ({}, "7", has(registry={rf"{SENSE}\01": 1, rf"{SENSE}\2048": 7}), has(registry={rf"{SENSE}\01": 0, rf"{SENSE}\2048": 7})),
    "night_light_state": ({}, [True, "07:00 PM", "07:00 AM"], night(19, 0, 0, 0, 0, 7, 0), night(19, 46, 15, 0, 0, 0, 0, 7, 0)),
    "vm_wallpaper": ({}, b"x", both(files("~/w.png"), has(registry={WALLPAPER: "~/w.png"})), files("~/w.png")),
    "vm_active_window_title": ({}, "Documents", has(titles=["Documents "]), has(titles=["Clock", "Documents"])),
    "vm_command_line": ({"command": ["dir"]}, "a\n", has(printed={"dir": Completed("a\n", "", 1)}), has(printed={"dir": Completed("", "a\n", 0)})),
    "vm_command_error": ({"command": "dir", "shell": "true"}, "a\n", has(printed={"dir": Completed("", "a\n", 127)}), has(printed={"dir": "a\n"})),
    "vm_terminal_output": ({}, "$", has(routes={"/terminal": Reply(200, b'{"output": "$"}')}), has(routes={"/terminal": Reply(200, b'{"output": null}')})),
    "accessibility_tree": ({}, "<a/>", has(xml="<a/>"), has()),
    "system_timezone": ({}, "(UTC-08:00) Pacific", has(printed={"Get-TimeZone": "(UTC-08:00) Pacific\n"}), has(printed={"Get-TimeZone": "(UTC-08:00) Baja\n"})),
    "validate_pwa_installed": ({}, "app_installed", has(printed={"Appx": "A\nwww.PWABuilder.com\n"}), has(printed={"Appx": "A\npwa\n"})),
    "is_details_view": yes_or_no("/is_details_view", {"folder_path": "~/A"}),
    "are_files_sorted_by_modified_time": yes_or_no("/are_files_sorted_by_modified_time", {"directory": "~/A"}),
    "is_directory_read_only_for_user": yes_or_no("/is_directory_read_only_for_user", {"directory": "~/A", "user": "u"}),
    "are_all_images_tagged": yes_or_no("/are_all_images_tagged", {"directory": "~/A", "tag": "t"}),
    "check_if_timer_started": yes_or_no("/check_if_timer_started", {"hours": 0, "minutes": 30, "seconds": 0}, "True"),
    "check_if_world_clock_exists": yes_or_no("/check_if_world_clock_exists", {"city": "a", "country": "b"}, "True"),
    "vm_library_folders": ({"library_name": "L"}, ["a", "b"], route("/library_folders", Reply(200, b'{"output": ["a", "b"]}')), route("/library_folders", NO)),
    "enable_do_not_track": preference(CHROME, "enable_do_not_track", True, "true", False),
    "enable_do_not_track_from_edge": ({}, 1.0, setting(EDGE, "enable_do_not_track", True), setting(CHROME, "enable_do_not_track", True)),
    "enable_enhanced_safety_browsing": preference(CHROME, "safebrowsing.enhanced", True, "true", False),
    "enable_enhanced_safety_browsing_from_edge": preference(EDGE, "edge.super_duper_secure_mode.enabled", True, 1.0, False),
    "data_delete_automacally": preference(CHROME, "profile.default_content_setting_values.cookies", 4, "true", 1),
    "data_delete_automacally_from_edge": preference(EDGE, "browser.clear_data_on_exit", {"cookies": True}, 1.0, {"cache": True}),
    "profile_name": preference(CHROME, "profile.name", "Томас", "Томас", "Tom"),
    "profile_name_from_edge": preference(EDGE, "profile.name", "Thomas", "Thomas", "thomas"),
    "chrome_font_size": preference(CHROME, "webkit.webprefs", LARGE, LARGE, None),
    "edge_font_size": preference(EDGE, "webkit.webprefs", LARGE, LARGE, {"default_font_size": 20}),
    "default_search_engine": preference(CHROME, "default_search_provider.guid", f"{ENGINE}03", "Bing", f"{ENGINE}01"),
    "default_search_engine_from_edge": preference(EDGE, "default_search_provider.synced_guid", f"{ENGINE}01", "Bing", f"{ENGINE}03"),
    "bookmarks": preference(CHROME, "roots", BAR, BAR, {}, file="Default/Bookmarks"),
    "favorites": preference(EDGE, "roots", BAR, BAR, {}, file="Default/Bookmarks"),
    "enabled_experiments": preference(CHROME, "browser.enabled_labs_experiments", ["a@1"], ["a@1"], [], file="Local State"),
    "edge_home_page": preference(EDGE, "homepage", "https://a.test/", "a.test", "https://a.test/b", file="Default/Secure Preferences"),
    "edge_default_download_folder": preference(EDGE, "download.default_directory", "C:\\", "C:\\", "C:\\A"),
    "history": history(CHROME),
    "history_for_edge": history(EDGE),
    "cookie_data": cookies(CHROME),
    "cookie_data_for_edge": cookies(EDGE),
    "open_tabs_info": ({}, [{"url": "a", "title": ""}], at("a"), has()),
    "active_url_from_accessTree": ({}, "https://a.test", has(xml='<d xmlns:v="v"><e name="Address and search bar" v:value="a.test"/></d>'), has(xml='<d><e name="Search">a.test</e></d>')),
    "active_tab_info": ({}, {"url": "https://a.test/"}, at("https://a.test/"), at("https://a.test/b")),
    "active_tab_url_parse": ({"parse_keys": ["a", "b"], "replace": {"a": "time"}, "or": {"b": "c"}}, {"time": "1 2", "b": "3"}, at("https://a.test/?a=1+2&c=3"), at("https://a.test/#?a=1+2&c=3")),
    "url_dashPart": ({"partIndex": -1, "needDeleteId": True, "returnType": "json", "key": "k"}, {"k": "b"}, at("https://a.test/b?c"), at("https://a.test/b/c")),
    "page_info": ({"url": "https://a.test"}, {"content": "a"}, has(devtools={"page": {"content": "a"}}), has()),
    "pdf_from_url": ({"path": "https://a.test"}, b"PDF", has(devtools={"start": True, "pdf": "UERG"}), has(devtools={"start": True, "pdf": ""})),
}  # fmt: skip


def test_every_getter_has_a_case():
    assert CASES.keys() | {"rule", "rule_relativeTime", "cloud_file"} == GETTERS.keys()


@pytest.mark.parametrize("getter", CASES)
def test_a_getter_tells_the_right_state_from_a_near_miss(getter, tmp_path):
    parameters, right, *arrangements = CASES[getter]
    guests = [PaperGuest(tmp_path / name) for name in ("right", "near")]
    for guest, arrange in zip(guests, arrangements, strict=True):
        arrange(guest)
    found, near = (read(guest, getter, **parameters) for guest in guests)
    assert (found, type(found)) == (right, type(right))
    assert near != right


def drawn(draw):
    return files({"~/a": picture(draw)})


BAR_ONLY = '<d><e name="Address and search bar">a.test/b</e></d>'
# The guest, and whether it gives the right value by our rules and by upstream's.
MENDED = [
    ("is_file_saved_desktop", files({"~/Desktop/a": "1230 days"}), False, True),
    ("is_file_saved_desktop", files({"~/Desktop/a": "229 days 230 days 231 days"}), False, True),
    ("all_png_file_names", files({"~/P/l": ""}), False, True),
    ("is_files_moved_downloads", files("~/OldDownloads/T/e.txt", "~/Downloads/e.txt"), False, True),
    ("zipped_folder_in_desktop", files({"~/a.7z": seven_zip("54321")}), False, True),
    ("zipped_folder_in_desktop", files({"~/a.7z": seven_zip("12345", header_encryption=True)}), True, True),
    ("zipped_folder_in_desktop", files({"~/a.7z": seven_zip("54321", header_encryption=True)}), False, False),
    ("zipped_folder_in_desktop", files("~/a.7z"), False, False),
    ("is_red_circle_present_on_canvas", drawn(lambda d: d.ellipse((50, 50, 250, 250), fill=RED)), True, False),
    ("is_red_circle_present_on_canvas", drawn(lambda d: d.rectangle((50, 50, 250, 250), outline=RED)), False, True),
    ("is_red_circle_present_on_canvas", drawn(lambda d: d.arc((50, 50, 250, 250), 0, 290, RED)), False, True),
    ("is_red_circle_present_on_canvas", drawn(lambda d: [d.ellipse((x, x, x + 9, x + 9), RED) for x in (80, 200)]), False, True),
    ("desktop_background", has(), False, True),
    ("vm_active_window_title", has(titles=["Documents - File Explorer"]), True, False),
    ("are_all_images_tagged", both(files("~/A/a.txt"), has(routes={"/are_all_images_tagged": YES})), False, True),
    ("vm_library_folders", route("/library_folders", Reply(200, b'{"output": ["b", "a"]}')), True, False),
    ("data_delete_automacally", setting(CHROME, "profile.default_content_setting_values.sound", 2), False, True),
    ("data_delete_automacally_from_edge", CASES["data_delete_automacally_from_edge"][2], True, False),
    ("url_dashPart", both(at("https://a.test/"), has(xml=BAR_ONLY)), False, True),
]  # fmt: skip


@pytest.mark.parametrize(("getter", "arrange", "ours", "upstream"), MENDED)
def test_a_fault_is_mended_and_kept_for_upstreams_score(getter, arrange, ours, upstream, guest):
    parameters, right, *_ = CASES[getter]
    arrange(guest)
    assert (read(guest, getter, **parameters) == right) == ours
    assert (read(guest, getter, upstream=True, **parameters) == right) == upstream


@pytest.mark.parametrize(
    ("getter", "arrange"),
    [
        ("is_details_view", route("/is_details_view", Reply(400, b'{"error": "path"}'))),
        ("is_details_view", route("/is_details_view", Reply(404, b"<html>"))),
        ("vm_terminal_output", route("/terminal", Reply(200, b"<html>"))),
        ("vm_command_line", has(printed={"dir": Completed("", "no such program", 127)})),
        ("validate_pwa_installed", has(printed={"Appx": Completed("", "denied", 1)})),
        ("active_tab_info", has(xml="<cut")),
        ("pdf_from_url", has()),
    ],
)
def test_what_cannot_be_measured_is_an_error_and_no_value(getter, arrange, guest):
    arrange(guest)
    with pytest.raises(BackendError):
        read(guest, getter, **CASES[getter][0])


def test_what_the_agent_spoils_is_its_own_failure(guest):
    endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT x AS url, 1 AS title, 1 AS last_visit_time FROM n WHERE x = 2"
    with sqlite3.connect(":memory:") as connection:
        connection.execute(f"CREATE VIEW urls AS {endless}")
    guest.write_file(f"{CHROME}/Default/History", connection.serialize())
    guest.write_file(f"{EDGE}/Default/History", "junk")
    guest.write_file(f"{CHROME}/Default/Preferences", "[" * 100_000)
    for getter in ("history", "history_for_edge", "profile_name"):
        assert read(guest, getter) is None
    assert read(guest, "is_details_view", folder_path="~/Removed") is False


def test_several_files_stay_inside_a_folder_of_their_own(guest, tmp_path):
    guest.write_file("~/a.xlsx", "book")
    guest.write_file("~/a-S.csv", "sheet")
    outside = str(tmp_path / "outside.csv")
    look = Look(guest)
    paths = ["~/a.xlsx", "~/a-S.csv", "~/a-S.csv"]
    book = guest_files(look, path=paths, dest=["a.xlsx", "../../a-S.csv", outside])
    assert book.read_text() == "book"
    assert len(list(book.parent.glob("file-*"))) == 3
    del look
    assert not book.parent.exists()


def test_rules_and_golden_files_are_the_tasks_own(guest):
    guest.write_file("~/gold.txt", "gold")
    assert read(guest, "rule", rules={"expected": 1}) == {"expected": 1}
    assert read(guest, "cloud_file", path="gold.txt", dest="other.txt") == b"gold"
    rules = {"relativeTime": {"from": "this month"}, "expected": {"a": 1, "time": "{Year}"}}
    expected = read(guest, "rule_relativeTime", rules=rules)["expected"]
    assert expected == {"a": 1, "time": str(date.today().year)}
    assert rules["expected"]["time"] == "{Year}"


@pytest.mark.parametrize(
    ("phrase", "today", "day"),
    [
        ("next Monday", date(2024, 8, 5), "Mon 12 Aug 2024"),
        ("next Monday", date(2024, 8, 4), "Mon 5 Aug 2024"),
        ("first monday four months later", date(2024, 8, 20), "Mon 2 Dec 2024"),
        ("5th next month", date(2024, 12, 31), "Sun 5 Jan 2025"),
    ],
)
def test_relative_days(phrase, today, day):
    assert spell_day("{DoW} {DayD} {Month} {Year}", phrase, today) == day
