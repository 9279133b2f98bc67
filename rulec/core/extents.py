"""Static intervals and scales: every value lies in its interval, and value × scale is whole."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from rulec.core.expressions import (
    ACCUMULATOR,
    Allocate,
    Binary,
    Constant,
    Expression,
    Literal,
    Number,
    Ref,
    Round,
    number_of,
)
from rulec.core.rule import Count, Definition, Fold, Rule, Sum
from rulec.core.tables import DefinitionSet


class Extent(NamedTuple):
    low: Fraction
    high: Fraction
    scale: int

    @property
    def magnitude(self) -> Fraction:
        return max(abs(self.low), abs(self.high))

    def rounded(self, grid: Fraction, scale: int) -> "Extent":
        return Extent(math.floor(self.low / grid) * grid, math.ceil(self.high / grid) * grid, scale)


# Products stop growing here, far past E108, so that repeated squaring cannot exhaust memory.
_HUGE = Fraction(2**256)
_ZERO = Extent(Fraction(0), Fraction(0), 1)


def hull(parts: Iterable[Extent | None]) -> Extent:
    """Absent values have no extent; a column that holds nothing else counts as zero."""
    lows, highs, scales = zip(*([part for part in parts if part] or [_ZERO]), strict=True)
    return Extent(min(lows), max(highs), math.lcm(*scales))


def extent_of(expression: Expression, known: Mapping[str, Extent]) -> Extent:
    """The extent of an expression of an ordered type."""
    match expression:
        case Literal(Number(value), _, scale):
            return Extent(value, value, math.lcm(scale, value.denominator))
        case Ref(name):
            return known[name]
        case Round(_, operand, grid):
            scale = extent_of(grid, known).scale
            return extent_of(operand, known).rounded(number_of(grid), scale)
        case Allocate(total=total):
            return Extent(Fraction(0), max(known[total.name].high, Fraction(0)), 1)
        case Binary(op, left, right):
            return combine(op, extent_of(left, known), extent_of(right, known))
    return _ZERO


def combine(op: str, a: Extent, b: Extent) -> Extent:
    common = math.lcm(a.scale, b.scale)
    match op:
        case "+":
            return Extent(a.low + b.low, a.high + b.high, common)
        case "-":
            return Extent(a.low - b.high, a.high - b.low, common)
        case "*":
            corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
            low, high = (max(-_HUGE, min(end, _HUGE)) for end in (min(corners), max(corners)))
            return Extent(low, high, min(a.scale * b.scale, int(_HUGE)))
        case "/":
            return Extent(a.low / b.low, a.high / b.low, a.scale * int(b.low))
        case "min":
            return Extent(min(a.low, b.low), min(a.high, b.high), common)
    return Extent(max(a.low, b.low), max(a.high, b.high), common)


def extents(rule: Rule) -> dict[str, Extent]:
    """The extent of every value of an ordered type, and of a numeric fold's ACCUMULATOR."""
    known: dict[str, Extent] = {}
    for given in (*rule.inputs, *rule.fields):
        if given.range:
            scale = given.type.wire_step.denominator
            known[given.name] = Extent(given.range.low, given.range.high, scale)
    for step in rule.items():
        match step:
            case DefinitionSet():
                rows = [row for table in step.tables for row in table.rows]
                for index, column in enumerate(step.outputs):
                    if column.type.is_ordered:
                        written = (row.outputs[index] for row in rows)
                        known[column.name] = hull(_written(value, known) for value in written)
            case Count():
                known[step.name] = Extent(step.range.low, step.range.high, 1)
            case Sum():
                known[step.name] = Extent(step.range.low, step.range.high, known[step.column].scale)
            case Fold() if step.type.is_ordered:
                known[ACCUMULATOR] = hull(extent_of(part, known) for part in held_sources(step))
                known[step.name] = hull(extent_of(part, known) for part in answer_sources(step))
            case Definition() if step.type.is_ordered:
                known[step.name] = extent_of(step.expression, known)
    return known


def held_sources(fold: Fold) -> list[Expression]:
    """The expressions that can supply ACCUMULATOR."""
    return [*(a.value for a in fold.arms if a.value and a.action != "stop_with"), fold.empty]


def answer_sources(fold: Fold) -> list[Expression]:
    """The expressions that can supply a fold's answer."""
    stops = (arm.value for arm in fold.arms if arm.value and arm.action == "stop_with")
    return [*stops, fold.empty, fold.exhausted]


def _written(value: Constant | Ref, known: Mapping[str, Extent]) -> Extent | None:
    if isinstance(value, Number):
        return Extent(value.value, value.value, value.value.denominator)
    return known[value.name] if isinstance(value, Ref) else None
