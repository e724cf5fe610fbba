"""Metrics of PDF files, and of zip files, which may hold them."""

import io
import statistics
from typing import Any

from pypdf import PdfReader
from pypdf.errors import DependencyError, PyPdfError
from rapidfuzz import fuzz

from gui_gym.rewards.metrics.matching import matcher
from gui_gym.rewards.metrics.metric import Rules
from gui_gym.rewards.metrics.upstream import Quirk, graded
from gui_gym.rewards.office.files import Archive, Source, UnreadableError, parsing, read_bytes

MOST_PAGES = 2_000
MOST_DRAWING_BYTES = 16 << 20

_ALIKE = 0.95
_PDF_ERRORS = (PyPdfError, DependencyError, AssertionError, AttributeError)


def pdf_pages(source: Source) -> Any:
    """Return a PDF's pages, or raise `UnreadableError`."""
    with parsing(source, *_PDF_ERRORS):
        pages = PdfReader(io.BytesIO(read_bytes(source))).pages
        if len(pages) > MOST_PAGES:
            raise UnreadableError(source, f"it has over {MOST_PAGES:,} pages")
        return pages


def pdf_text(source: Source) -> str:
    """Return a PDF's words, with single spaces between them."""
    texts, size = [], 0
    with parsing(source, *_PDF_ERRORS):
        for page in pdf_pages(source):
            drawing = page.get_contents()
            size += 0 if drawing is None else len(drawing.get_data())
            if size > MOST_DRAWING_BYTES:
                raise UnreadableError(source, f"its pages hold over {MOST_DRAWING_BYTES >> 20} MB")
            texts.append(page.extract_text())
    return " ".join(" ".join(texts).split())


def _likeness(result: Source, golden: Source) -> float:
    return fuzz.ratio(pdf_text(result), pdf_text(golden)) / 100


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
            pdf_text(other)
            likenesses.append(0)
    return graded(statistics.fmean(likenesses), min(likenesses) >= _ALIKE)


def page_count(result: Source, rules: Rules) -> bool:
    """The number of pages stands in `relation` to `ref_value`."""
    matches = matcher({"method": rules["relation"], "ref": rules["ref_value"]})
    return matches(len(pdf_pages(result)))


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
