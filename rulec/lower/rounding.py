"""Lowers each rounding to a division of the magnitude.

Where there is room, a bias is added first. Near the end of int64 that could overflow, so a carry is
added afterwards, and nothing is larger than the operand or the result.
"""

from fractions import Fraction

from rulec.core.expressions import Mode
from rulec.core.types import INT64_MAX
from rulec.lower.block import Block
from rulec.lower.integers import (
    Value,
    add,
    bounded,
    compare,
    divide,
    extreme,
    integer,
    magnitude,
    modulo,
    negate,
    one_of,
    quotient,
    remainder,
    subtract,
    times,
)
from rulec.lower.logic import all_of, any_of
from rulec.lower.operations import FALSE, INT, Arithmetic, Const, Expr

_ZERO = Fraction(0)


def rounded(block: Block, alias: str, value: Value, mode: Mode, grid: Fraction) -> Value:
    """The value rounded to the grid, counted in grid steps unless it already lies on the grid."""
    ratio = value.step / grid
    if ratio.denominator == 1:
        return value
    exact = times(value, ratio.numerator)
    # This may be past int64. It is then more than the size, and so is never written.
    divisor = Value(Const(ratio.denominator, INT), ratio.denominator, ratio.denominator)
    return _divided(block, alias, exact, divisor, mode).in_steps(grid)


def rounded_quotient(
    block: Block, alias: str, dividend: Value, divisor: Value, mode: Mode, grid: Fraction
) -> Value:
    """In grid steps. It is 0 unless the divisor is positive."""
    if divisor.high <= 0:
        return integer(0).in_steps(grid)
    ratio = dividend.step / (divisor.step * grid)
    if divisor.low <= 0:
        divisor = block.named(f"{alias}_divisor", divisor)
    below = times(extreme("max", divisor, integer(1)), ratio.denominator)
    steps = _divided(block, alias, times(dividend, ratio.numerator), below, mode)
    positive = compare(">", divisor, integer(0))
    return block.choose(f"{alias}_quotient", [(positive, steps)], integer(0)).in_steps(grid)


def _divided(block: Block, alias: str, exact: Value, divisor: Value, mode: Mode) -> Value:
    """The divisor is positive."""
    if divisor.high == 1:
        return exact
    has_both_signs = exact.low < 0 < exact.high
    exact = (block.named if has_both_signs else block.shallow)(f"{alias}_exact", exact)
    divisor = block.named(f"{alias}_divisor", divisor)
    steps = _divided_size(block, alias, magnitude(exact), divisor, mode)
    if not has_both_signs:
        return negate(block.shallow(f"{alias}_steps", steps)) if exact.low < 0 else steps
    steps = block.named(f"{alias}_steps", steps)
    negative = bounded(exact, [("<", _ZERO)])
    signed = block.choose(f"{alias}_rounded", [(negative, negate(steps))], steps)
    return signed.within(exact.low // divisor.low, -(-exact.high // divisor.low))


def _divided_size(block: Block, alias: str, size: Value, divisor: Value, mode: Mode) -> Value:
    # Where the largest size is on the grid it carries nothing, which intervals alone do not see.
    most = -(-size.high // divisor.low)
    bias = _bias(divisor, mode) if size.high >= divisor.low else None
    if bias and size.high + bias.high <= INT64_MAX:
        biased = block.shallow(f"{alias}_biased", add(size, bias))
        return divide(biased, divisor).within(0, most)
    size = block.named(f"{alias}_size", size)
    whole, rest = divide(size, divisor), modulo(size, divisor)
    if mode == "half_even":  # which reads each of them twice
        whole, rest = block.named(f"{alias}_whole", whole), block.named(f"{alias}_rest", rest)
    carries = _carries(block, alias, whole, rest, divisor, mode)
    carry = block.choose(f"{alias}_carry", [(carries, integer(1))], integer(0))
    if whole.high + carry.high <= INT64_MAX:
        return add(whole, carry).within(0, most)
    # Only a divisor of 1 gives the largest quotient, and that carries nothing.
    return Value(Arithmetic("+", whole.expr, carry.expr), whole.low, most)


def _bias(divisor: Value, mode: Mode) -> Value | None:
    """What to add so that rounding down gives the answer."""
    match mode:
        case "down":
            return integer(0)
        case "up":
            return subtract(divisor, integer(1))
        case "half_up":
            return quotient(divisor, 2)
        case "half_down":
            return quotient(subtract(divisor, integer(1)), 2)
        case "half_even":
            return None


def _carries(
    block: Block, alias: str, whole: Value, rest: Value, divisor: Value, mode: Mode
) -> Expr:
    """Whether the size rounds away from zero."""
    if mode in ("down", "up"):
        return bounded(rest, [(">", _ZERO)]) if mode == "up" else FALSE
    if divisor.low == divisor.high:
        half = Fraction(divisor.low, 2)
        reaches, passes = bounded(rest, [(">=", half)]), bounded(rest, [(">", half)])
        is_tie = one_of(rest, [half])
    else:
        rest = block.named(f"{alias}_rest", rest)
        lacking = subtract(divisor, rest)
        reaches, passes = compare(">=", rest, lacking), compare(">", rest, lacking)
        is_tie = compare("=", rest, lacking)
    match mode:
        case "half_up":
            return reaches
        case "half_down":
            return passes
        case "half_even":
            is_odd = one_of(remainder(whole, 2), [Fraction(1)])
            return any_of([passes, all_of([is_tie, is_odd])])
