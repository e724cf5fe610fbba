"""Conditions must hold exactly where LibreOffice finds the same formula true."""

import pytest
from openpyxl.formula.translate import Translator

from gui_gym.rewards.office.formulas import Calculator
from gui_gym.rewards.office.workbook import Workbook
from tests.rewards.metrics import sheets
from tests.rewards.metrics.corpus import drafts, needs_libreoffice, save_with_libreoffice

FORMULAS = (
    """
C2=MAX($C$2:$C$5)|$C2=MIN(C$2:C$5)|C2>AVERAGE($C:$C)|C2>=MEDIAN($C$2:$C$5)|C2=LARGE($C$2:$C$5,2)
C2=SMALL($C$2:$C$5,2)|SUM($C$2:C2)>45|COUNT(C2:C5)=3|COUNTA(A2:A5)=3|COUNTIF($A$2:$A$5,A2)>1
COUNTIF($C$2:$C$5,">"&C2)=0|WEEKDAY(D2,2)>5|OR(WEEKDAY(D2)=1,WEEKDAY(D2)=7)|WEEKDAY(D2,3)=0
AND(YEAR(D2)=2024,MONTH(D2)=3,DAY(D2)>2)|D2<DATE(2024,3,3)|MOD(ROW(),2)=0|ROW(A2)=COLUMN(C2)
ISEVEN(C2)|ISODD(C2)|-C2^2=100|2+C2*3=32|(2+C2)*3=27|C2-5-2=0|C2*10%=1|ROUND(C2,0)=33|INT(C2)<C2
ABS(C2-20)<2|A2="north"|A2<>A4|A2<"P"|A2&B2="WestPad"|LEFT(B2)="P"|RIGHT(A2,2)="th"|LEN(A2)=4
EXACT(UPPER(B2),B2)|LOWER(TRIM(B2))="ink"|ISNUMBER(SEARCH("P",B2))|ISERROR(FIND("n",B2))
1/(C2-7)>0|IF(C2>9,A2="North",TRUE())|NOT(ISBLANK(A3))|A3=""|ISTEXT(A3)|C2+LEN(Notes!$A$1)=14
TEXT(D2,"ddd")="Sat"|OR(TEXT(D2,"dddd")="Sunday",C2=19)|RANK(C2,$C$2:$C$5)<=2
D2=DATE(2023,15,2)|D2-2=DATE(2024,3,0)|ISERROR(SMALL($C$2:$C$5,ROW()-2))
""".strip()
    .replace("\n", "|")
    .split("|")
)
ROWS = range(2, 6)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    def add_formulas(sheet):
        for column, formula in enumerate(FORMULAS, 10):
            for row in ROWS:
                sheet.cell(
                    row, column, Translator(f"={formula}", "A2").translate_formula(f"A{row}")
                )

    folder = tmp_path_factory.mktemp("formulas")
    sheets.workbook(add_formulas).save(drafts(folder) / "book.xlsx")
    save_with_libreoffice([drafts(folder) / "book.xlsx"], "xlsx", folder)
    return Workbook(folder / "book.xlsx")


@needs_libreoffice
@pytest.mark.parametrize(("column", "formula"), list(enumerate(FORMULAS, 10)))
def test_a_condition_agrees_with_libreoffice(book, column, formula):
    sheet = book.sheets[0]
    holds = Calculator(sheet).condition(formula, (2, column))
    truths = [sheet[row, column].value == 1 for row in ROWS]
    assert [holds((row, column)) for row in ROWS] == truths
    assert len(set(truths)) == 2
