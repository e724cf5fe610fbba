"""The rules of `compare_table` that compare charts and pivot tables."""

import collections
from collections.abc import Callable, Hashable, Iterable

from gui_gym.rewards.metrics.metric import Rules, choose
from gui_gym.rewards.metrics.table_data import PairTest
from gui_gym.rewards.metrics.upstream import Quirk
from gui_gym.rewards.office.charts import Chart, Pivot
from gui_gym.rewards.office.workbook import Sheet


def _same_objects[T](
    objects: Callable[[Sheet], list[T]],
    source: Callable[[T], Hashable],
    properties: list[Callable[[T], Hashable]],
) -> PairTest:
    def described(sheets: Iterable[Sheet]) -> object:
        pairs = [
            (source(each), tuple(read(each) for read in properties))
            for sheet in sheets
            for each in objects(sheet)
        ]
        return dict(pairs) if Quirk.SAME_SOURCE.applies else collections.Counter(pairs)

    def same(first: Sheet, second: Sheet) -> bool:
        if objects(first) or objects(second) or Quirk.EMPTY_COLLECTIONS.applies:
            return described([first]) == described([second])
        # The rule names a sheet that has none, so the task's work may be on another.
        return described(first.book.sheets) == described(second.book.sheets)

    return same


def _title(name: str) -> Callable[[Chart], str]:
    return lambda chart: "".join(chart.titles[name][: 1 if Quirk.CHART_DETAILS.applies else None])


_CHART_PROPERTIES: dict[str, Callable[[Chart], Hashable]] = {
    **{name: _title(name) for name in ("title", "xtitle", "ytitle", "ztitle")},
    "type": lambda chart: chart.type,
    "direction": lambda chart: chart.direction,
    "legend": lambda chart: chart.legend,
    "anchor": lambda chart: chart.anchor,
    "width": lambda chart: Quirk.CHART_DETAILS.applies or chart.width,
    "height": lambda chart: Quirk.CHART_DETAILS.applies or chart.height,
}


def _chart_source(chart: Chart) -> Hashable:
    ranges = tuple(f"{series.values},{series.categories}" for series in chart.series)
    if Quirk.CHART_DETAILS.applies:
        return len(ranges) if chart.type in ("scatterChart", "bubbleChart") else ranges
    return tuple(each.replace("$", "").replace("'", "") for each in ranges)


def chart(rule: Rules) -> PairTest:
    """Both sheets chart the same ranges, with the same named properties."""
    names = rule.typed("chart_props", list, [])
    properties = [choose("chart property", name, _CHART_PROPERTIES) for name in names]
    return _same_objects(lambda sheet: sheet.charts, _chart_source, properties)


def _used(pivot: Pivot) -> range:
    """Return the source's fields, less those at either end that have no items."""
    used = [index for index, items in enumerate(pivot.items) if items]
    return range(used[0], used[-1] + 1) if used else range(len(pivot.items), len(pivot.items))


def _pivot_source(pivot: Pivot) -> Hashable:
    source, used = pivot.source, _used(pivot)
    if not isinstance(source, str):
        cut = len(pivot.items) - used.stop
        source = source._replace(left=source.left + used.start, right=source.right - cut)
    return pivot.source_sheet, source


def pivot_table(rule: Rules) -> PairTest:
    """Both sheets pivot the same sources, with the same named properties."""
    names = rule.typed("pivot_props", list, [])

    def selection(pivot: Pivot) -> Hashable:
        kind = tuple if "ordered" in names else frozenset
        return tuple(kind(pivot.items[index]) for index in _used(pivot))

    def data_fields(pivot: Pivot) -> Hashable:
        start, named = _used(pivot).start, "data_fields_name" in names
        return tuple((d.field - start, d.function, d.show_as, named and d.name) for d in pivot.data)

    known: dict[str, Callable[[Pivot], Hashable]] = {
        "name": lambda pivot: pivot.name,
        "location": lambda pivot: pivot.location,
        "show_total": lambda pivot: pivot.switches["visualTotals"],
        "show_empty_row": lambda pivot: pivot.switches["showEmptyRow"],
        "show_empty_col": lambda pivot: pivot.switches["showEmptyCol"],
        "show_headers": lambda pivot: pivot.switches["showHeaders"],
        "row_fields": lambda pivot: tuple(index - _used(pivot).start for index in pivot.rows),
        "col_fields": lambda pivot: tuple(index - _used(pivot).start for index in pivot.columns),
        "filter": lambda pivot: (selection(pivot), frozenset(pivot.pages)),
        **dict.fromkeys(("selection", "ordered"), selection),
        **dict.fromkeys(("data_fields", "data_fields_name"), data_fields),
    }
    properties = [choose("pivot property", name, known) for name in names]
    return _same_objects(lambda sheet: sheet.pivots, _pivot_source, properties)
