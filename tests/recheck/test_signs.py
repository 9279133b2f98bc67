"""A `signs` node leaves out no call, and does bound a product or a quotient."""

import itertools
from fractions import Fraction

import pytest

from tools import recheck

GRID = Fraction(2)
SIGNS = list(itertools.product((-2, 1), (-3, 0), (-1, 3), (0, 2)))


def children(mode, *numbers):
    model = recheck.Knowledge()
    a, b = {"a": GRID}, {"b": recheck.ONE, "": recheck.ONE}
    model.variables["v"] = recheck.Variable(GRID, ((-99, 99),), None, ((-99, 99),))
    if mode == "product":
        model.products["v"] = a, b
    else:
        model.quotients["v"] = mode, a, b
    return recheck.Walk(model).children(["signs", "v", *numbers], recheck.Path({}))


def meets(path, codes):
    return all(sum(c * codes[x] for x, c in terms.items()) <= k for terms, k in path.facts)


@pytest.mark.parametrize("mode", ["product", *recheck.MODES])
def test_every_call_is_in_some_branch(mode):
    calls = []
    for a, b in itertools.product(range(-7, 8), range(-2, 5)):
        value = a * GRID * (b + 1)
        if mode != "product":
            value = recheck.round_to(mode, a * GRID / (b + 1), GRID) if b >= 0 else 0
        calls.append({"a": a, "b": b, "v": int(value / GRID)})
    for numbers in SIGNS:
        branches = children(mode, *numbers)
        assert all(any(meets(path, codes) for path in branches) for codes in calls), numbers


@pytest.mark.parametrize(("mode", "numbers"), [("product", (1, 0, -1, 1)), ("up", (1, 0, 1, 0))])
def test_a_false_value_is_in_no_branch(mode, numbers):
    """With a second operand of 1, the value is the first."""
    false = {"a": 3, "b": 0, "v": 4} if mode == "product" else {"a": -3, "b": 0, "v": 0}
    assert not any(meets(path, false) for path in children(mode, *numbers))


def test_a_quotient_needs_two_factors_that_vary():
    with pytest.raises(recheck.Failed):
        children("down", 0, 0, 1, 0)
