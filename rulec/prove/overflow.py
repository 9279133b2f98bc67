"""Proves that every integer that generated code stores or computes fits in int64."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple, TypeAlias, assert_never

from rulec.core.dataflow import expressions_in, names_bound, names_read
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
    number_of,
    operands,
    subexpressions,
)
from rulec.core.extents import Extent, extent_of, extents, hull, within
from rulec.core.rule import (
    Constraint,
    Count,
    Definition,
    EachOutput,
    Extreme,
    Fold,
    Input,
    Item,
    Output,
    Rule,
    Spread,
    Sum,
)
from rulec.core.tables import DefinitionSet
from rulec.core.types import INT64_MAX


class Stored(NamedTuple):
    """An integer that generated code holds: a value times a scale."""

    what: str | Expression
    magnitude: Fraction
    scale: int

    @staticmethod
    def of(what: str | Expression, *together: Extent) -> "Stored":
        common = hull(together)
        return Stored(what, common.magnitude, common.scale)

    @property
    def largest(self) -> int:
        return max(math.ceil(self.magnitude * self.scale), self.scale)


Part: TypeAlias = Input | Constraint | Item | Output | EachOutput


def overflows(rule: Rule) -> Iterator[tuple[Part, Stored]]:
    """Each part in which a value first overflows. Those computed from it are not repeated."""
    tainted: set[str] = set()
    for part, reads, binds, stored in _parts(rule):
        if not tainted.isdisjoint(reads):
            tainted.update(binds)
        elif worst := next((each for each in stored if each.largest > INT64_MAX), None):
            tainted.update(binds)
            yield part, worst


def _parts(rule: Rule) -> Iterator[tuple[Part, list[str], list[str], Iterator[Stored]]]:
    """Each with the names that it reads, those that it binds, and the integers that it needs."""
    known = extents(rule)
    for given in (*rule.inputs, *rule.fields):
        yield given, [], [given.name], _named([given.name], known)
    for constraint in rule.constraints:
        sides = Compare(constraint.op, Ref(constraint.left), Ref(constraint.right))
        yield constraint, [constraint.left, constraint.right], [], _in_expression(sides, known)
    longest = {
        x.name: rule.longest_list(walk.over) for walk in rule.walks() for x in walk.reductions
    }
    for item in rule.items():
        stored = _in_item(item, within(item, known), longest.get(item.name))
        yield item, names_read(item), names_bound(item), stored
    for output in (output for output in rule.outputs if isinstance(output, Output | EachOutput)):
        yield output, [output.value], [], _rounding(output, known)


def _named(names: list[str], known: Mapping[str, Extent]) -> Iterator[Stored]:
    return (Stored.of(name, known[name]) for name in names if name in known)


def _in_item(item: Item, known: Mapping[str, Extent], longest: int | None) -> Iterator[Stored]:
    for expression in expressions_in(item):
        yield from _in_expression(expression, known)
    match item:
        case Sum(is_signed=True):
            column = known[item.column]
            yield Stored(item.name, (longest or 0) * column.magnitude, column.scale)
        case Count() | Sum():
            total = known[item.name]
            one_more = known[item.column].high if isinstance(item, Sum) else 1
            yield Stored(item.name, total.high + one_more, total.scale)
        case Fold():
            yield Stored.of(item.name, *(extent_of(arm.key, known) for arm in item.arms if arm.key))
            yield from _named([item.accumulator], known)
        case Spread():
            total, whole = known[item.total], known[item.whole]
            yield Stored(item.name, total.high * whole.high, whole.scale)
        case Definition() | DefinitionSet() | Extreme():
            pass
        case _:
            assert_never(item)
    yield from _named(names_bound(item), known)


def _in_expression(expression: Expression, known: Mapping[str, Extent]) -> Iterator[Stored]:
    def extent(node: Expression) -> Extent:
        is_unordered_name = isinstance(node, Ref) and node.name not in known
        return hull([]) if is_unordered_name else extent_of(node, known)

    for node in subexpressions(expression):
        match node:
            case Binary(op) | Compare(op):
                if _aligns_operands(op):
                    yield Stored.of(node, *map(extent, operands(node)))
            case Round(_, operand, grid):
                yield Stored.of(node, extent(operand), extent(grid))
            case Allocate():
                total, part, whole = map(extent, operands(node))
                scale = total.scale * math.lcm(part.scale, whole.scale)
                yield Stored(node, max(total.magnitude * part.magnitude, whole.magnitude), scale)
            case Quotient(_, dividend, divisor, grid):
                a, b = extent(dividend), extent(divisor)
                p, q = (b.scale / (a.scale * number_of(grid))).as_integer_ratio()
                yield Stored(node, max(a.magnitude, Fraction(1, a.scale)), a.scale * p)
                yield Stored(node, max(b.magnitude, Fraction(1, b.scale)), b.scale * q)
            case Literal() | Ref() | Remap() | If() | Convert() | Remainder() | Root() | Default():
                pass
            case Rank():
                pass
            case _:
                assert_never(node)
        yield Stored.of(node, extent(node))


def _aligns_operands(op: Operator | Relation) -> bool:
    """Whether generated code brings both operands to one scale first."""
    match op:
        case "+" | "-" | "min" | "max" | "<" | "<=" | ">" | ">=" | "=":
            return True
        case "*" | "/":
            return False


def _rounding(output: Output | EachOutput, known: Mapping[str, Extent]) -> Iterator[Stored]:
    if output.rounding and output.value in known:
        value, grid = known[output.value], output.rounding.grid
        yield Stored.of(output.name, value, Extent(grid, grid, grid.denominator))
        scale = math.lcm(grid.denominator, output.type.wire_step.denominator)
        yield Stored.of(output.name, value.rounded(grid, scale))
