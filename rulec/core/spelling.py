"""Writes values, types and expressions as a rule would."""

from fractions import Fraction

from rulec.core.expressions import (
    Allocate,
    Binary,
    Compare,
    Expression,
    Literal,
    Number,
    Operator,
    Ref,
    Relation,
    Remap,
    Round,
    number_of,
    operands,
)
from rulec.core.rule import Range
from rulec.core.types import Type, Value, day_text
from rulec.core.units import UNITS


def spell_decimal(number: Fraction) -> str:
    """Exact: a decimal where one exists, else a ratio such as 1/3."""
    decimals = next((n for n in range(64) if 10**n % number.denominator == 0), None)
    if not decimals:
        return str(number)
    digits = str(abs(int(number * 10**decimals))).rjust(decimals + 1, "0")
    return f"{'-' * (number < 0)}{digits[:-decimals]}.{digits[-decimals:]}"


def spell_value(value: Value, type_: Type) -> str:
    if value is None:
        return "none"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return f'"{value}"' if type_.kind == "string" else value
    if type_.kind == "date":
        return day_text(int(value))
    if type_.kind == "rate":
        return f"{spell_decimal(value * 100)}%"
    return spell_decimal(value) + type_.unit


def spell_range(limits: Range, type_: Type) -> str:
    return f">={spell_value(limits.low, type_)} <={spell_value(limits.high, type_)}"


def spell_type(type_: Type) -> str:
    step = f"step {spell_value(type_.step, type_)}" if type_.step else ""
    details = ", ".join(part for part in (type_.unit, type_.tax, step) if part)
    base = type_.enum or type_.kind
    return (f"{base}[{details}]" if details else base) + "?" * type_.optional


def precedence(op: Operator | Relation) -> int | None:
    """How tightly an operator binds. None if it is written as a function."""
    match op:
        case "<" | "<=" | ">" | ">=" | "=":
            return 0
        case "+" | "-":
            return 1
        case "*" | "/":
            return 2
        case "min" | "max":
            return None


def as_written(expression: Expression) -> Expression:
    """Without the conversion of a unit at its top, so it is fit only to be shown."""
    if isinstance(expression, Literal) and (written := expression.written_as):
        amount = UNITS[expression.type.unit].convert(number_of(expression), UNITS[written.unit])
        return Literal(Number(amount), written)
    if isinstance(expression, Binary) and expression.is_implied and expression.op == "*":
        return as_written(operands(expression.left)[0])
    return expression


def arguments(left: Expression, right: Expression) -> list[Expression]:
    """All that were written for the `min` or `max` of these two."""
    first = as_written(left)
    is_joined = isinstance(first, Binary) and first.is_implied
    return [*(arguments(*operands(first)) if is_joined else [left]), right]


def spell_expression(expression: Expression, context: int = 0) -> str:
    """`context` is how tightly the surrounding operator binds."""
    match as_written(expression):
        case Literal(constant, type_):
            return spell_value(constant.value, type_)
        case Ref(name):
            return name
        case Binary(op, left, right) | Compare(op, left, right):
            if (binding := precedence(op)) is None:
                return _call(op, *arguments(left, right))
            text = f"{spell_expression(left, binding)} {op} {spell_expression(right, binding + 1)}"
            return f"({text})" if binding < context else text
        case Round(mode, operand, grid):
            return _call(mode, operand, grid)
        case Allocate(total, part, whole):
            return _call("allocate", total, part, whole)
        case Remap(operand, pairs):
            return f"{operand.name} with {', '.join(f'{a} -> {b}' for a, b in pairs)}"


def _call(function: str, *given: Expression) -> str:
    return f"{function}({', '.join(map(spell_expression, given))})"
