from datetime import date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gui_gym import TaskError
from gui_gym.rewards import answer_matches

ANSWERS = [
    (0, ["0", "$0.00", " 0. ", "-0", '"0"'], ["10", "0 or 5", "", "NaN", "$", ".", "0x0", "$0%"]),
    (2, ["2", "2.0", "+2"], ["1+1", "two", "2 2", "-2", "--2", "2e0", "²", "2.01", "2" * 9999]),
    (170, ["000000170", "170 €"], ["1,70", "17 0", "170 or 171"]),
    (-1200.5, ["-1200.5", "-$1,200.50", "$-1,200.50", "−1200.5"], ["1200.5", "-1.200,50"]),
    (0.1 + 0.2, ["0.3", ".30"], ["0.31", "0,3"]),
    (12.5, ["12.5%", "12.5 %"], ["12", "13"]),
    (123, ["123"], ["0,123"]),
    (10**20 + 1, ["100000000000000000001"], ["100000000000000000000"]),
    (Decimal("19.99"), ["£19.99"], ["19.990001"]),
    ("São Paulo", ["são  paulo", "“Sa\u0303o Paulo”.", "SÃO PAULO."], ["", "not São Paulo", "São"]),
    ("007", ["007"], ["7"]),
    ("report.ods", ["report.ods"], ["report.ods.bak"]),
    ("/report/viewed", ["/report/viewed"], ["/report/viewed2"]),
    (
        date(2024, 3, 4),
        ["2024-03-04", "March 4th, 2024", "4 mar 2024", "2024/3/4"],
        ["03/04/2024", "04/03/2024", "2024-04-03", "March 4", "", "2024-03-04 or 2024-03-05"],
    ),
    (datetime(2024, 8, 21, 9), ["8/21/2024", "21/08/2024", "21st August 2024"], ["2024-08-32"]),
]


@pytest.mark.parametrize(("expected", "right", "wrong"), ANSWERS)
def test_an_answer_is_read_as_the_expected_type(expected, right, wrong):
    assert [answer for answer in right + wrong if answer_matches(answer, expected)] == right


def test_a_huge_answer_is_wrong_unread():
    padding = " " * 3000
    assert not answer_matches(f"Oslo{padding}", "Oslo")
    assert not answer_matches(f"2024-03-04{padding}", date(2024, 3, 4))
    assert answer_matches("long " * 1000, "long " * 1000)


def test_a_tolerance_includes_its_edge():
    assert answer_matches("3.33", 3.335, tolerance=0.005)
    assert not answer_matches("3.329", 3.335, tolerance=0.005)


@pytest.mark.parametrize("expected", ["", " . ", float("nan"), float("inf"), None, True, [1]])
def test_an_expectation_that_cannot_be_judged_is_refused(expected):
    with pytest.raises(TaskError):
        answer_matches("", expected)


@given(st.text(), st.sampled_from([987654321, date(1987, 6, 5), "a very unlikely text"]))
def test_arbitrary_text_is_wrong_and_never_an_error(answer, expected):
    assert not answer_matches(answer, expected)
