"""The constants and expressions of the core."""

import typing
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, TypeAlias

from rulec.core.types import Node, Type, Value

Order: TypeAlias = typing.Literal["<", "<=", ">", ">="]
Relation: TypeAlias = typing.Literal["<", "<=", ">", ">=", "="]
Infix: TypeAlias = typing.Literal["+", "-", "*", "/"]
Function: TypeAlias = typing.Literal["min", "max"]
Operator: TypeAlias = Infix | Function
Mode: TypeAlias = typing.Literal["up", "down", "half_up", "half_down", "half_even"]

RELATIONS: tuple[Relation, ...] = typing.get_args(Relation)
OPPOSITE: dict[Order, Order] = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}

ACCUMULATOR = "held"
"""The name by which a fold's `exhausted` answer reads its accumulator. No rule can declare it."""


def relates(left: Any, relation: Relation, right: Any) -> bool:
    match relation:
        case "<":
            return bool(left < right)
        case "<=":
            return bool(left <= right)
        case ">":
            return bool(left > right)
        case ">=":
            return bool(left >= right)
        case "=":
            return bool(left == right)


def commutes(op: Operator) -> bool:
    match op:
        case "+" | "*" | "min" | "max":
            return True
        case "-" | "/":
            return False


class Number(Node, frozen=True):
    """A value of an ordered type, dates included."""

    value: Fraction


class Truth(Node, frozen=True):
    value: bool


class Text(Node, frozen=True):
    """A string, or the declared name of an enum value."""

    value: str


class Absent(Node, frozen=True):
    value: None = None


Constant: TypeAlias = Number | Truth | Text | Absent


def constant(value: Value) -> Constant:
    if value is None:
        return Absent()
    if isinstance(value, bool):
        return Truth(value)
    return Text(value) if isinstance(value, str) else Number(value)


class Literal(Node, frozen=True):
    constant: Constant
    type: Type
    scale: int = 1  # 100 × 10^d for a rate written with d decimals


class Ref(Node, frozen=True):
    name: str


class Binary(Node, frozen=True):
    """The right side of `/` is always a Literal with a positive whole value."""

    op: Operator
    left: "Expression"
    right: "Expression"


class Compare(Node, frozen=True):
    op: Relation
    left: "Expression"
    right: "Expression"


class Round(Node, frozen=True):
    mode: Mode
    operand: "Expression"
    grid: Literal


class Allocate(Node, frozen=True):
    """floor(total × part / whole), or 0 if `whole` is 0."""

    total: Ref
    part: Ref
    whole: Ref


class Remap(Node, frozen=True):
    """Maps one enum to another. `pairs` gives every value of the operand an image."""

    operand: Ref
    pairs: tuple[tuple[str, str], ...]


class If(Node, frozen=True):
    """Every operation has a value for all operands, so the other arm may be worked out too."""

    test: "Expression"
    then: "Expression"
    otherwise: "Expression"
    type: Type  # never optional


class Convert(Node, frozen=True):
    """The operand times a positive factor, as a value of another ordered type."""

    operand: "Expression"
    factor: Fraction
    type: Type


class Quotient(Node, frozen=True):
    """dividend ÷ divisor, rounded to the grid; or 0 unless the divisor is positive."""

    mode: Mode
    dividend: "Expression"
    divisor: "Expression"
    grid: Literal


class Remainder(Node, frozen=True):
    """From 0 to `modulus` - 1, whatever the sign of the operand. The operand's scale is 1."""

    operand: "Expression"
    modulus: int


class Root(Node, frozen=True):
    """The floor of the square root, or 0 for a negative operand."""

    operand: "Expression"


class Default(Node, frozen=True):
    """An optional value, or `fallback` if it is absent."""

    operand: Ref
    fallback: Literal


class Rank(Node, frozen=True):
    """The position of an enum's value among `names`, which are all of its values, from 0."""

    operand: "Expression"
    names: tuple[str, ...]


Expression: TypeAlias = (
    Literal | Ref | Binary | Compare | Round | Allocate | Remap
    | If | Convert | Quotient | Remainder | Root | Default | Rank
)  # fmt: skip


def operands(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Binary(_, left, right) | Compare(_, left, right) | Quotient(_, left, right):
            return left, right
        case Round() | Remap() | Convert() | Remainder() | Root() | Default() | Rank():
            return (expression.operand,)
        case If(test, then, otherwise):
            return test, then, otherwise
        case Allocate(total, part, whole):
            return total, part, whole
        case Literal() | Ref():
            return ()


def subexpressions(expression: Expression) -> Iterator[Expression]:
    """Every node, operands first and from left to right."""
    for operand in operands(expression):
        yield from subexpressions(operand)
    yield expression


def names_in(expression: Expression) -> list[str]:
    return [node.name for node in subexpressions(expression) if isinstance(node, Ref)]


def number_of(literal: Expression) -> Fraction:
    """The value of a divisor or a grid."""
    assert isinstance(literal, Literal) and isinstance(literal.constant, Number)
    return literal.constant.value
