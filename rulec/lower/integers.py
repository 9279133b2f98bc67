"""Integer operations that carry an interval. Each one checks here that it stays inside int64."""

import math
from fractions import Fraction
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from rulec.core.expressions import Order, relates
from rulec.core.types import INT64_MAX
from rulec.lower.logic import among, conjuncts, equal, opened, truth
from rulec.lower.operations import (
    FALSE,
    INT,
    Arithmetic,
    Between,
    Compare,
    Const,
    Expr,
    IsPresent,
    Magnitude,
    Negate,
    Wrap,
)
from rulec.rationals import gcd


class LoweringError(AssertionError):
    """A fault in rulec: the checker accepted a rule that lowering cannot show to be safe."""


class Value(Struct, frozen=True):
    """An expression. For an integer, low <= expr <= high, and it stands for expr × step.

    The operations of this module are on the bare integers. They leave `step` at 1.
    """

    expr: Expr
    low: int = 0
    high: int = 0
    step: Fraction = Fraction(1)

    def in_steps(self, step: Fraction) -> "Value":
        return replace(self, step=step)

    def within(self, low: int, high: int) -> "Value":
        """With an interval that the caller knows to hold, for a reason that intervals miss."""
        low = min(max(low, self.low), self.high)
        return replace(self, low=low, high=max(low, min(high, self.high)))


def _checked(expr: Expr, *ends: int) -> Value:
    low, high = min(ends), max(ends)
    if max(-low, high) > INT64_MAX:
        raise LoweringError(f"an operation ranges from {low} to {high}, outside int64: {expr}")
    return Value(Const(low, INT) if low == high else expr, low, high)


def integer(number: int) -> Value:
    return _checked(Const(number, INT), number)


def _bare(value: Value) -> Value:
    return _checked(value.expr, value.low, value.high)


def _is(value: Value, number: int) -> bool:
    return value.low == number == value.high


def add(a: Value, b: Value) -> Value:
    if _is(a, 0) or _is(b, 0):
        return _bare(b if _is(a, 0) else a)
    if b.low == b.high:
        return _shifted(a, b.low)
    return _checked(Arithmetic("+", a.expr, b.expr), a.low + b.low, a.high + b.high)


def subtract(a: Value, b: Value) -> Value:
    if _is(b, 0):
        return _bare(a)
    if _is(a, 0):
        return negate(b)
    if b.low == b.high:
        return _shifted(a, -b.low)
    return _checked(Arithmetic("-", a.expr, b.expr), a.low - b.high, a.high - b.low)


def _shifted(a: Value, amount: int) -> Value:
    """Constants in a row are joined: `x - 20 + 5` is `x - 15`."""
    expr, total = a.expr, amount
    if isinstance(expr, Arithmetic) and expr.op in "+-" and isinstance(expr.right, Const):
        joined = amount + int(expr.right.value or 0) * (1 if expr.op == "+" else -1)
        expr, total = (expr.left, joined) if abs(joined) <= INT64_MAX else (expr, amount)
    if total:
        expr = Arithmetic("+" if total > 0 else "-", expr, Const(abs(total), INT))
    return _checked(expr, a.low + amount, a.high + amount)


def negate(a: Value) -> Value:
    return _checked(Negate(a.expr), -a.low, -a.high)


def multiply(a: Value, b: Value) -> Value:
    if _is(a, 1) or _is(b, 1):
        return _bare(b if _is(a, 1) else a)
    match a.expr, b.expr:
        case (
            (Arithmetic("*", inner, Const(int(first))) | Arithmetic("*", Const(int(first)), inner)),
            Const(int(second)),
        ) if abs(first * second) <= INT64_MAX:
            product = Arithmetic("*", inner, Const(first * second, INT))
            return _checked(product, a.low * second, a.high * second)
    corners = (x * y for x in (a.low, a.high) for y in (b.low, b.high))
    return _checked(Arithmetic("*", a.expr, b.expr), *corners)


def times(a: Value, factor: int) -> Value:
    """Zero times a factor fits even where the factor itself does not."""
    return integer(0) if _is(a, 0) else multiply(a, integer(factor))


def extreme(op: Literal["min", "max"], a: Value, b: Value) -> Value:
    if a.high <= b.low or b.high <= a.low:
        return _bare(a if (a.high <= b.low) == (op == "min") else b)
    pick = min if op == "min" else max
    return _checked(Arithmetic(op, a.expr, b.expr), pick(a.low, b.low), pick(a.high, b.high))


def magnitude(a: Value) -> Value:
    if a.low >= 0:
        return _bare(a)
    if a.high <= 0:
        return negate(a)
    return _checked(Magnitude(a.expr), 0, max(-a.low, a.high))


def _require_signs(dividend: Value, least_divisor: int) -> None:
    if dividend.low < 0 or least_divisor <= 0:
        raise LoweringError(f"languages disagree on this division, or it fails: {dividend.expr}")


def divide(a: Value, b: Value) -> Value:
    _require_signs(a, b.low)
    if _is(b, 1):
        return _bare(a)
    return _checked(Arithmetic("/", a.expr, b.expr), a.low // b.high, a.high // b.low)


def quotient(a: Value, divisor: int) -> Value:
    _require_signs(a, divisor)
    return integer(0) if a.high < divisor else divide(a, integer(divisor))


def remainder(a: Value, divisor: int) -> Value:
    _require_signs(a, divisor)
    if a.high < divisor:
        return _bare(a)
    if a.low == a.high:
        return integer(a.low % divisor)
    return _checked(Arithmetic("%", a.expr, integer(divisor).expr), 0, divisor - 1)


def modulo(a: Value, b: Value) -> Value:
    if b.low == b.high:
        return remainder(a, b.low)
    _require_signs(a, b.low)
    return _checked(Arithmetic("%", a.expr, b.expr), 0, min(a.high, b.high - 1))


def compare(op: Order | Literal["="], a: Value, b: Value) -> Expr:
    if op == "=":
        return FALSE if a.high < b.low or b.high < a.low else equal(a.expr, b.expr)
    at_the_ends = {relates(a.low, op, b.high), relates(a.high, op, b.low)}
    if len(at_the_ends) == 1 or a.expr == b.expr:
        return truth(relates(a.low, op, b.low))
    return Compare(op, a.expr, b.expr)


def bounded(value: Value, bounds: list[tuple[Order, Fraction]]) -> Expr:
    """Whether expr × step meets all the bounds. Only integers inside its interval are written."""
    low, high = value.low, value.high
    from_below = from_above = None
    for op, bound in bounds:
        steps = bound / value.step
        # Off the steps, x < 9.5 is x < 10 and x <= 9.5 is x <= 9; their negations follow suit.
        limit = math.ceil(steps) if op in ("<", ">=") else math.floor(steps)
        test = _against(op, value.expr, limit)
        if op in (">", ">=") and (least := limit + (op == ">")) > low:
            low, from_below = least, test
        elif op in ("<", "<=") and (most := limit - (op == "<")) < high:
            high, from_above = most, test
    if low > high:
        return FALSE
    if from_below and from_above:
        return among(value.expr, [low]) if low == high else Between(value.expr, low, high)
    return from_below or from_above or truth(True)


def _against(op: Order, expr: Expr, limit: int) -> Compare:
    if limit == 0 and isinstance(expr, Arithmetic) and expr.op == "-":
        return Compare(op, expr.left, expr.right)
    return Compare(op, expr, Const(limit, INT))


def assuming(condition: Expr, value: Value) -> Value:
    """The value as it is known where the condition holds: present, or in a smaller interval."""
    present, inner = opened(value.expr)
    for test in conjuncts(condition):
        match test:
            case IsPresent() if test == present:
                value = replace(value, expr=Wrap(inner))
            case Between(operand, low, high) if operand == inner:
                value = value.within(low, high)
            case Compare(op, operand, Const(int(n))) if operand == inner and op != "!=":
                low = {">": n + 1, ">=": n, "==": n}.get(op, value.low)
                value = value.within(low, {"<": n - 1, "<=": n, "==": n}.get(op, value.high))
    return value


def one_of(value: Value, numbers: list[Fraction]) -> Expr:
    """Whether expr × step is one of the numbers, less those that it can never be."""
    steps = (number / value.step for number in numbers)
    possible = [int(n) for n in steps if n.denominator == 1 and value.low <= n <= value.high]
    return among(value.expr, possible)


def at_step(value: Value, step: Fraction) -> Value:
    """The same number, counted in a step that divides its own."""
    if isinstance(value.expr, Const) or value.low == value.high:
        factor, value = value.low * value.step / step, integer(1)
    else:
        factor = value.step / step
    if factor.denominator != 1:
        raise LoweringError(f"{value.expr} cannot be counted in steps of {step}")
    return times(value, int(factor)).in_steps(step)


def common_step(*values: Value) -> Fraction:
    """The largest step in which all of them can be counted."""
    return gcd(value.step for value in values)


def aligned(a: Value, b: Value) -> tuple[Value, Value]:
    step = common_step(a, b)
    return at_step(a, step), at_step(b, step)
