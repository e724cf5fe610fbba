"""A pptx file's slides and shapes. Lengths are in EMU: 360,000 to the centimetre."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from gui_gym.rewards.office.colors import WHITE, Color
from gui_gym.rewards.office.drawing import Theme
from gui_gym.rewards.office.files import Source
from gui_gym.rewards.office.package import Node, Package, attribute, find, find_all, name_of, parsed
from gui_gym.rewards.office.text import Paragraph, Table

_KINDS = {
    "sp": "shape",
    "pic": "picture",
    "grpSp": "group",
    "cxnSp": "line",
    "graphicFrame": "frame",
}
_ON_MASTER = {"ctrTitle": "title", **{kind: kind for kind in ("title", "dt", "ftr", "sldNum")}}
_MASTER_STYLES = {"title": "titleStyle", "body": "bodyStyle"}


@dataclass(frozen=True)
class Shape:
    """Anything placed on a slide."""

    kind: str
    """`shape`, `freeform`, `picture`, `media`, `table`, `group`, `line` or `frame`."""
    name: str
    placeholder: str | None
    """`title`, `ctrTitle`, `body`, `sldNum`, ..., for a placeholder."""
    left: int
    top: int
    width: int
    height: int
    paragraphs: tuple[Paragraph, ...]
    fill: Color | None
    table: Table | None
    children: tuple[Shape, ...]
    image: str
    """A picture's part, for `Deck.package.read`."""

    @property
    def text(self) -> str:
        """The text of `paragraphs`, one to a line."""
        return "\n".join(paragraph.text for paragraph in self.paragraphs)


def flattened(shapes: Iterable[Shape]) -> Iterator[Shape]:
    """Yield shapes, each group followed by its members."""
    for shape in shapes:
        yield shape
        yield from flattened(shape.children)


class Deck:
    """A presentation."""

    def __init__(self, source: Source) -> None:
        self.package = Package(source)
        self._part = self.package.main("presentation")
        self._root = self.package.xml(self._part)

    @parsed
    def size(self) -> tuple[int, int]:
        """The slides' width and height."""
        return int(attribute(self._root, "sldSz", "cx")), int(attribute(self._root, "sldSz", "cy"))

    @parsed
    def slides(self) -> list[Slide]:
        """The slides, in the order of the show."""
        parts = [self.package.target(self._part, n) for n in find_all(self._root, "sldIdLst/*")]
        defaults = find(self._root, "defaultTextStyle")
        return [Slide(self.package, part, defaults) for part in dict.fromkeys(parts)]


class Slide:
    """A slide, or the layout or master behind one."""

    def __init__(self, package: Package, part: str, default_style: Node | None) -> None:
        self.package, self.part, self._default_style = package, part, default_style
        self._root = package.xml(part)
        self.hidden = self._root.get("show") in ("0", "false")
        kind = {"sld": "slideLayout", "sldLayout": "slideMaster"}.get(name_of(self._root), "")
        behind = [Slide(package, each, default_style) for each in package.linked(part, kind)[:1]]
        self.lineage: list[Slide] = [self, *(behind[0].lineage if behind else ())]
        """This slide, its layout and its master."""

    @property
    def title(self) -> str:
        """The text of the title placeholder, or nothing."""
        return next((s.text for s in self.shapes if s.placeholder in ("title", "ctrTitle")), "")

    @parsed
    def shapes(self) -> tuple[Shape, ...]:
        """The shapes from back to front."""
        return self._shapes(find(self._root, "cSld/spTree"))

    @parsed
    def notes(self) -> str:
        """The speaker's notes."""
        page = self.package.linked_xml(self.part, "notesSlide")
        bodies = [n for n in find_all(page, "cSld/spTree/sp") if _placeholder(n)[0] == "body"]
        paragraphs = self._theme.paragraphs(find(bodies[0], "txBody"), ()) if bodies else ()
        return "\n".join(paragraph.text for paragraph in paragraphs)

    @parsed
    def background(self) -> Color | None:
        """The colour behind the shapes, or None for a picture, a gradient or a pattern."""
        for slide in self.lineage:
            if (node := find(slide._root, "cSld/bg/*")) is not None:
                if find(node, "noFill") is not None:
                    break
                is_themed = name_of(node) == "bgRef"
                return self._theme.color(node if is_themed else find(node, "solidFill"))
        return WHITE

    @parsed
    def transition(self) -> str | None:
        """The effect that brings the slide in, such as `dissolve` or `fade`."""
        effects = map(name_of, find_all(self._root, ".//transition/*"))
        return next((name for name in effects if name not in ("sndAc", "extLst")), None)

    @parsed
    def _theme(self) -> Theme:
        master = self.lineage[-1]
        return Theme(master._root, self.package.linked_xml(master.part, "theme"))

    @parsed
    def _placeholders(self) -> list[tuple[str | None, str, Node]]:
        return [(*_placeholder(node), node) for node in find_all(self._root, "cSld/spTree/sp")]

    def _shapes(self, parent: Node | None) -> tuple[Shape, ...]:
        return tuple(self._shape(node) for node in find_all(parent, "*") if name_of(node) in _KINDS)

    def _shape(self, node: Node) -> Shape:
        placeholder, index = _placeholder(node)
        models = list(self._models(placeholder, index)) if placeholder else []
        paths = ("spPr/xfrm", "xfrm", "grpSpPr/xfrm")
        frames = (find(each, path) for each in (node, *models) for path in paths)
        frame = next((each for each in frames if each is not None), None)
        left, top, width, height = (
            int(attribute(frame, path, name, "0"))
            for path, name in (("off", "x"), ("off", "y"), ("ext", "cx"), ("ext", "cy"))
        )
        lists = [find(each, "txBody/lstStyle") for each in models]
        if placeholder and (style := _MASTER_STYLES.get(_ON_MASTER.get(placeholder, "body"))):
            lists.append(find(self.lineage[-1]._root, f"txStyles/{style}"))
        kind, picture = _kind(node), find(node, "blipFill/blip")
        return Shape(
            *(kind, attribute(node, "*/cNvPr", "name"), placeholder, left, top, width, height),
            paragraphs=self._theme.paragraphs(find(node, "txBody"), [*lists, self._default_style]),
            fill=self._theme.color(find(node, "spPr/solidFill")),
            table=self._table(node) if kind == "table" else None,
            children=self._shapes(node) if kind == "group" else (),
            image="" if picture is None else self.package.target(self.part, picture, "embed"),
        )

    def _models(self, placeholder: str, index: str) -> Iterator[Node]:
        """Yield the placeholders of the layout and the master that a placeholder inherits from."""
        family = _ON_MASTER.get(placeholder, "body")
        for slide in self.lineage[1:]:
            is_master = slide is self.lineage[-1]
            for kind, own_index, node in slide._placeholders:
                if kind and (kind == family if is_master else own_index == index):
                    yield node
                    break

    def _table(self, node: Node) -> Table:
        def paragraphs(cell: Node) -> tuple[Paragraph, ...]:
            return self._theme.paragraphs(find(cell, "txBody"), [self._default_style])

        rows = find_all(node, "graphic/graphicData/tbl/tr")
        return Table(tuple(tuple(map(paragraphs, find_all(row, "tc"))) for row in rows))


def _placeholder(shape: Node) -> tuple[str | None, str]:
    node = find(shape, "*/nvPr/ph")
    return (None, "") if node is None else (node.get("type", "body"), node.get("idx", "0"))


def _kind(shape: Node) -> str:
    marks = {
        "spPr/custGeom": ("sp", "freeform"),
        "graphic/graphicData/tbl": ("graphicFrame", "table"),
        "nvPicPr/nvPr/videoFile": ("pic", "media"),
        "nvPicPr/nvPr/audioFile": ("pic", "media"),
    }
    name = name_of(shape)
    found = (kind for path, (tag, kind) in marks.items() if tag == name and find_all(shape, path))
    return next(found, _KINDS[name])
