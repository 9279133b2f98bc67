"""What the proof trusts of its own: that terms mean what they say, and its theorems."""

import math
from bisect import bisect_right
from fractions import Fraction
from random import Random

import pytest
import z3

from rulec import DEFAULT_BUDGET
from rulec.equivalence import regions
from rulec.equivalence import terms as t
from rulec.equivalence.facts import Facts, cut
from rulec.equivalence.formulas import rounded
from rulec.equivalence.roots import step_theorem
from rulec.equivalence.smt import Solver
from rulec.equivalence.values import Codes, Value

CUTS = (-4, 0, 1, 7)
OPERATIONS = [
    (t.plus, lambda a, b, c: a + b, 2),
    (t.minus, lambda a, b, c: a - b, 2),
    (lambda a: t.times(-6, a), lambda a, b, c: -6 * a, 1),
    (t.product, lambda a, b, c: a * b, 2),
    (t.div, lambda a, b, c: a // b if b > 0 else 0, 2),
    (t.mod, lambda a, b, c: a % b if b > 0 else 0, 2),
    (t.minimum, lambda a, b, c: min(a, b), 2),
    (t.maximum, lambda a, b, c: max(a, b), 2),
    (t.magnitude, lambda a, b, c: abs(a), 1),
    (t.root, lambda a, b, c: math.isqrt(max(a, 0)), 1),
    (t.less, lambda a, b, c: a < b, 2),
    (t.equal, lambda a, b, c: a == b, 2),
    (lambda a: t.within(a, ((-9, -3), (2, 5))), lambda a, b, c: -9 <= a <= -3 or 2 <= a <= 5, 1),
    (lambda a: t.rank(t.Items(CUTS), a), lambda a, b, c: bisect_right(CUTS, a), 1),
    (lambda a, b: t.item(t.Items([3, b, 3, 2]), a), lambda a, b, c: {1: b}.get(a, 3 - (a > 2)), 2),
    (lambda a, b, c: t.either(t.less(a, 1), b, c), lambda a, b, c: b if a < 1 else c, 3),
    (lambda a, b: t.all_of(t.less(a, 3), t.less(-2, b)), lambda a, b, c: a < 3 and b > -2, 2),
    (lambda a, b: t.implies(t.less(a, 3), t.less(b, a)), lambda a, b, c: a >= 3 or b < a, 2),
]  # fmt: skip


def random_terms(seed):
    """Some variables with a value for each, and terms of them with the values that those give."""
    random = Random(seed)
    ranges = [(-9, 9), (0, 12), (1, 4)]
    given = {t.variable(*ends): random.randint(*ends) for ends in ranges}
    made = [*given.items(), *((n, n) for n in (-3, 2, 4))]
    for _ in range(14):
        build, meaning, count = random.choice(OPERATIONS)
        terms, values = zip(*random.choices(made, k=3), strict=True)
        made.append((build(*terms[:count]), int(meaning(*values))))
    return given, made


def facts():
    return Facts(Solver(DEFAULT_BUDGET))


def test_a_term_lies_in_its_interval_and_in_its_span():
    for seed in range(1500):
        given, made = random_terms(seed)
        region = {it: ((value, min(value + seed % 3, it.high)),) for it, value in given.items()}
        for term, value in made:
            least, most = regions.span(term, region)
            assert t.low(term) <= value <= t.high(term) and least <= value <= most, seed


def test_z3_gives_each_term_its_value_and_no_other():
    known = facts()
    for seed in range(60):
        given, made = random_terms(seed)
        there = t.all_of(*map(t.equal, given, given.values()))
        right = t.all_of(*(t.equal(term, value) for term, value in made))
        for claim in t.implies(there, right), regions.given(there, right):
            assert known.counterexample(claim) == "impossible", seed
        assert known.counterexample(t.implies(there, t.negation(right))) == given, seed


def test_a_claim_that_fails_for_free_operands_is_tried_with_their_definitions():
    known, x = facts(), t.variable(0, 100)
    cut(half := t.div(x, 2))
    assert known.counterexample(t.at_most(half, x)) == "impossible"
    assert known.counterexample(t.less(half, x)) == {x: 0}


def test_assumptions_that_no_call_meets_are_noticed():
    known, x, y = facts(), t.variable(0, 9), t.variable(0, 9)
    known.add(t.less(t.plus(x, y), 3), is_refusal=True)
    known.add(t.less(0, x))
    assert not known.is_vacuous()
    known.add(t.less(1, y))
    assert known.is_vacuous()


@pytest.mark.parametrize("mode", ["down", "up", "half_up", "half_down", "half_even"])
def test_a_rounding_meets_the_bounds_of_the_certificates_page(mode):
    """For any operands. `excess` is how far the size is rounded up, times the divisor."""
    dividend, divisor = t.variable(-(2**63), 2**63), t.variable(1, 2**63)
    result = rounded(mode, Value(dividend), Fraction(1), Value(divisor)).term
    error = t.minus(t.product(result, divisor), dividend)
    excess = t.either(t.less(dividend, 0), t.times(-1, error), error)
    twice, less_one = t.times(2, excess), t.times(-1, divisor)
    bounds = {
        "down": [t.less(less_one, excess), t.at_most(excess, 0)],
        "up": [t.at_most(0, excess), t.less(excess, divisor)],
        "half_up": [t.less(less_one, twice), t.at_most(twice, divisor)],
        "half_down": [t.at_most(less_one, twice), t.less(twice, divisor)],
        "half_even": [
            t.at_most(t.magnitude(twice), divisor),
            t.implies(t.equal(t.magnitude(twice), divisor), t.equal(t.mod(result, 2), 0)),
        ],
    }
    for bound in bounds[mode]:
        assert facts().counterexample(bound) == "impossible"
    assert facts().counterexample(t.equal(excess, 0)) not in ("impossible", "unknown")


def test_the_theorem_of_newtons_method():
    """Z3 proves it of the reals, with each floor by its bounds; the term is tried on numbers."""
    square, root, x, other, improved, ratio = z3.Reals("square root x other improved ratio")
    above = root + 1
    premises = [
        *(root >= 1, root * root <= square, square <= above * above - 1, ratio >= 1),
        z3.Or(x == root, x >= above),
        *(other * x <= square, square < (other + 1) * x),
        *(2 * improved <= x + other, x + other <= 2 * improved + 1),
    ]
    conclusions = [
        other <= root + 2,
        improved > root - 1,
        z3.Implies(x <= ratio * above, 2 * ratio * improved <= (ratio * ratio + 1) * above),
        z3.Implies(x == above, improved < above),
    ]
    for conclusion in conclusions:
        solver = z3.Tactic("qfnra-nlsat").solver()
        solver.add(*premises, z3.Not(conclusion))
        assert solver.check() == z3.unsat
    for ratio in Fraction(1), Fraction(9, 8), Fraction(16):
        assert {step_theorem(s, x, ratio) for s in range(-1, 130) for x in range(-1, 60)} == {1}


def test_the_codes_of_strings_keep_prefixes_and_equality():
    known = ["a", "ab", "aa", "b", "é"]
    codes = Codes({}, known)
    some = [codes.of_text(text, "") + more for text in ["", *known] for more in range(3)]
    assert len(set(map(codes.string, some))) == len(some)
    for code in some:
        text = codes.string(code)
        assert [codes.starts_with(code, [it]) for it in known] == list(map(text.startswith, known))
        assert codes.matched(code, ["a", "ab"], False) == {"a": 1, "ab": 2}.get(text, 0)
        assert codes.matched(code, ["a", "ab"], True) == text.startswith("a") + text.startswith(
            "ab"
        )
