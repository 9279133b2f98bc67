"""What a newcomer is likely to write first. The finding alone must lead to a rule that passes."""

import re

import pytest

from rulec.check import check
from rulec.report.wording import word
from tests.report.fixing import apply_fix
from tests.report.support import json_findings

RULE = """rule demo
enum category = food default | wine default | "low malt" default
group drink = wine, "low malt"
inputs
  n : number range >=0 <=9
  cap : number range >=0 <=9
  due : date range >=2030-01-01 <=2030-12-31
  paid : date range >=2030-01-01 <=2030-12-31
  ok : bool
  fine : bool
elements days
  worked : duration[h] range >=0h <=24h
  kind : category
outputs
  fee : money[EURc] round down(1EURc)
  tax : money[EURc] round down(1EURc)
"""
FEE, TAX = "result fee = 1EUR\n", "define tax : money[EURc] = 1EUR\n"
OVERTIME = "table t\n| worked | -> extra : duration[h] |\n| <=8h | 0h |\n| >8h | worked - 8h |\n"


def errors(lines):
    return [each for each in json_findings(RULE + lines) if each["severity"] == "error"]


def advised(finding):
    return re.findall("`(.*?)`", " ".join(finding["notes"]))


def fixed(lines, finding):
    return apply_fix(RULE + lines, finding).removeprefix(RULE)


def table(heading, *cells):
    rows = "".join(f"| {cell} | 1EUR |\n" for cell in cells)
    return f"table t\npolicy first\n| {heading} | -> fee |\n{rows}| - | 0EUR |\n{TAX}"


@pytest.mark.parametrize(
    "test", ["worked > 0h", "worked = 8h", "kind = drink", "kind != food", "kind = wine and not ok"]
)
@pytest.mark.parametrize(
    "line",
    [
        "count x over days where {} range <=7",
        "sum x over days of worked where {} range <=99h",
        "max x over days of worked where {} empty 0h",
    ],
)
def test_a_condition_after_where_is_defined_above(line, test):
    (finding,) = errors(f"{line.format(test)}\n{TAX}{FEE}")
    *_, definition, where = advised(finding)
    assert errors(f"{definition}\n{line.replace('where {}', where)}\n{TAX}{FEE}") == []


def test_a_sum_that_may_fall_is_told_every_step_at_once():
    lines = f"{OVERTIME}sum x over days of extra range <=56h\n{TAX}{FEE}"
    (finding,) = errors(lines)
    assert "cannot rule out" in finding["spans"][0]["label"]
    count, _, clamp = advised(finding)
    assert errors(count.replace(" n ", " all ") + "\n" + fixed(lines, finding)) == []
    assert errors(lines.replace("worked - 8h", clamp.replace("FORMULA", "worked - 8h"))) == []


@pytest.mark.parametrize(
    ("heading", "cell"), [("month(due)", "5"), ("n + cap", "5"), ("n > cap", "true")]
)
def test_a_formula_as_a_heading_is_defined_above(heading, cell):
    (finding,) = errors(table(heading, cell))
    definition = advised(finding)[0].replace("TYPE", "number")
    assert errors(f"{definition}\n{table('NAME', cell)}") == []


@pytest.mark.parametrize("cell", ["<5, >7", "<5 or >7", "1, >7"])
def test_two_stretches_take_two_rows(cell):
    (finding,) = errors(table("n", cell))
    assert "a row of its own" in finding["notes"][0]
    assert errors(table("n", *re.split(", | or ", cell))) == []
    assert [errors(table("n", each)) for each in advised(finding)] == [[], []]


@pytest.mark.parametrize(
    ("cell", "ours"), [("=5", "5"), ("!=5", "not: 5"), ("5+", ">=5"), ("1-5", ">=1 <=5")]
)
def test_a_test_from_a_printed_tariff_is_respelled(cell, ours):
    (finding,) = errors(lines := table("n", cell))
    assert fixed(lines, finding) == table("n", ours)
    assert errors(table("n", ours)) == []


def test_a_formula_after_of_is_defined_above():
    line = "sum x over days {} range <=99h\n" + TAX + FEE
    (finding,) = errors(line.format("of worked * 2"))
    definition, of = advised(finding)
    assert errors(definition.replace("TYPE", "duration[h]") + "\n" + line.format(of)) == []


@pytest.mark.parametrize(
    ("written", "advice", "followed"),
    [
        ("1 < n < 5", "`1 < n and n < 5`", "1 < n and n < 5"),
        ("kind = drink", "join them with `or`", 'kind = wine or kind = "low malt"'),
        ("sum(worked) > 1h", "`sum NAME over LIST of COLUMN", "hours > 1h"),
    ],
)
def test_a_formula_from_elsewhere_is_told_our_way(written, advice, followed):
    lines = "sum hours over days of worked range <=99h\ndefine x : bool = {}\n" + TAX + FEE
    (finding,) = errors(lines.format(written))
    assert advice in finding["notes"][0]
    assert errors(lines.format(followed)) == []


def test_a_band_that_ends_at_a_value_becomes_a_formula():
    bands = "| n | -> fee |\n| <=cap | 1EUR |\n| >cap | 2EUR |\n"
    (finding,) = errors(f"table t\npolicy graduated n\n{bands}{TAX}")
    formula = advised(finding)[0]
    for ours, theirs in {
        "AMOUNT": "n",
        "LIMIT": "cap",
        "NEXT_PRICE": "2EUR",
        "PRICE": "1EUR",
    }.items():
        formula = formula.replace(ours, theirs)
    assert errors(f"{TAX}result fee = {formula}\n") == []


def test_a_value_alone_in_a_cell_is_fixed_to_an_equality():
    (finding,) = errors(lines := table("paid", "due"))
    assert fixed(lines, finding) == table("paid", ">=due <=due")
    assert errors(fixed(lines, finding)) == []


def test_values_without_an_order_are_compared_above():
    (finding,) = errors(table("ok", "fine"))
    _, definition, name = advised(finding)
    assert errors(definition.replace("COLUMN", "ok") + "\n" + table(name, "true")) == []


@pytest.mark.parametrize(
    "lines",
    [
        FEE + "define tax : money[EURc] = fee * 10%\n",
        FEE + "table t\n| fee | -> tax |\n| - | 1EUR |\n",
        FEE + "result tax = 1EUR\n",
        "define fee : money[EURc] = 1EUR\nresult tax = 1EUR\n",
    ],
)
def test_a_result_that_cannot_be_one_is_fixed_to_a_define(lines):
    finding = next(each for each in errors(lines) if each["fix"]["kind"] != "none")
    assert errors(fixed(lines, finding)) == []


MACHINE = """rule demo
enum state = trial | active
inputs
  now : state
outputs
  later : state
table t
| now | -> later |
| trial, active | active |
machine m over t
  carry now -> later
  initial trial
"""


@pytest.mark.parametrize("more", [", 0\n", "\n  carry tries -> tried\n"])
def test_a_machine_carries_one_enum(more):
    (finding,) = json_findings(MACHINE.rstrip() + more)
    assert "carries one enum" in finding["notes"][0]
    assert json_findings(MACHINE) == []


def test_an_intended_order_is_told_once_how_to_allow_it():
    def shadows(allow):
        rows = "| ok | fine | n | -> fee |\n| true | - | - | 1EUR |\n| - | true | - | 2EUR |\n"
        source = f"table t\npolicy first\n{allow}{rows}| - | - | 1 | 3EUR |\n| - | - | - | 0EUR |\n"
        return [each for each in json_findings(RULE + source + TAX) if each["code"] == "W105"]

    found = shadows("")
    (allow,) = (text for each in found for text in advised(each) if text.startswith("allow"))
    assert len(found) > 1
    assert shadows(f"{allow}\n") == []


def test_a_larger_budget_comes_with_a_figure():
    source = (RULE + table("n", ">cap", "<3") + "claim fee <= 1EUR\n").encode()
    budgets = [1]
    while short := [
        x for x in check(source, None, budgets[-1]).findings if x.code[1:] in ("109", "210")
    ]:
        budgets.append(int(re.search(r"--budget (\d+)", word(short[0].notes[-1], "en"))[1]))
        assert budgets[-1] == 10 * budgets[-2]
    assert len(budgets) > 1
