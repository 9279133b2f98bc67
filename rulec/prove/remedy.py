"""Finds the rounding that would make an overflowing value fit, and change the outputs least."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from rulec.core.dataflow import Dataflow, names_bound
from rulec.core.expressions import (
    Allocate,
    Binary,
    Compare,
    Expression,
    Literal,
    Number,
    Ref,
    Round,
    subexpressions,
)
from rulec.core.extents import extent_of, extents
from rulec.core.names import is_internal, written_name
from rulec.core.rule import Computation, Constraint, Definition, Input, ListOutput, Output, Walk
from rulec.core.spelling import spell_expression
from rulec.core.transform import map_operands
from rulec.core.types import Type
from rulec.origin.formulas import spell_formula
from rulec.origin.written import WrittenRule
from rulec.prove.drift import Drift, output_drifts
from rulec.prove.overflow import Part, overflows

_MOST_PLACES = 40
_SCALARS = ("number", "rate")


class Remedy(NamedTuple):
    definition: str
    text: str  # of the part to round
    type: Type
    grid: Fraction
    changes: list[tuple[Output | ListOutput, Drift]]


class _Place(NamedTuple):
    item: Definition
    node: Expression
    text: str
    type: Type

    def rounded(self, grid: Fraction) -> Round:
        return Round("half_up", self.node, Literal(Number(grid), self.type, grid.denominator))


def best_remedy(rule: WrittenRule, part: Part) -> Remedy | None:
    """One after which no other value overflows in its stead, if there is such a one."""
    if isinstance(part, Input | Constraint):
        return None
    known, places = extents(rule), list(islice(_places(rule, part), _MOST_PLACES))
    others = _overflowing(rule) - {_key(part)}
    for is_strict in (True, False):
        remedies = []
        for place in places:

            def fits(grid: Fraction, place: _Place = place, is_strict: bool = is_strict) -> bool:
                left = _overflowing(_rounded(rule, place, grid))
                return left <= others if is_strict else _key(part) not in left

            decimals = len(str(extent_of(place.node, known).scale - 1))
            coarsest = 2 if place.type.kind == "rate" else 0
            grids = [Fraction(1, 10**n) for n in range(min(decimals, 18), coarsest - 1, -1)]
            if grids and fits(grids[-1]):
                grid = grids[bisect_left(grids, True, key=fits)]
                changed, node = _rounded(rule, place, grid), place.rounded(grid)
                changes = list(output_drifts(changed, place.item.name, node, grid / 2))
                name = written_name(place.item.name)
                remedies.append(Remedy(name, place.text, place.type, grid, changes))
        if remedies:
            return min(remedies, key=_harm)
    return None


def _harm(remedy: Remedy) -> tuple[int, Fraction]:
    drifts = [drift for _, drift in remedy.changes]
    return drifts.count(None), sum(filter(None, drifts), Fraction(0))


def _key(part: Part) -> object:
    return part if isinstance(part, Input | Constraint | Output) else names_bound(part)[0]


def _overflowing(rule: WrittenRule) -> set[object]:
    return {_key(part) for part, _ in overflows(rule)}


def _places(rule: WrittenRule, part: Part) -> Iterator[_Place]:
    """The fractions from which the part is computed, the last first."""
    assert not isinstance(part, Input | Constraint)
    names = [part.value] if isinstance(part, Output) else names_bound(part)
    sources, types, known = Dataflow(rule.items()).upstream(names), rule.types(), extents(rule)
    for item in reversed(rule.items()):
        if not isinstance(item, Definition) or item.name not in sources:
            continue
        if {item.name, written_name(item.name)} & rule.origin.applied_by.keys():
            continue
        written = rule.origin.definitions.get(item.name)
        for node in dict.fromkeys(reversed(list(subexpressions(item.expression)))):
            text, type_ = as_written(node), _type(node, types)
            if written and node is item.expression and item.name not in rule.origin.quotients:
                text, type_ = spell_formula(written.formula), item.type
            if not (text and type_ and type_.is_numeric) or isinstance(node, Literal):
                continue
            if "*" not in type_.unit and not type_.optional and extent_of(node, known).scale > 1:
                yield _Place(item, node, text, type_)


def as_written(expression: Expression) -> str:
    """Its text, or nothing if some of it comes from an expansion."""

    def is_written(node: Expression) -> bool:
        if isinstance(node, Ref):
            return not is_internal(node.name)
        return isinstance(node, Literal | Binary | Compare | Round | Allocate)

    return spell_expression(expression) if all(map(is_written, subexpressions(expression))) else ""


def _type(node: Expression, types: Mapping[str, Type]) -> Type | None:
    """None where it takes more than a glance."""
    match node:
        case Ref(name):
            return types.get(name)
        case Literal():
            return node.type
        case Round():
            return _type(node.operand, types)
        case Binary(op, left, right):
            a, b = _type(left, types), _type(right, types)
            if a and b and (op not in ("*", "/") or b.kind in _SCALARS):
                return a
            return b if op == "*" and a and a.kind in _SCALARS else None
        case _:
            return None


def _rounded(rule: WrittenRule, place: _Place, grid: Fraction) -> WrittenRule:
    def changed(node: Expression) -> Expression:
        if node == place.node:
            return place.rounded(grid)
        return node if isinstance(node, Allocate) else map_operands(node, changed)

    def item(each: Computation) -> Computation:
        is_place = each is place.item
        return replace(place.item, expression=changed(place.item.expression)) if is_place else each

    body = (
        replace(part, each=tuple(map(item, part.each))) if isinstance(part, Walk) else item(part)
        for part in rule.body
    )
    return replace(rule, body=tuple(body))
