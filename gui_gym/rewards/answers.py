"""Comparing an agent's answer with the expected number, text or date. Answers are only data."""

import re
import unicodedata
from datetime import date, datetime
from decimal import Decimal

from gui_gym.errors import TaskError

Expected = int | float | Decimal | str | date

_LONGEST_ANSWER = 2_000
"""Beyond the length of an expected text. A longer answer is wrong without being read."""

_NUMBER = re.compile(
    r"(?P<sign>[-+]?)(?P<currency>[$€£¥] ?)?(?P<inner_sign>-?)"
    r"(?P<digits>(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)(?P<unit> ?[%$€£¥])?",
    re.ASCII,
)
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b")
_DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_DAY_AND_MONTH_FORMATS = ("%m/%d/%Y", "%d/%m/%Y")
_QUOTES = {'""', "''", "``", "“”", "\u2018\u2019"}


def answer_matches(answer: str, expected: Expected, *, tolerance: float = 0.0) -> bool:
    """Whether the whole answer is the expected value, read as a value of that type.

    Case, spacing, surrounding quotes and a final full stop are ignored. A number may have a
    currency or percent sign and thousands commas, and may be off by `tolerance`.
    """
    if isinstance(expected, bool) or not isinstance(expected, Expected):
        raise TaskError(f"an expected answer must be a number, text or date, got {expected!r}")
    if isinstance(expected, str):
        if not _plain(expected):
            raise TaskError("an expected answer must not be empty: saying nothing would pass")
        return len(answer) <= len(expected) + _LONGEST_ANSWER and _plain(answer) == _plain(expected)
    if isinstance(expected, date):
        return parse_date(answer) == date(expected.year, expected.month, expected.day)
    # 15 digits is all that a float holds; beyond them lies the noise of 0.1 + 0.2.
    wanted = Decimal(f"{expected:.15g}" if isinstance(expected, float) else expected)
    if not wanted.is_finite():
        raise TaskError(f"an expected number must be finite, got {expected!r}")
    number = parse_number(answer)
    return number is not None and abs(number - wanted) <= Decimal(str(tolerance))


def parse_number(answer: str) -> Decimal | None:
    """Return the one number that the answer is, such as `-$1,200.50`, or None."""
    match = _NUMBER.fullmatch(_plain(answer)) if len(answer) <= _LONGEST_ANSWER else None
    if (
        not match
        or (match["sign"] and match["inner_sign"])
        or (match["currency"] and match["unit"])
    ):
        return None
    return Decimal(match["sign"] + match["inner_sign"] + match["digits"].replace(",", ""))


def parse_date(answer: str) -> date | None:
    """Return the one date that the answer is, or None. `03/04/2024` could be two, so is none."""
    if len(answer) > _LONGEST_ANSWER:
        return None
    text = " ".join(_ORDINAL.sub("", _plain(answer)).replace(",", " ").split())
    readings = set()
    for pattern in (*_DATE_FORMATS, *_DAY_AND_MONTH_FORMATS):
        try:
            readings.add(datetime.strptime(text, pattern).date())
        except ValueError:
            continue
    return readings.pop() if len(readings) == 1 else None


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFC", text).replace("\u2212", "-")
    text = " ".join(text.casefold().split()).removesuffix(".")
    if len(text) > 1 and text[0] + text[-1] in _QUOTES:
        text = text[1:-1].strip().removesuffix(".")
    return text
