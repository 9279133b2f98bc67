"""Works out an interval and a scale for each value: it lies inside, and value × scale is whole."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from rulec.core.expressions import (
    ACCUMULATOR,
    Allocate,
    Binary,
    Compare,
    Expression,
    Literal,
    Number,
    Operator,
    Ref,
    Remap,
    Round,
    number_of,
)
from rulec.core.rule import Count, Definition, Fold, Rule, Sum
from rulec.core.tables import DefinitionSet, OutputCell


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
            return _combined(op, extent_of(left, known), extent_of(right, known))
        case Literal() | Compare() | Remap():
            return _ZERO


def _combined(op: Operator, a: Extent, b: Extent) -> Extent:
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
        case "max":
            return Extent(max(a.low, b.low), max(a.high, b.high), common)


def extents(rule: Rule) -> dict[str, Extent]:
    """The extent of every value of an ordered type, and of a numeric fold's ACCUMULATOR."""
    known: dict[str, Extent] = {}
    for given in (*rule.inputs, *rule.fields):
        if given.range:
            scale = given.type.wire_step.denominator
            known[given.name] = Extent(given.range.low, given.range.high, scale)
    for item in rule.items():
        match item:
            case DefinitionSet():
                for at, column in enumerate(item.outputs):
                    if column.type.is_ordered:
                        known[column.name] = hull(_written(c, known) for c in item.column(at))
            case Count():
                known[item.name] = Extent(item.range.low, item.range.high, 1)
            case Sum():
                known[item.name] = Extent(item.range.low, item.range.high, known[item.column].scale)
            case Fold() | Definition() if not item.type.is_ordered:
                pass
            case Fold():
                kept = [arm.value for arm in item.arms if arm.value and not arm.answers]
                known[ACCUMULATOR] = hull(extent_of(part, known) for part in (*kept, item.empty))
                answers = [arm.value for arm in item.arms if arm.value and arm.answers]
                answers += item.empty, item.exhausted
                known[item.name] = hull(extent_of(part, known) for part in answers)
            case Definition():
                known[item.name] = extent_of(item.expression, known)
    return known


def _written(value: OutputCell, known: Mapping[str, Extent]) -> Extent | None:
    if isinstance(value, Number):
        return Extent(value.value, value.value, value.value.denominator)
    return known[value.name] if isinstance(value, Ref) else None
