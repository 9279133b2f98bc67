"""Finds the rounding that would make an overflowing value fit, and change the outputs least."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from rulec.core.dataflow import Dataflow, names_bound
from rulec.core.expressions import (
    Allocate,
    Binary,
    Compare,
    Convert,
    Expression,
    Literal,
    Number,
    Ref,
    Round,
    names_in,
    operands,
    subexpressions,
)
from rulec.core.extents import extent_of, extents
from rulec.core.names import is_internal, written_name
from rulec.core.rule import (
    AnyOutput,
    Computation,
    Constraint,
    Definition,
    EachOutput,
    Input,
    Output,
    Spread,
    Walk,
)
from rulec.core.spelling import spell_expression
from rulec.core.transform import map_operands
from rulec.core.types import Type
from rulec.core.units import factors_of, find_unit, product_name
from rulec.origin.formulas import Figure, Operation, leaves, spell_formula
from rulec.origin.written import Origin, WrittenRule
from rulec.prove.drift import Drift, output_drifts
from rulec.prove.overflow import Part, overflows

_MOST_PLACES = 40

_Item = TypeVar("_Item", bound=Computation | Spread)


class Remedy(NamedTuple):
    definition: str
    text: str  # of the part to round
    type: Type
    grid: Fraction
    changes: list[tuple[AnyOutput, Drift]]


class _Place(NamedTuple):
    item: Definition
    node: Expression
    text: str
    type: Type
    factor: Fraction  # from the node's own unit to that type's

    def rounded(self, grid: Fraction) -> Expression:
        on = Literal(Number(grid), self.type, grid.denominator)
        rounding = Round("half_up", Convert(self.node, self.factor, self.type), on)
        return Convert(rounding, 1 / self.factor, self.type)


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

            decimals = len(
                str(extent_of(Convert(place.node, place.factor, place.type), known).scale - 1)
            )
            coarsest = 2 if place.type.kind == "rate" else 0
            grids = [Fraction(1, 10**n) for n in range(min(decimals, 18), coarsest - 1, -1)]
            if grids and fits(grids[-1]):
                grid = grids[bisect_left(grids, True, key=fits)]
                changed, node = _rounded(rule, place, grid), place.rounded(grid)
                changes = list(
                    output_drifts(changed, place.item.name, node, grid / place.factor / 2)
                )
                name = written_name(place.item.name)
                remedies.append(Remedy(name, place.text, place.type, grid, changes))
        if remedies:
            return min(remedies, key=_harm)
    return None


def _harm(remedy: Remedy) -> tuple[int, Fraction]:
    drifts = [drift for _, drift in remedy.changes]
    return drifts.count(None), sum(filter(None, drifts), Fraction(0))


def _key(part: Part) -> object:
    return (
        part if isinstance(part, Input | Constraint | Output | EachOutput) else names_bound(part)[0]
    )


def _overflowing(rule: WrittenRule) -> set[object]:
    return {_key(part) for part, _ in overflows(rule)}


def _places(rule: WrittenRule, part: Part) -> Iterator[_Place]:
    """The fractions from which the part is computed, the last first."""
    assert not isinstance(part, Input | Constraint)
    names = [part.value] if isinstance(part, Output | EachOutput) else names_bound(part)
    sources, types, known = Dataflow(rule.items()).upstream(names), rule.types(), extents(rule)
    for item in reversed(rule.items()):
        if not isinstance(item, Definition) or item.name not in sources:
            continue
        if {item.name, written_name(item.name)} & rule.origin.applied_by.keys():
            continue
        for node in dict.fromkeys(reversed(list(subexpressions(item.expression)))):
            text, counted = _text(item, node, rule.origin), _counted(node, item, rule, types)
            if not (text and counted) or isinstance(node, Literal):
                continue
            if extent_of(Convert(node, counted[1], counted[0]), known).scale > 1:
                yield _Place(item, node, text, *counted)


def _text(item: Definition, node: Expression, origin: Origin) -> str:
    """How the author wrote this part of a definition. Nothing if that is not plain."""
    own = origin.definitions.get(item.name)
    if own and node is item.expression and item.name not in origin.quotients:
        return spell_formula(own.formula)
    if (text := as_written(node)) or not isinstance(node, Binary):
        return text
    # Conversions stand among its operands, but it has the operator and the leaves of its text.
    shape = node.op, [_leaf(each) for each in subexpressions(node) if not operands(each)]
    in_cells = (cell for table in origin.tables.values() for cell in table.formulas.values())
    pending = [own.formula] if own else [formula for cell in in_cells for formula in cell]
    texts = set()
    for each in pending:
        if isinstance(each, Operation):
            pending += each.operands
            if shape == (each.operator, [_leaf(leaf) for leaf in leaves(each)]):
                texts.add(spell_formula(each))
    return texts.pop() if len(texts) == 1 else ""


def _leaf(leaf: Expression | Figure) -> object:
    """A name, or the unit of a literal."""
    node = leaf.literal if isinstance(leaf, Figure) else leaf
    return node.type.unit if isinstance(node, Literal) else node


def _counted(
    node: Expression, item: Definition, rule: WrittenRule, types: Mapping[str, Type]
) -> tuple[Type, Fraction] | None:
    """A type in which a grid for the node can be written, and the factor that converts to it."""
    if node is item.expression and item.name in rule.origin.definitions:
        return None if item.type.optional or not item.type.is_numeric else (item.type, Fraction(1))
    units, measure = rule.origin.declared_units, _measure(node, types)
    if measure is None or not (unit := find_unit(product_name(measure[0]), units)):
        return None
    for type_ in (*(types[name] for name in names_in(node)), item.type):
        other = find_unit(type_.unit, units)
        if type_.is_numeric and other and other.base == unit.base and "*" not in type_.unit:
            return type_, unit.size / other.size / measure[1]
    return None


def _measure(node: Expression, types: Mapping[str, Type]) -> tuple[Counter[str], Fraction] | None:
    """The powers of the units of a number as written, and how many times that the node's value is.

    The type of a conversion is only a label. None where it takes more than a glance.
    """
    match node:
        case Ref() | Literal():
            type_ = types.get(node.name) if isinstance(node, Ref) else node.type
            if type_ and type_.is_numeric and not type_.optional:
                return factors_of(type_.unit), Fraction(1)
        case Convert(operand, factor) if inner := _measure(operand, types):
            return inner[0], inner[1] * factor
        case Round():
            return _measure(node.operand, types)
        case Binary(op, left, right) if (a := _measure(left, types)) and (
            b := _measure(right, types)
        ):
            if op in ("*", "/"):
                (a[0].update if op == "*" else a[0].subtract)(b[0])
            return a[0], a[1] * (b[1] if op == "*" else 1)
    return None


def as_written(expression: Expression) -> str:
    """Its text, or nothing if some of it comes from an expansion."""

    def is_written(node: Expression) -> bool:
        if isinstance(node, Ref):
            return not is_internal(node.name)
        return isinstance(node, Literal | Binary | Compare | Round | Allocate)

    return spell_expression(expression) if all(map(is_written, subexpressions(expression))) else ""


def _rounded(rule: WrittenRule, place: _Place, grid: Fraction) -> WrittenRule:
    def changed(node: Expression) -> Expression:
        if node == place.node:
            return place.rounded(grid)
        return node if isinstance(node, Allocate) else map_operands(node, changed)

    def item(each: _Item) -> _Item | Definition:
        is_place = each is place.item
        return replace(place.item, expression=changed(place.item.expression)) if is_place else each

    body = (
        replace(part, each=tuple(map(item, part.each))) if isinstance(part, Walk) else item(part)
        for part in rule.body
    )
    return replace(rule, body=tuple(body))
