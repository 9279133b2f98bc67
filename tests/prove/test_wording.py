"""Findings about expanded rules speak of what the author wrote, and their fixes work."""

import itertools
import json
import re
from fractions import Fraction

import pytest

from rulec.evaluate import Call, Evaluator
from tests.prove.formula_rules import date, errors, number, rule, table
from tests.report.fixing import apply_fix
from tests.report.support import check_text, json_findings

PAIR = [number("a", 0, 100), number("b", 1, 7)]
BANDS = [number("x", 0, 1000), "vip : bool"]
GAPS = {
    "| 1 | 1 |\n| >=3 <=3.2 | 1 |": rule(
        PAIR, "define q : number = a / b", table("q", "<1", ">1 <3", ">3.2")
    ),
    "| >=due <=due | 1 |": rule([date("paid"), date("due")], table("paid", "<due", ">due")),
    "| >100 <=200 | - | 1 |\n| >500 | true | 1 |": rule(
        BANDS,
        table("x | vip", "<=100 | -", ">=201 <=500 | -", ">500 | false", policy="graduated x"),
    ),
    "| - | false | 1 |": rule(BANDS, table("x | vip", "- | true", "- | true", policy="max")),
    '| "B" | >=10:00 | 1 |': rule(
        ["s : string", "at : time"], table("s | at", 'not: "B" | -', '"B" | <10:00')
    ),
}


def findings(source):
    found = json_findings(source)
    assert not re.search(r"[a-z]\.[a-z0-9]|00000", json.dumps(found).replace("demo.rule", ""))
    return [each for each in found if each["code"] != "W111"]


@pytest.mark.parametrize("rows", GAPS)
def test_a_gap_is_closed_by_the_rows_that_are_offered(rows):
    (found,) = findings(GAPS[rows])
    assert (found["code"], found["where"]["table"], found["fix"]["text"]) == ("E101", "t", rows)
    assert findings(apply_fix(GAPS[rows], found)) == []


def test_no_row_is_offered_for_a_gap_between_prefixes_of_digits():
    (found,) = findings(rule(["zip : digits[3]"], table("zip", 'starts_with "0", "23"')))
    assert (found["fix"]["kind"], found["witness"]["inputs"]) == ("none", {"zip": "100"})


def test_an_overlap_shows_the_exact_quotient():
    source = rule(PAIR, "define q : number = a / b", table("q", "<2.6", ">2.45"))
    (found,) = findings(source)
    call = found["witness"]["call"]
    assert Fraction(found["witness"]["inputs"]["q"]) == Fraction(call["a"], call["b"])


def test_bands_that_overlap_in_several_stretches_are_one_finding():
    rows = "<=500 | true", ">100 | true", "<=200 | false", ">200 | false"
    (found,) = errors(rule(BANDS, table("x | vip", *rows, policy="graduated x")))
    assert (found.code, sorted((row.table, row.row) for row in found.rows)) == (
        "E105",
        [("t", 1), ("t", 2)],
    )


def test_only_a_written_row_is_dead():
    (found,) = findings(rule(PAIR, table("a | b", "<=100 | -", "- | >7", "<b | -", policy="sum")))
    assert (found["code"], found["where"]["table"], found["where"]["row"]) == ("E102", "t", 2)


def test_a_division_by_zero_is_not_also_a_value_out_of_range():
    derive = "derive x : number = up(a / (b - 1), 1) range >=1 <=200"
    (found,) = findings(rule(PAIR, "constraint a > 0", derive, "result fee = x"))
    assert (found["code"], found["witness"]["call"]["b"]) == ("E132", 1)


def test_the_constraint_that_allocate_needs_is_on_inputs():
    body = "define s : number = a + b\nresult fee = allocate(a, s, b * 20)"
    (found,) = findings(rule(PAIR, body))
    advice = re.search("`(constraint .*)`", found["notes"][-1])[1]
    assert advice == "constraint a + b <= b * 20"
    assert findings(rule(PAIR, advice, body)) == []


def test_the_rounding_that_fits_changes_the_answer_no_more_than_is_said():
    inputs = [f"{name} : number[step 0.000001] range >=0 <=300" for name in "abc"]
    source = rule(inputs, "result fee = a * b * c", output="fee : number[step 0.01] round up(0.01)")
    (found,) = json_findings(source)
    most = Fraction(re.search("at most (.*)\\.", found["notes"][-1])[1])
    evaluator = Evaluator(check_text(apply_fix(source, found).encode()).rule)
    values = [Fraction(n, 10**6) for n in (1, 12_345_678, 299_999_949, 299_995_001)]
    changes = [
        abs(evaluator.run(Call({"a": a, "b": b, "c": c})).values["result"] - a * b * c)
        for a, b, c in itertools.product(values, repeat=3)
    ]
    assert 0 < max(changes) <= most < 1


def test_the_rounding_that_fits_can_be_of_a_product_of_units_in_a_cell():
    inputs = [
        "w : mass[g] range >=0g <=1000000g",
        "p : money[EUR/kg, step 0.000001] range >=0EUR/kg <=1000EUR/kg",
        "q : number[step 0.0001] range >=1 <=1000",
    ]
    cells = "table t\n| q | -> fee |\n| - | w * p * q |"
    source = rule(inputs, cells, output="fee : money[EUR] round down(1EUR)")
    (found,) = json_findings(source)
    assert found["fix"]["text"] == "half_up(w * p, 0.00001EUR)"
    assert json_findings(apply_fix(source, found)) == []
