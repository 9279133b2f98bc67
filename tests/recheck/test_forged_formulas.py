"""Forgeries of what formulas, dates and policies bring into a certificate."""

import copy
import itertools
from datetime import date, timedelta
from fractions import Fraction

import pytest

from tests.recheck.support import certified, step, text_of, verdict_on
from tests.recheck.test_unreadable import places
from tools import recheck

FORGERIES = []


def forgery(rule, check):
    """The function alters the rule's certificate, which that check must then refuse."""

    def note(forge):
        FORGERIES.append(pytest.param(rule, check, forge, id=forge.__name__))
        return forge

    return note


def found(item, op):
    """The expressions, or nodes of trees, that start with this word."""
    parts = (container[key] for container, key in places(item))
    return [part for part in parts if isinstance(part, list) and part[:1] == [op]]


def steps(c, kind, owner=""):
    return [s for s in c["steps"] if s["step"] == kind and s.get("name", "").startswith(owner)]


def obligations(c):
    return [s for s in steps(c, "derive") if "." in s["name"]]


def parts(c, table):
    return [s for s in steps(c, "set") if s["tables"][0]["name"].startswith(f"{table}.")]


def first_row(part):
    return part["tables"][0]["rows"][0]


def leave_rows_unknown(c):
    for rowset in steps(c, "set"):
        rowset["reach"] = [{"unknown": True}] * len(rowset["reach"])


# ---- Expressions


@forgery("ratios", "types")
def an_if_tests_a_number(c):
    found(c["steps"], "if")[0][1] = ["name", "heads"]


@forgery("ratios", "types")
def a_conversion_turns_the_sign(c):
    found(c["steps"], "convert")[0][2] = "-1"


@forgery("ratios", "interval")
def a_conversion_has_another_factor(c):
    found(step(c, "net"), "quotient")[0][2] = ["convert", ["name", "gross"], "99", net_type(c)]


def net_type(c):
    return step(c, "net")["type"]


@forgery("ratios", "types")
def a_divisor_has_a_unit(c):
    found(c["steps"], "quotient")[0][3] = ["name", "load"]


@forgery("ratios", "int64")
def a_quotient_overflows_as_it_is_scaled(c):
    zero = ["literal", ["number", "0"], {"kind": "number"}, 2**63]
    found(c["steps"], "quotient")[0][3] = zero


@forgery("ratios", "text")
def a_quotient_has_another_mode(c):
    found(step(c, "net"), "quotient")[0][1] = "half_up"


@forgery("ratios", "types")
def a_modulus_is_zero(c):
    found(c["steps"], "mod")[0][2] = 0


@forgery("ratios", "types")
def a_remainder_is_of_a_fraction(c):
    found(c["steps"], "mod")[0][1] = ["convert", ["name", "swing"], "1/2", {"kind": "number"}]


@forgery("policies", "types")
def an_optional_is_an_operand_without_a_default(c):
    default = found(c["steps"], "default")[0]
    default[:] = default[1]


@forgery("calendar", "types")
def a_date_is_not_whole(c):
    next(it for it in found(c["steps"], "convert") if it[3]["kind"] == "date")[2] = "1/2"


@forgery("calendar", "interval")
def a_time_input_reaches_midnight(c):
    next(it for it in c["inputs"] if it["name"] == "closes")["range"][1] = "1440"


@forgery("calendar", "call")
def a_call_has_too_few_digits(c):
    step(c, "zones")["reach"][0]["call"]["zip"] = "250"


# ---- Obligations and constraints


@forgery("ratios", "claim")
def an_obligation_has_no_proof(c):
    obligations(c)[-1]["proofs"] = {}


@forgery("ratios", "text")
def an_obligation_claims_nothing(c):
    obligations(c)[-1]["claim"] = ["0", "1"]


@forgery("policies", "text")
def a_graduated_column_may_be_negative(c):
    obligations(c)[0]["claim"] = ["0", "1"]


@forgery("metered", "text")
def an_applied_constraint_is_not_proved(c):
    next(s for s in obligations(c) if found(s, "<="))["claim"] = ["0", "1"]


@forgery("ratios", "call")
def a_call_breaks_a_constraint_step(c):
    step(c, "grading")["reach"][0]["call"] |= {"heads": 9, "seats": 1}


@forgery("policies", "phase")
def a_constraint_follows_a_table(c):
    true = ["literal", ["bool", True], {"kind": "bool"}, 1]
    late = {"step": "constraint", "name": "constraint.1", "type": true[2], "expression": true}
    c["steps"].append(steps(c, "define")[0] | late | {"extent": None})


@forgery("credit", "finish")
def a_strategy_ignores_a_constraint_step(c):
    proofs = c["machine"]["classes"][0]["strategies"]["open"]["proofs"]
    del proofs[next(key for key in proofs if key.startswith("condition:"))]


@forgery("credit", "absurd")
def a_strategy_breaks_a_constraint_step(c):
    c["machine"]["classes"][0]["strategies"]["open"]["call"]["fee"] = 1


@forgery("credit", "scope")
def a_strategy_assumes_the_constraint_that_it_must_meet(c):
    proofs = c["machine"]["classes"][0]["strategies"]["open"]["proofs"]
    key = next(key for key in proofs if key.startswith("condition:"))
    proofs[key] = [["absurd", [[1, 1]], []]]


# ---- Policies and lists


@forgery("policies", "text")
def a_row_that_does_not_fire_adds_something(c):
    rows = parts(c, "limits")[0]["tables"][0]["rows"]
    rows[1]["outputs"], rows[0]["outputs"] = rows[1]["outputs"], [["number", "399"]]
    leave_rows_unknown(c)


@forgery("policies", "text")
def a_written_row_poses_as_internal(c):
    first_row(parts(c, "extras")[1])["number"] += recheck.INTERNAL_ROWS


@forgery("policies", "text")
def an_internal_row_poses_as_written(c):
    parts(c, "extras")[1]["tables"][0]["rows"][1]["number"] = 3


@forgery("policies", "text")
def a_part_is_added(c):
    extra = copy.deepcopy(parts(c, "extras")[0])
    extra["tables"][0]["name"], extra["outputs"][0]["name"] = "other.1", "other.row1"
    c["steps"].append(extra)


@forgery("policies", "text")
def a_list_is_in_another_order(c):
    c["outputs"][1]["items"].reverse()


@forgery("policies", "text")
def a_list_lacks_an_item(c):
    c["outputs"][1]["items"].pop()


@forgery("policies", "types")
def a_list_has_an_item_of_another_type(c):
    c["outputs"][1]["items"][0] = c["outputs"][2]["items"][0]


@forgery("policies", "types")
def a_list_s_items_are_off_its_grid(c):
    c["outputs"][2]["round"][1] = "2"


@pytest.mark.parametrize(("rule", "check", "forge"), FORGERIES)
def test_a_forgery_is_refused(rule, check, forge):
    certificate = certified(text_of(rule))
    forge(certificate)
    verdict = verdict_on(certificate, text_of(rule))
    assert verdict.check == check, verdict


def test_a_divisor_s_proof_cannot_rest_on_its_own_constraint():
    """The certificate is true, but proves the divisor positive only after the constraint."""
    text = """rule small
    inputs
      n : number range >=1 <=9
    outputs
      out : bool
    constraint 9 / n > 1
    derive ratio : number = n / (n + 1)  range >0
    define out : bool = ratio > 0.6"""
    certificate = certified(text)
    assert verdict_on(certificate, text).is_plain_success
    obligations(certificate)[0]["claim"] = ["0", "1"]
    verdict = verdict_on(certificate, text)
    assert (verdict.check, "divisor" in verdict.out) == ("text", True), verdict


def test_an_internal_row_need_not_fire():
    certificate = certified(text := text_of("policies"))
    reach = parts(certificate, "extras")[1]["reach"]
    reach[1] = {"unknown": True}
    assert verdict_on(certificate, text, "--strict").is_plain_success
    reach[0] = {"unknown": True}
    verdict = verdict_on(certificate, text, "--strict")
    assert verdict.reservations == ["not proved: whether any call fires extras row 2"]


def test_a_missing_applied_file_with_internal_tables_is_taken_on_trust():
    verdict = verdict_on(certified(text := text_of("metered")), text, "--strict", beside=())
    assert (verdict.status, len(verdict.reservations)) == (0, 1), verdict


@pytest.mark.parametrize("mode", recheck.MODES)
def test_each_quotient_lies_in_one_branch_of_a_quotient_node(mode):
    model = recheck.Knowledge()
    model.variables["v"] = recheck.Variable(Fraction(2), ((-9, 9),), None, ((-9, 9),))
    model.quotients["v"] = mode, {"a": recheck.ONE}, {"b": recheck.ONE}
    for k, a, b in itertools.product(range(-2, 3), range(-12, 13), range(-1, 3)):
        value = recheck.round_to(mode, Fraction(a, b), Fraction(2)) if b > 0 else 0
        codes = {"a": a, "b": b, "v": value / 2}
        branches = recheck.Walk(model).children(["quotient", "v", k], recheck.Path({}))
        holding = [
            all(sum(c * codes[n] for n, c in terms.items()) <= bound for terms, bound in it.facts)
            for it in branches
        ]
        assert holding.count(True) == 1


def test_the_calendar_is_the_gregorian_one():
    """On constants, the expansions work themselves out."""

    def day(when):
        return recheck.normal((when - recheck.EPOCH).days)

    def later(start, months, mode):
        year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
        following = date(year + (month == 11), (month + 1) % 12 + 1, 1)
        wanted = date(year, month + 1, 1) + timedelta(start.day - 1)
        return min(wanted, following - timedelta(mode == "down"))

    offsets = 0, 3, 31, 32, 33
    days = [date(year, 1, 28) + timedelta(n) for year in (2, 1900, 2000, 9997) for n in offsets]
    for start in days:
        functions = "year", "month", "day", "weekday"
        given = [recheck.of_one_date(function, day(start)).number for function in functions]
        assert given == [start.year, start.month, start.day, start.isoweekday()]
        parts_of_start = recheck.Day.of(day(start))
        for months, mode in itertools.product((-11, 1, 12), ("down", "up")):
            end = later(start, months, mode)
            assert parts_of_start.add_months(recheck.normal(months), mode) == day(end)
            for short in (0, 1):
                stop = recheck.Day.of(day(end) - short)
                between = (stop.year - parts_of_start.year) * 12
                between += parts_of_start.months_into_year(stop, mode)
                assert between.number == months - short
