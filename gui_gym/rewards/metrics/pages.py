"""Metrics of PDF files, and of zip files, which may hold them."""

import statistics

from gui_gym.rewards.metrics.likeness import likeness
from gui_gym.rewards.metrics.matching import matcher
from gui_gym.rewards.metrics.metric import Rules
from gui_gym.rewards.metrics.upstream import Quirk, graded
from gui_gym.rewards.office.files import Archive, Source, UnreadableError
from gui_gym.rewards.office.pdf import Pdf

_ALIKE = 0.95


def _likeness(result: Source, golden: Source) -> float:
    return likeness(*((each, Pdf(each).text) for each in (result, golden)))


def same_pdfs(result: Source | list[Source], golden: Source | list[Source]) -> float:
    """A PDF has the golden one's text, or each of a list has that of its counterpart."""
    goldens = golden if isinstance(golden, list) else [golden]
    results = [*(result if isinstance(result, list) else [result]), *[None] * len(goldens)]
    likenesses = []
    for one, other in zip(results, goldens, strict=False):
        try:
            likenesses.append(_likeness(one, other))
        except UnreadableError as error:
            if error.source is other or not Quirk.RAW_SIMILARITY.applies:
                raise
            _likeness(other, other)
            likenesses.append(0)
    return graded(statistics.fmean(likenesses), min(likenesses) >= _ALIKE)


def page_count(result: Source, rules: Rules) -> bool:
    """The number of pages stands in `relation` to `ref_value`."""
    matches = matcher({"method": rules["relation"], "ref": rules["ref_value"]})
    return matches(Pdf(result).page_count)


def same_archive(result: Source, golden: Source) -> bool:
    """Two zip files hold the same names and bytes. PDFs among them need only the same text."""
    one, other = Archive(result), Archive(golden)
    if one.members.keys() != other.members.keys():
        return False
    return all(
        left == right or (name.lower().endswith(".pdf") and _likeness(left, right) >= _ALIKE)
        for name in other.members
        for left, right in [(one.read(name), other.read(name))]
    )
