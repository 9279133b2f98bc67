"""The meaning of expressions."""

import math
from collections.abc import Mapping
from fractions import Fraction

from rulec.core.expressions import (
    Allocate,
    Binary,
    Compare,
    Expression,
    Literal,
    Mode,
    Operator,
    Ref,
    Remap,
    Round,
    number_of,
    relates,
)
from rulec.core.types import Value


def _applied(op: Operator, a: Fraction, b: Fraction) -> Fraction:
    match op:
        case "+":
            return a + b
        case "-":
            return a - b
        case "*":
            return a * b
        case "/":
            return a / b
        case "min":
            return min(a, b)
        case "max":
            return max(a, b)


def round_to(value: Fraction, mode: Mode, grid: Fraction) -> Fraction:
    dividend, divisor = value.numerator * grid.denominator, value.denominator * grid.numerator
    return rounded_quotient(mode, divisor, dividend) * grid if dividend % divisor else value


def rounded_quotient(mode: Mode, divisor: int, dividend: int) -> int:
    """Every mode works on the magnitude, so `down` is towards zero."""
    whole, rest = divmod(abs(dividend), divisor)
    match mode:
        case "down" | "up":
            away = mode == "up" and rest > 0
        case "half_up":
            away = 2 * rest >= divisor
        case "half_down":
            away = 2 * rest > divisor
        case "half_even":
            away = 2 * rest > divisor or (2 * rest == divisor and whole % 2 == 1)
    return whole + away if dividend >= 0 else -whole - away


def value_of(expression: Expression, values: Mapping[str, Value]) -> Value:
    match expression:
        case Ref():  # for these three, binding the fields in the pattern would be slow
            return values[expression.name]
        case Binary():
            left, right = value_of(expression.left, values), value_of(expression.right, values)
            return _applied(expression.op, number(left), number(right))
        case Literal():
            return expression.constant.value
        case Compare(relation, one, other):
            return relates(value_of(one, values), relation, value_of(other, values))
        case Round(mode, operand, grid):
            return round_to(number(value_of(operand, values)), mode, number_of(grid))
        case Allocate(total, part, whole):
            share = number(values[part.name]) / number(values[whole.name])
            return Fraction(math.floor(number(values[total.name]) * share))
        case Remap(operand, pairs):
            images: dict[Value, Value] = dict(pairs)
            return images.get(values[operand.name])  # absent stays absent


def number(value: Value) -> Fraction:
    assert isinstance(value, Fraction), value
    return value
