"""Writes types, values, cells and expressions in the certificate's notation.

It is kept apart from the core's own JSON form, which may change without a new format version.
"""

from typing import Any

from rulec.core.expressions import (
    Absent,
    Allocate,
    Binary,
    Compare,
    Constant,
    Expression,
    Literal,
    Number,
    Ref,
    Remap,
    Round,
    Text,
    Truth,
)
from rulec.core.rule import Range
from rulec.core.tables import Anything, Bounds, Cell, Members, Prefixes
from rulec.core.types import Type


def type_json(type_: Type) -> dict[str, Any]:
    details = ("unit", "tax", "step", "enum", "optional")
    return {"kind": type_.kind} | {key: it for key in details if (it := getattr(type_, key))}


def range_json(limits: Range | None) -> list[Any] | None:
    return [limits.low, limits.high] if limits else None


def value_json(value: Constant | Ref) -> list[Any]:
    match value:
        case Number(number):
            return ["number", number]
        case Truth(truth):
            return ["bool", truth]
        case Text(text):
            return ["text", text]
        case Ref(name):
            return ["name", name]
        case Absent():
            return ["none"]


def cell_json(cell: Cell) -> list[Any]:
    match cell:
        case Anything():
            return ["any"]
        case Members(members, negated):
            return ["not" if negated else "in", [value_json(member) for member in members]]
        case Bounds(bounds):
            return ["bounds", [[bound.op, bound.value] for bound in bounds]]
        case Prefixes(prefixes):
            return ["starts_with", prefixes]


def expression_json(node: Expression | None) -> list[Any] | None:
    match node:
        case None:
            return None
        case Ref():
            return value_json(node)
        case Literal(constant, type_, scale):
            return ["literal", value_json(constant), type_json(type_), scale]
        case Binary(op, left, right) | Compare(op, left, right):
            return [op, expression_json(left), expression_json(right)]
        case Round(mode, operand, grid):
            return [mode, expression_json(operand), expression_json(grid)]
        case Allocate(total, part, whole):
            return ["allocate", *map(value_json, (total, part, whole))]
        case Remap(operand, pairs):
            return ["remap", value_json(operand), pairs]
