"""E108: every integer that generated code stores or computes fits in int64."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from rulec.core.dataflow import expressions_in, names_bound, names_read
from rulec.core.expressions import (
    ACCUMULATOR,
    Allocate,
    Binary,
    Compare,
    Expression,
    Ref,
    Round,
    operands,
    subexpressions,
)
from rulec.core.extents import Extent, extent_of, extents, hull
from rulec.core.rule import Definition, Fold, Item, Output, Rule, Sum, Tally
from rulec.core.spelling import spell_expression
from rulec.core.types import INT64_MAX
from rulec.report.finding import Finding, Span, say
from rulec.report.places import Places


class _Stored(NamedTuple):
    """An integer that some target holds: a value times a scale."""

    what: str
    magnitude: Fraction
    scale: int

    @staticmethod
    def of(what: str, *together: Extent) -> "_Stored":
        common = hull(together)
        return _Stored(what, common.magnitude, common.scale)

    @property
    def largest(self) -> int:
        return max(math.ceil(self.magnitude * self.scale), self.scale)


def overflows(rule: Rule, places: Places) -> Iterator[Finding]:
    """One finding for each value that overflows first; those computed from it are not repeated."""
    known = extents(rule)
    tainted: set[str] = set()

    def report(
        reads: list[str], binds: list[str], span: Span, stored: Iterator[_Stored]
    ) -> Iterator[Finding]:
        if not tainted.isdisjoint(reads):
            tainted.update(binds)
        elif worst := next((s for s in stored if s.largest > INT64_MAX), None):
            tainted.update(binds)
            yield _finding(span, worst)

    for given in (*rule.inputs, *rule.fields):
        yield from report([], [given.name], places.values[given.name], _named([given.name], known))
    for constraint in rule.constraints:
        sides = Compare(constraint.op, Ref(constraint.left), Ref(constraint.right))
        reads = [constraint.left, constraint.right]
        yield from report(reads, [], places.values[constraint.left], _in_expression(sides, known))
    for step in rule.items():
        binds = names_bound(step)
        span = places.expressions.get(binds[0]) or places.values[binds[0]]
        yield from report(names_read(step), binds, span, _in_step(step, known))
    for output in rule.outputs:
        yield from report([output.value], [], places.outputs[output.name], _rounding(output, known))


def _named(names: list[str], known: Mapping[str, Extent]) -> Iterator[_Stored]:
    return (_Stored.of(name, known[name]) for name in names if name in known)


def _in_step(step: Item, known: Mapping[str, Extent]) -> Iterator[_Stored]:
    if isinstance(step, Definition):
        yield from _in_expression(step.expression, known)
    elif isinstance(step, Tally):
        total = known[step.name]
        one_more = known[step.column].high if isinstance(step, Sum) else 1
        yield _Stored(step.name, total.high + one_more, total.scale)
    elif isinstance(step, Fold):
        for expression in expressions_in(step):
            yield from _in_expression(expression, known)
        yield _Stored.of(step.name, *(extent_of(arm.key, known) for arm in step.arms if arm.key))
        yield from _named([ACCUMULATOR], known)
    yield from _named(names_bound(step), known)


def _in_expression(expression: Expression, known: Mapping[str, Extent]) -> Iterator[_Stored]:
    def extent(node: Expression) -> Extent:
        is_unordered_name = isinstance(node, Ref) and node.name not in known
        return hull([]) if is_unordered_name else extent_of(node, known)

    for node in subexpressions(expression):
        what = spell_expression(node)
        match node:
            case Binary("+" | "-" | "min" | "max") | Compare():
                yield _Stored.of(what, *map(extent, operands(node)))
            case Round(_, operand, grid):
                yield _Stored.of(what, extent(operand), extent(grid))
            case Allocate():
                total, part, whole = map(extent, operands(node))
                scale = total.scale * math.lcm(part.scale, whole.scale)
                yield _Stored(what, max(total.magnitude * part.magnitude, whole.magnitude), scale)
        yield _Stored.of(what, extent(node))


def _rounding(output: Output, known: Mapping[str, Extent]) -> Iterator[_Stored]:
    if output.rounding and output.value in known:
        source, grid = known[output.value], output.rounding.grid
        yield _Stored.of(output.name, source, Extent(grid, grid, grid.denominator))
        scale = math.lcm(grid.denominator, output.type.wire_step.denominator)
        yield _Stored.of(output.name, source.rounded(grid, scale))


def _finding(span: Span, stored: _Stored) -> Finding:
    notes = [
        say(
            "`{what}` can need the integer {largest}, and int64 ends at {limit}.",
            what=stored.what,
            largest=stored.largest,
            limit=INT64_MAX,
        )
    ]
    if stored.scale > 1:
        notes.append(say("To stay exact, it is stored multiplied by {scale}.", scale=stored.scale))
    notes.append(say("Narrow the ranges of the inputs that it reads, or round an earlier step."))
    return Finding("E108", (span.labelled(say("may not fit in 64 bits")),), tuple(notes))
