"""`diff` on formulas, policies, constraints and units: its verdict, and its words."""

import re

import pytest

from rulec.diff import diff
from rulec.diff.json_form import diff_object
from rulec.diff.wording import describe
from rulec.report.writers.text import write_text
from tests.diff.formula_pairs import version

LOAN = """\
rule loan v1
enum flag = young | "thin file" | stretched
inputs
  age    : number      range >=16 <=90
  income : money[EUR]  range >=1EUR <=500_000EUR
  debt   : money[EUR]  range >=0EUR <=500_000EUR
  years  : number      range >=0 <=60
constraint years + 16 <= age
outputs
  flags : flag[]
  fee   : money[EURc]  round half_up(1EURc)
define load : rate = debt / income
table review
policy collect
| age  | years | load | -> flags    |
| <21  | -     | -    | young       |
| >=30 | <2    | -    | "thin file" |
| -    | -     | >40% | stretched   |
table extras
policy sum
| age  | debt        | -> fee    |
| <25  | -           | 12EUR     |
| -    | >income * 2 | debt * 1% |
| >=70 | -           | 30EUR     |
"""
STORAGE = """\
rule storage v1
unit GB
unit TB = 1000GB
inputs
  used : quantity[TB]  range >=0TB <=900TB
  days : number        range >=1 <=31
outputs
  bill : money[USDc]  round half_up(1USDc)
table tiers
policy graduated used
| used          | -> monthly : money[USD] |
| <=10TB        | 0.02USD/GB              |
| >10TB <=100TB | 0.01USD/GB              |
| >100TB        | 5USD/TB                 |
result bill = monthly * days / 31
"""
YOUNG, THIN = "| <21  | -     | -    | young       |\n", '| >=30 | <2    | -    | "thin file" |\n'
STRETCHED = "| -    | -     | >40% | stretched   |\n"


def compared(old, *edits):
    new = old
    for before, after in edits:
        assert before in new
        new = new.replace(before, after)
    found = diff(version(old), version(new))
    text = write_text([describe(found)], "en")
    assert found.total and not re.search(r"[a-z]\.[a-z\d]|@|:\d{7}", text), text
    return diff_object(found), text


def edited(report):
    return [(it["kind"], it["name"], (it["new"] or it["old"])["row"]) for it in report["edits"]]


@pytest.mark.parametrize(
    "edits",
    [
        [(YOUNG + THIN, THIN + YOUNG)],
        [(YOUNG, "| <18 | - | - | young |\n| >=18 <21 | - | - | young |\n")],
        [("load", "burden")],
        [("12EUR", "1200EURc"), ("years + 16 <= age", "not (age - years < 16)")],
        [("| >=70 | -           | 30EUR     |", "| >=70 | - | 10EUR |\n| >69 | - | 20EUR |")],
    ],
)
def test_a_harmless_rewrite_is_proved_to_be_so(edits):
    assert compared(LOAN, *edits)[0]["same"]


def test_the_order_of_a_list_is_part_of_the_answer():
    report, _ = compared(LOAN, (THIN + STRETCHED, STRETCHED + THIN))
    (example,) = (example for change in report["changes"] for example in change["examples"])
    assert example["old"]["flags"] == ["thin file", "stretched"] == example["new"]["flags"][::-1]
    assert [it["effect"] for it in report["edits"]] == ["changes"]


def test_a_row_added_above_the_others_is_the_only_edit():
    report, text = compared(LOAN, ("| <25  |", "| <18 | - | 5EUR |\n| <25  |"))
    assert edited(report) == [("row", "extras", 1)]
    (change,) = report["changes"]
    assert change["rows"] == {"old": [], "new": [{"table": "extras", "row": 1}]}
    assert change["everywhere"] and "fee goes up (+500EURc)" in text


def test_a_test_of_a_formula_or_a_quotient_is_shown_as_written():
    report, text = compared(LOAN, (">income * 2", ">income * 3"), (">40%", ">45%"))
    assert edited(report) == [("row", "review", 3), ("row", "extras", 2)]
    assert "debt >income * 2 before" in text and "load >40% before" in text
    assert "fee goes down" in text


def test_a_constraint_that_admits_other_calls_is_a_change():
    report, text = compared(LOAN, ("years + 16", "years + 18"))
    (change,) = report["domain"]
    assert not report["same"] and (change["kind"], change["accepted_by"]) == ("constraint", "old")
    assert 16 <= change["in"]["age"] - change["in"]["years"] < 18
    assert "no longer accepted: calls with years + 18 > age" in text


def test_a_band_is_a_row_of_its_table():
    report, text = compared(STORAGE, ("0.01USD/GB", "0.012USD/GB"))
    assert edited(report) == [("row", "tiers", 2)]
    assert "bill goes up" in text and "used >10TB" in text
    assert compared(STORAGE, ("0.01USD/GB", "10USD/TB"))[0]["same"]


def test_a_caller_sends_the_same_count_of_a_unit_whose_size_changes():
    report, text = compared(STORAGE, ("1000GB", "1024GB"))
    assert [it["kind"] for it in report["domain"]] == ["unit"] and "the unit TB" in text
    examples = [example for change in report["changes"] for example in change["examples"]]
    assert examples and all(it["new"]["bill"] > it["old"]["bill"] for it in examples)
    assert not any("old_in" in example for example in examples)


def test_a_named_modulus_is_not_an_idle_edit():
    turns = """\
rule turns v1
inputs
  n : number  range >=0 <=100
outputs
  turn : number  round down(1)
define period : number = 3
result turn = mod(n, period)
"""
    (edit,) = compared(turns, ("= 3", "= 4"))[0]["edits"]
    assert (edit["name"], edit["effect"]) == ("period", "changes")


def test_brackets_that_were_added_up_by_hand_equal_a_graduated_table():
    by_hand = """\
table tiers
| used          | -> monthly : money[USD]           |
| <=10TB        | used * 20USD/TB                   |
| >10TB <=100TB | 200USD + (used - 10TB) * 10USD/TB |
| >100TB        | 1100USD + (used - 100TB) * 5USD/TB |
"""
    table = STORAGE[STORAGE.index("table") : STORAGE.index("result")]
    assert compared(STORAGE, (table, by_hand))[0]["same"]
    assert compared(STORAGE, (table, by_hand.replace("1100USD", "1101USD")))[0]["changes"]
