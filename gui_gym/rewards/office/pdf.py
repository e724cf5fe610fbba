"""A PDF's pages and text.

PDFium reads text over ten times as fast as pypdf, but has no limits and cannot be interrupted. So
pypdf measures a file before PDFium sees it.
"""

import contextlib
import io
import re
import threading
from functools import cached_property
from typing import Any

import pypdfium2  # type: ignore[import-untyped]
from pypdf import PdfReader
from pypdf.errors import DependencyError, PyPdfError
from pypdf.generic import is_null_or_none

from gui_gym.rewards.office.files import Source, UnreadableError, parsing, read_bytes

MOST_PAGES = 2_000
MOST_DRAWING_BYTES = 16 << 20
"""The limit on what draws the pages. A form counts each time that it is placed."""

_ERRORS = (PyPdfError, DependencyError, pypdfium2.PdfiumError, AssertionError, AttributeError)
_PLACEMENT = re.compile(rb"(/[^\s/]++)\s++Do\b")
_HYPHEN_AT_LINE_END = "\ufffe"
_pdfium_lock = threading.Lock()
"""No two threads may be in PDFium at once, even for different files."""


class Pdf:
    """A PDF file."""

    def __init__(self, source: Source) -> None:
        self._source, self._content = source, read_bytes(source)
        self._form_sizes: dict[int, int] = {}
        with parsing(source, *_ERRORS):
            self._pages = PdfReader(io.BytesIO(self._content)).pages
            self.page_count = len(self._pages)
        if self.page_count > MOST_PAGES:
            raise UnreadableError(source, f"it has over {MOST_PAGES:,} pages")

    @cached_property
    def page_sizes(self) -> list[tuple[float, float]]:
        """Each page's width and height, in points."""
        with parsing(self._source, *_ERRORS):
            return [(page.mediabox.width, page.mediabox.height) for page in self._pages]

    @cached_property
    def text(self) -> str:
        """The words of all pages, with single spaces between them."""
        with parsing(self._source, *_ERRORS):
            self._require_modest()
            with _pdfium_lock, contextlib.closing(pypdfium2.PdfDocument(self._content)) as document:
                if len(document) != self.page_count:
                    raise UnreadableError(self._source, "its list of pages is broken")
                text = " ".join(map(_text_of, document))
        return " ".join(text.replace(_HYPHEN_AT_LINE_END, "- ").split())

    def _require_modest(self) -> None:
        size = 0
        for page in self._pages:
            drawing = _entry(page, "/Contents")
            for stream in drawing if isinstance(drawing, list) else [drawing]:
                if not is_null_or_none(stream):
                    size = self._add(size, stream.get_object(), page)

    def _add(self, size: int, stream: Any, owner: Any) -> int:
        """Return `size` plus that of a stream, and of the forms that it places."""
        drawing = stream.get_data()
        size += len(drawing)
        objects = _entry(_entry(owner, "/Resources"), "/XObject")
        for name in _PLACEMENT.findall(drawing) if objects and size <= MOST_DRAWING_BYTES else ():
            if _entry(form := _entry(objects, name.decode("latin-1")), "/Subtype") == "/Form":
                if id(form) not in self._form_sizes:
                    own = form if "/Resources" in form else owner
                    self._form_sizes[id(form)] = self._add(0, form, own)
                size += self._form_sizes[id(form)]
        if size > MOST_DRAWING_BYTES:
            cause = f"its pages hold over {MOST_DRAWING_BYTES >> 20} MB"
            raise UnreadableError(self._source, cause)
        return size


def _entry(dictionary: Any, key: str) -> Any:
    """Unlike `get`, this follows a reference."""
    return dictionary[key] if isinstance(dictionary, dict) and key in dictionary else None


def _text_of(page: Any) -> str:
    with contextlib.closing(page), contextlib.closing(page.get_textpage()) as text:
        return str(text.get_text_range())
