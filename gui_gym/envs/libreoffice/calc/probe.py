"""Runs inside LibreOffice after each step, and reports the workbook as it is now.

Formulas are judged by what they compute. A copy of the workbook, which has no window, is fed the
inputs in `TRIALS`, and the results are reported. What they should be is known only outside.
"""

import importlib
import re
from typing import Any

TRIALS: dict[str, Any] = {}
"""By name: a sheet, a range of it, and for each trial the (sheet, range, data) to put in."""

MOST_SHEETS, MOST_ROWS, MOST_COLUMNS = 12, 200, 26

_LOOKS = (
    *("CellBackColor", "CharColor", "CharFontName", "CharHeight", "CharPosture", "CharStrikeout"),
    *("CharUnderline", "CharWeight", "ConditionalFormat", "HoriJustify", "IsTextWrapped"),
    *("NumberFormat", "Validation", "BottomBorder", "LeftBorder", "RightBorder", "TopBorder"),
)
_CALCULATION = ("IgnoreCase", "MatchWholeCell", "RegularExpressions", "Wildcards", "LookUpLabels")
_RANGE = re.compile(r"\.([A-Z]+\d+(?::[A-Z]+\d+)?)(?=[;, ]|$)")
_kept: dict[str, Any] = {"formulas": None, "trials": {}, "saved_trials": {}}


def probe(document: Any) -> dict[str, Any]:
    """Describe the sheets, the view and the outcome of the trials."""
    view, sheets = document.getCurrentController(), document.getSheets()
    names, formats = sheets.getElementNames(), document.getNumberFormats()
    described = {name: _sheet(sheets.getByName(name), formats) for name in names[:MOST_SHEETS]}
    if TRIALS:
        _run_trials(document, {name: sheet["formulas"] for name, sheet in described.items()})
    return {
        "names": names,
        "sheets": described,
        "trials": _kept["trials"],
        "saved_trials": _kept["saved_trials"],
        **_view(view),
    }


def _view(view: Any) -> dict[str, Any]:
    if not hasattr(view, "getActiveSheet"):  # The print preview has none.
        return {"active": "", "selection": "", "rows_in_sight": (0, 0), "panes": ""}
    sight = view.getByIndex(view.getCount() - 1).getVisibleRange()
    return {
        "active": view.getActiveSheet().getName(),
        "selection": getattr(view.getSelection(), "AbsoluteName", "").rpartition(".")[2],
        "rows_in_sight": (sight.StartRow + 1, sight.EndRow + 1),
        "panes": view.getViewData(),
    }


def _sheet(sheet: Any, formats: Any) -> dict[str, Any]:
    cursor = sheet.createCursor()
    cursor.gotoEndOfUsedArea(False)
    end = cursor.getRangeAddress()
    right, bottom = min(end.EndColumn, MOST_COLUMNS - 1), min(end.EndRow, MOST_ROWS - 1)
    used = sheet.getCellRangeByPosition(0, 0, right, bottom)
    groups = used.getUniqueCellFormatRanges()
    return {
        "hidden": not sheet.getPropertyValue("IsVisible"),
        "spills": (right, bottom) != (end.EndColumn, end.EndRow),
        "merged": used.getIsMerged(),
        "values": used.getDataArray(),
        "formulas": used.getFormulaArray(),
        "visible": _ranges(used.queryVisibleCells()),
        "looks": [(_ranges(group), _look(group, formats)) for group in _each(groups)],
        "charts": [_chart(chart.getEmbeddedObject()) for chart in _each(sheet.getCharts())],
        "pivots": [_pivot(pivot) for pivot in _each(sheet.getDataPilotTables())],
    }


def _each(container: Any) -> list[Any]:
    return [container.getByIndex(index) for index in range(container.getCount())]


def _ranges(cells: Any) -> list[str]:
    return _RANGE.findall(cells.getRangeAddressesAsString())


def _look(cells: Any, formats: Any) -> dict[str, Any]:
    look = dict(zip(_LOOKS, cells.getPropertyValues(_LOOKS), strict=True))
    validation = look["Validation"].getPropertyValue("Type").value
    return {
        "number_format": formats.getByKey(look["NumberFormat"]).getPropertyValue("FormatString"),
        "font_name": look["CharFontName"],
        "font_size": look["CharHeight"],
        "font_color": f"{max(look['CharColor'], 0):06X}",
        "font_bold": look["CharWeight"] > 100,
        "font_italic": look["CharPosture"].value != "NONE",
        "font_strike": look["CharStrikeout"] != 0,
        "font_underline": "single" if look["CharUnderline"] else None,
        "fill": None if look["CellBackColor"] < 0 else f"{look['CellBackColor']:06X}",
        "alignment": look["HoriJustify"].value.lower().replace("standard", "general"),
        "wrap": look["IsTextWrapped"],
        "borders": any(look[side].OuterLineWidth for side in _LOOKS[-4:]),
        "condition": [each.getStyleName() for each in _each(look["ConditionalFormat"])] or None,
        "validation": None if validation == "ANY" else validation.lower(),
    }


def _chart(chart: Any) -> dict[str, Any]:
    diagram, title = chart and chart.getFirstDiagram(), chart and chart.getTitleObject()
    systems = diagram.getCoordinateSystems() if diagram else ()
    return {
        "types": [kind.getChartType() for each in systems for kind in each.getChartTypes()],
        "sideways": any(each.getPropertyValue("SwapXAndYAxis") for each in systems),
        "title": "".join(run.getString() for run in title.getText()) if title else "",
    }


def _pivot(pivot: Any) -> dict[str, Any]:
    return {"rows": [field.getName() for field in _each(pivot.getRowFields())]}


def _run_trials(document: Any, formulas: dict[str, Any]) -> None:
    names = [
        (each.getName(), each.getContent(), each.getReferencePosition())
        for each in _each(document.NamedRanges)
    ]
    if (formulas, names) != _kept["formulas"]:
        _kept["formulas"] = formulas, names
        has_any = any(map(_is_formula, (text for s in formulas.values() for r in s for text in r)))
        _kept["trials"] = _results(_copy(document, formulas, names)) if has_any else {}
    # These results are those of the file for as long as nothing has changed since it was saved.
    address = document.getURL()
    if address == _kept.setdefault("address", address) and not document.isModified():
        _kept["saved_trials"] = _kept["trials"]


def _is_formula(text: str) -> bool:
    return text.startswith(("=", "{="))


def _copy(document: Any, formulas: dict[str, Any], names: list[Any]) -> Any:
    if old := _kept.pop("copy", None):
        old.close(True)
    services = importlib.import_module("uno").getComponentContext().getServiceManager()
    copy = _kept["copy"] = services.createInstance("com.sun.star.sheet.SpreadsheetDocument")
    copy.initNew()
    for setting in _CALCULATION:
        copy.setPropertyValue(setting, document.getPropertyValue(setting))
    sheets = copy.getSheets()
    sheets.getByIndex(0).setName(next(iter(formulas)))
    for index, name in enumerate(list(formulas)[1:], 1):
        sheets.insertNewByName(name, index)
    for name, content, origin in names:
        copy.NamedRanges.addNewByName(name, content, origin, 0)
    for name, rows in formulas.items():
        _fill(sheets.getByName(name), rows, document.getSheets().getByName(name))
    return copy


def _fill(sheet: Any, rows: Any, original: Any) -> None:
    sheet.getCellRangeByPosition(0, 0, len(rows[0]) - 1, len(rows) - 1).setFormulaArray(rows)
    for y, row in enumerate(rows):
        for x in (x for x, text in enumerate(row) if text.startswith("{=")):
            cursor = original.createCursorByRange(original.getCellByPosition(x, y))
            cursor.collapseToCurrentArray()
            array = cursor.getRangeAddress()
            if (array.StartColumn, array.StartRow) == (x, y):
                cells = sheet.getCellRangeByPosition(x, y, array.EndColumn, array.EndRow)
                cells.setArrayFormula(row[x][1:-1])


def _results(copy: Any) -> dict[str, Any]:
    sheets = copy.getSheets()
    return {
        name: [_trial(sheets, sheet, cells, inputs) for inputs in trials]
        for name, (sheet, cells, trials) in TRIALS.items()
        if sheets.hasByName(sheet) and all(_takes_data(sheets, *each[:2]) for each in trials[0])
    }


def _takes_data(sheets: Any, name: str, area: str) -> bool:
    """A sheet may be gone, and LibreOffice refuses to overwrite a part of an array formula."""
    if not sheets.hasByName(name):
        return False
    texts = sheets.getByName(name).getCellRangeByName(area).getFormulaArray()
    return not any(_is_formula(text) for (text,) in texts)


def _trial(sheets: Any, sheet: str, cells: str, inputs: Any) -> list[Any]:
    for name, area, data in inputs:
        sheets.getByName(name).getCellRangeByName(area).setDataArray([[each] for each in data])
    results = sheets.getByName(sheet).getCellRangeByName(cells)
    pairs = zip(results.getFormulaArray(), results.getDataArray(), strict=True)
    return [value if _is_formula(formula) else None for (formula,), (value,) in pairs]
