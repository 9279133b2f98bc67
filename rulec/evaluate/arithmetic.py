"""The meaning of expressions."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction

from rulec.core.expressions import (
    RELATIONS,
    Allocate,
    Binary,
    Compare,
    Expression,
    Literal,
    Mode,
    Ref,
    Remap,
    Round,
    number_of,
)
from rulec.core.types import Value

_OPERATIONS: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "min": min,
    "max": max,
}


def round_to(value: Fraction, mode: Mode, grid: Fraction) -> Fraction:
    """Every mode works on the magnitude, so `down` is towards zero."""
    step = value.denominator * grid.numerator
    whole, rest = divmod(abs(value.numerator) * grid.denominator, step)
    if not rest:
        return value
    away = {
        "down": False,
        "up": True,
        "half_up": 2 * rest >= step,
        "half_down": 2 * rest > step,
        "half_even": 2 * rest > step or (2 * rest == step and whole % 2 == 1),
    }[mode]
    return (whole + away) * (grid if value >= 0 else -grid)


def value_of(expression: Expression, values: Mapping[str, Value]) -> Value:
    match expression:
        case Literal(constant):
            return constant.value
        case Ref(name):
            return values[name]
        case Binary(op, left, right):
            return _OPERATIONS[op](number(value_of(left, values)), number(value_of(right, values)))
        case Compare(relation, left, right):
            return RELATIONS[relation](value_of(left, values), value_of(right, values))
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
