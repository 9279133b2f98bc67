"""Lowers `isqrt` to a fixed number of steps of Newton's method, which needs no loop and no float.

From above, a whole-number step never goes below the floor of the root, nor above the exact step.
So once the exact error is under 1, the estimate is that floor or one more.
"""

import math
from fractions import Fraction

from rulec.lower.block import Block
from rulec.lower.integers import Value, add, bounded, divide, extreme, integer, quotient

_RATIO = 16
"""The first estimate is at most this many times the root."""


def floor_root(block: Block, alias: str, radicand: Value) -> Value:
    """The radicand is a whole number, and not negative."""
    least, most = math.isqrt(radicand.low), math.isqrt(radicand.high)
    if least == most:
        return integer(least)
    radicand = block.named(f"{alias}_radicand", radicand)
    square = block.named(f"{alias}_positive", extreme("max", radicand, integer(1)))
    powers = [power for n in range(1, 9) if (power := _RATIO**n) <= most]
    options = [(bounded(square, [("<=", Fraction(p * p))]), integer(p)) for p in powers]
    note = "by Newton's method, from above"
    root = block.choose(f"{alias}_root", options, integer(most + 1), note)

    def improved(estimate: Value) -> Value:
        other = divide(square, estimate).within(0, most + 2)
        return quotient(add(estimate, other), 2).within(max(least, 1), most + 1)

    error = Fraction(min(_RATIO - 1, most))  # relative to the root
    while error * (most + 1) >= 1:
        root, error = block.named(f"{alias}_root", improved(root)), error**2 / (2 + 2 * error)
    root = block.shallow(
        f"{alias}_root", extreme("min", root, block.named(f"{alias}_root", improved(root)))
    )
    return (root if radicand.low else extreme("min", root, radicand)).within(least, most)
