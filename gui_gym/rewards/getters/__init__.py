"""The getters of Windows Agent Arena and OSWorld, by the names that their task files use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, Any, NamedTuple

from pydantic import PlainValidator, ValidationInfo

from gui_gym.config import unknown
from gui_gym.errors import ConfigError
from gui_gym.rewards.getters import files, given, pictures, profile, system, tabs
from gui_gym.rewards.getters.files import spelt
from gui_gym.rewards.getters.look import Look
from gui_gym.rewards.getters.profile import CHROME, EDGE
from gui_gym.rewards.getters.spec import Loading, arguments_for

__all__ = ["GETTERS", "Getter", "Look", "Reading", "When", "WrittenReading"]

_PROFILE_LAG = 11.0
"""Chromium writes a changed profile file within 10 s, and shows no sign of one being due."""


class When(IntEnum):
    """How often a getter may be read."""

    GIVEN = 0
    """It does not depend on the agent, so it is read once, at reset."""

    EVERY_STEP = 1
    RESET_AND_END = 2
    """It is slow, or runs the task's own command."""

    END = 3
    """It changes the guest, or reads what `postconfig` makes."""


class Getter(NamedTuple):
    """`read(look, **parameters)`. Its keyword-only parameters are those of the task file."""

    read: Callable[..., Any]
    when: When = When.EVERY_STEP
    lag: float = 0.0
    """Seconds that the application may take to store what the agent did."""


def _all(
    when: When, readers: Mapping[str, Callable[..., Any]], lag: float = 0
) -> dict[str, Getter]:
    return {name: Getter(read, when, lag) for name, read in readers.items()}


def _number(holds: object) -> float:
    return float(bool(holds))


def _fonts(fonts: object) -> object:
    return fonts if isinstance(fonts, dict) else {"default_font_size": 16}


_GIVEN: dict[str, Callable[..., Any]] = {
    "rule": given.rule,
    "rule_relativeTime": given.dated_rule,
    "cloud_file": given.golden_files,
    "pdf_from_url": tabs.printed_page,
}
_QUICK: dict[str, Callable[..., Any]] = {
    "vm_file": files.guest_files,
    "vlc_config": files.file_at("~/AppData/Roaming/vlc/vlcrc", "~/.config/vlc/vlcrc"),
    "audio_in_slide": files.slide_audio,
    "list_directory": files.tree,
    "vm_file_exists_in_vm_folder": files.has_content,
    "vm_folder_exists_in_documents": files.folder_in_documents,
    "vm_file_exists_in_desktop": files.on_desktop,
    "is_file_desktop": files.on_desktop_spelt,
    "is_file_saved_desktop": files.desktop_file_says,
    "is_file_hidden": files.is_hidden,
    "all_png_file_names": files.lists_pngs,
    "is_all_docx_in_archive": files.documents_archived,
    "is_files_moved_downloads": files.downloads_moved,
    "shortcuts_on_desktop": files.shortcuts(".lnk", ".desktop"),
    "url_shortcuts_on_desktop": files.shortcuts(".url"),
    "system_notifications": system.registry_is(
        rf"{system.WINDOWS}\PushNotifications\ToastEnabled", 0
    ),
    "desktop_background": system.registry_is(r"HKCU\Control Panel\Desktop\WallPaper", ""),
    "storage_sense_run_frequency": system.storage_sense_days,
    "night_light_state": system.night_light,
    "vm_wallpaper": system.wallpaper,
    "vm_active_window_title": system.active_title,
    "cookie_data": CHROME.cookies,
    "cookie_data_for_edge": EDGE.cookies,
    "open_tabs_info": tabs.open_tabs,
    "active_url_from_accessTree": tabs.active_address,
    "active_tab_info": tabs.active_tab,
    "active_tab_url_parse": tabs.address_query,
    "url_dashPart": tabs.address_part,
}
_PROFILE: dict[str, Callable[..., Any]] = {
    "enable_do_not_track": CHROME.reads("enable_do_not_track", spelt),
    "enable_do_not_track_from_edge": EDGE.reads("enable_do_not_track", _number),
    "enable_enhanced_safety_browsing": CHROME.reads("safebrowsing.enhanced", spelt),
    "enable_enhanced_safety_browsing_from_edge": EDGE.reads(
        "edge.super_duper_secure_mode.enabled", _number
    ),
    "data_delete_automacally": profile.chrome_forgets_sites,
    "data_delete_automacally_from_edge": profile.edge_forgets_sites,
    "profile_name": CHROME.reads("profile.name"),
    "profile_name_from_edge": EDGE.reads("profile.name"),
    "chrome_font_size": CHROME.reads("webkit.webprefs", _fonts),
    "edge_font_size": EDGE.reads("webkit.webprefs", _fonts),
    "default_search_engine": CHROME.search_engine,
    "default_search_engine_from_edge": EDGE.search_engine,
    "bookmarks": CHROME.reads("roots", file="Default/Bookmarks"),
    "favorites": EDGE.reads("roots", file="Default/Bookmarks"),
    "history": CHROME.history,
    "history_for_edge": EDGE.history,
    "enabled_experiments": CHROME.reads("browser.enabled_labs_experiments", file="Local State"),
    "edge_home_page": EDGE.reads(
        "homepage", profile.bare_address, file="Default/Secure Preferences"
    ),
    "edge_default_download_folder": EDGE.reads("download.default_directory"),
}
_SLOW: dict[str, Callable[..., Any]] = {
    "vm_command_line": system.printed("stdout"),
    "vm_command_error": system.printed("stderr"),
    "zipped_folder_in_desktop": files.locked_archive,
    "vm_terminal_output": system.terminal_text,
    "accessibility_tree": system.accessibility_tree,
    "system_timezone": system.powershell("(Get-TimeZone).DisplayName"),
    "validate_pwa_installed": system.powershell(
        "(Get-AppxPackage).Name",
        lambda names: "app_installed" if "pwabuilder" in names.lower() else "app_not_installed",
    ),
    "is_details_view": system.in_details_view,
    "are_files_sorted_by_modified_time": system.sorted_by_date,
    "is_directory_read_only_for_user": system.read_only_for,
    "are_all_images_tagged": system.images_tagged,
    "check_if_timer_started": system.timer_runs,
    "check_if_world_clock_exists": system.has_world_clock,
    "vm_library_folders": system.library_folders,
}
_LAST: dict[str, Callable[..., Any]] = {
    "cache_file": files.kept_output,
    "page_info": tabs.page,
    "image_dimension_matches_input": pictures.has_size,
    "is_red_circle_present_on_canvas": pictures.has_red_circle,
}

GETTERS: dict[str, Getter] = {
    **_all(When.GIVEN, _GIVEN),
    **_all(When.EVERY_STEP, _QUICK),
    **_all(When.EVERY_STEP, _PROFILE, _PROFILE_LAG),
    **_all(When.RESET_AND_END, _SLOW),
    **_all(When.END, _LAST),
}
"""`None` from one says that the thing is absent. What it cannot measure raises `BackendError`."""


@dataclass(frozen=True, eq=False)
class Reading:
    """A getter with its parameters."""

    type: str
    arguments: Mapping[str, Any]

    @classmethod
    def of(cls, written: object, loading: Loading) -> Reading:
        """Check a task file's `{"type": ..., ...}`."""
        name = written.get("type") if isinstance(written, Mapping) else written
        if not isinstance(written, Mapping) or not isinstance(name, str) or name not in GETTERS:
            raise ConfigError(unknown("getter", name, GETTERS))
        parameters = {key: value for key, value in written.items() if key != "type"}
        return cls(name, arguments_for(GETTERS[name].read, parameters, loading))

    @property
    def when(self) -> When:
        """How often it may be read."""
        # Several files are a workbook and the CSV that `postconfig` exports from it.
        is_exported = self.type == "vm_file" and len(self.arguments["path"]) > 1
        return When.END if is_exported else GETTERS[self.type].when

    def __call__(self, look: Look) -> Any:
        return GETTERS[self.type].read(look, **self.arguments)


def _reading(written: object, info: ValidationInfo) -> Reading:
    assert isinstance(info.context, Loading)
    return Reading.of(written, info.context)


WrittenReading = Annotated[Reading, PlainValidator(_reading)]
