"""How alike two texts are."""

from rapidfuzz import fuzz

from gui_gym.rewards.office.files import Source, UnreadableError

MOST_CHARACTERS = 1_000_000
"""The work grows with the product of the two lengths."""


def likeness(*texts: tuple[Source, str]) -> float:
    """Return the ratio of two texts, from 0 to 1. Each comes with the file that it is from."""
    for source, text in texts:
        if len(text) > MOST_CHARACTERS:
            raise UnreadableError(source, f"it has over {MOST_CHARACTERS:,} characters to compare")
    (_, one), (_, other) = texts
    return fuzz.ratio(one, other) / 100
