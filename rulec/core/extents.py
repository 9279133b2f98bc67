"""Works out an interval and a scale for each value: it lies inside, and value × scale is whole."""

import math
from collections import ChainMap
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from rulec.core.expressions import (
    ACCUMULATOR,
    Allocate,
    Binary,
    Compare,
    Convert,
    Default,
    Expression,
    If,
    Literal,
    Number,
    Operator,
    Quotient,
    Rank,
    Ref,
    Remainder,
    Remap,
    Root,
    Round,
    number_of,
)
from rulec.core.rule import Count, Definition, Extreme, Fold, Input, Item, Rule, Spread, Sum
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
        case If(_, then, otherwise, type_) if type_.is_ordered:
            return hull((extent_of(then, known), extent_of(otherwise, known)))
        case Default(operand, fallback) if fallback.type.is_ordered:
            return hull((known[operand.name], extent_of(fallback, known)))
        case Convert(operand, factor):
            low, high, scale = extent_of(operand, known)
            return Extent(low * factor, high * factor, (factor / scale).denominator)
        case Quotient(_, dividend, divisor, grid):
            exact = _divided(extent_of(dividend, known), extent_of(divisor, known))
            return exact.rounded(number_of(grid), extent_of(grid, known).scale)
        case Remainder(_, modulus):
            return Extent(Fraction(0), Fraction(modulus - 1), 1)
        case Root(operand):
            low, high, _ = extent_of(operand, known)
            return Extent(floor_root(low), floor_root(high), 1)
        case Rank(_, names):
            return Extent(Fraction(0), Fraction(len(names) - 1), 1)
        case Literal() | Compare() | Remap() | If() | Default():
            return _ZERO


def floor_root(number: Fraction) -> Fraction:
    return Fraction(math.isqrt(max(math.floor(number), 0)))


def _divided(a: Extent, b: Extent) -> Extent:
    """A positive divisor is at least one over its scale."""
    least = max(b.low, Fraction(1, b.scale))
    corners = [x / y for x in (a.low, a.high) for y in (least, max(b.high, least))]
    corners += [Fraction(0)] * (b.low <= 0)
    return Extent(min(corners), max(corners), 1)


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
    """The extent of every value of an ordered type, and of an ordered fold's `accumulator`."""
    known: dict[str, Extent] = {}
    for part in (*rule.inputs, *rule.fields, *rule.items()):
        add_extents(part, known)
    return known


def add_extents(part: Input | Item, known: dict[str, Extent]) -> None:
    """Adds those of the values that a part binds. `known` has those of what it reads."""
    match part:
        case Input(name, type_, limits):
            if limits:
                known[name] = Extent(limits.low, limits.high, type_.wire_step.denominator)
        case DefinitionSet():
            for at, column in enumerate(part.outputs):
                if column.type.is_ordered:
                    known[column.name] = hull(_written(c, known) for c in part.column(at))
        case Count():
            known[part.name] = Extent(part.range.low, part.range.high, 1)
        case Sum():
            known[part.name] = Extent(part.range.low, part.range.high, known[part.column].scale)
        case Extreme():
            known[part.name] = hull((known[part.column], extent_of(part.empty, known)))
        case Spread():
            known[part.name] = Extent(Fraction(0), known[part.total].high, 1)
        case Fold() | Definition() if not part.type.is_ordered:
            pass
        case Fold():
            kept = [arm.value for arm in part.arms if arm.value and not arm.answers]
            known[part.accumulator] = hull(extent_of(each, known) for each in (*kept, part.empty))
            answers = [arm.value for arm in part.arms if arm.value and arm.answers]
            answers += part.empty, part.exhausted
            known[part.name] = hull(extent_of(each, within(part, known)) for each in answers)
        case Definition():
            known[part.name] = extent_of(part.expression, known)


def within(item: Item, known: dict[str, Extent]) -> Mapping[str, Extent]:
    """The extents that an item's expressions see. In a fold, ACCUMULATOR is its own."""
    if isinstance(item, Fold) and item.accumulator in known:
        return ChainMap({ACCUMULATOR: known[item.accumulator]}, known)
    return known


def _written(value: OutputCell, known: Mapping[str, Extent]) -> Extent | None:
    if isinstance(value, Number):
        return Extent(value.value, value.value, value.value.denominator)
    return known[value.name] if isinstance(value, Ref) else None
