"""Suites for lists, guards and ordered enums notice each fault that is planted in the evaluator."""

import json
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

import pytest
from msgspec.structs import replace

from rulec.check import check, check_file
from rulec.core import expressions as ex
from rulec.core import refusals
from rulec.core.rule import Definition, Walk
from rulec.core.transform import map_operands
from rulec.evaluate import Call, Evaluator, Refusal, evaluator
from rulec.evaluate.reductions import Spreading, reducer
from rulec.evaluate.wire import read_call, record_line
from rulec.prove import Space
from rulec.vectors import audit, build_suite, cover
from rulec.vectors.lemmas import with_lemmas

COMPOSITION = Path(__file__).parents[1] / "composition"

HAULAGE = """\
rule haulage
enum care = none_needed < light < padded < crated
enum reply = maybe | refused | firm
inputs
  toll  : money[EURc]  range >=0EUR <=300EUR
  level : care         range >=light
elements loads
  mass    : mass[kg]  range >=0kg <=4000kg
  length  : number    range >=1 <=90000
  width   : number    range >=1 <=90000
  heat    : number    range >=-30 <=60
  chilled : bool
  needs   : care
elements entries
  change : money[EURc]  range >=-200EUR <=200EUR
  quote  : money[EURc]  range >=1EUR <=900EUR
  answer : reply
outputs
  tolls   : money[EURc][]  round down(1EURc)
  fuel    : money[EURc][]  round half_even(5EURc)
  swing   : number         round down(10)
  owed    : money[EURc]    round down(1EUR)
  opening : money[EURc]    round down(1EURc)
  best    : money[EURc]    round down(1EURc)
  enough  : bool
table replies
| answer  | -> heard : reply |
| maybe   | maybe            |
| refused | refused          |
| firm    | firm             |
define floor : number = length * width  range >=40 <=30000
sum all_mass over loads of mass  range >=0kg <=40000kg
define tolls : money[EURc] = spread(toll, mass)
define fuel : money[EURc] = tolls * 17% + 1EURc * floor
min coldest over loads of heat where chilled empty 4
max hottest over loads of heat empty 15
max most over loads of needs empty none_needed
define swing : number = hottest - coldest  range <=80
define enough : bool = level >= most
count lines over entries  range >=0 <=200
sum balance over entries of change  range >=-7000EUR <=9000EUR
define owed : money[EURc] = max(balance, -100EUR)
fold heard over entries -> opening
  maybe     -> take_first quote
  refused   -> stop
  firm      -> next
  empty     -> 0EUR
  exhausted -> held
fold heard over entries -> best
  maybe     -> keep_max quote by quote
  refused   -> next
  firm      -> stop with quote
  empty     -> 0EUR
  exhausted -> held
"""


@cache
def haulage():
    checked = check(HAULAGE.encode(), None)
    assert checked.ok, checked.findings
    return checked.rule, checked.verdicts, build_suite(checked.rule, checked.verdicts)


def is_noticed(rule):
    """Whether some line of the right rule's suite gets another answer from this one."""
    _, verdicts, files = haulage()
    running = Evaluator(rule, verdicts)

    def answer(line):
        try:
            call = read_call(rule, json.loads(line)["in"])
            return record_line(rule, call, running.run(call))
        except Refusal as refusal:
            return refusal.what

    answered, refused = (
        files[f"haulage.{each}.jsonl"].decode() for each in ("expected", "refused")
    )
    return any(answer(line) != line for line in answered.splitlines()) or any(
        answer(line) != json.loads(line)["error"] for line in refused.splitlines()
    )


def changed(rule, change):
    """With each item changed."""

    def part(each):
        if isinstance(each, Walk):
            items = {"each": each.each, "reductions": each.reductions}
            return replace(each, **{key: tuple(map(change, it)) for key, it in items.items()})
        return change(each)

    return replace(rule, body=tuple(map(part, rule.body)))


@pytest.mark.campaign
def test_the_right_rule_passes_and_is_covered():
    rule, verdicts, files = haulage()
    assert not is_noticed(rule)
    assert audit(rule, verdicts, files).ok


def test_each_list_is_empty_single_and_long_beside_each_length_of_the_other():
    calls = [json.loads(line)["in"] for line in haulage()[2]["haulage.jsonl"].splitlines()]
    lengths = {(min(len(call["loads"]), 3), min(len(call["entries"]), 3)) for call in calls}
    assert lengths == set(product(range(4), repeat=2))


class Faulty:
    """A reduction that is given other elements than the list's, or has another result."""

    has_stopped = False

    def __init__(self, reduction, choose=list, finish=lambda result, *_: result):
        self._reduction, self._choose, self._finish, self._seen = reduction, choose, finish, []

    def take(self, element):
        self._seen.append(element)

    def result(self, outer):
        right = reducer(self._reduction)
        for element in self._choose(self._seen):
            if not right.has_stopped:
                right.take(element)
        return self._finish(right.result(outer), self._reduction, self._seen)


def is_noticed_in(monkeypatch, name, **fault):
    rule = haulage()[0]
    assert any(each.name.split(".")[0] == name for each in rule.reductions())
    monkeypatch.setattr(
        evaluator,
        "reducer",
        lambda each: Faulty(each, **fault) if each.name.split(".")[0] == name else reducer(each),
    )
    return is_noticed(rule)


REDUCTIONS = "all_mass", "coldest", "hottest", "most", "balance", "opening", "best"
MISSED = {
    "the first": lambda seen: seen[1:],
    "the last": lambda seen: seen[:-1],
    "all but the last": lambda seen: seen[-1:],
    "all after the first": lambda seen: seen[:1],
    "all after the second": lambda seen: seen[:2],
}


@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.parametrize("missed", MISSED)
@pytest.mark.campaign
def test_a_loop_that_misses_elements(monkeypatch, name, missed):
    assert is_noticed_in(monkeypatch, name, choose=MISSED[missed])


@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.campaign
def test_a_loop_that_misses_nothing_is_not_noticed(monkeypatch, name):
    assert not is_noticed_in(monkeypatch, name)


def until(word):
    return lambda seen: seen[: next((n for n, e in enumerate(seen, 1) if e["heard"] == word), None)]


def within_range_all_along(side):
    def finish(result, tally, seen):
        totals = [sum(each["change"] for each in seen[:n]) for n in range(len(seen) + 1)]
        is_inside = min(totals) >= tally.range.low if side < 0 else max(totals) <= tally.range.high
        if not is_inside:
            raise Refusal("input", "on the way")
        return result

    return finish


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("best", {"choose": until("refused")}),  # it stops when the other fold does
        ("opening", {"choose": until("firm")}),
        ("balance", {"choose": until("firm")}),
        ("balance", {"choose": lambda seen: [each for each in seen if each["change"] > 0]}),
        ("balance", {"finish": within_range_all_along(1)}),
        ("balance", {"finish": within_range_all_along(-1)}),
        ("coldest", {"choose": lambda seen: [each | {"chilled": True} for each in seen]}),
        ("coldest", {"choose": lambda seen: [e | {"chilled": True} for e in seen[:1]] + seen[1:]}),
        ("coldest", {"finish": lambda result, *_: min(result, Fraction(4))}),
        ("hottest", {"finish": lambda result, *_: max(result, Fraction(15))}),
        ("hottest", {"finish": lambda result, *_: max(result, Fraction(0))}),
    ],
)
def test_a_fault_in_a_reduction(monkeypatch, name, fault):
    assert is_noticed_in(monkeypatch, name, **fault)


@pytest.mark.parametrize("end", ["low", "high"])
@pytest.mark.parametrize("by", [-1, 1, "far"])
def test_a_signed_sum_with_a_wrong_end(monkeypatch, end, by):
    by = {"low": -(10**9), "high": 10**9}[end] if by == "far" else by

    def wrong(item):
        if item.name != "balance":
            return reducer(item)
        return reducer(
            replace(item, range=replace(item.range, **{end: getattr(item.range, end) + by}))
        )

    rule = haulage()[0]
    # The text of a refusal stays right, as it is a constant in generated code.
    right = next(each for each in rule.tallies() if each.name == "balance")
    text = refusals.tally_out_of_range
    monkeypatch.setattr(
        refusals, "tally_out_of_range", lambda each: text(right if each.name == "balance" else each)
    )
    monkeypatch.setattr(evaluator, "reducer", wrong)
    assert is_noticed(rule)


def nudged(node, figure, by):
    if isinstance(node, ex.Literal) and node.constant.value == figure:
        return replace(node, constant=ex.Number(figure + by))
    return map_operands(node, lambda operand: nudged(operand, figure, by))


@pytest.mark.parametrize("figure", [40, 30000, 80])
@pytest.mark.parametrize("by", [-1, 1])
def test_a_guard_that_is_one_off(figure, by):
    def change(item):
        if isinstance(item, Definition) and item.keyword == "guard":
            return replace(item, expression=nudged(item.expression, Fraction(figure), by))
        return item

    assert is_noticed(changed(haulage()[0], change))


@pytest.mark.parametrize("checked", [slice(1), slice(-1, None), slice(-1), slice(1, None)])
def test_a_guard_that_passes_over_some_elements(checked):
    rule, _, files = haulage()
    guard = next(each for each in rule.guards() if each.name.startswith("floor"))
    lines = map(json.loads, files["haulage.refused.jsonl"].splitlines())
    lists = [line["in"]["loads"] for line in lines if line["error"] == guard.refusal]
    assert any(all(40 <= e["length"] * e["width"] <= 30000 for e in it[checked]) for it in lists)


class Shares(Spreading):
    def __init__(self, spread, outer):
        super().__init__(spread, outer)
        self.total, self.whole, self.weighed, self.given = outer["toll"], outer["all_mass"], 0, 0

    def alone(self, element):
        self.weighed += element["mass"]
        return Fraction(self.whole and self.total * element["mass"] // self.whole)


class LosesTheRemainder(Shares):
    take = Shares.alone


class GivesTheLastTheRest(Shares):
    def take(self, element):
        share = self.alone(element)
        share = self.total - self.given if self.weighed == self.whole else share
        self.given += share
        return share


class TakesNoWeightAsOne(Spreading):
    def take(self, element):
        return super().take(element | {"mass": element["mass"] or Fraction(1)})


class NeverRefuses(Spreading):
    def __init__(self, spread, outer):
        super().__init__(
            spread, outer | {spread.total: outer[spread.total] * bool(outer["all_mass"])}
        )


class RefusesNothingToShare(Spreading):
    def take(self, element):
        if not element["all_mass"]:
            raise Refusal("input", "no weight")
        return super().take(element)


@pytest.mark.parametrize(
    "faulty",
    [
        LosesTheRemainder,
        GivesTheLastTheRest,
        TakesNoWeightAsOne,
        NeverRefuses,
        RefusesNothingToShare,
    ],
)
def test_a_fault_in_a_spread(monkeypatch, faulty):
    rule = haulage()[0]
    monkeypatch.setattr(evaluator, "Spreading", faulty)
    assert is_noticed(rule)


@pytest.mark.parametrize("mode", ["down", "up", "half_up", "half_down"])
def test_an_output_for_each_element_that_rounds_another_way(mode):
    rule = haulage()[0]
    outputs = (
        replace(each, rounding=replace(each.rounding, mode=mode)) if each.name == "fuel" else each
        for each in rule.outputs
    )
    assert is_noticed(replace(rule, outputs=tuple(outputs)))


@pytest.mark.parametrize("op", [">", "=", "<="])
def test_a_wrong_comparison_of_an_ordered_enum(op):
    def change(item):
        is_it = isinstance(item, Definition) and item.name == "enough"
        return replace(item, expression=replace(item.expression, op=op)) if is_it else item

    assert is_noticed(changed(haulage()[0], change))


def owed(text, name):
    checked = check(text.encode(), None)
    assert checked.ok, checked.findings
    coverage = cover(checked.rule, checked.verdicts)
    criterion = next(each for each in coverage.criteria if each.name == name)
    assert coverage.ok
    return criterion.total, criterion.dropped


def test_an_ordered_enum_has_boundaries_and_another_has_none():
    text = """\
rule graded
enum grade = a < b < c < d
inputs
  mark : grade
outputs
  passes : bool
table passing
| mark | -> passes |
| a, b | true      |
| c, d | false     |
"""
    assert owed(text, "boundary_pair") == (2, 0)
    assert owed(text.replace(" <", " |"), "boundary_pair") == (0, 0)


DISCOUNTS = """\
rule discounts
inputs
  voucher : money[EURc]  range >=0EUR <=100EUR
elements lines
  price : money[{unit}]  range >=0EUR <=900EUR
outputs
  net : money[EURc][]  round down(1EURc)
sum goods over lines of price  range >=0EUR <=90000EUR
define off : money[EURc] = {off}
define net : money[EURc] = max(price - spread(off, price), 0EUR)
"""


@pytest.mark.parametrize("unit", ["EURc", "EUR"])
def test_a_share_passes_its_weight_only_if_the_total_passes_the_whole(unit):
    capped = DISCOUNTS.format(unit=unit, off="min(voucher, goods)")
    assert owed(capped, "min_max_arm") == (3, 1)
    assert owed(DISCOUNTS.format(unit=unit, off="voucher"), "min_max_arm") == (2, 0)


@pytest.mark.parametrize(("unit", "prices"), [("EURc", (0, 1, 2, 7)), ("EUR", (0, 1, 3))])
def test_no_call_fails_a_lemma(unit, prices):
    rule = check(DISCOUNTS.format(unit=unit, off="voucher").encode(), None).rule
    stated = with_lemmas(Space(rule), {})
    assert len(stated.guards()) >= 2
    running = Evaluator(stated)
    for voucher, listed in product(
        (*range(9), 99, 100, 101, 399, 400, 401), product(prices, repeat=3)
    ):
        lines = tuple({"price": Fraction(price)} for price in listed)
        if any(listed) or not voucher:
            running.run(Call({"voucher": Fraction(voucher)}, {"lines": lines}))


@pytest.mark.parametrize("path", sorted(COMPOSITION.glob("*.rule")), ids=lambda path: path.stem)
@pytest.mark.campaign
def test_each_hard_case_is_covered(path):
    checked = check_file(path)
    assert audit(checked.rule, checked.verdicts, build_suite(checked.rule, checked.verdicts)).ok


def test_rows_that_fire_together_for_an_element_of_a_list_that_may_be_empty():
    text = """rule bonus
inputs
  base : number range >=-1 <=1
elements lines
  size : number range >=1 <=2
outputs
  points : number[] round down(1)
table scores
policy max
| size   | -> points |
| 2      | 0         |
| >1     | base      |
| -      | 2         |
| <=base | 0         |
"""
    checked = check(text.encode(), read=None)
    assert audit(checked.rule, checked.verdicts, build_suite(checked.rule, checked.verdicts)).ok
