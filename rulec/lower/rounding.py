"""Lowers each rounding to a quotient and a carry on the magnitude.

Nothing here is larger than the operand or the rounded result: there is no 2 × remainder and no
operand + grid / 2, either of which could overflow.
"""

from fractions import Fraction

from rulec.core.expressions import Mode
from rulec.lower.block import Block
from rulec.lower.integers import (
    Value,
    add,
    bounded,
    integer,
    magnitude,
    negate,
    one_of,
    quotient,
    remainder,
    times,
)
from rulec.lower.logic import all_of, any_of
from rulec.lower.operations import FALSE, Expr


def rounded(block: Block, alias: str, value: Value, mode: Mode, grid: Fraction) -> Value:
    """The value rounded to the grid, counted in grid steps unless it already lies on the grid."""
    ratio = value.step / grid
    if ratio.denominator == 1:
        return value
    divisor = ratio.denominator
    exact = block.named(f"{alias}_exact", times(value, ratio.numerator))
    size = block.named(f"{alias}_size", magnitude(exact))
    carries = _carries(size, divisor, mode)
    carry = block.choose(f"{alias}_carry", [(carries, integer(1))], integer(0))
    # Where the largest size is on the grid it carries nothing, which intervals alone do not see.
    steps = add(quotient(size, divisor), carry).within(0, -(-size.high // divisor))
    return _signed_like(block, alias, steps, exact, divisor).in_steps(grid)


def _carries(size: Value, divisor: int, mode: Mode) -> Expr:
    """Whether the size rounds away from zero."""
    left_over, half = remainder(size, divisor), Fraction(divisor, 2)
    match mode:
        case "down":
            return FALSE
        case "up":
            return bounded(left_over, [(">", Fraction(0))])
        case "half_up":
            return bounded(left_over, [(">=", half)])
        case "half_down":
            return bounded(left_over, [(">", half)])
        case "half_even":
            odd = one_of(remainder(quotient(size, divisor), 2), [Fraction(1)])
            at_half = all_of([one_of(left_over, [half]), odd])
            return any_of([bounded(left_over, [(">", half)]), at_half])


def _signed_like(block: Block, alias: str, steps: Value, exact: Value, divisor: int) -> Value:
    if exact.low >= 0:
        return steps
    if exact.high <= 0:
        return negate(steps)
    steps = block.named(f"{alias}_steps", steps)
    negative = bounded(exact, [("<", Fraction(0))])
    signed = block.choose(f"{alias}_rounded", [(negative, negate(steps))], steps)
    return signed.within(exact.low // divisor, -(-exact.high // divisor))
