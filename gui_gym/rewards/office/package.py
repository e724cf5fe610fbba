"""The XML parts of an office file and the links between them."""

import functools
import posixpath
from collections.abc import Callable
from typing import Protocol

from lxml import etree

from gui_gym.rewards.office.files import Archive, Source, UnreadableError, parsing

MOST_MARKUP = 8_000_000
"""The limit on the tags and attributes of a file's XML: about a million cells."""

LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"

Node = etree._Element


def parse_xml(content: bytes, source: Source) -> Node:
    """Parse XML that may be hostile. Office files have no DTD, so one that does is refused."""
    _add_markup(0, content, source)
    return _root_of(content, source)


def _add_markup(total: int, content: bytes, source: Source) -> int:
    """Count tags and attributes, each of which takes over 100 bytes once it is parsed."""
    total += content.count(b"<") + content.count(b"=")
    if total > MOST_MARKUP:
        raise UnreadableError(source, f"it has over {MOST_MARKUP:,} XML tags and attributes")
    return total


def _root_of(content: bytes, source: Source) -> Node:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    with parsing(source):
        root = etree.fromstring(content, parser)
    if root.getroottree().docinfo.doctype:
        raise UnreadableError(source, "its XML declares a DTD")
    return root


@functools.lru_cache(maxsize=512)
def _in_any_namespace(path: str) -> str:
    return "/".join(step if step in ("", ".", "*") else "{*}" + step for step in path.split("/"))


def find(node: Node | None, path: str) -> Node | None:
    """Return the first match of a path of names without prefixes, such as `rPr/sz`."""
    if node is None:
        return None
    if "/" not in path:
        return next(node.iterchildren(_in_any_namespace(path)), None)
    return node.find(_in_any_namespace(path))


def find_all(node: Node | None, path: str) -> list[Node]:
    """Return every match of a path of names without prefixes."""
    if node is None:
        return []
    if "/" not in path:
        return list(node.iterchildren(_in_any_namespace(path)))
    return node.findall(_in_any_namespace(path))


def attribute(node: Node | None, path: str, name: str = "val", default: str = "") -> str:
    """Return an attribute of the first match of `path`."""
    found = find(node, path)
    return default if found is None else found.get(name, default)


def text_at(node: Node | None, path: str) -> str:
    """Return the joined text of every match of `path`."""
    return "".join(each.text or "" for each in find_all(node, path))


def name_of(node: Node) -> str:
    """Return a node's tag without its namespace."""
    return _local_name(str(node.tag))


@functools.lru_cache(maxsize=2048)
def _local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def is_on(value: str | None) -> bool:
    """Read an XML boolean."""
    return value in ("1", "true", "on")


class Package(Archive):
    """An xlsx, docx, pptx or OpenDocument file."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._parsed: dict[str, Node] = {}
        self._links: dict[str, dict[str, tuple[str, str]]] = {}
        self._markup = 0

    def xml(self, part: str) -> Node:
        """Return a part's root."""
        if part not in self._parsed:
            content = self.read(part)
            self._markup = _add_markup(self._markup, content, self.source)
            self._parsed[part] = _root_of(content, self.source)
        return self._parsed[part]

    def main(self, root_name: str) -> str:
        """Return the name of the main part, whose root must be a `root_name`."""
        parts = self.linked("", "officeDocument")
        if not parts or name_of(self.xml(parts[0])) != root_name:
            raise UnreadableError(self.source, f"it is not an Office Open XML {root_name}")
        return parts[0]

    def linked(self, part: str, kind: str) -> list[str]:
        """Return the parts of one kind, such as `styles`, that `part` links to."""
        return [target for each, target in self._links_of(part).values() if each == kind]

    def linked_xml(self, part: str, kind: str) -> Node | None:
        """Return the root of the first linked part of a kind."""
        return next(map(self.xml, self.linked(part, kind)), None)

    def target(self, part: str, node: Node, name: str = "id") -> str:
        """Return the part, or the outside address, that a node of `part` refers to."""
        return self._links_of(part).get(node.get(LINK + name, ""), ("", ""))[1]

    def _links_of(self, part: str) -> dict[str, tuple[str, str]]:
        if part not in self._links:
            folder, name = posixpath.split(part)
            index = posixpath.join(folder, "_rels", f"{name}.rels")
            links = self._links[part] = {}
            for link in self.xml(index) if index in self.members else ():
                target = link.get("Target", "")
                if link.get("TargetMode") != "External":
                    target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
                links[link.get("Id", "")] = (posixpath.basename(link.get("Type", "")), target)
        return self._links[part]


class _Reader(Protocol):
    package: Package


def parsed[R: _Reader, T](read: Callable[[R], T]) -> functools.cached_property[T]:
    """Make a property that is read once, on demand, and blames the file if it is malformed."""

    @functools.wraps(read)
    def guarded(reader: R) -> T:
        with parsing(reader.package.source):
            return read(reader)

    return functools.cached_property(guarded)
