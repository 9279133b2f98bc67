"""Greatest common divisors and least common multiples of rational numbers."""

import math
from collections.abc import Iterable
from fractions import Fraction


def gcd(numbers: Iterable[Fraction]) -> Fraction:
    """The largest rational that divides them all; 1 if they are all zero."""
    given = list(numbers)
    top = math.gcd(*(number.numerator for number in given))
    return Fraction(top or 1, math.lcm(*(number.denominator for number in given)))


def lcm(one: Fraction, other: Fraction) -> Fraction:
    """The least rational that two positive ones divide."""
    return one * other / gcd([one, other])


def is_multiple(number: Fraction, step: Fraction) -> bool:
    """As `number % step == 0`, but several times faster."""
    return number.numerator * step.denominator % (number.denominator * step.numerator) == 0
