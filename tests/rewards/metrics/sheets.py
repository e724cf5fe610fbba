"""Spreadsheets: one table of sales, and edits of it."""

import zipfile
from datetime import date

import openpyxl
from openpyxl.chart import BarChart, LineChart, Reference, ScatterChart, Series
from openpyxl.drawing.text import RegularTextRun
from openpyxl.formatting.rule import CellIsRule, FormulaRule, Rule
from openpyxl.styles import Font, PatternFill
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.worksheet.datavalidation import DataValidation

from gui_gym.rewards.metrics import Quirk
from tests.rewards.metrics.corpus import Case, File, drafts, save_with_libreoffice

ROWS = [
    ["Region", "Item", "Sales", "Day", "Code", "Double"],
    ["North", "Pen", 10, date(2024, 3, 1), "0000123", "=C2*2"],
    ["South", "Ink", 32.5, date(2024, 3, 2), "0000045", "=C3*2"],
    ["North", "N/A", 7, date(2024, 3, 3), "0000006", "=C4*2"],
    ["West", "Pad", 19, date(2024, 3, 4), "0000789", "=C5*2"],
]
RED = PatternFill("solid", "FFFF0000", "FFFF0000")


def put(**values):
    def edit(sheet):
        for name, value in values.items():
            sheet[name] = value

    return edit


def styled(*names, **settings):
    def edit(sheet):
        for name in names:
            for setting, value in settings.items():
                setattr(sheet[name], setting, value)

    return edit


def setting(target, name, value):
    return lambda sheet: setattr(target(sheet), name, value)


def chart(kind=BarChart, title="Sales", column=3, on=0, **settings):
    def edit(sheet):
        drawn = kind()
        values, labels = Reference(sheet, column, 2, column, 5), Reference(sheet, 1, 2, 1, 5)
        drawn.append(Series(values, labels if kind is ScatterChart else None))
        if kind is not ScatterChart:
            drawn.set_categories(labels)
        drawn.title, drawn.y_axis.title, drawn.y_axis.delete = title, "Units", False
        for name, value in settings.items():
            setattr(drawn, name, value)
        sheet.parent.worksheets[on].add_chart(drawn, "H2")

    return edit


def longer_title(sheet):
    runs = sheet._charts[0].title.tx.rich.p[0].r
    runs.append(RegularTextRun(t=" by region"))


def conditional(cells, rule):
    return lambda sheet: sheet.conditional_formatting.add(cells, rule)


def validation(cells, formula):
    return lambda sheet: sheet.add_data_validation(
        DataValidation(type="list", formula1=formula, sqref=cells)
    )


def autofilter(*values):
    def edit(sheet):
        sheet.auto_filter.ref = "A1:F5"
        sheet.auto_filter.add_filter_column(0, values)

    return edit


CODES = {"E2": 123, "E3": 45, "E4": 6, "E5": 789}
BOLD_RED = Font(bold=True, color="FFFF0000")
TOP = Rule("top10", rank=1, dxf=DifferentialStyle(fill=RED))
EDITS = {
    "base": [],
    "typo": [put(B2="Pens")],
    "close": [put(C3=32.50001)],
    "off": [put(C3=32.501)],
    "extra": [put(A7="note")],
    "unpadded": [put(**CODES)],
    "padded": [put(**CODES), styled(*CODES, number_format="0000000")],
    "no_marker": [put(B4=None)],
    "serial": [styled("D2", number_format="General")],
    "upper": [put(A2="NORTH", B2=" Pen.")],
    "decimals": [styled("C2", "C3", number_format="0.00")],
    "typed_values": [put(G2=True, G3="=1/0")],
    "renamed": [setting(lambda sheet: sheet.parent["Notes"], "title", "Other")],
    "merged": [lambda sheet: sheet.merge_cells("A7:C7")],
    "heading": [styled("A1", font=Font(bold=True, color="FFFFFFFF"), fill=RED)],
    "odd_fill": [styled("A1", fill=PatternFill("solid", "FF123456"))],
    "wider": [styled("J9", font=Font(bold=True))],
    "max_filled": [styled("C3", fill=RED)],
    "max_formula": [conditional("C2:C99", FormulaRule(["$C2=MAX($C$2:$C$5)"], fill=RED))],
    "max_above": [conditional("C2:C5", CellIsRule("greaterThan", ["20"], fill=RED))],
    "max_top": [conditional("C2:C5", TOP)],
    "max_wrong": [conditional("C2:C5", CellIsRule("greaterThan", ["15"], fill=RED))],
    "max_bolder": [
        styled("C3", fill=RED),
        conditional("C2:C5", CellIsRule("greaterThan", ["20"], font=BOLD_RED)),
    ],
    "weekend_filled": [styled("D3", "D4", fill=RED)],
    "weekend": [conditional("D2:D5", FormulaRule(["WEEKDAY(D2,2)>5"], fill=RED))],
    "row_hidden": [setting(lambda sheet: sheet.row_dimensions[4], "hidden", True)],
    "column_hidden": [setting(lambda sheet: sheet.column_dimensions["B"], "hidden", True)],
    "listed": [validation("G2:G9", '"Pass,Fail"')],
    "listed_short": [validation("G2:G3", '"Pass,Fail"')],
    "listed_twice": [validation("G2:G9", '"Pass,Fail"'), validation("H2", '"Fail,Pass"')],
    "north": [autofilter("North")],
    "south": [autofilter("South")],
    "bars": [chart()],
    "bars_across": [chart(type="bar")],
    "bars_longer_title": [chart(), longer_title],
    "bars_no_legend": [chart(legend=None)],
    "bars_twice": [chart(), chart()],
    "bars_elsewhere": [chart(on=1)],
    "bars_of_double": [chart(column=6)],
    "lines": [chart(LineChart)],
    "dots": [chart(ScatterChart)],
    "dots_of_double": [chart(ScatterChart, column=6)],
}


def scrolled(sheet):
    sheet.sheet_view.pane.topLeftCell = "A40"


# A conversion without a window drops view settings, so these stay as openpyxl wrote them.
VIEWS = {
    "frozen": [setting(lambda sheet: sheet, "freeze_panes", "A2")],
    "frozen_more": [setting(lambda sheet: sheet, "freeze_panes", "B2")],
    "frozen_scrolled": [setting(lambda sheet: sheet, "freeze_panes", "A2"), scrolled],
    "zoomed": [setting(lambda sheet: sheet.sheet_view, "zoomScale", 260)],
}
PIVOTS = {
    "pivot": ("Region", "sum"),
    "pivot_count": ("Region", "count"),
    "pivot_items": ("Item", "sum"),
}
SPARKLINES = {"spark": "Data!C2:C5", "spark_short": "Data!C2:C4"}


def workbook(*edits, rows=ROWS):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Data"
    for row in rows:
        sheet.append(row)
    book.create_sheet("Notes")["A1"] = "checked"
    for edit in edits:
        edit(sheet)
    return book


def rewritten(source, target, part, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == part else old.read(name))
    return target


def pivot_document(row_field, function):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<t:table-cell office:value-type={kind}><text:p>{value}</text:p></t:table-cell>"

    def field(name, orientation, extra=""):
        settings = f't:source-field-name="{name}" t:orientation="{orientation}" {extra}'
        return f"<t:data-pilot-field {settings}><t:data-pilot-level/></t:data-pilot-field>"

    rows = "".join(f"<t:table-row>{''.join(map(cell, row[:3]))}</t:table-row>" for row in ROWS)
    space = "urn:oasis:names:tc:opendocument:xmlns"
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="{space}:office:1.0" xmlns:t="{space}:table:1.0"
 xmlns:text="{space}:text:1.0" office:version="1.2"
 office:mimetype="application/vnd.oasis.opendocument.spreadsheet"><office:body><office:spreadsheet>
<t:table t:name="Data">{rows}</t:table><t:table t:name="Notes"><t:table-row/></t:table>
<t:data-pilot-tables><t:data-pilot-table t:name="P" t:target-range-address="Notes.A1:Notes.B6">
<t:source-cell-range t:cell-range-address="Data.A1:Data.C5"/>
{field(row_field, "row")}{field("Sales", "data", f't:function="{function}"')}
</t:data-pilot-table></t:data-pilot-tables></office:spreadsheet></office:body></office:document>"""


def with_sparkline(cells):
    extension = f"""<extLst><ext uri="{{05C60535-1F16-4fd2-B633-F4F36F0B64E0}}"
 xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main"><x14:sparklineGroups
 xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main"><x14:sparklineGroup><x14:sparklines>
<x14:sparkline><xm:f>{cells}</xm:f><xm:sqref>G2</xm:sqref></x14:sparkline></x14:sparklines>
</x14:sparklineGroup></x14:sparklineGroups></ext></extLst></worksheet>"""
    return lambda sheet: sheet.replace(b"</worksheet>", extension.encode())


def build(folder):
    for name, edits in EDITS.items():
        workbook(*edits).save(drafts(folder) / f"{name}.xlsx")
    for name, edits in VIEWS.items():
        workbook(*edits).save(folder / f"{name}.xlsx")
    for name, settings in PIVOTS.items():
        (drafts(folder) / f"{name}.fods").write_text(pivot_document(*settings))
    for name, cells in SPARKLINES.items():
        source, target = (drafts(folder) / f"{each}.xlsx" for each in ("base", name))
        rewritten(source, target, "xl/worksheets/sheet1.xml", with_sparkline(cells))
    files = [*drafts(folder).glob("*.xlsx"), *drafts(folder).glob("*.fods")]
    save_with_libreoffice(files, "xlsx", folder)


def export_first_sheets(files, folder):
    shown = "csv:Text - txt - csv (StarCalc):44,34,UTF-8,,,,false,true,true,false,false,1"
    save_with_libreoffice(files, shown, folder)


def pair(kind, first=0, second="EI0", **fields):
    return {"type": kind, "sheet_idx0": first, "sheet_idx1": second, **fields}


def match(method, ref):
    return {"method": method, "ref": ref}


def cell(coordinate, **props):
    return {"type": "check_cell", "sheet_idx": 0, "coordinate": coordinate, "props": props}


def fuzzy(kind, **fields):
    return pair("sheet_fuzzy", rules=[{"type": kind, "range": ["A2:B3"], **fields}])


def listing(*entries):
    return {"type": "data_validation", "sheet_idx": "RNData", "dv_props": list(entries)}


def case(result, golden, rule, score, quirk=None):
    files = (File(f"{name}.xlsx") for name in (result, golden))
    return Case("compare_table", *files, score, {"rules": [rule]}, quirk)


DATA, FILL = pair("sheet_data"), pair("style", props=["bgcolor"])
CHART = pair("chart", chart_props=["type", "title", "legend", "ytitle"])
PIVOT = pair(
    "pivot_table", "RNNotes", "ENNotes", pivot_props=["row_fields", "filter", "data_fields"]
)
CHOICES = {"formula1": match("str_set_eq", ["Fail", "Pass"]), "type": match("eq", "list")}
COVERED = {"ranges": match("spreadsheet_range", ["G2:G5", "G2:G1048576"]), **CHOICES}
ZOOM = {"type": "zoom", "sheet_idx": "RI0", **match("lt", 260)}
TIDIED = {"trim_leadings": " ", "trim_trailings": ".", "ignore_case": True}
ROW_HIDDEN, COLUMN_HIDDEN = (pair(kind, props=["hidden"]) for kind in ("row_props", "col_props"))

CASES = [
    case("typo", "base", {"type": "sheet_name"}, 1),
    case("renamed", "base", {"type": "sheet_name"}, 0),
    *(case(name, "base", DATA, 1) for name in ("close", "heading", "merged", "wider", "padded")),
    *(case(name, "base", DATA, 0) for name in ("typo", "off", "extra", "serial")),
    case("off", "base", pair("sheet_data", precision=2), 1),
    case("unpadded", "base", DATA, 0, Quirk.PANDAS_FRAMES),
    case("unpadded", "padded", DATA, 0, Quirk.PANDAS_FRAMES),
    case("no_marker", "base", DATA, 0, Quirk.PANDAS_FRAMES),
    case("renamed", "base", pair("sheet_data", "RNOther", "ENNotes"), 1),
    case("renamed", "base", pair("sheet_data", "RNNotes", "EI1"), 0),
    case("base", "base", pair("sheet_data", "RI0", 1), 0),
    case("base", "base", pair("sheet_data", 5), 0),
    case("heading", "base", pair("sheet_print"), 1, Quirk.MISSING_CSV),
    case("upper", "base", fuzzy("exact_match", **TIDIED), 1),
    case("upper", "base", fuzzy("exact_match", ignore_case=True, ignore_chars=" ."), 1),
    case("upper", "base", fuzzy("exact_match", ignore_case=True), 0),
    case("typo", "base", fuzzy("exact_match", normalization=[["Pens", "Pen"]]), 1),
    case("typo", "base", fuzzy("includes"), 1),
    case("typo", "base", fuzzy("included_by"), 0),
    case("typo", "base", fuzzy("fuzzy_match"), 1),
    case("typo", "base", fuzzy("fuzzy_match", threshold=90), 0),
    case("base", "base", cell("F3", value=match("approx:0.001", 65.0005)), 1),
    case("off", "base", cell("F3", value=match("approx:0.001", 65.0005)), 0),
    case("base", "base", cell("A2", value=match("re.I.S", "^nor")), 1),
    case("base", "base", cell("C2", value=match("re", "10")), 0),
    case("base", "base", cell("C2", value=match("range.et", [10, 11])), 1),
    case("base", "base", cell("C2", value=match("range.te", [10, 11])), 0),
    case("base", "base", cell("Z9", value=match("gt", 0)), 0),
    case("typed_values", "base", cell("G2", value=match("eq", True)), 1, Quirk.UNREAD_BOOLEANS),
    case("typed_values", "base", cell("G3", value=match("re", "DIV")), 1, Quirk.UNREAD_TEXT_CELLS),
    case("heading", "base", cell("A1", font_color=match("eq", "FFFFFFFF")), 1),
    case("base", "base", cell("A1", font_bold=match("eq", True)), 0),
    case(
        "odd_fill", "base", cell("A1", bgcolor=match("eq", "FF123456")), 1, Quirk.PATTERN_BACKGROUND
    ),
    case("wider", "base", FILL, 1, Quirk.STORED_STYLES),
    *(case(name, "max_filled", FILL, 1) for name in ("max_formula", "max_above")),
    case("max_top", "max_filled", FILL, 1, Quirk.UNREAD_CONDITIONS),
    *(case(name, "max_filled", FILL, 0) for name in ("max_wrong", "base")),
    case("max_bolder", "max_filled", FILL, 1, Quirk.CONDITION_REPLACES_STYLE),
    case("weekend", "weekend_filled", FILL, 1),
    case("decimals", "base", pair("style", props=["number_format"]), 0),
    case("heading", "base", pair("style", props=["font_bold", "font_italic"]), 0),
    case("merged", "base", pair("style", props=["merge"]), 0),
    case("frozen", "frozen", pair("freeze"), 1),
    case("frozen_more", "frozen", pair("freeze"), 0),
    case("frozen_scrolled", "frozen", pair("freeze"), 1, Quirk.SCROLLED_FREEZE),
    case("base", "base", ZOOM, 1),
    case("zoomed", "base", ZOOM, 0),
    case("row_hidden", "row_hidden", ROW_HIDDEN, 1),
    case("base", "row_hidden", ROW_HIDDEN, 0),
    case("wider", "base", ROW_HIDDEN, 1, Quirk.STORED_LINES),
    case("column_hidden", "drafts/column_hidden", COLUMN_HIDDEN, 1),
    case("base", "column_hidden", COLUMN_HIDDEN, 0),
    case("listed", "base", listing(COVERED), 1),
    *(case(name, "base", listing(COVERED), 0) for name in ("listed_short", "listed_twice", "base")),
    case("listed", "base", listing({"formula1": match("str_list_eq", ["Fail", "Pass"])}), 0),
    case(
        *("listed_twice", "base", listing(CHOICES, {"type": match("eq", "whole")}), 0),
        Quirk.UNMATCHED_VALIDATIONS,
    ),
    case("north", "north", pair("filter"), 1),
    *(case(name, "north", pair("filter"), 0) for name in ("south", "base")),
    case("spark", "drafts/spark", pair("sparkline"), 1),
    case("spark_short", "spark", pair("sparkline"), 0),
    case("bars_across", "bars", CHART, 1),
    case("bars_across", "bars", pair("chart", chart_props=["direction"]), 0),
    *(
        case(name, "bars", CHART, 0)
        for name in ("base", "lines", "bars_no_legend", "bars_of_double")
    ),
    case("bars", "drafts/bars", CHART, 1, Quirk.CHART_DETAILS),
    case("drafts/bars_longer_title", "drafts/bars", CHART, 0, Quirk.CHART_DETAILS),
    case("dots_of_double", "dots", CHART, 0, Quirk.CHART_DETAILS),
    case("bars_twice", "bars", CHART, 0, Quirk.SAME_SOURCE),
    case("base", "bars_elsewhere", CHART, 0, Quirk.EMPTY_COLLECTIONS),
    case("bars_elsewhere", "bars_elsewhere", CHART, 1),
    case("pivot", "pivot", PIVOT, 1),
    *(case(name, "pivot", PIVOT, 0) for name in ("pivot_count", "pivot_items", "base", "renamed")),
]
