"""The metrics of Windows Agent Arena and OSWorld, by the names that their task files use."""

from collections.abc import Mapping, Sequence
from typing import Any

from gui_gym.rewards.metrics.metric import Metric, Part
from gui_gym.rewards.metrics.upstream import Quirk, upstream_rules
from gui_gym.rewards.office.files import Source

__all__ = ["METRICS", "Metric", "Part", "Quirk", "compare_table", "upstream_rules"]

_VLC_SETTINGS = {
    "check_qt_bgcone": ("qt-bgcone", "1"),
    "check_qt_max_volume": ("qt-max-volume", "125"),
    "check_qt_minimal_view": ("qt-minimal-view", "0"),
    "check_qt_video_resize": ("qt-video-autoresize", "1"),
    "check_one_instance_when_started_from_file": ("one-instance-when-started-from-file", "1"),
}

METRICS: dict[str, Metric] = {
    "exact_match": Metric("values:equal"),
    "check_include_exclude": Metric("values:includes", parts="include"),
    "is_extension_installed": Metric("values:contains"),
    "check_direct_json_object": Metric("values:has_entries", parts="expected"),
    "check_gnome_favorite_apps": Metric("values:same_printed_names"),
    "check_moved_jpgs": Metric("values:same_children"),
    "check_text_enlarged": Metric("values:is_enlarged"),
    "is_utc_0": Metric("values:is_utc"),
    "compare_text_file": Metric("values:same_text"),
    "compare_csv": Metric("values:same_lines"),
    "check_json_settings": Metric("settings:has_settings", parts="expected"),
    "check_json_keybindings": Metric("settings:has_keybinding"),
    **{
        name: Metric("settings:vlc_setting", key=key, default=default)
        for name, (key, default) in _VLC_SETTINGS.items()
    },
    "check_global_key_play_pause": Metric("settings:vlc_hotkey"),
    "check_qt_slider_colours": Metric("settings:vlc_slider"),
    "is_vlc_recordings_folder": Metric("settings:vlc_recordings"),
    "vis_vlc_recordings_folder": Metric("settings:vlc_recordings"),  # So spelt in WAA's guide.
    "is_expected_active_tab": Metric("browser:active_tab"),
    "is_expected_tabs": Metric("browser:open_tabs"),
    "is_expected_bookmarks": Metric("browser:bookmarked"),
    "is_cookie_deleted": Metric("browser:no_cookies"),
    "check_history_deleted": Metric("browser:no_visits"),
    "check_enabled_experiments": Metric("browser:experiments"),
    "check_font_size": Metric("browser:font_size", includes_min=False),
    "check_edge_font_size": Metric("browser:font_size", includes_min=True),
    "is_shortcut_on_desktop": Metric("browser:shortcut"),
    "is_url_shortcut_on_desktop": Metric("browser:shortcut"),
    "is_added_to_steam_cart": Metric("browser:page_has", parts="items"),
    "compare_images": Metric("pictures:same_image"),
    "compare_videos": Metric("media:same_video"),
    "compare_audios": Metric("media:same_audio"),
    "compare_pdfs": Metric("pages:same_pdfs"),
    "check_pdf_pages": Metric("pages:page_count"),
    "compare_zip_files": Metric("pages:same_archive"),
    "compare_table": Metric("table:compare", parts="rules"),
    "compare_docx_files": Metric("writer:same_text"),
    "compare_docx_lines": Metric("writer:same_lines"),
    "compare_docx_tables": Metric("writer:same_tables"),
    "compare_contains_image": Metric("writer:same_graphics"),
    "check_highlighted_words": Metric("writer:no_yellow"),
    "contains_page_break": Metric("writer:has_page_break"),
    "has_page_numbers_in_footers": Metric("writer:has_page_numbers"),
    "compare_line_spacing": Metric("typography:same_line_spacing"),
    "check_tabstops": Metric("typography:same_tab_stops"),
    "is_first_line_centered": Metric("typography:is_centered"),
    "compare_font_names": Metric("typography:all_in_font"),
    "compare_subscript_contains": Metric("typography:same_subscripts"),
    "compare_highlighted_text": Metric("typography:same_highlights"),
    "check_italic_font_size_14": Metric("typography:italics_sized", size=14),
    "evaluate_strike_through_last_paragraph": Metric("typography:last_struck"),
    "evaluate_colored_words_in_tables": Metric("typography:vowels_red"),
    "compare_pptx_files": Metric("decks:same_deck"),
    "check_slide_orientation_Portrait": Metric("impress:is_portrait"),
    "check_transition": Metric("impress:has_transition"),
    "check_image_stretch_and_center": Metric("impress:picture_fills_slide"),
    "evaluate_presentation_fill_to_rgb_distance": Metric("impress:backgrounds_near"),
    "check_page_number_colors": Metric("impress:page_number_color"),
    "check_left_panel": Metric("preferences:shows_slide_pane"),
    "find_default_font": Metric(
        "preferences:has_preference", key="Writer/DefaultFont/Standard", rule="font_name"
    ),
    "check_auto_saving_time": Metric(
        "preferences:has_preference",
        key="Common/Save/Document/AutoSaveTimeIntervall",
        rule="minutes",
    ),
    "check_presenter_console_disable": Metric(
        "preferences:is_off", key="Impress/Misc/Start/EnablePresenterScreen"
    ),
}
"""Every metric. Each loads its libraries when it is first called or checked."""


def compare_table(
    result: Source, expected: Source = None, *, rules: Sequence[Mapping[str, Any]]
) -> float:
    """Return 1.0 if every rule holds for the xlsx file `result`, else 0.0.

    A missing or corrupt result scores 0. A bad rule or expected file raises `TaskError`.
    docs/evaluators.md lists the rules.
    """
    return METRICS["compare_table"](result, expected, rules=rules)
