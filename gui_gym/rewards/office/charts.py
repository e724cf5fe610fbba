"""A sheet's charts and pivot tables."""

from collections.abc import Iterator
from dataclasses import dataclass

from gui_gym.rewards.office.cells import Area
from gui_gym.rewards.office.package import (
    Node,
    Package,
    attribute,
    find,
    find_all,
    is_on,
    name_of,
    text_at,
)

_EMU_PER_CM = 360_000


@dataclass(frozen=True)
class Series:
    """The ranges that one series draws, as stored: `Sheet1!$B$2:$B$9`."""

    name: str
    values: str
    categories: str


@dataclass(frozen=True)
class Chart:
    """A chart. Titles are kept as their runs of text; `title` joins the main one's."""

    type: str
    """The XML name, such as `barChart`, `lineChart` or `pieChart`."""
    direction: str | None
    """`col` or `bar`, for a bar chart."""
    grouping: str | None
    series: tuple[Series, ...]
    titles: dict[str, tuple[str, ...]]
    """Under `title`, `xtitle`, `ytitle` and `ztitle`."""
    legend: str | None
    """The legend's side (`r`, `l`, `t`, `b`), if there is one."""
    anchor: tuple[int, ...]
    """The column and row of the first corner and, if stored, of the last; from 0."""
    width: float | None
    """In centimetres, where the file has it."""
    height: float | None

    @property
    def title(self) -> str:
        """The main title, or nothing."""
        return "".join(self.titles["title"])


@dataclass(frozen=True)
class DataField:
    """What a pivot table sums up, and how."""

    field: int
    function: str
    """`sum`, `count`, `average`, ..."""
    show_as: str
    name: str | None


@dataclass(frozen=True)
class Pivot:
    """A pivot table. Fields are indexes into `fields`; -2 stands for the data fields' names."""

    name: str
    location: str
    source_sheet: str
    source: Area | str
    """A range, or the name of one."""
    fields: tuple[str, ...]
    rows: tuple[int, ...]
    columns: tuple[int, ...]
    pages: tuple[int, ...]
    data: tuple[DataField, ...]
    items: tuple[tuple[tuple[bool, int], ...], ...]
    """For each field, whether each item is hidden, and its index."""
    switches: dict[str, bool]


def read_charts(package: Package, sheet_part: str) -> Iterator[Chart]:
    """Yield the charts that are drawn on a sheet."""
    for drawing in package.linked(sheet_part, "drawing"):
        for anchor in package.xml(drawing):
            for link in find_all(anchor, ".//graphicData/chart"):
                chart = find(package.xml(package.target(drawing, link)), "chart")
                if plots := [n for n in find_all(chart, "plotArea/*") if "Chart" in name_of(n)]:
                    yield _chart(chart, plots, anchor)


def _chart(chart: Node | None, plots: list[Node], anchor: Node) -> Chart:
    axes = {attribute(each, "axId"): each for each in find_all(chart, "plotArea/*")}
    own_axes = [axes.get(each.get("val", "")) for each in find_all(plots[0], "axId")]
    titled = zip(
        ("title", "xtitle", "ytitle", "ztitle"), [chart, *own_axes, *[None] * 3], strict=False
    )
    legend = find(chart, "legend")
    width, height = (
        int(attribute(anchor, "ext", side) or attribute(anchor, ".//xfrm/ext", side, "0"))
        for side in ("cx", "cy")
    )
    return Chart(
        type=name_of(plots[0]),
        direction=attribute(plots[0], "barDir") or None,
        grouping=attribute(plots[0], "grouping") or None,
        series=tuple(
            Series(
                text_at(each, "tx//f") or text_at(each, "tx/v"),
                text_at(each, "val//f") or text_at(each, "yVal//f"),
                text_at(each, "cat//f") or text_at(each, "xVal//f"),
            )
            for plot in plots
            for each in find_all(plot, "ser")
        ),
        titles={
            name: tuple(run.text or "" for run in find_all(node, "title//t"))
            for name, node in titled
        },
        legend=None if legend is None else attribute(legend, "legendPos", default="r"),
        anchor=tuple(
            int(index)
            for path in ("from/col", "from/row", "to/col", "to/row")
            if (index := text_at(anchor, path))
        ),
        width=round(width / _EMU_PER_CM, 1) or None,
        height=round(height / _EMU_PER_CM, 1) or None,
    )


def read_pivot(package: Package, part: str) -> Pivot:
    """Read the pivot table in `part`."""
    table, cache = package.xml(part), package.linked_xml(part, "pivotCacheDefinition")
    source = "cacheSource/worksheetSource"
    reference = attribute(cache, source, "ref")
    defaults = {"visualTotals": "1", "showEmptyRow": "0", "showEmptyCol": "0", "showHeaders": "1"}
    return Pivot(
        name=table.get("name", ""),
        location=attribute(table, "location", "ref"),
        source_sheet=attribute(cache, source, "sheet"),
        source=Area.parse(reference) if reference else attribute(cache, source, "name"),
        fields=tuple(each.get("name", "") for each in find_all(cache, "cacheFields/*")),
        rows=tuple(int(each.attrib["x"]) for each in find_all(table, "rowFields/*")),
        columns=tuple(int(each.attrib["x"]) for each in find_all(table, "colFields/*")),
        pages=tuple(int(each.attrib["fld"]) for each in find_all(table, "pageFields/*")),
        data=tuple(
            DataField(
                int(each.attrib["fld"]),
                each.get("subtotal", "sum"),
                each.get("showDataAs", "normal"),
                each.get("name"),
            )
            for each in find_all(table, "dataFields/*")
        ),
        items=tuple(
            tuple(
                (is_on(item.get("h")), int(index))
                for item in find_all(field, "items/item")
                if (index := item.get("x"))
            )
            for field in find_all(table, "pivotFields/*")
        ),
        switches={name: is_on(table.get(name, default)) for name, default in defaults.items()},
    )
