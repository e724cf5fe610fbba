"""Metrics of the settings files of VS Code and VLC."""

import json
import re
from typing import Any

from gui_gym.rewards.metrics.metric import Rules, choose
from gui_gym.rewards.metrics.upstream import Quirk
from gui_gym.rewards.office.files import Source, parsing, read_text

_STRING = r'("(?:\\.|[^"\\])*+"?)'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*+[]}])", re.DOTALL)
# The settings page removes a setting that is given its default value.
_VS_CODE_DEFAULTS = {"files.autoSaveDelay": 1000}
_VLC_SLIDER = "153;210;153;20;210;20;255;199;15;245;39;29"
_BLACKISH = 100


def _vs_code_json(source: Source, header: str = "") -> Any:
    text = read_text(source)
    if Quirk.STRICT_SETTINGS.applies:
        text = re.sub(header, "", text)
    else:
        text = _LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text))
    with parsing(source):
        return json.loads(text)


def _covers(found: object, wanted: object) -> bool:
    if not isinstance(found, dict) or not isinstance(wanted, dict):
        return found == wanted
    return all(key in found and _covers(found[key], value) for key, value in wanted.items())


def has_settings(result: Source, rules: Rules) -> bool:
    """`settings.json` has each entry of `expected`."""
    wanted, found = rules.typed("expected", dict), _vs_code_json(result)
    if not isinstance(found, dict):
        return False
    if Quirk.STRICT_SETTINGS.applies:
        return all(key in found and found[key] == value for key, value in wanted.items())
    return _covers(_VS_CODE_DEFAULTS | found, wanted)


def has_keybinding(result: Source, rules: Rules) -> bool:
    """`keybindings.json` lists `expected`."""
    wanted, found = rules["expected"], _vs_code_json(result, header=r"\A//.*")
    return isinstance(found, list) and wanted in found


def _vlc_value(source: Source, key: str, default: str) -> str:
    start = "#?" if Quirk.VLC_DEFAULTS.applies else ""
    values = re.findall(rf"^{start}{re.escape(key)}=(.*)", read_text(source), re.MULTILINE)
    return str(values[-1]).strip() if values else default


def vlc_setting(result: Source, rules: Rules, *, key: str, default: str) -> bool:
    """`vlcrc` gives `key` the value of the rule `expected_<key>`, or of the rule `<key>`."""
    wanted = rules[key if key in rules else "expected_" + key.replace("-", "_")]
    if key == "qt-video-autoresize" and Quirk.VLC_DEFAULTS.applies:
        default = "0"
    return _vlc_value(result, key, default) == str(wanted)


def vlc_hotkey(result: Source, rules: Rules) -> bool:
    """A global key for play and pause is set, or is not."""
    wanted = str(rules["expected_global_key_play_pause"])
    return ("1" if _vlc_value(result, "global-key-play-pause", "") else "0") == wanted


def vlc_slider(result: Source, rules: Rules) -> bool:
    """The volume slider has the given colours, or dark ones."""
    is_exact = choose("type", rules["type"], {"match": True, "blackish": False})
    colors = _vlc_value(result, "qt-slider-colours", _VLC_SLIDER)
    if is_exact:
        return colors == rules.typed("expected_qt_slider_colours", str)
    with parsing(result):
        return all(int(channel) < _BLACKISH for channel in colors.split(";"))


def vlc_recordings(result: Source, rules: Rules) -> bool:
    """Recordings go to `recording_file_path`."""
    return rules.typed("recording_file_path", str) == _vlc_value(result, "input-record-path", "")
