"""The five roundings, against Python's decimal module."""

import decimal
from fractions import Fraction

import pytest

from rulec.evaluate.arithmetic import round_to

MODES = {
    "up": decimal.ROUND_UP,
    "down": decimal.ROUND_DOWN,
    "half_up": decimal.ROUND_HALF_UP,
    "half_down": decimal.ROUND_HALF_DOWN,
    "half_even": decimal.ROUND_HALF_EVEN,
}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("grid", ["1", "10", "0.05"])
def test_rounding_of_both_signs_and_of_halves(mode, grid):
    for quarters in range(-14, 15):
        steps = decimal.Decimal(quarters) / 4
        expected = Fraction(steps.quantize(1, MODES[mode])) * Fraction(grid)
        assert round_to(Fraction(steps) * Fraction(grid), mode, Fraction(grid)) == expected
