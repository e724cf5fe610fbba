"""Metrics of plain values: a command's output, a listing, a text file."""

import codecs
import collections
import json
import re
from typing import Any

from gui_gym.errors import BackendError, TaskError
from gui_gym.rewards.metrics.metric import Rules, choose, measured
from gui_gym.rewards.metrics.upstream import Quirk
from gui_gym.rewards.office.files import Source, parsing, read_bytes, read_text


def equal(result: object, rules: Rules) -> bool:
    """The value is `expected`, by Python's equality."""
    return bool(result == rules["expected"])


def _has_whole(text: str, part: str) -> bool:
    """Whether `part` is in `text` other than as a piece of a longer number or name."""
    if Quirk.SUBSTRINGS.applies:
        return part in text
    before = r"(?<![^\W_])" if part[:1].isalnum() else ""
    after = r"(?!\.?[^\W_])" if part[-1:].isalnum() else ""
    return re.search(before + re.escape(part) + after, text, re.ASCII) is not None


def includes(result: str | None, rules: Rules) -> bool:
    """The text has all of `include` and none of `exclude`."""
    wanted, unwanted = rules.typed("include", list, []), rules.typed("exclude", list, [])
    if not wanted and not unwanted:
        raise TaskError(f"the rule {rules!r:.200} needs 'include' or 'exclude'")
    text = measured(result, str)
    return all(_has_whole(text, each) for each in wanted) and not any(x in text for x in unwanted)


def contains(result: str | None, rules: Rules) -> bool:
    """The text has `expected`, or lacks it."""
    key = choose("type", rules["type"], {"contain": "include", "not_contain": "exclude"})
    return includes(result, Rules({key: [rules.typed("expected", str)]}))


def has_entries(result: dict[str, Any] | str | None, rules: Rules) -> bool:
    """The object has each entry of `expected`; with `expect_in_result`, something of each."""
    wanted = rules.typed("expected", dict)
    if isinstance(result, str):
        with parsing(None):
            result = json.loads(result.replace("'", '"'))
    entries = measured(result, dict)
    if not rules.get("expect_in_result"):
        return all(entries.get(key) == value for key, value in wanted.items())
    return all(
        any(
            each in (entries.get(key) or ())
            for each in ([value] if isinstance(value, str) else value)
        )
        for key, value in wanted.items()
    )


def same_printed_names(result: str | None, rules: Rules) -> bool:
    """A printed list of quoted names has those of `expected`, in any order."""
    wanted = collections.Counter(rules.typed("expected", list))
    return collections.Counter(re.findall(r"'([^']*)'", measured(result, str))) == wanted


def same_children(result: dict[str, Any] | None, rules: Rules) -> bool:
    """A folder holds the names of `expected`, and no others."""
    wanted = collections.Counter(rules.typed("expected", list))
    children = measured(result, dict).get("children", ())
    return collections.Counter(child.get("name") for child in children) == wanted


def is_enlarged(result: str | None) -> bool:
    """The printed scaling factor is above 1."""
    try:
        return float(measured(result, str)) > 1
    except ValueError as error:
        raise BackendError(f"the guest printed no scaling factor, but {result!r:.80}") from error


def is_utc(result: str | None) -> bool:
    """`timedatectl` gives the time zone's offset as 0."""
    offset = re.search(r"Time zone:.*([-+]\d{4})\)\s*$", measured(result, str), re.MULTILINE)
    if not offset:
        raise BackendError(f"the guest printed no time zone, but {result!r:.80}")
    return offset[1] == "+0000"


def _text(source: Source, ignore_case: bool) -> str:
    has_mark = Quirk.BYTE_ORDER_MARK.applies and read_bytes(source).startswith(codecs.BOM_UTF8)
    text = "\ufeff" * has_mark + read_text(source)
    return text.lower() if ignore_case else text


def same_text(
    result: Source, golden: Source, *, ignore_blanks: bool = False, ignore_case: bool = False
) -> bool:
    """Two text files are equal."""
    one, other = _text(result, ignore_case), _text(golden, ignore_case)
    return one.split() == other.split() if ignore_blanks else one == other


def same_lines(
    result: Source, golden: Source | list[Source], *, strict: bool = True, ignore_case: bool = False
) -> bool:
    """A text file has the lines of the golden one, or of one of several."""

    def lines(source: Source) -> list[str]:
        return [x if strict else x.strip() for x in _text(source, ignore_case).splitlines()]

    goldens = [lines(each) for each in (golden if isinstance(golden, list) else [golden])]
    return lines(result[0] if isinstance(result, list) else result) in goldens
