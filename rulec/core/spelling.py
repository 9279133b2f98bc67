"""Writes values, types and expressions as a rule would."""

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
    Operator,
    Quotient,
    Rank,
    Ref,
    Relation,
    Remainder,
    Remap,
    Root,
    Round,
    operands,
)
from rulec.core.names import is_word
from rulec.core.rule import Range, Trend
from rulec.core.types import Answer, Type, as_text


def spell_decimal(number: Fraction) -> str:
    """Exact: a decimal where one exists, else a ratio such as 1/3."""
    decimals = next((n for n in range(64) if 10**n % number.denominator == 0), None)
    if not decimals:
        return str(number)
    digits = str(abs(int(number * 10**decimals))).rjust(decimals + 1, "0")
    return f"{'-' * (number < 0)}{digits[:-decimals]}.{digits[-decimals:]}"


def spell_value(value: Answer, type_: Type) -> str:
    if isinstance(value, tuple):
        return ", ".join(spell_value(item, type_) for item in value) or "empty"
    if value is None:
        return "none"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return f'"{value}"' if type_.kind == "string" or not is_word(value) else value
    if type_.is_ordered and not type_.is_numeric:
        return as_text(int(value), type_)
    if type_.kind == "rate":
        return f"{spell_decimal(value * 100)}%"
    return spell_decimal(value) + type_.unit


def spell_range(limits: Range, type_: Type) -> str:
    return f">={spell_value(limits.low, type_)} <={spell_value(limits.high, type_)}"


def spell_trend(trend: Trend) -> str:
    """Without its `when`."""
    return f"{trend.output} never {trend.never} as {trend.input} rises"


def spell_type(type_: Type) -> str:
    step = f"step {spell_value(type_.step, type_).removesuffix(type_.unit)}" if type_.step else ""
    details = ", ".join(str(part) for part in (type_.unit, type_.tax, step, type_.width) if part)
    base = type_.enum or type_.kind
    return (f"{base}[{details}]" if details else base) + "[]" * type_.is_list + "?" * type_.optional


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


def spell_expression(expression: Expression, context: int = 0) -> str:
    """The core's own form. A person is shown the origin's formula, where there is one.

    `context` is how tightly the surrounding operator binds.
    """
    match expression:
        case Literal(constant, type_):
            return spell_value(constant.value, type_)
        case Ref(name):
            return name
        case Binary(op, left, right) | Compare(op, left, right):
            if (binding := precedence(op)) is None:
                return _call(op, left, right)
            text = f"{spell_expression(left, binding)} {op} {spell_expression(right, binding + 1)}"
            return f"({text})" if binding < context else text
        case Round(mode, operand, grid):
            return _call(mode, operand, grid)
        case Allocate(total, part, whole):
            return _call("allocate", total, part, whole)
        case Remap(operand, pairs):
            return f"{operand.name} with {', '.join(f'{a} -> {b}' for a, b in pairs)}"
        case If():
            return "(if {} then {} else {})".format(*map(spell_expression, operands(expression)))
        case Convert(operand) | Rank(operand):
            return spell_expression(operand, context)
        case Quotient(mode, dividend, divisor, grid):
            return _call(mode, Binary("/", dividend, divisor), grid)
        case Remainder(operand, modulus):
            return f"mod({spell_expression(operand)}, {modulus})"
        case Root(operand):
            return _call("isqrt", operand)
        case Default(operand):
            return operand.name


def _call(function: str, *given: Expression) -> str:
    return f"{function}({', '.join(map(spell_expression, given))})"
