"""The intervals that `diff` proves without a search, against trying every value."""

import typing
from fractions import Fraction
from itertools import product

import pytest

from rulec.core.expressions import Mode
from rulec.core.intervals import Interval, rounding_error
from rulec.core.rule import Rounding
from rulec.diff.queries import Queries
from rulec.diff.rises import Rises, Structure
from rulec.solve import DEFAULT_BUDGET, Budget
from tests.brute_force.meaning import rounded
from tests.diff.random_pairs import random_chains


@pytest.mark.parametrize("mode", typing.get_args(Mode))
def test_a_roundings_error_is_exact(mode):
    steps = [Fraction(1, 4), Fraction(1, 3), Fraction(1), Fraction(2), Fraction(12)]
    for step, grid, (low, high) in product(steps, (1, 3, 4), [(0, 40), (-40, 0), (-40, 40)]):
        errors = [rounded(mode, n * step, grid) - n * step for n in range(low, high + 1)]
        operand = Interval(low * step, high * step)
        found = rounding_error(Rounding(mode, Fraction(grid)), operand, step)
        assert found == (min(errors), max(errors)), (step, grid, low, high)


@pytest.mark.campaign
def test_each_rise_lies_in_its_interval():
    """Rises of zero count too, which no report shows."""
    one_sided = 0
    for old, new, *versions in (pair for seed in range(40) for pair in random_chains(seed)):
        budget = Budget(DEFAULT_BUDGET)
        queries = Queries(*versions, budget)
        rises = Rises(Structure(queries), {}, {}, {}, budget)
        answers = [(old.run(*call)[0], new.run(*call)[0]) for call in old.calls()]
        for compared in queries.outputs:
            low, high = rises.of_comparand(compared)
            true = [after[compared.name] - before[compared.name] for before, after in answers]
            assert low <= min(true) and max(true) <= high, f"{old.text()}\n{new.text()}"
            one_sided += low < high and low * high >= 0
    assert one_sided
