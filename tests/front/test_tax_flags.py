"""A tax flag survives every operation, whichever side it is on."""

import pytest

from rulec.check import check
from rulec.review.tax_flags import dropped_flags
from tests.front.taxed import CALLEES, KEEPING, MEETINGS, rule_with


def checked(body, flag="incl_tax"):
    return check(rule_with(body, flag).encode(), CALLEES.__getitem__)


def errors(body, flag):
    return [finding.code for finding in checked(body, flag).findings if finding.is_error]


@pytest.mark.parametrize("amount", KEEPING)
@pytest.mark.parametrize("meeting", MEETINGS.values(), ids=MEETINGS)
def test_an_amount_meets_only_its_own_kind(meeting, amount):
    body = meeting.replace("AMOUNT", amount)
    assert errors(body, "incl_tax") == []
    assert errors(body, "excl_tax") == ["E103"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("result total = plain + 1EUR", []),
        ("result total = (gross / 100EUR) * 1EUR", []),
        ("result total = max(plain, gross)", [("result", "incl_tax")]),
        ("define total : money[EUR, incl_tax] = gross", [("total", "incl_tax")]),
        (
            "define bare : money[EUR] = down(gross / 2, 1EUR)\nresult total = bare",
            [("bare", "incl_tax")],
        ),
        (
            "table t\n| part | -> total |\n| 0 | gross |\n| >0 | net |",
            [("total", "incl_tax"), ("total", "excl_tax")],
        ),
        (
            "table t\n| part | -> total : money[EUR, excl_tax] |\n| 0 | 1EUR |\n| >0 | 2EUR |",
            [("total", "excl_tax")],
        ),
        (
            'apply p = "bare.rule" PIN\n  given = net\n  back -> total',
            [("p:given", "excl_tax")],
        ),
        (MEETINGS["held"].replace("AMOUNT", "gross"), [("total", "incl_tax")]),
    ],
)
def test_each_declared_type_that_drops_a_flag_is_found(body, expected):
    result = checked(body)
    assert result.ok and dropped_flags(result.rule) == expected
