"""`rulec run` on one call. Expected answers are worked out from the rules' text."""

import json
import re
from pathlib import Path

import pytest

from rulec.check import check_file
from rulec.lower import lower
from tests.answering.conftest import PARCEL, WITH_A_GAP
from tests.working.support import TESTS
from tools.corpus import FOLDER

FAR = "to=far", "weight=2.5kg", "fuel=5%"
LISTS = str(TESTS / "composition/applied_list.rule")
GUARDED = str(TESTS / "composition/guarded.rule")
AWKWARD = str(TESTS / "working/awkward.rule")


@pytest.mark.parametrize(
    "values",
    [
        FAR,
        ("to=遠方", "重さ=2500g", "fuel=0.05", "note=none"),
        ('to="遠方"', "weight=２.５ kg", "fuel=+5.0%", "note="),
    ],
)
def test_values_are_read_as_a_rule_writes_them(run, values):
    assert run(*values) == (0, "fee = 11.30EUR\nmemo = none\n", "")


def test_a_string_is_kept_and_quotes_make_none_a_string(run):
    assert 'memo = "a=b, c"' in run(*FAR, "note=a=b, c").out
    assert 'memo = "none"' in run(*FAR, 'note="none"').out


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("weight=2500", "as in 2500g"),
        ("weight=1oz", "not whole"),
        ("weight=2,500g", "without commas"),
        ("weight=2kg 500g", "not accepted"),
        ("weight=21kg", "out of range"),
        ("weight=5EUR", "money[EUR]"),
        ("weight=", "empty"),
        ("weight=none", "not accepted"),
        ("fuel=5.2%", "not on a step"),
        ("fuel=1", "as in 1%"),
        ("to=hom", "Did you mean home?"),
    ],
)
def test_a_refused_value_names_its_cause(run, value, cause):
    others = [it for it in FAR if it.split("=")[0] != value.split("=")[0]]
    ran = run(value, *others)
    assert ran.status == 1 and cause in ran.out and "It takes" in ran.out and "fee" not in ran.out


def test_every_problem_is_named_at_once(run):
    ran = run("wieght=1kg", "to=moon", "note=a", "note=b", "--format", "json")
    found = json.loads(ran.out)
    assert (ran.status, found["ok"], found["outputs"]) == (1, False, None)
    assert [it["name"] for it in found["problems"]] == ["wieght", "to", "note", "重さ", "fuel"]
    assert found["problems"][1]["accepted"] == 'It takes one of home, 遠方, "B+".'


def test_a_broken_constraint_is_shown_with_its_numbers(run):
    ran = run("to=far", "weight=12kg", "fuel=0%")
    assert ran.status == 1 and "but here that is 12000g <= 10kg or 遠方 != 遠方" in ran.out


def test_a_guard_shows_the_value_that_is_outside(rulec):
    ran = rulec("run", GUARDED, "width=101", "height=100", "people=1", "--explain")
    assert ran.status == 1 and "10100 <= 10_000" in ran.out
    assert "area = 10100" in ran.out and "= 101 * 100" in ran.out


def test_a_rule_that_fails_its_check_is_never_shown_as_sound(run):
    Path("parcel.rule").write_text(WITH_A_GAP, "utf-8")
    ran = run(*FAR)
    assert ran.status == 1 and "E101" in ran.err and ran.out.startswith("This rule fails its check")
    assert json.loads(run(*FAR, "--format", "json").out)["checked"] is False
    assert "No row of tariff matches" in run("to=home", *FAR[1:]).out
    Path("cases.csv").write_text("to,weight,fuel,note\nfar,1kg,0%,\n")
    assert run("--csv", "cases.csv")[:2] == (1, "")
    Path("parcel.rule").write_text(PARCEL.replace("(1 + fuel)", "(1 +"), "utf-8")
    assert run(*FAR)[:2] == (1, "")


def test_a_list_is_given_inline_or_in_a_file(rulec):
    Path("goods.csv").write_text("Cost (EUR);boxes\n10;1\n\n10;2\n")
    for goods in "[(cost = 10EUR, boxes = 1), (cost=10EUR,boxes=2)]", "goods.csv":
        ran = rulec("run", LISTS, "coupon=1EUR", f"goods={goods}", "fees=[(fee=4.90EUR)]")
        assert ran == (0, "due = 33.90EUR\nless = 0.33EUR, 0.67EUR\n", "")
    ran = rulec("run", LISTS, "coupon=0EUR", "goods=(cost=1EUR) (cost=1, boxes=1)", "fees=1EUR")
    assert re.findall(r"(?m)^(\S+):", ran.out) == ["goods[1].boxes", "goods[2].cost", "fees"]


def awkward(rulec, *more, **changed):
    values = {"paid": "120EUR", "nights": "7", "load": "1200g", "extra": "5EUR", "own": "high"}
    values |= {"asked": "low", "code": "0251", "heat": "20℃", "offers": "[]"} | changed
    ran = rulec("run", AWKWARD, *(f"{name}={value}" for name, value in values.items()), *more)
    assert ran.status == 0, ran
    return [line.strip() for line in ran.out.splitlines()]


def test_the_working_has_slices_roundings_and_the_branch_that_was_taken(rulec):
    lines = awkward(rulec, "--explain")
    assert "the slice from 10.00EUR to 15.00EUR: 5.00EUR * 7% = 0.35EUR" in lines
    assert "1200g, rounded up, away from zero, to a multiple of 1kg, is 2kg (+0.8kg)" in lines
    assert "= 2 * (1EUR + 0 * 1EUR) - 15.00EUR" in lines
    assert "night = 16.142857…EUR" in lines
    assert "shares = 66.666666…EUR" in awkward(rulec, "--explain", paid="200EUR", nights="3")


def test_the_roundings_of_a_share_and_of_a_lists_items_are_shown(rulec):
    bill = "bill=74DKK", "flat_area=50m2", "house_area=150m2"
    ran = rulec("run", str(FOLDER / "billing/shared_bill.rule"), *bill, "--explain")
    assert "24.666666…DKK, rounded down, towards zero, to a multiple of 1DKK, is 24DKK" in ran.out
    collected = str(TESTS / "composition/applied_collect.rule")
    out = rulec("run", collected, "age=61", "owed=550.50EUR", "--explain").out
    assert re.search(r"5.505EUR, rounded .*, is 5.5\dEUR", out) and "late is read as overdue" in out
    assert re.search(r"5.5\dEUR, rounded .*, is 6EUR", out)


def test_only_values_that_mattered_are_shown(rulec):
    def steps(**changed):
        return {line.split(" = ")[0] for line in awkward(rulec, "--explain", **changed)}

    assert {"cap", "per_kg", "n"} <= steps() and "cheapest" not in steps()
    assert {"cap", "per_kg", "n"}.isdisjoint(steps(nights="0", own="low"))
    assert "cheapest" in steps(offers="(price=9EUR, days=2, sale=true)")


def test_why_not_names_the_cell_or_the_winner(rulec):
    rows = ("--why-not", "nightly:2", "--why-not", "levies:4", "--why-not", "triage:1")
    lines = awkward(rulec, *rows)
    assert "extra = 5.00EUR does not match >mean" in lines and "mean = 15.00EUR" in lines
    assert "mean = 15.00EUR does not reach the band >100EUR" in lines
    assert lines[-1].endswith("is not tried, as offers has no items")
    beaten, winner = awkward(rulec, "--why-not", "nightly:3", extra="16EUR")[-2:]
    assert beaten.endswith("another comes first") and winner.startswith("row 2 of nightly")


@pytest.mark.parametrize("row", ["tariff", "tariff:9", "tariff:last", "fees:1"])
def test_why_not_refuses_what_is_no_row(run, row):
    ran = run(*FAR, "--why-not", row)
    assert ran.status == 2 and "TABLE:ROW" in ran.err


def test_an_applied_rules_row_has_its_own_file_line_and_citation(rulec):
    cited = FOLDER / "tax/jp_income_tax.rule"
    Path("lib").symlink_to(cited.parent)
    Path("ours.rule").write_text(
        "rule ours v1\ninputs\n  income : money range >=0円 <=900万円\n"
        "outputs\n  tax : money round down(100円)\n"
        'apply state = "lib/jp_income_tax.rule" latest\n  所得金額 = income\n'
        "result tax = 所得税額\n",
        "utf-8",
    )
    ran = rulec("run", "ours.rule", "income=100万円", "--explain", "--format", "json")
    lines = (line for step in json.loads(ran.out)["working"] for line in step["lines"])
    (row,) = (line for line in lines if line["kind"] == "row")
    assert (row["table"], row["row"], row["file"]) == ("state:速算表", 1, "lib/jp_income_tax.rule")
    assert "5%" in cited.read_text("utf-8").splitlines()[row["line"] - 1]
    assert row["citation"] == "国税庁 表1 (sources/jp_income_tax.md)"


def test_markdown_and_japanese(run):
    ran = run(*FAR, "--explain", "--why-not", "tariff:1", "--format", "markdown", "--lang", "ja")
    assert "### 計算過程" in ran.out and "  - `= 10.75EUR * (1 + 5%)`" in ran.out
    assert not re.search(r"\b(row|match|rounded|given)\b", ran.out)


def record(fee=1130, **rule):
    digest = lower((checked := check_file(Path("parcel.rule"))).rule, checked.verdicts).digest
    sent = {"to": "遠方", "重さ": 2500, "fuel": 10, "note": None}
    identity = {"name": "小包", "version": "2", "digest": digest} | rule
    return json.dumps({"in": sent, "observed": {"fee": fee}, "trace": [], "rule": identity})


def test_a_record_of_this_rule_draws_no_note(run):
    assert run("--record", record()) == run(*FAR)


@pytest.mark.parametrize(
    ("changed", "status", "note"),
    [
        ({"fee": 1100}, 1, "The record has fee = 11.00EUR, but this rule gives 11.30EUR."),
        ({"name": "letter"}, 1, "another rule, letter v2"),
        ({"digest": "0" * 64}, 0, "with the digest 000000000000"),
    ],
)
def test_a_record_that_disagrees_says_so(run, changed, status, note):
    ran = run("--record", record(**changed))
    assert ran.status == status and note in ran.out and "fee = 11.30EUR\n" in ran.out


def test_a_file_of_records_and_a_replaced_value(run):
    Path("log").write_text(f"{record()}\n{json.dumps(json.loads(record(1)), indent=2)}\n")
    ran = run("--record", "log", "--format", "json")
    assert (ran.status, [json.loads(it)["ok"] for it in ran.out.splitlines()]) == (1, [True, False])
    assert run("--record", record(), "fuel=0%") == (0, "fee = 10.80EUR\nmemo = none\n", "")
    assert "The record has 0," in run("--record", record().replace(": 2500", ": 0")).out
    for bad in "{", '{"refused":"input"}':
        assert run("--record", bad).status == 2
