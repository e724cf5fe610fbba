"""Metrics of what a text document says and holds."""

import collections
from collections.abc import Iterable, Iterator

from gui_gym.rewards.metrics.likeness import likeness
from gui_gym.rewards.metrics.metric import Rules
from gui_gym.rewards.metrics.upstream import Quirk
from gui_gym.rewards.office.document import Document
from gui_gym.rewards.office.files import Source
from gui_gym.rewards.office.package import Node, Package, find_all, name_of
from gui_gym.rewards.office.text import Paragraph, Run

_ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
_TEXT, _STYLE, _FORMAT = (_ODF % name for name in ("text", "style", "xsl-fo-compatible"))
_ODF_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}


def runs_of(*paragraphs: Paragraph) -> list[Run]:
    """Return the runs whose formatting counts."""
    runs = [run for paragraph in paragraphs for run in paragraph.runs]
    return [run for run in runs if not run.within] if Quirk.UNREAD_RUNS.applies else runs


def text_of(paragraph: Paragraph) -> str:
    """Return the text that counts."""
    if not Quirk.UNREAD_RUNS.applies:
        return paragraph.text
    return "".join(run.text for run in paragraph.runs if run.within in ("", "hyperlink"))


def run_pairs(one: Document, other: Document) -> Iterator[tuple[Run, Run]]:
    """Pair runs by position, as upstream does."""
    for pair in zip(one.paragraphs, other.paragraphs, strict=False):
        yield from zip(*map(runs_of, pair), strict=False)


def same_words(one: Document, other: Document) -> bool:
    """Whether two documents' own paragraphs have the same words."""
    return _words(map(text_of, one.paragraphs)) == _words(map(text_of, other.paragraphs))


def _words(texts: Iterable[str]) -> str:
    return " ".join(" ".join(texts).split())


def _content(source: Source | Package) -> Document:
    return Document(source, with_styles=False)


def _odf_text(node: Node, depth: int = 0) -> str:
    pieces = [node.text or ""]
    for child in node:
        name = name_of(child)
        if Quirk.UNREAD_RUNS.applies:
            pieces.append(_odf_text(child, 1) if name == "span" and not depth else "")
        elif name in _ODF_SPACES:
            pieces.append(_ODF_SPACES[name])
        elif name in ("span", "a"):
            pieces.append(_odf_text(child))
        pieces.append(child.tail or "")
    return "".join(pieces)


def _read(source: Source) -> tuple[str, list[str]]:
    """Return a file's format and the text of its paragraphs."""
    if "content.xml" not in (package := Package(source)).members:
        return "docx", [text_of(paragraph) for paragraph in _content(package).paragraphs]
    kinds = ("p",) if Quirk.UNREAD_RUNS.applies else ("p", "h")
    nodes = package.xml("content.xml").iter(*(_TEXT + kind for kind in kinds))
    return "odt", [_odf_text(node) for node in nodes]


def same_text(
    result: Source,
    golden: Source,
    *,
    ignore_blanks: bool = True,
    ignore_case: bool = False,
    ignore_order: bool = False,
    content_only: bool = False,
) -> float:
    """Two docx files, or two odt files, have the same text. `content_only` gives their ratio."""
    formats, texts = zip(_read(result), _read(golden), strict=True)
    if formats[0] != formats[1]:
        return 0
    one, other = (
        [text.lower() if ignore_case else text for text in (sorted(each) if ignore_order else each)]
        for each in texts
    )
    if content_only:
        return likeness((result, _words(one)), (golden, _words(other)))
    return _words(one) == _words(other) if ignore_blanks else one == other


def same_lines(result: Source, golden: Source) -> bool:
    """Two documents have the same lines, in any order."""
    one, other = (
        collections.Counter(filter(None, map(str.strip, _read(each)[1])))
        for each in (result, golden)
    )
    return one.keys() == other.keys() if Quirk.LINES_AS_SET.applies else one == other


def table_texts(document: Document) -> list[list[list[str]]]:
    """Return the stripped text of every table's cells."""
    return [
        [["\n".join(map(text_of, cell)).strip() for cell in row] for row in table.rows]
        for table in document.tables
    ]


def same_tables(result: Source, golden: Source) -> bool:
    """Two documents have the same tables."""
    return table_texts(_content(result)) == table_texts(_content(golden))


def same_graphics(result: Source, golden: Source) -> bool:
    """Two documents have as many pictures and drawings."""
    documents = _content(result), _content(golden)
    if Quirk.RUN_BY_RUN.applies:
        return all(bool(a.graphics) == bool(b.graphics) for a, b in run_pairs(*documents))
    one, other = (sum(run.graphics for run in runs_of(*x.all_paragraphs)) for x in documents)
    return one == other


def no_yellow(result: Source, golden: Source) -> bool:
    """An odt file has the golden one's text, and none of it is highlighted in yellow."""
    if not same_text(result, golden):
        return False
    content = Package(result).xml("content.xml")
    yellow = {
        style.get(_STYLE + "name")
        for style in find_all(content, "automatic-styles/*")
        for properties in find_all(style, "text-properties")
        if properties.get(_FORMAT + "background-color", "").lower() == "#ffff00"
    }
    kinds = ("span",) if Quirk.UNREAD_HIGHLIGHTS.applies else ("span", "p", "h")
    return not any(
        node.get(_TEXT + "style-name") in yellow
        and (name_of(node) == "span" or node.text or any(child.tail for child in node))
        for node in content.iter(*(_TEXT + kind for kind in kinds))
    )


def has_page_break(result: Source, rules: Rules | None = None) -> bool:
    """The document has a page break, or `page_break_count` of them."""
    paragraphs = _content(result).paragraphs
    count = sum(run.page_breaks for run in runs_of(*paragraphs))
    if not Quirk.DIRECT_FORMATTING.applies:
        count += sum(bool(each.direct.get("page_break_before")) for each in paragraphs[1:])
    return count > 0 and count == (rules or Rules()).get("page_break_count", count)


def has_page_numbers(result: Source) -> bool:
    """Each section's footer has the page number."""
    footers = [section.footer for section in _content(result).sections]
    if Quirk.ANY_DIGIT.applies:
        return all(footer and any(map(str.isdigit, text_of(footer[0]))) for footer in footers)
    return all(any("PAGE" in each.fields for each in footer) for footer in footers or [()])
