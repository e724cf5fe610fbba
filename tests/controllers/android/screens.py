"""The test device's screens: rows of widgets, as pixels and as a dump. All are made up."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass

from lxml import etree
from PIL import Image, ImageDraw, ImageFont

ROWS = 16


@dataclass
class Widget:
    text: str = ""
    kind: str = "TextView"
    on_tap: Callable | None = None
    description: str = ""
    hint: str = ""
    checked: bool | None = None

    @property
    def shown(self):
        return self.text or self.hint


def field(hint, text=""):
    return Widget(text, "EditText", hint=hint)


def button(text, on_tap):
    return Widget(text, "Button", on_tap)


def boxes(size):
    width, height = size
    return [(0, row * height // ROWS, width, (row + 1) * height // ROWS) for row in range(ROWS)]


@functools.cache
def font(height):
    return ImageFont.truetype("NotoSansCJK-Regular.ttc", height)


@functools.lru_cache(8)
def picture(size, lines):
    image = Image.new("RGBA", size, "white")
    draw = ImageDraw.Draw(image)
    for (left, top, right, bottom), line in zip(boxes(size), lines, strict=False):
        height = bottom - top
        draw.text((height // 4, top + height // 8), line[:80], "black", font(max(8, height // 2)))
        draw.line((left, bottom - 1, right, bottom - 1), "lightgray")
    return image


def lines_of(widgets):
    marks = {None: "", True: " [on]", False: " [off]"}
    return tuple(each.shown.replace("\n", " ") + marks[each.checked] for each in widgets)


def dump(size, package, widgets, focus, *, by_server):
    """Only uiautomator2's names hints, and it spells an emoji as two dots."""
    root = etree.Element("hierarchy", rotation="0")
    window = node(root, Widget(kind="FrameLayout"), (0, 0, *size), package, False)
    for widget, box in zip(widgets, boxes(size), strict=False):
        added = node(window, widget, box, package, widget is focus)
        if by_server:
            added.set("hint", widget.hint)
            added.set("text", re.sub("[\U00010000-\U0010ffff]", "..", widget.shown))
    return etree.tostring(root, encoding="UTF-8", standalone=True).decode()


def node(parent, widget, box, package, is_focused):
    flags = {
        "checkable": widget.checked is not None,
        "checked": widget.checked,
        "clickable": widget.on_tap or widget.kind == "EditText",
        "enabled": True,
        "focused": is_focused,
    }
    attributes = {
        "text": widget.shown,
        "resource-id": "",
        "class": f"android.widget.{widget.kind}",
        "package": package,
        "content-desc": widget.description,
        **{name: str(bool(value)).lower() for name, value in flags.items()},
        "bounds": "[{},{}][{},{}]".format(*box),
    }
    return etree.SubElement(parent, "node", attributes)
