"""Metrics of LibreOffice itself: its `registrymodifications.xcu` and its window."""

from gui_gym.errors import BackendError
from gui_gym.rewards.metrics.metric import Rules, measured
from gui_gym.rewards.metrics.upstream import Quirk
from gui_gym.rewards.office.files import Source, UnreadableError, read_bytes
from gui_gym.rewards.office.package import find_all, parse_xml, text_at

_REGISTRY = "{http://openoffice.org/2001/registry}"


def _preference(source: Source, key: str) -> str | None:
    preferences = {
        f"{item.get(_REGISTRY + 'path')}/{each.get(_REGISTRY + 'name')}": text_at(each, "value")
        for item in find_all(parse_xml(read_bytes(source), source), "item")
        for each in find_all(item, "prop")
    }
    return preferences.get(f"/org.openoffice.Office.{key}")


def has_preference(result: Source, rules: Rules, *, key: str, rule: str) -> bool:
    """A preference has the value of one rule."""
    return str(rules[rule]) == _preference(result, key)


def is_off(result: Source, *, key: str) -> bool:
    """A preference was switched off."""
    return _preference(result, key) == "false"


def shows_slide_pane(result: str | None) -> bool:
    """The accessibility tree has Impress's list of slides."""
    content = measured(result, str).encode(errors="replace")
    try:
        frames = find_all(parse_xml(content, content), ".//document-frame")
    except UnreadableError as error:
        raise BackendError(f"the accessibility tree is garbled: {error.cause}") from error
    return not Quirk.OLD_TREE.applies and any(x.get("name") == "Slides View" for x in frames)
