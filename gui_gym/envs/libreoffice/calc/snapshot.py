"""A workbook as plain facts, the same whether it is read live or from its file."""

import functools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from gui_gym.rewards import State
from gui_gym.rewards.office.cells import Area, Position, address
from gui_gym.rewards.office.workbook import Sheet, Workbook

Facts = defaultdict[str, dict[Position, Any]]
"""For each aspect of a sheet, such as "value" or "font_bold", the places where it is not plain."""
Snapshot = Mapping[str, Facts]
"""The sheets by name, in order."""

SHEET: Position = (0, 0)
"""The place of what is true of a whole sheet."""

_PLAIN = {
    "number_format": "general",
    "font_name": "Calibri",
    "font_size": 11,
    "font_color": "000000",
    "alignment": "general",
    **dict.fromkeys(("font_bold", "font_italic", "font_strike", "font_underline", "wrap")),
    **dict.fromkeys(("fill", "borders")),
}
_SEEN_WHEN_BLANK = ("fill", "borders")
_FORMAT_NOISE = re.compile(r';.*|\[\$(?=[^]-])|-[0-9a-f]+\]|\[\$-[0-9a-f]+\]|[_*].|["\\\]]')
_FROZEN = "2"
_area = functools.lru_cache(maxsize=1024)(Area.parse)
_live: WeakKeyDictionary[State, Snapshot] = WeakKeyDictionary()


class Claim(NamedTuple):
    """What a piece of work may change. `None` stands for any."""

    sheet: str | None
    """`None` is any sheet that the workbook did not have."""
    aspects: Collection[str] | None = None
    area: Area | None = None


def live(state: State) -> Snapshot:
    """Return the open workbook."""
    if state not in _live:
        described, panes = state.app["sheets"], state.app["panes"].split(";")[3:]
        _live[state] = {
            name: _live_facts(described.get(name), "".join(panes[index : index + 1]))
            for index, name in enumerate(state.app["names"])
        }
    return _live[state]


def stored(book: Workbook) -> Snapshot:
    """Return a saved workbook."""
    return {sheet.name: _stored_facts(sheet) for sheet in book.sheets}


def facts(snapshot: Snapshot, sheet: str, aspect: str) -> Mapping[Position, Any]:
    """Return one aspect of a sheet, which may be gone."""
    return snapshot[sheet].get(aspect, {}) if sheet in snapshot else {}


def within(snapshot: Snapshot, sheet: str, aspect: str, area: Area) -> list[Any]:
    """Return one aspect of each cell of a range, row by row."""
    return list(map(facts(snapshot, sheet, aspect).get, _positions(area)))


def damage(before: Snapshot, now: Snapshot, claims: Sequence[Claim]) -> Iterator[str]:
    """Yield each change that no claim covers."""
    if [name for name in now if name in before] != [name for name in before if name in now]:
        yield "the order of the sheets"
    for name in {**before, **now}:
        own = [each for each in claims if each.sheet == name or not (each.sheet or name in before)]
        for aspect, place in changes(before.get(name, {}), now.get(name, {})):
            if not any(
                (aspects is None or aspect in aspects) and (area is None or area.holds(place))
                for _, aspects, area in own
            ):
                yield f"{aspect} of {name} {address(place) if all(place) else place}"


def changes(
    before: Mapping[str, Mapping[Position, Any]], now: Mapping[str, Mapping[Position, Any]]
) -> Iterator[tuple[str, Position]]:
    """Yield the aspect and place of each difference between two sheets."""
    for aspect in {**before, **now}:
        old, new = before.get(aspect, {}), now.get(aspect, {})
        if old != new:
            yield from ((aspect, at) for at in {**old, **new} if old.get(at) != new.get(at))


def _live_facts(sheet: Mapping[str, Any] | None, pane: str) -> Facts:
    found: Facts = defaultdict(dict, exists={SHEET: True})
    if sheet is None:
        return found
    for row, lines in enumerate(zip(sheet["values"], sheet["formulas"], strict=True), 1):
        for column, (value, formula) in enumerate(zip(*lines, strict=True), 1):
            if value != "":
                found["value"][row, column] = value
            if formula.startswith(("=", "{=")):
                found["formula"][row, column] = True
    for ranges, look in sheet["looks"]:
        _add_look(found, [at for each in ranges for at in _positions(_area(each))], look)
    visible = [_area(each) for each in sheet["visible"]]
    rows = {row for area in visible for row in range(area.top, area.bottom + 1)}
    columns = {column for area in visible for column in range(area.left, area.right + 1)}
    _add_hidden(found, set(range(1, len(sheet["values"]) + 1)) - rows, [])
    _add_hidden(found, [], set(range(1, len(sheet["values"][0]) + 1)) - columns)
    whole = {key: sheet[key] for key in ("hidden", "spills", "merged", "charts", "pivots")}
    return _add_whole(found, freeze=_freeze(pane), **whole)


def _stored_facts(sheet: Sheet) -> Facts:
    found: Facts = defaultdict(dict, exists={SHEET: True}, value=dict(sheet.values))
    by_style = defaultdict(list)
    for position, cell in sheet.cells.items():
        by_style[cell.style].append(position)
        if cell.formula:
            found["formula"][position] = True
    for style, positions in by_style.items():
        _add_look(found, positions, {aspect: getattr(style, aspect) for aspect in _PLAIN})
    for rule in sheet.conditional_formats:
        for area in rule.ranges:
            _add_look(found, area.among(sheet.values), {"condition": True})
    for validation in sheet.validations:
        for cells in validation.sqref.ranges if validation.type not in (None, "none") else ():
            _add_look(found, _area(cells.coord).among(sheet.values), {"validation": validation})
    rows, columns = (
        [number for number, line in lines.items() if line.hidden]
        for lines in (sheet.rows, sheet.columns)
    )
    _add_hidden(found, rows, columns)
    whole = ("hidden", "merged", "charts", "pivots", "freeze")
    return _add_whole(found, **{aspect: getattr(sheet, aspect) for aspect in whole})


def _add_look(found: Facts, positions: Sequence[Position], look: Mapping[str, Any]) -> None:
    """Keep only what can be seen, so that formatting a whole row or column does no damage."""
    values = found["value"]
    for aspect, setting in look.items():
        if aspect == "number_format":
            setting = _FORMAT_NOISE.sub("", setting.lower()).strip()
        if not setting or setting == _PLAIN.get(aspect):
            continue
        if aspect in _SEEN_WHEN_BLANK:
            seen = positions
        elif aspect == "number_format":
            seen = [at for at in positions if isinstance(values.get(at), float)]
        else:
            seen = [at for at in positions if at in values]
        found[aspect].update(dict.fromkeys(seen, setting))


def _add_hidden(found: Facts, rows: Iterable[int], columns: Iterable[int]) -> None:
    found["hidden_row"].update({(row, 0): True for row in rows})
    found["hidden_column"].update({(0, column): True for column in columns})


def _add_whole(found: Facts, **settings: object) -> Facts:
    found.update({aspect: {SHEET: setting} for aspect, setting in settings.items() if setting})
    return found


def _freeze(pane: str) -> str | None:
    """Read a sheet's part of the view data, which unlike the view is there for inactive ones."""
    if len(fields := re.split("[/+]", pane)) < 11:
        return None
    _, _, x_mode, y_mode, x_split, y_split, _, first_column, _, first_row, _ = fields[:11]
    rows = int(y_split) - int(first_row) if y_mode == _FROZEN else 0
    columns = int(x_split) - int(first_column) if x_mode == _FROZEN else 0
    return (
        address((rows + 1, columns + 1)) if max(rows, columns) > 0 <= min(rows, columns) else None
    )


def _positions(area: Area) -> list[Position]:
    columns = range(area.left, area.right + 1)
    return [(row, column) for row in range(area.top, area.bottom + 1) for column in columns]
