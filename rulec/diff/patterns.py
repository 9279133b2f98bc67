"""Takes the names out of an item, so that two items can be seen to compute the same thing."""

from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import NamedTuple, assert_never

from msgspec.structs import replace

from rulec.core.expressions import (
    Compare,
    Constant,
    Convert,
    Expression,
    If,
    Literal,
    Number,
    Ref,
    Text,
    Truth,
)
from rulec.core.rule import Count, Definition, Extreme, Fold, Item, Reduction, Spread, Sum
from rulec.core.tables import DefinitionSet
from rulec.core.transform import map_operands, renamed
from rulec.core.types import Type

_ANY, _BOOL = Type("number"), Type("bool")


class Pattern(NamedTuple):
    """Items with one skeleton give equal values whenever the values that they read are equal."""

    skeleton: Hashable
    reads: tuple[str, ...]


class _Rows(tuple[Hashable, ...]):
    """Fractions are slow to hash, so a few rows stand for all."""

    def __hash__(self) -> int:
        return hash((len(self), self[:: len(self) // 16 + 1]))


def pattern(item: Item) -> Pattern:
    positions: dict[str, str] = {}
    blank = renamed(item, lambda name: positions.setdefault(name, str(len(positions))))
    skeleton: Hashable
    match blank:
        case Definition():
            skeleton = _without_types(blank.expression)
        case Count():
            skeleton = "count", blank.counted
        case Sum():
            skeleton = "sum"
        case Extreme():
            skeleton = blank.op, blank.column, blank.where, _without_types(blank.empty)
        case Spread():
            skeleton = "spread", blank.total, blank.weight, blank.whole
        case Fold():
            skeleton = blank.arms, blank.empty, blank.exhausted
        case DefinitionSet():
            skeleton = _Rows((table.inputs, row.cells, row.outputs) for table, row in blank.tried())
        case _:
            assert_never(blank)
    return Pattern(skeleton, tuple(positions))


def in_normal_form(
    item: Reduction, column: Type, name: Callable[[Expression, Type], Ref]
) -> Reduction:
    """The same reduction, reading only names, so that its figures and formulas are in no skeleton.

    A value that an element does not give is 0 for that element. `name` defines an expression.
    """

    def is_(case: Constant) -> Expression:
        return Compare("=", Ref(item.column), Literal(case, replace(column, optional=False)))

    def only_if(test: Expression, value: Expression) -> Ref:
        return name(If(test, value, Literal(Number(Fraction(0)), _ANY), _ANY), _ANY)

    match item:
        case Count(counted=counted) if (
            column.kind in ("bool", "enum") and counted.value is not None
        ):
            is_plain = counted == Truth(True) and not column.optional
            test = item.column if is_plain else name(is_(counted), _BOOL).name
            return replace(item, column=test, counted=Truth(True))
        case Count() | Sum():
            return item
        case Extreme():
            where = Ref(item.where) if item.where else name(Literal(Truth(True), _BOOL), _BOOL)
            value = only_if(where, Ref(item.column)).name
            return replace(item, column=value, where=where.name, empty=name(item.empty, _ANY))
        case Fold():
            is_number, arms = item.type.is_ordered and not item.type.optional, []
            for arm in sorted(item.arms, key=lambda arm: arm.case):
                taken = is_(Text(arm.case))
                given = only_if(taken, arm.value) if arm.value and is_number else arm.value
                arms.append(replace(arm, value=given, key=arm.key and only_if(taken, arm.key)))
            empty = name(item.empty, _ANY) if is_number else item.empty
            return replace(item, arms=tuple(arms), empty=empty)


def _without_types(node: Expression) -> Expression:
    """No value depends on them, or on how many decimals a literal was written with."""
    if isinstance(node, Literal):
        return Literal(node.constant, _ANY)
    node = map_operands(node, _without_types)
    return replace(node, type=_ANY) if isinstance(node, If | Convert) else node
