"""Boundaries that need one exact value of a long sum or a wide product."""

from fractions import Fraction
from itertools import product
from math import prod
from random import Random

import pytest

from rulec.check import check
from rulec.evaluate import Call
from rulec.solve import Budget, OverBudget
from rulec.vectors import audit, build_suite, cover
from rulec.vectors.divisors import divisors
from rulec.vectors.factoring import Factoring
from rulec.vectors.finder import Finder
from rulec.vectors.tabulation import Tabulation
from tools.bench.shapes import SHAPES


def banded(formula, ranges, limit):
    inputs = "".join(f"  {n} : number range >={a} <={b}\n" for n, (a, b) in ranges.items())
    checked = check(
        f"rule sized\ninputs\n{inputs}outputs\n  large : bool\n"
        f"define bulk : number = {formula}\n"
        f"table bands\n| bulk | -> large |\n| <{limit} | false |\n| >={limit} | true |\n".encode(),
        None,
    )
    return checked.rule, checked.verdicts


def boundaries(coverage):
    pairs = next(each for each in coverage.criteria if each.name == "boundary_pair")
    return pairs.satisfied, pairs.total, pairs.dropped


def test_divisors_are_those_that_trial_division_finds():
    for number in (*range(1, 300), 41 * 41, 41 * 43 * 47, 2047, 3277, 4033, 2**16):
        assert divisors(number, Budget(1e6)) == [n for n in range(1, number + 1) if number % n == 0]


@pytest.mark.parametrize(
    "primes",
    [
        (151, 751, 28351),  # passes the primality test to bases 2, 3, 5 and 7
        (149491, 747451, 34233211),  # and this to every base up to 31
        (1_000_000_007, 998_244_353),
        (2**61 - 1,),
    ],
)
def test_divisors_of_large_numbers(primes):
    expected = sorted(map(prod, product(*((1, prime) for prime in primes))))
    assert divisors(prod(primes), Budget(1e6)) == expected


def test_a_number_that_is_too_hard_is_not_called_prime():
    for number, steps in (1_000_000_007 * 998_244_353, 50), (2**89 - 1, 1e6):
        with pytest.raises(OverBudget):
            divisors(number, Budget(steps))


def formula(random, depth):
    if not depth:
        return random.choice(["a", "b", "c", "a", "b", "c", "2", "3", "0.5"])
    forms = ["({} * {})", "({} * {})", "({} + {})", "({} - {})", "min({}, {})", "max({}, {})"]
    forms += ["({} / 4)", "half_even({} / 2, 1)", "up({}, 3)", "down({}, 2)", "abs({})"]
    forms += ["(if a > c then {} else {})"]
    return random.choice(forms).format(*(formula(random, random.randrange(depth)) for _ in "xy"))


@pytest.mark.parametrize("seed", range(22))
@pytest.mark.campaign
def test_every_call_is_in_a_case_for_its_value(seed):
    random, ranges = Random(seed), {"a": (-2, 2), "b": (0, 3), "c": (-1, 1)}
    parts = formula(random, 2), formula(random, 2), formula(random, 2)
    finder = Finder(*banded("(a + {}) * (b - {}) + {}".format(*parts), ranges, 1), 100_000)
    factoring, cases = Factoring(finder.space), {}
    for inputs in product(*(range(low, high + 1) for low, high in ranges.values())):
        values = finder.called(Call(dict(zip(ranges, map(Fraction, inputs), strict=True)))).values
        if (bulk := values["bulk"]) not in cases:
            cases[bulk] = list(factoring.cases("bulk", bulk, Budget(1e7)))
        assert any(all(values[n] == v for n, v in case.items()) for case in cases[bulk]), inputs


WIDE = (1, 10**6)


@pytest.mark.parametrize(
    ("written", "ranges", "limit", "expected"),
    [
        # The number before a square is (n - 1) × (n + 1).
        ("a * b", {"a": WIDE, "b": WIDE}, 499_979**2, (2, 2, 0)),
        ("a * b + c", {"a": WIDE, "b": WIDE, "c": (0, 50)}, 123_456_789_012, (2, 2, 0)),
        ("a * b + c * d", dict.fromkeys("abcd", (1, 10**5)), 12_345_678_901, (2, 2, 0)),
        # 49,999,999 is 7 × 23 × 310,559, and no side is that long.
        ("a * b * c", dict.fromkeys("abc", (1, 3000)), 50_000_000, (0, 0, 2)),
    ],
)
@pytest.mark.campaign
def test_a_boundary_of_a_wide_product_is_met_or_ruled_out(written, ranges, limit, expected):
    rule, verdicts = banded(written, ranges, limit)
    for coverage in cover(rule, verdicts), audit(rule, verdicts, build_suite(rule, verdicts)):
        assert coverage.ok and boundaries(coverage) == expected


def test_a_product_that_is_not_factored_in_time_is_still_owed(monkeypatch):
    monkeypatch.setattr("rulec.vectors.finder._FOR_FACTORS", 1)
    rule, verdicts = banded("a * b * c", dict.fromkeys("abc", (1, 3000)), 50_000_000)
    assert boundaries(cover(rule, verdicts, budget=50_000)) == (0, 2, 0)


@pytest.mark.campaign
def test_each_boundary_of_a_long_sum_table_is_met():
    checked = check(SHAPES["surcharges"](200, 1).encode(), None)
    assert boundaries(cover(checked.rule, checked.verdicts)) == (406, 406, 0)


@pytest.mark.parametrize("at_once", [1, 6, 1000])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.campaign
def test_tabulation_gives_just_the_totals_that_calls_have(seed, at_once, monkeypatch):
    monkeypatch.setattr("rulec.vectors.tabulation._MOST_AT_ONCE", at_once)
    random, cells = Random(seed), ["-", "-", ">1", "<=2", "3", "not: 1", "0, 4"]
    rows = "".join(
        f"| {' | '.join(random.choices(cells, k=3))} | {random.randint(-9, 30)} |\n"
        for _ in range(7)
    )
    checked = check(
        (
            "rule fees\ninputs\n"
            + "".join(f"  {name} : number range >=0 <=4\n" for name in "abc")
            + "outputs\n  total : number round down(1)\n"
            + f"table extras\npolicy sum\n| a | b | c | -> extra : number |\n{rows}"
            + "table bases\npolicy first\n| c | -> base : number |\n"
            + "| <2 | 5 |\n| <4 | 8 |\n| - | 1 |\n"
            + "define net : number = 3 + extra * 2 - base / 2 - extra\nresult total = net\n"
        ).encode(),
        None,
    )
    assert checked.rule, checked.findings
    finder = Finder(checked.rule, checked.verdicts, 100_000)
    tabulation = Tabulation.of(checked.rule, finder.grids, "net")
    totals = {call.key: call.values["net"] for call in finder.every_answered}
    for halves in range(int(2 * min(totals.values())) - 2, int(2 * max(totals.values())) + 3):
        points = list(tabulation.points(total := Fraction(halves, 2), Budget(1e6)))
        assert bool(points) == (total in totals.values())
        assert all(totals[tuple(p.get(n, 0) for n in "abc")] == total for p in points)
    assert tabulation.points(total, Budget(1)) is None


def test_a_total_that_no_rows_come_to_is_ruled_out():
    checked = check(SHAPES["surcharges"](60, 6).encode(), None)
    assert boundaries(cover(checked.rule, checked.verdicts)) == (124, 124, 2)
