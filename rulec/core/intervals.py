"""Closed intervals of exact numbers, and how far a rounding can move a number in one."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple, assert_never

from rulec.core.rule import Rounding
from rulec.rationals import gcd


class NoCall(Exception):
    """Two things that hold of every call in a region contradict each other, so it has none."""


class Interval(NamedTuple):
    low: Fraction
    high: Fraction

    def plus(self, other: "Interval") -> "Interval":
        return Interval(self.low + other.low, self.high + other.high)

    def scaled(self, factor: Fraction | int) -> "Interval":
        low, high = self.low * factor, self.high * factor
        return Interval(low, high) if factor >= 0 else Interval(high, low)

    def times(self, other: "Interval") -> "Interval":
        return hull([self.scaled(other.low), self.scaled(other.high)])

    def meet(self, other: "Interval") -> "Interval":
        """Raises NoCall if they have nothing in common."""
        low, high = max(self.low, other.low), min(self.high, other.high)
        if low > high:
            raise NoCall
        return Interval(low, high)

    def on_grid(self, step: Fraction) -> "Interval":
        """From its least multiple of the step to its greatest. Raises NoCall if it has none."""
        ends = math.ceil(self.low / step) * step, math.floor(self.high / step) * step
        return self.meet(Interval(*ends))

    def allows(self, sign: int) -> bool:
        """Whether it has a positive number, for 1, or a negative one, for -1."""
        return self.high > 0 if sign > 0 else self.low < 0

    def with_signs_of(self, other: "Interval") -> "Interval":
        """Without the signs that the other lacks. Raises NoCall."""
        low, high = (
            end if other.allows(s) else ZERO.low for end, s in zip(self, (-1, 1), strict=True)
        )
        return self.meet(Interval(low, high))


ZERO = Interval(Fraction(0), Fraction(0))


def hull(parts: Iterable[Interval]) -> Interval:
    """Raises NoCall if there are none."""
    if not (listed := list(parts)):
        raise NoCall
    return Interval(min(part.low for part in listed), max(part.high for part in listed))


def rounding_error(rounding: Rounding | None, operand: Interval, step: Fraction) -> Interval:
    """Holds the rounded value less the operand, which is a multiple of `step`."""
    if rounding is None or step % rounding.grid == 0:
        return ZERO
    grid, least = rounding.grid, gcd([step, rounding.grid])
    half, under_half = grid / 2 // least * least, (math.ceil(grid / 2 / least) - 1) * least
    match rounding.mode:  # what it does to a magnitude
        case "down":
            error = Interval(least - grid, ZERO.high)
        case "up":
            error = Interval(ZERO.low, grid - least)
        case "half_up":
            error = Interval(-under_half, half)
        case "half_down":
            error = Interval(-half, under_half)
        case "half_even":
            error = Interval(-half, half)
        case _:
            assert_never(rounding.mode)
    return hull([ZERO, *(error.scaled(sign) for sign in (1, -1) if operand.allows(sign))])


def rise_of_quotient(
    above: Interval, below: Interval, dividend: Interval, divisors: tuple[Interval, Interval]
) -> Interval:
    """Holds n'/d' - n/d, which is (Δn - Δd × n/d) / d'.

    It is given Δn, Δd, n, and then d and d', which are positive.
    """
    old, new = (Interval(1 / each.high, 1 / each.low) for each in divisors)
    return above.plus(below.times(dividend).times(old).scaled(-1)).times(new)
