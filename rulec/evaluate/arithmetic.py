"""The meaning of expressions."""

import math
from collections.abc import Mapping
from fractions import Fraction

from rulec.core.expressions import (
    Allocate,
    Binary,
    Compare,
    Convert,
    Default,
    Expression,
    If,
    Literal,
    Mode,
    Operator,
    Quotient,
    Rank,
    Ref,
    Remainder,
    Remap,
    Root,
    Round,
    number_of,
    relates,
)
from rulec.core.extents import floor_root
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
            divisor = number(values[whole.name])
            share = divisor and number(values[part.name]) / divisor
            return Fraction(math.floor(number(values[total.name]) * share))
        case Remap(operand, pairs):
            images: dict[Value, Value] = dict(pairs)
            return images.get(values[operand.name])  # absent stays absent
        case If(test, then, otherwise):
            return value_of(then if value_of(test, values) else otherwise, values)
        case Convert(operand, factor):
            return number(value_of(operand, values)) * factor
        case Quotient(mode, above, below, grid):
            dividend, divisor = number(value_of(above, values)), number(value_of(below, values))
            return (
                round_to(dividend / divisor, mode, number_of(grid)) if divisor > 0 else Fraction(0)
            )
        case Remainder(operand, modulus):
            return number(value_of(operand, values)) % modulus
        case Root(operand):
            return floor_root(number(value_of(operand, values)))
        case Rank(operand, names):
            return Fraction(names.index(value_of(operand, values)))
        case Default(operand, fallback):
            return fallback.constant.value if (given := values[operand.name]) is None else given


def number(value: Value) -> Fraction:
    assert isinstance(value, Fraction), value
    return value
